//! The rows of a launch graph's steps.

use crate::operands::{Operand, list, operands};
use crate::watch::Seen;
use crate::{Error, Result};
use halmark_db::{Kernel, Measurement};
use halmark_graph::{Access, Action, Argument, BufferId, Graph, Launch, Step};
use halmark_program::Value;
use halmark_runner::Benchmark;
use halmark_tensor::Tensor;

/// One function of a graph, and what it is called with.
pub(crate) struct GraphRows<'a> {
    graph: &'a Graph,
    steps: Vec<&'a Step>,
    inputs: Vec<(BufferId, &'a Value)>,
}

impl<'a> GraphRows<'a> {
    pub(crate) fn new(graph: &'a Graph, benchmark: &'a Benchmark) -> Result<Self> {
        let name = &benchmark.function().name;
        let steps = graph.unrolled_steps(name).map_err(Error::unsuitable)?;
        let function = graph.functions().iter().filter(|it| it.name() == name);
        let inputs = function.flat_map(|it| it.inputs().iter().copied());
        Ok(Self {
            graph,
            steps: steps.collect(),
            inputs: inputs.zip(benchmark.inputs()).collect(),
        })
    }

    /// The row of `seen`, without times.
    pub(crate) fn row(&self, seen: &Seen) -> Result<Measurement> {
        let step = seen.key.step.and_then(|step| self.steps.get(step));
        let Some(Action::Launch(launch)) = step.map(|step| step.action()) else {
            let function = &seen.function;
            return Err(Error::unsuitable(format!(
                "the program launches {function}, which is no step of the graph that was given"
            )));
        };
        let code = &self.graph.kernels()[launch.kernel().index()];
        let cells = operands(
            &self.operands(launch, Access::reads),
            &self.operands(launch, Access::writes),
        );
        let uniforms = self.uniforms(launch);

        let mut identity = seen.code.clone().with(code.name());
        identity = identity.with_words(&launch.workgroups());
        identity = identity.with(&cells.input_shapes).with(&cells.input_types);
        identity = identity
            .with(&cells.output_shapes)
            .with(&cells.output_types);
        for resource in code.source().resources {
            identity = identity.with(resource.to_string());
        }
        let mut kernel = Kernel::default();
        kernel.id = uniforms
            .iter()
            .fold(identity, |it, bytes| it.with(bytes))
            .kernel_id();
        kernel.name = code.name().into();
        kernel.launch = match launch.indirect() {
            Some(_) => "workgroups=indirect".into(),
            None => format!("workgroups={}", list(&launch.workgroups(), "x")),
        };
        for (name, value) in code.source().overrides {
            kernel.launch += &format!(" {name}={value}");
        }
        for bytes in &uniforms {
            kernel.launch += &format!(" uniform={}", words(bytes));
        }

        let mut row = Measurement::new(code.name(), cells);
        row.operands.state = "static".into();
        row.kernel = Some(kernel);
        Ok(row)
    }

    fn operands(&self, launch: &Launch, is_wanted: fn(Access) -> bool) -> Vec<Operand> {
        let operand = |argument: &Argument| match argument {
            Argument::Buffer(id, access)
                if is_wanted(*access) && !launch.uniforms().contains(id) =>
            {
                let buffer = &self.graph.buffers()[id.index()];
                // A scalar has one element, where an empty shape would mean no operand.
                let sizes = Some(buffer.shape()).filter(|it| !it.is_empty());
                Some(Operand {
                    shape: sizes.unwrap_or(&[1]).iter().map(|&it| it as u64).collect(),
                    element_type: buffer.element_type().to_string(),
                })
            }
            _ => None,
        };
        launch.arguments().iter().filter_map(operand).collect()
    }

    /// The contents of the uniforms that are known before the call.
    fn uniforms(&self, launch: &Launch) -> Vec<Vec<u8>> {
        let contents = |argument: &Argument| match argument {
            Argument::Constant(bytes) => Some(bytes.to_vec()),
            Argument::Buffer(id, _) if launch.uniforms().contains(id) => {
                match self.inputs.iter().find(|(input, _)| input == id)?.1 {
                    Value::Tensor(tensor) => Some(tensor.bytes().to_vec()),
                    Value::Scalar(scalar) => Some(Tensor::from(*scalar).into_bytes()),
                    _ => None,
                }
            }
            _ => None,
        };
        let immediates = Vec::from_iter(launch.immediates().iter().flat_map(|it| it.to_le_bytes()));
        let immediates = Some(immediates).filter(|it| !it.is_empty());
        launch
            .arguments()
            .iter()
            .filter_map(contents)
            .chain(immediates)
            .collect()
    }
}

/// The first 32-bit words of a uniform: small ones as the sizes that they mostly are.
fn words(bytes: &[u8]) -> String {
    const SHOWN: usize = 8;
    const SMALL: u32 = 1 << 28;
    let (words, _) = bytes.as_chunks();
    let text = |word: &[u8; 4]| match u32::from_le_bytes(*word) {
        word @ ..SMALL => word.to_string(),
        word => format!("{word:#x}"),
    };
    let more = (words.len() > SHOWN).then(|| "...".into());
    Vec::from_iter(words.iter().take(SHOWN).map(text).chain(more)).join(",")
}
