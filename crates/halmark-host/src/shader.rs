//! A bare shader as a manifest, whose buffers are whatever its inputs are.

use crate::{Error, Request, Result, binds};
use halmark_manifest::{Manifest, Settings, ShaderOptions};
use halmark_program::{
    ExecutionModel, Function, Value, ValueType, expand_auto_inputs, parse_inputs,
};
use halmark_shader::{Binding, EntryPoint, Role, Shader};
use halmark_text::inert;

/// A bare shader at one point of a sweep.
pub(crate) struct Bare {
    pub(crate) manifest: Manifest,
    pub(crate) inputs: Vec<Value>,
    /// The texts that the inputs were read from.
    pub(crate) texts: Vec<String>,
    pub(crate) doubts: Vec<String>,
}

/// What is known of an entry point before it has inputs.
pub(crate) fn signature(entry_point: &EntryPoint) -> Function {
    let bindings = entry_point.bindings().iter();
    let mut function = taking(entry_point, bindings.clone());
    function.outputs = taking(entry_point, bindings.filter(|it| it.is_read_write())).inputs;
    function
}

fn taking<'a>(
    entry_point: &EntryPoint,
    bindings: impl IntoIterator<Item = &'a Binding>,
) -> Function {
    let mut function = Function::new(entry_point.name(), ExecutionModel::Either);
    function.inputs = bindings
        .into_iter()
        .filter_map(Binding::type_hint)
        .map(ValueType::Tensor)
        .collect();
    function
}

/// `point` declares the dims that expressions and inputs may use. `last` is the point before, whose
/// inputs are not read again if they are the same, since one may be a pipe.
pub(crate) fn bare<'a>(
    last: &'a mut Option<Bare>,
    shader: &Shader,
    request: &Request,
    point: &Settings,
    tune_flags: &[String],
) -> Result<&'a Bare> {
    let entry_point = shader
        .entry_point(request.function.as_deref())
        .map_err(Error::module)?;
    let mut options = ShaderOptions::new()
        .with_entry_point(entry_point.name())
        .with_work(request.flops.clone(), request.bytes.clone());
    if let Some(counts) = &request.workgroups {
        options = options.with_workgroups(counts);
    }
    for (name, value) in point.dims() {
        options = options.with_dim(name, *value);
    }
    for assignment in &request.overrides {
        options = options.with_override(assignment);
    }
    for candidates in tune_flags {
        options = options.with_tune(candidates);
    }
    let (mut slots, mut texts) = (Vec::new(), Vec::new());
    for (name, binding, text) in given(entry_point, request)? {
        match text {
            Some(text) if binds::is_table(&text) || binding.type_hint().is_none() => {
                options = options.with_table(&name, &text)
            }
            text => {
                texts.extend(
                    text.map(|it| binds::retyped(&binds::sized(&it, point.dims()), binding)),
                );
                slots.push((name, binding));
            }
        }
    }
    let mut loose = taking(entry_point, slots.iter().map(|it| it.1));
    let texts = expand_auto_inputs(&loose, &texts).map_err(Error::request)?;
    if let Some(same) = last.take().filter(|it| it.texts == texts) {
        return Ok(last.insert(same));
    }
    // A hint only fills in what a text leaves out: any tensor whose size fits will bind.
    for (input, text) in loose.inputs.iter_mut().zip(&texts) {
        if text.starts_with(['@', '+', '*']) {
            *input = ValueType::Unknown;
        }
    }
    let values = parse_inputs(&loose, &texts, request.parser()).map_err(Error::request)?;
    let (mut inputs, mut types, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (value, (name, binding))) in values.into_iter().zip(&slots).enumerate() {
        let Value::Tensor(tensor) = value else {
            return Err(Error::request(format!(
                "input {index} must be a tensor, such as 1024xf32=0"
            )));
        };
        doubts.extend(binds::doubt(&tensor, binding));
        let tensor = binds::fit(tensor, texts.get(index).map_or("", |it| it), binding);
        let tensor = tensor.map_err(|it| Error::request(format!("`{}`: {it}", inert(name))))?;
        if *binding.role() == Role::Immediate {
            options = options.with_immediate(tensor.bytes());
            continue;
        } else if name == binding.name() {
            types.push(tensor.tensor_type());
        } else {
            options = options.with_level(name, tensor.tensor_type());
        }
        inputs.push(tensor.into());
    }
    let manifest =
        Manifest::from_shader(shader, &options.with_inputs(types)).map_err(Error::module)?;
    Ok(last.insert(Bare {
        manifest,
        inputs,
        texts,
        doubts,
    }))
}

/// Each binding that is given something, and then each further mip level, with its name and text.
/// There are fewer texts than bindings where a file gives several inputs.
fn given<'a>(
    entry_point: &'a EntryPoint,
    request: &Request,
) -> Result<Vec<(String, &'a Binding, Option<String>)>> {
    let bindings = entry_point.bindings();
    let find = |name: &str| match name
        .rsplit_once('.')
        .filter(|it| it.1.parse::<u8>().is_ok_and(|it| it > 0))
    {
        Some((texture, _)) => bindings
            .iter()
            .find(|it| it.name() == texture && matches!(it.role(), Role::Texture(_))),
        None => bindings.iter().find(|it| it.name() == name),
    };
    let mut names = Vec::from_iter(bindings.iter().map(Binding::name));
    let binds = binds::named(request, &names, |it| find(it).is_some())?;
    let named = Vec::from_iter(binds.iter().map(|it| it.0));
    names.retain(|name| {
        named.contains(name) || find(name).is_some_and(|it| it.type_hint().is_some())
    });
    names.extend(named.iter().filter(|it| it.contains('.')));
    let texts = binds::arrange(&names, &binds, &request.inputs);
    // A file may hold several inputs, so with files the count is left to the parser.
    if texts.is_none()
        && (!binds.is_empty() || !request.inputs.iter().any(|it| it.starts_with(['@', '*'])))
    {
        entry_point
            .check_inputs(request.inputs.len(), &named)
            .map_err(Error::request)?;
    }
    let mut texts = texts.unwrap_or_else(|| request.inputs.clone()).into_iter();
    let slots = Vec::from_iter(
        names
            .into_iter()
            .filter_map(|name| Some((name.into(), find(name)?, texts.next()))),
    );
    texts
        .next()
        .map_or(Ok(()), |_| {
            entry_point.check_inputs(request.inputs.len(), &named)
        })
        .map_err(Error::request)?;
    Ok(slots)
}
