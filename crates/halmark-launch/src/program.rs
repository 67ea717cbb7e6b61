//! A graph that is loaded on a device.

use crate::queue::Queue;
use crate::record::{LoadedKernel, Recorded, Recorder, allocate, load_kernels};
use crate::unroll::Memory;
use crate::{BufferId, FunctionSpec, Graph, GraphCall, Kernel, KernelId};
use halmark_hal::{Buffer, CommandRecorder, Device};
use halmark_program::{Call, ExecutionModel, Function, Program, Result, Value, ValueType};
use std::collections::{BTreeMap, HashMap};

/// A [`Graph`] whose kernels are loaded, buffers allocated and commands recorded.
///
/// Its functions can be called synchronously or asynchronously. All calls share the buffers, so
/// they run one after another, in the order in which they were submitted.
#[derive(Debug)]
pub struct GraphProgram {
    pub(crate) graph: Graph,
    pub(crate) signatures: Vec<Function>,
    pub(crate) recorded: Vec<Recorded>,
    pub(crate) memories: BTreeMap<Memory, Buffer>,
    pub(crate) queue: Queue,
    kernels: BTreeMap<KernelId, LoadedKernel>,
}

impl GraphProgram {
    /// Loads `graph` on `device`, with every buffer zero or at its initial value. Nothing is launched.
    pub fn load(device: &Device, graph: &Graph) -> Result<Self> {
        Self::load_with(device, graph, |_| None)
    }

    /// Loads another graph on the same device, without compiling again the kernels that this one
    /// has too. The two programs share no buffer.
    pub fn load_variant(&self, graph: &Graph) -> Result<Self> {
        Self::load_with(self.queue.device(), graph, |kernel| {
            let mut loaded = self.kernels.iter();
            let found = loaded.find(|(id, _)| self.graph.kernels()[id.0] == *kernel);
            found.map(|(_, code)| code.clone())
        })
    }

    fn load_with(
        device: &Device,
        graph: &Graph,
        known: impl Fn(&Kernel) -> Option<LoadedKernel>,
    ) -> Result<Self> {
        let kernels = load_kernels(device, graph, known)?;
        let memories = allocate(device, graph)?;
        let mut recorder = Recorder {
            device,
            graph,
            kernels: &kernels,
            memories: &memories,
            constants: HashMap::new(),
        };
        let functions = graph.functions();
        let recorded = (0..functions.len()).map(|index| recorder.record(index));
        Ok(Self {
            recorded: recorded.collect::<Result<_>>()?,
            signatures: functions.iter().map(|it| signature(graph, it)).collect(),
            graph: graph.clone(),
            memories,
            queue: Queue::new(device.clone()),
            kernels,
        })
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// As [`Program::bind`], but gives the call's own type.
    ///
    /// Waits for earlier calls, writes the inputs and restores the function's `reset` buffers.
    pub fn bind_call(&mut self, function: &str, inputs: &[Value]) -> Result<GraphCall<'_>> {
        GraphCall::bind(self, function, inputs)
    }

    /// Waits for earlier calls, and makes every buffer as it was when loaded.
    pub fn restore(&mut self) -> Result<()> {
        let mut commands = CommandRecorder::new();
        for (memory, buffer) in &self.memories {
            match memory.initial(self.graph.buffers()) {
                Some(bytes) => commands.update(bytes.to_vec().into(), buffer.whole().into())?,
                None => commands.fill(buffer.whole().into(), &[0])?,
            }
        }
        let commands = self.queue.device().create_command_buffer(commands)?;
        self.queue.run(&commands)
    }
}

impl Program for GraphProgram {
    fn functions(&self) -> &[Function] {
        &self.signatures
    }

    fn devices(&self) -> &[Device] {
        std::slice::from_ref(self.queue.device())
    }

    fn bind(&mut self, function: &str, inputs: &[Value]) -> Result<Box<dyn Call + '_>> {
        Ok(Box::new(self.bind_call(function, inputs)?))
    }
}

fn signature(graph: &Graph, function: &FunctionSpec) -> Function {
    let value_type = |id: &BufferId| ValueType::Tensor(graph.buffers()[id.0].tensor_type());
    let mut signature = Function::new(function.name(), ExecutionModel::Either);
    signature.inputs = function.inputs().iter().map(value_type).collect();
    signature.outputs = function.outputs().iter().map(value_type).collect();
    signature
}
