//! Recordings under made-up interference.

use crate::{Options, Recorder};
use halmark_graph::{Access, BufferSpec, FunctionSpec, GraphBuilder, GraphProgram, Kernel, Launch};
use halmark_hal::{Device, mock::MockBackend};
use halmark_machine::Interference;
use halmark_program::Program;
use halmark_runner::{Benchmark, MinTime};
use halmark_tensor::ElementType;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

thread_local! {
    /// The milliseconds that each watched call is to lose, beside its own 32.
    static LOSSES: RefCell<VecDeque<u64>> = RefCell::default();
    static LOST: Cell<u64> = Cell::default();
}

/// Stands in for the machine's.
pub(crate) struct Watch;

impl Watch {
    pub(crate) fn start() -> Self {
        LOST.set(LOSSES.with_borrow_mut(VecDeque::pop_front).unwrap());
        Self
    }

    pub(crate) fn stop(self) -> Option<Interference> {
        let lost = LOST.take();
        let [wall, lost] = [32 + lost, lost].map(Duration::from_millis);
        Some(Interference::new(wall, lost))
    }
}

/// The in-model milliseconds and their mark, from tries of one call that use up `losses`.
fn record(losses: &[u64]) -> (f64, bool) {
    LOSSES.set(losses.iter().copied().collect());
    let mut builder = GraphBuilder::new();
    let buffer = builder.buffer(BufferSpec::new("x", ElementType::F32, vec![1]));
    let kernel = builder.kernel(Kernel::new("model", "mock", *b"model 1 0"));
    let launch = Launch::new(kernel, [1; 3]).bind(buffer, Access::Write);
    builder.function(FunctionSpec::new("main", vec![launch.into()]));
    let graph = builder.build().unwrap();
    let backend = MockBackend::with_kernel(|launch| {
        if let Some(sample) = &mut launch.sample {
            sample.duration_ns = (32 + LOST.get()) as f64 * 1e6;
        }
        Ok(())
    });

    let mut options = Options::default();
    options.runner.min_time = MinTime::Iterations(1);
    let mut recorder = Recorder::new(&[Device::new(Arc::new(backend))], options).unwrap();
    let mut program = GraphProgram::load(&recorder.devices()[0], &graph).unwrap();
    let benchmark = Benchmark::new(&program.functions()[0]);
    recorder
        .record(&mut program, &benchmark, Some(&graph))
        .unwrap();
    assert!(LOSSES.take().is_empty());
    let row = recorder.measurements().remove(0);
    let is_told = recorder
        .interference()
        .is_some_and(Interference::is_disturbed);
    assert_eq!(is_told, row.in_model_disturbed || row.isolated_disturbed);
    (row.in_model.unwrap().mean_us / 1e3, row.in_model_disturbed)
}

#[test]
fn only_a_disturbed_pass_is_made_again() {
    assert_eq!(record(&[0]), (32.0, false));
    assert_eq!(record(&[193, 0]), (32.0, false));
}

#[test]
fn a_machine_that_stays_busy_gives_the_best_of_three_tries_and_a_mark() {
    assert_eq!(record(&[193, 100, 150]), (132.0, true));
}
