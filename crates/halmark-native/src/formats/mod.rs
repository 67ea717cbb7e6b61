//! The executables that `iree-compile` makes for GPUs, and what their FlatBuffers have in common.
//!
//! `tests/fuzz` compiles these parsers on their own, so they use nothing else of the crate.

mod cuda;
mod spirv;
mod vulkan;

pub(crate) use cuda::{Export, Library};
pub use vulkan::{SpirvBinding, SpirvKernel};

use halmark_flatbuffer::Table;
use halmark_hal::{Error, ErrorKind, Result, SourceLocation};
use std::fmt::Display;

/// The magic, a 32-bit version, the 64-bit size of the FlatBuffer, and padding.
const HEADER_BYTES: usize = 64;

// These limits are far above real use. Kernels can share tables and texts, so the file's size would
// not bound them.
const MAX_KERNELS: usize = 1 << 16;
/// For a kernel's bindings, and for its constants.
const MAX_BINDINGS: usize = 4096;
/// For a kernel's name, and for the path of its source.
const MAX_TEXT_BYTES: usize = 4096;

/// An [`Error`] that `?` can make of a FlatBuffer's.
struct Unreadable(Error);

type Read<T> = Result<T, Unreadable>;

impl From<halmark_flatbuffer::Error> for Unreadable {
    fn from(error: halmark_flatbuffer::Error) -> Self {
        Self(damaged(error))
    }
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Unreadable> for Error {
    fn from(error: Unreadable) -> Self {
        error.0
    }
}

fn root<'a>(data: &'a [u8], magic: &str) -> Result<Table<'a>> {
    let Some((header, rest)) = data.split_first_chunk::<HEADER_BYTES>() else {
        return Err(damaged("it is shorter than its header"));
    };
    if !header.starts_with(magic.as_bytes()) || header[4..8] != [0; 4] {
        return Err(damaged(format!(
            "its header is not that of {magic}, version 0"
        )));
    }
    let size = usize::try_from(u64::from_le_bytes(header.as_chunks().0[1]));
    let payload = size.ok().and_then(|size| rest.get(..size));
    Table::root(payload.ok_or_else(|| damaged("it is cut short"))?).map_err(damaged)
}

fn name(kernel: Table<'_>, field: u16) -> Read<&str> {
    let name: Option<&str> = kernel.get(field)?;
    let name = name.filter(|it| !it.contains('\0'));
    let name = name.ok_or_else(|| damaged("a kernel has no name"))?;
    at_most(name.len(), MAX_TEXT_BYTES, "bytes in a kernel's name")?;
    Ok(name)
}

/// Debug information is optional, and no kernel needs it, so what is damaged counts as none.
fn location(kernel: Table<'_>, debug_info: u16) -> Option<SourceLocation> {
    const LOCATION: u16 = 1;
    const FILE: u16 = 0;
    const LINE: u16 = 1;
    let debug_info: Table<'_> = kernel.get(debug_info).ok()??;
    let location: Table<'_> = debug_info.get(LOCATION).ok()??;
    let file: Option<&str> = location.get(FILE).ok()?;
    let line: i32 = location.get(LINE).ok()??;
    let file = file.filter(|file| file.len() <= MAX_TEXT_BYTES)?;
    SourceLocation::new(file, line.try_into().ok()?)
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(damaged(format!("it has over {limit} {what}")));
    }
    Ok(())
}

fn number(table: Table<'_>, field: u16) -> Read<u32> {
    Ok(table.get(field)?.unwrap_or(0))
}

fn member(root: Table<'_>, list: u16, index: u32) -> Read<Table<'_>> {
    let found = root.vector(list)?.get(index as usize)?;
    Ok(found.ok_or_else(|| damaged("a kernel refers to code or a layout that is missing"))?)
}

fn damaged(reason: impl Display) -> Error {
    let message = format!("a GPU executable is damaged: {reason}; compile the module again");
    Error::new(ErrorKind::InvalidExecutable, message)
}
