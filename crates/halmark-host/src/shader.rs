//! A bare shader as a manifest, whose buffers are whatever its inputs are.

use crate::{Error, Request, Result};
use halmark_manifest::{Binding, EntryPoint, Manifest, Settings, Shader, ShaderOptions};
use halmark_program::{
    ExecutionModel, Function, Value, ValueType, expand_auto_inputs, parse_inputs,
};

/// What is known of an entry point before it has inputs.
pub(crate) fn signature(entry_point: &EntryPoint) -> Function {
    let value_type = |binding: &Binding| {
        binding
            .type_hint()
            .map_or(ValueType::Unknown, ValueType::Tensor)
    };
    let bindings = entry_point.bindings().iter();
    let mut function = Function::new(entry_point.name(), ExecutionModel::Either);
    function.inputs = bindings.clone().map(value_type).collect();
    function.outputs = bindings
        .filter(|it| it.is_read_write())
        .map(value_type)
        .collect();
    function
}

/// The manifest and its inputs. `first_point` declares the dims that expressions may use.
pub(crate) fn manifest(
    shader: &Shader,
    request: &Request,
    first_point: &Settings,
    tune_flags: &[String],
) -> Result<(Manifest, Vec<Value>)> {
    let entry_point = shader
        .entry_point(request.function.as_deref())
        .map_err(Error::module)?;
    let mut loose = signature(entry_point);
    let texts = expand_auto_inputs(&loose, &request.inputs).map_err(Error::request)?;
    // A file can give several inputs, so only the parser can count those.
    if !texts.iter().any(|text| text.starts_with(['@', '*'])) {
        entry_point
            .check_input_count(texts.len())
            .map_err(Error::request)?;
    }
    // A hint only fills in what a text leaves out: any tensor whose size fits will bind.
    for (input, text) in loose.inputs.iter_mut().zip(&texts) {
        if text.starts_with(['@', '+', '*']) {
            *input = ValueType::Unknown;
        }
    }
    let inputs = parse_inputs(&loose, &texts, request.parser()).map_err(Error::request)?;
    let types = inputs.iter().enumerate().map(|(index, input)| match input {
        Value::Tensor(tensor) => Ok(tensor.tensor_type()),
        _ => Err(Error::request(format!(
            "input {index} must be a tensor, such as 1024xf32=0"
        ))),
    });
    let mut options = ShaderOptions::new()
        .with_entry_point(entry_point.name())
        .with_work(request.flops.clone(), request.bytes.clone())
        .with_inputs(types.collect::<Result<Vec<_>>>()?);
    if let Some(counts) = &request.workgroups {
        options = options.with_workgroups(counts);
    }
    for (name, value) in first_point.dims() {
        options = options.with_dim(name, *value);
    }
    for assignment in &request.overrides {
        options = options.with_override(assignment);
    }
    for candidates in tune_flags {
        options = options.with_tune(candidates);
    }
    Ok((
        Manifest::from_shader(shader, &options).map_err(Error::module)?,
        inputs,
    ))
}
