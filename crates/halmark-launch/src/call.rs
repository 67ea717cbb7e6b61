//! A function of a loaded graph, bound to its inputs.

use crate::unroll::Memory;
use crate::{BufferSpec, GraphProgram};
use halmark_hal::{CommandBuffer, CommandRecorder, Semaphore, Timepoint};
use halmark_program::{Activity, Call, Error, ErrorKind, Function, Result, Value, find_function};
use halmark_tensor::{ElementType, Tensor};
use halmark_text::inert;
use std::borrow::Cow;

/// What [`GraphProgram::bind_call`] gives. A call records nothing and allocates nothing on the
/// device.
#[derive(Debug)]
pub struct GraphCall<'a> {
    program: &'a mut GraphProgram,
    function: usize,
    /// Restores the function's `reset` buffers, if it has any.
    restoration: Option<CommandBuffer>,
    /// The timelines of the last call.
    timelines: Vec<Semaphore>,
}

impl<'a> GraphCall<'a> {
    pub(crate) fn bind(
        program: &'a mut GraphProgram,
        name: &str,
        inputs: &[Value],
    ) -> Result<Self> {
        let signature = find_function(&program.signatures, name)?;
        signature.check_input_count(inputs.len())?;
        Activity::announce(&format!("a call of `{name}`"));
        let function = program.graph.find(name).expect("it has a signature");
        let ids = program.graph.functions()[function].inputs();
        let tensors = (ids.iter().zip(inputs).enumerate())
            .map(|(index, (id, value))| {
                check_input(signature, index, &program.graph.buffers()[id.0], value)
            })
            .collect::<Result<Vec<_>>>()?;

        program.queue.settle();
        let device = program.queue.device();
        for (&id, tensor) in ids.iter().zip(&tensors) {
            device.write(&program.memories[&Memory::home(id)], 0, tensor.bytes())?;
        }
        let resets = &program.recorded[function].resets;
        let mut commands = CommandRecorder::new();
        for memory in resets {
            let target = program.memories[memory].whole().into();
            let input = ids.iter().position(|&id| Memory::home(id) == *memory);
            match input
                .map(|it| tensors[it].bytes())
                .or(memory.initial(program.graph.buffers()))
            {
                Some(bytes) => commands.update(bytes.to_vec().into(), target)?,
                None => commands.fill(target, &[0])?,
            }
        }
        let restoration = (!resets.is_empty()).then(|| device.create_command_buffer(commands));
        let mut call = Self {
            restoration: restoration.transpose()?,
            program,
            function,
            timelines: Vec::new(),
        };
        call.reset()?;
        Ok(call)
    }

    /// Waits for earlier calls, and overwrites all of the buffer called `name`, and any scratch
    /// that a loop gives that name. [`Call::reset`] undoes this for a buffer with `reset`.
    pub fn write_buffer(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let program = &mut *self.program;
        let invalid = |message: String| Err(Error::new(ErrorKind::InvalidInput, inert(&message)));
        let names = || program.graph.buffers().iter().map(BufferSpec::name);
        let Some(index) = names().position(|known| known == name) else {
            let known = names().collect::<Vec<_>>().join(", ");
            return invalid(format!(
                "there is no buffer `{name}`; the graph has: {known}"
            ));
        };
        program.queue.settle();
        let memories = program.memories.iter();
        for (_, buffer) in memories.filter(|(memory, _)| memory.owner.0 == index) {
            let (size, given) = (buffer.size(), bytes.len());
            if size != given as u64 {
                return invalid(format!(
                    "buffer `{name}` has {size} bytes, but {given} were given"
                ));
            }
            program.queue.device().write(buffer, 0, bytes)?;
        }
        Ok(())
    }

    /// The moment at which the latest call signals `event` for the last time, for other work to
    /// wait on. `None` before the first call, or if no step signals it.
    pub fn event(&self, event: &str) -> Option<Timepoint> {
        let schedule = &self.program.recorded[self.function].schedule;
        let point = schedule.events.get(event)?;
        Some(self.timelines.get(point.timeline)?.at(point.value))
    }

    fn start(&mut self, wait: Option<&Timepoint>, signal: Option<&Timepoint>) -> Result<()> {
        let function = &self.program.recorded[self.function];
        self.timelines.clear();
        self.timelines = self.program.queue.submit(function, wait, signal)?;
        Ok(())
    }
}

impl Call for GraphCall<'_> {
    fn call(&mut self) -> Result<()> {
        Activity::step(|| {
            self.start(None, None)?;
            self.program.queue.finish()
        })
    }

    fn submit(&mut self, wait: Option<&Timepoint>, signal: &Timepoint) -> Result<()> {
        self.start(wait, Some(signal))
    }

    fn needs_reset(&self) -> bool {
        self.program.recorded[self.function].needs_reset
    }

    fn reset(&mut self) -> Result<()> {
        match &self.restoration {
            Some(commands) => self.program.queue.run(commands),
            None => Ok(()),
        }
    }

    fn outputs(&mut self) -> Result<Vec<Value>> {
        let program = &*self.program;
        program.queue.finish()?;
        let ids = program.graph.functions()[self.function].outputs();
        let unrolled = program.graph.lowered(self.function).0;
        let mut outputs = Vec::new();
        for (id, memory) in ids.iter().zip(&unrolled.outputs) {
            let spec = &program.graph.buffers()[id.0];
            let failed = |error: halmark_tensor::Error| {
                let message = format!("cannot read output `{}`: {error}", inert(spec.name()));
                Error::new(ErrorKind::Failed, message)
            };
            let (element_type, shape) = (spec.element_type(), spec.shape());
            let zeros = Tensor::zeros(element_type, shape.to_vec()).map_err(failed)?;
            let mut bytes = zeros.into_bytes();
            let device = program.queue.device();
            device.read(&program.memories[memory], 0, &mut bytes)?;
            let tensor = Tensor::new(element_type, shape.to_vec(), bytes).map_err(failed)?;
            let own = spec
                .structure
                .clone()
                .filter(|_| element_type == ElementType::BYTES);
            outputs.push(
                tensor
                    .with_structure(own.or_else(|| unrolled.structure(*memory)))
                    .into(),
            );
        }
        Ok(outputs)
    }
}

fn check_input<'a>(
    signature: &Function,
    index: usize,
    buffer: &BufferSpec,
    value: &'a Value,
) -> Result<Cow<'a, Tensor>> {
    let tensor = match value {
        Value::Tensor(tensor) => Some(Cow::Borrowed(tensor)),
        Value::Scalar(scalar) => Some(Cow::Owned(Tensor::from(*scalar))),
        _ => None,
    };
    let expected = buffer.tensor_type();
    let is_raw = |it: &Tensor| {
        buffer.element_type() == ElementType::BYTES
            && buffer.byte_length() == Some(it.bytes().len() as u64)
    };
    let given = match tensor {
        Some(tensor) if expected.accepts(&tensor) || is_raw(&tensor) => return Ok(tensor),
        Some(tensor) => tensor.tensor_type().to_string(),
        None => "no tensor".to_owned(),
    };
    let message = format!(
        "input {index} (`{}`) must be {expected}, but is {given}\n  signature: {signature}",
        inert(buffer.name())
    );
    Err(Error::new(ErrorKind::InvalidInput, message))
}
