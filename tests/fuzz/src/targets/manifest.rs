//! A manifest, and after a line of dashes the shader beside it.

use halmark_graph::manifest::{Manifest, Settings};

use crate::Target;
use crate::support::{explained, explained_in, format_sample, scratch_file};

/// A few digits can ask for the million steps that a graph may have.
pub(super) const TARGET: Target = Target {
    memory: 1 << 30,
    cases: 300,
    ..Target::new(harness, seeds)
};

const DIVIDER: &[u8] = b"\n---\n";

fn harness(input: &[u8]) {
    let end = input.windows(DIVIDER.len()).position(|it| it == DIVIDER);
    let (manifest, shader) = input.split_at(end.unwrap_or(input.len()));
    // Without these, no `source` lies outside the scratch folder.
    if manifest.iter().any(|byte| b"/\\".contains(byte)) {
        return;
    }
    scratch_file("ops.wgsl", shader.strip_prefix(DIVIDER).unwrap_or_default());
    let path = scratch_file("m.toml", manifest);
    let Some(manifest) = explained_in(path.parent().unwrap(), Manifest::open(&path)) else {
        return;
    };
    let graph = manifest.instantiate(&Settings::new()).unwrap();
    let functions = manifest.functions(&Settings::new()).unwrap();
    assert_eq!(functions.len(), graph.functions().len());
    for function in &functions {
        let plan = graph.plan(&function.name).unwrap();
        graph.check_plan(&function.name, plan).unwrap();
    }
    for kernel in manifest.kernels() {
        let settings = (kernel.tune().iter()).fold(Settings::new(), |all, (name, values)| {
            all.with_tuned(kernel.name(), name, values[values.len() - 1])
        });
        explained(kernel.values(&settings));
        let is_ruled_out = matches!(kernel.broken_restriction(&settings), Ok(Some(_)));
        let graph = explained(manifest.instantiate(&settings));
        assert!(!is_ruled_out || graph.is_none());
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let manifest = String::from_utf8(format_sample("manifest-v1/pipeline.toml")).unwrap();
    let manifest = manifest.replace("/ 2", ">> 1");
    let shader = format_sample("manifest-v1/ops.wgsl");
    scratch_file("ops.wgsl", &shader);
    Manifest::open(scratch_file("m.toml", manifest.as_bytes())).unwrap();
    vec![[manifest.as_bytes(), DIVIDER, &shader].concat()]
}
