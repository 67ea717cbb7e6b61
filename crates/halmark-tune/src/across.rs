//! One setting for all the points of a sweep.

use crate::error::{Error, ErrorKind, Result};
use crate::kernel::{report, verdict};
use crate::space::{Space, Values};
use crate::stage::Stage;
use crate::{KernelReport, Options, Progress, Report};
use halmark_graph::GraphProgram;
use halmark_graph::manifest::{Manifest, Settings};
use halmark_hal::Device;
use halmark_machine::Interference;
use halmark_search::{Candidates, Contest, Failure};
use std::ops::ControlFlow;

/// How many candidates are timed at every point, beside the defaults.
const SHORTLIST: usize = 12;

/// Selects for each kernel the values that are right at every point, and whose times there have the
/// lowest geometric mean. Each point has what [`tune`](crate::tune) took and gave for it.
///
/// The best candidates of those searches are timed anew. Nothing is stored, so later runs still get
/// each point's own winner. The result's settings are those of the first point.
pub fn tune_across(
    device: &Device,
    points: &[(&Manifest, &Settings, &Options, &Report)],
    mut observer: impl FnMut(&Progress<'_>) -> ControlFlow<()>,
) -> Result<Report> {
    let Some((_, _, options, _)) = points.first() else {
        return Err(Error::invalid("there is no point to tune for"));
    };
    let stages = points
        .iter()
        .map(|(manifest, settings, options, _)| Stage::new(device, manifest, settings, options));
    let (mut stages, mut kernels) = (
        stages.collect::<Result<Vec<_>>>()?,
        Vec::<KernelReport>::new(),
    );
    stages.iter_mut().try_for_each(Stage::learn)?;
    let searches = Vec::from_iter(points.iter().flat_map(|it| &it.3.kernels));
    for kernel in searches.iter().map(|it| it.name.as_str()) {
        if kernels.iter().any(|it| it.name == kernel) {
            continue;
        }
        let candidates = shortlist(&Vec::from_iter(
            searches.iter().copied().filter(|it| it.name == kernel),
        ));
        let space = Space {
            candidates,
            points: Vec::new(),
            default: 0,
            whole: 0,
        };
        let mut arena = Everywhere {
            stages: &stages,
            kernel,
            space: &space,
            observer: &mut observer,
            losses: Vec::new(),
        };
        let mut contest = Contest::new(space.default, options.check()?);
        contest.race(&mut arena, &Vec::from_iter(0..space.candidates.len()))?;
        let leaders = contest.decide(&mut arena)?;
        let found = report(kernel, &space, &contest, verdict(&contest, &leaders))?;
        stages
            .iter_mut()
            .try_for_each(|it| it.adopt(kernel, &found.selected.values))?;
        kernels.push(found);
    }
    stages.iter_mut().try_for_each(Stage::verify)?;
    Ok(Report {
        kernels,
        settings: stages.swap_remove(0).settings,
        warnings: Vec::new(),
    })
}

/// The defaults, and then those that came closest to the winners wherever they were timed.
fn shortlist(searches: &[&KernelReport]) -> Vec<Values> {
    let (mut lags, mut default) = (Vec::<(&Values, Vec<f64>)>::new(), None);
    for (search, timed) in searches
        .iter()
        .flat_map(|search| search.ranking().map(move |it| (search, it)))
    {
        default = default.or(timed.is_default.then_some(&timed.values));
        let lag = (timed.median_ns / search.selected.median_ns).ln();
        match lags.iter_mut().find(|it| *it.0 == timed.values) {
            Some(known) => known.1.push(lag),
            None => lags.push((&timed.values, vec![lag])),
        }
    }
    let mut rejected = Vec::from_iter(
        searches
            .iter()
            .flat_map(|it| &it.rejected)
            .map(|it| &it.values),
    );
    rejected.extend(default);
    lags.retain(|it| !rejected.contains(&it.0));
    let mean = |lags: &[f64]| lags.iter().sum::<f64>() / lags.len() as f64;
    lags.sort_by(|one, other| mean(&one.1).total_cmp(&mean(&other.1)));
    let best = lags.into_iter().take(SHORTLIST).map(|it| it.0.clone());
    [default.cloned().unwrap_or_default()]
        .into_iter()
        .chain(best)
        .collect()
}

struct Everywhere<'a> {
    stages: &'a [Stage<'a>],
    kernel: &'a str,
    space: &'a Space,
    observer: &'a mut dyn FnMut(&Progress<'_>) -> ControlFlow<()>,
    losses: Vec<Interference>,
}

fn failure(stage: &Stage<'_>, error: Error) -> Failure<Error> {
    match error.kind() {
        ErrorKind::Failed | ErrorKind::WrongResult => {
            Failure::Rejected(format!("at {}: {error}", stage.settings.label()))
        }
        _ => Failure::Stop(error),
    }
}

impl Candidates<usize> for Everywhere<'_> {
    type Ready = Vec<GraphProgram>;
    type Error = Error;

    fn admit(&mut self, &index: &usize) -> Result<Self::Ready, Failure<Error>> {
        let load = |stage: &Stage<'_>| {
            stage
                .load(self.kernel, &self.space.candidates[index])
                .map_err(|it| failure(stage, it))
        };
        self.stages.iter().map(load).collect()
    }

    fn sample(
        &mut self,
        programs: &mut Self::Ready,
        means_ns: &mut [f64],
    ) -> Result<(), Failure<Error>> {
        let mut times_ns = vec![0.0; means_ns.len()];
        self.losses = vec![Interference::default(); means_ns.len()];
        means_ns.fill(1.0);
        for (stage, program) in self.stages.iter().zip(programs) {
            stage
                .time(self.kernel, program, &mut times_ns, &mut self.losses)
                .map_err(|it| failure(stage, it))?;
            for (mean, time) in means_ns.iter_mut().zip(&times_ns) {
                *mean *= time.powf(1.0 / self.stages.len() as f64);
            }
        }
        Ok(())
    }

    fn interference(&self, index: usize) -> Interference {
        self.losses[index]
    }

    fn progress(&mut self, progress: &halmark_search::Progress<'_, usize>) -> Result<()> {
        Progress {
            kernel: self.kernel,
            values: progress
                .next
                .map(|&it| self.space.candidates[it].as_slice()),
            tried: progress.tried,
            planned: self.space.candidates.len(),
            best_ns: progress.best_ns,
        }
        .show(self.observer)
    }
}
