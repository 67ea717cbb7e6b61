//! What advice must know of a program, and the flags that its commands repeat.

use super::ExplainJob;
use crate::{Call, Devices};
use halmark_explain::{Origin, Subject};
use halmark_hal::{Device, DeviceInfo};
use halmark_host::{Source, Workload};
use halmark_program::{Value, ValueType};
use halmark_runner::Benchmark;
use serde_json::{Value as Json, json};

/// The vector extensions that a generic target lacks, the widest first.
const FEATURES: [(&str, &str); 3] = [
    ("avx512f", "AVX-512"),
    ("avx2", "AVX2"),
    ("dotprod", "dot products"),
];

pub(super) fn describe(
    job: &ExplainJob,
    source: &Source,
    workload: &Workload,
    benchmark: &Benchmark,
    devices: &[Device],
) -> Subject {
    let mut subject = Subject::default();
    subject.modules = job
        .module
        .iter()
        .map(|it| it.display().to_string())
        .collect();
    subject.origin = origin(job, source, workload);
    // A path that is not Unicode has no JSON form, and then the call's flags are not repeated.
    let call = serde_json::to_value(&job.call).unwrap_or_default();
    subject.flags = flags(call, json!(Call::default()));
    (subject.flags).extend(flags(json!(job.devices), json!(Devices::default())));
    let dims = workload
        .dims()
        .split('/')
        .filter_map(|it| it.rsplit_once(':'));
    let dims = dims.filter_map(|(name, size)| Some((name.into(), size.parse().ok()?)));
    subject.dims = dims.collect();
    if let Some(model) = workload.model() {
        let sizes = sizes_of_names(model.open_dims.len(), open_sizes(benchmark));
        subject.open_dims = model.open_dims.iter().cloned().zip(sizes).collect();
    }
    let infos = Vec::from_iter(Device::distinct(devices).into_iter().map(Device::info));
    subject.device = Vec::from_iter(infos.iter().map(|it| it.name.as_str())).join(" and ");
    if let [info] = infos[..] {
        subject.workers = info.workers;
        subject.unused_feature = unused_feature(source, info).map(Into::into);
    }
    subject
}

fn origin(job: &ExplainJob, source: &Source, workload: &Workload) -> Origin {
    if let Some(model) = workload.model() {
        return model
            .tuning
            .as_ref()
            .map_or(Origin::Model, |_| Origin::TunedModel);
    } else if !source.is_wgsl() {
        let beside = |kind| Some(job.module.last()?.with_extension(kind));
        let mut models = ["onnx", "mlir", "mlirbc"].into_iter().filter_map(beside);
        return Origin::Module(
            models
                .find(|it| it.is_file())
                .map(|it| it.display().to_string()),
        );
    }
    let targets = source
        .tuning_targets(&job.call.request(), &[])
        .unwrap_or_default();
    let Some(target) = targets.first() else {
        return Origin::Shader;
    };
    if target.manifest.tunables().any(|it| !it.tune().is_empty()) {
        return Origin::TunableShader(Vec::new());
    }
    // A value that a bare shader's workgroup counts follow is the size of a workgroup or its like.
    let counts = job.call.workgroups.as_deref().unwrap_or_default();
    let mut words = counts.split(|it: char| !it.is_alphanumeric() && it != '_');
    let is_free = |word: &&str| {
        let is_dim = target.settings.dims().iter().any(|(dim, _)| dim == word);
        let mut kernels = target.manifest.kernels();
        !is_dim && kernels.any(|it| it.shader().parameter(word).is_some())
    };
    words.find(is_free).map_or(Origin::Shader, |name| {
        Origin::TunableShader(vec![format!("{name}=16,32,64,128,256")])
    })
}

/// A job's fields have the names of their flags. Each point of a sweep has its own `dim`.
fn flags(given: Json, defaults: Json) -> Vec<(String, String)> {
    let mut flags = Vec::new();
    let given = given.as_object().into_iter().flatten();
    for (name, value) in given.filter(|(name, it)| defaults[name] != **it && *name != "dim") {
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), |it| it);
        let texts = values.iter().filter_map(|value| match value {
            Json::String(text) if text == crate::via::DEFAULT_CACHE => None,
            Json::String(text) => Some(text.clone()),
            // A switch that may be unset is on by default.
            Json::Bool(true) if defaults[name].is_null() => None,
            other => Some(other.to_string()),
        });
        flags.extend(texts.map(|text| (name.clone(), text)));
    }
    flags
}

/// The inputs' sizes wherever the function leaves them open.
fn open_sizes(benchmark: &Benchmark) -> Vec<u64> {
    let mut sizes = Vec::new();
    for input in benchmark.function().inputs.iter().zip(benchmark.inputs()) {
        if let (ValueType::Tensor(declared), Value::Tensor(tensor)) = input {
            let axes = declared.dims().iter().zip(tensor.shape());
            sizes.extend(axes.filter(|it| it.0.is_none()).map(|it| *it.1 as u64));
        }
    }
    sizes
}

/// The size of each of a model's open dims, from the sizes of the inputs' `open` axes. Dims are
/// listed in the order of their first use, so the match is certain only if their sizes all differ,
/// or if the inputs repeat one sequence. Otherwise the result is empty.
fn sizes_of_names(names: usize, open: Vec<u64>) -> Vec<u64> {
    let is_first = |index: &usize| !open[..*index].contains(&open[*index]);
    let distinct = Vec::from_iter((0..open.len()).filter(is_first).map(|index| open[index]));
    match open.get(..names) {
        _ if distinct.len() == names => distinct,
        Some(first @ [_, ..]) if open.chunks(names).all(|it| it == first) => first.to_vec(),
        _ => Vec::new(),
    }
}

fn unused_feature(source: &Source, device: &DeviceInfo) -> Option<&'static str> {
    let targets = source.targets().into_iter().flat_map(|it| it.executables);
    let targets = Vec::from_iter(targets.filter(|it| device.loads(&it.format)));
    let [target] = &targets[..] else { return None };
    let has = |features: &[String], name: &str| features.iter().any(|it| it == name);
    let is_generic = target.format.contains("elf")
        && target.processor.as_ref().is_none_or(|it| it == "generic")
        && !FEATURES.iter().any(|it| has(&target.cpu_features, it.0));
    let widest = FEATURES.iter().find(|it| has(&device.features, it.0))?;
    is_generic.then_some(widest.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_get_sizes_only_where_those_are_clear() {
        assert_eq!(sizes_of_names(2, vec![4, 4, 128, 4]), [4, 128]);
        assert_eq!(sizes_of_names(2, vec![8, 8, 8, 8]), [8, 8]);
        assert_eq!(sizes_of_names(3, vec![1, 8, 1, 1]), [0; 0]);
        assert_eq!(sizes_of_names(0, vec![1]), [0; 0]);
    }

    #[test]
    fn only_the_flags_that_were_set_are_repeated() {
        let mut call = Call::default();
        (call.input, call.dim) = (vec!["1".into(), "2".into()], vec!["n=1,2".into()]);
        (call.seed, call.tuning) = (7, Some(true));
        let flags = flags(json!(call), json!(Call::default()));
        let flags = Vec::from_iter(flags.iter().map(|(name, it)| format!("{name}={it}")));
        assert_eq!(flags, ["input=1", "input=2", "seed=7"]);
    }
}
