//! A back end that notes what code is loaded, and keeps the samples of each distinct launch.

use crate::identity::Identity;
use halmark_hal::{
    Backend, Command, CommandBuffer, Dispatch, DispatchSample, Executable, ExecutableSource,
    Result, TimingMethod, TimingSink, Workgroups, Wrapper,
};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// All that a device can tell of how one launch differs from another, but for its memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LaunchKey {
    executable: u64,
    function: usize,
    pub(crate) step: Option<usize>,
    /// `None` if the device reads them from a buffer.
    pub(crate) workgroups: Option<[u32; 3]>,
    pub(crate) constants: Vec<u32>,
}

impl LaunchKey {
    pub(crate) fn of(dispatch: &Dispatch) -> Self {
        Self {
            executable: dispatch.executable().id(),
            function: dispatch.function_index(),
            step: dispatch.step(),
            workgroups: match dispatch.workgroups() {
                Workgroups::Count(counts) => Some(*counts),
                Workgroups::Indirect(_) => None,
            },
            constants: dispatch.constants().to_vec(),
        }
    }
}

/// The launches that have one key.
#[derive(Debug)]
pub(crate) struct Seen {
    pub(crate) key: LaunchKey,
    pub(crate) function: String,
    pub(crate) code: Identity,
    pub(crate) samples_us: Vec<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Log(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    /// By executable.
    code: HashMap<u64, Identity>,
    seen: Vec<Seen>,
    places: HashMap<LaunchKey, usize>,
}

impl Log {
    /// What was timed since the last call, in the order of first launches.
    pub(crate) fn take(&self) -> Vec<Seen> {
        let mut entries = self.lock();
        entries.places.clear();
        std::mem::take(&mut entries.seen)
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn insert(&mut self, dispatch: &Dispatch, sample: &DispatchSample) {
        // Code that was loaded through another handle cannot be told from other code.
        let Some(code) = self.code.get(&dispatch.executable().id()) else {
            return;
        };
        let place = self.places.entry(LaunchKey::of(dispatch));
        let place = *place.or_insert_with_key(|key| {
            self.seen.push(Seen {
                key: key.clone(),
                function: dispatch.function().name.clone(),
                code: code.clone(),
                samples_us: Vec::new(),
            });
            self.seen.len() - 1
        });
        if sample.fault.is_none() {
            self.seen[place].samples_us.push(sample.duration_ns / 1e3);
        }
    }
}

pub(crate) struct WatchedBackend {
    pub(crate) inner: Arc<dyn Backend>,
    pub(crate) log: Arc<Log>,
}

impl Wrapper for WatchedBackend {
    fn inner(&self) -> &dyn Backend {
        &*self.inner
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        let (executable, code) = (
            self.inner.load_executable(source)?,
            Identity::of_code(source),
        );
        self.log.lock().code.insert(executable.id(), code);
        Ok(executable)
    }

    fn start_timing(&self, session: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        let log = Arc::clone(&self.log);
        self.inner.start_timing(Arc::new(Tee { session, log }))
    }
}

struct Tee {
    session: Arc<dyn TimingSink>,
    log: Arc<Log>,
}

impl TimingSink for Tee {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        self.session.record(commands, samples);
        let mut entries = self.log.lock();
        for sample in samples {
            if let Some(Command::Dispatch(dispatch)) = commands.commands().get(sample.command_index)
            {
                entries.insert(dispatch, sample);
            }
        }
    }
}
