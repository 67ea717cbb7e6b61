//! Identities for buffers and kernels, which tell whose they are and when they are gone.

use crate::lock;
use halmark_hal::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Issues the tokens of one device.
#[derive(Default)]
pub(crate) struct Registry {
    issued: AtomicU64,
    dropped: Mutex<HashSet<u64>>,
}

pub(crate) struct Token {
    id: u64,
    registry: Arc<Registry>,
}

impl Registry {
    pub(crate) fn issue(self: &Arc<Self>) -> Token {
        Token {
            id: self.issued.fetch_add(1, Relaxed),
            registry: Arc::clone(self),
        }
    }

    /// The ids of the tokens that were dropped since the last call.
    pub(crate) fn take_dropped(&self) -> HashSet<u64> {
        std::mem::take(&mut lock(&self.dropped))
    }

    /// Refuses `what` unless `issuer` is this registry.
    pub(crate) fn check_own(&self, issuer: &Self, what: &str) -> Result<()> {
        if std::ptr::eq(self, issuer) {
            return Ok(());
        }
        let message = format!("{what} was used on a different GPU device from its own");
        Err(Error::new(ErrorKind::InvalidUse, message))
    }
}

impl Token {
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn issuer(&self) -> &Registry {
        &self.registry
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        lock(&self.registry.dropped).insert(self.id);
    }
}
