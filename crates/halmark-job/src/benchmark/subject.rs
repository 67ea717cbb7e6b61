//! What a report says was measured.

use super::{BenchmarkJob, Selection, selected};
use crate::tuned::tuned_values;
use halmark_hal::Device;
use halmark_host::{LoadOptions, describe_device};
use halmark_report::{Runtime, Subject};
use halmark_runner::Options;

/// Wrappers spell out whole tensors, which a report need not repeat.
const MAX_INPUT_CHARACTERS: usize = 200;

/// All but the modules.
pub(super) fn describe(
    BenchmarkJob { call, measure, .. }: &BenchmarkJob,
    options: &Options,
    load: &LoadOptions,
    selection: &Selection<'_>,
    is_sweep: bool,
    devices: &[Device],
) -> Subject {
    let spelled_out = match Vec::from_iter(selected(selection))[..] {
        [only] if !is_sweep => selection[0].0.input_texts(only.function()).ok(),
        _ => None,
    };
    let shorten = |text: &String| match text.char_indices().nth(MAX_INPUT_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.clone(),
    };
    let parameters = load
        .parameters
        .paths()
        .iter()
        .map(|it| it.display().to_string());
    let tuned = selection.iter().filter_map(|(workload, _)| {
        let values = tuned_values(workload)?;
        Some(if is_sweep {
            format!("{}: {values}", workload.dims())
        } else {
            values
        })
    });
    let model = selection.first().and_then(|(workload, _)| workload.model());
    let switch = |is_on: bool| if is_on { "true" } else { "" }.to_owned();
    let settings = [
        ("batch_size", measure.batch_size.unwrap_or(1).to_string()),
        (
            "batch_concurrency",
            measure.batch_concurrency.unwrap_or(1).to_string(),
        ),
        ("cold_cache", switch(options.cold_cache)),
        ("same_call_statistics", switch(options.same_call_statistics)),
        ("setup", call.setup.clone().unwrap_or_default()),
        (
            "setup_input",
            Vec::from_iter(call.setup_input.iter().map(shorten)).join(", "),
        ),
        ("seed", call.seed.to_string()),
        (
            "bind",
            Vec::from_iter(call.bind.iter().map(shorten)).join(" "),
        ),
        ("defines", call.define.join(" ")),
        ("overrides", call.overrides.join(" ")),
        ("tuned", Vec::from_iter(tuned).join("; ")),
        ("workgroups", call.workgroups.clone().unwrap_or_default()),
        (
            "compiler",
            model.map(|it| it.compiler.clone()).unwrap_or_default(),
        ),
        (
            "compile_flags",
            model.map(|it| it.flags.join(" ")).unwrap_or_default(),
        ),
        ("parameters", Vec::from_iter(parameters).join(" ")),
    ];
    let given = settings.into_iter().filter(|(_, value)| !value.is_empty());
    let mut subject = Subject::default();
    subject.runtime = Some(Runtime::new("halmark", env!("CARGO_PKG_VERSION")));
    subject.devices = devices
        .iter()
        .map(|it| describe_device(it.info()))
        .collect();
    subject.inputs = spelled_out
        .as_ref()
        .unwrap_or(&call.input)
        .iter()
        .map(shorten)
        .collect();
    subject.settings = given.map(|(name, value)| (name.into(), value)).collect();
    subject
}
