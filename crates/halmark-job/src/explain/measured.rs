//! A benchmark's outcome as timed launches, each with what is known of its work.

use crate::{Error, Result};
use halmark_compile::Launch;
use halmark_explain::{Run, Timed, work_in_name};
use halmark_host::Workload;
use halmark_program::Value;
use halmark_report::Unexplained;
use halmark_runner::{Benchmark, Outcome, Warning};

pub(super) fn run(workload: &Workload, benchmark: &Benchmark, outcome: &Outcome) -> Result<Run> {
    if let Some(error) = outcome.error.clone() {
        return Err(Error::from(error).within(&benchmark.function().name));
    }
    let (mut run, row) = (Run::default(), &outcome.rows[0]);
    (run.time_ns, run.calls) = (row.real_time_ns, row.iterations);
    run.is_disturbed = row.details.disturbed == Some(true);
    if let Some(Unexplained::Nanoseconds(time)) = row.details.unexplained {
        run.outside_ns = Some(time.max(0.0));
    }
    run.launches = launches(workload, benchmark, outcome)?;
    if let Some(model) = workload.model() {
        run.layers = model.layers.all().to_vec();
        run.notes = model.layers.missing().to_vec();
    }
    let notes = outcome
        .warnings
        .iter()
        .filter_map(|it| note(it, run.is_disturbed));
    run.notes.extend(notes);
    Ok(run)
}

fn launches(workload: &Workload, benchmark: &Benchmark, outcome: &Outcome) -> Result<Vec<Timed>> {
    let function = &benchmark.function().name;
    let stated = workload.graph().map(|graph| graph.work(function));
    let stated = stated.transpose().map_err(Error::request)?;
    let first_input = match benchmark.inputs() {
        [Value::Tensor(tensor), ..] => tensor.shape(),
        _ => &[],
    };
    let per_call = |total: f64| total / outcome.profiled_iterations as f64;
    let launches = outcome.profile.launches().iter().map(|it| {
        let (kernel, count) = (it.name(), per_call(it.calls() as f64));
        let mut timed = Timed::new(kernel, count, it.total_ns().map(per_call));
        timed.busy_ns = it.total_busy_ns().map(per_call);
        if let Some(stated) = &stated {
            // A graph adds up a kernel's launches, so each gets an equal part.
            let work = stated.iter().find(|it| it.name == kernel);
            let amounts = [work.and_then(|it| it.flops), work.and_then(|it| it.bytes)];
            [timed.flops, timed.bytes] =
                amounts.map(|total| Some(total? as f64 * count / work?.launches as f64));
            return timed;
        }
        let mut launch = workload.model().map_or_else(Launch::default, |model| {
            model.layers.launch(it.step(), kernel, it.constants())
        });
        launch.work = launch.work.or_else(|| work_in_name(kernel, first_input));
        timed.with_launch(launch)
    });
    Ok(launches.collect())
}

/// The runner's own words name the flags of a benchmark.
fn note(warning: &Warning, is_disturbed: bool) -> Option<String> {
    Some(match warning {
        Warning::IncompleteProfile {
            dropped_samples: dropped @ 1..,
            ..
        } => format!("The device could not time {dropped} launches, which count as the mean of their like."),
        Warning::HostRoundTrip { .. } => {
            "Each launch was timed from the host, so all times include a submit and a wait for each.".into()
        }
        Warning::SlowedByTiming { .. } => {
            "Launches ran one at a time to be timed, so the call is slower than it otherwise is.".into()
        }
        Warning::Precision {
            margin_ppm: Some(ppm @ 50_000..),
            ..
        } if !is_disturbed => format!(
            "The calls' times vary, so their mean is known only to within {}%. A longer --benchmark_min_time narrows that.",
            ppm.div_ceil(10_000)
        ),
        _ => return None,
    })
}
