//! What the compiler says of a dispatch function in its name.

/// The costliest operation of a dispatch. The name leaves out what was fused with it.
///
/// ```
/// use halmark_iree::DispatchName;
///
/// let name = DispatchName::parse("main_dispatch_0_matmul_Dx16x24_f16xf16xf32").unwrap();
/// assert_eq!(name.operation, "matmul");
/// assert_eq!(name.loop_ranges, [None, Some(16), Some(24)]);
/// assert_eq!(name.element_types, ["f16", "f16", "f32"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchName<'a> {
    /// The operation, such as `matmul`, `elementwise` or `slow_memcpy`.
    pub operation: &'a str,
    /// Its loop ranges, `None` where dynamic. Empty if the name gives none.
    pub loop_ranges: Vec<Option<u64>>,
    /// One type for all operands, or one for each with the result's last. Empty if it gives none.
    pub element_types: Vec<&'a str>,
    /// What follows the types, such as `pack`.
    pub suffix: &'a str,
}

impl<'a> DispatchName<'a> {
    /// Reads `<function>_dispatch_<n>_<summary>`. `None` for any other name.
    pub fn parse(name: &'a str) -> Option<Self> {
        const MARK: &str = "_dispatch_";
        let summary = name.rmatch_indices(MARK).find_map(|(start, _)| {
            let (ordinal, summary) = split_word(&name[start + MARK.len()..]);
            ordinal.parse::<u64>().is_ok().then_some(summary)
        })?;
        let mut rest = summary;
        while !rest.is_empty() {
            let before = &summary[..summary.len() - rest.len()];
            let word;
            (word, rest) = split_word(rest);
            if let Some((loop_ranges, mut element_types)) = ranges_and_types(word)
                && let operation = before.trim_end_matches('_')
                && !operation.is_empty()
            {
                if element_types.is_empty()
                    && let (next, after) = split_word(rest)
                    && next.split('x').all(is_type)
                {
                    (element_types, rest) = (next.split('x').collect(), after);
                }
                return Some(Self {
                    operation,
                    loop_ranges,
                    element_types,
                    suffix: rest,
                });
            }
        }
        (!summary.is_empty()).then_some(Self {
            operation: summary,
            loop_ranges: Vec::new(),
            element_types: Vec::new(),
            suffix: "",
        })
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once('_').unwrap_or((text, ""))
}

/// Reads `4xD`, `4xDxf32`, or the `f32` of a scalar.
fn ranges_and_types(word: &str) -> Option<(Vec<Option<u64>>, Vec<&str>)> {
    let (mut ranges, mut types) = (Vec::new(), Vec::new());
    for part in word.split('x') {
        match part {
            _ if is_type(part) => types.push(part),
            _ if !types.is_empty() => return None,
            "D" => ranges.push(None),
            _ => ranges.push(Some(part.parse().ok()?)),
        }
    }
    Some((ranges, types))
}

fn is_type(word: &str) -> bool {
    let bits = ["i", "si", "ui", "f", "bf"].map(|family| word.strip_prefix(family));
    (bits.into_iter().flatten()).any(|bits| bits.starts_with(|first: char| first.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_summary_is_read() {
        for (summary, expected) in [
            ("matmul_2x3x5_f32", r#"matmul [2, 3, 5] ["f32"] "#),
            (
                "batch_matmul_Dx2_i8xi32",
                r#"batch_matmul [0, 2] ["i8", "i32"] "#,
            ),
            (
                "conv_2d_nhwc_1x8_bf16_pack",
                r#"conv_2d_nhwc [1, 8] ["bf16"] pack"#,
            ),
            (
                "softmax_4x8xf32_dispatch_tensor_store",
                r#"softmax [4, 8] ["f32"] dispatch_tensor_store"#,
            ),
            ("pack_f32", r#"pack [] ["f32"] "#),
            ("generic_4_fill", "generic [4] [] fill"),
            ("slow_memcpy", "slow_memcpy [] [] "),
        ] {
            let text = format!("a_dispatch_1_b$async_dispatch_3_{summary}");
            let name = DispatchName::parse(&text).unwrap();
            let ranges = Vec::from_iter(name.loop_ranges.iter().map(|it| it.unwrap_or(0)));
            let (operation, types, suffix) = (name.operation, name.element_types, name.suffix);
            assert_eq!(
                format!("{operation} {ranges:?} {types:?} {suffix}"),
                expected
            );
        }
        for name in ["main_dispatch_3", "matmul_2x3x5_f32", "a_dispatch_b_sum"] {
            assert_eq!(DispatchName::parse(name), None, "{name}");
        }
    }
}
