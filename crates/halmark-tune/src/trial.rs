//! Checking and timing a loaded candidate on one function.

use crate::error::{Error, ErrorKind, Result};
use crate::space::covers;
use crate::{Case, Options};
use halmark_graph::{Access, Action, BufferId, BufferSpec, GraphCall, GraphProgram};
use halmark_hal::Device;
use halmark_machine::{Interference, Watch};
use halmark_profile::Session;
use halmark_program::{Call, Expectation, Program, Value};
use halmark_program::{expand_auto_inputs, find_function, parse_inputs};
use halmark_tensor::{ElementType, Tolerance, ValueParser};
use halmark_text::{hex, inert};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// How the reason of a candidate with wrong outputs starts.
pub(crate) const WRONG_RESULT: &str = "wrong result";
/// How the reason of a candidate without a good sample starts.
pub(crate) const UNTIMED: &str = "cannot be timed";
/// The name of every check against expected outputs, whatever they were.
pub(crate) const EXPECTED: &str = "expected_output";
/// Unlikely as a result, yet harmless as an index or a trip count.
const INTEGER_POISON: u8 = 107;
/// How many calls in a row may have a faulty time.
const MAX_FAULTY_CALLS: u32 = 10;

/// Names the check that `options` ask for, so that what has met it need not meet it again.
pub(crate) fn check_name(options: &Options) -> String {
    match options.cases.iter().any(|it| it.expectation.is_some()) {
        true => EXPECTED.into(),
        false => hex(&Sha256::digest(format!("{:?}", options.tolerance.scaled()))[..8]),
    }
}

/// A function, its inputs, and what it must give.
pub(crate) struct Trial {
    function: String,
    inputs: Vec<Value>,
    kernels: Vec<String>,
    has_outputs: bool,
    /// Whether each call would work on what the last one left.
    drifts: bool,
    poisoned: Vec<BufferId>,
    /// An output that the default values do not write all of.
    half_written: Option<String>,
    reference: Vec<Value>,
    tolerance: Tolerance,
    expectation: Option<Expectation>,
}

impl Trial {
    /// Makes the inputs. Nothing is launched.
    pub(crate) fn new(defaults: &GraphProgram, case: &Case, options: &Options) -> Result<Self> {
        let function = find_function(defaults.functions(), &case.function)?;
        let inputs = match &case.inputs {
            Some(inputs) => inputs.clone(),
            None => parse_inputs(
                function,
                &expand_auto_inputs(function, &["auto".into()])?,
                ValueParser::default().with_seed(options.seed),
            )?,
        };
        let graph = defaults.graph();
        let work = graph.work(&case.function)?;
        Ok(Self {
            function: case.function.clone(),
            inputs,
            has_outputs: !function.outputs.is_empty(),
            kernels: work.into_iter().map(|it| it.name).collect(),
            drifts: (graph.warnings().iter()).any(|it| it.function() == case.function),
            poisoned: Vec::new(),
            half_written: None,
            reference: Vec::new(),
            tolerance: options.tolerance.scaled(),
            expectation: case.expectation.clone(),
        })
    }

    pub(crate) fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    pub(crate) fn launches(&self, kernel: &str) -> bool {
        self.kernels.iter().any(|it| covers(kernel, it))
    }

    pub(crate) fn has_outputs(&self) -> bool {
        self.has_outputs
    }

    /// Runs the default values, to learn their outputs and which buffers can be poisoned.
    ///
    /// A kernel may write only part of a buffer and count on the rest being as it was. Poison there
    /// would spread over the outputs and hide every mistake, so such a buffer is left alone.
    pub(crate) fn learn(&mut self, defaults: &mut GraphProgram) -> Result<()> {
        self.reference = self.outputs(defaults)?;
        if let Some(difference) = self.difference(&self.outputs(defaults)?)
            && self.expectation.is_none()
        {
            return Err(Error::new(
                ErrorKind::WrongResult,
                format_args!(
                    "two calls of `{}` differ, so nothing can be compared with them; fix the race, \
                     or widen the tolerance with --expected_rtol\n  {difference}",
                    inert(&self.function)
                ),
            ));
        }
        for (buffer, is_read) in self.written_first(defaults)? {
            self.poisoned.push(buffer);
            let outputs = self.outputs(defaults)?;
            if self.difference(&outputs).is_none() {
                continue;
            }
            if is_read || self.expectation.is_some() {
                self.poisoned.pop();
            } else {
                // The defaults leave part of this output unwritten, so a candidate must leave the
                // same poison there.
                self.reference = outputs;
                self.half_written = Some(defaults.graph().buffers()[buffer.index()].name().into());
            }
        }
        Ok(())
    }

    /// The buffers that are stored to before any load, and whether each is ever loaded.
    fn written_first(&self, program: &GraphProgram) -> Result<Vec<(BufferId, bool)>> {
        let graph = program.graph();
        let mut fates = BTreeMap::new();
        let mut note = |buffer: BufferId, access: Access| {
            fates.entry(buffer).or_insert((access, false)).1 |= access.reads();
        };
        for step in graph.unrolled_steps(&self.function)? {
            match step.action() {
                Action::Launch(launch) => launch
                    .buffers()
                    .for_each(|(buffer, access)| note(buffer, access)),
                Action::Clear(buffer) => note(*buffer, Access::Write),
                Action::Copy { from, to, .. } => {
                    note(*from, Access::Read);
                    note(*to, Access::Write);
                }
                _ => {}
            }
        }
        // A carry lets later trips load a buffer under another name.
        let function = graph
            .functions()
            .iter()
            .find(|it| it.name() == self.function);
        let mut steps = function.iter().flat_map(|it| it.steps());
        let loops = steps.any(|step| matches!(step.action(), Action::Loop(_)));
        fates.retain(|_, (first, _)| *first == Access::Write);
        let describe = |(id, (_, is_read))| (id, is_read || loops);
        Ok(fates.into_iter().map(describe).collect())
    }

    /// What makes the check prove little.
    pub(crate) fn warning(&self) -> Option<String> {
        if let Some(buffer) = &self.half_written {
            return Some(format!(
                "the default values leave part of `{}` unwritten, so a candidate that writes \
                 more counts as wrong; check the workgroup counts, or give --expected_output",
                inert(buffer)
            ));
        }
        let mut loose = self
            .expectation
            .iter()
            .flat_map(|it| it.warnings(&self.reference));
        if let Some(warning) = loose.next() {
            return Some(warning);
        }
        (self.has_outputs() && self.is_blank()).then(|| {
            format!(
                "the outputs of `{}` are all zero or NaN, so a wrong candidate may pass; give it \
                 other inputs, such as --input=1024xf32=random",
                inert(&self.function)
            )
        })
    }

    /// Whether the default values give nothing but zeros and NaN.
    pub(crate) fn is_blank(&self) -> bool {
        self.reference.iter().all(|value| match value {
            Value::Tensor(tensor) if tensor.element_type() == ElementType::BYTES => {
                tensor.bytes().iter().all(|&it| it == 0)
            }
            Value::Tensor(tensor) => (0..tensor.element_count())
                .all(|index| (tensor.get_f64(index)).is_some_and(|it| it == 0.0 || it.is_nan())),
            _ => false,
        })
    }

    /// Whether the inputs, if any, and the outputs vary. Where all elements are equal, a kernel that
    /// reads the wrong ones is right all the same.
    pub(crate) fn is_varied(&self) -> bool {
        let varies = |value: &Value| match value {
            Value::Tensor(tensor) => {
                let width = tensor.element_type().bit_count().div_ceil(8);
                let elements = tensor.bytes().chunks(width.max(1));
                elements.clone().zip(elements.skip(1)).any(|(a, b)| a != b)
            }
            _ => false,
        };
        let is_single = |it: &Value| matches!(it, Value::Tensor(it) if it.element_count() == 1);
        (self.inputs.is_empty() || self.inputs.iter().any(varies))
            && (self.reference.iter().any(varies) || self.reference.iter().all(is_single))
    }

    /// Fails unless one call gives the right outputs.
    pub(crate) fn verify(&self, program: &mut GraphProgram) -> Result<()> {
        let outputs = self.outputs(program)?;
        let difference = match &self.expectation {
            Some(expectation) => expectation.mismatches(&outputs).into_iter().next(),
            None => self.difference(&outputs),
        };
        difference.map_or(Ok(()), |difference| {
            let function = inert(&self.function);
            let message = format_args!("{WRONG_RESULT} of `{function}`: {difference}");
            Err(Error::new(ErrorKind::WrongResult, message))
        })
    }

    fn difference(&self, outputs: &[Value]) -> Option<String> {
        let mut pairs = self.reference.iter().zip(outputs).enumerate();
        pairs.find_map(|(index, pair)| match pair {
            (Value::Tensor(expected), Value::Tensor(actual)) => {
                let mismatch = self.tolerance.compare(expected, actual).err()?;
                Some(format!("result[{index}]: {mismatch}"))
            }
            _ => Some(format!("result[{index}] is no tensor")),
        })
    }

    fn outputs(&self, program: &mut GraphProgram) -> Result<Vec<Value>> {
        // A shared value may give a candidate's buffers sizes of their own.
        let poisoned = Vec::from_iter(
            self.poisoned
                .iter()
                .map(|it| program.graph().buffers()[it.index()].clone()),
        );
        let mut call = self.bind(program)?;
        for buffer in &poisoned {
            call.write_buffer(buffer.name(), &poison(buffer))?;
        }
        call.call()?;
        Ok(call.outputs()?)
    }

    fn bind<'a>(&self, program: &'a mut GraphProgram) -> Result<GraphCall<'a>> {
        program.restore()?;
        Ok(program.bind_call(&self.function, &self.inputs)?)
    }

    /// Adds to each of `totals` the time of the launches of `kernel` in one call, and to each of
    /// `losses` what other work took from that call.
    pub(crate) fn time(
        &self,
        program: &mut GraphProgram,
        kernel: &str,
        warmup_runs: u32,
        totals: &mut [f64],
        losses: &mut [Interference],
    ) -> Result<()> {
        let devices = program.devices().to_vec();
        let mut call = self.bind(program)?;
        let (mut warmup_runs, mut done, mut faulty) = (warmup_runs, 0, 0);
        while done < totals.len() {
            if warmup_runs > 0 {
                warmup_runs -= 1;
                call.call()?;
            } else if let Some((time, lost)) = time_call(&devices, &mut call, kernel)? {
                totals[done] += time;
                losses[done] = losses[done] + lost;
                (done, faulty) = (done + 1, 0);
            } else if faulty + 1 < MAX_FAULTY_CALLS {
                faulty += 1;
            } else {
                return Err(Error::new(
                    ErrorKind::Failed,
                    format_args!(
                        "{UNTIMED}: {MAX_FAULTY_CALLS} calls in a row had faulty samples; try \
                         --gpu_timing=host"
                    ),
                ));
            }
            if self.drifts {
                call = self.bind(program)?;
            } else if call.needs_reset() {
                call.reset()?;
            }
        }
        Ok(())
    }
}

/// `None` if any launch has a faulty sample.
fn time_call(
    devices: &[Device],
    call: &mut GraphCall<'_>,
    kernel: &str,
) -> Result<Option<(f64, Interference)>> {
    let session = Session::start(devices)?;
    // The mock makes its times up, so nothing can disturb them.
    let watch = (devices[0].info().name != "mock").then(Watch::start);
    call.call()?;
    let lost = watch.and_then(Watch::stop).unwrap_or_default();
    let profile = session.finish()?;
    let times = (profile
        .functions()
        .into_iter()
        .filter(|it| covers(kernel, it.name())))
    .map(|it| it.total_ns().filter(|_| it.faulty_samples() == 0));
    let time = times.reduce(|sum, it| Some(sum? + it?)).flatten();
    Ok(time.map(|time| (time, lost)))
}

fn poison(buffer: &BufferSpec) -> Vec<u8> {
    let element_type = buffer.element_type();
    // Every bit set is a NaN.
    let mut bytes = vec![0xFF; buffer.byte_length().unwrap_or(0) as usize];
    if element_type.is_integer() {
        for element in bytes.chunks_mut(element_type.bit_count().div_ceil(8)) {
            element.fill(0);
            element[0] = INTEGER_POISON;
        }
    }
    bytes
}
