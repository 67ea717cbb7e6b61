//! What is too large or too deep is refused with its limit, and what is just within it loads.

use crate::support::{OPS, PIPELINE, assert_refused, open};

fn numbered(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

#[test]
fn tables_have_limits() {
    let nested = format!("{{ {}a = ", "a.".repeat(70)).repeat(70) + "1" + &"}".repeat(70);
    assert_refused(open(&format!("a = {nested}"), ""), "limit of 80 levels");
    let dims = numbered(10_001, |a, _| format!("dims.d{a} = 1\n"));
    assert_refused(
        open(&dims, ""),
        "m.toml:10001:6: the table is past the limit of 10000 keys",
    );
}

#[test]
fn checking_stops_after_a_hundred_mistakes() {
    let steps = numbered(5000, |a, _| format!("{{ clear = 'b{a}' }},"));
    let manifest = format!("format = 1\nfunctions.main.steps = [{steps}]");
    assert_refused(
        open(&manifest, ""),
        "found 100 mistakes, and looked no further",
    );
}

#[test]
fn a_loop_cannot_multiply_kernels_or_uniforms_without_end() {
    let manifest = |trips: u32, step: &str| {
        format!(
            "format = 1\nkernels.k = {{ source = 'ops.wgsl', workgroups = [1] }}
            functions.main.steps = [{{ repeat = {trips}, index = 'i', steps = [{step}] }}]"
        )
    };
    let entry = "@compute @workgroup_size(1) fn k()";
    let step = "{ kernel = 'k', overrides = { A = 'i' } }";
    let shader = format!("override A = 0; {entry} {{}}");
    assert_refused(
        open(&manifest(10_001, step), &shader),
        "limit of 10000 combinations",
    );
    let twice = format!("{step}, {step}");
    assert_refused(
        open(&manifest(600_000, &twice), &shader),
        "limit of 1000000 steps",
    );

    let step = "{ kernel = 'k', bind = { p = { a = 'i' } } }";
    let shader = format!(
        "struct P {{ @size(1048576) a: u32 }} @group(0) @binding(0) var<uniform> p: P;
        {entry} {{ let a = p.a; }}"
    );
    assert_refused(open(&manifest(1000, step), &shader), "limit of 256 MiB");
}

#[test]
fn a_source_must_be_a_regular_file() {
    let manifest = PIPELINE.replace("ops.wgsl", "..");
    assert_refused(open(&manifest, OPS), "it is not a regular file");
}

#[test]
fn initial_values_have_a_limit_together_and_no_table_is_taken_for_zeros() {
    let with = |count, size, init| {
        let buffer =
            |a, _| format!("buffers.b{a} = {{ type = 'f32', shape = [{size}], init = {init} }}\n");
        let steps = "functions.main.steps = [{ clear = 'b0' }]";
        open(
            &format!("format = 1\n{}{steps}", numbered(count, buffer)),
            "",
        )
    };
    assert_refused(
        with(5, 1 << 28, "0"),
        "together are past the limit of 4 GiB",
    );
    assert_refused(with(1, 1, "{ expr = { a = 1 } }"), "has fields only if");
}
