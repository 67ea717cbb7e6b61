//! The modules that are measured, compiled for this machine's CPU unless they are for Vulkan.

use std::path::PathBuf;

use anyhow::Result;
use halmark_tests::{Fixture, Invocation, Target, fixture};

use crate::models::{MINILM, SQUEEZENET, Weights};

/// How often the second of [`polynomial`]'s programs repeats its dispatch.
pub(super) const REPEATS: u32 = 1000;

/// A call of a module's function.
pub(super) struct Program {
    module: PathBuf,
    function: &'static str,
    inputs: Vec<String>,
    pub(super) results: usize,
    is_for_vulkan: bool,
}

impl Program {
    fn new(module: PathBuf, function: &'static str, inputs: &[&str]) -> Self {
        Self {
            module,
            function,
            inputs: inputs
                .iter()
                .map(|input| format!("--input={input}"))
                .collect(),
            results: 1,
            is_for_vulkan: false,
        }
    }

    fn compile(source: Fixture, inputs: &[&str]) -> Result<Self> {
        Ok(Self::new(
            source.target(Target::HostCpu).try_compile()?,
            "main",
            inputs,
        ))
    }

    fn for_vulkan(self, module: PathBuf) -> Self {
        Self {
            module,
            is_for_vulkan: true,
            ..self
        }
    }

    /// Gives the call to any tool that takes IREE's flags.
    pub(super) fn on(&self, tool: Invocation) -> Invocation {
        let tool = if self.is_for_vulkan {
            tool.with_vulkan()
        } else {
            tool
        };
        tool.module(&self.module)
            .arg(format!("--function={}", self.function))
            .args(&self.inputs)
    }
}

pub(super) fn scalar() -> Result<Program> {
    Program::compile(fixture("scalar"), &["40", "2"])
}

/// Some thousand instructions, so that the interpreter counts and the call does not.
pub(super) fn scalar_loop() -> Result<Program> {
    let source = "func.func @main(%trips: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %prime = arith.constant 16777619 : i32
      %hash = scf.for %trip = %zero to %trips step %one iter_args(%before = %one) -> i32 : i32 {
        %mixed = arith.xori %before, %trip : i32
        %after = arith.muli %mixed, %prime : i32
        scf.yield %after : i32
      }
      return %hash : i32
    }";
    Program::compile(Fixture::from_text(source), &["1000"])
}

/// Dispatches that each add four floats to the result of the one before.
pub(super) fn chain(length: u32) -> Result<Program> {
    let link = |index| {
        format!(
            "%x{next} = flow.dispatch.region -> (tensor<4xf32>) {{
               %sum = arith.addf %x{index}, %step : tensor<4xf32>
               flow.return %sum : tensor<4xf32>
             }}\n",
            next = index + 1
        )
    };
    let source = format!(
        "func.func @main(%x0: tensor<4xf32>, %step: tensor<4xf32>) -> tensor<4xf32> {{
           {} return %x{length} : tensor<4xf32>
         }}",
        String::from_iter((0..length).map(link))
    );
    Program::compile(Fixture::from_text(&source), &["4xf32=1 2 3 4", "4xf32=0.5"])
}

/// One dispatch over `elements` floats, and the same repeated [`REPEATS`] times.
pub(super) fn polynomial(elements: u32) -> Result<[Program; 2]> {
    let source = Fixture::from_text(&format!(
        "!row = tensor<{elements}xf32>
         func.func @main(%x: !row) -> !row {{
           %square = arith.mulf %x, %x : !row
           %sum = arith.addf %square, %x : !row
           %product = arith.mulf %sum, %square : !row
           return %product : !row
         }}"
    ));
    let repeated = source.clone().flag(&format!(
        "--iree-hal-benchmark-dispatch-repeat-count={REPEATS}"
    ));
    let input = format!("{elements}xf32=1.5");
    Ok([
        Program::compile(source, &[&input])?,
        Program::compile(repeated, &[&input])?,
    ])
}

pub(super) fn three_matmuls() -> Result<Program> {
    Program::compile(
        fixture("matmul"),
        &["64x64xf32=1", "64x64xf32=1", "64x32xf32=1"],
    )
}

/// The three matmuls as bytecode, or as tiles for the microkernels.
pub(super) fn vmvx(has_microkernels: bool) -> Result<Program> {
    let source = (fixture("matmul").target(Target::Unspecified))
        .flag("--iree-hal-target-device=local")
        .flag("--iree-hal-local-target-device-backends=vmvx")
        .flag(&format!(
            "--iree-vmvx-enable-microkernels={has_microkernels}"
        ))
        .flag(&format!("--iree-opt-data-tiling={has_microkernels}"));
    Ok(Program {
        module: source.try_compile()?,
        ..three_matmuls()?
    })
}

pub(super) fn three_matmuls_for_vulkan() -> Result<Program> {
    Ok(three_matmuls()?.for_vulkan(fixture("matmul").target(Target::Vulkan).try_compile()?))
}

pub(super) fn matmul_512() -> Result<Program> {
    Program::compile(
        fixture("matmul_512"),
        &["512x512xf32=0.5", "512x512xf32=0.25"],
    )
}

pub(super) fn minilm() -> Result<Program> {
    let module = MINILM.compile(Target::HostCpu, Weights::Embedded)?;
    Ok(Program::new(
        module,
        "torch_jit",
        &["1x128xi64=1", "1x128xi64=1", "1x128xi64=0"],
    ))
}

/// With few tokens, since a software driver takes seconds over 128.
pub(super) fn minilm_for_vulkan() -> Result<Program> {
    let module = MINILM.compile(Target::Vulkan, Weights::Embedded)?;
    let call = Program::new(
        module.clone(),
        "torch_jit",
        &["1x8xi64=1", "1x8xi64=1", "1x8xi64=0"],
    );
    Ok(call.for_vulkan(module))
}

pub(super) fn squeezenet() -> Result<Program> {
    let module = SQUEEZENET.compile(Target::HostCpu, Weights::Embedded)?;
    let call = Program::new(module, "squeezenet_old", &["1x3x224x224xf32=0.5"]);
    Ok(Program { results: 2, ..call })
}
