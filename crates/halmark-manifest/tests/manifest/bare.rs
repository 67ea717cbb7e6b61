use crate::support::{Folder, OPS, assert_refused, launches};
use halmark_launch::Access;
use halmark_manifest::{Manifest, Number, Settings, Shader, ShaderOptions};

fn shader() -> Shader {
    Shader::open(Folder::new().write("ops.wgsl", OPS)).unwrap()
}

fn options() -> ShaderOptions {
    ShaderOptions::new()
        .with_entry_point("smooth_")
        .with_dim("n", 256)
        .with_workgroups("ceil_div(n, WG), 2")
        .with_inputs(["16x16xf32", "2xi32", "256xf32"].map(|it| it.parse().unwrap()))
}

#[test]
fn a_shader_lists_what_it_uses() {
    let shader = shader();
    let entry_point = shader.entry_point(Some("count")).unwrap();
    let bindings: Vec<_> = (entry_point.bindings().iter())
        .map(|it| (it.name(), it.access(), it.type_hint().unwrap().to_string()))
        .collect();
    assert_eq!(
        bindings,
        [
            ("total", Access::ReadWrite, "ui32".into()),
            ("dst", Access::Read, "?xf32".into())
        ]
    );
    let parameters: Vec<_> = (shader.parameters().iter())
        .map(|it| {
            (
                it.name(),
                it.is_constant(),
                it.wgsl_type(),
                it.initializer(),
            )
        })
        .collect();
    let expected = [
        ("N", false, "u32".into(), None),
        ("WG", false, "u32".into(), Some("32")),
        ("UNROLL", true, "AbstractInt".into(), Some("1")),
    ];
    assert_eq!(parameters, expected);
    assert_refused(
        shader.entry_point(None),
        "name one with --function: smooth_, count",
    );
}

#[test]
fn a_shader_becomes_one_launch() {
    let manifest = Manifest::from_shader(&shader(), &options()).unwrap();
    assert_refused(manifest.instantiate(&Settings::new()), "`N` has no default");
    let settings = Settings::new().with_override("N=n").unwrap();
    assert_eq!(
        manifest.functions(&settings).unwrap()[0].to_string(),
        "smooth_(tensor<16x16xf32>, tensor<2xi32>, tensor<256xf32>) -> (tensor<256xf32>)"
    );
    let graph = manifest.instantiate(&settings).unwrap();
    assert_eq!(launches(&graph)[0].workgroups(), [8, 2, 1]);
}

#[test]
fn the_first_candidate_stands_in_for_a_missing_default() {
    let options = options()
        .with_tune("N=5,6")
        .with_tune("WG=1,2")
        .with_override("WG=64");
    let manifest = Manifest::from_shader(&shader(), &options).unwrap();
    let values = manifest
        .kernels()
        .next()
        .unwrap()
        .values(&Settings::new())
        .unwrap();
    let values: Vec<_> = values.into_iter().map(|(_, value)| value).collect();
    assert_eq!(values, [5, 64, 1].map(Number::Integer));
}

#[test]
fn mistakes_in_the_options_come_together() {
    let folder = Folder::new();
    let shader = Shader::open(folder.write("ops.wgsl", OPS)).unwrap();
    let options = options()
        .with_workgroups("4, n +")
        .with_tune("WG=32,1.5")
        .with_override("UNROL=2")
        .with_inputs(["?xf32".parse().unwrap()]);
    insta::assert_snapshot!(folder.show(Manifest::from_shader(&shader, &options).unwrap_err()));
}

const IN_PLACE: &str = "
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(1) fn bump() { data[0] += 1; }";

#[test]
fn the_advice_for_a_buffer_updated_in_place_can_be_followed() {
    let advice = |manifest: Manifest| {
        let graph = manifest.instantiate(&Settings::new()).unwrap();
        let warning = graph.warnings()[0].to_string();
        warning.split_once("; ").unwrap().1.to_owned()
    };
    let folder = Folder::new();
    let shader = Shader::open(folder.write("k.wgsl", IN_PLACE)).unwrap();
    let options = ShaderOptions::new()
        .with_workgroups("1")
        .with_inputs(["4xi32".parse().unwrap()]);
    let bare = advice(Manifest::from_shader(&shader, &options).unwrap());
    assert!(bare.contains("from a manifest"), "{bare}");

    let with_inputs = |inputs: &str| {
        let text = format!(
            r#"format = 1
            buffers.data = {{ type = "u32", shape = [4] }}
            kernels.bump = {{ source = "k.wgsl", workgroups = [1] }}
            [functions.main]
            inputs = [{inputs}]
            steps = [{{ kernel = "bump", bind = {{ data = "data" }} }}]"#
        );
        advice(Manifest::open(folder.write("m.toml", &text)).unwrap())
    };
    assert_eq!(with_inputs("'data'"), "set `reset = true` on the buffer");
    assert!(with_inputs("").ends_with("or clear it in a first step"));
}

#[test]
fn an_entry_point_named_by_a_reserved_word_is_refused_as_such() {
    let text = IN_PLACE.replace("bump", "smooth");
    let error = Shader::open(Folder::new().write("k.wgsl", &text)).unwrap_err();
    for part in ["`smooth` is a reserved keyword", "fn smooth()"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_workgroup_size_past_every_limit_is_shown_with_its_line() {
    let text = IN_PLACE.replace("size(1)", "size(2, 100000)");
    let error = Shader::open(Folder::new().write("k.wgsl", &text)).unwrap_err();
    assert_eq!(error.problems()[0].line(), Some(3));
    for part in ["2 x 100000 x 1", "max_compute_invocations_per_workgroup"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_dim_sets_the_override_of_its_name() {
    let text = "override WG = 64u;".to_owned() + &IN_PLACE.replace("size(1)", "size(WG)");
    let shader = Shader::open(Folder::new().write("k.wgsl", &text)).unwrap();
    let options = ShaderOptions::new()
        .with_dim("WG", 32)
        .with_workgroups("256 / WG")
        .with_inputs(["256xi32".parse().unwrap()]);
    let manifest = Manifest::from_shader(&shader, &options).unwrap();
    for size in [32, 128] {
        let graph = manifest.instantiate(&Settings::new().with_dim("WG", size));
        assert_eq!(
            graph.unwrap().kernels()[0].source().overrides,
            [("WG".to_owned(), size as f64)]
        );
    }
}
