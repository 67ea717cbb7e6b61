//! Operators' names.

use std::path::Path;

/// The operators that msmodeling has a replay script for, in code-point order.
pub const REPLAYABLE_OPERATORS: &[&str] = &[
    "Add",
    "AddRmsNormBias",
    "ArgMaxV2",
    "AscendQuantV2",
    "BatchMatMulV2",
    "DispatchFFNCombine",
    "DynamicQuant",
    "FusedInferAttentionScore",
    "GatherV2",
    "GroupedMatmul",
    "GroupedMatmulSwigluQuant",
    "Index",
    "InterleaveRope",
    "KvRmsNormRopeCache",
    "LightningIndexer",
    "MaskedFill",
    "MatMulCommon",
    "MatMulV2",
    "MatMulV3",
    "MoeTokenPermute",
    "MoeTokenUnpermute",
    "PadV3",
    "QuantBatchMatmulV3",
    "RINGMLAPrefillBF16Kernel",
    "ReshapeAndCacheNdKernel",
    "RmsNorm",
    "ScatterNdUpdate",
    "Slice",
    "SoftmaxV2",
    "Sort",
    "SparseFlashAttention",
    "SwiGlu",
    "TensorMove",
    "Transpose",
    "TransposeBatchMatMul",
    "split_qkv_rmsnorm_rope_kernel",
];

/// With `.csv`, and the suffix of a copy set aside, a name stays within 255 bytes.
const MAX_NAME_BYTES: usize = 200;

/// The operator that a user means by `text`, which may name its file or its replay script.
///
/// ```
/// assert_eq!(halmark_db::operator_name("Add_run.py"), "Add");
/// assert_eq!(halmark_db::operator_name("Add.csv"), "Add");
/// ```
pub fn operator_name(text: &str) -> &str {
    let text = text.trim();
    let mut stems = ["_run.py", "_run", ".csv"].into_iter();
    stems.find_map(|it| text.strip_suffix(it)).unwrap_or(text)
}

/// Hidden files, spreadsheets' lock files and profiles belong to no operator.
pub(crate) fn operator_of(path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str()?;
    let others = [".", "~$", "op_summary", "kernel_details"];
    let is_other = others.iter().any(|prefix| stem.starts_with(prefix));
    (path.extension()?.eq_ignore_ascii_case("csv") && !is_other).then_some(stem)
}

/// Whether `<name>.csv` is a plain, visible file in the folder on every system.
pub(crate) fn is_file_name(name: &str) -> bool {
    let is_forbidden = |it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it);
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name == name.trim()
        && !name.starts_with('-')
        && !name.contains(is_forbidden)
        && !is_windows_device(name)
        && operator_of(format!("{name}.csv").as_ref()) == Some(name)
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}
