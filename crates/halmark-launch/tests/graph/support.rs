//! Small graphs whose buffers are one `u32` each.

use crate::shuffler::Shuffler;
use halmark_hal::mock::MockBackend;
use halmark_hal::{Device, OwnedSubmission};
use halmark_launch::*;
use halmark_program::{Program, Value};
use halmark_tensor::{ElementType, Tensor};
use std::sync::Arc;

pub(crate) fn word_buffer(name: &str) -> BufferSpec {
    BufferSpec::new(name, ElementType::UI32, vec![1])
}

pub(crate) fn builder<const N: usize>(names: [&str; N]) -> (GraphBuilder, [BufferId; N]) {
    let mut builder = GraphBuilder::new();
    let ids = names.map(|name| builder.buffer(word_buffer(name)));
    (builder, ids)
}

/// A launch that reads `constant`, and then uses each buffer as its letter in `roles` says.
pub(crate) fn launch(
    builder: &mut GraphBuilder,
    constant: u32,
    roles: &str,
    buffers: &[BufferId],
) -> Launch {
    let code = format!("r{roles} {} 1", roles.len() + 1);
    let kernel = builder.kernel(Kernel::new(roles, "mock", code.as_bytes()));
    let launch = Launch::new(kernel, [1; 3]).bind_constant(constant.to_le_bytes());
    let pairs = roles.chars().zip(buffers);
    pairs.fold(launch, |launch, (role, &buffer)| match role {
        'r' => launch.bind(buffer, Access::Read),
        'w' => launch.bind(buffer, Access::Write),
        _ => launch.bind(buffer, Access::ReadWrite),
    })
}

/// `to = from + 31`.
pub(crate) fn advance(builder: &mut GraphBuilder, from: BufferId, to: BufferId) -> Step {
    launch(builder, 1, "rw", &[from, to]).into()
}

/// `buffer += 31`.
pub(crate) fn increase(builder: &mut GraphBuilder, buffer: BufferId) -> Step {
    launch(builder, 1, "m", &[buffer]).into()
}

pub(crate) fn finish(
    mut builder: GraphBuilder,
    inputs: &[BufferId],
    outputs: &[BufferId],
    steps: Vec<Step>,
) -> Graph {
    let main = FunctionSpec::new("main", steps).with_inputs(inputs.to_vec());
    builder.function(main.with_outputs(outputs.to_vec()));
    builder.build().unwrap()
}

pub(crate) fn words(words: &[u32]) -> Vec<Value> {
    let value = |&word| Tensor::from_slice(vec![1], &[word]).unwrap().into();
    words.iter().map(value).collect()
}

pub(crate) fn load(graph: &Graph) -> GraphProgram {
    GraphProgram::load(&Device::new(Shuffler::new(1)), graph).unwrap()
}

/// What one call of `main`, which has no inputs, submits.
pub(crate) fn submissions(graph: &Graph) -> Vec<OwnedSubmission> {
    let mock = Arc::new(MockBackend::default());
    let mut program = GraphProgram::load(&Device::new(mock.clone()), graph).unwrap();
    program.run("main", &[]).unwrap();
    mock.submissions()
}

pub(crate) fn kinds(error: &Error) -> Vec<ProblemKind> {
    error.problems().iter().map(Problem::kind).collect()
}
