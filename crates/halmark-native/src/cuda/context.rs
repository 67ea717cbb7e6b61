//! A GPU's context, and the handles that are freed in it.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

use super::Found;
use super::api::Shared;
use super::driver::Driver;
use halmark_hal::{DeviceInfo, Error, Result};
use std::sync::{Arc, OnceLock};

/// The primary context, which lasts as long as the process.
pub(super) struct Context {
    pub(super) driver: &'static Driver,
    pub(super) info: DeviceInfo,
    pub(super) device: i32,
    pub(super) handle: usize,
    pub(super) failure: OnceLock<Error>,
}

/// Something that the driver made, and the call that frees it.
pub(crate) struct Owned<T: Copy = usize> {
    pub(super) handle: T,
    pub(super) context: Arc<Context>,
    free: unsafe extern "C" fn(T) -> i32,
}

impl Context {
    pub(super) fn open(found: &Found) -> Result<Arc<Self>> {
        let (driver, device) = (found.driver, found.handle);
        // SAFETY: It writes one handle.
        let handle = driver.get("open the GPU", |it| unsafe {
            (driver.calls.retain_context)(it, device)
        })?;
        Ok(Arc::new(Self {
            driver,
            info: found.info.clone(),
            device,
            handle,
            failure: OnceLock::new(),
        }))
    }

    /// The calls, for this thread to make in this context.
    pub(super) fn enter(&self) -> Result<&'static Shared> {
        // SAFETY: The context is never released.
        let status = unsafe { (self.driver.calls.set_context)(self.handle) };
        self.driver
            .check(status, "use the GPU")
            .map(|()| &self.driver.calls)
    }

    /// # Safety
    ///
    /// `free` must be the call that frees what `make` writes.
    pub(super) unsafe fn make<T: Copy + Default>(
        self: &Arc<Self>,
        doing: impl std::fmt::Display,
        free: unsafe extern "C" fn(T) -> i32,
        make: impl FnOnce(*mut T) -> i32,
    ) -> Result<Owned<T>> {
        self.enter()?;
        Ok(Owned {
            handle: self.driver.get(doing, make)?,
            context: Arc::clone(self),
            free,
        })
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        if self.context.failure.get().is_none() && self.context.enter().is_ok() {
            // SAFETY: A batch keeps all that it uses until it has ended.
            unsafe { (self.free)(self.handle) };
        }
    }
}
