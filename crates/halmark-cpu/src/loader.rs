//! From the bytes of a native executable to kernels.
//!
//! Only this file and `system` run native code. `tests/fuzz` compiles the other modules on their own, so
//! they use nothing of the crate but `abi`.

#![allow(unsafe_code)]

mod elf;
mod error;
mod mapping;
mod system;
mod tables;

use crate::abi::{self, Environment, KernelFn};
use crate::kernel::{Entry, Kernel, Kernels, Library};
use crate::plugin::{Imports, Plugin};
use elf::Image;
use error::unsupported;
use halmark_hal::{Error, ErrorKind, Executable, ExecutableSource, Payload, Result};
use memmap2::MmapRaw;
use object::elf::{EM_AARCH64, EM_X86_64, Machine};
use std::mem::transmute;
use std::path::Path;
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

/// The format of a system library, given that of an embedded executable.
pub(crate) fn system_format(embedded: &str) -> String {
    embedded.replace(
        "embedded-elf",
        if cfg!(target_vendor = "apple") {
            "system-dylib"
        } else {
            "system-elf"
        },
    )
}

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

    pub(crate) fn new(file: &'a [u8], query: &str) -> Result<Self> {
        let image = Image::parse(file)?;
        if HOST.is_none_or(|(_, machine)| machine != image.machine) {
            return Err(unsupported(format!(
                "holds code for another processor (ELF machine {}); recompile with \
                 --iree-llvmcpu-target-cpu=host",
                image.machine.0
            )));
        }
        Ok(Self {
            query: image.function(query)?,
            initializers: image.initializers()?,
            pages: mapping::map(&image)?,
            image,
        })
    }
}

/// Maps an embedded ELF file, runs its initializers, and gives the address of its function `symbol`.
///
/// # Safety
///
/// The file must be trusted.
unsafe fn start<'a>(file: &'a [u8], symbol: &str) -> Result<(Image<'a>, MmapRaw, usize)> {
    let Mapped {
        image,
        pages,
        query,
        initializers,
    } = Mapped::new(file, symbol)?;
    let base = pages.as_ptr().expose_provenance();
    for initializer in initializers {
        // SAFETY: This address is in mapped code, which is trusted to have this signature.
        unsafe { transmute::<usize, extern "C" fn()>(base + initializer as usize)() };
    }
    Ok((image, pages, base + query as usize))
}

/// Loads a system library, or else an embedded ELF file. Gives what keeps its code alive, and the
/// address of its function `symbol`.
///
/// # Safety
///
/// The file must be trusted.
pub(crate) unsafe fn open(
    path: &Path,
    is_embedded: bool,
    symbol: &str,
) -> Result<(Payload, usize), String> {
    // SAFETY: The caller trusts it.
    unsafe {
        if !is_embedded {
            return system::open(path, symbol).map(|(library, it)| (Box::new(library) as _, it));
        }
        let file = std::fs::read(path).map_err(|it| it.to_string())?;
        start(&file, symbol)
            .map(|(_, pages, it)| (Box::new(pages) as _, it))
            .map_err(|it| it.to_string())
    }
}

pub(crate) fn load(source: &ExecutableSource<'_>, plugins: &[Plugin]) -> Result<Executable> {
    let find = |query: usize| {
        // SAFETY: Whoever opened the device trusts the function to have this signature.
        let query = unsafe { transmute::<usize, extern "C" fn(u32, &Environment) -> usize>(query) };
        // It answers only to its own version. Asking for the others lets the error name that.
        let versions = std::iter::once(abi::VERSION).chain(0..PROBED_VERSIONS);
        let mut answers = versions.map(|version| query(version, &Environment::for_host()));
        answers
            .find(|&it| it != 0)
            .ok_or_else(|| tables::wrong_version(None))
    };
    // SAFETY: Whoever opened the device trusts the executable, and so its tables too.
    let (code, base, tables): (Payload, _, _) = unsafe {
        if source.format.starts_with("system-") {
            let (library, query) = system::load(source.data, abi::QUERY_SYMBOL)?;
            let tables = Tables::read(&system::Live::trusting(), find(query)? as u64)?;
            (Box::new(library), 0, tables)
        } else {
            let (image, pages, query) = start(source.data, abi::QUERY_SYMBOL)?;
            let base = pages.as_ptr().expose_provenance();
            let tables = Tables::read(&image, find(query)?.wrapping_sub(base) as u64)?;
            (Box::new(pages), base, tables)
        }
    };
    check_needs(&tables, source)?;
    let library = Library::new(
        code,
        source.constants,
        Imports::resolve(&tables.imports, plugins)?,
    );

    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for export in tables.exports {
        // SAFETY: The address is in mapped code, which is trusted to have this signature.
        let entry = unsafe { transmute::<usize, KernelFn>(base + export.address as usize) };
        let mut kernel = Kernel::new(
            &export.info.name,
            Entry::Native(entry),
            Arc::clone(&library),
        );
        let size = export.info.workgroup_size.unwrap_or_default();
        kernel.workgroup_size = size.map(|extent| extent.max(1));
        kernel.local_memory_bytes = export.local_memory_bytes;
        kernels.push(Arc::new(kernel));
        functions.push(export.info);
    }
    Ok(Executable::new(functions, Box::new(Kernels(kernels))))
}

fn check_needs(tables: &Tables, source: &ExecutableSource<'_>) -> Result<()> {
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
