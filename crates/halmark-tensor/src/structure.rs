//! What a tensor's bytes really hold, where that is more than elements of one type.

use std::sync::Arc;

use halmark_text::quoted;

use crate::error::failure;
use crate::{ElementType, Error, Tensor};

/// A type of structs and arrays, with its padding. Clones share it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Structure {
    pub(crate) name: Arc<str>,
    pub(crate) kind: Arc<Kind>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Scalar(ElementType),
    /// An integer that may hold a float's bits, since there are no atomic floats.
    Atomic(ElementType),
    /// Integers whose whole range stands for 0 to 1.
    Normalized,
    /// With no count, it runs to the tensor's end.
    Array(Structure, Option<u32>, u32),
    /// The members with their offsets, and the size.
    Record(Vec<(String, u32, Structure)>, u32),
}

/// All the scalars of one member, wherever arrays repeat it.
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) element_type: ElementType,
    offset: usize,
    /// The count and the stride of each array around it, outermost first.
    repeats: Vec<(Option<u32>, u32)>,
}

impl Structure {
    fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind: kind.into(),
        }
    }

    /// One number of whole bytes.
    pub fn scalar(name: &str, element_type: ElementType, is_atomic: bool) -> Self {
        let kind = if is_atomic {
            Kind::Atomic
        } else {
            Kind::Scalar
        };
        Self::new(name, kind(element_type))
    }

    /// Elements that are `stride` bytes apart. With no `count`, they run to the tensor's end.
    pub fn array(name: &str, element: Self, count: Option<u32>, stride: u32) -> Self {
        Self::new(name, Kind::Array(element, count, stride.max(1)))
    }

    /// A struct of `size` bytes. Each member has its name and its offset.
    pub fn record(name: &str, members: Vec<(String, u32, Self)>, size: u32) -> Self {
        Self::new(name, Kind::Record(members, size))
    }

    /// Texels whose integers stand for 0 to 1, so that `random` spans their whole range.
    pub fn normalized() -> Self {
        Self::new("", Kind::Normalized)
    }

    /// Such texels, whose four channels are blue, green, red and alpha.
    pub fn blue_first() -> Self {
        Self::new("bgra", Kind::Normalized)
    }

    pub(crate) fn is_normalized(&self) -> bool {
        *self.kind == Kind::Normalized
    }

    /// The bytes, counting `length` elements of the array that has no count.
    pub fn size(&self, length: usize) -> usize {
        match &*self.kind {
            Kind::Scalar(it) | Kind::Atomic(it) => it.bit_count() / 8,
            Kind::Normalized => 0,
            Kind::Array(_, count, stride) => {
                (count.map_or(length, |it| it as usize)).saturating_mul(*stride as usize)
            }
            Kind::Record(members, size) => match members.last() {
                Some((_, offset, last)) if last.is_open() => {
                    (last.size(length).saturating_add(*offset as usize)).max(*size as usize)
                }
                _ => *size as usize,
            },
        }
    }

    /// Whether it ends in an array that has no count.
    pub(crate) fn is_open(&self) -> bool {
        match &*self.kind {
            Kind::Array(_, count, _) => count.is_none(),
            Kind::Record(members, _) => members.last().is_some_and(|it| it.2.is_open()),
            _ => false,
        }
    }

    pub(crate) fn has_records(&self) -> bool {
        match &*self.kind {
            Kind::Array(element, ..) => element.has_records(),
            kind => matches!(kind, Kind::Record(..)),
        }
    }

    /// A struct around one array of structs stands for that array, as it does in a host program.
    pub(crate) fn unwrapped(&self) -> &Self {
        match &*self.kind {
            Kind::Record(members, _) => match &members[..] {
                [(_, 0, only)] if matches!(*only.kind, Kind::Array(..)) && only.has_records() => {
                    only
                }
                _ => self,
            },
            _ => self,
        }
    }

    /// The type of a scalar in a tensor of `own` elements.
    pub(crate) fn element_type(&self, own: ElementType) -> Option<ElementType> {
        match *self.kind {
            Kind::Atomic(it) if own == ElementType::F32 && it.bit_count() == 32 => Some(own),
            Kind::Scalar(it) | Kind::Atomic(it) => Some(it),
            _ => None,
        }
    }

    pub(crate) fn fields(&self, own: ElementType) -> Vec<Field> {
        let mut fields = Vec::new();
        self.flatten(own, "", 0, &[], &mut fields);
        fields
    }

    /// The bytes that follow a type of fixed size, as one more field. They are not padding, since
    /// another kernel may write them.
    pub(crate) fn rest(&self, own: ElementType) -> Option<Field> {
        (!self.is_open()).then(|| Field {
            name: String::new(),
            element_type: own,
            offset: self.size(0),
            repeats: vec![(None, own.bit_count().div_ceil(8) as u32)],
        })
    }

    fn flatten(
        &self,
        own: ElementType,
        name: &str,
        offset: usize,
        repeats: &[(Option<u32>, u32)],
        fields: &mut Vec<Field>,
    ) {
        match &*self.kind {
            Kind::Array(element, count, stride) => {
                let repeats = [repeats, &[(*count, *stride)]].concat();
                element.flatten(own, name, offset, &repeats, fields);
            }
            Kind::Record(members, _) => {
                for (member, start, structure) in members {
                    let dot = if name.is_empty() { "" } else { "." };
                    let (name, offset) = (format!("{name}{dot}{member}"), offset + *start as usize);
                    structure.flatten(own, &name, offset, repeats, fields);
                }
            }
            _ => fields.extend(self.element_type(own).map(|element_type| Field {
                name: name.into(),
                element_type,
                offset,
                repeats: repeats.into(),
            })),
        }
    }
}

impl Field {
    fn width(&self) -> usize {
        self.element_type.bit_count().div_ceil(8)
    }

    /// Where each of its scalars starts in `length` bytes.
    pub(crate) fn offsets(&self, length: usize) -> Vec<usize> {
        let last = length.checked_sub(self.width());
        let fits = move |offset: &usize| last.is_some_and(|last| *offset <= last);
        let first = Vec::from_iter(Some(self.offset).filter(fits));
        self.repeats.iter().fold(first, |starts, &(count, stride)| {
            let count = count.map_or(usize::MAX, |it| it as usize);
            let repeat = |start| {
                (start..)
                    .step_by(stride as usize)
                    .take(count)
                    .take_while(fits)
            };
            starts.into_iter().flat_map(repeat).collect()
        })
    }

    /// Its scalars in `tensor`, as a tensor of rank 1.
    pub(crate) fn gather(&self, tensor: &Tensor) -> Result<Tensor, Error> {
        let offsets = self.offsets(tensor.bytes().len());
        let bytes = offsets
            .iter()
            .flat_map(|&it| &tensor.bytes()[it..][..self.width()]);
        Tensor::new(
            self.element_type,
            vec![offsets.len()],
            bytes.copied().collect(),
        )
    }

    /// Puts `values`, which are of its type, in its places in `tensor`.
    pub(crate) fn scatter(&self, values: &Tensor, tensor: &mut Tensor) -> Result<(), Error> {
        let offsets = self.offsets(tensor.bytes().len());
        let (count, given) = (offsets.len(), values.element_count());
        if count != given {
            return Err(failure!(
                Mismatch,
                "it takes {count} numbers, but has {given}"
            ));
        }
        for (offset, value) in offsets.into_iter().zip(values.bytes().chunks(self.width())) {
            tensor.bytes_mut()[offset..][..value.len()].copy_from_slice(value);
        }
        Ok(())
    }

    /// How many scalars it has in each element of the runtime-sized array, or `None` if it lies
    /// outside that array.
    fn each(&self) -> Option<usize> {
        let counts = self.repeats.iter().filter_map(|it| it.0);
        let each = counts.fold(1_usize, |all, it| all.saturating_mul(it as usize));
        (self.repeats.iter().any(|it| it.0.is_none())).then_some(each.max(1))
    }
}

impl Tensor {
    /// The same fields, found by their names, as the bytes of `target`. Those that this tensor
    /// lacks are zero. A tensor with no [structure](Self::with_structure) is returned as it is.
    ///
    /// # Errors
    /// If `target` lacks a field, or a field's values do not fit it.
    pub fn conform(&self, target: &Structure) -> Result<Self, Error> {
        let Some(own) = &self.structure else {
            return Ok(self.clone());
        };
        let targets = target.unwrapped().fields(ElementType::BYTES);
        let mut moves = Vec::new();
        for field in own.unwrapped().fields(self.element_type()) {
            let Some(to) = targets.iter().find(|it| it.name == field.name) else {
                return Err(failure!(
                    Mismatch,
                    "{} has no field {}; its fields are {}",
                    quoted(&target.name),
                    quoted(&field.name),
                    Vec::from_iter(targets.iter().map(|it| quoted(&it.name))).join(", ")
                ));
            };
            if let (Kind::Array(..), Some(given), Some(wanted)) =
                (&*target.unwrapped().kind, field.each(), to.each())
                && given != wanted
            {
                return Err(failure!(
                    Mismatch,
                    "field {} takes {wanted} numbers in each element, but has {given}; leave out any padding",
                    quoted(&to.name)
                ));
            }
            moves.push((field.gather(self)?, to));
        }
        let lengths = moves
            .iter()
            .filter_map(|(it, to)| Some(it.element_count().div_ceil(to.each()?)));
        let size = target.size(lengths.max().unwrap_or(1));
        let mut tensor = Self::zeros(ElementType::BYTES, vec![size])?;
        for (values, to) in moves {
            (values.convert(to.element_type))
                .and_then(|it| to.scatter(&it, &mut tensor))
                .map_err(|error| error.within(format_args!("field {}", quoted(&to.name))))?;
        }
        Ok(tensor.with_structure(Some(target.clone())))
    }
}
