//! The work that a dispatch function's name gives away.

use crate::DispatchName;

/// What the main operation of a dispatch does in one call. Operations fused with it are left out.
///
/// ```
/// use halmark_iree::DispatchWork;
///
/// let work = DispatchWork::from_name("main_dispatch_0_matmul_8x16x24_f32");
/// assert_eq!(work.flops, Some(2 * 8 * 16 * 24));
/// assert_eq!(work.bytes, Some(4 * (8 * 24 + 24 * 16 + 8 * 16)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchWork {
    /// Floating-point multiplications and additions.
    pub flops: Option<u64>,
    /// The size of its two operands and its result.
    pub bytes: Option<u64>,
}

impl DispatchWork {
    /// Reads a name that `iree-compile` gave. Whatever does not follow from it is `None`.
    ///
    /// Only static matrix products are known. A `conv` is not: poolings get the same names.
    pub fn from_name(name: &str) -> Self {
        Operation::parse(name).map_or_else(Self::default, |operation| Self {
            flops: operation.flops(),
            bytes: operation.bytes(),
        })
    }
}

struct Operation<'a> {
    kind: &'a str,
    loops: Vec<u64>,
    /// Of the two operands and the result.
    elements: [Element; 3],
}

#[derive(Clone, Copy)]
struct Element {
    is_float: bool,
    bytes: u64,
}

impl<'a> Operation<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let name = DispatchName::parse(name).filter(|name| name.suffix.is_empty())?;
        let elements: Option<Vec<_>> = name.element_types.into_iter().map(Element::parse).collect();
        Some(Self {
            kind: name.operation,
            loops: name.loop_ranges.into_iter().collect::<Option<_>>()?,
            elements: match elements?[..] {
                [all] => [all; 3],
                [left, right, result] => [left, right, result],
                _ => return None,
            },
        })
    }

    fn flops(&self) -> Option<u64> {
        let multiplies_and_adds = matches!(
            (self.kind, self.loops.len()),
            ("matvec" | "vecmat", 2)
                | ("matmul" | "batch_matvec" | "batch_vecmat", 3)
                | ("batch_matmul", 4)
                | ("matmul_like" | "matvec_like", _)
        );
        if !multiplies_and_adds || !self.elements[2].is_float {
            return None;
        }
        (self.loops.iter()).try_fold(2, |product: u64, &range| product.checked_mul(range))
    }

    /// An operand of a batch may be a broadcast, and the `_like` kinds index theirs in any way.
    fn bytes(&self) -> Option<u64> {
        let (m, n, k) = match (self.kind, &self.loops[..]) {
            ("matmul", &[m, n, k]) => (m, n, k),
            ("matvec", &[m, k]) => (m, 1, k),
            ("vecmat", &[n, k]) => (1, n, k),
            _ => return None,
        };
        let mut matrices = [(m, k), (k, n), (m, n)].into_iter().zip(self.elements);
        matrices.try_fold(0, |sum: u64, ((rows, columns), element)| {
            sum.checked_add(rows.checked_mul(columns)?.checked_mul(element.bytes)?)
        })
    }
}

impl Element {
    fn parse(name: &str) -> Option<Self> {
        let bytes = match name {
            "i8" => 1,
            "i16" | "f16" | "bf16" => 2,
            "i32" | "f32" => 4,
            "i64" | "f64" => 8,
            _ => return None,
        };
        let is_float = !name.starts_with('i');
        Some(Self { is_float, bytes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_only_what_follows_from_it() {
        for (summary, flops, bytes) in [
            ("matmul_2x3x5_f16xf16xf32", Some(60), Some(20 + 30 + 24)),
            ("matmul_2x3x5_i8xi8xi32", None, Some(10 + 15 + 24)),
            ("matvec_2x5_f16xf32xf64", Some(20), Some(20 + 20 + 16)),
            ("vecmat_2x5_f16xf32xf64", Some(20), Some(10 + 40 + 16)),
            ("batch_matmul_7x2x3x5_f32", Some(420), None),
            ("matmul_like_7x2x3x5_bf16", Some(420), None),
            ("matmul_Dx3x5_f32", None, None),
            ("matmul_2x3_f32", None, None),
            ("matmul_2x3x5_f32_pack", None, None),
            ("matmul_2x3x5_i4xi4xi32", None, None),
            ("matmul_4294967296x4294967296x4294967296_f32", None, None),
            ("conv_10x12x7x3x3x5_f32", None, None),
            ("reduction_2x3x5_f32", None, None),
            ("", None, None),
        ] {
            let work = DispatchWork::from_name(&format!("a_dispatch_b$async_dispatch_3_{summary}"));
            assert_eq!((work.flops, work.bytes), (flops, bytes), "{summary}");
        }
        assert_eq!(DispatchWork::from_name("matmul_2x3x5_f32").flops, None);
    }
}
