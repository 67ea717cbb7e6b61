//! Expressions, as `--dim`, `--override`, `--workgroups` and `--tune` take them.

use std::sync::LazyLock;

use halmark_graph::manifest::{Manifest, Settings, Shader, ShaderOptions};

use crate::Target;
use crate::support::{explained, scratch_file};

/// A sweep may have ten thousand points.
pub(super) const TARGET: Target = Target {
    memory: 16 << 20,
    ..Target::new(harness, seeds)
};

static SHADER: LazyLock<Shader> = LazyLock::new(|| {
    let text = "override A = 4u; override B = A * 2; override F = 0.5; override ON = true;
        @compute @workgroup_size(A) fn main() {}";
    Shader::open(scratch_file("k.wgsl", text.as_bytes())).unwrap()
});

fn harness(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let value = text.split_once('=').map_or(&*text, |(_, value)| value);
    explained(Settings::new().sweep(&Vec::from_iter(text.lines())));
    let options = || {
        ShaderOptions::new()
            .with_dim("n", 1000)
            .with_workgroups("B")
    };
    let overridden = explained(Settings::new().with_override(&text)).unwrap_or_default();
    for (options, settings) in [
        (options().with_workgroups(value), Settings::new()),
        (options().with_override(&*text), Settings::new()),
        (options().with_tune(&*text), Settings::new()),
        (options(), overridden),
    ] {
        if let Some(manifest) = explained(Manifest::from_shader(&SHADER, &options)) {
            explained(manifest.instantiate(&settings));
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "A=ceil_div(n, 64) + min(1, 2, 0x10) * max(-3, 1_000) % 7",
        "main.ON=!(n <= 3) && (A << 2 != B >> 1 || false)",
        "n=1024, 4 * 1024\nm=8 / 2 - 1",
        "F=0.25,1e3",
        "F=1.0 / sqrt(n) - 2e-1 * (A / 3)",
        "B=A, n > 1, n == 1000",
    ];
    texts.map(Vec::from).into()
}
