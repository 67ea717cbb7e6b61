//! A caller of every released Rust item, by its released path and with its exact signature.
//!
//! If this crate does not compile, a change would break users' code. Restore the item that the
//! error names: one that moves needs a `pub use` at its old path, and one that is replaced stays as
//! `#[deprecated]`. Nothing here is ever run.

#[allow(
    deprecated,
    unsafe_code,
    unsafe_op_in_unsafe_fn,
    unused,
    clippy::all,
    reason = "generated code, which only has to compile"
)]
#[rustfmt::skip]
mod released;

/// The types that get a public trait through a private one, of which rustdoc says nothing.
const _: () = {
    use halmark_flatbuffer::{Element, Table, Vector};
    const fn is_element<'a, A: Element<'a>, B: Element<'a>>() {}
    is_element::<u8, i8>();
    is_element::<u16, i16>();
    is_element::<u32, i32>();
    is_element::<u64, i64>();
    is_element::<f32, f64>();
    is_element::<bool, &str>();
    is_element::<Table<'_>, Vector<'_, u8>>();
};
