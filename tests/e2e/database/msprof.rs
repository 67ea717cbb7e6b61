//! `db update` running the stand-in for msprof. The replay scripts are shell code.

use std::thread::sleep;
use std::time::Duration;

use halmark_tests::{Finished, iree};

use super::*;
use crate::support::assert_refused;

const MULTI_RANK: &str = "DispatchFFNCombine";
const STATUS_FILE: &str = "replay/run_all_op_status.json";

fn site_with(script: &str) -> Site {
    let site = Site::new();
    site.operator("Add", &[(8, ""), (9, "4.0")])
        .operator("Sort", &[(8, "")])
        .write("replay/run_all_op.py", script);
    site
}

fn replay(site: &Site, flags: &str) -> Invocation {
    site.update(&format!("--replay-script replay/run_all_op.py {flags}"))
}

fn calls(site: &Site) -> Vec<String> {
    let log = fs::read_to_string(site.path("msprof.log")).unwrap_or_default();
    Vec::from_iter(log.lines().map(String::from))
}

/// Asserts that the run's folder is kept and named, and returns it.
#[track_caller]
fn preserved(site: &Site, run: &Finished) -> String {
    let [root] = &site.entries("db", "msprof_run_")[..] else {
        panic!("not one run's folder\n{run}");
    };
    let root = root.display().to_string();
    run.stdout_has(&format!("[PRESERVE] profiling data kept at {root}\n"));
    root
}

#[track_caller]
fn wait_until(is_reached: impl Fn() -> bool) {
    let mut tries = (0..6000).inspect(|_| sleep(Duration::from_millis(20)));
    assert!(tries.any(|_| is_reached()));
}

#[test]
fn a_full_run_passes_absolute_paths_and_cleans_up() {
    let site = site_with(r#"pwd >cwd; profile Add 8 2.5; status '{"success": ["Add_run.py"]}'"#);
    let run = replay(&site, "").run();
    run.success()
        .stdout_has("- Success: 1\n")
        .stdout_has("[CLEAN]")
        .stderr_has("Start profiling");
    assert_eq!(site.column("Add", ISOLATED), ["2.500000", "4.0"]);
    assert!(site.entries("db", "msprof_run_").is_empty());
    assert_eq!(site.entries("replay", "").len(), 1);
    assert_eq!(Path::new(site.read("cwd").trim()), site.path(""));

    let call = calls(&site).concat();
    let root = &call["--output=".len()..call.find(' ').unwrap()];
    assert!(root.starts_with(site.path("db/msprof_run_").to_str().unwrap()));
    let expected = format!(
        "--output={root} python {} --execution-mode inprocess --continue-on-error \
         --database-path {root}/database --repeat-count 1 --update-mode all \
         --dispatch-ffn-combine-ep-size 16 --dispatch-ffn-combine-nnodes 1 \
         --dispatch-ffn-combine-node-rank 0 --dispatch-ffn-combine-master-addr 127.0.0.1",
        site.path("replay/run_all_op.py").display()
    );
    assert_eq!(call, expected);
}

#[test]
fn flags_are_passed_on_unless_they_are_unset() {
    let site = site_with(r#"ls "$copy" >seen; profile Add 8 1"#);
    let flags = "--op Add.csv Add Index --fail-fast --repeat-count 0 --update-mode missing-only \
        --dispatch-ffn-combine-ep-size 0 --dispatch-ffn-combine-nproc-per-node 4 \
        --dispatch-ffn-combine-nnodes 2 --dispatch-ffn-combine-node-rank 1 \
        --dispatch-ffn-combine-master-addr= --dispatch-ffn-combine-master-port 2950";
    replay(&site, flags).run().success();
    let call = calls(&site).concat();
    let ending = "/database --update-mode missing-only --op Add Index \
        --dispatch-ffn-combine-nproc-per-node 4 --dispatch-ffn-combine-nnodes 2 \
        --dispatch-ffn-combine-node-rank 1 --dispatch-ffn-combine-master-port 2950";
    assert!(
        call.ends_with(ending) && !call.contains("--continue"),
        "{call}"
    );
    assert_eq!(site.read("seen"), "Add.csv\n");
}

#[test]
fn nothing_runs_when_nothing_is_missing() {
    let site = site_with("profile Sort 8 1");
    site.operator("Add", &[(8, "1")]);
    let before = site.snapshot();
    let run = site.update("--update-mode missing-only --op Add").run();
    run.success().stdout_is(
        "[SKIP] db/Add.csv: every row has a time\n\
         [SUMMARY] All target CSV files already have usable replay durations.\n",
    );
    assert_eq!(site.snapshot(), before);

    site.operator("Sort", &[]);
    replay(&site, "--update-mode missing-only").run().success();
    assert_eq!(calls(&site).len(), 1);

    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    site.write("db/Sort.csv", pointer);
    let run = replay(&site, "--update-mode missing-only").run();
    assert_refused(&run, 1, &["Sort.csv", "LFS"]);
    assert_eq!(calls(&site).len(), 1);
}

#[test]
fn too_few_devices_leave_out_the_multi_rank_operator() {
    let site = site_with(r#"echo "$ops" >ops; profile Add 8 1"#);
    site.operator(MULTI_RANK, &[(8, ""), (9, ""), (10, "3")]);
    let flags = "--update-mode missing-only --prune-empty-duration-rows";
    let run = replay(&site, flags).env("ASCEND_RT_VISIBLE_DEVICES", "0,1");
    run.run()
        .success()
        .stdout_has("needs 16 ranks on this node, but only 2 NPU(s) are visible; 2 row(s)");
    let operators = site.read("ops");
    assert_eq!(operators.split(' ').count(), 35);
    assert!(!operators.contains(MULTI_RANK));
    assert_eq!(site.column(MULTI_RANK, ISOLATED), ["", "", "3"]);
    assert_eq!(site.column("Sort", ISOLATED).len(), 0);

    let alone = replay(&site, flags).args(["--op", MULTI_RANK]);
    let run = alone.env("PROBE_ANSWER", "halmark:devices=8").run();
    run.success().stdout_has("only 8").stdout_has("## Overview");
    assert_eq!(site.column(MULTI_RANK, ISOLATED), ["3"]);
    assert_eq!(calls(&site).len(), 1);
}

#[test]
fn custom_operators_need_their_environment() {
    let site = site_with("profile Add 8 1");
    let exports = ["export ASCEND_CUSTOM_OPP_PATH=", "export LD_LIBRARY_PATH="];
    assert_refused(&replay(&site, "--op AddRmsNormBias").run(), 1, &exports);
    site.operator("AddRmsNormBias", &[(8, "")]);
    let custom = || replay(&site, "").env("ASCEND_CUSTOM_OPP_PATH", "/opp");
    assert_refused(&custom().env("LD_LIBRARY_PATH", " ").run(), 1, &exports);
    assert!(calls(&site).is_empty());
    custom().env("LD_LIBRARY_PATH", "/opp/lib").run().success();
    replay(&site, "--op Add").run().success();
}

#[test]
fn a_machine_without_an_npu_or_msprof_is_refused() {
    let site = site_with("profile Add 8 1");
    let before = site.snapshot();
    site.write("lib/torch_npu.py", "")
        .write("lib/torch.py", "class npu:\n    is_available = bool\n");
    let run = replay(&site, "")
        .path_arg("--python=", iree::install().unwrap().python())
        .env("PYTHONPATH", site.path("lib"));
    assert_refused(&run.run(), 1, &["no NPU"]);
    let run = replay(&site, "").env("PATH", site.path("tmp")).run();
    assert_refused(&run, 1, &["msprof", "set_env.sh"]);
    assert_eq!(site.snapshot(), before);
}

#[test]
fn a_failed_run_s_profile_is_used() {
    let site = site_with("profile Add 8 1; exit 255");
    let run = replay(&site, "--op Add Sort").run();
    run.success()
        .stdout_has("Continuing with generated profiling data");
    assert_eq!(site.column("Add", ISOLATED), ["1.000000", "4.0"]);
    assert_eq!(calls(&site).len(), 1);
}

#[test]
fn a_run_without_a_profile_fails_and_keeps_its_folder() {
    let failed = r#"status '{"failed": [{"op": "Add", "reason": "no memory"}]}'; exit 7"#;
    for (script, flags, runs, words) in [
        (failed, "", 1, &["rerun with --op", "status 7"][..]),
        (failed, "--op Add", 1, &["status 7", "Add: no memory"]),
        (failed, "--op Add Sort --fail-fast", 1, &["status 7"]),
        (
            "exit 7",
            "--op Add Sort",
            3,
            &["failed: Add", "failed: Sort"],
        ),
        ("kill -9 $$", "--op Add", 1, &["SIGKILL"]),
        ("exit 0", "--op Add Sort", 1, &["no PROF_", "set_env.sh"]),
    ] {
        let site = site_with(script);
        let run = replay(&site, flags)
            .arg("--prune-empty-duration-rows")
            .run();
        assert_refused(&run, 1, words);
        let root = preserved(&site, &run);
        run.stderr_has(&format!("profiling data kept at {root}"))
            .stderr_has(&format!("msprof --output={root} python"));
        assert_eq!(calls(&site).len(), runs, "{run}");
        assert_eq!(site.column("Add", ISOLATED), ["", "4.0"]);
        assert!(!site.path(STATUS_FILE).exists());
    }
}

#[test]
fn each_operator_is_retried_and_a_dead_one_costs_only_itself() {
    let site = site_with(
        r#"case $ops in
           Add) grep -q FLOAT "$copy/Add.csv" && profile Add 8 1; status '{"success": ["Add"]}' ;;
           Slice) status '{"skipped": ["Slice"]}' ;;
           Sort) profile Sort 8 2; status '{"success": ["Sort"]}'; exit 1 ;;
           *) : >"$copy/Add.csv"; exit 9 ;;
           esac"#,
    );
    let run = replay(&site, "--op Add Index Slice Sort").run();
    run.success()
        .stdout_has("Retrying each selected operator")
        .stdout_has("- Success: 2\n- Failed: 1\n- Skipped: 1\n")
        .stdout_has("FAILED: Index: msprof exited with status 9");
    assert_eq!(calls(&site).len(), 5);
    assert!(calls(&site)[1].contains("/per_op_Add python"));
    assert_eq!(site.column("Add", ISOLATED), ["1.000000", "4.0"]);
    assert_eq!(site.column("Sort", ISOLATED), ["2.000000"]);
}

#[test]
fn rows_that_the_replayer_deletes_are_reported_and_stay() {
    let site = site_with(
        r#"head -n 2 db/Add.csv >"$copy/Add.csv"; rm "$copy/Sort.csv"
           profile Add 8 1; status '{"success": ["Add"]}'"#,
    );
    let run = replay(&site, "").run();
    run.success()
        .stdout_has("[WARN] Add: the replay of 1 of 2 rows failed")
        .stdout_has("FAILED: Add: the replay of 1 of 2 rows failed");
    assert_eq!(site.column("Add", ISOLATED), ["1.000000", "4.0"]);
    assert_eq!(site.column("Sort", ISOLATED), [""]);
}

#[test]
fn a_file_that_the_replayer_may_not_read_is_named() {
    let site = site_with("profile Add 8 1");
    site.write("db/Sort.csv", &site.read("db/Sort.csv").replace(',', ";"));
    let run = replay(&site, "").run();
    run.success().stdout_has("may not read db/Sort.csv");
    assert!(!run.stdout.contains("may not read db/Add.csv"), "{run}");
}

#[test]
fn a_stale_status_is_not_reported() {
    let site = site_with("profile Add 8 1");
    site.write(STATUS_FILE, r#"{"success": ["Add"]}"#);
    let run = replay(&site, "").run();
    assert!(!run.success().stdout.contains("Execution Status"), "{run}");
    assert!(!site.path(STATUS_FILE).exists());
}

#[test]
fn runs_that_share_a_script_take_turns() {
    let site = site_with(
        r#"status "{\"failed\": [\"$ops\"]}"; profile "$ops" 8 1
           while [ ! -e go ] && [ -e db ]; do sleep 0.05; done"#,
    );
    let first = replay(&site, "--op Add").spawn();
    wait_until(|| site.path(STATUS_FILE).exists());
    let second = replay(&site, "--op Sort").spawn();
    wait_until(|| second.stdout().contains("waiting for another run"));
    site.write("go", "");
    first.wait().success().stdout_has("FAILED: Add");
    second.wait().success().stdout_has("FAILED: Sort");
}

#[test]
fn a_profile_outlives_an_update_that_fails_and_can_be_read_later() {
    let site = site_with("profile Add 8 1; : >db/reports");
    let run = replay(&site, "").run();
    assert_refused(&run, 1, &["reports"]);
    let root = preserved(&site, &run);
    fs::remove_file(site.path("db/reports")).unwrap();
    let later = site.update("--op Add --prof-path").arg(&root);
    later.run().success();
    assert_eq!(site.column("Add", ISOLATED), ["1.000000", "4.0"]);
    let copy = site.read(&format!("{root}/database/Add.csv"));
    assert!(!copy.contains("1.000000"), "{copy}");
}

#[test]
fn an_interrupt_ends_msprof_and_keeps_its_folder() {
    let site = site_with("profile Add 8 1; echo $$ >new; mv new pid; exec sleep 100");
    let running = replay(&site, "--op Add Sort").spawn();
    wait_until(|| site.path("pid").exists());
    let shell = |line: String| Invocation::new("sh").args(["-c", &line]).run();
    shell(format!("kill -s INT {}", running.id())).success();
    let run = running.wait();
    preserved(&site, run.code(130));
    shell(format!("kill -0 {}", site.read("pid"))).code(1);
    assert_eq!(site.column("Add", ISOLATED), ["", "4.0"]);
    assert_eq!(calls(&site).len(), 1);
}

#[test]
fn an_operator_whose_retry_dies_is_not_pruned() {
    let site = site_with(r#"[ "$ops" = Add ] || exit 9; profile Add 9 1"#);
    let run = replay(&site, "--op Add Sort --prune-empty-duration-rows").run();
    run.success().stdout_has("FAILED: Sort");
    assert_eq!(site.column("Add", ISOLATED), ["1.000000"]);
    assert_eq!(site.column("Sort", ISOLATED), [""]);
}

#[test]
fn a_profile_that_a_crash_cut_short_is_used_and_kept_and_prunes_nothing() {
    let shapeless = r"printf 'OP Type,Task Duration(us)\nAdd,1\n' >";
    for (damage, time, cause) in [
        ("printf Add,8 >>", "2.000000", "cut off"),
        (shapeless, "", "no `Input Shapes`"),
    ] {
        let site = site_with(&format!(
            r#"profile Add 8 2; {damage}"$folder/op_summary_1.csv"; exit 255"#
        ));
        let run = replay(&site, "--prune-empty-duration-rows").run();
        run.success()
            .stdout_has("Continuing with generated")
            .stdout_has(cause)
            .stdout_has("nothing is pruned");
        preserved(&site, &run);
        assert_eq!(site.column("Add", ISOLATED), [time, "4.0"]);
        assert_eq!(site.column("Sort", ISOLATED), [""]);
    }
}
