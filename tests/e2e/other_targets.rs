//! Modules for the CPU in forms that halmark does not run.

use halmark_tests::{Fixture, Target, halmark};

const NEGATE: &str = "func.func @negate(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.negf %x : tensor<4xf32>
  return %y : tensor<4xf32>
}";

fn assert_advice(program: Fixture, advice: &str) {
    let tool = halmark().arg("run").module(program.compile());
    tool.arg("--input=4xf32=1").run().code(1).stderr_has(advice);
}

#[test]
fn vmvx_gets_the_compile_command() {
    let program = Fixture::from_text(NEGATE)
        .target(Target::Unspecified)
        .flag("--iree-hal-target-device=local")
        .flag("--iree-hal-local-target-device-backends=vmvx");
    assert_advice(program, "--iree-hal-local-target-device-backends=llvm-cpu");
}

#[test]
fn a_system_library_is_told_to_be_embedded() {
    let program = Fixture::from_text(NEGATE).flag("--iree-llvmcpu-link-embedded=false");
    assert_advice(program, "without --iree-llvmcpu-link-embedded=false");
}

#[test]
fn the_inline_hal_names_its_flag() {
    let program = Fixture::from_text(NEGATE).flag("--iree-execution-model=inline-dynamic");
    assert_advice(program, "without --iree-execution-model=inline");
}
