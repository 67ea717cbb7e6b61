use crate::support::{OPS, PIPELINE, assert_refused, open};

#[test]
fn all_mistakes_come_together() {
    let mut text = PIPELINE.to_owned();
    for (right, wrong) in [
        ("tmp = { type = \"f32\"", "tmp = { type = \"vec4f\""),
        (
            "y   = { type = \"f32\", shape = [\"n\"]",
            "y   = { type = \"f32\", shape = [\"n / 2\"]",
        ),
        ("(n, WG)", "(n, WGS)"),
        ("flops", "flop"),
        ("\"8 * n\"", "\"8 * (n\""),
        ("outputs = [\"y\"]", "outputs = [\"z\"]"),
        ("src = \"x\"", "scr = \"x\""),
        ("gain = 1.0", "gian = 1.0"),
        ("  ] },\n", "  ] },\n  { copy = \"x\", to = \"y\" },\n"),
    ] {
        text = text.replace(right, wrong);
    }
    insta::assert_snapshot!(open(&text, OPS).unwrap_err());
}

/// Each mistake is reported once, with no echo.
#[test]
fn one_mistake_in_a_manifest() {
    let report = [
        ("format = 1", "format = 2"),
        ("format = 1", ""),
        ("n = 65536", "n = 65536 1"),
        ("n = 65536", "n = 1.5"),
        ("n = 65536", "n = 32"),
        (
            "x   = { type = \"f32\", shape = [\"n\"]",
            "x = { type = \"f32\", shape = [\"WG\"]",
        ),
        (
            "x   = { type = \"f32\", shape = [\"n\"]",
            "x = { type = \"f32\", shape = [\"n - n\"]",
        ),
        ("entry = \"smooth_\"", ""),
        ("workgroups", "workgroup"),
        ("workgroups = [", "workgroups = [1, 1, 1, "),
        ("N = \"n\", ", ""),
        ("WG = 64", "WG = 64.5"),
        ("WG = 64", "WG = 64, UNROLL = 2"),
        ("[32, 64,", "[32, 32,"),
        ("inputs = [\"x\"]", "inputs = [\"x\", \"x\"]"),
        ("src = \"x\", ", ""),
        ("src = \"x\"", "src = \"x\", total = \"y\""),
        ("repeat = 3", "repeat = 0"),
        ("repeat = 3", "repeat = \"1 << 40\", index = \"i\""),
        ("repeat = 3", "repeat = 3, index = \"n\""),
        ("repeat = 3", "repaet = 3"),
        ("to = \"tmp\"", "to = \"y\""),
    ]
    .map(|(right, wrong)| open(&PIPELINE.replace(right, wrong), OPS).unwrap_err());
    assert!(
        report.iter().all(|it| it.starts_with("m.toml:")),
        "{report:#?}"
    );
    insta::assert_snapshot!(report.join("\n\n"));
}

#[test]
fn one_mistake_in_a_shader() {
    let with_use = |declaration: &str| {
        let declared = format!("@group(2) @binding(0) var extra: {declaration};\n{OPS}");
        declared.replace("    window[0] =", "    _ = extra; window[0] =")
    };
    let report = [
        OPS.replace("src[id.x]", "source[id.x]"),
        OPS.replace("window[0] = src[id.x]", "src[0] = 1.0"),
        format!("#include \"common.wgsl\"\n{OPS}"),
        format!("#define WG 4\n{OPS}"),
        format!(
            "#import maths::noise\n{}",
            OPS.replace("src[id.x]", "noise()")
        ),
        with_use("texture_multisampled_2d<f32>"),
        with_use("sampler"),
    ]
    .map(|shader| open(PIPELINE, &shader).unwrap_err());
    insta::assert_snapshot!(report.join("\n\n"));
}

#[test]
fn files_that_are_not_what_they_should_be() {
    assert_refused(
        open(&PIPELINE.replace("ops.wgsl", "gone.wgsl"), OPS),
        "m.toml:12:10: cannot read gone.wgsl",
    );
    assert_refused(
        open("[package]\nname = 'x'", ""),
        "begins with `format = 1`",
    );
    assert_refused(open("format = 1", ""), "has no function");
    assert_refused(
        open(&format!("a = {}", "[".repeat(100_000)), ""),
        "invalid TOML",
    );
    assert_refused(
        open("format = 1\n\"\\u001b[2J\" = 1", ""),
        "unknown key `\\u{1b}[2J`",
    );
}
