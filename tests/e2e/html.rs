//! `--report`: the page of each command.

use std::fs;
use std::path::Path;

use halmark_tests::{Invocation, halmark};
use serde_json::json;

use crate::support::*;

const HOSTILE: &str = "<img src=x onerror='alert(1)'>";
const ESCAPED: &str = "&#60;img src=x onerror=&#39;alert(1)&#39;&#62;";

/// Runs the command in `folder`, and reads its page.
#[track_caller]
fn page(command: Invocation, folder: impl AsRef<Path>) -> String {
    let run = command.arg("--report=page.html").current_dir(&folder).run();
    run.success();
    let page = fs::read_to_string(folder.as_ref().join("page.html")).unwrap();
    assert!(page.starts_with("<!DOCTYPE html>") && page.ends_with("</html>\n"));
    assert!(
        !page.contains("<img") && !page.contains("<script"),
        "{page}"
    );
    page
}

#[track_caller]
fn assert_shows(page: &str, texts: &[&str]) {
    for text in texts {
        assert!(page.contains(text), "no {text} in {page}");
    }
}

fn add_shader(command: Invocation) -> Invocation {
    command
        .args(["--workgroups=ceil_div(256,WG)", "--tuning_cache=cache"])
        .args(["--input=256xf32=1", "--input=256xf32=2", "--input=256xf32"])
        .with_vulkan()
}

fn tune() -> Invocation {
    add_shader(halmark().arg("tune").module(example("add.wgsl"))).arg("--tune=WG=32,64,8192")
}

#[test]
fn a_benchmark_shows_its_kernels_one_call_and_its_call_times() {
    let rows = dispatch_rows(&matmul().arg("--dispatch_statistics").run());
    let page = page(matmul(), folder_with(&[]));
    assert!(!rows.is_empty());
    for name in names(&rows) {
        let kernel = name.rsplit('/').next().unwrap();
        let (bar, span) = (
            format!("<code>{kernel}</code>"),
            format!("<title>{kernel}: "),
        );
        assert_shows(&page, &[&bar, &span]);
    }
    assert_shows(
        &page,
        &[
            ">Unexplained <",
            "4 measured calls",
            ">p50 ",
            ">p90 ",
            ">p99 ",
        ],
    );
}

// Windows allows no such name.
#[cfg(unix)]
#[test]
fn a_hostile_file_name_stays_text() {
    let name = format!("{HOSTILE}.wgsl");
    let folder = folder_with(&[(&name, &fs::read_to_string(example("add.wgsl")).unwrap())]);
    let page = page(add_shader(four_times(&name)), &folder);
    assert_shows(&page, &[&format!("<dd>{ESCAPED}.wgsl"), "<code>add</code>"]);
}

#[test]
fn a_comparison_shows_its_intervals_and_a_hostile_row_stays_text() {
    let results = |time: f64| {
        let rows = (0..9).map(|index| {
            let time = time + f64::from(index) / 100.0;
            json!({
                "name": HOSTILE, "run_name": HOSTILE, "run_type": "iteration",
                "repetitions": 9, "repetition_index": index, "iterations": 10,
                "real_time": time, "cpu_time": time, "time_unit": "ms",
            })
        });
        json!({ "context": {}, "benchmarks": rows.collect::<Vec<_>>() }).to_string()
    };
    let folder = folder_with(&[("a.json", &results(40.0)), ("b.json", &results(20.0))]);
    let compare = halmark().args(["compare", "--baseline=a.json", "--candidate=b.json"]);
    assert_shows(
        &page(compare, &folder),
        &[
            "a.json",
            "b.json",
            ESCAPED,
            "40.0 ms",
            "20.0 ms",
            "<circle",
            "words faster",
        ],
    );
}

#[test]
fn a_tuning_shows_its_candidates_and_rejections() {
    let page = page(tune(), folder_with(&[]));
    let (ranked, rejected) = page.split_once(">Rejected<").unwrap();
    assert_shows(
        ranked,
        &["<code>WG=32<", "<code>WG=64<", ">selected<", ">default<"],
    );
    assert_shows(rejected, &["<code>WG=8192<", "<pre>"]);
}

#[test]
fn a_page_that_cannot_be_written_is_refused_before_measuring() {
    for command in [matmul(), tune()] {
        let folder = folder_with(&[]);
        let run = command
            .arg("--report=missing/page.html")
            .current_dir(&folder)
            .run();
        assert_refused(&run, 1, &["cannot write", "page.html"]);
        run.stdout_is("");
    }
}
