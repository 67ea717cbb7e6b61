//! Runs the `sh` blocks of the README and of `docs/`, each page in a folder of its own.
//!
//! A block that needs more than this repository and IREE's compiler is marked `sh no-run`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use halmark_tests::{Invocation, halmark, iree, workspace};
use regex::Regex;

use crate::support::folder_with;

/// Shortens the measurements, since the last of a repeated flag counts. A slowdown that `compare`
/// finds on a busy machine is no fault of the page.
const PRELUDE: &str = r#"
set -eu
export BENCHMARK_MIN_TIME=2x
halmark() {
    case $1 in
    compare) "$HALMARK" "$@" --budget=0.3s || [ $? = 3 ] ;;
    tune) "$HALMARK" "$@" --budget=3 ;;
    *) "$HALMARK" "$@" ;;
    esac
}
"#;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(workspace::root().join("docs")).unwrap();
    let docs = docs.map(|entry| entry.unwrap().path());
    let mut pages = Vec::from_iter(docs.filter(|path| path.extension() == Some("md".as_ref())));
    pages.push(workspace::root().join("README.md"));
    pages
}

/// The text of a page's blocks in `language`.
fn blocks(page: &Path, language: &str) -> String {
    let text = fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    String::from_iter(fenced.filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n')))
}

#[test]
fn the_commands_of_every_page_succeed() {
    let tools = iree::install().unwrap().python().with_file_name("");
    let mut commands = 0;
    for page in pages() {
        let script = blocks(&page, "sh");
        commands += script
            .lines()
            .filter(|it| it.starts_with("halmark "))
            .count();
        let (manifest, shader) = (blocks(&page, "toml"), blocks(&page, "wgsl"));
        let folder = folder_with(&[("pipeline.toml", &manifest), ("ops.wgsl", &shader)]);
        symlink(workspace::root().join("docs"), folder.path().join("docs")).unwrap();
        Invocation::new("sh")
            .args(["-c", &format!("{PRELUDE}{script}")])
            .arg(&page)
            .env("HALMARK", &halmark().words()[0])
            .env("PATH", format!("{}:/usr/bin:/bin", tools.display()))
            .current_dir(&folder)
            .with_vulkan()
            .timeout(Duration::from_secs(600))
            .run()
            .success();
    }
    assert!(commands > 20, "only {commands} commands were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let readme = fs::read_to_string(workspace::root().join("README.md")).unwrap();
    for page in pages() {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("(docs/{name})")),
            "the README does not list {name}"
        );
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                page.with_file_name(Some(&found[1]).filter(|it| !it.is_empty()).unwrap_or(name));
            assert!(target.exists(), "{name}: {}", &found[0]);
            if let Some(anchor) = found.get(2) {
                assert!(
                    anchors(&target).contains(&anchor.as_str().into()),
                    "{name}: {}",
                    &found[0]
                );
            }
        }
    }
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
        words.replace(' ', "-").chars().filter(kept).collect()
    };
    text.lines()
        .filter(|it| it.starts_with('#'))
        .map(anchor)
        .collect()
}
