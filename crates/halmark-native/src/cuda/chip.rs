//! What follows from a chip's name, such as `sm_90` or `gfx942`.

fn capability(chip: &str) -> Option<u32> {
    chip.strip_prefix("sm_")?.parse().ok()
}

/// The compiler's flag for the chip, or for the nearest older one that it knows, whose PTX runs too.
pub(super) fn target_flag(chip: &str) -> String {
    let known = match capability(chip) {
        None => return format!("--iree-rocm-target={chip}"),
        Some(exact @ (75 | 86 | 89)) => exact,
        Some(120..) => 120,
        Some(80..) => 80,
        Some(70..) => 70,
        Some(_) => 60,
    };
    format!("--iree-cuda-target=sm_{known}")
}

/// The `f32` operations that one multiprocessor is rated for in a clock. For RDNA, HIP counts a pair
/// of compute units as one.
pub(super) fn flops_per_clock(chip: &str) -> u64 {
    match (
        capability(chip),
        chip.strip_prefix("gfx").unwrap_or_default(),
    ) {
        (Some(60 | 70..=80), _) | (None, "900" | "906") => 128,
        (None, number) if number.starts_with('1') && !number.starts_with("10") => 512,
        _ => 256,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rated_arithmetic_agrees_with_the_data_sheets() {
        for (chip, multiprocessors, gigahertz, teraflops) in [
            ("sm_75", 40.0, 1.59, 8.1),
            ("sm_80", 108.0, 1.41, 19.5),
            ("sm_89", 128.0, 2.52, 82.6),
            ("sm_90", 132.0, 1.98, 67.0),
            ("gfx906", 60.0, 1.725, 13.3),
            ("gfx942", 304.0, 2.1, 163.4),
            ("gfx1030", 40.0, 2.25, 23.0),
            ("gfx1100", 48.0, 2.5, 61.4),
        ] {
            let rated = flops_per_clock(chip) as f64 * multiprocessors * gigahertz / 1000.0;
            assert!((rated / teraflops - 1.0).abs() < 0.01, "{chip}: {rated}");
        }
    }

    #[test]
    fn a_chip_that_the_compiler_lacks_gets_an_older_target() {
        let flags = ["sm_61", "sm_86", "sm_90", "sm_121"].map(target_flag);
        assert_eq!(
            flags,
            [60, 86, 80, 120].map(|it| format!("--iree-cuda-target=sm_{it}"))
        );
    }
}
