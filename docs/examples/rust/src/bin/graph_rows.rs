//! Builds a launch graph in code, and benchmarks it on a GPU with a row for each kernel.

use halmark_launch::{
    Access, BufferSpec, FunctionSpec, Graph, GraphBuilder, GraphProgram, Kernel, Launch,
};
use halmark_program::{Program, Value};
use halmark_report::{Console, ConsoleOptions};
use halmark_runner::{Benchmark, Options, Runner};
use halmark_tensor::{ElementType, Tensor};
use halmark_wgpu::WGSL_FORMAT;
use std::error::Error;

const LENGTH: usize = 4096;
const SHADER: &str = "
    @group(0) @binding(0) var<storage, read> src: array<f32>;
    @group(0) @binding(1) var<storage, read_write> dst: array<f32>;

    @compute @workgroup_size(64) fn square(@builtin(global_invocation_id) id: vec3u) {
        dst[id.x] = src[id.x] * src[id.x];
    }
    @compute @workgroup_size(64) fn halve(@builtin(global_invocation_id) id: vec3u) {
        dst[id.x] = src[id.x] / 2.0;
    }";

fn half_of_square() -> halmark_launch::Result<Graph> {
    let mut builder = GraphBuilder::new();
    let [x, squared, y] = ["x", "squared", "y"]
        .map(|name| builder.buffer(BufferSpec::new(name, ElementType::F32, vec![LENGTH])));
    let steps = [("square", x, squared), ("halve", squared, y)].map(|(name, src, dst)| {
        let kernel = Kernel::new(name, WGSL_FORMAT, SHADER.as_bytes()).with_entry_point(name);
        Launch::new(builder.kernel(kernel), [LENGTH as u32 / 64, 1, 1])
            .bind(src, Access::Read)
            .bind(dst, Access::Write)
            .into()
    });
    builder.function(
        FunctionSpec::new("main", steps.into())
            .with_inputs([x])
            .with_outputs([y]),
    );
    builder.build()
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = halmark_wgpu::open_checked("wgpu", &halmark_wgpu::Options::default())?;
    let mut program = GraphProgram::load(&device, &half_of_square()?)?;
    let inputs = vec![Value::from(Tensor::from_slice(
        vec![LENGTH],
        &[3.0_f32; LENGTH],
    )?)];

    // Check the result before trusting its time. The call also warms the driver.
    let expected = Tensor::from_slice(vec![LENGTH], &[4.5_f32; LENGTH])?;
    if program.run("main", &inputs)? != [expected.into()] {
        return Err("the graph's result is wrong".into());
    }

    let mut options = Options::default();
    options.min_time = "100x".parse()?;
    options.dispatch_statistics = true;
    let benchmark = Benchmark::new(&program.functions()[0]).with_inputs(inputs);
    let mut console = Console::new(ConsoleOptions::default());
    for outcome in Runner::new(options)?.run(&mut program, &[benchmark])? {
        console.write_rows(&mut std::io::stdout(), &outcome.rows)?;
        outcome.error.map_or(Ok(()), Err)?;
    }
    Ok(())
}
