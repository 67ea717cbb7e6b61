//! Putting a graph on a device: its code, its memory and its command buffers.

use crate::check::COUNTS_BYTES;
use crate::schedule::{Schedule, Segment};
use crate::unroll::{Memory, Node, Unrolled};
use crate::{Action, Argument, BufferId, Graph, Kernel, KernelId};
use halmark_hal::{
    Binding, Buffer, CommandBuffer, CommandRecorder, Device, Dispatch, ErrorKind, Executable,
    Workgroups,
};
use halmark_program::{Error, Result};
use halmark_text::inert;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::sync::Arc;

/// A kernel that a device has loaded.
#[derive(Clone, Debug)]
pub(crate) struct LoadedKernel {
    executable: Executable,
    function_index: usize,
}

/// A function, ready to submit.
#[derive(Debug)]
pub(crate) struct Recorded {
    pub(crate) schedule: Schedule,
    /// The commands of each segment that has steps.
    pub(crate) commands: Vec<Option<CommandBuffer>>,
    /// The memory with `reset` that the function touches.
    pub(crate) resets: BTreeSet<Memory>,
    /// Whether it writes any of that.
    pub(crate) needs_reset: bool,
}

/// Loads each kernel that is launched, unless `known` has it.
pub(crate) fn load_kernels(
    device: &Device,
    graph: &Graph,
    known: impl Fn(&Kernel) -> Option<LoadedKernel>,
) -> Result<BTreeMap<KernelId, LoadedKernel>> {
    let mut loaded = BTreeMap::new();
    for index in 0..graph.functions().len() {
        for node in &graph.lowered(index).0.nodes {
            if let Action::Launch(launch) = node.leaf.step.action()
                && !loaded.contains_key(&launch.kernel())
            {
                let kernel = &graph.kernels()[launch.kernel().0];
                let code = known(kernel).map_or_else(|| load_kernel(device, kernel), Ok);
                let place = format_args!("kernel `{}`", kernel.name());
                loaded.insert(launch.kernel(), code.map_err(|error| at(place, &error))?);
            }
        }
    }
    Ok(loaded)
}

fn load_kernel(device: &Device, kernel: &Kernel) -> halmark_hal::Result<LoadedKernel> {
    let source = kernel.source();
    let executable =
        halmark_program::Activity::compile(kernel.name(), || device.load_executable(&source))?;
    let name = source.entry_point.unwrap_or(kernel.name());
    let function_index = match executable.functions() {
        [_] => 0,
        _ => executable.find(name).ok_or_else(|| {
            let message = format!("its code has no function `{name}`; set its entry point");
            halmark_hal::Error::new(ErrorKind::InvalidExecutable, inert(&message))
        })?,
    };
    Ok(LoadedKernel {
        executable,
        function_index,
    })
}

/// Allocates every buffer, and the scratch that the loops need.
pub(crate) fn allocate(device: &Device, graph: &Graph) -> Result<BTreeMap<Memory, Buffer>> {
    let homes = (0..graph.buffers().len()).map(|index| Memory::home(BufferId(index)));
    let mut needed: BTreeSet<Memory> = homes.collect();
    for index in 0..graph.functions().len() {
        needed.extend(touched(graph.lowered(index).0));
    }
    let allocate = |memory: Memory| {
        let spec = &graph.buffers()[memory.owner.0];
        let size = spec.byte_length().expect("a graph's buffers are checked");
        match memory
            .initial(graph.buffers())
            .map_or_else(|| device.allocate(size), |it| device.upload(it))
        {
            Ok(buffer) => Ok((memory, buffer)),
            Err(error) => Err(at(format_args!("buffer `{}`", spec.name()), &error)),
        }
    };
    needed.into_iter().map(allocate).collect()
}

fn touched(function: &Unrolled) -> impl Iterator<Item = Memory> {
    let used = function.uses().map(|used| used.memory);
    used.chain(function.outputs.iter().copied())
}

/// Records the functions of one graph.
pub(crate) struct Recorder<'a> {
    pub(crate) device: &'a Device,
    pub(crate) graph: &'a Graph,
    pub(crate) kernels: &'a BTreeMap<KernelId, LoadedKernel>,
    pub(crate) memories: &'a BTreeMap<Memory, Buffer>,
    /// Launches with equal constants share a buffer.
    pub(crate) constants: HashMap<Arc<[u8]>, Buffer>,
}

impl Recorder<'_> {
    pub(crate) fn record(&mut self, index: usize) -> Result<Recorded> {
        let graph = self.graph;
        let (function, plan) = graph.lowered(index);
        let name = graph.functions()[index].name();
        let schedule = Schedule::new(function, plan);
        let commands = (schedule.segments.iter())
            .map(|segment| self.record_segment(function, segment))
            .collect::<halmark_hal::Result<_>>()
            .map_err(|error| at(format_args!("function `{name}`"), &error))?;
        let resets = |memory: &Memory| memory.resets(graph.buffers());
        let mut uses = function.uses();
        Ok(Recorded {
            schedule,
            commands,
            resets: touched(function).filter(resets).collect(),
            needs_reset: uses.any(|used| used.access.writes() && resets(&used.memory)),
        })
    }

    fn record_segment(
        &mut self,
        function: &Unrolled,
        segment: &Segment,
    ) -> halmark_hal::Result<Option<CommandBuffer>> {
        if segment.entries.is_empty() {
            return Ok(None);
        }
        let mut commands = CommandRecorder::new();
        for entry in &segment.entries {
            if entry.after_barrier {
                commands.barrier();
            }
            self.record_step(&mut commands, entry.step, &function.nodes[entry.step])?;
        }
        self.device.create_command_buffer(commands).map(Some)
    }

    fn record_step(
        &mut self,
        commands: &mut CommandRecorder,
        step: usize,
        node: &Node,
    ) -> halmark_hal::Result<()> {
        let memories = self.memories;
        let binding = |buffer: BufferId| -> Binding {
            let used = node.use_of(buffer).expect("a step uses what it names");
            memories[&used.memory].whole().into()
        };
        match node.leaf.step.action() {
            Action::Clear(buffer) => commands.fill(binding(*buffer), &[0]),
            Action::Copy { from, to } => commands.copy(binding(*from), binding(*to)),
            Action::Launch(launch) => {
                let bindings = launch.arguments().iter().map(|argument| match argument {
                    Argument::Buffer(buffer, _) => Ok(binding(*buffer)),
                    Argument::Constant(bytes) => self.constant(bytes),
                });
                let bindings = bindings.collect::<halmark_hal::Result<_>>()?;
                let kernel = &self.kernels[&launch.kernel()];
                let workgroups = match launch.indirect() {
                    Some((buffer, offset)) => {
                        let counts = binding(buffer).resolve(&[]).0.range(offset, COUNTS_BYTES)?;
                        Workgroups::Indirect(counts.into())
                    }
                    None => Workgroups::Count(launch.workgroups()),
                };
                let dispatch = Dispatch::new(
                    kernel.executable.clone(),
                    kernel.function_index,
                    workgroups,
                    launch.immediates().into(),
                    bindings,
                )?;
                commands.dispatch(dispatch.with_step(step))
            }
            Action::Loop(_) => unreachable!("loops are unrolled"),
        }
    }

    fn constant(&mut self, bytes: &Arc<[u8]>) -> halmark_hal::Result<Binding> {
        if let Some(buffer) = self.constants.get(bytes) {
            return Ok(buffer.whole().into());
        }
        let buffer = self.device.import(bytes.to_vec().into())?;
        self.constants.insert(Arc::clone(bytes), buffer.clone());
        Ok(buffer.whole().into())
    }
}

/// A device's error, after the part of the graph that it is about.
fn at(place: impl Display, error: &halmark_hal::Error) -> Error {
    let kind = halmark_program::ErrorKind::Device(error.kind());
    Error::new(kind, format!("{}: {error}", inert(&place.to_string())))
}
