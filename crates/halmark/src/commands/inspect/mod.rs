//! `halmark inspect`: what a module holds.

mod shader;

use super::{print, print_json};
use crate::engine::interruptible;
use crate::exit::usage;
use crate::flags::{InspectFlags, Listing, fill};
use crate::screen::Screen;
use anyhow::Result;
use halmark_host::Source;
use halmark_job::{Call, Devices};
use halmark_program::{Function, ValueType};
use halmark_text::inert;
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
        |engine| engine.source(&flags.module.module, &call, &devices),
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
        format!("{function}  [{}{role}]", function.model)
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
            "{title}:\n  {}\n",
            Vec::from_iter(lines.iter().map(|it| inert(it))).join("\n  ")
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
    model.iter().chain(&sections).map(section).collect()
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
        "kernels": if source.is_wgsl() { described.into() } else { Vec::from_iter(source.kernels().iter().map(|name| json!({ "name": name }))) },
    })
}
