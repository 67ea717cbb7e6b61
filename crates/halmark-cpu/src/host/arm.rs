//! The names of Arm processors, which Linux gives only as numbers.

/// A part's number and name.
type Part = (u32, &'static str);

/// Each maker's number and name, and its parts.
#[rustfmt::skip]
const MAKERS: &[(u32, &str, &[Part])] = &[
    (0x41, "Arm", &[
        (0xd03, "Cortex-A53"), (0xd04, "Cortex-A35"), (0xd05, "Cortex-A55"), (0xd07, "Cortex-A57"),
        (0xd08, "Cortex-A72"), (0xd09, "Cortex-A73"), (0xd0a, "Cortex-A75"), (0xd0b, "Cortex-A76"),
        (0xd0c, "Neoverse-N1"), (0xd0d, "Cortex-A77"), (0xd40, "Neoverse-V1"), (0xd41, "Cortex-A78"),
        (0xd42, "Cortex-A78AE"), (0xd44, "Cortex-X1"), (0xd46, "Cortex-A510"), (0xd47, "Cortex-A710"),
        (0xd48, "Cortex-X2"), (0xd49, "Neoverse-N2"), (0xd4b, "Cortex-A78C"), (0xd4d, "Cortex-A715"),
        (0xd4e, "Cortex-X3"), (0xd4f, "Neoverse-V2"), (0xd80, "Cortex-A520"), (0xd81, "Cortex-A720"),
        (0xd82, "Cortex-X4"), (0xd84, "Neoverse-V3"), (0xd85, "Cortex-X925"), (0xd87, "Cortex-A725"),
        (0xd8e, "Neoverse-N3"),
    ]),
    (0x46, "Fujitsu", &[(0x001, "A64FX")]),
    (0x48, "HiSilicon", &[(0xd01, "TaiShan-v110")]),
    (0x4e, "NVIDIA", &[(0x004, "Carmel")]),
    (0x51, "Qualcomm", &[(0x001, "Oryon")]),
    (0x61, "Apple", &[
        (0x022, "M1"), (0x023, "M1"), (0x024, "M1 Pro"), (0x025, "M1 Pro"), (0x028, "M1 Max"), (0x029, "M1 Max"),
        (0x032, "M2"), (0x033, "M2"), (0x034, "M2 Pro"), (0x035, "M2 Pro"), (0x038, "M2 Max"), (0x039, "M2 Max"),
    ]),
    (0xc0, "Ampere", &[(0xac3, "AmpereOne"), (0xac4, "AmpereOne A")]),
];

/// Each kind of core in the text of `/proc/cpuinfo`. One that has no name here keeps its numbers.
pub(super) fn model_name(cpuinfo: &str) -> Option<String> {
    let values = |key: &'static str| {
        cpuinfo
            .lines()
            .filter_map(move |it| Some(it.strip_prefix(key)?.split_once(':')?.1.trim()))
    };
    let numbers = |key| {
        values(key).filter_map(|it| u32::from_str_radix(it.trim_start_matches("0x"), 16).ok())
    };
    let mut names = Vec::from_iter(numbers("CPU implementer").zip(numbers("CPU part")).map(
        |(maker, part)| match MAKERS.iter().find(|it| it.0 == maker) {
            Some((_, maker, parts)) => match parts.iter().find(|it| it.0 == part) {
                Some((_, name)) => format!("{maker} {name}"),
                None => format!("{maker} part {part:#05x}"),
            },
            None => format!("Implementer {maker:#04x} part {part:#05x}"),
        },
    ));
    names.sort();
    names.dedup();
    (!names.is_empty())
        .then(|| names.join(" + "))
        .or_else(|| values("model name").next().map(Into::into))
}

#[cfg(test)]
mod tests {
    #[test]
    fn different_processors_get_different_names() {
        for (cores, name) in [
            (&[(0x41, 0xd40); 2][..], "Arm Neoverse-V1"),
            (&[(0x61, 0x022), (0x61, 0x023)], "Apple M1"),
            (
                &[(0x41, 0xd0b), (0x41, 0xd05), (0x41, 0xd0b)],
                "Arm Cortex-A55 + Arm Cortex-A76",
            ),
            (
                &[(0x41, 0xfff), (0x7, 0x1)],
                "Arm part 0xfff + Implementer 0x07 part 0x001",
            ),
        ] {
            let core = |(maker, part): &(u32, u32)| {
                format!(
                    "model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: {maker:#x}\nCPU part\t: {part:#x}\n\n"
                )
            };
            assert_eq!(
                super::model_name(&String::from_iter(cores.iter().map(core))).unwrap(),
                name
            );
        }
    }
}
