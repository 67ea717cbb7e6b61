//! A vendor's driver, loaded once, and its statuses as errors.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

use super::Vendor;
use super::api::{self, CudaOnly, HipOnly, Shared};
use crate::unsupported;
use halmark_hal::{Error, ErrorKind, Result};
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

pub(super) struct Driver {
    pub(super) vendor: Vendor,
    pub(super) calls: Shared,
    pub(super) own: Own,
}

/// The calls in which the vendors differ.
pub(super) enum Own {
    Cuda(CudaOnly),
    Hip(HipOnly),
}

impl Driver {
    pub(super) fn of(vendor: Vendor) -> Result<&'static Self> {
        static DRIVERS: [OnceLock<Result<Driver>>; 2] = [const { OnceLock::new() }; 2];
        let driver = DRIVERS[vendor as usize].get_or_init(|| Self::load(vendor));
        driver.as_ref().map_err(Error::clone)
    }

    fn load(vendor: Vendor) -> Result<Self> {
        let (names, advice): (&[&str], _) = match vendor {
            Vendor::Cuda if cfg!(windows) => (&["nvcuda.dll"], "install NVIDIA's driver"),
            Vendor::Cuda => (&["libcuda.so.1", "libcuda.so"], "install NVIDIA's driver"),
            Vendor::Hip if cfg!(windows) => (
                &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"],
                "install AMD's driver",
            ),
            Vendor::Hip => (
                &[
                    "libamdhip64.so",
                    "libamdhip64.so.7",
                    "libamdhip64.so.6",
                    "libamdhip64.so.5",
                    "/opt/rocm/lib/libamdhip64.so",
                ],
                "install ROCm, and put its lib folder on LD_LIBRARY_PATH",
            ),
        };
        let title = vendor.title();
        let library = api::library(names)
            .map_err(|cause| unsupported(format!("found no {title} driver ({cause}); {advice}")))?;
        // SAFETY: The library is the vendor's, and is never unloaded.
        let load = || unsafe {
            let own = match vendor {
                Vendor::Cuda => Own::Cuda(CudaOnly::load(library, 0)?),
                Vendor::Hip => Own::Hip(HipOnly::load(library, 0)?),
            };
            Ok(Self {
                vendor,
                calls: Shared::load(library, vendor as usize)?,
                own,
            })
        };
        let driver = load().map_err(|cause: libloading::Error| {
            unsupported(format!(
                "the {title} driver is too old ({cause}); update it"
            ))
        })?;
        // SAFETY: It takes no pointer.
        match unsafe { (driver.calls.init)(0) } {
            0 => Ok(driver),
            status => Err(driver.no_device(status)),
        }
    }

    pub(super) fn no_device(&self, status: i32) -> Error {
        let (title, cause) = (self.vendor.title(), self.status_name(status));
        unsupported(format!(
            "the {title} driver finds no GPU ({cause}); check that `{}` shows one, and that \
             {title}_VISIBLE_DEVICES does not hide it",
            ["nvidia-smi", "rocminfo"][self.vendor as usize]
        ))
    }

    fn status_name(&self, status: i32) -> String {
        let mut name = std::ptr::null();
        // SAFETY: Both give a static text, or leave the pointer null.
        unsafe {
            match &self.own {
                Own::Cuda(calls) => drop((calls.error_name)(status, &raw mut name)),
                Own::Hip(calls) => name = (calls.error_name)(status),
            }
            match name.is_null() {
                true => format!("error {status}"),
                false => CStr::from_ptr(name).to_string_lossy().into(),
            }
        }
    }

    /// `doing` ends the sentence "cannot …".
    pub(super) fn check(&self, status: i32, doing: impl std::fmt::Display) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let name = self.status_name(status);
        let lost = |cause| {
            (
                ErrorKind::DeviceLost,
                format!("{cause}. The GPU takes no more work from this process ({name})"),
            )
        };
        let (kind, message) = match status {
            api::ILLEGAL_ADDRESS => lost(
                "a kernel used an address outside its buffers; check that indices in the inputs are in range",
            ),
            api::FIRST_TRAP..=api::LAST_TRAP => {
                lost("a kernel crashed; check the inputs, and the flags that it was compiled with")
            }
            api::WATCHDOG => lost(
                "the driver's watchdog stopped a kernel; use smaller sizes, or a GPU that drives no display",
            ),
            api::BAD_MEMORY => lost("the GPU's memory is faulty; use another GPU"),
            api::OUT_OF_MEMORY => (
                ErrorKind::OutOfMemory,
                format!(
                    "cannot {doing}: the GPU ran out of memory; use smaller sizes, or stop other programs on it"
                ),
            ),
            api::OUT_OF_RESOURCES => (
                ErrorKind::LimitExceeded,
                format!(
                    "cannot {doing}: its block needs more registers than this GPU has; compile for this chip"
                ),
            ),
            _ => (ErrorKind::Failed, format!("cannot {doing}: {name}")),
        };
        Err(Error::new(kind, message))
    }

    /// What `call` writes to the place that it is given.
    pub(super) fn get<T: Default>(
        &self,
        doing: impl std::fmt::Display,
        call: impl FnOnce(*mut T) -> i32,
    ) -> Result<T> {
        let mut value = T::default();
        self.check(call(&raw mut value), doing).map(|()| value)
    }

    /// The text that `call` writes to a buffer of the given length.
    pub(super) fn text(
        &self,
        doing: &str,
        call: impl FnOnce(*mut c_char, i32) -> i32,
    ) -> Result<String> {
        let mut bytes = [0u8; 256];
        self.check(call(bytes.as_mut_ptr().cast(), 255), doing)?;
        Ok(text(&bytes))
    }
}

/// The text before the first NUL.
pub(super) fn text(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).unwrap_or_default();
    text.to_string_lossy().into()
}
