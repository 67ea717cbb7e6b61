//! Why a program is slow: its calls under the runner, set against its device's peaks.

mod measured;
mod subject;

use crate::error::{check_counts, field};
use crate::loader::{Loader, only_function};
use crate::{Call, Devices, Engine, Error, Event, Output, Result, call};
use halmark_explain::{Explanation, Peaks};
use halmark_file::OutputFile;
use halmark_hal::{Device, DeviceKind};
use halmark_host::{Host, Workload, describe_device};
use halmark_report::Context;
use halmark_runner::{MinTime, Options, Runner};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Asking for a precision makes the runner leave out the passes that other work disturbed.
const PRECISION: f64 = 0.03;
const LONGEST_WAIT_FOR_PRECISION: Duration = Duration::from_secs(3);
const VIEWERS: [&str; 2] = ["model_explorer", "netron"];

/// The job of `halmark explain`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExplainJob {
    /// A model, `.vmfb`, shader or manifest. Of several `.vmfb` modules, the last has the functions.
    pub module: Vec<PathBuf>,
    /// What to call.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// The least that is measured: a time such as `0.5s`, or a count of calls such as `10x`.
    pub benchmark_min_time: Option<String>,
    /// For a bare shader: the arithmetic operations of its launch, as a number or an expression.
    pub flops: Option<String>,
    /// For a bare shader: the bytes that its launch must read and write, likewise.
    pub bytes: Option<String>,
    /// Whether to measure the device's peaks even if they are known.
    pub measure_peaks: bool,
    /// Where to write the explanation as one HTML page.
    pub report: Option<PathBuf>,
    /// For a model: how the names of the files for Model Explorer and Netron begin.
    pub overlay: Option<PathBuf>,
}

impl ExplainJob {
    pub(crate) fn options(&self) -> Result<Options> {
        call::check_named(&self.module)?;
        let mut options = Options::default();
        let min_time = field("benchmark_min_time", &self.benchmark_min_time, str::parse)?;
        options.min_time = min_time.unwrap_or_default();
        (options.same_call_statistics, options.by_launch) = (true, true);
        // The first call fills the caches and the pools.
        options.warmup_time = Duration::from_nanos(1);
        if let MinTime::Duration(least) = options.min_time {
            options.precision = Some(PRECISION);
            options.max_time = LONGEST_WAIT_FOR_PRECISION.max(least.saturating_mul(2));
        }
        check_counts(&options).map(|()| options)
    }
}

impl Engine<'_> {
    /// Tells where a call's time goes, how far that is from the device's peaks, and what to try.
    pub fn explain(&self, job: &ExplainJob) -> Result<Explanation> {
        let options = job.options()?;
        let page = job.report.as_ref().map(OutputFile::open).transpose()?;
        let overlays = job.overlay.as_deref().into_iter().flat_map(overlays);
        let overlays = overlays
            .map(OutputFile::open)
            .collect::<Result<Vec<_>, _>>()?;
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        [loader.request.flops, loader.request.bytes] = [&job.flops, &job.bytes].map(amount);
        let source = loader.open(&job.module)?;
        let workloads = loader.workloads(&source)?.into_iter();
        let workloads = workloads.map(|it| only_function(vec![it]));
        let workloads = workloads.collect::<Result<Vec<Workload>>>()?;
        if !source.uses_devices() {
            return Err(Error::request(
                "the module uses no device, so it has no kernels to explain; time it with `halmark --module=FILE`",
            ));
        } else if !overlays.is_empty() && workloads.iter().all(|it| it.model().is_none()) {
            return Err(Error::request(
                "--overlay is for a model's layers; give its .onnx file as --module",
            ));
        }
        let devices = loader.devices(&source)?;
        if devices
            .iter()
            .any(|it| it.info().kind == DeviceKind::SoftwareGpu)
        {
            self.note("this is a software GPU, whose times say little about a real one");
        }
        if source
            .targets()
            .iter()
            .flat_map(|it| &it.executables)
            .any(|it| it.format.starts_with("vmvx"))
        {
            self.note("VMVX kernels are interpreted; for speed, compile with --iree-hal-local-target-device-backends=llvm-cpu");
        }
        let load_options = self.load_options(&source, &job.call.parameters)?;

        self.tell(Event::Started);
        let mut runner = Runner::new(options)?.with_cancellation(self.cancel);
        let mut runs = Vec::new();
        let ran = workloads.iter().try_for_each(|workload| {
            loader.tell_tuning(workload);
            let benchmark = loader.ready(workload, &workload.benchmarks()[0])?;
            let mut program = loader.load(workload, &devices, &load_options)?;
            self.progress(format_args!(
                "measuring {} {}",
                benchmark.function().name,
                workload.dims()
            ));
            let outcomes = runner.run(program.as_mut(), std::slice::from_ref(&benchmark))?;
            for outcome in outcomes.iter().filter(|it| !it.cancelled) {
                let mut run = measured::run(workload, &benchmark, outcome)?;
                run.subject = subject::describe(job, &source, workload, &benchmark, &devices);
                runs.push(run);
            }
            self.check_cancelled()
        });
        // The points of a sweep that came before a failure are still worth explaining.
        if runs.is_empty() {
            return Err(ran.err().unwrap_or_else(Error::cancelled));
        }
        let peaks = self
            .peaks(job, &mut loader.host, &devices)
            .inspect_err(|cause| {
                let note = format!("No kernel has a roof, since the peaks are unknown: {cause}.");
                runs.iter_mut().for_each(|it| it.notes.push(note.clone()));
            });
        let explanation = Explanation::new(runs, peaks.ok());

        let mut steps = vec![ran.and_then(|()| self.check_cancelled())];
        steps.extend(page.map(|page| {
            let mut context = Context::from_host();
            context.subject.modules = source.hashed_files();
            let infos = Device::distinct(&devices).into_iter().map(Device::info);
            context.subject.devices.extend(infos.map(describe_device));
            let shown = explanation.to_page();
            Ok(page.write(|out| halmark_html::write_explanation(out, &context, &shown))?)
        }));
        let documents = [Explanation::to_model_explorer, Explanation::to_netron];
        for (file, document) in overlays.into_iter().zip(documents) {
            let text = document(&explanation);
            steps.push(
                file.write(|out| out.write_all(text.as_bytes()))
                    .map_err(Error::from),
            );
        }
        self.conclude(explanation, |it| Some(Output::Explain(it)), steps)
    }

    /// They come after the calls, so that a mistake in an input costs no wait.
    fn peaks(
        &self,
        job: &ExplainJob,
        host: &mut Host,
        devices: &[Device],
    ) -> Result<Peaks, String> {
        let [device] = Device::distinct(devices)[..] else {
            return Err("the program runs on several devices".into());
        };
        // The loops are WGSL, which a Vulkan device that was opened for a module does not run.
        let device = &match device.info() {
            info if info.executable_formats == ["vulkan-spirv-fb"] => {
                host.open(&info.name).map_err(|it| it.to_string())?
            }
            _ => device.clone(),
        };
        let folder = call::cache_folder().ok();
        let find = if job.measure_peaks {
            Peaks::measure
        } else {
            Peaks::of
        };
        let progress = |text: &str| self.progress(text);
        find(device, folder.as_deref(), self.cancel, &progress).map_err(|it| it.to_string())
    }
}

/// `times` and `times.json` both give `times.netron.json`.
pub(crate) fn overlays(stem: &Path) -> [PathBuf; 2] {
    VIEWERS.map(
        |viewer| match stem.extension().is_some_and(|it| it == "json") {
            true => stem.with_extension(format!("{viewer}.json")),
            false => stem.with_added_extension(format!("{viewer}.json")),
        },
    )
}

/// Expressions have only integers, and people write large amounts as `2.5e9`.
fn amount(text: &Option<String>) -> Option<String> {
    let text = text.as_ref()?;
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|_| text.contains(['e', 'E']));
    Some(number.map_or_else(|| text.clone(), |it| format!("{it:.0}")))
}
