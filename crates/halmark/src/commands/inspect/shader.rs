//! All that `run` needs of each WGSL kernel.

use crate::engine::engine;
use crate::terminal;
use anyhow::{Result, bail};
use halmark_host::{LoadOptions, Outline, Request, Source};
use halmark_job::{Call, Devices};
use halmark_shader::{Binding, Layout, Parameter, ParameterKind, Shape};
use halmark_text::{Width, inert, inert_lines, shell_word};
use serde_json::{Value, json};
use std::path::Path;

/// Each kernel as JSON. It fails if none could be run.
pub(super) fn describe(
    source: &Source,
    module: &Path,
    call: &Call,
    devices: &Devices,
) -> Result<Vec<Value>> {
    let mut outlines = source.outlines(&call.request());
    let is_named = !devices.device.is_empty();
    // Only a named device is worth a manifest's memory, or a long compile.
    let is_cheap = |it: &Outline<'_>| {
        it.start.as_ref().is_ok_and(|it| it.workgroups.is_some())
            && it.shader.original().doubt().is_none()
    };
    if outlines.iter().any(|it| is_named || is_cheap(it)) {
        match engine().host(devices)?.open_for(source, &devices.device) {
            Ok(opened) => {
                for outline in outlines.iter_mut().filter(|it| is_named || is_cheap(it)) {
                    let load = |request| {
                        source.workloads(request)?[0].load(&opened, &LoadOptions::default())
                    };
                    if let Ok(Err(refusal)) = outline.start.as_ref().map(load) {
                        outline.start = Err(refusal);
                    }
                }
            }
            Err(error) if is_named => return Err(error.into()),
            Err(_) => terminal::say("note: there is no GPU, so no device's limits were checked"),
        }
    }
    let mut refusals = Vec::from_iter(
        outlines
            .iter()
            .filter_map(|it| Some(it.start.as_ref().err()?.to_string())),
    );
    // A manifest may do its work with copies alone.
    let is_bare = source.is_wgsl()
        && !module
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    if refusals.len() == outlines.len() && (is_bare || is_named && !refusals.is_empty()) {
        refusals.dedup();
        let none = || {
            inert(&format!(
                "{} has no @compute entry point; if it is behind a condition, switch it on with --define",
                module.display()
            ))
        };
        bail!(if refusals.is_empty() {
            none()
        } else {
            refusals.join("\n")
        });
    }
    Ok(outlines
        .iter()
        .map(|it| kernel(it, module, devices))
        .collect())
}

fn kernel(outline: &Outline<'_>, module: &Path, devices: &Devices) -> Value {
    let Outline {
        shader,
        entry_point,
        start,
        ..
    } = outline;
    let value = |it: &Parameter| {
        let kind = match it.kind() {
            ParameterKind::Override => "override",
            ParameterKind::Constant => "const",
            ParameterKind::Define => "define",
            _ => "literal",
        };
        json!({ "name": it.name(), "kind": kind, "type": it.wgsl_type(), "default": it.initializer() })
    };
    let binding = |it: &Binding| {
        let (size, stride) = (it.min_byte_length(), stride(it.layout()));
        json!({ "name": it.name(), "declaration": it.to_string(), "type": it.wgsl_type(), "bytes": size, "stride": stride, "fields": fields(it.layout(), "", 0) })
    };
    json!({
        "name": outline.name,
        "entry_point": entry_point.name(),
        "source": format!("{}:{}", entry_point.place().file.path().display(), entry_point.line()),
        "workgroup_size": outline.workgroup_size,
        "values": Vec::from_iter(shader.parameters().iter().map(value)),
        "defines": Value::from_iter(shader.defines()),
        "switches": Vec::from_iter(shader.switches()),
        "bindings": Vec::from_iter(entry_point.bindings().iter().map(binding)),
        "command": start.as_ref().ok().map(|it| command(it, module, devices)),
        "refusal": start.as_ref().err().map(ToString::to_string),
    })
}

/// The bytes of each element of the array that has no fixed size.
fn stride(layout: &Layout) -> Option<u32> {
    match &layout.shape {
        Shape::Sequence {
            count: None,
            stride,
            ..
        } => Some(*stride),
        Shape::Struct(fields) => stride(&fields.last()?.layout),
        _ => None,
    }
}

/// Every field within, at its offset in the first element of each array.
fn fields(layout: &Layout, path: &str, start: u64) -> Vec<Value> {
    match &layout.shape {
        Shape::Sequence { element, .. } => fields(element, &format!("{path}[0]"), start),
        Shape::Struct(members) => Vec::from_iter(members.iter().flat_map(|it| {
            let (name, offset) = (format!("{path}.{}", it.name), start + u64::from(it.offset));
            let own = json!({ "name": name.trim_start_matches('.'), "offset": offset, "type": it.layout.name });
            [own].into_iter().chain(fields(&it.layout, &name, offset))
        })),
        _ => Vec::new(),
    }
}

fn command(request: &Request, module: &Path, devices: &Devices) -> Vec<String> {
    let paths = |paths: &[std::path::PathBuf]| {
        Vec::from_iter(paths.iter().map(|it| it.display().to_string()))
    };
    let flags = [
        ("module", paths(&[module.into()])),
        ("device", devices.device.clone()),
        ("include_path", paths(&request.preprocessing.include_paths)),
        ("prelude", paths(&request.preprocessing.preludes)),
        ("define", request.preprocessing.defines.clone()),
        ("function", Vec::from_iter(request.function.clone())),
        ("override", request.overrides.clone()),
        ("workgroups", Vec::from_iter(request.workgroups.clone())),
        ("input", request.inputs.clone()),
        ("bind", request.binds.clone()),
    ];
    let flags = flags
        .into_iter()
        .flat_map(|(flag, values)| values.into_iter().map(move |it| format!("--{flag}={it}")));
    ["halmark".into(), "run".into()]
        .into_iter()
        .chain(flags)
        .collect()
}

pub(super) fn to_text(kernel: &Value) -> String {
    let text = |value: &Value| inert(&value.as_str().map_or_else(|| value.to_string(), Into::into));
    let list = |value: &Value, each: &dyn Fn(&Value) -> String| {
        Vec::from_iter(value.as_array().into_iter().flatten().map(each))
    };
    let value = |it: &Value| {
        let default = it["default"]
            .as_str()
            .map_or(", which needs a value".into(), |it| {
                format!(" = {}", inert(it))
            });
        format!(
            "{} {}: {}{default}",
            text(&it["kind"]),
            text(&it["name"]),
            text(&it["type"])
        )
    };
    let filled = |words: Vec<String>| {
        let width = terminal::columns().map_or(Width::ANY, |it| Width(it.saturating_sub(4)));
        width.lines(words.iter().map(String::as_str))
    };
    let binding = |it: &Value| {
        let size = match (it["bytes"].as_u64(), it["stride"].as_u64()) {
            (_, Some(stride)) => format!(" ({stride} bytes an element)"),
            (Some(bytes @ 1..), _) => format!(" ({bytes} bytes)"),
            _ => String::new(),
        };
        let fields = list(&it["fields"], &|it| {
            format!(
                "\n    {:>6}  {}: {}",
                text(&it["offset"]),
                text(&it["name"]),
                text(&it["type"])
            )
        });
        let lines = filled(vec![text(&it["declaration"]), size]).join("\n     ");
        lines.trim_end().to_owned() + &fields.concat()
    };
    let defines = kernel["defines"].as_object().into_iter().flatten();
    let word = |it: &Value| {
        let word = it.as_str().unwrap_or_default();
        word.split_once('=').map_or(word.into(), |(flag, value)| {
            format!("\\\n      {flag}={}", inert(&shell_word(value)))
        })
    };
    let line = |words: Vec<String>, between: &str| {
        Vec::from_iter((!words.is_empty()).then(|| words.join(between)))
    };
    let sections = [
        (
            "Workgroup size",
            line(list(&kernel["workgroup_size"], &text), " x "),
        ),
        (
            "Values for --override and --tune",
            list(&kernel["values"], &value),
        ),
        (
            "Defines",
            filled(
                defines
                    .map(|(name, it)| match text(it) {
                        value if value.is_empty() => inert(name),
                        value => format!("{}={}", inert(name), shell_word(&value)),
                    })
                    .collect(),
            ),
        ),
        (
            "Switches for --define",
            filled(list(&kernel["switches"], &text)),
        ),
        (
            "Bindings, with their fields' offsets",
            list(&kernel["bindings"], &binding),
        ),
        (
            "To start from, with made-up sizes and values",
            line(list(&kernel["command"], &word), " "),
        ),
        (
            "It cannot be run",
            Vec::from_iter(
                kernel["refusal"]
                    .as_str()
                    .map(|it| inert_lines(it, "\n    ")),
            ),
        ),
    ];
    let sections = sections
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(title, lines)| format!("  {title}:\n    {}\n", lines.join("\n    ")));
    format!(
        "\n{}, at {}\n{}",
        text(&kernel["name"]),
        text(&kernel["source"]),
        String::from_iter(sections)
    )
}
