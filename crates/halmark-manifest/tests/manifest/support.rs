use halmark_launch::{Action, Graph, Launch, Step};
use halmark_manifest::{Error, Manifest, Settings};
use std::path::PathBuf;

pub(crate) const OPS: &str = "\
struct Params { count: u32, gain: f32 }
override N: u32;
@id(7) override WG: u32 = 32;
const UNROLL = 1;
@group(0) @binding(2) var<uniform> params: Params;
@group(0) @binding(0) var<storage> src: array<f32>;
@group(1) @binding(0) var<storage, read_write> dst: array<f32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(WG)
fn smooth_(@builtin(global_invocation_id) id: vec3u) {
    var window: array<f32, UNROLL>;
    window[0] = src[id.x];
    if id.x < min(N, params.count) { dst[id.x] = window[0] * params.gain; }
}
@compute @workgroup_size(1)
fn count() { atomicAdd(&total, arrayLength(&dst)); }
";

pub(crate) const PIPELINE: &str = r#"format = 1

[dims]
n = 65536

[buffers]
x   = { type = "f32", shape = ["n"] }
tmp = { type = "f32", shape = ["n"] }
y   = { type = "f32", shape = ["n"] }

[kernels.smooth]
source = "ops.wgsl"
entry = "smooth_"
workgroups = ["ceil_div(n, WG)"]
overrides = { N = "n", WG = 64 }
constants = { UNROLL = 2 }
tune = { WG = [32, 64, 128, 256] }
restrict = ["WG <= n"]
flops = "3 * n"
bytes = "8 * n"

[functions.main]
inputs = ["x"]
outputs = ["y"]
steps = [
  { kernel = "smooth", bind = { src = "x", dst = "tmp", params = { count = "n", gain = 0.5 } } },
  { repeat = 3, carry = [{ from = "y", to = "tmp" }], steps = [
    { kernel = "smooth", bind = { src = "tmp", dst = "y", params = { count = "n", gain = 1.0 } }, stream = "side" },
  ] },
]
"#;

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// The error's text, without this folder's name.
    pub(crate) fn show(&self, error: Error) -> String {
        let prefix = self.0.path().join("").display().to_string();
        error.to_string().replace(&prefix, "")
    }
}

/// Opens `manifest` beside a shader called `ops.wgsl`.
pub(crate) fn open(manifest: &str, shader: &str) -> Result<Manifest, String> {
    let folder = Folder::new();
    folder.write("ops.wgsl", shader);
    Manifest::open(folder.write("m.toml", manifest)).map_err(|error| folder.show(error))
}

pub(crate) fn graph(manifest: &str, shader: &str) -> Result<Graph, String> {
    Ok(open(manifest, shader)?
        .instantiate(&Settings::new())
        .unwrap())
}

/// The launches of the first function, in the order of the loops' bodies.
pub(crate) fn launches(graph: &Graph) -> Vec<&Launch> {
    fn collect(steps: &[Step]) -> Vec<&Launch> {
        let of_step = |step| match Step::action(step) {
            Action::Launch(launch) => vec![launch],
            Action::Loop(repeated) => repeated
                .bodies()
                .iter()
                .flat_map(|it| collect(it))
                .collect(),
            _ => Vec::new(),
        };
        steps.iter().flat_map(of_step).collect()
    }
    collect(graph.functions()[0].steps())
}

pub(crate) fn first_text(graph: &Graph) -> &str {
    std::str::from_utf8(graph.kernels()[0].source().data).unwrap()
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, impl ToString>, expected: &str) {
    let error = result.err().map(|error| error.to_string());
    assert!(
        error.as_ref().is_some_and(|error| error.contains(expected)),
        "expected {expected:?}, but got {error:?}"
    );
}
