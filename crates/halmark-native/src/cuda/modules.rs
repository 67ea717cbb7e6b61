//! Loading kernels, which is when the driver compiles them.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

use super::context::{Context, Owned};
use super::driver::{Own, text};
use super::{api, chip};
use crate::formats::{Export, Library};
use crate::stream::{advise, check_limit};
use halmark_hal::{Error, ErrorKind, ExecutableSource, FunctionInfo, Result};
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::CString;
use std::sync::Arc;

pub(crate) struct Function {
    pub(super) handle: usize,
    pub(super) module: Arc<Owned>,
    pub(super) block: [u32; 3],
    pub(super) shared_bytes: u32,
}

pub(super) fn load(
    context: &Arc<Context>,
    source: &ExecutableSource<'_>,
) -> Result<Vec<(FunctionInfo, Function)>> {
    let Library(exports) = Library::read(
        source.data,
        ["CDA1", "HIP1"][context.driver.vendor as usize],
    )?;
    let mut modules = HashMap::new();
    let load = |export: Export<'_>| {
        let mut load = || {
            let module = match modules.entry(export.image.as_ptr()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(load_module(context, export.image)?)),
            };
            find(module, &export)
        };
        let function = load().map_err(|error| for_another_chip(context, &export, error))?;
        Ok((export.function, function))
    };
    exports.into_iter().map(load).collect()
}

fn load_module(context: &Arc<Context>, image: &[u8]) -> Result<Owned> {
    let calls = &context.driver.calls;
    // PTX must end in a NUL, and ELF must be aligned.
    let mut words = Vec::from_iter(image.chunks(8).map(|bytes| {
        u64::from_ne_bytes(std::array::from_fn(|it| {
            bytes.get(it).copied().unwrap_or(0)
        }))
    }));
    words.push(0);
    let mut log = [0u8; 1024];
    let mut options = [api::ERROR_LOG, api::ERROR_LOG_BYTES];
    let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
    let count = if matches!(context.driver.own, Own::Cuda(_)) {
        2
    } else {
        0
    };
    // SAFETY: Whoever opened the device vouches for the image, and the log has the size that is given.
    let module = unsafe {
        context.make("load the kernels", calls.unload, |it| {
            (calls.load)(
                it,
                words.as_ptr().cast(),
                count,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        })
    };
    module.map_err(|error| match text(&log).lines().next() {
        Some(line) => Error::new(error.kind(), format!("{error} ({line})")),
        None => error,
    })
}

/// Checks a kernel against the device's limits and gets its handle. A driver that loads code lazily
/// does so now, and not at the first launch.
fn find(module: &Arc<Owned>, export: &Export<'_>) -> Result<Function> {
    let (driver, info, name) = (
        module.context.driver,
        &module.context.info,
        &export.function.name,
    );
    let threads = export
        .block
        .iter()
        .fold(1u64, |all, it| all.saturating_mul((*it).into()));
    check_limit(
        info,
        "max_compute_invocations_per_workgroup",
        threads,
        || format!("{name} needs {threads} threads in a block"),
    )?;
    let shared_bytes = export.shared_bytes;
    check_limit(
        info,
        "max_compute_workgroup_storage_size",
        shared_bytes.into(),
        || format!("{name} needs {shared_bytes} bytes of shared memory"),
    )?;
    let symbol = CString::new(export.symbol).expect("a name has no NUL");
    // SAFETY: The module is loaded, and the function is its own.
    let handle = unsafe {
        let handle = driver.get(format_args!("find {name}"), |it| {
            (driver.calls.function)(it, module.handle, symbol.as_ptr())
        })?;
        if let Own::Cuda(calls) = &driver.own {
            let status = (calls.set_attribute)(handle, api::MOST_SHARED_BYTES, shared_bytes as i32);
            driver.check(status, format_args!("give {name} its shared memory"))?;
        }
        handle
    };
    Ok(Function {
        handle,
        module: Arc::clone(module),
        block: export.block,
        shared_bytes,
    })
}

fn for_another_chip(context: &Context, export: &Export<'_>, error: Error) -> Error {
    let (name, chip) = (&context.info.description, &context.info.features[0]);
    let error = match error.kind() {
        ErrorKind::Failed => Error::new(ErrorKind::InvalidExecutable, error.to_string()),
        ErrorKind::LimitExceeded => error,
        _ => return error,
    };
    let (built_for, flag) = (export.chip(), chip::target_flag(chip));
    advise(
        &error,
        &match built_for.filter(|it| !flag.ends_with(it.as_str())) {
            Some(other) => format!(
                "the module was compiled for {other}, and {name} is {chip}, so compile with {flag}"
            ),
            None => format!("compile again with {flag}, or update the driver"),
        },
    )
}
