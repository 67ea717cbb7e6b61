//! The tables in which an executable describes its functions.

#![forbid(unsafe_code)]

use super::abi;
use super::error::unsupported;
use halmark_hal::{Error, FunctionInfo, Result, SourceLocation};

/// Offsets in the structure that the query function returns.
mod library {
    pub(super) const HEADER: u64 = 0;
    pub(super) const IMPORT_COUNT: u64 = 8;
    pub(super) const IMPORT_NAMES: u64 = 16;
    pub(super) const EXPORT_COUNT: u64 = 24;
    pub(super) const ENTRIES: u64 = 32;
    pub(super) const ATTRIBUTES: u64 = 40;
    pub(super) const NAMES: u64 = 64;
    pub(super) const LOCATIONS: u64 = 88;
    pub(super) const CONSTANT_COUNT: u64 = 104;
}

mod header {
    pub(super) const VERSION: u64 = 0;
    pub(super) const SANITIZER: u64 = 20;
}

mod attributes {
    /// Local memory pages in two bytes, then the constant count and the binding count.
    pub(super) const COUNTS: u64 = 8;
    pub(super) const SIZE_X: u64 = 12;
    pub(super) const SIZE_Y: u64 = 16;
    pub(super) const SIZE_Z: u64 = 20;
    pub(super) const STRIDE: u64 = 64;
}

mod location {
    pub(super) const LINE: u64 = 0;
    pub(super) const PATH_LENGTH: u64 = 4;
    pub(super) const PATH: u64 = 8;
    pub(super) const STRIDE: u64 = 16;
}

const POINTER_BYTES: u64 = 8;
const LOCAL_MEMORY_PAGE_BYTES: u32 = 4096;

/// An executable's memory, as it is or will be once it is loaded.
pub(super) trait Contents {
    /// `address`, if it is that of code.
    fn code(&self, address: u64) -> Result<u64>;
    fn pointer(&self, address: u64) -> Result<u64>;
    fn word(&self, address: u64) -> Result<u32>;
    fn string(&self, address: u64) -> Result<String>;
    fn text(&self, address: u64, length: u32) -> Option<&str>;
}

pub(super) struct Tables {
    pub(super) exports: Vec<Export>,
    pub(super) imports: Vec<String>,
    pub(super) constant_count: u32,
    pub(super) sanitized: bool,
}

pub(super) struct Export {
    pub(super) info: FunctionInfo,
    pub(super) address: u64,
    pub(super) local_memory_bytes: u32,
}

impl Tables {
    /// Reads the library at `at`. Every entry needs a relocation, so the file's size bounds the
    /// work whatever the counts claim.
    pub(super) fn read(image: &dyn Contents, at: u64) -> Result<Self> {
        let version = image.word(image.pointer(at + library::HEADER)? + header::VERSION)?;
        if version != abi::VERSION {
            return Err(wrong_version(Some(version)));
        }
        let count = |field| image.word(at + field).map(u64::from);
        let import = |index| image.string(entry(image, at + library::IMPORT_NAMES, index)?);
        Ok(Self {
            exports: (0..count(library::EXPORT_COUNT)?)
                .map(|index| read_export(image, at, index))
                .collect::<Result<_>>()?,
            imports: (0..count(library::IMPORT_COUNT)?)
                .map(import)
                .collect::<Result<_>>()?,
            constant_count: image.word(at + library::CONSTANT_COUNT)?,
            sanitized: image.word(image.pointer(at + library::HEADER)? + header::SANITIZER)? != 0,
        })
    }
}

fn read_export(image: &dyn Contents, at: u64, index: u64) -> Result<Export> {
    let name = image.string(entry(image, at + library::NAMES, index)?)?;
    let record = image.pointer(at + library::ATTRIBUTES)? + index * attributes::STRIDE;
    let counts = image.word(record + attributes::COUNTS)?;
    let [_, _, constant_count, binding_count] = counts.to_le_bytes();
    let size = [
        image.word(record + attributes::SIZE_X)?,
        image.word(record + attributes::SIZE_Y)?,
        image.word(record + attributes::SIZE_Z)? & 0xffff,
    ];
    let mut info = FunctionInfo::new(name, constant_count.into(), binding_count.into());
    info.workgroup_size = (size != [0; 3]).then_some(size);
    info.source = read_location(image, at, index);
    Ok(Export {
        info,
        address: image.code(entry(image, at + library::ENTRIES, index)?)?,
        local_memory_bytes: (counts & 0xffff) * LOCAL_MEMORY_PAGE_BYTES,
    })
}

/// The table is optional, and no kernel needs it, so a damaged one counts as none.
fn read_location(image: &dyn Contents, at: u64, index: u64) -> Option<SourceLocation> {
    let record = image.pointer(at + library::LOCATIONS).ok()? + index * location::STRIDE;
    let word = |field| image.word(record + field).ok();
    let path = image.pointer(record + location::PATH).ok()?;
    let path = image.text(path, word(location::PATH_LENGTH)?)?;
    SourceLocation::new(path, word(location::LINE)?)
}

/// An element of the array of pointers that `field` points to.
fn entry(image: &dyn Contents, field: u64, index: u64) -> Result<u64> {
    image.pointer(image.pointer(field)? + index * POINTER_BYTES)
}

pub(super) fn wrong_version(version: Option<u32>) -> Error {
    let found = version.map_or("another version".to_owned(), |it| format!("version {it}"));
    unsupported(format!(
        "has {found} of the library interface, but halmark runs version {}; recompile with \
         iree-compile 3.12 to 3.14",
        abi::VERSION
    ))
}
