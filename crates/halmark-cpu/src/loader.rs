//! From the bytes of an embedded ELF executable to kernels.
//!
//! Only this file runs native code. `tests/fuzz` compiles the modules below it on their own, so
//! they use nothing of the crate but `abi`.

#![allow(unsafe_code)]

mod elf;
mod error;
mod mapping;
mod tables;

use crate::abi::{self, Environment, KernelFn};
use crate::kernel::{Kernel, Kernels, Library};
use elf::Image;
use error::unsupported;
use halmark_hal::{Error, ErrorKind, Executable, ExecutableSource, Result};
use memmap2::MmapRaw;
use object::elf::{EM_AARCH64, EM_X86_64, Machine};
use std::mem::transmute;
use std::sync::Arc;
use tables::Tables;

/// The format that this host runs, and its machine in an ELF header.
pub(crate) const HOST: Option<(&str, Machine)> = if cfg!(all(unix, target_arch = "x86_64")) {
    Some(("embedded-elf-x86_64", EM_X86_64))
} else if cfg!(all(unix, target_arch = "aarch64")) {
    Some(("embedded-elf-arm_64", EM_AARCH64))
} else {
    None
};

const PROBED_VERSIONS: u32 = 64;

/// An executable in memory, none of which has run.
pub(crate) struct Mapped<'a> {
    image: Image<'a>,
    pages: MmapRaw,
    query: u64,
    initializers: Vec<u64>,
}

impl<'a> Mapped<'a> {
    /// Reads the tables at an offset that the executable's own code would otherwise give.
    #[cfg(test)]
    pub(crate) fn check_tables(&self, at: u64) -> Result<()> {
        Tables::read(&self.image, at).map(drop)
    }

    pub(crate) fn new(file: &'a [u8]) -> Result<Self> {
        let image = Image::parse(file)?;
        if HOST.is_none_or(|(_, machine)| machine != image.machine) {
            return Err(unsupported(format!(
                "holds code for another processor (ELF machine {}); recompile with \
                 --iree-llvmcpu-target-cpu=host",
                image.machine.0
            )));
        }
        Ok(Self {
            query: image.function(abi::QUERY_SYMBOL)?,
            initializers: image.initializers()?,
            pages: mapping::map(&image)?,
            image,
        })
    }
}

pub(crate) fn load(source: &ExecutableSource<'_>) -> Result<Executable> {
    let Mapped {
        image,
        pages,
        query,
        initializers,
    } = Mapped::new(source.data)?;
    let base = pages.as_ptr().expose_provenance();
    let library = Library::new(Box::new(pages), source.constants);

    // SAFETY: These addresses are in mapped code, which is trusted to have these signatures.
    let found = unsafe {
        for initializer in initializers {
            transmute::<usize, extern "C" fn()>(base + initializer as usize)();
        }
        type Query = extern "C" fn(u32, &Environment) -> usize;
        let query = transmute::<usize, Query>(base + query as usize);
        // It answers only to its own version. Asking for the others lets the error name that.
        let versions = std::iter::once(abi::VERSION).chain(0..PROBED_VERSIONS);
        (versions.map(|version| query(version, &library.environment))).find(|&found| found != 0)
    };
    let found = found.ok_or_else(|| tables::wrong_version(None))?;
    let tables = Tables::read(&image, found.wrapping_sub(base) as u64)?;
    check_needs(&tables, source)?;

    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for export in tables.exports {
        // SAFETY: As above.
        let entry = unsafe { transmute::<usize, KernelFn>(base + export.address as usize) };
        let mut kernel = Kernel::new(&export.info.name, entry, Arc::clone(&library));
        let size = export.info.workgroup_size.unwrap_or_default();
        kernel.workgroup_size = size.map(|extent| extent.max(1));
        kernel.local_memory_bytes = export.local_memory_bytes;
        kernels.push(Arc::new(kernel));
        functions.push(export.info);
    }
    Ok(Executable::new(functions, Box::new(Kernels(kernels))))
}

fn check_needs(tables: &Tables, source: &ExecutableSource<'_>) -> Result<()> {
    if !tables.imports.is_empty() {
        return Err(unsupported(format!(
            "imports {:?} from a runtime plugin, and halmark loads no plugins; link those \
             functions into the executable",
            tables.imports
        )));
    }
    if tables.sanitized {
        return Err(unsupported(
            "needs a sanitizer's runtime; recompile without --iree-llvmcpu-sanitize",
        ));
    }
    if tables.constant_count as usize != source.constants.len() {
        return Err(Error::new(
            ErrorKind::InvalidUse,
            format!(
                "the executable takes {} constants, but was given {}",
                tables.constant_count,
                source.constants.len()
            ),
        ));
    }
    Ok(())
}
