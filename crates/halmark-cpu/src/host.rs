//! What the host's processor is, and what it can do.

#[cfg(any(test, not(target_arch = "x86_64")))]
mod arm;

use std::sync::OnceLock;

/// Whether the host can run code that was compiled with a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureSupport {
    /// The processor has it, and the operating system has enabled it.
    Present,
    /// Code that uses it would crash.
    Absent,
    /// It is not among the features that we look for.
    Unknown,
}

/// Whether the host has a feature, named as LLVM does but without the `+`: `avx2`, `dotprod`.
///
/// Only features that a compiler picks for ordinary computation are looked for. Others, such as
/// `pku`, `rdseed` or `aes`, are [`Unknown`](FeatureSupport::Unknown): a CPU model implies them and
/// virtual machines often hide them, yet no kernel needs them.
pub fn feature_support(name: &str) -> FeatureSupport {
    match features().iter().find(|feature| feature.name == name) {
        Some(feature) if feature.present => FeatureSupport::Present,
        Some(_) => FeatureSupport::Absent,
        None => FeatureSupport::Unknown,
    }
}

struct Feature {
    name: &'static str,
    /// Its place in the first word of the processor data that kernels are given.
    kernel_bit: Option<u32>,
    present: bool,
}

fn features() -> &'static [Feature] {
    static FEATURES: OnceLock<Vec<Feature>> = OnceLock::new();
    FEATURES.get_or_init(|| {
        let describe = |(name, kernel_bit, present)| Feature {
            name,
            kernel_bit,
            present,
        };
        processor::detect().into_iter().map(describe).collect()
    })
}

fn present_features() -> impl Iterator<Item = &'static Feature> {
    features().iter().filter(|feature| feature.present)
}

pub(crate) fn feature_names() -> Vec<String> {
    present_features()
        .map(|feature| feature.name.to_owned())
        .collect()
}

/// The feature bits by which microkernels choose their code.
pub(crate) fn processor_word() -> u64 {
    present_features()
        .filter_map(|feature| feature.kernel_bit)
        .fold(0, |word, bit| word | 1 << bit)
}

pub(crate) fn model_name() -> String {
    processor::model_name()
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| format!("{} processor", std::env::consts::ARCH))
}

type Detected = Vec<(&'static str, Option<u32>, bool)>;

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod processor {
    use std::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};

    const EXTENDED: u32 = 0x8000_0000;

    /// The four registers of a leaf, or zeros if the processor does not have it.
    fn cpuid(leaf: u32, subleaf: u32) -> [u32; 4] {
        if __cpuid(leaf & EXTENDED).eax < leaf {
            return [0; 4];
        }
        let result = __cpuid_count(leaf, subleaf);
        [result.eax, result.ebx, result.ecx, result.edx]
    }

    pub(super) fn detect() -> super::Detected {
        let bit = |register: u32, index: u32| register >> index & 1 != 0;
        let [_, _, c1, d1] = cpuid(1, 0);
        let [last_subleaf, b7, c7, d7] = cpuid(7, 0);
        let [a71, _, _, d71] = if last_subleaf > 0 {
            cpuid(7, 1)
        } else {
            [0; 4]
        };
        let [_, _, extended, _] = cpuid(EXTENDED + 1, 0);

        // The registers that the operating system saves.
        let saved = if bit(c1, 27) {
            // SAFETY: Bit 27 says that it has enabled this instruction.
            unsafe { _xgetbv(0) }
        } else {
            0
        } as u32;
        let avx = is_x86_feature_detected!("avx");
        let avx512 = is_x86_feature_detected!("avx512f");
        let amx = bit(saved, 17) && bit(saved, 18);
        let apx = bit(saved, 19) && bit(d71, 21);
        let has_avx10 = avx512 && bit(d71, 19);
        let avx10 = if has_avx10 {
            cpuid(0x24, 0)[1] & 0xff
        } else {
            0
        };

        vec![
            ("cmov", None, bit(d1, 15)),
            ("mmx", None, bit(d1, 23)),
            ("sse", None, bit(d1, 25)),
            ("sse2", None, bit(d1, 26)),
            ("sse3", Some(0), bit(c1, 0)),
            ("ssse3", Some(1), bit(c1, 9)),
            ("sse4.1", Some(2), bit(c1, 19)),
            ("sse4.2", Some(3), bit(c1, 20)),
            ("sse4a", Some(4), bit(extended, 6)),
            ("crc32", None, bit(c1, 20)),
            ("cx16", None, bit(c1, 13)),
            ("movbe", None, bit(c1, 22)),
            ("popcnt", None, bit(c1, 23)),
            ("sahf", None, bit(extended, 0)),
            ("lzcnt", None, bit(extended, 5)),
            ("tbm", None, bit(extended, 21)),
            ("bmi", None, bit(b7, 3)),
            ("bmi2", None, bit(b7, 8)),
            ("gfni", None, bit(c7, 8)),
            ("avx", Some(10), avx),
            ("fma", Some(11), avx && bit(c1, 12)),
            ("fma4", Some(12), avx && bit(extended, 16)),
            ("xop", Some(13), avx && bit(extended, 11)),
            ("f16c", Some(14), avx && bit(c1, 29)),
            ("avx2", Some(15), avx && bit(b7, 5)),
            ("avxvnni", None, avx && bit(a71, 4)),
            ("avxifma", None, avx && bit(a71, 23)),
            ("avxvnniint8", None, avx && bit(d71, 4)),
            ("avxneconvert", None, avx && bit(d71, 5)),
            ("avxvnniint16", None, avx && bit(d71, 10)),
            ("avx512f", Some(20), avx512),
            ("avx512cd", Some(21), avx512 && bit(b7, 28)),
            ("avx512vl", Some(22), avx512 && bit(b7, 31)),
            ("avx512dq", Some(23), avx512 && bit(b7, 17)),
            ("avx512bw", Some(24), avx512 && bit(b7, 30)),
            ("avx512ifma", Some(25), avx512 && bit(b7, 21)),
            ("avx512vbmi", Some(26), avx512 && bit(c7, 1)),
            ("avx512vpopcntdq", Some(27), avx512 && bit(c7, 14)),
            ("avx512vnni", Some(28), avx512 && bit(c7, 11)),
            ("avx512vbmi2", Some(29), avx512 && bit(c7, 6)),
            ("avx512bitalg", Some(30), avx512 && bit(c7, 12)),
            ("avx512bf16", Some(31), avx512 && bit(a71, 5)),
            ("avx512fp16", Some(32), avx512 && bit(d7, 23)),
            ("avx10.1", None, avx10 >= 1),
            ("avx10.2", None, avx10 >= 2),
            ("amx-tile", Some(50), amx && bit(d7, 24)),
            ("amx-int8", Some(51), amx && bit(d7, 25)),
            ("amx-bf16", Some(52), amx && bit(d7, 22)),
            ("amx-fp16", None, amx && bit(a71, 21)),
            ("egpr", None, apx),
            ("ndd", None, apx),
            ("push2pop2", None, apx),
        ]
    }

    pub(super) fn model_name() -> Option<String> {
        let bytes: Vec<u8> = (2..=4)
            .flat_map(|leaf| cpuid(EXTENDED + leaf, 0))
            .flat_map(u32::to_le_bytes)
            .take_while(|&byte| byte != 0)
            .collect();
        Some(String::from_utf8(bytes).ok()?.trim().to_owned())
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod processor {
    #[cfg(target_arch = "aarch64")]
    pub(super) fn detect() -> super::Detected {
        use std::arch::is_aarch64_feature_detected as has;
        // The standard library cannot ask for SME yet.
        let [sme, sme2] = cfg_select! {
            target_os = "linux" => { [23, 37].map(|bit| rustix::param::linux_hwcap().1 >> bit & 1 != 0) }
            _ => { ["SME", "SME2"].map(|it| sysctl(&format!("hw.optional.arm.FEAT_{it}")).as_deref() == Some("1")) }
        };
        vec![
            ("neon", None, has!("neon")),
            ("fp-armv8", Some(0), has!("fp")),
            ("lse", Some(1), has!("lse")),
            ("crc", None, has!("crc")),
            ("rdm", None, has!("rdm")),
            ("rcpc", None, has!("rcpc")),
            ("complxnum", None, has!("fcma")),
            ("fptoint", None, has!("frintts")),
            ("fullfp16", Some(10), has!("fp16")),
            ("fp16fml", Some(11), has!("fhm")),
            ("dotprod", Some(12), has!("dotprod")),
            ("i8mm", Some(13), has!("i8mm")),
            ("bf16", Some(14), has!("bf16")),
            ("sve", Some(20), has!("sve")),
            ("sve2", Some(21), has!("sve2")),
            ("sve2-bitperm", Some(23), has!("sve2-bitperm")),
            ("f32mm", Some(24), has!("f32mm")),
            ("f64mm", Some(25), has!("f64mm")),
            ("sme", Some(30), sme),
            ("sme2", Some(31), sme2),
        ]
    }

    #[cfg(not(target_arch = "aarch64"))]
    pub(super) fn detect() -> super::Detected {
        Vec::new()
    }

    pub(super) fn model_name() -> Option<String> {
        match std::fs::read_to_string("/proc/cpuinfo") {
            Ok(text) => super::arm::model_name(&text),
            Err(_) => sysctl("machdep.cpu.brand_string"),
        }
    }

    fn sysctl(name: &str) -> Option<String> {
        let output = std::process::Command::new("/usr/sbin/sysctl")
            .args(["-n", name])
            .output()
            .ok()?;
        Some(String::from_utf8(output.stdout).ok()?.trim().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_that_no_kernel_needs_are_unknown() {
        for name in ["pku", "aes", "", "+avx2"] {
            assert_eq!(feature_support(name), FeatureSupport::Unknown);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn detection_agrees_with_the_standard_library() {
        macro_rules! check {
            ($($name:tt)*) => {$(
                let expected = match is_x86_feature_detected!($name) {
                    true => FeatureSupport::Present,
                    false => FeatureSupport::Absent,
                };
                assert_eq!(feature_support($name), expected, $name);
            )*};
        }
        check!("sse2" "sse3" "ssse3" "sse4.1" "sse4.2" "sse4a" "popcnt" "lzcnt" "movbe" "tbm");
        check!("bmi2" "gfni" "fma" "f16c" "avx2" "avxvnni" "avxifma" "avxvnniint8" "avx512cd");
        check!("avx512vl" "avx512dq" "avx512bw" "avx512ifma" "avx512vbmi" "avx512vpopcntdq");
        check!("avx512vnni" "avx512vbmi2" "avx512bitalg" "avx512bf16" "avx512fp16");
        let avx2_bit = processor_word() >> 15 & 1 != 0;
        assert_eq!(avx2_bit, is_x86_feature_detected!("avx2"));
    }
}
