//! What a report says was measured.

use super::{Opened, Plan};
use crate::flags::tuned_values;
use halmark_host::{LoadOptions, describe_device};
use halmark_report::{Context, Runtime};
use halmark_runner::Options;

/// Wrappers spell out whole tensors, which a report need not repeat.
const MAX_INPUT_CHARACTERS: usize = 200;

impl Plan<'_> {
    /// Says in the context what is measured.
    pub(super) fn describe(
        &self,
        opened: &Opened<'_>,
        options: &Options,
        load: &LoadOptions,
        context: &mut Context,
    ) {
        let request = self.call.request();
        let spelled_out = match (opened.workloads, opened.selected) {
            ([workload], [only]) => workload.input_texts(only.function()).ok(),
            _ => None,
        };
        let shorten = |text: String| match text.char_indices().nth(MAX_INPUT_CHARACTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        };
        let parameters = load
            .parameters
            .paths()
            .iter()
            .map(|path| path.display().to_string());
        let tuned = self.running(opened.workloads).filter_map(|workload| {
            let values = tuned_values(workload)?;
            Some(match opened.workloads {
                [_] => values,
                _ => format!("{}: {values}", workload.dims()),
            })
        });
        let settings = [
            ("batch_size", options.batch_size.to_string()),
            ("batch_concurrency", options.batch_concurrency.to_string()),
            ("seed", request.seed.to_string()),
            ("overrides", request.overrides.join(" ")),
            ("tuned", Vec::from_iter(tuned).join("; ")),
            ("workgroups", request.workgroups.unwrap_or_default()),
            ("parameters", Vec::from_iter(parameters).join(" ")),
        ];
        let subject = &mut context.subject;
        subject.runtime = Some(Runtime::new("halmark", env!("CARGO_PKG_VERSION")));
        subject.modules = opened.source.files();
        subject.devices = opened
            .devices
            .iter()
            .map(|device| describe_device(device.info()))
            .collect();
        subject.inputs = spelled_out
            .unwrap_or(request.inputs)
            .into_iter()
            .map(shorten)
            .collect();
        let given = settings.into_iter().filter(|(_, value)| !value.is_empty());
        subject
            .settings
            .extend(given.map(|(name, value)| (name.into(), value)));
    }
}
