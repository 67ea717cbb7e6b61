//! Calls a function of a `.vmfb` on the CPU, and prints its results.
//!
//! `call_vmfb MODULE FUNCTION [INPUT]...`, with inputs such as `2x2xf32=1`.

use halmark_iree::{IreeProgram, LoadOptions, Module};
use halmark_program::{Program, Value, print_outputs};
use halmark_tensor::Tensor;
use std::error::Error;

const SHOWN_ELEMENTS: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, function, inputs @ ..] = &arguments[..] else {
        return Err("usage: call_vmfb MODULE FUNCTION [INPUT]...".into());
    };
    // `Tensor::from_slice` takes data that is already in memory.
    let inputs = inputs
        .iter()
        .map(|text| text.parse::<Tensor>().map(Value::from));
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;

    // SAFETY: The user trusts the module's native code, and leaves its file alone.
    #[allow(unsafe_code)]
    let (module, device) = unsafe { (Module::map(path)?, halmark_cpu::local_sync_unchecked()?) };
    let mut program = IreeProgram::load(&[module], &[device], LoadOptions::default())?;
    let outputs = program.run(function, &inputs)?;

    Ok(print_outputs(
        &mut std::io::stdout(),
        &outputs,
        SHOWN_ELEMENTS,
    )?)
}
