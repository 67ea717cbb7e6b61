//! A bare WGSL shader, as it is and with other values for its constants.

use halmark_graph::manifest::{Binding, Manifest, Number, Settings, Shader, ShaderOptions};
use halmark_tensor::{ElementType, TensorType};

use crate::Target;
use crate::support::{explained, explained_in, format_sample, scratch_file};

pub(super) const TARGET: Target = Target {
    cases: 300,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    let path = scratch_file("k.wgsl", input);
    let Some(shader) = explained_in(&path, Shader::open(&path)) else {
        return;
    };
    for entry_point in shader.entry_points() {
        let bytes = |binding: &Binding| {
            binding.type_hint();
            TensorType::with_shape(ElementType::UI8, &[binding.min_byte_length() as usize])
        };
        let options = ShaderOptions::new()
            .with_entry_point(entry_point.name())
            .with_workgroups("1")
            .with_inputs(entry_point.bindings().iter().map(bytes));
        let Some(manifest) = explained(Manifest::from_shader(&shader, &options)) else {
            continue;
        };
        explained(manifest.instantiate(&Settings::new()));
        explained(manifest.kernels().next().unwrap().values(&Settings::new()));
        let settings = (shader.parameters().iter()).fold(Settings::new(), |all, it| {
            all.with_tuned(entry_point.name(), it.name(), Number::Integer(1))
        });
        if let Some(graph) = explained(manifest.instantiate(&settings)) {
            check_variant(&shader, graph.kernels()[0].source().data);
        }
    }
}

/// Each constant, and nothing else, has been given the value 1.
fn check_variant(shader: &Shader, variant: &[u8]) {
    let variant = Shader::open(scratch_file("variant.wgsl", variant)).unwrap();
    let lines = |shader: &Shader| shader.file().text().matches('\n').count();
    assert_eq!(lines(&variant), lines(shader));
    for old in shader.parameters() {
        let mut parameters = variant.parameters().iter();
        let new = parameters.find(|it| it.name() == old.name()).unwrap();
        if old.is_constant() {
            let value = new.initializer().unwrap().rsplit('(').next().unwrap();
            assert!(["1", "1.0", "true"].contains(&value.trim_end_matches(')')));
            assert_eq!(new.wgsl_type(), old.wgsl_type());
        } else {
            assert_eq!(new.initializer(), old.initializer());
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let constants = "enable f16;
        /* const NO = 1; /* nested */ */ const A = 2 * (3 + 1); // const B = 2;
        const B: u32 = u32(A) <<
            1u;
        const H = 1.5h; const F = 0.5 * 3; const ON = true; const V = vec2(1, 2);
        const T = array(1, 2, 3); alias Row = array<vec3f, B>;
        @id(3) override WG: u32 = B / 2u; override N: i32;
        struct Data { @size(16) head: atomic<u32>, rows: array<Row> }
        @group(0) @binding(1) var<storage, read_write> data: Data;
        var<workgroup> tile: array<f32, WG>;
        fn at(i: i32) -> f32 { const A = 1; if i < A { return F; } else if ON { return tile[i]; } return 0; }
        @compute @workgroup_size(WG) fn main() {
            for (var i = 0; i < N; i++) { data.rows[i][V.x].y = at(T[i]) + f32(H); }
        }";
    Shader::open(scratch_file("k.wgsl", constants.as_bytes())).unwrap();
    vec![constants.into(), format_sample("manifest-v1/ops.wgsl")]
}
