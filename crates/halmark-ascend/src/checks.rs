//! Whether this machine can replay the chosen operators.

use crate::error::{Error, ErrorKind, Result};
use crate::{Python, ReplayOptions};
use halmark_db::UpdateMode;
use std::env;
use std::fs;
use std::sync::atomic::AtomicBool;

pub(crate) const MULTI_RANK_OPERATOR: &str = "DispatchFFNCombine";
/// These come with vllm-ascend, not with CANN.
const CUSTOM_OPERATORS: [&str; 5] = [
    "AddRmsNormBias",
    MULTI_RANK_OPERATOR,
    "KvRmsNormRopeCache",
    "RINGMLAPrefillBF16Kernel",
    "split_qkv_rmsnorm_rope_kernel",
];

/// The number of NPUs that a replay would see, if anything tells.
pub(crate) fn visible_devices(python: &Python, stop: &AtomicBool) -> Option<u32> {
    ["ASCEND_RT_VISIBLE_DEVICES", "ASCEND_VISIBLE_DEVICES"]
        .into_iter()
        .find_map(|name| count_listed(&env::var(name).ok()?))
        .or_else(|| {
            python
                .probe(&["devices"], stop)
                .get("devices")?
                .parse()
                .ok()
        })
        .or_else(count_device_files)
}

/// Counts a list such as `0,2,4-7`.
fn count_listed(list: &str) -> Option<u32> {
    let mut count = 0_u32;
    for item in list.split(',').filter(|item| !item.trim().is_empty()) {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let [first, last] = [first, last].map(|it| it.trim().parse::<u16>().ok());
        count = count.saturating_add(u32::from(last?.checked_sub(first?)?) + 1);
    }
    (count > 0).then_some(count)
}

fn count_device_files() -> Option<u32> {
    let number = |entry: fs::DirEntry| {
        let name = entry.file_name();
        name.to_str()?.strip_prefix("davinci")?.parse::<u32>().ok()
    };
    let devices = fs::read_dir("/dev").ok()?.flatten().filter_map(number);
    u32::try_from(devices.count()).ok().filter(|&it| it > 0)
}

/// The ranks that DispatchFFNCombine needs, if it is to be left out for lack of them.
pub(crate) fn lacking_ranks(
    options: &ReplayOptions,
    selection: &[String],
    visible: u32,
) -> Option<u32> {
    let needed = options.ranks.per_node.unwrap_or(options.ranks.ep_size);
    let is_lacking = options.mode == UpdateMode::MissingOnly
        && options.ranks.ep_size > 1
        && (1..needed).contains(&visible)
        && selection.iter().all(|name| name == MULTI_RANK_OPERATOR);
    is_lacking.then_some(needed)
}

pub(crate) fn check_variables<'a>(operators: impl Iterator<Item = &'a String>) -> Result<()> {
    let custom = operators.filter(|name| CUSTOM_OPERATORS.contains(&name.as_str()));
    let custom = Vec::from_iter(custom.map(String::as_str));
    let is_blank =
        |name: &&str| env::var_os(name).is_none_or(|it| it.to_string_lossy().trim().is_empty());
    let needed = ["ASCEND_CUSTOM_OPP_PATH", "LD_LIBRARY_PATH"];
    let blank = Vec::from_iter(needed.into_iter().filter(is_blank));
    if custom.is_empty() || blank.is_empty() {
        return Ok(());
    }
    let vendor = "<site-packages>/vllm_ascend/_cann_ops_custom/vendors/vllm-ascend";
    let message = format!(
        "replaying {} needs vllm-ascend's custom operators; set {}, or choose other operators \
         with --op:",
        custom.join(", "),
        blank.join(" and "),
    );
    let export = |name, path| format!("export {name}={vendor}{path}:${{{name}}}");
    Err(Error::new(ErrorKind::Environment, message)
        .with_line(export(needed[0], ""))
        .with_line(export(needed[1], "/op_api/lib/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_devices_are_counted() {
        for (list, count) in [
            ("3", Some(1)),
            ("0, 2,4-7,", Some(6)),
            ("", None),
            ("void", None),
            ("7-4", None),
            ("-1", None),
        ] {
            assert_eq!(count_listed(list), count, "{list}");
        }
    }

    #[test]
    fn ranks_lack_only_for_missing_rows_of_a_run_that_is_full_or_only_multi_rank() {
        use UpdateMode::{All, MissingOnly};
        let alone = &[MULTI_RANK_OPERATOR][..];
        for (mode, selection, ep_size, per_node, visible, lacking) in [
            (MissingOnly, alone, 16, None, 2, Some(16)),
            (MissingOnly, &[], 16, None, 2, Some(16)),
            (MissingOnly, alone, 32, Some(8), 4, Some(8)),
            (MissingOnly, alone, 32, Some(16), 16, None),
            (
                MissingOnly,
                &[MULTI_RANK_OPERATOR, "Add"],
                16,
                None,
                2,
                None,
            ),
            (MissingOnly, alone, 16, None, 0, None),
            (MissingOnly, alone, 1, Some(4), 2, None),
            (All, alone, 16, None, 2, None),
        ] {
            let mut options = ReplayOptions::default();
            (options.mode, options.ranks.ep_size) = (mode, ep_size);
            options.ranks.per_node = per_node;
            let selection = Vec::from_iter(selection.iter().map(|name| name.to_string()));
            let found = lacking_ranks(&options, &selection, visible);
            assert_eq!(found, lacking, "{options:?} {selection:?} {visible}");
        }
    }
}
