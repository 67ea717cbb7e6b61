//! `halmark db record`: both times of a module's kernels, measured on one of our devices.

use super::{MergeFlags, print_report};
use crate::exit::{Exit, both, usage};
use crate::flags::{CallFlags, DeviceFlags, ModuleFlags, TunedFlags, tell_tuning};
use crate::interrupt::Interrupt;
use crate::terminal::{self, ProgressLine};
use anyhow::{Result, ensure};
use clap::Args;
use halmark_db::{Source, UpdateMode};
use halmark_host::Workload;
use halmark_record::{ErrorKind, Options, Recorder};
use halmark_runner::{MinTime, Runner, parse_duration};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Args)]
pub(super) struct RecordFlags {
    /// The database's folder, which is created if need be
    #[arg(long, value_name = "DIR")]
    database_path: PathBuf,
    #[command(flatten)]
    merge: MergeFlags,
    /// The real loop ranges of an IREE kernel whose name has a D, such as NAME=128x384x384
    #[arg(long, value_name = "KERNEL=SIZES", value_parser = parse_ranges)]
    loop_ranges: Vec<(String, Vec<u64>)>,
    /// The least that the in-model times are sampled: a count such as 4x, or a time such as 0.5s
    #[arg(long, value_name = "Nx|TIME", default_value = "0.5s")]
    benchmark_min_time: MinTime,
    /// How long to run before sampling
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = parse_duration)]
    benchmark_min_warmup_time: Duration,
    /// How often to sample for --benchmark_min_time
    #[arg(long, value_name = "N", default_value_t = 1)]
    benchmark_repetitions: usize,
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    #[command(flatten)]
    devices: DeviceFlags,
}

fn parse_ranges(text: &str) -> Result<(String, Vec<u64>), String> {
    let (kernel, sizes) = text.rsplit_once('=').unwrap_or((text, ""));
    match sizes
        .split(['x', ','])
        .map(|it| it.trim().parse())
        .collect()
    {
        Ok(sizes) => Ok((kernel.into(), sizes)),
        Err(_) => {
            Err("write the kernel's name and a number for each range, as in NAME=8x16".into())
        }
    }
}

pub(super) fn run(flags: &RecordFlags) -> Result<()> {
    let mut options = flags.options()?;
    let source = flags.module.open()?;
    ensure!(
        flags.loop_ranges.is_empty() || !source.is_wgsl(),
        "--loop_ranges is for a .vmfb; a WGSL kernel's shapes are those of its buffers"
    );
    let (workloads, devices) =
        (flags.tuned).workloads(&source, &flags.call.request(), &flags.devices)?;
    let devices = devices.map_or_else(|| flags.devices.open(&source), Ok)?;

    let database = flags.merge.database(&flags.database_path);
    let mut update = flags.merge.options(Source::default());
    options.operators = std::mem::take(&mut update.operators);
    options.missing_from = (update.mode == UpdateMode::MissingOnly).then(|| database.clone());
    let interrupt = Interrupt::catch()?;
    let mut recorder = Recorder::new(&devices, options)?.with_cancellation(interrupt.flag());
    update.source = Source::Recorded(recorder.origin().clone());
    database.check_source(&update.source)?;

    let recorded = (workloads.iter()).try_for_each(|it| flags.record(it, &mut recorder));
    let measurements = recorder.measurements();
    if measurements.is_empty() {
        recorded?;
        recorder.warnings().iter().for_each(terminal::warning);
        anyhow::bail!("no kernel was recorded, so the database is unchanged");
    }
    // The points of a sweep that came before a failure are still worth keeping.
    if recorded.is_ok() {
        let warnings = recorder.warnings();
        update.warnings = Vec::from_iter(warnings.iter().flat_map(|it| it.lines()).map(Into::into));
    }
    let stored = || print_report(&database.update(&measurements, &update)?);
    both(stored(), recorded)
}

impl RecordFlags {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.runner.min_time = self.benchmark_min_time;
        options.runner.warmup_time = self.benchmark_min_warmup_time;
        options.runner.repetitions = self.benchmark_repetitions;
        options.loop_ranges = self.loop_ranges.iter().cloned().collect();
        Runner::new(options.runner.clone()).map_err(usage)?;
        Ok(options)
    }

    fn record(&self, workload: &Workload, recorder: &mut Recorder) -> Result<()> {
        tell_tuning(workload);
        let mut program = workload.load(recorder.devices(), &self.call.load_options()?)?;
        for benchmark in workload.benchmarks() {
            let function = benchmark.function();
            workload
                .warnings(function)
                .iter()
                .for_each(terminal::warning);
            let benchmark = benchmark
                .clone()
                .with_inputs(self.call.inputs(workload, function)?);
            let mut progress = ProgressLine::new();
            progress.draw(format_args!(
                "recording {} {}",
                function.name,
                workload.dims()
            ));
            match recorder.record(program.as_mut(), &benchmark, workload.graph()) {
                Err(error) if error.kind() == ErrorKind::Cancelled => Err(Exit::Interrupted)?,
                recorded => recorded?,
            }
        }
        Ok(())
    }
}
