//! A back end that notes what code is loaded, and keeps the samples of each distinct launch.

use crate::identity::Identity;
use halmark_hal::{
    Backend, Command, CommandBuffer, Dispatch, DispatchSample, Executable, ExecutableSource,
    Result, Submission, TimingMethod, TimingSink, Workgroups, Wrapper,
};
use std::collections::{HashMap, VecDeque};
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
    /// Each sample's time, after the index of the slice in which its launch was submitted.
    pub(crate) samples_us: Vec<(usize, f64)>,
    /// The slices of the launches whose samples are still to come, which on a GPU they do late.
    awaited: VecDeque<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Log(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    /// By executable.
    code: HashMap<u64, Identity>,
    /// Launches outside a slice, such as those of a setup, are not noted.
    slice: Option<usize>,
    seen: Vec<Seen>,
    places: HashMap<LaunchKey, usize>,
}

impl Log {
    /// What was timed since the last call, in the order of first launches.
    pub(crate) fn take(&self) -> Vec<Seen> {
        let mut entries = self.lock();
        entries.places.clear();
        entries.slice = None;
        std::mem::take(&mut entries.seen)
    }

    pub(crate) fn set_slice(&self, slice: Option<usize>) {
        self.lock().slice = slice;
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn expect(&mut self, dispatch: &Dispatch, slice: usize) {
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
                awaited: VecDeque::new(),
            });
            self.seen.len() - 1
        });
        self.seen[place].awaited.push_back(slice);
    }

    fn insert(&mut self, dispatch: &Dispatch, sample: &DispatchSample) {
        if let Some(&place) = self.places.get(&LaunchKey::of(dispatch))
            && let Some(slice) = self.seen[place].awaited.pop_front()
            && sample.fault.is_none()
        {
            self.seen[place]
                .samples_us
                .push((slice, sample.duration_ns / 1e3));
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

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        let mut entries = self.log.lock();
        if let Some((slice, commands)) = entries.slice.zip(submission.commands()) {
            for command in commands.commands() {
                if let Command::Dispatch(dispatch) = command {
                    entries.expect(dispatch, slice);
                }
            }
        }
        drop(entries);
        self.inner.submit(submission)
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
