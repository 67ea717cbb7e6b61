//! Whole modules, timed in turns.

use super::{Fallible, Report, Subject, Timing, Trial, WRONG, error};
use halmark_compare::Outputs;
use halmark_machine::{Interference, Watch};
use halmark_program::{Program, Value};
use halmark_search::{Candidates, Contest, Failure, Outcome};
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// A sample has as many calls as fill this time.
const LEAST_SAMPLE: Duration = Duration::from_millis(10);

pub(super) fn run(trial: &Trial, subject: &Subject<'_>) -> Fallible<Report> {
    let mut reference = (subject.load)(&trial.reference, subject.device)?;
    let expected = reference.run(subject.function, subject.inputs)?;
    if Outputs::of(&expected, &expected, &subject.tolerance) == Outputs::NotCompared {
        return Err("it returns nothing but NaN, so no candidate can be checked; give it real data with --input".into());
    }
    drop(reference);
    let mut rivals = Rivals {
        trial,
        subject,
        expected,
        checks: BTreeMap::new(),
        interference: Vec::new(),
    };
    let mut contest = Contest::new(0, NonZeroU32::new(trial.samples).unwrap_or(NonZeroU32::MIN));
    let Ok(()) = contest.race(&mut rivals, &Vec::from_iter(0..trial.modules.len()));
    let Ok(leaders) = contest.decide(&mut rivals);
    let mut report = Report {
        winner: leaders.first().copied(),
        verdicts: Vec::new(),
        rest_ns: 0.0,
        is_disturbed: false,
    };
    for (index, outcome) in contest.outcomes() {
        report.verdicts.push(match outcome {
            Outcome::Timed(time) => {
                report.is_disturbed |= time.disturbed_percent > 0;
                Ok(Timing {
                    ns: time.median_ns,
                    ..rivals.checks[index]
                })
            }
            Outcome::Rejected(reason) => Err(reason.clone()),
            _ => Err("it has no time".into()),
        });
    }
    Ok(report)
}

struct Rivals<'a> {
    trial: &'a Trial,
    subject: &'a Subject<'a>,
    expected: Vec<Value>,
    checks: BTreeMap<usize, Timing>,
    interference: Vec<Interference>,
}

impl Rivals<'_> {
    fn check(&self, outputs: &[Value]) -> Result<Timing, String> {
        let error = largest_error(&self.expected, outputs);
        let is_loose = match Outputs::of(&self.expected, outputs, &self.subject.tolerance) {
            Outputs::Different(_) if self.trial.max_error.is_some_and(|most| error <= most) => true,
            Outputs::Different(how) => return Err(format!("{WRONG}: {how}")),
            _ => false,
        };
        Ok(Timing {
            ns: 0.0,
            error,
            is_loose,
        })
    }
}

fn largest_error(expected: &[Value], actual: &[Value]) -> f64 {
    let errors = expected.iter().zip(actual).map(|pair| match pair {
        (Value::Tensor(old), Value::Tensor(new)) if old.shape() == new.shape() => error(old, new),
        (Value::Scalar(old), Value::Scalar(new)) => error(&(*old).into(), &(*new).into()),
        (Value::List(old), Value::List(new)) if old.len() == new.len() => largest_error(old, new),
        (old, new) if old == new => 0.0,
        _ => f64::MAX,
    });
    errors.fold(0.0, f64::max)
}

fn rejected(reason: impl ToString) -> Failure<Infallible> {
    Failure::Rejected(reason.to_string())
}

impl Candidates<usize> for Rivals<'_> {
    type Ready = (usize, Box<dyn Program>);
    type Error = Infallible;

    fn admit(&mut self, &index: &usize) -> Result<Self::Ready, Failure<Infallible>> {
        let subject = self.subject;
        if let Some(reason) = self.trial.lost.get(&index) {
            return Err(rejected(reason));
        }
        (subject.announce)(Some(index));
        let mut program =
            (subject.load)(&self.trial.modules[index], subject.device).map_err(rejected)?;
        let outputs = program
            .run(subject.function, subject.inputs)
            .map_err(rejected)?;
        self.checks
            .insert(index, self.check(&outputs).map_err(rejected)?);
        Ok((index, program))
    }

    fn sample(
        &mut self,
        (index, program): &mut Self::Ready,
        times_ns: &mut [f64],
    ) -> Result<(), Failure<Infallible>> {
        let subject = self.subject;
        let mut call = program
            .bind(subject.function, subject.inputs)
            .map_err(rejected)?;
        self.interference.clear();
        for time_ns in times_ns {
            (subject.announce)(Some(*index));
            let (watch, start, mut calls) = (Watch::start(), Instant::now(), 0.0);
            while start.elapsed() < LEAST_SAMPLE || calls == 0.0 {
                call.call().map_err(rejected)?;
                calls += 1.0;
            }
            subject.device.wait_idle().map_err(rejected)?;
            *time_ns = start.elapsed().as_nanos() as f64 / calls;
            self.interference.push(watch.stop().unwrap_or_default());
        }
        Ok(())
    }

    fn interference(&self, index: usize) -> Interference {
        self.interference[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_tensor::Scalar;

    #[test]
    fn a_scalar_in_a_list_has_an_error_as_a_tensor_has() {
        let result = |value| [Value::List(vec![Value::Scalar(Scalar::F32(value))])];
        assert_eq!(largest_error(&result(4.0), &result(5.0)), 0.25);
    }
}
