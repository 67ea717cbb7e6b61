//! A tensor's elements as Rust numbers, and as another element type.

use crate::error::failure;
use crate::number::{Codec, Number};
use crate::{ElementType, Error, Tensor};

/// A Rust type that has an [`ElementType`]. Only this crate implements it.
pub trait Element: Copy + sealed::Bytes {
    /// The type of a tensor of such values. Rust's signed integers map to signless ones.
    const TYPE: ElementType;
}

mod sealed {
    pub trait Bytes {
        fn store(self, bytes: &mut [u8]);
        fn load(bytes: &[u8]) -> Self;
    }
}

macro_rules! elements {
    ($($rust:ty => $name:ident),+) => {$(
        impl Element for $rust {
            const TYPE: ElementType = ElementType::$name;
        }

        impl sealed::Bytes for $rust {
            fn store(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            fn load(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|index| bytes[index]))
            }
        }
    )+};
}

elements!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, f32 => F32, f64 => F64);
elements!(u8 => UI8, u16 => UI16, u32 => UI32, u64 => UI64);

impl Element for bool {
    const TYPE: ElementType = ElementType::I1;
}

impl sealed::Bytes for bool {
    fn store(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }

    fn load(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

impl Tensor {
    /// A tensor of `values`, in row-major order.
    ///
    /// # Errors
    /// If the shape holds another number of elements.
    pub fn from_slice<T: Element>(shape: Vec<usize>, values: &[T]) -> Result<Self, Error> {
        let mut bytes = Self::zeros(T::TYPE, vec![values.len()])?.into_bytes();
        for (value, slot) in values.iter().zip(bytes.chunks_exact_mut(size_of::<T>())) {
            value.store(slot);
        }
        Self::new(T::TYPE, shape, bytes)
    }

    /// The elements, in row-major order.
    ///
    /// # Errors
    /// If they are not of type `T`, signedness labels aside.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>, Error> {
        if !T::TYPE.is_compatible_with(self.element_type()) {
            return Err(failure!(
                Mismatch,
                "the elements are {}, not {}; convert the tensor first",
                self.element_type(),
                T::TYPE
            ));
        }
        Ok(self
            .bytes()
            .chunks_exact(size_of::<T>())
            .map(T::load)
            .collect())
    }

    /// The element at a row-major `index`. A signless integer reads as signed.
    ///
    /// This is `None` past the end, and for complex and opaque elements.
    pub fn get_f64(&self, index: usize) -> Option<f64> {
        let codec = Codec::of(self.element_type())?;
        (index < self.element_count()).then(|| codec.get(self.bytes(), index).to_f64())
    }

    /// The same values as another type. Floats round to nearest; integers must be exact.
    ///
    /// # Errors
    /// If a value does not fit, or the types are not both real or both complex.
    pub fn convert(&self, element_type: ElementType) -> Result<Self, Error> {
        let own_type = self.element_type();
        let parts = part_count(own_type);
        let codecs = Codec::of(own_type.part_type()).zip(Codec::of(element_type.part_type()));
        let Some((from, to)) = codecs.filter(|_| parts == part_count(element_type)) else {
            if own_type == element_type {
                return Ok(self.clone());
            }
            return Err(failure!(
                Unsupported,
                "{own_type} cannot be converted to {element_type}"
            ));
        };
        let mut converted = Self::zeros(element_type, self.shape().to_vec())?;
        for index in 0..self.element_count() * parts {
            let number = from.get(self.bytes(), index);
            let bits = to.encode(number).ok_or_else(|| {
                // Six digits could hide why 1.0000001 is not a whole number.
                let error = match number {
                    Number::Float(value) => to.does_not_fit(format_args!("{value:?}")),
                    Number::Integer(value) => to.does_not_fit(value),
                };
                error.within(format_args!("element {}", index / parts))
            })?;
            to.set_bits(converted.bytes_mut(), index, bits);
        }
        Ok(converted)
    }
}

/// How many real numbers make one element.
pub(crate) fn part_count(element_type: ElementType) -> usize {
    element_type.bit_count() / element_type.part_type().bit_count()
}
