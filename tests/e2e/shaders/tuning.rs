//! Tuning defines, literals and shared values, and writing the winners out.

use serde_json::{Value, json};

use super::Project;
use crate::support::example;

/// `WASTE` changes only the time, by a factor that no noise hides. `STEP` must be 1.
const SPIN: &str = "#include \"step.h\"
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
        var state = id.x;
        for (var trip = 0u; trip < WASTE; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
#ifdef SLOW
        for (var trip = 0u; trip < 60000; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
#endif
        out[id.x] = id.x * STEP + u32(state == 123456789);
    }";
const CALL: &str = "--module=k.wgsl --workgroups=n --bind=out=nxui32";

fn spinning() -> Project {
    Project::new(&[("k.wgsl", SPIN), ("step.h", "#define STEP 1u")])
}

fn tune(project: &Project, flags: &str) -> Value {
    project
        .run(&format!("tune {flags} --samples=3 --format=json"))
        .success()
        .json()["kernels"]
        .clone()
}

#[test]
fn defines_are_tuned_used_and_written_out() {
    let project = spinning();
    let call = format!("{CALL} --dim=n=64");
    let search = format!("{call} --tune=WASTE=60000u,1 --tune=SLOW=true,false --tune=STEP=1,2");
    let found = tune(
        &project,
        &format!("{search} --output_module=fast.wgsl --output_defines=fast.h"),
    );
    assert_eq!(
        found[0]["selected"],
        json!({ "WASTE": 1, "SLOW": false, "STEP": 1 })
    );
    assert_eq!(found[0]["rejected"].as_array().unwrap().len(), 4);
    assert!(found[0]["disturbed"] == true || tune(&project, &search)[0]["measured"] == 0);
    assert!(
        project
            .read("fast.h")
            .ends_with("#define WASTE 1u\n#undef SLOW\n#define STEP 1u\n")
    );
    let plain = project.read("fast.wgsl");
    assert!(
        plain.contains("trip < 1u;") && !plain.contains('#') && !plain.contains("60000"),
        "{plain}"
    );
    project.gives(
        &format!("{CALL} --dim=n=3 --prelude=fast.h --tuning=off"),
        "3xui32=0 1 2",
    );
    project.gives(
        &format!("{} --dim=n=3", CALL.replace("k.wgsl", "fast.wgsl")),
        "3xui32=0 1 2",
    );

    let used = "main.WASTE=1";
    project
        .run(&format!("run {call}"))
        .success()
        .stderr_has(used);
    let fixed = project.run(&format!("run {call} --define=WASTE=5"));
    assert!(!fixed.success().stderr.contains(used), "{fixed}");
    project.refuses(&format!("run {call} --tuning=off"), &["--define=WASTE="]);
    // The key covers what is included.
    project.write("step.h", "#define STEP 1u\nconst MORE = 1;");
    project
        .run(&format!("run {call}"))
        .success()
        .stderr_has("runs untuned");

    project
        .run(&format!("tune {search} --output_module=./step.h"))
        .code(2)
        .stderr_has("another file");
    assert!(project.read("step.h").contains("MORE"));
}

#[test]
fn one_setting_for_several_sizes_is_right_at_all_of_them() {
    let project = spinning();
    // The quickest candidate stops short at the larger size alone.
    let shader = SPIN.replace(
        "out[id.x] =",
        "if WASTE == 1 && id.x >= 32 { return; }\nout[id.x] =",
    );
    project.write("k.wgsl", &shader);
    let found = tune(
        &project,
        &format!("{CALL} --dim=n=32,64 --tune=WASTE=60000,1,600 --output_defines=fast.h"),
    );
    let across = Vec::from_iter(
        found
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["across_dims"]),
    );
    assert_eq!(across, [false, false, true]);
    assert_eq!(found[2]["selected"], json!({ "WASTE": 600 }));
    assert!(project.read("fast.h").ends_with("#define WASTE 600\n"));
}

#[test]
fn a_shared_value_sizes_a_buffer_and_is_tuned_once_for_all_kernels() {
    let project = Project::new(&[]);
    let flags = format!(
        "--module={} --dim=n=1000 --bind=x=nxui32=1",
        example("scan.toml").display()
    );
    project.python("np.save('sums.npy', np.arange(1, 1001, dtype='u4'))");
    let found = tune(
        &project,
        &format!("{flags} --expected_output=@sums.npy --output_module=fast.wgsl"),
    );
    assert_eq!(
        (
            found.as_array().unwrap().len(),
            &found[0]["name"],
            &found[0]["measured"]
        ),
        (1, &json!("(shared)"), &json!(4))
    );
    let part = &found[0]["selected"]["PART"];
    assert!(
        project
            .read("fast.scan_parts.wgsl")
            .contains(&format!("PART: u32 = u32({part})"))
    );
    let run = format!("run {flags} --expected_output=@sums.npy");
    project
        .run(&run)
        .success()
        .stderr_has(&format!("using tuned values at n:1000: PART={part}"));
    project
        .run(&format!("{run} --override=PART=7"))
        .success()
        .stderr_has("runs untuned");
}

#[test]
fn a_value_that_is_wrong_in_each_kernel_alone_is_tuned_for_both() {
    let shader = "override PART = 60000u;
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn add(@builtin(workgroup_id) id: vec3u) {
            var state = id.x;
            for (var trip = 0u; trip < PART; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
            data[id.x] = id.x + PART + u32(state == 123456789);
        }
        @compute @workgroup_size(1) fn take(@builtin(workgroup_id) id: vec3u) { data[id.x] -= PART; }";
    let manifest = r#"format = 1
        buffers.data = { type = "u32", shape = [64] }
        kernels.add = { source = "k.wgsl", workgroups = [64], tune = { PART = [60000, 1] } }
        kernels.take = { source = "k.wgsl", workgroups = [64], tune = { PART = [60000, 1] } }
        [functions.main]
        outputs = ["data"]
        steps = [{ kernel = "add", bind = { data = "data" } }, { kernel = "take", bind = { data = "data" } }]"#;
    let project = Project::new(&[("k.wgsl", shader), ("m.toml", manifest)]);
    let found = tune(&project, "--module=m.toml");
    assert_eq!(
        (&found[2]["name"], &found[2]["selected"]),
        (&json!("(shared)"), &json!({ "PART": 1 }))
    );
    let run = project.gives(
        "--module=m.toml --output_max_element_count=3",
        "64xui32=0 1 2...",
    );
    run.stderr_has("using tuned values: PART=1\n");
}

#[test]
fn a_winner_that_only_a_condition_tests_is_used_later() {
    let project = Project::new(&[
        (
            "k.wgsl",
            &SPIN.replace("ifdef", "ifndef").replace("SLOW", "FAST"),
        ),
        ("step.h", "#define STEP 1u"),
    ]);
    let call = format!("{CALL} --dim=n=64 --define=WASTE=1");
    assert_eq!(
        tune(&project, &format!("{call} --tune=FAST=false,true"))[0]["selected"],
        json!({ "FAST": true })
    );
    project
        .run(&format!("run {call}"))
        .success()
        .stderr_has("FAST=true");
}
