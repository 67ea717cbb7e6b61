//! Choosing the launches to measure, and adding up their times.

use crate::IsolatedFunction;
use crate::rehearsal::Time;
use halmark_hal::{BufferRange, Command, Dispatch, Workgroups};
use halmark_machine::Interference;
use std::collections::HashMap;
use std::time::Duration;

const MAX_KINDS: usize = 32;
/// After `n` launches of a kind, only one in `n` divided by this is measured.
const ALIKE_DENSITY: u64 = 2;
const MIXED_DENSITY: u64 = 8;

type Namer = Box<dyn Fn(&Dispatch) -> Option<String> + Send>;

#[derive(Default)]
pub(crate) struct Tally {
    namer: Option<Namer>,
    functions: Vec<Function>,
    by_name: HashMap<String, usize>,
}

struct Function {
    name: String,
    /// `None` holds the launches that may differ from each other.
    kinds: HashMap<Option<Shape>, Kind>,
    measurements: Vec<Measurement>,
}

/// All that tells, without a look at the data, how much work a launch does.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    executable: u64,
    workgroups: [u32; 3],
    constants: Vec<u32>,
    lengths: Vec<u64>,
}

#[derive(Default)]
struct Kind {
    calls: u64,
    next_measured_call: u64,
    latest_measurement: usize,
}

#[derive(Default)]
struct Measurement {
    /// The launches that it stands for.
    calls: u64,
    time: Option<Time>,
}

/// A dispatch to measure, and where its time belongs.
pub(crate) struct Pick {
    pub(crate) command_index: usize,
    function: usize,
    measurement: usize,
}

impl Tally {
    pub(crate) fn new(namer: Namer) -> Self {
        Self {
            namer: Some(namer),
            ..Self::default()
        }
    }

    /// Counts the dispatches of a submission, and returns those to measure, in order.
    pub(crate) fn pick(
        &mut self,
        commands: &[Command],
        table: &[Option<BufferRange>],
    ) -> Vec<Pick> {
        let mut picks = Vec::new();
        for (command_index, command) in commands.iter().enumerate() {
            let Command::Dispatch(dispatch) = command else {
                continue;
            };
            let Some(name) = self.namer.as_ref().and_then(|namer| namer(dispatch)) else {
                continue;
            };
            let function = self.place_of(&name);
            if let Some(measurement) = self.functions[function].count(Shape::of(dispatch, table)) {
                picks.push(Pick {
                    command_index,
                    function,
                    measurement,
                });
            }
        }
        picks
    }

    pub(crate) fn record(&mut self, picks: &[Pick], times: &[Option<Time>]) {
        for (pick, time) in picks.iter().zip(times) {
            self.functions[pick.function].measurements[pick.measurement].time = *time;
        }
    }

    pub(crate) fn finish(self) -> Vec<IsolatedFunction> {
        let functions = self.functions.into_iter();
        functions.filter_map(Function::finish).collect()
    }

    fn place_of(&mut self, name: &str) -> usize {
        if let Some(&place) = self.by_name.get(name) {
            return place;
        }
        let place = self.functions.len();
        self.by_name.insert(name.to_owned(), place);
        self.functions.push(Function {
            name: name.to_owned(),
            kinds: HashMap::new(),
            measurements: Vec::new(),
        });
        place
    }
}

impl Function {
    /// Counts a launch. Returns the place for its time, if it is to be measured.
    fn count(&mut self, shape: Option<Shape>) -> Option<usize> {
        let has_room = self.kinds.len() < MAX_KINDS || self.kinds.contains_key(&shape);
        let shape = shape.filter(|_| has_room);
        let density = shape.as_ref().map_or(MIXED_DENSITY, |_| ALIKE_DENSITY);
        let kind = self.kinds.entry(shape).or_default();
        let is_measured = kind.calls == kind.next_measured_call;
        if is_measured {
            kind.next_measured_call += (kind.calls / density).max(1);
            kind.latest_measurement = self.measurements.len();
            self.measurements.push(Measurement::default());
        }
        kind.calls += 1;
        self.measurements[kind.latest_measurement].calls += 1;
        is_measured.then_some(kind.latest_measurement)
    }

    fn finish(self) -> Option<IsolatedFunction> {
        let (mut timed_calls, mut total_ns, mut lost_ns) = (0, 0.0, None);
        for measurement in &self.measurements {
            if let Some(time) = measurement.time {
                timed_calls += measurement.calls;
                let ns = time.ns * measurement.calls as f64;
                total_ns += ns;
                if let Some(interference) = time.interference {
                    *lost_ns.get_or_insert(0.0) += ns * interference.share();
                }
            }
        }
        let duration = |ns: f64| Duration::from_nanos(ns.round() as u64);
        (timed_calls > 0).then(|| IsolatedFunction {
            name: self.name,
            calls: self.measurements.iter().map(|it| it.calls).sum(),
            mean_ns: total_ns / timed_calls as f64,
            interference: lost_ns.map(|ns| Interference::new(duration(total_ns), duration(ns))),
        })
    }
}

impl Shape {
    fn of(dispatch: &Dispatch, table: &[Option<BufferRange>]) -> Option<Self> {
        let Workgroups::Count(workgroups) = *dispatch.workgroups() else {
            return None;
        };
        let bindings = dispatch.bindings().iter();
        Some(Self {
            executable: dispatch.executable().id(),
            workgroups,
            constants: dispatch.constants().to_vec(),
            lengths: bindings.map(|binding| binding.resolve(table).2).collect(),
        })
    }
}
