//! Every command, with nobody left to read its stdout or its stderr.

use super::*;

impl Site {
    /// The pipe's only reader is closed before the command starts.
    fn run_unread(&self, descriptor: u8, line: &str) -> Finished {
        let pipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe";
        self.run_in(&format!(r#"{pipe}; exec "$@" {descriptor}>&4 4>&-"#), line)
    }

    /// With either pipe closed, `line` stores `files` anew and spoils nothing else. A lost stdout
    /// gives status 1 if the command `prints`, and a lost stderr goes unnoticed.
    #[track_caller]
    fn assert_unharmed(&self, line: &str, prints: bool, files: &[&str]) {
        for descriptor in [1, 2] {
            files.iter().for_each(|file| self.write(file, OLD));
            let before = self.files();
            let run = self.run_unread(descriptor, line);
            run.code((prints && descriptor == 1).into());
            let after = self.files();
            for (path, old) in before {
                let is_asked_for = files.iter().any(|file| self.path(file) == path);
                let new = after.get(&path);
                assert!(
                    new.is_some_and(|new| (*new != old) == is_asked_for),
                    "{path:?}\n{run}"
                );
            }
        }
    }
}

#[test]
fn commands_that_only_print_end_with_an_error() {
    let site = Site::new();
    site.run(&format!("{BENCHMARK} --device_replay_output=capture"))
        .success();
    for line in [
        "--help",
        "--version",
        "--list_devices",
        "--module=echo.vmfb --benchmark_list_tests --function=ints",
        "demo --benchmark_min_time=1x",
        "run --module=echo.vmfb --function=number --input=1",
        "inspect --module=echo.vmfb",
        "inspect --module=spin.toml",
        "devices",
        "completions bash",
        "man",
        "cache list --tuning_cache=cache.json",
        "replay capture",
        "replay capture --list",
    ] {
        site.assert_unharmed(line, true, &[]);
    }
}

#[test]
fn a_benchmark_still_writes_its_files() {
    let site = Site::new();
    for flags in [
        "--benchmark_out=a --report=b --trace=c",
        "--benchmark_out=a --device_replay_output=b --output=@c --print_statistics",
        "--benchmark_out=a --report=b --trace=c --benchmark_format=json",
    ] {
        site.assert_unharmed(&format!("{BENCHMARK} {flags}"), true, &["a", "b", "c"]);
    }
}

#[test]
fn a_call_still_saves_its_outputs() {
    let call =
        "run --module=echo.vmfb --function=pair --input=99x99xi64=1234567890 --input=1x1xi64=2";
    Site::new().assert_unharmed(&format!("{call} --output=- --output=@old"), true, &["old"]);
}

#[test]
fn a_comparison_and_a_tuning_still_write_their_pages() {
    let site = Site::new();
    for line in [COMPARE, TUNE, &format!("{TUNE} --format=json")] {
        site.assert_unharmed(&format!("{line} --report=old"), true, &["old"]);
    }
}

#[test]
fn the_cache_commands_still_do_their_work() {
    let site = Site::new();
    let cache = |line: &str| format!("cache {line} --tuning_cache=cache.json");
    site.assert_unharmed(&cache("export old"), false, &["old"]);
    site.assert_unharmed(&cache("clear --force"), false, &["cache.json"]);
    for descriptor in [1, 2] {
        site.run_unread(descriptor, &cache("import artifact.bin"))
            .success();
        site.run(&cache("clear")).success().stderr_has("2 records");
    }
}

#[test]
fn the_database_still_takes_its_rows() {
    let record = "db record --module=spin.toml --benchmark_min_time=2x";
    for (line, operator) in [
        (record, "spin"),
        ("db import kernel_details.csv", "MatMulV2"),
    ] {
        for descriptor in [1, 2] {
            let site = Site::new();
            let run = site.run_unread(descriptor, &format!("{line} --database_path=db"));
            run.code((descriptor == 1).into());
            let query = format!("db query --database_path=db --op={operator}");
            site.assert_unharmed(&query, true, &[]);
        }
    }
}
