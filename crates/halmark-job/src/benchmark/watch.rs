//! Checks and times WGSL again at each save.

use super::BenchmarkJob;
use crate::loader::Loader;
use crate::{CompareJob, Engine, Error, ErrorKind, Event, Result, RunJob};
use halmark_compare::Outputs;
use halmark_host::Source;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

/// Looking at a few files works on any mount, and however an editor replaces them.
const POLL: Duration = Duration::from_millis(100);
/// An author waits for the answer.
const BUDGET: &str = "3s";

type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Engine<'_> {
    /// Goes on until it is cancelled, or no edit could help.
    pub(super) fn watch(&self, job: &BenchmarkJob) -> Error {
        if !matches!(&job.module[..], [only] if only.is_file() && !halmark_compile::is_model(only))
        {
            return not_wgsl();
        }
        if job.call.dim.iter().any(|it| it.contains(',')) {
            return Error::invalid("--watch takes one value for each --dim");
        }
        let files = job.module.iter().chain(&job.call.prelude);
        let (mut stamps, mut good) = (
            Stamps::from_iter(files.map(|it| (it.clone(), stamp(it)))),
            None,
        );
        self.tell(Event::Started);
        loop {
            match self.try_save(job, &mut good, &mut stamps) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::InvalidJob) =>
                {
                    return Error::new(error.kind(), error);
                }
                Err(error) => self.tell(Event::Warning(&format!("this version fails: {error}"))),
                Ok(()) => {}
            }
            self.note(format_args!(
                "waiting for a save of {} or what goes into it; Ctrl-C ends this",
                job.module[0].display()
            ));
            // An editor may write in several steps, so a change counts once it has come to rest.
            let mut is_changed = false;
            loop {
                std::thread::sleep(POLL);
                if let Err(cancelled) = self.check_cancelled() {
                    return cancelled;
                }
                let now = Stamps::from_iter(stamps.keys().map(|it| (it.clone(), stamp(it))));
                match std::mem::replace(&mut stamps, now) == stamps {
                    true if is_changed => break,
                    is_same => is_changed = !is_same,
                }
            }
        }
    }

    /// `good` is the last version that ran and gave the right outputs.
    fn try_save(
        &self,
        job: &BenchmarkJob,
        good: &mut Option<Rc<Source>>,
        stamps: &mut Stamps,
    ) -> Result<()> {
        stamps.retain(|path, _| !path.is_dir());
        let mut learn = |path: &Path| _ = stamps.entry(path.into()).or_insert_with(|| stamp(path));
        let source = Loader::new(self, &job.call, &job.devices)?.open(&job.module);
        let source = source.inspect_err(|error| {
            // A file that is missing may yet be made, which changes its folder.
            let folders = error.files.iter().map(|it| it.with_file_name("."));
            (folders
                .chain(error.files.clone())
                .chain(job.call.include_path.clone()))
            .for_each(|it| learn(&it));
        })?;
        source.wgsl_files().iter().for_each(|it| learn(it.path()));
        if !source.is_wgsl() {
            return Err(not_wgsl());
        }
        let names = [
            PathBuf::from("the last good version"),
            job.module[0].clone(),
        ];
        let engine = self.knowing(&[
            (names[0].clone(), good.clone().unwrap_or(source.clone())),
            (names[1].clone(), source.clone()),
        ]);
        if good.is_none() {
            engine.benchmark(&BenchmarkJob {
                watch: false,
                ..job.clone()
            })?;
        } else {
            let (call, devices) = (job.call.clone(), job.devices.clone());
            if job.results.are_set() {
                engine.run(&RunJob {
                    module: job.module.clone(),
                    call: call.clone(),
                    devices: devices.clone(),
                    results: job.results.clone(),
                })?;
            }
            let [baseline, candidate] = names;
            let (budget, tolerance) = (Some(BUDGET.into()), job.results.tolerance.clone());
            let comparison = engine.compare(&CompareJob {
                baseline,
                candidate,
                call,
                devices,
                budget,
                tolerance,
                ..CompareJob::default()
            })?;
            self.tell(Event::Compared(&comparison));
            if matches!(comparison.outputs, Outputs::Different(_))
                && job.results.expected_output.is_empty()
            {
                self.warn("its outputs differ, so the earlier version stays the last good one; if the new ones are right, start again");
                return Ok(());
            }
        }
        *good = Some(source);
        Ok(())
    }
}

fn not_wgsl() -> Error {
    Error::invalid("--watch is for the file of one shader or manifest")
}
