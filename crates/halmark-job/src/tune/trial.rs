//! The model tuner's child process, from both sides.

use crate::loader::{Loader, only_function};
use crate::{Call, Devices, Engine, Error, ErrorKind, Job, Result, Tolerances};
use halmark_compile::{Watch, child};
use halmark_hal::Device;
use halmark_host::Request;
use halmark_optimize::{Lost, Report, Subject, Trial};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::slice;
use std::time::{Duration, Instant};

/// What a model's tuning hands to its child processes. It is no stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrialJob {
    pub(crate) call: Call,
    pub(crate) devices: Devices,
    pub(super) tolerance: Tolerances,
    pub(super) trial: Trial,
}

impl Engine<'_> {
    pub(crate) fn trial(&self, job: &TrialJob) -> Result<Report> {
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        let source = self.open(&[job.trial.reference().into()], &Default::default())?;
        let workload = only_function(loader.workloads(&source)?)?;
        let function = workload.benchmarks()[0].function();
        let options = self.load_options(&source, &job.call.parameters)?;
        let load = |module: &Path, device: &Device| {
            let source = self.open(&[module.into()], &Default::default())?;
            // Any function will do, since a program is loaded whole.
            let mut request = Request::default();
            request.function = source.functions()?.pop().map(|it| it.name);
            let workloads = source.workloads(&request)?;
            Result::<_>::Ok(workloads[0].load(slice::from_ref(device), &options)?)
        };
        let [device] = &loader.devices(&source)?[..] else {
            return Err(Error::request("only a model on one device can be tuned"));
        };
        let load =
            |module: &Path, device: &Device| load(module, device).map_err(|it| it.to_string());
        let announce =
            |index: Option<usize>| self.progress(index.map_or(String::new(), |it| it.to_string()));
        let inputs = workload.inputs(function)?;
        let mut subject = Subject::new(device, &load, &function.name, &inputs);
        (subject.tolerance, subject.announce) = (job.tolerance.get()?, &announce);
        (job.trial.run(&subject)).map_err(|error| Error::new(ErrorKind::Failed, error))
    }
}

impl TrialJob {
    /// Runs the job with `halmark job`. See [`halmark_optimize::Lab::run`].
    pub(super) fn run_in(
        self,
        program: &Path,
        scratch: &Path,
        (patience, memory): (Duration, Option<u64>),
        watch: Watch<'_>,
    ) -> Result<Report, Lost> {
        let (file, mut heard) = (scratch.join("trial.json"), (0, Instant::now()));
        let goes_on = |printed| {
            if printed != heard.0 {
                heard = (printed, Instant::now());
            }
            heard.1.elapsed() < patience && watch("")
        };
        let run = || {
            std::fs::write(&file, Job::Trial(self).to_json()?)?;
            Result::<_>::Ok(child::run(
                Command::new(program).arg("job").arg(&file),
                memory,
                goes_on,
            )?)
        };
        let ended = run().map_err(|error| {
            Lost::new(
                None,
                format!("cannot start {} to run it: {error}", program.display()),
            )
        })?;
        let lines = ended.stdout.lines().rev();
        let mut lines = lines
            .filter_map(|it| serde_json::from_str::<Value>(it).ok())
            .peekable();
        let last = lines.peek().cloned().unwrap_or_default();
        if let Ok(report) = Report::deserialize(&last["result"]) {
            return Ok(report);
        } else if let Some(message) = last["error"]["message"].as_str()
            // A kernel's crash is told on stderr first, and is its candidate's fault.
            && !ended.stderr.lines().any(|it| it.starts_with("error: dispatch "))
            && last["error"]["kind"] != "connection"
        {
            return Err(Lost::new(None, message.into()));
        }
        let said = ended
            .stderr
            .lines()
            .next()
            .map(|it| it.trim_start_matches("error: "));
        Err(Lost::new(
            lines
                .find_map(|it| Some(it["progress"].as_str()?.parse().ok()))
                .flatten(),
            match ended.was_stopped {
                true => format!("it hung for {} s", patience.as_secs()),
                false => format!("it crashed: {}", said.unwrap_or(&ended.status.to_string())),
            },
        ))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_candidate_that_was_announced_last_is_blamed_for_a_hang_or_a_crash() {
        let folder = tempfile::tempdir().unwrap();
        let announce = r#"echo '{"progress": "1"}'; echo '{"progress": "4"}'"#;
        for (end, candidate, reason) in [
            ("touch $0.said; sleep 100", Some(4), "it hung"),
            ("kill -SEGV $$", Some(4), "it crashed: signal: 11"),
            (
                r#"echo '{"progress": ""}'; echo error: boom >&2"#,
                None,
                "it crashed: boom",
            ),
        ] {
            let script = folder.path().join("job");
            let write = r#"printf '#!/bin/sh\n%s' "$1" > $0; chmod +x $0"#;
            let mut shell = Command::new("sh");
            shell
                .args(["-c", write])
                .arg(&script)
                .arg(format!("{announce}; {end}"));
            assert!(shell.status().unwrap().success());
            let said = folder.path().join("job.said");
            let _ = std::fs::remove_file(&said);
            let limits = (Duration::MAX, None);
            let ended =
                TrialJob::default().run_in(&script, folder.path(), limits, &|_| !said.exists());
            let lost = ended.unwrap_err();
            assert!(
                lost.candidate == candidate && lost.reason.starts_with(reason),
                "{lost:?}"
            );
        }
    }
}
