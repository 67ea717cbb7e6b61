//! Laying out the fields of a record.

/// Little-endian fields, one after another.
#[derive(Default)]
pub(super) struct Fields(pub(super) Vec<u8>);

/// A range of a buffer or, where `buffer` is zero, of a slot of the binding table.
#[derive(Clone, Copy, Default)]
pub(super) struct Reference {
    pub(super) buffer: u64,
    pub(super) offset: u64,
    pub(super) length: u64,
    pub(super) slot: u32,
}

impl Fields {
    pub(super) fn new() -> Self {
        Self(Vec::with_capacity(256))
    }

    pub(super) fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(super) fn zeros(mut self, count: usize) -> Self {
        self.0.resize(self.0.len() + count, 0);
        self
    }

    pub(super) fn u16(self, value: u16) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub(super) fn u32(self, value: u32) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub(super) fn u32s(self, values: &[u32]) -> Self {
        values.iter().copied().fold(self, Self::u32)
    }

    pub(super) fn u64(self, value: u64) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub(super) fn count(self, value: usize) -> Self {
        self.u64(value as u64)
    }

    /// A queue affinity that allows any queue.
    pub(super) fn any_queue(self) -> Self {
        self.u64(u64::MAX)
    }

    pub(super) fn reference(self, reference: Reference) -> Self {
        self.u64(reference.buffer)
            .u64(reference.offset)
            .u64(reference.length)
            .u32(reference.slot)
            .zeros(4)
    }
}
