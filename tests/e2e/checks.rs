//! Wrong outputs are caught whatever their size and type, and the tuner's table can be trusted.

use std::fs;
use std::path::Path;

use halmark_tests::{Finished, halmark, workspace};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::*;

const TINY: &str = "--module=tiny_values.wgsl --workgroups=512 --input=32768xf32";
const SOFTMAX: &str =
    "--module=softmax_bug.wgsl --workgroups=1 --input=20000xf32=random --input=20000xf32";

/// A folder with the shaders and a cache.
struct Folder(TempDir);

impl Folder {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = folder_with(files);
        for entry in fs::read_dir(workspace::root().join("tests/fixtures/verdicts")).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self(folder)
    }

    fn run(&self, words: &str) -> Finished {
        let run = halmark()
            .args(words.split_whitespace())
            .arg("--tuning_cache=cache");
        run.current_dir(&self.0).with_vulkan().run()
    }

    #[track_caller]
    fn tune(&self, words: &str) -> Value {
        let run = self.run(&format!("tune --format=json --samples=1 {words}"));
        run.success().json()["kernels"][0].take()
    }

    /// Makes the cache one of version 1, whose winner is the last candidate.
    fn age(&self) {
        let path = self.0.path().join("cache");
        let known = ["values", "launches", "median_ns", "samples", "rejected"];
        edit_trials(&path, |trial| {
            trial.retain(|key, _| known.contains(&key.as_str()))
        });
        let mut cache = read_json(&path);
        cache["version"] = 1.into();
        let record = cache["records"][0].as_object_mut().unwrap();
        record.retain(|key, _| key != "path" && key != "finals");
        record["selected"] = (record["trials"].as_array().unwrap().len() - 1).into();
        fs::write(path, cache.to_string()).unwrap();
    }
}

/// Edits each trial and finalist of a cache file.
pub(crate) fn edit_trials(path: &Path, edit: impl Fn(&mut Map<String, Value>)) {
    let mut cache = read_json(path);
    for record in cache["records"].as_array_mut().unwrap() {
        let lists = record.as_object_mut().unwrap().values_mut();
        let trials = lists.filter_map(Value::as_array_mut).flatten();
        trials.filter_map(Value::as_object_mut).for_each(&edit);
    }
    fs::write(path, cache.to_string()).unwrap();
}

fn rejected(kernel: &Value, name: &str) -> Value {
    let all = kernel["rejected"].as_array().unwrap().iter();
    all.map(|it| it["values"][name].clone()).collect()
}

#[test]
fn small_outputs_are_really_checked() {
    let folder = Folder::new(&[]);
    assert_eq!(
        rejected(&folder.tune(&format!("{TINY} --tune=STEPS=256,0")), "STEPS"),
        json!([0])
    );
    let softmax = folder.tune(&format!(
        "{} --tune=UNROLL=1,2,4",
        SOFTMAX.replace("20000", "50000")
    ));
    assert_eq!(rejected(&softmax, "UNROLL"), json!([2, 4]));
    let reason = softmax["rejected"][0]["reason"].as_str().unwrap();
    assert!(
        reason.contains("elements differ") && reason.contains("cosine"),
        "{reason}"
    );
}

#[test]
fn a_reordered_sum_passes_even_where_it_cancels() {
    let shader = "override STEP = 1u;
        @group(0) @binding(0) var<storage> x: array<f32>;
        @group(0) @binding(1) var<storage, read_write> sums: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) row: u32) {
            var sum = 0.0;
            for (var i = 0u; i < 1024; i++) {
                let at = i * STEP % 1024;
                sum += select(1000.0, -1000.0, row % 16 == 0 && at >= 512) * x[row * 512 + at % 512];
            }
            sums[row] = sum;
        }";
    let folder = Folder::new(&[("sum.wgsl", shader)]);
    let call = "--module=sum.wgsl --workgroups=1 --input=32768xf32=random --input=64xf32 --tune=STEP=1,333";
    assert_eq!(rejected(&folder.tune(call), "STEP"), json!([]));
    // The cached candidates meet a tighter tolerance anew.
    let exact = folder.tune(&format!("{call} --equality_mode=exact"));
    assert_eq!(rejected(&exact, "STEP"), json!([333]));
}

#[test]
fn an_expected_output_keeps_irees_verdict_and_warns_if_zeros_would_pass() {
    let folder = Folder::new(&[]);
    for (flags, status, warns) in [
        ("0", 0, true),
        ("0.0000305176", 0, true),
        ("0.0000305176 --expected_f32_threshold=0", 0, false),
        ("0 --override=STEPS=0", 0, false),
        ("1", 1, false),
    ] {
        let run = folder.run(&format!("run {TINY} --expected_output=32768xf32={flags}"));
        assert_eq!(
            run.code(status).stderr.contains("accept all zeros"),
            warns,
            "{run}"
        );
    }
}

#[test]
fn fields_are_compared_as_their_own_types_and_padding_is_not() {
    let folder = Folder::new(&[]);
    let inputs = "--input=64x8xf32 --input=64x8xf32";
    let run = folder.run(&format!(
        "tune --module=mixed_struct_tune.wgsl --tune=WG=1,64 --workgroups=64/WG {inputs}"
    ));
    run.success()
        .stdout_has("rejected WG=64")
        .stdout_has("field `id` (64)");
    assert!(!run.stderr.contains("unwritten"), "{run}");

    let sides = "--baseline=mixed_struct.wgsl --candidate=mixed_struct_wrong_id.wgsl";
    let run = folder.run(&format!(
        "compare {sides} --workgroups=2 --budget=100ms {inputs}"
    ));
    run.stdout_has("field `id` (999) does not match the expected (1); 2 of 64");
}

#[test]
fn an_output_keeps_its_fields_through_a_copy() {
    let manifest = "format = 1
        buffers.a = { type = 'f32', shape = [16] }
        buffers.b = { type = 'f32', shape = [16] }
        buffers.c = { type = 'f32', shape = [16] }
        kernels.main = { source = 'mixed_struct_tune.wgsl', workgroups = [2], tune = { WG = [1, 2] } }
        [functions.main]
        outputs = ['c']
        steps = [{ kernel = 'main', bind = { a = 'a', b = 'b' } }, { copy = 'b', to = 'c' }]";
    let run = Folder::new(&[("m.toml", manifest)]).run("tune --module=m.toml --samples=1");
    run.success().stdout_has("field `id` (2)");
}

#[test]
fn a_released_winner_is_checked_before_its_first_use() {
    let folder = Folder::new(&[]);
    let tune = |values| {
        folder.run("cache clear").success();
        folder.tune(&format!(
            "{SOFTMAX} --tune=UNROLL={values} --expected_f32_threshold=1"
        ));
        folder.age();
    };
    for command in ["run --output=", "--benchmark_min_time=1x"] {
        tune("1,4");
        let runs = [(); 2].map(|()| folder.run(&format!("{command} {SOFTMAX}")));
        runs[0]
            .success()
            .stderr_has("no longer uses")
            .stderr_has("--expected_rtol")
            .stderr_has("UNROLL=4: wrong result");
        assert!(
            !runs[1].success().stderr.contains("no longer"),
            "{}",
            runs[1]
        );
        runs.iter()
            .for_each(|run| _ = run.stderr_has("softmax.UNROLL=1"));
    }
    tune("1,4");
    let blank = SOFTMAX.replace("=random", "=nan");
    let run = folder.run(&format!("run --output= {blank}"));
    run.success()
        .stderr_has("runs untuned")
        .stderr_has("cannot be checked now");
    assert!(!run.stderr.contains("using tuned"), "{run}");
    let again = folder.tune(&format!("{SOFTMAX} --tune=UNROLL=1,4"));
    assert_eq!(rejected(&again, "UNROLL"), json!([4]));
}

#[test]
fn a_pass_on_uniform_inputs_does_not_vouch_for_a_released_winner() {
    let shader = "override STEP = 1u;
        @group(0) @binding(0) var<storage> x: array<f32>;
        @group(0) @binding(1) var<storage, read_write> y: array<f32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            y[i] = exp(x[i / STEP * STEP]) * 1e-6;
        }";
    let folder = Folder::new(&[("exp.wgsl", shader)]);
    let call = |x| format!("--module=exp.wgsl --workgroups=1 --input=64xf32={x} --input=64xf32");
    folder.tune(&format!("{} --tune=STEP=1,4", call("0")));
    folder.age();
    let run = |x| folder.run(&format!("run --output= {}", call(x)));
    run("0").success().stderr_has("main.STEP=4");
    run("random").success().stderr_has("STEP=4: wrong result");
    // A pass on varied inputs is stored.
    let path = folder.0.path().join("cache");
    fs::write(
        folder.0.path().join("exp.wgsl"),
        shader.replace("/ STEP * STEP", "* STEP / STEP"),
    )
    .unwrap();
    fs::remove_file(&path).unwrap();
    folder.tune(&format!("{} --tune=STEP=1,4", call("0")));
    folder.age();
    run("random").success().stderr_has("main.STEP=4");
    assert!(read_json(&path)["records"][0]["trials"][1]["check"].is_string());
}

#[test]
fn an_atomic_field_may_hold_a_float_or_a_count() {
    let shader = "override MODE = 0u;
        struct Total { sum: atomic<u32>, count: atomic<u32> }
        @group(0) @binding(0) var<storage, read_write> total: Total;
        @compute @workgroup_size(1) fn main() {
            var sums = array(500.0f, 500.0001, 501.0, 500.0);
            atomicStore(&total.sum, bitcast<u32>(sums[MODE]));
            atomicStore(&total.count, 100000 + MODE / 3);
        }";
    let folder = Folder::new(&[("total.wgsl", shader)]);
    let kernel =
        folder.tune("--module=total.wgsl --workgroups=1 --input=2xf32 --tune=MODE=0,1,2,3");
    assert_eq!(rejected(&kernel, "MODE"), json!([2, 3]));
}

#[test]
fn only_a_shader_that_was_tuned_is_said_to_have_changed() {
    let folder = Folder::new(&[]);
    let other = "--module=other_main.wgsl --workgroups=4/WG --input=4xu32";
    folder.tune(&format!("{other} --tune=WG=1,2"));
    let run =
        folder.run("run --module=mixed_struct.wgsl --workgroups=2 --input=2x8xf32 --input=2x8xf32");
    assert!(!run.success().stderr.contains("changed since"), "{run}");
    let path = folder.0.path().join("other_main.wgsl");
    fs::write(
        &path,
        fs::read_to_string(&path).unwrap().replace("= g.x", "= 7"),
    )
    .unwrap();
    folder
        .run(&format!("run {other}"))
        .success()
        .stderr_has("changed since");
}

#[test]
fn marked_times_are_reported_and_only_finalists_are_ranked() {
    let folder = Folder::new(&[]);
    let call =
        "--module=other_main.wgsl --workgroups=64/WG --input=64xu32 --tune=WG=1,2,4,8,16,32,64";
    folder.tune(call);
    // Made-up times: the last candidate won the finals, though others once looked faster.
    let path = folder.0.path().join("cache");
    let mut cache = read_json(&path);
    let record = &mut cache["records"][0];
    let trials = record["trials"].as_array_mut().unwrap();
    for (index, trial) in trials.iter_mut().enumerate() {
        trial["median_ns"] = [9000, 4900, 5000, 5000, 5000, 5000, 6900][index].into();
        trial["disturbed_percent"] = if index == 1 { 40 } else { 0 }.into();
    }
    record["finals"] = json!([trials[0], trials[6]]);
    record["selected"] = 6.into();
    fs::write(&path, cache.to_string()).unwrap();
    folder
        .run("cache list --format=json")
        .success()
        .stdout_has("\"disturbed\": true");

    // With no time left, the marked time is not measured again.
    let run = folder.run(&format!("tune {call} --budget=0.000001s"));
    run.success().stderr_has("up to 40% of a sample");
    let (finals, rest) = run.stdout.split_once("Out before the finals").unwrap();
    assert!(
        finals.contains("1.30x") && !finals.contains("WG=2 "),
        "{run}"
    );
    assert!(
        rest.contains("WG=2 ") && rest.contains("disturbed"),
        "{run}"
    );
    assert_eq!(folder.tune(call)["measured"], 1);
}
