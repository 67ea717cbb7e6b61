//! `--via`, over a real `sshd` and over prefixes that fail in chosen ways.

use std::fs;

use halmark_tests::sshd::Sshd;
use halmark_tests::{Invocation, fixture, halmark};

use crate::models::Site;
use crate::support::*;

fn binary() -> String {
    halmark().words()[0].to_str().unwrap().into()
}

/// The other side has its own cache and locks, and no compiler.
fn nearby(site: &Site, line: &str, wrapper: &str) -> Invocation {
    let there = site.0.path().join("there");
    fs::create_dir_all(&there).unwrap();
    let via = format!(
        "--via=env -C {0} PATH=/bin XDG_CACHE_HOME={0} TMPDIR={0} {wrapper}",
        there.display()
    );
    site.command(line)
        .args([via, format!("--via_halmark={}", binary())])
        .with_vulkan()
}

fn with_stencil() -> Site {
    let site = Site::new();
    for name in ["stencil.toml", "stencil.wgsl"] {
        fs::copy(example(name), site.0.path().join(name)).unwrap();
    }
    site
}

#[test]
fn over_ssh_a_model_is_compiled_here_and_each_file_is_sent_once_under_any_name() {
    const NAME: &str = "it's $(touch owned); `a` \"b\" *.npy";
    let (sshd, site) = (Sshd::start().unwrap(), Site::new());
    let there = sshd.home.path().display();
    let over_ssh = |line: &str| {
        let via = format!("--via={} env TMPDIR={there}", sshd.prefix);
        site.command(line)
            .args([via, format!("--via_halmark={}", binary())])
    };
    let first =
        over_ssh("run --module=negate.mlir --input=3xf32=1,2,3").arg(format!("--output=@{NAME}"));
    first.run().success().stderr_has("being compiled");
    let input = format!("--input=@{}", site.0.path().join(NAME).display());
    let again = || over_ssh("run --module=negate.mlir").arg(&input).run();
    again().success().stdout_has("3xf32=1 2 3");

    let kept = || {
        let entries = fs::read_dir(sshd.home.path().join(".cache/halmark/received")).unwrap();
        let inode = |it: fs::DirEntry| std::os::unix::fs::DirEntryExt::ino(&it);
        std::collections::BTreeSet::from_iter(entries.flatten().map(inode))
    };
    let before = kept();
    again().success();
    assert_eq!((before.len(), kept()), (2, before));
    assert!(!sshd.home.path().join("owned").exists() && !site.0.path().join("owned").exists());

    let run = over_ssh("--module=negate.mlir --input=64xf32=1 --dispatch_statistics --benchmark_format=json --trace=trace.json").run();
    assert_eq!(dispatch_rows(&run).len(), 1);
    assert_eq!(
        run.json()["context"]["halmark"]["modules"][0]["path"],
        "negate.mlir"
    );
    assert!(
        read_json(site.0.path().join("trace.json"))
            .to_string()
            .contains("dispatch_0")
    );

    let prefix = sshd.prefix.clone();
    drop(sshd);
    let run = site.command("demo").arg(format!("--via={prefix}")).run();
    assert_refused(&run, 1, &["reaches no halmark", "refused"]);
}

#[test]
fn every_command_ends_as_it_would_here() {
    let site = Site::with("cnn");
    let run = |line: &str| nearby(&site, line, "").run();
    let explained = run(
        "explain --module=net.onnx --format=json --overlay=times --report=page.html --device=local-sync",
    );
    assert!(explained.success().json()["layers"][0]["time_ns"].is_number());
    for name in ["times.netron.json", "page.html"] {
        assert!(site.0.path().join(name).is_file());
    }
    let sweep = run("--module=negate.mlir --input=Nxf32=1 --dim=N=4,8 --benchmark_format=json");
    assert_eq!(sweep.success().rows().len(), 2);
    let sides = "compare --baseline=negate.mlir --candidate=negate.mlir --input=4xf32=1 --budget=0.2s --fail_on=outputs";
    run(sides).success();
    run(&format!("{sides} --candidate_flag=--input=4xf32=2")).code(3);
    run("run --module=negate.mlir --input=1xf32=1 --expected_output=1xf32=1")
        .code(1)
        .stdout_has("[FAILED]");
    assert_refused(
        &run("run --module=negate.mlir --input=@lost.npy"),
        1,
        &["lost.npy"],
    );
    assert_refused(
        &run("run --module=negate.mlir --device=cuda://9"),
        1,
        &["cuda"],
    );
    assert_refused(&run("run --module=-"), 2, &["regular files"]);
    assert_refused(
        &run("db record --module=negate.mlir --database_path=db"),
        2,
        &["db merge"],
    );

    let crash = nearby(
        &site,
        "--benchmark_out=out.json --input=auto --input=4xi64=1000000000000000",
        "",
    );
    let crash = crash.module(fixture("lookup").compile()).run();
    assert_refused(&crash, 1, &["SIGSEGV"]);
    assert!(report_rows(site.0.path().join("out.json"))[0]["error_message"].is_string());
}

#[test]
fn a_shader_brings_its_includes_and_data_and_its_winners_come_back() {
    let shader = "#include \"lib/twice.wgsl\"
        @group(0) @binding(0) var<storage, read_write> x: array<f32>;
        @compute @workgroup_size(WG) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x < arrayLength(&x) { x[id.x] = twice(x[id.x]); }
        }";
    let site = Site::new();
    fs::create_dir_all(site.0.path().join("common/lib")).unwrap();
    fs::write(
        site.0.path().join("common/lib/twice.wgsl"),
        "fn twice(x: f32) -> f32 { return 2 * x; }",
    )
    .unwrap();
    fs::write(site.0.path().join("k.wgsl"), shader).unwrap();
    fs::write(site.0.path().join("x.bin"), 3f32.to_le_bytes()).unwrap();
    let call = "--module=k.wgsl --include_path=common --workgroups=1 --bind=x=1xf32=@x.bin";
    let run = |line: String| nearby(&site, &line, "").run();
    run(format!("tune {call} --tune=WG=1,2 --output_defines=best.h")).success();
    assert!(
        fs::read_to_string(site.0.path().join("best.h"))
            .unwrap()
            .contains("#define WG")
    );
    run(format!("run {call}"))
        .success()
        .stderr_has("using tuned values")
        .stdout_has("1xf32=6");
    assert_eq!(
        site.run("cache list --format=json").json()["records"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_tuning_goes_on_after_its_connection_drops() {
    let site = with_stencil();
    // This prefix passes on what is said until the first saved times are on their way.
    site.script(
        "drop",
        "#!/bin/sh\n\"$@\" | sed -u '/\"records\"/,$ {/^halmark:/Q}'",
    );
    let tune = "tune --module=stencil.toml --dim=trips=1 --format=json";
    let script = site.0.path().join("drop");
    let lost = nearby(
        &site,
        &format!("{tune} --samples=20"),
        script.to_str().unwrap(),
    )
    .run();
    assert_refused(&lost, 1, &["lost its connection", "goes on from its cache"]);
    let kept = site.run("cache list --format=json").json()["records"][0]["candidates"]
        .as_array()
        .unwrap()
        .len();
    // By itself, this budget would give only the defaults.
    let run = nearby(&site, &format!("{tune} --budget=1"), "").run();
    assert!(
        kept > 0
            && run.success().json()["kernels"][0]["candidates"]
                .as_array()
                .unwrap()
                .len()
                == kept
    );
}

#[test]
fn a_models_search_stays_here_and_ends_in_good_order_when_the_machine_is_lost() {
    let site = Site::with("strided");
    let tune = "tune --module=net.onnx --device=local-sync --format=json";
    // It lets so many connections through.
    site.script(
        "flaky",
        "#!/bin/sh\necho >> count; [ $(wc -l < count) -le 4 ] && exec \"$@\"; echo no route >&2",
    );
    let lost = nearby(
        &site,
        &format!("{tune} --budget=20"),
        site.0.path().join("flaky").to_str().unwrap(),
    )
    .run();
    assert_refused(&lost, 1, &["no route", "tune again"]);
    let model = &lost.json()["model"];
    assert!(
        number(model, "measured") >= 1.0 && model["rejected"] == serde_json::json!([]),
        "{lost}"
    );
    let run = nearby(
        &site,
        &format!("{tune} --budget=1 --output_module=fast.vmfb"),
        "",
    )
    .run();
    assert!(number(&run.success().json()["model"], "cached") >= 1.0);
    assert!(site.0.path().join("fast.vmfb").is_file());
}

#[test]
fn another_version_is_named_and_a_banner_does_no_harm() {
    let site = Site::new();
    site.script(
        "old",
        "#!/bin/sh\necho 'halmark serves, in version 0.0.1'; cat",
    );
    site.script(
        "banner",
        "#!/bin/sh\nprintf 'Welcome\\nto the board'; exec \"$@\"",
    );
    let run = |name| nearby(&site, "demo", site.0.path().join(name).to_str().unwrap()).run();
    assert_refused(&run("old"), 1, &["has halmark 0.0.1", "install the same"]);
    assert_refused(&site.run("demo --via=$UNSET"), 1, &["prefix is empty"]);
    run("banner").success().stdout_has("BM_main");
}

#[test]
fn an_interrupt_brings_back_what_had_finished() {
    let site = Site::new();
    let line = "--benchmark_min_time=100000x --benchmark_out=out.json";
    let running = nearby(&site, line, "")
        .module(fixture("quick_then_slow").compile())
        .spawn();
    assert!(eventually(|| running.stdout().contains("BM_quick")));
    signal(&running, "INT");
    running.wait().code(130);
    assert!(names(&report_rows(site.0.path().join("out.json")))[0].contains("BM_quick"));
}

#[test]
fn every_path_means_there_what_it_means_here() {
    let shader = |result: &str| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> x: array<f32>; // see \"/bin/sh\"
        @group(0) @binding(1) var<storage, read> w: array<f32>;
        override WG = 1;
        @compute @workgroup_size(WG) fn main() {{ x[0] = {result}; }}"
        )
    };
    let manifest = r#"format = 1
        buffers.x = { type = "f32", shape = [1] }
        buffers.w = { type = "f32", shape = [1], init = "@w.bin" }
        kernels.k = { source = "../k.wgsl", entry = "main", workgroups = [1] }
        functions.main = { outputs = ["x"], steps = [{ kernel = "k", bind = { x = "x", w = "w" } }] }"#;
    let site = Site::new();
    let at = |name: &str| site.0.path().join(name);
    fs::create_dir_all(at("real/sub")).unwrap();
    std::os::unix::fs::symlink("real/sub", at("link")).unwrap();
    std::os::unix::fs::symlink(".", at("self")).unwrap();
    fs::write(at("link/m.toml"), manifest).unwrap();
    fs::write(at("link/w.bin"), 5f32.to_le_bytes()).unwrap();
    fs::write(at("real/k.wgsl"), shader("w[0]")).unwrap();
    fs::write(at("k.wgsl"), shader("2 * w[0]")).unwrap();
    let run = |line: &str| nearby(&site, line, "").run();
    run("run --module=link/m.toml")
        .success()
        .stdout_has("1xf32=5");

    let tune = "tune --module=k.wgsl --workgroups=1 --input=1xf32=1 --input=1xf32=1 --tune=WG=1,2";
    assert_refused(
        &run(&format!(
            "{tune} --output_defines={}",
            at("self/k.wgsl").display()
        )),
        2,
        &["source"],
    );
    assert_eq!(
        fs::read_to_string(at("k.wgsl")).unwrap(),
        shader("2 * w[0]")
    );

    // The kept copy of an input must outlast a job that writes over it.
    for name in ["x.bin", "same.bin"] {
        fs::write(at(name), 3f32.to_le_bytes()).unwrap();
    }
    run("run --module=negate.mlir --input=1xf32=@./x.bin --output=@x.bin").success();
    run("run --module=negate.mlir --input=1xf32=@same.bin")
        .success()
        .stdout_has("1xf32=-3");
    assert_eq!(fs::read(at("x.bin")).unwrap(), (-3f32).to_le_bytes());
}

#[test]
fn an_import_that_only_some_candidates_reach_comes_along() {
    let shader = "#ifdef B\n#import fb\n#else\n#import fa\n#endif
        @group(0) @binding(0) var<storage, read_write> x: array<f32>;
        @compute @workgroup_size(1) fn main() {\n#ifdef B\nx[0] = fb::one();\n#else\nx[0] = fa::one();\n#endif\n}";
    let (site, one) = (Site::new(), "fn one() -> f32 { return 1; }");
    for (name, text) in [("k.wgsl", shader), ("fa.wgsl", one), ("fb.wgsl", one)] {
        fs::write(site.0.path().join(name), text).unwrap();
    }
    let run = nearby(
        &site,
        "tune --module=k.wgsl --workgroups=1 --input=1xf32 --tune=B=false,true --format=json",
        "",
    )
    .run();
    assert_eq!(run.success().json()["kernels"][0]["measured"], 2);
}
