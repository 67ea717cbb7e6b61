//! What IREE's names for kernels prove.

use halmark_compile::Work;
use halmark_iree::{DispatchName, DispatchWork};

const PRODUCTS: [&str; 4] = ["matmul", "matvec", "vecmat", "mmt4d"];
const MOVES: [&str; 6] = [
    "transpose",
    "slow_memcpy",
    "pack",
    "unpack",
    "set_encoding",
    "unset_encoding",
];

/// The work of one launch of an IREE kernel, as far as its name proves it.
///
/// Pools are named as convolutions are, so a convolution is known only by having more loops than
/// a pool can have in a program whose first input is of `input_shape`.
pub fn work_in_name(kernel: &str, input_shape: &[usize]) -> Option<Work> {
    let mut work = Work::default();
    let Some(name) = DispatchName::parse(kernel) else {
        work.is_layout_change = true;
        return kernel.starts_with("_encoding_").then_some(work);
    };
    let ranges: Option<Vec<u64>> = name.loop_ranges.iter().copied().collect();
    let ranges = ranges.unwrap_or_default();
    // A pool has a loop for each axis of its input, and one more for each that is spatial.
    let loops = ranges.iter().filter(|&&range| range > 1).count();
    let is_beyond_a_pool = matches!(input_shape, [batch, _, _, ..]
        if loops > 2 * input_shape.len().max(4) - 2 - usize::from(*batch == 1));
    let kind = name.operation.trim_start_matches("batch_");
    work.is_contraction = PRODUCTS.contains(&kind.trim_end_matches("_like"))
        || (kind.starts_with("conv") && is_beyond_a_pool);
    work.is_layout_change = MOVES.contains(&kind);
    if work.is_contraction && !ranges.is_empty() {
        work.flops = ranges.into_iter().try_fold(2, u64::checked_mul);
    }
    work.bytes = DispatchWork::from_name(kernel).bytes;
    work.element = name.element_types.first().copied().unwrap_or("").into();
    Some(work)
}

pub(crate) fn is_dynamic(kernel: &str) -> bool {
    DispatchName::parse(kernel).is_some_and(|it| it.loop_ranges.contains(&None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_only_the_work_that_it_proves() {
        let (one, two) = (&[1, 3, 8, 8][..], &[2, 3, 8, 8][..]);
        for (summary, input, flops) in [
            ("matmul_2x3x5_i8xi8xi32", one, Some(60)),
            ("batch_matmul_7x2x3x5_f32", &[], Some(420)),
            ("matmul_like_Dx3x5_f32", one, None),
            ("conv_4x6x6x5x3x3_f32", one, Some(12960)),
            ("conv_2x4x6x6x5x3x3_f32", two, Some(25920)),
            // These may be pools.
            ("conv_4x6x6x3x3_f32", one, None),
            ("conv_2x4x6x6x3x3_f32", two, None),
            ("conv_4x6x6x5x3x3_f32", &[1, 64], None),
            ("conv_4x6x6x3x3_f32", &[1, 80, 100], None),
            ("reduction_2x3x5_f32", one, None),
        ] {
            let work = work_in_name(&format!("main_dispatch_1_{summary}"), input);
            assert_eq!(work.unwrap().flops, flops, "{summary}");
        }
        assert_eq!(work_in_name("matmul_2x3x5_f32", one), None);
    }
}
