//! Fits what the user gave to the type that was written or hinted.

use crate::error::failure;
use crate::number::{Codec, load};
use crate::{
    ElementType, Error, Scalar, ScalarType, Structure, Tensor, TensorType, Value, ValueHint,
};

/// An array from a file named without a type. It is never converted behind the user's back.
pub(super) fn array(tensor: Tensor, hint: &ValueHint, reference: &str) -> Result<Value, Error> {
    if let ValueHint::Tensor(wanted) = hint
        && let Some(structure) = &wanted.structure
        && (tensor.structure.is_some() || wanted.element_type() == ElementType::BYTES)
    {
        let tensor = tensor.conform(structure)?;
        return Ok(Value::Tensor(tensor.recast(wanted).unwrap_or(tensor)));
    }
    let wanted = match hint {
        ValueHint::Scalar(scalar_type) => return scalar(tensor, *scalar_type).map(Value::Scalar),
        ValueHint::Tensor(tensor_type) => tensor_type.element_type(),
        ValueHint::Unknown | ValueHint::AnyTensor => return Ok(Value::Tensor(tensor)),
    };
    let found = tensor.element_type();
    if wanted.is_compatible_with(found) {
        return Ok(Value::Tensor(tensor));
    }
    // NumPy cannot name these types, so this is the only way that a file can hold them.
    let widened = wanted.is_odd_integer() && wanted.widened().is_compatible_with(found);
    if widened || holds_bits_of(found, wanted) {
        return as_type(tensor, wanted).map(Value::Tensor);
    }
    Err(failure!(
        Mismatch,
        "the array is {}, but {wanted} elements are expected; save it as that type, or convert it \
         by writing {}={reference}",
        tensor.tensor_type(),
        TensorType::with_shape(wanted, tensor.shape())
    ))
}

pub(super) fn structure(hint: &ValueHint) -> Option<&Structure> {
    match hint {
        ValueHint::Tensor(tensor_type) => tensor_type.structure.as_ref(),
        _ => None,
    }
}

/// What the channels of an image mean that is given with the type `declared`.
pub(super) fn texels(declared: &TensorType, hint: &ValueHint) -> Option<Structure> {
    match hint {
        ValueHint::Tensor(it) if it.static_shape().is_some() => it.structure.clone(),
        // A bare shader's hint has open sizes, and its caller orders the channels.
        _ => structure(hint)
            .filter(|it| it.is_normalized() && declared.element_type().bit_count() <= 16)
            .map(|_| Structure::normalized()),
    }
}

/// A PNG's pixels as the elements and channels of `wanted`.
pub(super) fn image(image: &Tensor, wanted: &TensorType) -> Result<Tensor, Error> {
    let (element_type, channels) = (
        wanted.element_type(),
        wanted.dims().last().copied().flatten(),
    );
    let is_normalized = element_type.is_float()
        || wanted
            .structure
            .as_ref()
            .is_some_and(Structure::is_normalized);
    let texels = image.to_texels(
        element_type,
        channels.unwrap_or(4).clamp(1, 4),
        is_normalized,
    )?;
    declared_array(texels.reordered_for(wanted.structure.as_ref()), wanted)
}

/// An array from a file named with a type, which asks for a conversion.
pub(super) fn declared_array(tensor: Tensor, declared: &TensorType) -> Result<Tensor, Error> {
    if !declared.accepts_shape(tensor.shape()) {
        return Err(failure!(
            Mismatch,
            "the array is {}, whose shape is not that of {declared}; write {} or leave the type out",
            tensor.tensor_type(),
            TensorType::with_shape(declared.element_type(), tensor.shape())
        ));
    }
    as_type(tensor, declared.element_type())
}

pub(super) fn scalar(tensor: Tensor, scalar_type: ScalarType) -> Result<Scalar, Error> {
    if !tensor.shape().is_empty() {
        return Err(not_a_scalar(&tensor.tensor_type(), scalar_type));
    }
    let tensor = as_type(tensor, scalar_type.element_type())?;
    Ok(scalar_type.value_from_bits(load(tensor.bytes()) as u64))
}

/// Checks the `i32` of `i32=7`. Functions take integers narrower than 32 bits as `i32`.
pub(super) fn check_scalar_type(
    declared: &TensorType,
    scalar_type: ScalarType,
) -> Result<(), Error> {
    let element_type = declared.element_type();
    let promotes = scalar_type == ScalarType::I32
        && element_type.is_integer()
        && element_type.bit_count() < 32;
    let fits = promotes || element_type.is_compatible_with(scalar_type.element_type());
    if fits && declared.dims().is_empty() {
        Ok(())
    } else {
        Err(not_a_scalar(declared, scalar_type))
    }
}

fn not_a_scalar(found: &TensorType, scalar_type: ScalarType) -> Error {
    failure!(
        Mismatch,
        "a primitive {scalar_type} is expected, not {found}; write one number, as in 7 or {scalar_type}=7"
    )
}

/// Gives each `?` a size: the hint's, or for a single `?` what `value_count` values fill.
pub(super) fn shape(
    declared: &TensorType,
    hint: &ValueHint,
    value_count: usize,
) -> Result<Vec<usize>, Error> {
    let mut dims = declared.dims().to_vec();
    if let ValueHint::Tensor(hinted) = hint
        && hinted.dims().len() == dims.len()
    {
        dims.iter_mut()
            .zip(hinted.dims())
            .for_each(|(dim, known)| *dim = dim.or(*known));
    }
    let known = dims
        .iter()
        .flatten()
        .fold(1usize, |count, size| count.saturating_mul(*size));
    let one_unknown = dims.iter().filter(|dim| dim.is_none()).count() == 1;
    // A single value is a splat, which says nothing about the size.
    let inferred = (one_unknown && value_count > 1 && value_count.is_multiple_of(known))
        .then(|| value_count / known);
    dims.iter()
        .map(|dim| dim.or(inferred))
        .collect::<Option<_>>()
        .ok_or_else(|| {
            let example: Vec<usize> = dims.iter().map(|dim| dim.unwrap_or(1)).collect();
            failure!(
                Syntax,
                "{declared} has a dynamic dimension; give each `?` a size, as in {}=...",
                TensorType::with_shape(declared.element_type(), &example)
            )
        })
}

fn holds_bits_of(found: ElementType, wanted: ElementType) -> bool {
    let has_no_numbers = |element_type: ElementType| Codec::of(element_type.part_type()).is_none();
    found.bit_count() == wanted.bit_count() && (has_no_numbers(found) || has_no_numbers(wanted))
}

fn as_type(tensor: Tensor, wanted: ElementType) -> Result<Tensor, Error> {
    let found = tensor.element_type();
    let drops_label = wanted.is_signless() && wanted.is_compatible_with(found);
    if found == wanted || drops_label || holds_bits_of(found, wanted) {
        Ok(tensor.relabelled(wanted))
    } else {
        tensor.convert(wanted)
    }
}
