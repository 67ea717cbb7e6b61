//! Bytes that a program reads as other types than the tensor's own, such as a shader's structs.

use crate::{ElementType, Tensor};

/// All the scalars of one member of a struct, wherever arrays repeat it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: String,
    element_type: ElementType,
    offset: usize,
    repeats: Vec<(Option<u32>, u32)>,
}

impl Field {
    /// Scalars of whole bytes, the first at `offset`. `repeats` has the count and the stride in
    /// bytes of each array around them, outermost first. With no count it runs to the tensor's end.
    pub fn new(
        name: &str,
        element_type: ElementType,
        offset: usize,
        repeats: &[(Option<u32>, u32)],
    ) -> Self {
        Self {
            name: name.into(),
            element_type,
            offset,
            repeats: repeats.into(),
        }
    }

    /// Its scalars in `tensor`, as a tensor of rank 1.
    pub(crate) fn gather(&self, tensor: &Tensor) -> Option<Tensor> {
        let (mut bytes, width) = (Vec::new(), self.element_type.byte_length(1)?);
        copy(
            tensor.bytes().get(self.offset..)?,
            &self.repeats,
            width,
            &mut bytes,
        );
        Tensor::new(self.element_type, vec![bytes.len() / width], bytes).ok()
    }
}

fn copy(from: &[u8], repeats: &[(Option<u32>, u32)], width: usize, to: &mut Vec<u8>) {
    let Some((&(count, stride), inner)) = repeats.split_first() else {
        return to.extend_from_slice(from.get(..width).unwrap_or_default());
    };
    let items = from.chunks(stride.max(1) as usize);
    for item in items.take(count.map_or(usize::MAX, |count| count as usize)) {
        copy(item, inner, width, to);
    }
}
