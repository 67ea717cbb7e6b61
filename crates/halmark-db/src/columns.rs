//! The names of the columns of operator files and profiles, and their other spellings.

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) const STATE: &str = "OP State";
pub(crate) const CORE: &str = "Accelerator Core";
pub(crate) const INPUT_SHAPES: &str = "Input Shapes";
pub(crate) const INPUT_TYPES: &str = "Input Data Types";
pub(crate) const INPUT_FORMATS: &str = "Input Formats";
pub(crate) const OUTPUT_SHAPES: &str = "Output Shapes";
pub(crate) const OUTPUT_TYPES: &str = "Output Data Types";
pub(crate) const OUTPUT_FORMATS: &str = "Output Formats";

/// The first eight columns, in the order of the fields of [`Operands`](crate::Operands).
pub(crate) const OPERANDS: [&str; 8] = [
    STATE,
    CORE,
    INPUT_SHAPES,
    INPUT_TYPES,
    INPUT_FORMATS,
    OUTPUT_SHAPES,
    OUTPUT_TYPES,
    OUTPUT_FORMATS,
];

/// The time alone. Despite its name it is the least of the samples.
pub(crate) const ISOLATED: &str = "Average Duration(us)";
pub(crate) const IN_MODEL_MEAN: &str = "Profiling Average Duration(us)";
pub(crate) const IN_MODEL_MEDIAN: &str = "Profiling Median Duration(us)";
pub(crate) const IN_MODEL_STD: &str = "Profiling Std Duration(us)";
/// A simulator's last resort in an operator file, and the duration in `kernel_details.csv`.
pub(crate) const DURATION: &str = "Duration(us)";
/// The older name of [`ISOLATED`].
pub(crate) const LEGACY_ISOLATED: &str = "MicroBench Duration(us)";
/// Older columns that an update removes.
pub(crate) const LEGACY_REMOVED: [&str; 2] = [
    "MicroBench Task Duration(us)",
    "MicroBench Kernel Duration(us)",
];

pub(crate) const EP_SIZE: &str = "EP Size";
pub(crate) const KERNEL_ID: &str = "Kernel ID";
pub(crate) const KERNEL_NAME: &str = "Kernel";
pub(crate) const KERNEL_LAUNCH: &str = "Kernel Launch";
pub(crate) const DISTURBED: &str = "Disturbed Times";

/// A profile's columns, each as `op_summary` spells it and then as `kernel_details` does.
pub(crate) const PROFILE_OPERATOR: [&str; 2] = ["OP Type", "Type"];
pub(crate) const PROFILE_CORE: [&str; 2] = ["Task Type", CORE];
pub(crate) const PROFILE_DURATION: [&str; 2] = ["Task Duration(us)", DURATION];

/// The hardware counters, as a profile names them.
pub(crate) const COUNTERS: [&str; 25] = [
    "aicore_time(us)",
    "aic_total_cycles",
    "aic_mac_time(us)",
    "aic_mac_ratio",
    "aic_scalar_time(us)",
    "aic_scalar_ratio",
    "aic_mte1_time(us)",
    "aic_mte1_ratio",
    "aic_mte2_time(us)",
    "aic_mte2_ratio",
    "aic_fixpipe_time(us)",
    "aic_fixpipe_ratio",
    "aic_icache_miss_rate",
    "aiv_time(us)",
    "aiv_total_cycles",
    "aiv_vec_time(us)",
    "aiv_vec_ratio",
    "aiv_scalar_time(us)",
    "aiv_scalar_ratio",
    "aiv_mte2_time(us)",
    "aiv_mte2_ratio",
    "aiv_mte3_time(us)",
    "aiv_mte3_ratio",
    "aiv_icache_miss_rate",
    "cube_utilization(%)",
];

/// The operator file's column for a counter's mean over isolated runs.
pub(crate) fn isolated_counter(counter: &str) -> String {
    format!("MicroBench {counter}")
}

/// The operator file's column for a counter's mean inside a model.
pub(crate) fn in_model_counter(counter: &str) -> String {
    format!("Profiling Average {counter}")
}

/// The 62 columns of a new operator file.
pub(crate) fn standard() -> Vec<String> {
    let times = [ISOLATED, IN_MODEL_MEAN, IN_MODEL_MEDIAN, IN_MODEL_STD];
    let counters = COUNTERS
        .into_iter()
        .flat_map(|counter| [isolated_counter(counter), in_model_counter(counter)]);
    let leading = OPERANDS.into_iter().chain(times).map(str::to_owned);
    leading.chain(counters).collect()
}

/// A column that this crate gives a meaning to.
pub(crate) struct Known {
    pub(crate) name: String,
    pub(crate) holds_numbers: bool,
}

static KNOWN: LazyLock<HashMap<String, Known>> = LazyLock::new(|| {
    let texts = OPERANDS
        .into_iter()
        .chain([EP_SIZE, KERNEL_ID, KERNEL_NAME, KERNEL_LAUNCH, DISTURBED])
        .chain(PROFILE_OPERATOR)
        .chain(PROFILE_CORE)
        .map(|name| (name.to_owned(), false));
    let numbers = [LEGACY_ISOLATED, "Median Duration(us)", "Std Duration(us)"]
        .into_iter()
        .chain(LEGACY_REMOVED)
        .chain(PROFILE_DURATION)
        .chain(COUNTERS)
        .map(str::to_owned)
        .chain(COUNTERS.map(|counter| format!("Average {counter}")))
        .chain(standard().split_off(OPERANDS.len()))
        .map(|name| (name, true));
    let entry = |(name, holds_numbers): (String, bool)| {
        let key = fold(&name);
        let known = Known {
            name,
            holds_numbers,
        };
        (key, known)
    };
    texts.chain(numbers).map(entry).collect()
});

/// The column that a header cell names, however it is spelled.
pub(crate) fn known(cell: &str) -> Option<&'static Known> {
    KNOWN.get(&fold(cell))
}

/// The column in microseconds that a header cell names in another unit of time.
pub(crate) fn in_another_unit(cell: &str) -> Option<&'static Known> {
    const UNITS: [&str; 12] = [
        "s",
        "ms",
        "ns",
        "ps",
        "sec",
        "msec",
        "nsec",
        "seconds",
        "milliseconds",
        "nanoseconds",
        "min",
        "cycles",
    ];
    // The unit must be a word of its own, or every plural would be in seconds.
    let mut words = cell.split(|c: char| !c.is_alphanumeric());
    let unit = fold(words.rfind(|word| !word.is_empty())?);
    let folded = fold(cell);
    let stem = folded.strip_suffix(&unit)?;
    let known = KNOWN.get(&format!("{stem}us"))?;
    UNITS.contains(&unit.as_str()).then_some(known)
}

/// Keeps what spellings of one name share: letters in lower case, and digits.
fn fold(name: &str) -> String {
    const FULL_WIDTH_OFFSET: u32 = 'Ａ' as u32 - 'A' as u32;
    let narrow = |character: char| match character {
        '！'..='～' => char::from_u32(character as u32 - FULL_WIDTH_OFFSET).unwrap_or(character),
        // The micro sign and the Greek letter, and the capital that both become.
        '\u{b5}' | '\u{3bc}' | '\u{39c}' => 'u',
        _ => character,
    };
    let letters = name.chars().map(narrow).filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_standard_column_keeps_its_own_name() {
        assert_eq!(standard().len(), 62);
        for name in standard().iter().map(String::as_str).chain(COUNTERS) {
            assert_eq!(known(name).unwrap().name, name);
        }
    }

    #[test]
    fn spellings_fold_to_one_name() {
        for spelling in [
            " TASK DURATION(US) ",
            "Task\u{a0}Duration (µs)",
            "Task Duration（us）",
            "task_duration_us",
        ] {
            assert_eq!(known(spelling).unwrap().name, "Task Duration(us)");
        }
        assert!(known("Task Duration(ms)").is_none());
    }

    #[test]
    fn other_units_are_recognized() {
        assert_eq!(in_another_unit("Duration [ms]").unwrap().name, DURATION);
        assert_eq!(in_another_unit("duration_s").unwrap().name, DURATION);
        for name in ["Durations", "Duration(us)", "Wait Time(ms)", ""] {
            assert!(in_another_unit(name).is_none(), "{name}");
        }
    }
}
