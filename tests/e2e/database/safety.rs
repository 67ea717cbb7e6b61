//! Updates that must change nothing, or lose nothing.

use std::io;

use super::*;
use crate::support::assert_refused;

#[test]
fn a_dry_run_reports_and_writes_nothing() {
    let site = Site::new();
    site.operator("Add", &[(8, ""), (9, "")])
        .profile("PROF_1", &[("Add", 8, 1.0)])
        .write("run_all_op.py", "profile Add 8 1");
    let before = site.snapshot();
    for source in ["--prof-path PROF_1", "--replay-script run_all_op.py"] {
        let run = site.update(source);
        let run = run.args(["--dry-run", "--prune-empty-duration-rows"]).run();
        run.success().stdout_has("## Deleted Empty Rows\n|");
        assert!(!run.stdout.contains("[REPORT]"), "{run}");
        assert_eq!(site.snapshot(), before);
    }
    let temporary = format!("--output={}/msprof_run_", site.path("tmp").display());
    assert!(site.read("msprof.log").starts_with(&temporary));
    assert_eq!(site.entries("tmp", ""), [] as [PathBuf; 0]);
}

#[test]
fn updates_at_once_lose_nothing() {
    let site = Site::new();
    site.operator("Add", &[]);
    let start = |size: u32| {
        site.profile(&format!("PROF_{size}"), &[("Add", size, 1.0)]);
        site.update(&format!("--prof-path PROF_{size}")).spawn()
    };
    for running in Vec::from_iter((1..=6).map(start)) {
        running.wait().success();
    }
    let mut sizes = site.column("Add", "Input Shapes");
    sizes.sort();
    assert_eq!(sizes, ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(site.entries("db/reports", "").len(), 12);
}

#[test]
fn a_write_that_fails_changes_no_file() {
    let site = Site::new();
    let many = Vec::from_iter((1..4000).map(|size| (size, "")));
    site.operator("Add", &[(8, "")])
        .operator("Sort", &many)
        .profile("PROF_1", &[("Add", 8, 1.0), ("Sort", 8, 1.0)]);
    let before = site.snapshot();
    let run = Invocation::new("sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f 32; exec "$@""#, "sh"])
        .args(site.update("--prof-path PROF_1").words())
        .current_dir(site.path(""));
    assert_refused(&run.run(), 1, &["Sort.csv", "unchanged"]);
    assert_eq!(site.snapshot(), before);
}

#[test]
fn a_closed_pipe_costs_no_time() {
    for source in ["--prof-path PROF_1", "--replay-script run_all_op.py"] {
        let site = Site::new();
        site.operator("Add", &[(8, "")])
            .profile("PROF_1", &[("Add", 8, 1.0)])
            .write("run_all_op.py", "profile Add 8 1");
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let mut command = site.update(source).into_command();
        let output = command.stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert_eq!(site.column("Add", ISOLATED), ["1.000000"]);
        assert_eq!(site.entries("db/reports", "").len(), 2);
        assert!(site.entries("db", "msprof_run_").is_empty());
    }
}
