//! `halmark db record` on each kind of module and device.

use halmark_tests::{Invocation, Target, compile_text, fixture};
use serde_json::Value;

use super::Site;
use crate::support::{MATMUL_INPUTS, assert_refused, example, number};

/// A loop whose length is a uniform.
const COUNTER: &str = "
    @group(0) @binding(0) var<uniform> trips: u32;
    @group(0) @binding(1) var<storage, read_write> total: array<u32>;
    @compute @workgroup_size(1) fn count() {
        var sum = 0u;
        for (var i = 0u; i < trips; i++) { sum += i; }
        total[0] = sum;
    }";

const DYNAMIC: &str = "
    func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
      %y = arith.muli %x, %x : tensor<?xi32>
      return %y : tensor<?xi32>
    }";

impl Site {
    fn record(&self, flags: &str) -> Invocation {
        self.halmark(&format!(
            "record --database-path db --benchmark_min_time=4x {flags}"
        ))
    }

    fn record_matmuls(&self, flags: &str) -> Invocation {
        self.record(flags)
            .module(fixture("matmul").compile())
            .args(MATMUL_INPUTS)
    }

    /// Gives every matmul these marks, in place of any that a busy machine left.
    fn mark(&self, marks: &str) {
        let text = self.read("db/MatMulV2.csv");
        let has_column = text.contains("Disturbed Times");
        let cells = std::iter::once("Disturbed Times").chain(std::iter::repeat(marks));
        let lines = text
            .lines()
            .zip(cells)
            .map(|(line, cell)| match has_column {
                true => format!("{},{cell}\n", line.rsplit_once(',').unwrap().0),
                false => format!("{line},{cell}\n"),
            });
        self.write("db/MatMulV2.csv", &String::from_iter(lines));
    }

    #[track_caller]
    fn query(&self, flags: &str) -> Vec<Value> {
        let line = format!("query --database-path db --format=json {flags}");
        self.halmark(&line).run().success().json()["rows"]
            .as_array()
            .unwrap()
            .clone()
    }
}

/// Each row as its shapes and types, after a check that it has both times.
#[track_caller]
fn workloads(rows: &[Value]) -> Vec<String> {
    let describe = |row: &Value| {
        for time in ["isolated_us", "in_model_mean_us", "in_model_median_us"] {
            assert!(number(row, time) > 0.0, "{row}");
        }
        let cells = [
            "input_shapes",
            "input_types",
            "output_shapes",
            "output_types",
        ];
        cells.map(|key| row[key].as_str().unwrap()).join(" ")
    };
    rows.iter().map(describe).collect()
}

#[test]
fn a_module_fills_both_times_on_every_device() {
    let cpu = fixture("matmul").compile();
    let gpu = fixture("matmul").target(Target::Vulkan).compile();
    for (device, module) in [("local-sync", &cpu), ("local-task", &cpu), ("vulkan", &gpu)] {
        let site = Site::new();
        for _ in 0..2 {
            let record = site.record(&format!("--device={device}")).module(module);
            let run = record.args(MATMUL_INPUTS).with_vulkan().run();
            run.success().stdout_has("# Profile Update Report");
        }
        let rows = site.query("--op MatMulV2");
        assert_eq!(
            workloads(&rows),
            [
                "64,64;64,64 FLOAT;FLOAT 64,64 FLOAT",
                "64,64;32,64 FLOAT;FLOAT 64,32 FLOAT"
            ]
        );
        assert_eq!(rows[0]["core"], device);
        assert_eq!(site.query("--op MatMulV2 --shapes 64x64;64x32"), rows[1..]);
    }
}

#[test]
fn kernels_with_one_name_and_other_code_keep_their_own_rows() {
    let site = Site::new();
    for operation in ["addf", "mulf"] {
        let module = compile_text(&format!(
            "func.func @main(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {{
               %z = arith.{operation} %x, %y : tensor<2x3xf32>
               return %z : tensor<2x3xf32>
             }}"
        ));
        site.record("--input=auto").module(module).run().success();
    }
    let rows = site.query("--op elementwise");
    assert_eq!(workloads(&rows), ["  6 FLOAT"; 2]);
    assert_eq!(rows[0]["kernel"]["name"], rows[1]["kernel"]["name"]);
}

#[test]
fn a_manifest_gets_a_row_for_each_size_and_each_tuning() {
    let site = Site::new();
    for flags in ["--dim=height=8,16", "--dim=height=8 --override=WG_X=4"] {
        let record = site.record(&format!("--input=random --dim=width=32 {flags}"));
        record
            .module(example("stencil.toml"))
            .with_vulkan()
            .run()
            .success();
    }
    let rows = site.query("--op diffuse");
    let [small, large] = ["8,32 FLOAT 8,32 FLOAT", "16,32 FLOAT 16,32 FLOAT"];
    assert_eq!(workloads(&rows), [small, large, small]);
    let launch = rows[2]["kernel"]["launch"].as_str().unwrap();
    assert!(
        launch.starts_with("workgroups=8x1x1 WG_X=4 WG_Y=8 uniform=32,8,"),
        "{launch}"
    );
}

#[test]
fn a_bare_shaders_uniforms_tell_its_rows_apart_and_its_data_does_not() {
    let site = Site::new();
    site.write("count.wgsl", COUNTER);
    for (trips, data) in [(10, 0), (1000, 0), (10, 7)] {
        let inputs = format!("--input=1xui32={trips} --input=4xui32={data}");
        let record = site.record(&format!("--module=count.wgsl --workgroups=1 {inputs}"));
        record.with_vulkan().run().success();
    }
    assert_eq!(workloads(&site.query("--op count")), ["  4 UINT32"; 2]);
}

#[test]
fn a_folder_refuses_another_devices_times() {
    let site = Site::new();
    site.record_matmuls("--device=local-sync").run().success();
    site.profile("PROF_1", &[("MatMulV2", 8, 2.0)]);
    let before = site.snapshot();
    let run = site.record_matmuls("--device=local-task").run();
    assert_refused(&run, 1, &["local-sync", "local-task"]);
    assert_refused(&site.update("--prof-path PROF_1").run(), 1, &["local-sync"]);
    assert_eq!(site.snapshot(), before);

    let ascend = Site::new();
    let before = ascend.operator("Add", &[(8, "2.5")]).snapshot();
    assert_refused(&ascend.record_matmuls("").run(), 1, &["folder"]);
    assert_eq!(ascend.snapshot(), before);
}

#[test]
fn missing_only_fills_a_blank_and_keeps_every_other_time() {
    let site = Site::new();
    site.record_matmuls("").run().success();
    site.mark("");
    let before = site.query("--op MatMulV2");
    let lost = format!(",ND,{:.6},", number(&before[1], "isolated_us"));
    let text = site.read("db/MatMulV2.csv");
    let (head, tail) = text.rsplit_once(&lost).unwrap();
    site.write("db/MatMulV2.csv", &format!("{head},ND,,{tail}"));

    site.record_matmuls("--update-mode=missing-only")
        .run()
        .success();
    let after = site.query("--op MatMulV2");
    assert_eq!(workloads(&after), workloads(&before));
    assert_eq!(after[0], before[0]);
    assert_eq!(after[1]["in_model_mean_us"], before[1]["in_model_mean_us"]);
}

#[test]
fn a_disturbed_time_is_told_when_it_is_stored_and_when_it_is_queried() {
    let site = Site::new();
    let run = site.record_matmuls("").run();
    let is_marked = site
        .query("--op MatMulV2")
        .iter()
        .any(|row| row["disturbed"] == true);
    let warnings = run.success().stderr.matches("other work").count();
    assert_eq!(warnings, usize::from(is_marked), "{run}");
    assert_eq!(
        run.stdout.contains("Disturbed times stored"),
        is_marked,
        "{run}"
    );

    site.mark("in-model");
    let row = &site.query("--op MatMulV2")[0];
    let keys = ["disturbed", "isolated_disturbed", "in_model_disturbed"];
    assert_eq!(keys.map(|key| row[key].clone()), [true, false, true]);
    let table = site.halmark("query --database-path db --op MatMulV2").run();
    table.stdout_has(&format!("{} (disturbed)", number(row, "in_model_mean_us")));
    assert_eq!(table.stdout.matches("(disturbed)").count(), 2, "{table}");
}

#[test]
fn a_dynamic_kernel_has_a_row_for_each_size_and_only_the_shapes_that_were_given() {
    const KERNEL: &str = "main_dispatch_0_elementwise_D_i32";
    let site = Site::new();
    let record = |flags: &str| site.record(flags).module(compile_text(DYNAMIC)).run();
    let ranges = |text: &str| record(&format!("--input=24xi32=2 --loop_ranges={KERNEL}={text}"));
    assert_refused(&ranges("D"), 2, &["a number"]);
    assert_refused(&ranges("4x6"), 1, &["replace only each D"]);
    assert_eq!(site.snapshot().len(), 0);

    for size in [8, 9, 8] {
        let run = record(&format!("--input={size}xi32=2"));
        run.success()
            .stdout_has(&format!("--loop_ranges='{KERNEL}=D'"));
    }
    ranges("24").success();
    let rows = site.query("--op elementwise");
    assert_eq!(workloads(&rows), ["   ", "   ", "  24 INT32"]);
    let launch = rows[1]["kernel"]["launch"].as_str().unwrap();
    assert!(launch.ends_with("model_inputs=9xi32"), "{launch}");
}

#[test]
fn a_dry_run_and_a_wrong_selection_write_nothing() {
    let site = Site::new();
    site.record_matmuls("--dry-run")
        .run()
        .success()
        .stdout_has("| MatMulV2 ");
    assert_refused(
        &site.record_matmuls("--op Add").run(),
        1,
        &["operators are MatMulV2"],
    );
    let scalar = site
        .record("--input=1 --input=2")
        .module(fixture("scalar").compile());
    assert_refused(&scalar.run(), 1, &["no device"]);
    assert_eq!(site.snapshot().len(), 0);
}
