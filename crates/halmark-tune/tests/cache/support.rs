//! A kernel to tune, and records of it.

use halmark_graph::Graph;
use halmark_graph::manifest::{Manifest, Number, Settings};
use halmark_hal::{DeviceInfo, DeviceKind, TimingMethod};
use halmark_tune::cache::{Cache, Key, Labels, LaunchDigest, Record, Timing, Trial};
use std::fs;

pub(crate) const SHADER: &str = "
override WG: u32 = 64;
override SCALE: f32 = 1;
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@group(0) @binding(1) var<uniform> bias: f32;
@compute @workgroup_size(WG)
fn fill(@builtin(global_invocation_id) id: vec3u) { out[id.x] = SCALE + bias; }
@compute @workgroup_size(WG)
fn other(@builtin(global_invocation_id) id: vec3u) { out[id.x] = SCALE - bias; }";

const MANIFEST: &str = r#"format = 1
[buffers]
data = { type = "f32", shape = [1024] }
[kernels.k]
source = "k.wgsl"
entry = "fill"
workgroups = ["1024 / WG"]
overrides = { SCALE = 2.0 }
tune = { WG = [32, 64, 128] }
[functions.main]
outputs = ["data"]
steps = [{ kernel = "k", bind = { out = "data", bias = 0.5 } }]"#;

/// The manifest, with each first text replaced by the second in it and in its shader.
pub(crate) fn manifest(edits: &[(&str, &str)]) -> Manifest {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("k.wgsl", SHADER), ("m.toml", MANIFEST)] {
        let edit = |text: String, (old, new): &(&str, &str)| text.replace(old, new);
        fs::write(
            folder.path().join(name),
            edits.iter().fold(text.into(), edit),
        )
        .unwrap();
    }
    Manifest::open(folder.path().join("m.toml")).unwrap()
}

pub(crate) fn graph(edits: &[(&str, &str)]) -> Graph {
    manifest(edits).instantiate(&Settings::new()).unwrap()
}

pub(crate) fn device() -> DeviceInfo {
    let mut device = DeviceInfo::new("vulkan://0", DeviceKind::Gpu, TimingMethod::HostRoundTrip);
    device.description = "Example GPU".into();
    device.driver = Some("example 1.0".into());
    device.features = vec!["shader-f16".into(), "subgroup".into()];
    device.limits = vec![("max_buffer_size".into(), 1 << 30)];
    device.settings = vec![("shader_checks".into(), "on".into())];
    device
}

pub(crate) fn key() -> Key {
    Key::new(&device(), &graph(&[]), "k").unwrap()
}

pub(crate) fn wg(size: i64) -> Vec<(String, Number)> {
    vec![("WG".into(), size.into())]
}

pub(crate) fn launches_in(manifest: &Manifest, kernel: &str, size: i64) -> LaunchDigest {
    let settings = Settings::new().with_tuned(kernel, "WG", size.into());
    LaunchDigest::new(&manifest.instantiate(&settings).unwrap(), kernel).unwrap()
}

pub(crate) fn launches(size: i64) -> LaunchDigest {
    launches_in(&manifest(&[]), "k", size)
}

pub(crate) fn measured(size: i64, median_ns: u64, samples: u32) -> Trial {
    Trial::measured(
        &wg(size),
        launches(size),
        Timing::new(median_ns, samples).unwrap(),
    )
}

pub(crate) fn record(trials: &[Trial], selected: Option<i64>) -> Record {
    let mut record = Record::new(key(), Labels::new("k"));
    trials.iter().for_each(|trial| record.insert(trial.clone()));
    if let Some(size) = selected {
        record.select(&wg(size), launches(size)).unwrap();
    }
    record
}

pub(crate) fn cache_of(records: impl IntoIterator<Item = Record>) -> Cache {
    let mut cache = Cache::new();
    records.into_iter().for_each(|record| cache.insert(record));
    cache
}

/// What the files in `tests/formats` hold: every kind of record, trial and value.
pub(crate) fn sample() -> Cache {
    let wrong = Trial::rejected(&wg(32), Some(launches(32)), "output 0 differs");
    let trials = [measured(64, 500, 8), measured(128, 200, 4), wrong];
    let mut cache = cache_of([record(&trials, Some(128))]);
    let mut labels = Labels::new("k");
    (labels.module, labels.dims) = ("m.toml".into(), "n:2048".into());
    let larger = Key::new(&device(), &graph(&[("1024", "2048")]), "k").unwrap();
    let values = [
        ("SCALE".into(), Number::Float(0.1)),
        ("FAST".into(), Number::Boolean(true)),
    ];
    (cache.entry(&larger, &labels)).insert(Trial::rejected(&values, None, "it does not compile"));
    cache
}
