//! A shader with directives or imports, and the file that it names. A NUL parts the two.

use halmark_shader::{Number, Preprocessing, Shader, SourceFile};

use crate::Target;
use crate::support::{explained, scratch_file};

/// Macros may add 16 MiB before they are refused.
pub(super) const TARGET: Target = Target {
    cases: 400,
    memory: 256 << 20,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    let mut parts = input.splitn(2, |&it| it == 0);
    let [root, _] =
        ["k.wgsl", "lib.wgsl"].map(|name| scratch_file(name, parts.next().unwrap_or_default()));
    let mut given = Preprocessing::default();
    given.defines = ["ON", "N=4", "T=vec2<f32>"].map(Into::into).into();
    given.fallbacks = vec!["M=2".into()];
    let Some(shader) =
        explained(SourceFile::read(&root)).and_then(|it| explained(Shader::parse(&it, &given)))
    else {
        return;
    };
    for entry_point in shader.entry_points() {
        let place = entry_point.place();
        assert!(shader.files().any(|it| it.text() == place.file.text()));
        let shader = shader.focused_on(entry_point.name());
        let values = shader
            .parameters()
            .iter()
            .filter_map(|it| Some((it, it.scalar().convert(Number::Integer(1)).ok()?)));
        explained(shader.variant(&Vec::from_iter(values)));
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let main = "@compute @workgroup_size(8, 2) fn main() { _ = f(); }\0";
    let texts = [
        format!(
            "enable subgroups;\n#include \"lib.wgsl\"\n#if defined(ON) && N > 2 /* é */\n#define A (N + \\\n M)\n#elif A\n#error no\n#else\n#undef N\n#endif\n\
             const C = A + {{{{N}}}};\n{main}#pragma once\n#ifndef G\n#define G T\nfn f() -> G {{ return G(); }}\n#endif"
        ),
        format!(
            "#import a::b::{{f,\n g as h}}\n#ifdef ON\nconst C = #{{N}};\n#else ifdef X\n#endif\n{main}#define_import_path a::b\n\
             fn g() {{}}\n#if N == 4\nfn f() -> T {{ g(); return T(); }}\n#endif"
        ),
        format!(
            "import package::lib::f;\n@if(ON && !X) {{ const C = constants::N; }} @else struct S {{ a: u32 }};\n{main}\
             import super::k::C;\nfn f() -> u32 {{ @if(ON) {{ return C; }} return 0; }}"
        ),
    ];
    texts.map(Vec::from).into()
}
