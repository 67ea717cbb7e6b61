//! The engine on a driver from outside, which is the mock. It proves the protocol, and no time.

use halmark_hal::{Backend, Device, DeviceInfo, DeviceKind, ErrorKind as Fault};
use halmark_hal::{
    Executable, ExecutableSource, FunctionInfo, TimingMethod, Wrapper, mock::MockBackend,
};
use halmark_job::{BenchmarkJob, CompareJob, Driver, Engine, ErrorKind, Event, Job, Output};
use halmark_job::{RecordJob, RunJob};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A device for WGSL, which reports `fault` from its loads or else from its dispatches.
#[derive(Clone, Copy, Default)]
struct Outside {
    fault: Option<Fault>,
    at_load: bool,
}

struct Shell(Outside, Device, DeviceInfo);

impl Outside {
    fn outcome(self, is_load: bool) -> halmark_hal::Result<()> {
        let fault = self.fault.filter(|_| self.at_load == is_load);
        fault.map_or(Ok(()), |it| Err(halmark_hal::Error::new(it, "planted")))
    }
}

impl Driver for Outside {
    fn name(&self) -> &str {
        "outside"
    }

    fn description(&self) -> &str {
        "A stand-in"
    }

    fn is_default_for(&self, target: &str) -> bool {
        target == "wgsl"
    }

    fn devices(&self) -> Vec<DeviceInfo> {
        let mut info = DeviceInfo::new("outside://0", DeviceKind::Gpu, TimingMethod::HostClock);
        info.executable_formats.push("wgsl".into());
        vec![info]
    }

    fn open(&self, _: &str) -> halmark_hal::Result<Device> {
        let this = *self;
        let mock = Device::new(Arc::new(MockBackend::with_kernel(move |_| {
            this.outcome(false)
        })));
        Ok(Device::new(Arc::new(Shell(
            this,
            mock,
            self.devices().remove(0),
        ))))
    }
}

impl Wrapper for Shell {
    fn inner(&self) -> &dyn Backend {
        &**self.1.backend()
    }

    fn info(&self) -> &DeviceInfo {
        &self.2
    }

    fn load_executable(&self, _: &ExecutableSource<'_>) -> halmark_hal::Result<Executable> {
        self.0.outcome(true)?;
        Ok(Executable::new(
            vec![FunctionInfo::new("twice", 0, 1)],
            Box::new(()),
        ))
    }
}

#[allow(unsafe_code)]
fn engine<'a>(driver: Outside) -> Engine<'a> {
    // SAFETY: These tests load only their own shader, onto a device that runs nothing.
    unsafe { Engine::trusting() }.with_driver(Arc::new(driver))
}

fn shader(folder: &tempfile::TempDir) -> PathBuf {
    let path = folder.path().join("twice.wgsl");
    let text = "@group(0) @binding(0) var<storage, read_write> x: array<f32>;
        @compute @workgroup_size(1) fn twice() { x[0] = 2; }";
    fs::write(&path, text).unwrap();
    path
}

fn benchmark(folder: &tempfile::TempDir) -> BenchmarkJob {
    let mut job = BenchmarkJob::of(shader(folder));
    job.call.input = vec!["4xf32=1".into()];
    job.call.workgroups = Some("n".into());
    job.call.dim = vec!["n=1".into()];
    job.call.tuning = Some(false);
    job.dispatch_statistics = false;
    job.measure.benchmark_min_time = Some("3x".into());
    job
}

#[test]
fn an_added_driver_is_listed_and_gets_the_programs_for_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let (engine, job) = (engine(Outside::default()), benchmark(&folder));
    let result = engine.benchmark(&job).unwrap();
    assert_eq!(result.context.subject.devices[0].name, "outside://0");
    assert_eq!(result.rows[0].iterations, 3);
    let mut host = engine.host(&job.devices).unwrap();
    assert_eq!(host.list().last().unwrap().name, "outside://0");
    assert!(
        host.open("inside")
            .unwrap_err()
            .to_string()
            .contains("outside")
    );
}

#[test]
fn every_job_keeps_the_kind_of_a_devices_fault() {
    let folder = tempfile::tempdir().unwrap();
    let benchmark = benchmark(&folder);
    let (mut run, mut compare, mut record) = (
        RunJob::default(),
        CompareJob::default(),
        RecordJob::default(),
    );
    (run.module, run.call) = (benchmark.module.clone(), benchmark.call.clone());
    (record.module, record.call) = (run.module.clone(), run.call.clone());
    record.database_path = folder.path().join("db");
    (compare.baseline, compare.candidate, compare.call) =
        (shader(&folder), shader(&folder), run.call.clone());
    let jobs = [
        Job::Benchmark(benchmark),
        Job::Run(run),
        Job::Compare(compare),
        Job::Record(record),
    ];
    for (fault, at_load, kind) in [
        (Fault::DeviceLost, false, ErrorKind::DeviceLost),
        (Fault::TimedOut, false, ErrorKind::DeviceLost),
        (Fault::Failed, false, ErrorKind::Failed),
        (Fault::DeviceLost, true, ErrorKind::DeviceLost),
        (Fault::OutOfMemory, true, ErrorKind::OutOfMemory),
        (Fault::InvalidExecutable, true, ErrorKind::Module),
    ] {
        for job in &jobs {
            let error = engine(Outside {
                fault: Some(fault),
                at_load,
            })
            .execute(job)
            .unwrap_err();
            assert_eq!(error.kind(), kind, "{fault:?} in {job:?}: {error}");
            assert!(error.to_string().contains("planted"), "{error}");
        }
    }
}

#[test]
fn a_watcher_sees_the_rows_and_a_cancelled_sweep_keeps_those_that_had_finished() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = benchmark(&folder);
    job.call.dim = vec!["n=1,2,3".into()];
    let (cancel, mut seen) = (AtomicBool::new(false), Vec::new());
    let error = engine(Outside::default())
        .with_cancellation(&cancel)
        .with_watcher(|event| {
            if let Event::Rows(rows) = event {
                seen.extend_from_slice(rows);
                cancel.store(seen.len() == 2, Ordering::Relaxed);
            }
        })
        .benchmark(&job)
        .unwrap_err();
    assert_eq!((error.kind(), seen.len()), (ErrorKind::Cancelled, 2));
    assert!(matches!(error.partial(), Some(Output::Benchmark(it)) if it.rows == seen));
}

#[test]
fn jobs_and_their_results_can_cross_threads() {
    fn crosses<T: Send + Sync + 'static>(_: &T) {}
    let error = engine(Outside::default())
        .run(&RunJob::default())
        .unwrap_err();
    crosses(&(Job::Run(RunJob::default()), &(), error.partial().cloned()));
    crosses(&error);
    assert_eq!(error.kind(), ErrorKind::InvalidJob);
}

/// The other machine is a stand-in that says what a halmark would.
#[test]
#[cfg(unix)]
fn a_job_with_a_via_gives_its_json_and_its_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let talk = r#"halmark:{"Output":"{\"warning\":\"busy\"}\n{\"result\":{\"benchmarks\":[]}}\n"}
halmark:{"End":0}"#;
    let (said, version) = (folder.path().join("said"), env!("CARGO_PKG_VERSION"));
    fs::write(
        &said,
        format!("halmark serves, in version {version}\n{talk}\n"),
    )
    .unwrap();
    let (mut job, mut warnings) = (Job::Benchmark(benchmark(&folder)), Vec::new());
    let here = engine(Outside::default()).execute_to_json(&job).unwrap();
    assert!(here.contains("outside://0"), "{here}");

    job.set_via(
        Some(format!("sh -c 'cat $0; cat >/dev/null' {}", said.display())),
        None,
    );
    let far = engine(Outside::default()).with_watcher(|event| {
        if let Event::Warning(text) = event {
            warnings.push(text.to_owned());
        }
    });
    assert_eq!(
        far.execute_to_json(&job).unwrap(),
        "{\n  \"benchmarks\": []\n}\n"
    );
    assert!(
        far.execute(&job)
            .unwrap_err()
            .to_string()
            .contains("execute_to_json")
    );
    drop(far);
    assert_eq!(warnings, ["busy"]);
}
