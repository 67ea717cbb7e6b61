//! How code uses the memory that holds a tensor.

/// What a kernel does with a buffer, which may be less than its declaration allows.
///
/// Dependencies and warnings come from this, so a binding that is declared writable and readable
/// but only stored to is [`Access::Write`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// It loads and never stores.
    Read,
    /// It stores, to all or part of the buffer, and never loads.
    Write,
    /// It does both, as an atomic addition does.
    ReadWrite,
}

impl Access {
    /// Whether the kernel loads.
    pub fn reads(self) -> bool {
        self != Self::Write
    }

    /// Whether the kernel stores.
    pub fn writes(self) -> bool {
        self != Self::Read
    }
}
