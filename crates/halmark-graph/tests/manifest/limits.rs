//! What is too large or too deep is refused with its limit, and what is just within it loads.

use crate::support::{Folder, OPS, PIPELINE, assert_refused, open};
use halmark_graph::manifest::Shader;

fn shader(top: &str, body: &str) -> Result<Shader, String> {
    let folder = Folder::new();
    let text = format!("{top}\n@compute @workgroup_size(1) fn main() {{ var x = 1u; {body} }}");
    Shader::open(folder.write("k.wgsl", text)).map_err(|error| folder.show(error))
}

fn numbered(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

#[test]
fn chains_in_a_shader_end_at_a_limit_and_not_at_the_stack() {
    let expressions: [fn(usize) -> String; 4] = [
        |count| format!("x = {}x;", "x + ".repeat(count)),
        |count| format!("x = {}x;", "~".repeat(count)),
        |count| format!("x = vec2(x){}.x;", ".yx".repeat(count)),
        |count| format!("x = min(x{0}, 1){0};", " + x".repeat(count / 2)),
    ];
    for body in expressions {
        shader("", &body(4000)).unwrap();
        assert_refused(shader("", &body(4100)), "limit of 4096 chained operators");
    }
    let branches = |count| format!("if x == 0 {{}} {}", "else if x == 1 {} ".repeat(count));
    shader("", &branches(1024).repeat(2)).unwrap();
    assert_refused(shader("", &branches(1025)), "limit of 1024 `else if`s");

    let calls = |count| {
        numbered(count, |a, b| format!("fn f{a}() {{ f{b}(); }}")) + &format!("fn f{count}() {{}}")
    };
    shader(&calls(4094), "").unwrap();
    assert_refused(shader(&calls(4095), ""), "limit of 4096 module-scope");

    let types =
        |count| numbered(count, |a, b| format!("struct T{b} {{ a: T{a} }}")) + "alias T0 = u32;";
    shader(&types(64), "").unwrap();
    assert_refused(shader(&types(65), ""), "limit of 64 levels");
}

#[test]
fn a_long_table_is_no_chain() {
    let table = format!("const T = array({});", "-1.0 / 3.0 + 1, ".repeat(2000));
    shader(&table, &"x = x + 1;".repeat(5000)).unwrap();
}

#[test]
fn a_giant_array_must_be_in_a_buffer() {
    let array = "array<u32, 500000000>";
    let buffer = format!("@group(0) @binding(0) var<storage> a: {array};");
    shader(&buffer, "x = a[x];").unwrap();
    for (top, body) in [
        (buffer, "let copy = a;".to_owned()),
        (format!("var<private> a: {array};"), String::new()),
        (String::new(), format!("var a: {array};")),
        (format!("const a = {array}();"), "x = a[x];".into()),
    ] {
        assert_refused(
            shader(&top, &body),
            "2000000000 bytes, past the limit of 1048576",
        );
    }
}

#[test]
fn many_abstract_constants_keep_their_types() {
    let top = numbered(1000, |a, _| format!("const A{a} = 1 + {a};"))
        + "const T = (array(1, 2)); const V = vec2(1, 2); const F = T[0] * 0.5;";
    let shader = shader(&top, "").unwrap();
    let types = Vec::from_iter(shader.parameters().iter().map(|it| it.wgsl_type()));
    assert_eq!(types[999..], ["AbstractInt", "AbstractFloat"]);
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
