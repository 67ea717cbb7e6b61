use crate::support::{assert_refused, graph, launches};
use halmark_launch::Argument;

/// Binds `value` to a variable, beside a buffer `x` of `words` u32s.
fn bind(space: &str, ty: &str, value: &str, words: u32) -> Result<Argument, String> {
    let shader = format!(
        "enable f16; const COUNT = 1;
         struct Inner {{ a: u32, v: vec3u }}
         struct Outer {{ first: i32, inner: Inner, last: u32 }}
         struct Packed {{ v: vec3u, w: u32 }}
         struct Named {{ expr: u32 }}
         struct List {{ count: atomic<u32>, items: array<vec2f> }}
         @group(0) @binding(0) var<{space}> u: {ty};
         @compute @workgroup_size(1) fn k() {{ _ = &u; }}"
    );
    let manifest = format!(
        "format = 1
         dims.n = 7
         buffers.x = {{ type = 'u32', shape = [{words}] }}
         kernels.k = {{ source = 'ops.wgsl', workgroups = [1], constants = {{ COUNT = 2 }} }}
         functions.main.steps = [{{ kernel = 'k', bind = {{ u = {value} }} }}]"
    );
    Ok(launches(&graph(&manifest, &shader)?)[0].arguments()[0].clone())
}

#[test]
fn values_are_laid_out_by_reflection() {
    let [one, two] = [1f32, 2.0].map(f32::to_bits);
    let cases: &[(&str, &str, &[u32])] = &[
        ("u32", "4294967295", &[u32::MAX]),
        ("i32", "{ expr = '-n' }", &[-7i32 as u32]),
        ("f32", "2", &[two]),
        ("vec2f", "[1.0, 'n - 5']", &[one, two]),
        ("vec2<f16>", "[1, -2.0]", &[0xc000_3c00]),
        ("vec3u", "[1, 2, { expr = 'n' }]", &[1, 2, 7]),
        ("Packed", "{ w = 4, v = [1, 2, 3] }", &[1, 2, 3, 4]),
        ("Named", "{ expr = 'n' }", &[7]),
        ("mat2x2f", "[[1, 2], [2, 1]]", &[one, two, two, one]),
        (
            "mat2x3f",
            "[[1, 1, 1], [2, 2, 2]]",
            &[one, one, one, 0, two, two, two, 0],
        ),
        (
            "array<vec3u, COUNT>",
            "[[1, 2, 3], [4, 5, 6]]",
            &[1, 2, 3, 0, 4, 5, 6, 0],
        ),
        (
            "Outer",
            "{ first = 1, inner = { a = 2, v = [3, 4, 5] }, last = 'n' }",
            &[1, 0, 0, 0, 2, 0, 0, 0, 3, 4, 5, 0, 7, 0, 0, 0],
        ),
    ];
    for (ty, value, words) in cases {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(
            bind("uniform", ty, value, 1),
            Ok(Argument::Constant(bytes)),
            "{ty}"
        );
    }
}

#[test]
fn values_that_do_not_fit_are_refused() {
    for (ty, value, expected) in [
        ("u32", "-1", "`u`: -1 does not fit u32"),
        ("i32", "2147483648", "does not fit i32"),
        ("u32", "1.0", "1.0 is not an integer"),
        ("f16", "70000", "does not fit f16"),
        ("f32", "1e39", "does not fit f32"),
        ("f32", "nan", "not finite"),
        ("u32", "'n'", "write { expr = \"n\" }"),
        ("vec3u", "[1, 2]", "takes an array of 3 u32"),
        ("Packed", "1", "takes a table of its fields"),
        ("Packed", "{ v = [1, 2, 3] }", "its field `w: u32`"),
        (
            "Packed",
            "{ v = [1, 2, 3], w = 1, z = 2 }",
            "has no field `z`",
        ),
        ("Packed", "{ v = [1, -2, 3], w = 1 }", "`u.v[1]`: -2"),
        ("array<vec4f, 1000000>", "[]", "past the limit"),
    ] {
        assert_refused(bind("uniform", ty, value, 1), expected);
    }
    assert_refused(bind("storage", "u32", "1", 1), "takes a buffer's name");
}

#[test]
fn buffers_bind_where_size_and_stride_fit() {
    let storage = "storage, read_write";
    for (space, ty, fitting, unfitting, expected) in [
        (storage, "array<vec4f>", 8, 6, "a multiple of 16"),
        (storage, "array<vec3f>", 12, 9, "a multiple of 16"),
        (storage, "array<vec4<f16>>", 2, 3, "a multiple of 8"),
        (storage, "array<atomic<u32>, 4>", 5, 3, "at least 16"),
        (storage, "List", 6, 5, "8 plus a multiple of 8"),
        (storage, "List", 4, 2, "at least 16"),
        ("uniform", "Inner", 8, 7, "at least 32"),
    ] {
        let argument = bind(space, ty, "'x'", fitting);
        assert!(
            matches!(argument, Ok(Argument::Buffer(..))),
            "{ty}: {argument:?}"
        );
        assert_refused(bind(space, ty, "'x'", unfitting), expected);
    }
}
