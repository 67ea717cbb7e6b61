//! How a module calls the program that runs it.

use std::slice;

use crate::isa::Register;
use crate::value::Scalar;
use crate::{Error, HostError, Object, Ref, Value};

/// Provides the functions that modules import.
///
/// Every method has a default, and `()` is the host that provides nothing.
pub trait Host {
    /// The version of the module called `name`, such as `hal`, if the host provides it.
    fn module_version(&self, name: &str) -> Option<u32> {
        let _ = name;
        None
    }

    /// Looks up a function by its full name, such as `hal.fence.await`. The VM asks once per
    /// import, when it links, and refuses a module that expects another signature.
    fn link(&mut self, name: &str) -> Option<HostFunction> {
        let _ = name;
        None
    }

    /// Runs the function to which [`Self::link`] gave `index`, and pushes all of its results.
    /// A function that waits for something blocks.
    fn call(&mut self, index: u32, call: &mut Call<'_>) -> Result<(), HostError> {
        let _ = call;
        Err(format!("the host has no function {index}").into())
    }

    /// Receives a `vm.print`. Bytecode does not record the types of its operands, so a number
    /// arrives as a [`Value::I64`] of its bits, zero-extended.
    fn print(&mut self, message: &str, operands: &[Value]) {
        let _ = (message, operands);
    }

    /// Receives a `vm.trace`, with operands as for [`Self::print`].
    fn trace(&mut self, event: &str, operands: &[Value]) {
        let _ = (event, operands);
    }
}

impl Host for () {}

/// A host's answer to [`Host::link`].
#[derive(Clone, Debug)]
pub struct HostFunction {
    pub(crate) index: u32,
    pub(crate) signature: String,
}

impl HostFunction {
    /// `index` is what [`Host::call`] will receive. `signature` is spelled as
    /// [`Signature`](crate::Signature) describes, such as `rICrD_i`.
    pub fn new(index: u32, signature: impl Into<String>) -> Self {
        Self {
            index,
            signature: signature.into(),
        }
    }
}

/// One call of a host function: a cursor over its arguments, and a place for its results.
///
/// Read the arguments in the order of the signature. Before a repeated tuple, read its
/// [`count`](Self::count).
///
/// # Panics
///
/// The VM has checked the call against the signature that the host gave. Reading anything else
/// than that signature lists is a bug in the host, and may panic.
pub struct Call<'a> {
    pub(crate) site: u32,
    pub(crate) arguments: slice::Iter<'a, Register>,
    pub(crate) counts: slice::Iter<'a, u16>,
    pub(crate) scalars: &'a [u64],
    pub(crate) refs: &'a [Ref],
    pub(crate) results: &'a mut Vec<Value>,
}

impl<'a> Call<'a> {
    /// Which of its module's calls of this function this is, counted in the order of the bytecode.
    /// Variants whose names differ only after the third part, as `a.b.c` and `a.b.c.d` do, are
    /// counted together.
    #[inline]
    pub fn site(&self) -> usize {
        self.site as usize
    }

    /// The next argument, an `i`.
    #[inline]
    pub fn i32(&mut self) -> i32 {
        self.scalar()
    }

    /// The next argument, an `I`.
    #[inline]
    pub fn i64(&mut self) -> i64 {
        self.scalar()
    }

    /// The next argument, an `f`.
    #[inline]
    pub fn f32(&mut self) -> f32 {
        self.scalar()
    }

    /// The next argument, an `F`.
    #[inline]
    pub fn f64(&mut self) -> f64 {
        self.scalar()
    }

    /// The next argument, an `r`. It stays borrowed while later arguments are read.
    #[inline]
    pub fn reference(&mut self) -> &'a Ref {
        let register = self.next_register();
        debug_assert!(register.is_ref(), "the host read a number as a reference");
        &self.refs[register.index()]
    }

    /// The next argument, an `r` that must point to a `T`.
    #[inline]
    pub fn object<T: Object>(&mut self) -> Result<&'a T, Error> {
        self.reference().get()
    }

    /// The next argument, an `r` that must be null or point to a `T`.
    #[inline]
    pub fn optional_object<T: Object>(&mut self) -> Result<Option<&'a T>, Error> {
        self.reference().get_optional()
    }

    /// How many times the next `C`…`D` tuple repeats.
    #[inline]
    pub fn count(&mut self) -> usize {
        usize::from(
            *self
                .counts
                .next()
                .expect("the host read more tuples than it declared"),
        )
    }

    /// Sets the next result.
    #[inline]
    pub fn push(&mut self, result: impl Into<Value>) {
        self.results.push(result.into());
    }

    #[inline]
    fn scalar<T: Scalar>(&mut self) -> T {
        let register = self.next_register();
        debug_assert!(!register.is_ref(), "the host read a reference as a number");
        T::from_cell(self.scalars[usize::from(register.0)])
    }

    #[inline]
    fn next_register(&mut self) -> Register {
        *self
            .arguments
            .next()
            .expect("the host read more arguments than it declared")
    }
}

impl std::fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Call")
            .field("unread", &self.arguments.len())
            .finish_non_exhaustive()
    }
}
