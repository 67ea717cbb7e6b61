//! What is too large or too deep is refused with its limit, and what is just within it loads.

use halmark_shader::{Problem, Shader, SourceFile};

fn shader(top: &str, body: &str) -> Result<Shader, Problem> {
    let text = format!("{top}\n@compute @workgroup_size(1) fn main() {{ var x = 1u; {body} }}");
    Shader::parse(
        &SourceFile::new("k.wgsl", text.into()).unwrap(),
        &Default::default(),
    )
}

fn numbered(count: usize, item: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| item(index, index + 1)).collect()
}

#[track_caller]
fn assert_refused(result: Result<Shader, Problem>, expected: &str) {
    let problem = result.expect_err(expected).to_string();
    assert!(problem.contains(expected), "{problem}");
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
fn only_the_neighbourhood_of_a_mistake_in_a_long_line_is_shown() {
    let padding = "/*é*/".repeat(10_000);
    let problem = shader(&format!("{padding}?{padding}"), "").unwrap_err();
    let near = "/*é*/".repeat(20);
    let expected = format!(
        "\n  1 | {near}?{}\n    | {:100}^",
        &near[..near.len() - 1],
        ""
    );
    assert!(problem.to_string().starts_with("k.wgsl:1:50001: "));
    assert!(problem.to_string().ends_with(&expected), "{problem}");
}
