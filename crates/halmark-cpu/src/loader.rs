//! From the bytes of an embedded ELF executable to kernels.

#![allow(unsafe_code)]

mod elf;
mod mapping;
mod tables;

use crate::abi::{self, Environment, KernelFn};
use crate::kernel::{Kernel, Kernels, Library};
use elf::Image;
use halmark_hal::{Error, ErrorKind, Executable, ExecutableSource, FunctionInfo, Result};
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

/// Lists the functions of an `embedded-elf-*` executable without running any of its code, on any
/// host. It reads executables for x86-64, AArch64 and 64-bit RISC-V.
///
/// Only the executable's code knows where its function table is, so this looks for data of that
/// shape. It fails, and does not guess, unless there is exactly one such table.
pub fn list_functions(elf: &[u8]) -> Result<Vec<FunctionInfo>> {
    let image = Image::parse(elf)?;
    let tables = Tables::read(&image, tables::search(&image)?)?;
    Ok(tables.exports.into_iter().map(|it| it.info).collect())
}

/// An executable in memory, none of which has run.
pub(crate) struct Mapped<'a> {
    image: Image<'a>,
    pages: MmapRaw,
    query: u64,
    initializers: Vec<u64>,
}

impl<'a> Mapped<'a> {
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
        transmute::<usize, Query>(base + query as usize)(abi::VERSION, &library.environment)
    };
    if found == 0 {
        let version = tables::search(&image).and_then(|at| tables::version(&image, at));
        return Err(tables::wrong_version(version.ok()));
    }
    let tables = Tables::read(&image, found.wrapping_sub(base) as u64)?;
    check_needs(&tables, source)?;

    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for export in tables.exports {
        // SAFETY: As above.
        let entry = unsafe { transmute::<usize, KernelFn>(base + export.address as usize) };
        let mut kernel = Kernel::new(&export.info.name, entry, Arc::clone(&library));
        kernel.workgroup_size = export.workgroup_size;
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

fn malformed(detail: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::InvalidExecutable,
        format!("the CPU executable is damaged: {detail}; compile the module again"),
    )
}

fn unsupported(predicate: impl std::fmt::Display) -> Error {
    let message = format!("the CPU executable {predicate}");
    Error::new(ErrorKind::Unsupported, message)
}
