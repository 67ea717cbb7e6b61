//! The FlatBuffer in which `iree-compile` wraps code for CUDA or HIP. Both have one layout.

use super::{
    MAX_BINDINGS, MAX_KERNELS, Read, at_most, damaged, location, member, name, number, root,
};
use halmark_flatbuffer::Table;
use halmark_hal::{FunctionInfo, Result};

mod field {
    pub(super) const EXPORTS: u16 = 0;
    pub(super) const MODULES: u16 = 1;
    pub(super) const MODULE_IMAGE: u16 = 0;

    pub(super) const EXPORT_MODULE: u16 = 0;
    pub(super) const EXPORT_SYMBOL: u16 = 1;
    pub(super) const EXPORT_BLOCK: u16 = 2;
    pub(super) const EXPORT_SHARED_BYTES: u16 = 3;
    pub(super) const EXPORT_CONSTANTS: u16 = 4;
    pub(super) const EXPORT_BINDINGS: u16 = 5;
    pub(super) const EXPORT_DEBUG_INFO: u16 = 6;
    pub(super) const EXPORT_NAME: u16 = 7;
}

/// The kernels of an executable.
pub(crate) struct Library<'a>(pub(crate) Vec<Export<'a>>);

pub(crate) struct Export<'a> {
    pub(crate) function: FunctionInfo,
    /// The driver's name for it. PTX has no `$`, which the names from PyTorch hold.
    pub(crate) symbol: &'a str,
    /// The PTX or machine code that holds it, which other kernels may share.
    pub(crate) image: &'a [u8],
    pub(crate) block: [u32; 3],
    pub(crate) shared_bytes: u32,
}

impl<'a> Library<'a> {
    pub(crate) fn read(data: &'a [u8], magic: &str) -> Result<Self> {
        let root = root(data, magic)?;
        let exports = root.vector(field::EXPORTS).map_err(damaged)?.iter();
        at_most(exports.len(), MAX_KERNELS, "kernels")?;
        let exports = exports.map(|it| read_export(root, it?));
        Ok(Self(exports.collect::<Read<_>>()?))
    }
}

impl Export<'_> {
    /// The chip that the code says it was compiled for, such as `sm_80` or `gfx942`.
    pub(crate) fn chip(&self) -> Option<String> {
        let after = |marker: &str| {
            let mut windows = self.image.windows(marker.len());
            Some(windows.position(|it| it == marker.as_bytes())? + marker.len())
        };
        let start = after("\n.target ").or_else(|| Some(after("-gfx")? - "gfx".len()))?;
        let word = self.image[start..].iter().take(32);
        let word = word.take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it));
        Some(word.copied().map(char::from).collect())
    }
}

fn read_export<'a>(root: Table<'a>, export: Table<'a>) -> Read<Export<'a>> {
    let symbol = name(export, field::EXPORT_SYMBOL)?;
    let constants = number(export, field::EXPORT_CONSTANTS)? as usize;
    let bindings = export.vector::<u64>(field::EXPORT_BINDINGS)?.len();
    at_most(
        constants.max(bindings),
        MAX_BINDINGS,
        "parameters in a kernel",
    )?;
    let block = export.structure(field::EXPORT_BLOCK, 12)?;
    let block = block.ok_or_else(|| damaged("a kernel has no block size"))?;
    let block = [block.get(0)?, block.get(4)?, block.get(8)?];
    let own_name = name(export, field::EXPORT_NAME).unwrap_or(symbol);
    let mut function = FunctionInfo::new(own_name, constants, bindings);
    function.workgroup_size = Some(block);
    function.source = location(export, field::EXPORT_DEBUG_INFO);
    let module = member(root, field::MODULES, number(export, field::EXPORT_MODULE)?)?;
    Ok(Export {
        function,
        symbol,
        image: module.vector::<u8>(field::MODULE_IMAGE)?.bytes(),
        block,
        shared_bytes: number(export, field::EXPORT_SHARED_BYTES)?,
    })
}
