//! `halmark tune` on models. Budgets are counts, and only a gap of tens of times decides anything.

use std::fs;

use halmark_tests::{Invocation, Tool, onnx};

use crate::models::Site;
use crate::support::*;

const ON: &str = "--module=net.onnx --device=local-sync";
const EXPECT: &str = "from onnx.reference import ReferenceEvaluator
x = numpy.random.default_rng(1).random([1, 32, 27, 27], 'f4')
numpy.save('x.npy', x)
numpy.save('y.npy', ReferenceEvaluator(model).run(None, {'x': x})[0])";
const CHECK: [&str; 2] = ["--input=@x.npy", "--expected_output=@y.npy"];
const USES_TUNED: &str = "using the tuned build";

/// A stand-in compiler that refuses every set of options, and runs `sabotage` on each batch of kernels.
pub(crate) fn with_compiler(model: &str, sabotage: &str) -> Site {
    let site = Site::with(model);
    let real = onnx::compiler();
    let script = format!(
        r#"#!/bin/sh
case "$*" in
  *--iree-opt-*|*--iree-global-opt-*|*--iree-preprocessing-*) echo "error: not today" >&2; exit 1;;
  *--compile-from=*) for word; do [ -f "$word" ] && batch=$word; done; {sabotage};;
esac
exec '{}' "$@""#,
        Tool::Compile.path().unwrap().display()
    );
    site.script("iree-compile", &script);
    let python = format!(
        "#!/bin/sh\nexec '{}' \"$@\"",
        real.with_file_name("python").display()
    );
    site.script("python", &python);
    site
}

#[test]
fn the_winner_is_right_runs_on_iree_is_rebuilt_and_outlasts_retraining() {
    let site = with_compiler("strided", ":");
    let on = format!("{ON} --iree_compile=.");
    site.python(EXPECT);
    let tune =
        format!("tune {on} --budget=5 --output_module=fast.vmfb --report=page.html --format=json");
    let first = site.run(&tune).success().json()["model"].clone();
    assert!(
        first["changes"]
            .as_str()
            .unwrap()
            .contains("1 kernel rewritten"),
        "{first}"
    );
    assert!(number(&first, "tuned_ns") <= number(&first, "baseline_ns"));
    assert!(
        first["rejected"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("not today"),
        "{first}"
    );
    assert_eq!(first["layers"][0]["name"], "down");
    assert!(
        fs::read_to_string(site.0.path().join("page.html"))
            .unwrap()
            .contains("down (Conv)")
    );

    let on_iree = |module: &str| {
        let run = Tool::RunModule.invoke().module(module).args(CHECK);
        run.args(["--function=net", "--device=local-sync"])
            .current_dir(&site.0)
            .run()
            .success();
    };
    let rebuild = || {
        let path = format!(
            "{}:/usr/bin:/bin",
            onnx::compiler().with_file_name("").display()
        );
        let script = Invocation::new("sh").args(["fast.recipe/rebuild.sh", "again.vmfb"]);
        script.env("PATH", path).current_dir(&site.0).run()
    };
    on_iree("fast.vmfb");
    rebuild().success().stderr_has("substituted");
    on_iree("again.vmfb");
    for part in ["target", "compiler"] {
        let file = site.0.path().join("fast.recipe").join(part);
        let kept = fs::read(&file).unwrap();
        fs::write(&file, "another\n").unwrap();
        assert_refused(&rebuild(), 1, &[part]);
        fs::write(&file, kept).unwrap();
    }

    // The edits alone bring the build back.
    site.run("cache clear --modules").success();
    let run = |flags: &str| site.command(&format!("run {on} {flags}")).args(CHECK).run();
    run("").success().stderr_has(USES_TUNED);
    assert!(!run("--tuning=off").success().stderr.contains(USES_TUNED));
    run("--device=local-sync --compile_flag=--iree-llvmcpu-debug-symbols=false")
        .success()
        .stderr_has("runs untuned");
    site.run("cache list")
        .success()
        .stdout_has("1 kernel rewritten");

    // A store may come from anywhere, and some of the compiler's flags name programs to run.
    let store = site.0.path().join("halmark/tuning.models.json");
    let kept = fs::read_to_string(&store).unwrap();
    let foreign = kept.replace(r#""flags":["#, r#""flags":["--foreign"],"rest":["#);
    fs::write(&store, foreign).unwrap();
    run("").success().stderr_has("runs untuned");
    fs::write(&store, kept).unwrap();

    fs::copy(
        site.0.path().join("net.onnx"),
        site.0.path().join("old.onnx"),
    )
    .unwrap();
    site.python(&format!(
        "for it in model.graph.initializer: it.raw_data = (-onnx.numpy_helper.to_array(it)).tobytes()
onnx.save(model, 'net.onnx')\n{EXPECT}"
    ));
    assert_refused(&rebuild(), 1, &["model"]);
    run("").success().stderr_has("other weights");
    let sides = "--baseline=old.onnx --candidate=net.onnx --budget=50ms --fail_on=outputs";
    site.run(&format!(
        "compare {sides} --device=local-sync --iree_compile=."
    ))
    .stderr_has("both run untuned");
    let second = site.run(&tune).success().stderr_has("no new search").json()["model"].clone();
    assert_eq!(
        (&second["measured"], &second["changes"]),
        (&0.into(), &first["changes"])
    );
    on_iree("fast.vmfb");
}

#[test]
fn candidates_that_are_wrong_crash_or_do_not_compile_are_recorded_and_never_win() {
    for (sabotage, reason) in [
        (
            r#"sed -i 's/arith.addf/arith.subf/' "$batch""#,
            "its results are wrong",
        ),
        (
            r#"sed -i 's/.*workgroup.id.0.*/&\n"llvm.intr.trap"() : () -> ()/' "$batch""#,
            "it crashed",
        ),
        ("exit 1", "it does not compile"),
    ] {
        let site = with_compiler("strided", sabotage);
        let run = site.run(&format!(
            "tune {ON} --iree_compile=. --budget=3 --format=json"
        ));
        let found = run.success().json()["model"].clone();
        assert!(
            found["changes"].is_null() && found["tuned_ns"] == found["baseline_ns"],
            "{found}"
        );
        let rejected = found["rejected"].as_array().unwrap().iter();
        let count = rejected
            .filter(|it| it["reason"].as_str().unwrap().starts_with(reason))
            .count();
        assert_eq!(count, 2, "{found}");
    }
}

#[test]
fn an_interrupt_still_writes_the_best_module_and_a_second_run_goes_on() {
    // Batches are compiled side by side, and a second interrupt would end halmark at once.
    let site = with_compiler(
        "strided",
        "[ -e again ] || { mkdir sent && kill -INT $PPID; sleep 100; }",
    );
    let tune =
        format!("tune {ON} --iree_compile=. --budget=3 --output_module=fast.vmfb --format=json");
    let first = site.run(&tune).code(130).json()["model"].clone();
    site.run("run --module=fast.vmfb --input=auto").success();
    fs::write(site.0.path().join("again"), "").unwrap();
    let second = site.run(&tune).success().json()["model"].clone();
    assert_eq!(second["cached"], 1, "{second}");
    assert_ne!(
        first["rejected"][0]["candidate"],
        second["rejected"][0]["candidate"]
    );
}

#[test]
fn the_options_of_a_gpu_are_searched() {
    let tune =
        "tune --module=negate.mlir --input=64xf32=1 --device=vulkan --budget=1 --format=json";
    let found = Site::new()
        .command(tune)
        .with_vulkan()
        .run()
        .success()
        .json()["model"]
        .clone();
    assert_eq!(found["measured"], 1, "{found}");
    assert_eq!(found["flags"][0], "--iree-hal-target-device=vulkan");
}

#[test]
fn what_cannot_be_tuned_or_kept_is_refused_before_the_search() {
    let site = Site::new();
    fs::create_dir(site.0.path().join("mine.recipe")).unwrap();
    fs::write(site.0.path().join("bad.models.json"), "{\n").unwrap();
    for (flags, status, words) in [
        ("--input=4xf32=nan", 1, "nothing but NaN"),
        (
            "--input=4xf32=1 --expected_output=4xf32=1",
            1,
            "the plain build",
        ),
        (
            "--input=4xf32=1 --output_module=mine.vmfb",
            1,
            "mine.recipe",
        ),
        ("--input=Nxf32=1 --dim=N=1,2", 1, "one value"),
        ("--tuning_cache=bad.json", 1, "left as it is"),
        ("--output_module=negate.mlir", 2, ".vmfb"),
        ("--max_error=much", 2, "--max_error"),
        ("--tune=WG=1", 2, "--tune"),
    ] {
        assert_refused(
            &site.run(&format!("tune --module=negate.mlir {flags}")),
            status,
            &[words],
        );
    }
}

#[test]
fn options_that_change_nothing_are_never_timed_against_the_plain_build() {
    let tune = "tune --module=negate.mlir --input=64xf32=1 --budget=1 --format=json";
    let found = Site::new().run(tune).success().json()["model"].clone();
    assert!(
        found["steps"] == serde_json::json!([]) && found["changes"].is_null(),
        "{found}"
    );
}

#[test]
fn a_budget_that_fits_no_build_does_not_call_the_plain_one_the_fastest() {
    // No process starts within a millisecond, so timing the plain build spends the whole budget.
    let ended = Site::with("strided").run(&format!("tune {ON} --budget=1ms"));
    assert!(
        ended.success().stdout.contains("larger --budget"),
        "{ended}"
    );
    assert!(!ended.stdout.contains("faster"), "{ended}");
    assert!(!ended.stdout.contains("Speed-up"), "{ended}");
}
