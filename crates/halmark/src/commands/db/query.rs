//! `halmark db query`: an operator's rows, by their shapes.

use super::location::LocationFlags;
use crate::commands::{print, print_json};
use crate::exit::Exit;
use crate::flags::Listing;
use anyhow::Result;
use clap::Args;
use halmark_db::{Answer, Database, Entry, Query};
use serde_json::{Value, json};

#[derive(Debug, Args)]
pub(super) struct QueryFlags {
    /// The operator, which is also the name of its file
    #[arg(long, value_name = "NAME")]
    op: String,
    /// The inputs' shapes, as in '64,16;32,16' or '64x16;32x16'
    #[arg(long, alias = "shapes", value_name = "SHAPES")]
    input_shapes: Option<String>,
    /// The inputs' types, as in 'DT_BF16;DT_BF16'
    #[arg(long, aliases = ["input_data_types", "types"], value_name = "TYPES")]
    input_types: Option<String>,
    /// The inputs' formats, as in 'ND;ND'
    #[arg(long, value_name = "FORMATS")]
    input_formats: Option<String>,
    /// The outputs' shapes
    #[arg(long, value_name = "SHAPES")]
    output_shapes: Option<String>,
    /// The outputs' types
    #[arg(long, alias = "output_data_types", value_name = "TYPES")]
    output_types: Option<String>,
    /// The EP Size of a DispatchFFNCombine row
    #[arg(long, alias = "dispatch_ffn_combine_ep_size", value_name = "N")]
    ep_size: Option<u32>,
    /// The id or name of a recorded kernel
    #[arg(long, value_name = "KERNEL")]
    kernel: Option<String>,
    /// The form of the listing
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    location: LocationFlags,
}

pub(super) fn run(flags: &QueryFlags) -> Result<()> {
    let mut query = Query::new(&flags.op);
    query.input_shapes.clone_from(&flags.input_shapes);
    query.input_types.clone_from(&flags.input_types);
    query.input_formats.clone_from(&flags.input_formats);
    query.output_shapes.clone_from(&flags.output_shapes);
    query.output_types.clone_from(&flags.output_types);
    query.kernel.clone_from(&flags.kernel);
    query.ep_size = flags.ep_size;
    let answer = Database::open(flags.location.folder()?)?.query(&query)?;
    answer.warnings.iter().for_each(crate::terminal::warning);
    match flags.format {
        Listing::Console => print(&console(&answer))?,
        Listing::Json => print_json(&json!({
            "operator": answer.operator,
            "rows": Vec::from_iter(answer.matches.iter().map(entry_json)),
            "nearest": Vec::from_iter(answer.nearest.iter().map(entry_json)),
        }))?,
    }
    if answer.matches.is_empty() {
        return Err(Exit::Reported.into());
    }
    Ok(())
}

fn console(answer: &Answer) -> String {
    if !answer.matches.is_empty() {
        return table(&answer.matches);
    }
    let miss = halmark_text::inert(&format!("No row of {} matches.", answer.operator));
    if answer.nearest.is_empty() {
        return miss + "\n";
    }
    let nearest = table(&answer.nearest);
    format!(
        "{miss} These are the nearest rows, and their times are for other workloads:\n{nearest}"
    )
}

fn table(entries: &[Entry]) -> String {
    let has_details = entries.iter().any(|entry| !details(entry).is_empty());
    let header = [
        "Row",
        "Input Shapes",
        "Input Types",
        "Input Formats",
        "Output Shapes",
        "Output Types",
        "Latency(us)",
        "Isolated(us)",
        "In-model(us)",
        if has_details { "Details" } else { "" },
    ];
    let mut rows = vec![header.map(String::from)];
    rows.extend(entries.iter().map(entry_row));
    halmark_text::table(&rows, &[])
}

fn entry_row(entry: &Entry) -> [String; 10] {
    let text = |cell: &str| if cell.is_empty() { "-" } else { cell }.to_owned();
    let time = |us: Option<f64>, is_disturbed| {
        let mark = if is_disturbed { " (disturbed)" } else { "" };
        us.map_or("-".into(), |us| format!("{us}{mark}"))
    };
    let latency_disturbed = match entry.isolated_us {
        Some(_) => entry.isolated_disturbed,
        None => entry.in_model_disturbed,
    };
    let (file, operands) = (entry.file.file_name().unwrap_or_default(), &entry.operands);
    [
        format!("{}:{}", file.display(), entry.line),
        text(&operands.input_shapes),
        text(&operands.input_types),
        text(&operands.input_formats),
        text(&operands.output_shapes),
        text(&operands.output_types),
        time(entry.latency_us, latency_disturbed),
        time(entry.isolated_us, entry.isolated_disturbed),
        time(entry.in_model_mean_us, entry.in_model_disturbed),
        details(entry),
    ]
}

/// What else tells a row from others of the same shapes.
fn details(entry: &Entry) -> String {
    let mut parts = Vec::from_iter(entry.ep_size.map(|size| format!("EP Size {size}")));
    if let Some(kernel) = &entry.kernel {
        parts.extend([&kernel.name, &kernel.id, &kernel.launch].map(String::clone));
    }
    parts.retain(|part| !part.is_empty());
    parts.join(", ")
}

fn entry_json(entry: &Entry) -> Value {
    let operands = &entry.operands;
    let kernel = entry.kernel.as_ref();
    json!({
        "operator": entry.operator,
        "file": entry.file.to_string_lossy(),
        "line": entry.line,
        "state": operands.state,
        "core": operands.core,
        "input_shapes": operands.input_shapes,
        "input_types": operands.input_types,
        "input_formats": operands.input_formats,
        "output_shapes": operands.output_shapes,
        "output_types": operands.output_types,
        "output_formats": operands.output_formats,
        "ep_size": entry.ep_size,
        "kernel": kernel.map(|it| json!({ "id": it.id, "name": it.name, "launch": it.launch })),
        "latency_us": entry.latency_us,
        "isolated_us": entry.isolated_us,
        "in_model_mean_us": entry.in_model_mean_us,
        "in_model_median_us": entry.in_model_median_us,
        "in_model_std_us": entry.in_model_std_us,
        "disturbed": entry.isolated_disturbed || entry.in_model_disturbed,
        "isolated_disturbed": entry.isolated_disturbed,
        "in_model_disturbed": entry.in_model_disturbed,
        "other_cells": entry.other_cells,
    })
}
