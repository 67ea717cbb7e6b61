//! `halmark inspect`: what a module holds.

mod shader;

use super::{print, print_json};
use crate::engine::interruptible;
use crate::exit::usage;
use crate::flags::{InspectFlags, Listing, fill};
use crate::screen::Screen;
use crate::terminal;
use anyhow::Result;
use halmark_host::Source;
use halmark_iree::{Module, ParameterUse};
use halmark_job::{Call, Devices};
use halmark_program::{Function, ValueType};
use serde_json::json;

pub(crate) fn run(flags: &InspectFlags) -> Result<()> {
    if flags.module.module.is_empty() {
        return Err(usage("name a module with --module=FILE"));
    }
    let (call, devices) = (
        flags.shader.apply(flags.model.apply(Call::default())),
        fill!(Devices, flags => device),
    );
    let mut screen = Screen::default();
    let source = interruptible(
        |event| screen.watch(event),
        |engine, _| engine.source(&flags.module.module, &call, &devices),
    )?;
    drop(screen);
    let functions = source.functions()?;
    let kernels = shader::describe(&source, &flags.module.module[0], &call, &devices)?;
    match flags.format {
        Listing::Json => print_json(&to_json(&source, &functions, &kernels)),
        Listing::Console => print(
            &(to_text(&source, &functions)
                + &String::from_iter(kernels.iter().map(shader::to_text))),
        ),
    }
}

fn to_text(source: &Source, functions: &[Function]) -> String {
    let function_line = |function: &Function| {
        let role = if function.auxiliary {
            ", runs only when named"
        } else {
            ""
        };
        let cause = why_unknown(source, function).map(|it| format!("; {it}"));
        format!(
            "{function}  [{}{role}]{}",
            function.model,
            cause.unwrap_or_default()
        )
    };
    let sections: [(&str, Vec<String>); 3] = [
        ("Functions", functions.iter().map(function_line).collect()),
        (
            "Targets",
            source
                .targets()
                .iter()
                .map(|t| format!("{}: {t}", t.symbol))
                .collect(),
        ),
        ("Kernels", source.kernels()),
    ];
    let section = |(title, lines): &(&str, Vec<String>)| match lines.as_slice() {
        [] => format!("{title}: none\n"),
        _ => format!(
            "{title}:\n{}",
            String::from_iter(lines.iter().map(|it| terminal::item(2, it)))
        ),
    };
    let model = source.model().map(|it| {
        let layers = it.layers.all().len();
        let mut lines = vec![
            format!("{layers} layers, compiled by IREE {}", it.compiler),
            format!("flags: {}", it.flags.join(" ")),
            format!("module: {}", it.module.display()),
        ];
        if !it.open_dims.is_empty() {
            lines.push(format!("sizes for --dim: {}", it.open_dims.join(", ")));
        }
        ("Model", lines)
    });
    let parameter_line = |it: &ParameterUse| {
        let scope = if it.scope.is_empty() {
            String::new()
        } else {
            format!("{}::", it.scope)
        };
        let size = it.bytes.map(|bytes| format!(", {bytes} bytes"));
        format!("{scope}{}{}", it.key, size.unwrap_or_default())
    };
    let mut lines = Vec::from_iter(parameters(source).iter().map(parameter_line));
    if lines.is_empty() {
        lines.push("their names are chosen at run time".into());
    }
    let parameters = source
        .modules()
        .iter()
        .any(Module::uses_parameters)
        .then_some(("Parameters", lines));
    model
        .iter()
        .chain(&sections)
        .chain(&parameters)
        .map(section)
        .collect()
}

fn parameters(source: &Source) -> Vec<ParameterUse> {
    source
        .modules()
        .iter()
        .flat_map(Module::parameters)
        .collect()
}

fn why_unknown(source: &Source, function: &Function) -> Option<&'static str> {
    source.modules().last()?.why_unknown(function)
}

fn to_json(
    source: &Source,
    functions: &[Function],
    described: &[serde_json::Value],
) -> serde_json::Value {
    let types = |types: &[ValueType]| Vec::from_iter(types.iter().map(ToString::to_string));
    let functions = functions.iter().map(|function| {
        json!({
            "name": function.name,
            "execution_model": function.model.to_string(),
            "auxiliary": function.auxiliary,
            "inputs": types(&function.inputs),
            "outputs": types(&function.outputs),
            "why_unknown": why_unknown(source, function),
        })
    });
    let targets = source.targets().into_iter().map(|target| {
        let executables = target.executables.iter().map(|executable| {
            json!({
                "format": executable.format,
                "processor": executable.processor,
                "cpu_features": executable.cpu_features,
            })
        });
        json!({
            "symbol": target.symbol,
            "kinds": target.kinds,
            "executables": Vec::from_iter(executables),
        })
    });
    let model = source.model().map(|it| {
        let layers = it
            .layers
            .all()
            .iter()
            .map(|it| json!({ "name": it.name, "op": it.op }));
        json!({
            "compiler": it.compiler,
            "flags": it.flags,
            "module": it.module.to_string_lossy(),
            "open_dims": it.open_dims,
            "layers": Vec::from_iter(layers),
        })
    });
    json!({
        "model": model,
        "functions": Vec::from_iter(functions),
        "targets": Vec::from_iter(targets),
        "parameters": Vec::from_iter(parameters(source).iter().map(|it| json!({ "scope": it.scope, "key": it.key, "bytes": it.bytes }))),
        "kernels": if source.is_wgsl() { described.into() } else { Vec::from_iter(source.kernels().iter().map(|name| json!({ "name": name }))) },
    })
}
