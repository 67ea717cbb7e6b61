//! One share of a job that several machines divide.

use crate::error::field;
use crate::{Devices, Engine, Error, Result};
use halmark_machine::Reservation;
use halmark_search::Shard;

pub(crate) const WAITING: &str = "waiting for another measurement on these cores to end";

pub(crate) fn parse(text: &Option<String>) -> Result<Option<Shard>> {
    field("shard", text, str::parse)
}

impl Engine<'_> {
    /// Keeps other shards and visitors off this process's cores for as long as the result lives.
    pub(crate) fn reserve(
        &self,
        shard: &Option<String>,
        devices: &Devices,
    ) -> Result<Option<Reservation>> {
        // With `via`, the other side does it.
        if shard.is_none() || devices.via.is_some() {
            return Ok(None);
        }
        let wait = || {
            self.progress(WAITING);
            self.check_cancelled().is_ok()
        };
        Reservation::take(wait)?
            .map(Some)
            .ok_or_else(Error::cancelled)
    }
}
