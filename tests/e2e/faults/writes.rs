//! Each kind of write, cut short by a limit on the size of files.

use super::*;

/// The limit ends a process with this signal, unless the process ignores it.
const KILLED_BY_SIGXFSZ: i32 = 128 + 25;

impl Site {
    /// The messages pass through a pipe, which the limit does not touch.
    fn run_limited(&self, bytes: usize, is_killed: bool, line: &str) -> Finished {
        let trap = if is_killed { "" } else { "trap '' XFSZ;" };
        let limit = format!("prlimit --core=0 --fsize={bytes}");
        let command = match line.starts_with(TUNE) {
            false => format!(r#"{limit} "$@""#),
            // A software GPU starts with a large file in memory. So the limit comes later, while
            // the first save waits for the cache's lock.
            true => format!(
                r#"mkdir "$XDG_CACHE_HOME/halmark"
                exec 8>cache.json.lock 9>"$XDG_CACHE_HOME/halmark/tuning.json.lock"
                flock 8; flock 9
                "$@" 8>&- 9>&- &
                while kill -0 $! && ! grep -q -- "-> FLOCK .* $! " /proc/locks; do sleep 0.02; done
                {limit} --pid $!; exec 8>&- 9>&-; wait $!"#
            ),
        };
        self.run_in(
            &format!("{trap} ({command}) 2>&1 >/dev/null | cat >&2"),
            line,
        )
    }

    /// Stops `line` when a file reaches `bytes`, in both ways, and then lets it finish.
    #[track_caller]
    fn assert_survives(&self, bytes: usize, file: &str, line: &str) {
        let before = self.files();
        let full = self.run_limited(bytes, false, line);
        assert_refused(&full, 1, &[file, "File too large"]);
        assert!(self.files() == before, "a file has changed\n{full}");

        let killed = self.run_limited(bytes, true, line);
        killed.code(KILLED_BY_SIGXFSZ);
        let mut after = self.files();
        // Only a file system without unnamed files keeps the draft.
        after.retain(|path, _| !path.to_string_lossy().contains(&format!("/.{file}.")));
        assert!(after == before, "a file has changed\n{killed}");

        self.run(line).success();
        let written = self.read(file);
        assert!(
            written.len() > bytes && before.get(&self.path(file)) != Some(&written),
            "{line}"
        );
    }
}

/// The commands that write a file, each with `FILE` for its name.
fn writers() -> Vec<String> {
    let flags = [
        "--benchmark_out=FILE",
        "--benchmark_out=FILE --benchmark_out_format=csv",
        "--report=FILE",
        "--trace=FILE",
        "--device_replay_output=FILE",
        "--output=@FILE",
    ];
    let mut lines = Vec::from(flags.map(|flag| format!("{BENCHMARK} {flag}")));
    lines.push(format!("{COMPARE} --report=FILE"));
    lines.push("cache export FILE --tuning_cache=cache.json".into());
    lines
}

#[test]
fn reports_captures_and_exports_are_replaced_whole_or_not_at_all() {
    for line in writers() {
        Site::new().assert_survives(5, "old", &line.replace("FILE", "old"));
    }
}

#[test]
fn a_full_device_is_named() {
    let site = Site::new();
    let others = [
        format!("{BENCHMARK} --output=+FILE"),
        format!("{TUNE} --report=FILE"),
    ];
    for line in writers().into_iter().chain(others) {
        let run = site.run(&line.replace("FILE", "/dev/full"));
        assert_refused(&run, 1, &["/dev/full", "No space"]);
    }
}

#[test]
fn an_output_is_saved_or_appended_whole_or_not_at_all() {
    for file in ["old", "old.npy"] {
        // In the copy of the old contents, and in the new ones.
        for (sign, bytes) in [('@', 100), ('+', 5), ('+', 100)] {
            let site = Site::new();
            let call = "run --module=echo.vmfb --function=longs --input=99xi64=7";
            site.assert_survives(bytes, file, &format!("{call} --output={sign}{file}"));
            assert_eq!(site.read(file).starts_with(OLD), sign == '+');
        }
    }
}

#[test]
fn outputs_that_replace_their_inputs_change_together() {
    for (second_output, file) in [("+./big.npy", "big.npy"), ("@old.npy", "old.npy")] {
        let site = Site::new();
        let call = "run --module=echo.vmfb --function=pair --input=1x1xi64=1";
        site.run(&format!(
            "{call} --input=1x99xi64=2 --output= --output=@big.npy"
        ))
        .success();
        // The first output fits, and replaces the input. The second does not fit.
        let line = format!("{call} --input=@big.npy --output=@big.npy --output={second_output}");
        site.assert_survives(500, file, &line);
    }
}

#[test]
fn the_tuning_cache_changes_whole_or_not_at_all() {
    let site = Site::new();
    for line in [
        "cache clear",
        "cache import artifact.bin",
        "cache clear --force",
        TUNE,
    ] {
        site.assert_survives(
            5,
            "cache.json",
            &format!("{line} --tuning_cache=cache.json"),
        );
    }
}

#[test]
fn the_page_of_a_tuning_is_replaced_whole_or_not_at_all() {
    let site = Site::new();
    // This cache lies outside the site, and is smaller than the limit. With one candidate the first
    // save follows the last launch, so the software GPU never grows its file under the limit.
    site.assert_survives(3000, "old", &format!("{TUNE} --budget=1 --report=old"));
}

#[test]
fn a_report_sent_to_a_redirected_stdout_is_not_overwritten_by_later_prints() {
    let line = format!("{BENCHMARK} --benchmark_out=/dev/stdout --benchmark_format=csv");
    let run = Site::new().run(&line);
    let (report, table) = run.success().stdout.split_once("name,iterations").unwrap();
    assert!(serde_json::from_str::<serde_json::Value>(report).is_ok() && table.contains("BM_ints"));
}
