//! `halmark inspect`: what a module holds.

use super::{print, print_json};
use crate::exit::usage;
use crate::flags::{InspectFlags, Listing};
use anyhow::Result;
use halmark_host::Source;
use halmark_program::{Function, ValueType};
use halmark_text::inert;
use serde_json::json;

#[allow(unsafe_code)]
pub(crate) fn run(flags: &InspectFlags) -> Result<()> {
    if flags.module.module.is_empty() {
        return Err(usage("name a module with --module=FILE"));
    }
    // SAFETY: The user keeps the files as they are while they are read, as the README says.
    let source = unsafe { Source::map(&flags.module.module) }?;
    let functions = source.functions()?;
    match flags.format {
        Listing::Json => print_json(&to_json(&source, &functions)),
        Listing::Console => print(&to_text(&source, &functions)),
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
    sections.iter().map(section).collect()
}

fn to_json(source: &Source, functions: &[Function]) -> serde_json::Value {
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
    json!({
        "functions": Vec::from_iter(functions),
        "targets": Vec::from_iter(targets),
        "kernels": Vec::from_iter(source.kernels().iter().map(|name| json!({ "name": name }))),
    })
}
