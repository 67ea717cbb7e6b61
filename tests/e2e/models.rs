//! ONNX and MLIR models where a module goes.

use std::fs;
use std::path::Path;

use halmark_tests::{Finished, Invocation, Tool, fixture, halmark, onnx};
use tempfile::TempDir;

use crate::support::*;

const COMPILING: &str = "the model is being compiled";
const NEGATE: &str = "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.negf %x : tensor<?xf32>
  return %y : tensor<?xf32>
}";

/// A working folder with a module cache that lasts from one command to the next.
pub(crate) struct Site(pub(crate) TempDir);

impl Site {
    pub(crate) fn new() -> Self {
        Self(folder_with(&[("negate.mlir", NEGATE)]))
    }

    pub(crate) fn with(model: &str) -> Self {
        let site = Self::new();
        fs::copy(onnx::model(model), site.0.path().join("net.onnx")).unwrap();
        site
    }

    pub(crate) fn command(&self, line: &str) -> Invocation {
        let path = [onnx::compiler().parent().unwrap(), Path::new("/bin")].map(Path::to_owned);
        (halmark().args(line.split_whitespace()).current_dir(&self.0))
            .env("XDG_CACHE_HOME", self.0.path())
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("BENCHMARK_MIN_TIME", "1x")
            .timeout(std::time::Duration::from_secs(600))
    }

    pub(crate) fn run(&self, line: &str) -> Finished {
        self.command(line).run()
    }

    pub(crate) fn python(&self, script: &str) {
        let python = Invocation::new(onnx::install().unwrap().python());
        let script = format!("import onnx, numpy, os\nmodel = onnx.load('net.onnx')\n{script}");
        python
            .args(["-c", &script])
            .current_dir(&self.0)
            .run()
            .success();
    }

    /// A shell writes it, since a fork could hold a file of ours open, which then could not run.
    pub(crate) fn script(&self, name: &str, text: &str) {
        let write =
            Invocation::new("sh").args(["-c", r#"printf %s "$1" > $0; chmod +x $0"#, name, text]);
        write.current_dir(&self.0).run().success();
    }

    fn cached_count(&self) -> usize {
        let listing = self.run("cache list --format=json").success().json();
        listing["modules"].as_array().unwrap().len()
    }
}

#[test]
fn an_old_model_gives_what_onnx_defines_and_is_compiled_once_for_each_content() {
    const CHECK: &str = "--input=@x.npy --expected_output=@y.npy";
    const EXPECT: &str = "from onnx.reference import ReferenceEvaluator
x = numpy.random.default_rng(1).random([1, 3, 16, 16], 'f4')
numpy.save('x.npy', x)
numpy.save('y.npy', ReferenceEvaluator(model).run(None, {'image': x})[0])";
    let site = Site::with("cnn");
    site.python(EXPECT);
    let check = |name: &str| site.run(&format!("run --module={name} {CHECK}"));
    check("net.onnx").success().stderr_has(COMPILING);
    fs::copy(
        site.0.path().join("net.onnx"),
        site.0.path().join("COPY.ONNX"),
    )
    .unwrap();
    assert!(!check("COPY.ONNX").success().stderr.contains(COMPILING));

    let report = site
        .run("--module=net.onnx --benchmark_format=json")
        .success()
        .json();
    let (settings, module) = (
        &report["context"]["halmark"]["settings"],
        &report["context"]["halmark"]["modules"][0],
    );
    assert!(
        settings["compiler"].as_str().unwrap().starts_with("3.14"),
        "{report}"
    );
    assert!(
        settings["compile_flags"]
            .as_str()
            .unwrap()
            .contains("target-cpu=host")
    );
    assert_eq!(module["path"], "net.onnx");
    assert_eq!(site.cached_count(), 1);

    // Only the file of weights changes here, and the model's own file stays the same.
    site.python("onnx.save(model, 'split.onnx', save_as_external_data=True, location='data', size_threshold=0)");
    check("split.onnx").success();
    site.python("(2 * numpy.fromfile('data', 'f4')).tofile('data')");
    check("split.onnx").code(1).stderr_has(COMPILING);
    fs::remove_file(site.0.path().join("data")).unwrap();
    assert_refused(&check("split.onnx"), 1, &["data", "weights"]);

    site.run("cache list").success().stdout_has("split.onnx");
    site.run("cache clear --tuning_cache=other.json").success();
    assert_eq!(site.cached_count(), 3);
    site.run("cache clear --modules")
        .stderr_has("dropped 3 compiled models");
    assert_eq!(site.cached_count(), 0);
}

#[test]
fn named_sizes_are_fixed_swept_or_left_to_the_inputs() {
    let site = Site::with("encoder");
    let run = site.run("--module=net.onnx --dim=length=2,3 --benchmark_format=json");
    run.stderr_has("batch=1").stderr_has("1x3xi64=random(0,50)");
    let row = |length| format!("BM_net/length:{length}/batch:1/process_time/real_time");
    assert_eq!(names(&run.success().rows()), [row(2), row(3)]);

    site.run("run --module=net.onnx --dim=N=5 --input=2xNxi64=1")
        .success()
        .stdout_has("2x5x32xf32");
    let listing = site
        .run("inspect --module=net.onnx --format=json")
        .success()
        .json();
    assert_eq!(
        listing["model"]["open_dims"],
        serde_json::json!(["batch", "length"])
    );
    assert_eq!(listing["model"]["layers"][1]["name"], "first");
    assert_eq!(site.cached_count(), 3);

    let misspelt = site.run("--module=net.onnx --dim=Length=4");
    assert_refused(&misspelt, 1, &["Length", "batch", "length"]);
    assert_refused(
        &site.run("--module=net.onnx --dim=length=0"),
        1,
        &["at least 1"],
    );
}

#[test]
fn made_up_indices_stay_within_their_tables() {
    let run = Site::with("lookup").run("run --module=net.onnx --dim=ids_0=200");
    let sums = run
        .success()
        .stdout
        .rsplit('=')
        .next()
        .unwrap()
        .split_whitespace();
    let sums = std::collections::BTreeSet::from_iter(sums);
    assert_eq!(
        Vec::from_iter(sums).join(" "),
        "100 101 102 103 104 105 106"
    );
}

#[test]
fn a_sweep_of_a_module_s_inputs_needs_no_compiler() {
    let sweep = benchmark(halmark_tests::compile_text(NEGATE)).env("PATH", "");
    let rows = sweep
        .args(["--dim=N=2,4", "--input=Nxf32=1"])
        .run()
        .success()
        .rows();
    let row = |size| format!("BM_main/N:{size}/process_time/real_time");
    assert_eq!(names(&rows), [row(2), row(4)]);
}

#[test]
fn mlir_goes_into_every_command_and_onto_the_device_that_is_named() {
    let site = Site::new();
    let optimizer = Tool::Compile.path().unwrap().with_file_name("iree-opt");
    let bytecode =
        Invocation::new(optimizer).args(["negate.mlir", "--emit-bytecode", "-o=negate.mlirbc"]);
    bytecode.current_dir(&site.0).run().success();
    for flags in [
        "--module=negate.mlirbc",
        "--module=negate.mlir --device=vulkan",
    ] {
        let run = site
            .command(&format!("run --input=2xf32=3 {flags}"))
            .with_vulkan()
            .run();
        run.success().stdout_has("2xf32=-3 -3");
    }
    let flag = "--compile_flag=--iree-llvmcpu-target-cpu=generic";
    site.run(&format!("inspect --module=negate.mlir {flag}"))
        .success()
        .stdout_has("generic");
    let sides = format!("--baseline=negate.mlir --candidate=negate.mlir --candidate_flag={flag}");
    let compare = format!("compare {sides} --input=2xf32=3 --budget=50ms --fail_on=outputs");
    site.run(&compare).success();
    site.run("db record --module=negate.mlir --input=2xf32=3 --database_path=db")
        .success();
    assert_eq!(site.cached_count(), 4);
    site.run("inspect --module=negate.mlirbc --device=local-sync --compile_flag=--iree-opt-level=O1 --module_cache_limit=1kB").success();
    assert_eq!(site.cached_count(), 1);
}

#[test]
fn a_file_that_a_flag_names_belongs_to_the_key() {
    let site = Site::new();
    for processor in ["generic", "host"] {
        fs::write(
            site.0.path().join("a=flags"),
            format!("--iree-llvmcpu-target-cpu={processor}"),
        )
        .unwrap();
        let run = site.run("inspect --module=negate.mlir --compile_flag=@a=flags");
        assert_eq!(
            run.success().stdout.contains("generic"),
            processor == "generic",
            "{run}"
        );
    }
}

#[test]
fn a_folder_with_the_name_of_a_target_does_not_belong_to_the_key() {
    let site = Site::new();
    site.run("inspect --module=negate.mlir").success();
    fs::create_dir(site.0.path().join("local")).unwrap();
    fs::write(site.0.path().join("local/notes"), "text").unwrap();
    site.run("inspect --module=negate.mlir").success();
    assert_eq!(site.cached_count(), 1);
}

#[test]
fn two_compilers_from_source_share_no_module() {
    let site = Site::new();
    let script = format!(
        "#!/bin/sh\n[ $1 = --version ] && echo 'IREE compiler version (unknown)' || exec {} \"$@\"",
        onnx::compiler().display()
    );
    for name in ["./one", "./two", "./one"] {
        site.script(name, &format!("{script}\n# {name}"));
        site.run(&format!(
            "inspect --module=negate.mlir --iree_compile={name}"
        ))
        .success();
    }
    assert_eq!(site.cached_count(), 2);
}

#[test]
fn a_failure_is_a_few_lines_that_name_its_cause() {
    let site = Site::with("unsupported");
    fs::write(
        site.0.path().join("cut.onnx"),
        &fs::read(onnx::model("cnn")).unwrap()[..999],
    )
    .unwrap();
    fs::write(
        site.0.path().join("typo.mlir"),
        NEGATE.replace("negf", "negg"),
    )
    .unwrap();
    let without_importer = Tool::Compile.path().unwrap();
    let without_importer = format!(
        "--module=cut.onnx --iree_compile={}",
        without_importer.display()
    );
    let pip = "pip install 'iree-base-compiler[onnx]'";
    for (flags, words) in [
        ("--module=net.onnx", &["at node", "odd", "(Mystery)"][..]),
        ("--module=typo.mlir", &["typo.mlir:2:", "negg"]),
        ("--module=cut.onnx", &["cut.onnx", "cut short"]),
        ("--module=absent.onnx", &["absent.onnx", "No such file"]),
        (
            "--module=negate.mlir --compile_flag=--nonsense",
            &["--nonsense", "--compile_flag"],
        ),
        (
            "--module=negate.mlir --iree_compile=absent",
            &["absent", pip],
        ),
        (
            "--module=negate.mlir --iree_compile=/bin/sh",
            &["not a working", pip],
        ),
        (&without_importer, &["importer", pip]),
    ] {
        let run = site.run(flags);
        assert_refused(&run, 1, words);
        assert!(
            run.stderr.lines().count() <= 3 && !run.stderr.contains('\u{1b}'),
            "{run}"
        );
    }
    let run = benchmark(example("mlp.mlir")).env("PATH", "").run();
    assert_refused(&run, 1, &["on the PATH", pip]);
    let module = fixture("scalar").compile();
    let run = halmark()
        .arg("inspect")
        .module(module)
        .arg("--compile_flag=-O3")
        .run();
    run.success().stderr_has("no effect");
}

#[test]
fn a_model_that_changes_while_it_is_compiled_is_not_cached() {
    let site = Site::new();
    let edit = r#"[ "$1" = --version ] || sed -i s/arith.negf/math.absf/ negate.mlir"#;
    let real = Tool::Compile.path().unwrap();
    site.script(
        "editing",
        &format!("#!/bin/sh\n{edit}\nexec '{}' \"$@\"", real.display()),
    );
    let run = site.run("inspect --module=negate.mlir --iree_compile=editing");
    assert_refused(&run, 1, &["negate.mlir changed"]);
    assert_eq!(site.cached_count(), 0);
}

/// The stand-in compiler never ends, and like pip's launcher has a child of its own.
#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_leaves_no_child_and_no_draft() {
    let script = "#!/bin/sh
[ $1 = --version ] && exec echo IREE compiler version 0
sleep 100 & echo $! > child; sleep 0.5; kill -INT $PPID; wait";
    let site = Site::new();
    site.script("slow", script);
    site.run("--module=negate.mlir --iree_compile=slow")
        .code(130);

    let child = fs::read_to_string(site.0.path().join("child")).unwrap();
    let state = || fs::read_to_string(format!("/proc/{}/stat", child.trim()));
    let is_gone = || state().map_or(true, |it| it.contains(") Z "));
    let mut waits = (0..500).map(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
    assert!(waits.any(|()| is_gone()));
    let mut cache = fs::read_dir(site.0.path().join("halmark/modules")).unwrap();
    assert!(cache.all(|it| it.unwrap().path().is_file()));
}
