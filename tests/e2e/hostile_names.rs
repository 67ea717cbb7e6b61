//! Users' names stay text in every output: they steer no terminal, forge no line and run no formula.

use std::fs;
use std::path::Path;

use halmark_tests::{Fixture, halmark};

use crate::support::folder_with;

const NAME: &str = "@x\u{1b}[2J\u{202e}\u{9b}<blink>\nFORGED";
const IN_TOML: &str = r"@x\u001b[2J\u202e\u009b<blink>\nFORGED";
const IN_MLIR: &str = r"@x\1B[2J\E2\80\AE\C2\9B<blink>\0AFORGED";

/// `%` stands for the name, and the number is the exit status.
const COMMANDS: &str = "
    0 inspect --module=%.toml
    0 inspect --module=%.toml --format=json
    0 inspect --module=%.vmfb
    0 inspect --module=%.vmfb --format=json
    0 --module=%.toml --benchmark_list_tests
    0 --module=%.vmfb --benchmark_list_tests
    0 --module=%.toml --input=auto --benchmark_filter=absent
    0 tune --module=%.toml --input=auto --report=tune.html --tuning_cache=%.cache
    0 tune --module=%.toml --input=auto --format=json --tuning_cache=%.cache
    0 cache list --tuning_cache=%.cache
    0 cache list --format=json --tuning_cache=%.cache
    0 cache export %.artifact --tuning_cache=%.cache
    0 cache import %.artifact --tuning_cache=%.cache
    0 --module=%.toml --input=auto --tuning_cache=%.cache --isolate --report=page.html --trace=trace.json
    0 --module=%.toml --input=auto --tuning_cache=%.cache --override=WG=2 --print_device_statistics
    0 --module=%.toml --input=auto --dispatch_statistics --benchmark_format=json --benchmark_out=out.json
    0 --module=%.toml --input=auto --dispatch_statistics --benchmark_format=csv
    0 --module=%.vmfb --input=auto --benchmark_context=%=% --benchmark_out=out.csv --benchmark_out_format=csv
    0 --module=%.vmfb --input=auto --batch_size=2 --device_replay_output=%.ireereplay
    0 replay %.ireereplay --list
    0 replay %.ireereplay --list --format=json
    0 run --module=%.vmfb --input=auto
    0 explain --module=%.toml --report=explain.html --input=auto
    0 explain --module=%.vmfb --input=auto --format=json
    0 compare --baseline=%.toml --candidate=%.toml --input=auto --report=compare.html --budget=50ms --threshold=0.99
    0 compare --baseline=out.json --candidate=out.json --format=markdown
    0 compare --baseline=out.json --candidate=out.json --format=json
    0 db record --database_path=%.db --module=%.toml --input=auto
    0 db record --database_path=%.db2 --module=%.vmfb --input=auto
    0 db import --database_path=ascend kernel_details.csv
    0 db update --database_path=ascend --prof_path=op_summary.csv
    0 db query --database_path=ascend --op=MatMulV2
    0 db query --database_path=ascend --op=MatMulV2 --format=json
    0 --module=%.toml --print_job --function=%
    0 job job.json
    0 cache clear --tuning_cache=%.cache
    0 --module=%.vmfb --benchmark_list_tests --%
    0 inspect --module=%.wgsl --define=A=%
    0 tune --module=%.toml --input=auto --output_module=%.out --output_defines=tuned.h --tuning_cache=%.cache
    1 inspect --module=%.wgsl --define=%
    1 inspect --module=%.wgsl --include_path=%
    1 inspect --module=%.wgsl --prelude=%
    1 run --module=%.wgsl --bind=%=1
    1 run --module=%.wgsl --workgroups=1 --bind=x={%}
    1 run --module=%.wgsl --workgroups=1 --bind=x=@%.png
    1 run --module=%.toml --bind=%
    1 run --module=%.vmfb --function=absent
    1 run --module=%.toml --function=%%
    1 run --module=%.vmfb --input=%
    1 run --module=%.vmfb --input=@%
    1 run --module=%.vmfb --input=auto --output=@absent/%
    1 run --module=weighted.vmfb --parameters=%
    1 run --module=%.vmfb --input=auto --executable_plugin=%
    1 --module=%.vmfb --input=auto --benchmark_perf_counters=%
    2 run --module=%.vmfb --task_topology_favor=%
    1 run --module=%.vmfb --input=auto --device=%
    1 explain --module=%.vmfb --input=auto --overlay=absent/%
    1 --module=absent/%
    1 --module=absent/%.toml
    1 --module=%.vmfb --input=auto --benchmark_out=absent/%
    1 --module=%.vmfb --input=auto --device_replay_output=absent/%
    1 compare --baseline=absent/%.json --candidate=out.json
    1 cache import absent/% --tuning_cache=%.cache
    1 replay absent/%
    1 job absent/%
    1 db query --database_path=absent/% --op=%
    1 tune --module=%.toml --input=auto --override=%=1
    1 --module=%.toml --input=auto --dim=%=1
    2 --flagfile=absent/%
    2 --module=%.vmfb %
    2 %
    2 inspect --format=%
    2 --module=%.vmfb --isolate=%
    2 --module=%.vmfb --benchmark_filter=(%
    2 --module=%.vmfb --benchmark_min_warmup_time=%
    2 --module=%.vmfb --benchmark_format=%
    2 --module=%.vmfb --benchmark_min_time=%";

/// What is wrong with `text`, which is the output called `name`.
fn faults(name: &str, text: &str) -> Vec<String> {
    let line_is_bad = |line: &&str| {
        line.contains(['\u{1b}', '\u{202e}', '\u{9b}'])
            // A page shows a line break as a space.
            || if name.ends_with(".html") { line.contains("<blink>") } else { line.starts_with("FORGED") }
            || (name.ends_with("csv")
                && line
                    .split(',')
                    .any(|it| it.trim_start_matches('"').starts_with('@')))
    };
    let bad = text.lines().filter(line_is_bad);
    bad.map(|line| format!("{name}: {line:?}")).collect()
}

fn write_profiles(folder: &Path) {
    for name in ["op_summary.csv", "kernel_details.csv"] {
        let text = fs::read_to_string(crate::support::example("ascend").join(name)).unwrap();
        fs::write(
            folder.join(name),
            text.replace("ND;ND", &format!("\"{NAME};ND\"")),
        )
        .unwrap();
    }
}

#[test]
fn no_output_passes_a_hostile_name_on() {
    let manifest = format!(
        r#"format = 1
        buffers = {{ x = {{ type = "u32", shape = [4] }} }}
        [kernels."{IN_TOML}"]
        source = "{IN_TOML}.wgsl"
        entry = "main"
        workgroups = [1]
        overrides = {{ WG = 1 }}
        tune = {{ WG = [1, 2, 100000] }}
        [functions."{IN_TOML}"]
        inputs = ["x"]
        outputs = ["x"]
        steps = [{{ kernel = "{IN_TOML}", bind = {{ x = "x" }} }}]"#
    );
    let shader = "override WG: u32; @group(0) @binding(0) var<storage, read_write> x: array<u32>;
        @compute @workgroup_size(WG) fn main() { x[0] = 1; }";
    let job = format!(
        r#"{{"version": 1, "command": "benchmark", "module": ["{IN_TOML}.toml"], "dispatch_statistics": true,
        "call": {{"input": ["auto"]}}, "measure": {{"benchmark_min_time": "2x"}}}}"#
    );
    let folder = folder_with(&[
        (&format!("{NAME}.toml"), &manifest),
        (&format!("{NAME}.wgsl"), shader),
        ("job.json", &job),
    ]);
    let module = Fixture::from_text(&format!(
        r#"func.func @"{IN_MLIR}"(%x: tensor<4xf32>) -> tensor<4xf32> {{
          %y = arith.negf %x : tensor<4xf32>
          return %y : tensor<4xf32>
        }}"#
    ));
    fs::copy(module.compile(), folder.path().join(format!("{NAME}.vmfb"))).unwrap();
    fs::copy(
        halmark_tests::fixture("weighted").compile(),
        folder.path().join("weighted.vmfb"),
    )
    .unwrap();
    write_profiles(folder.path());

    let mut found = Vec::new();
    for line in COMMANDS.trim().lines().map(str::trim) {
        let (status, command) = line.split_once(' ').unwrap();
        let words = command.split(' ').map(|it| it.replace('%', NAME));
        let run = halmark().args(words).env("BENCHMARK_MIN_TIME", "2x");
        let run = run.current_dir(&folder).with_vulkan().run();
        run.code(status.parse().unwrap());
        found.extend(faults(command, &run.stdout));
        found.extend(faults(&format!("{command} (stderr)"), &run.stderr));
    }
    let reports = [format!("{NAME}.db/reports"), "ascend/reports".into()];
    let reports = reports
        .iter()
        .flat_map(|it| fs::read_dir(folder.path().join(it)).unwrap());
    let pages = [
        "explain.html",
        "tune.html",
        "page.html",
        "compare.html",
        "trace.json",
        "out.json",
        "out.csv",
        "tuned.h",
    ];
    let pages = pages.map(|name| folder.path().join(name));
    for path in pages
        .into_iter()
        .chain(reports.map(|it| it.unwrap().path()))
    {
        let name = path.file_name().unwrap().to_string_lossy();
        found.extend(faults(&name, &fs::read_to_string(&path).unwrap()));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
