//! Libraries that the system's own loader maps, so that debuggers and profilers find them.

use super::error::{malformed, unsupported};
use super::tables::Contents;
use halmark_hal::Result;
use halmark_text::inert;
use libloading::Library;
use std::ffi::CStr;
use std::io::Write;
use std::path::Path;
use std::ptr;

/// IREE's variable that keeps the file, which `perf report` reads after the run.
const KEEP: &str = "IREE_PRESERVE_DYLIB_TEMP_FILES";

/// Loads the library at `path`, and finds `symbol` in it.
///
/// # Safety
///
/// This runs the library's initializers.
pub(super) unsafe fn open(path: &Path, symbol: &str) -> Result<(Library, usize), String> {
    let cause = |error: libloading::Error| {
        let source = std::error::Error::source(&error).map(ToString::to_string);
        inert(&source.unwrap_or_else(|| error.to_string()))
    };
    // SAFETY: The caller trusts it, and only the symbol's address is taken.
    unsafe {
        let library = Library::new(path).map_err(cause)?;
        let address = *library.get::<usize>(symbol.as_bytes()).map_err(cause)?;
        Ok((library, address))
    }
}

/// The same for a library that is in memory, and then its file.
///
/// # Safety
///
/// As for [`open`].
pub(super) unsafe fn load(
    bytes: &[u8],
    symbol: &str,
) -> Result<((Library, tempfile::TempPath), usize)> {
    let write = || {
        let is_kept = std::env::var_os(KEEP).is_some_and(|it| !it.is_empty() && it != "0");
        let mut file = tempfile::Builder::new()
            .prefix("halmark-")
            .suffix(".so")
            .disable_cleanup(is_kept)
            .tempfile()?;
        file.write_all(bytes).map(|()| file.into_temp_path())
    };
    let file = write()
        .map_err(|error| unsupported(format!("needs a temporary file: {error}; set TMPDIR")))?;
    // SAFETY: The caller trusts it.
    let (library, address) = unsafe { open(&file, symbol) }.map_err(|cause| {
        unsupported(format!("is refused by the system's loader: {cause}; if TMPDIR allows no code, set it to a folder that does"))
    })?;
    Ok(((library, file), address))
}

/// This process's own memory, at the addresses that a loaded library gives.
pub(super) struct Live(());

impl Live {
    /// # Safety
    ///
    /// Each address that is read must be null, or hold what is asked for while this lives.
    pub(super) unsafe fn trusting() -> Self {
        Self(())
    }

    fn at<T>(address: u64) -> Result<*const T> {
        Ok(ptr::with_exposed_provenance(
            Self(()).code(address)? as usize
        ))
    }
}

impl Contents for Live {
    fn code(&self, address: u64) -> Result<u64> {
        (address != 0)
            .then_some(address)
            .ok_or_else(|| malformed("a table is missing"))
    }

    fn pointer(&self, address: u64) -> Result<u64> {
        // SAFETY: Whoever made this vouches for the address.
        self.code(unsafe { Self::at::<u64>(address)?.read_unaligned() })
    }

    fn word(&self, address: u64) -> Result<u32> {
        // SAFETY: As above.
        Ok(unsafe { Self::at::<u32>(address)?.read_unaligned() })
    }

    fn string(&self, address: u64) -> Result<String> {
        // SAFETY: As above.
        Ok(unsafe { CStr::from_ptr(Self::at(address)?) }
            .to_string_lossy()
            .into())
    }

    fn text(&self, address: u64, length: u32) -> Option<&str> {
        // SAFETY: As above.
        str::from_utf8(unsafe {
            std::slice::from_raw_parts(Self::at(address).ok()?, length as usize)
        })
        .ok()
    }
}
