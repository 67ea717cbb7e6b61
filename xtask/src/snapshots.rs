//! `cargo xtask snapshots`: checks, reviews or updates the `.snap` files that insta compares with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use halmark_tests::workspace;
use serde_json::Value;
use similar::TextDiff;
use walkdir::WalkDir;

/// What becomes of a snapshot that differs.
#[derive(Clone, Copy)]
pub(crate) enum Mode {
    Check,
    Review,
    Update,
}

/// A snapshot that its test no longer gives.
#[derive(Debug, PartialEq)]
struct Change {
    path: PathBuf,
    /// `None` if no test uses the file.
    new: Option<String>,
}

pub(crate) fn run(mode: Mode) -> Result<()> {
    // What an earlier `cargo test` left says nothing about today's code.
    take_changes(workspace::root(), &BTreeSet::new())?;
    let references = tempfile::NamedTempFile::new()?;
    let status = workspace::cargo()
        .args(["test", "--quiet", "--tests", "--no-fail-fast"])
        .args(packages_with_insta()?)
        .env("INSTA_UPDATE", "new")
        .env("INSTA_OUTPUT", "none")
        // A test then goes on to its later snapshots.
        .env("INSTA_FORCE_PASS", "1")
        .env("INSTA_SNAPSHOT_REFERENCES_FILE", references.path())
        .status()
        .context("cannot start cargo")?;
    let references = fs::read_to_string(references)?;
    let used = references.lines().flat_map(fs::canonicalize).collect();
    let changes = take_changes(workspace::root(), &used)?;
    ensure!(
        status.success(),
        "mend the tests that fail for another reason than a snapshot"
    );

    let mut left = 0;
    for change in &changes {
        print!("{}", change.diff());
        let is_accepted = match mode {
            Mode::Check => false,
            Mode::Update => true,
            Mode::Review => {
                println!("Accept this change? [y/N]");
                let answer = io::stdin().lines().next().transpose()?;
                answer.is_some_and(|answer| matches!(answer.trim(), "y" | "Y" | "yes"))
            }
        };
        match (is_accepted, &change.new) {
            (false, _) => left += 1,
            (true, Some(text)) => fs::write(&change.path, text)?,
            (true, None) => fs::remove_file(&change.path)?,
        }
    }
    ensure!(
        left == 0,
        "snapshots that differ or are unused: {left}; mend the code, or accept the changes with \
         `cargo xtask snapshots review`"
    );
    println!(
        "The snapshots are up to date, and {} changed.",
        changes.len()
    );
    Ok(())
}

/// Cargo's arguments for the packages that can have snapshots.
fn packages_with_insta() -> Result<Vec<String>> {
    let output = workspace::cargo()
        .args(["metadata", "--no-deps", "--format-version=1"])
        .output()
        .context("cannot start cargo")?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let users = packages.filter(|package| {
        let mut dependencies = package["dependencies"].as_array().into_iter().flatten();
        dependencies.any(|dependency| dependency["name"] == "insta")
    });
    let names = users.filter_map(|package| package["name"].as_str());
    Ok(names.map(|name| format!("--package={name}")).collect())
}

/// Reads and removes the `.snap.new` files under `root`, and finds the snapshots not among `used`.
fn take_changes(root: &Path, used: &BTreeSet<PathBuf>) -> Result<Vec<Change>> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    let mut changes = Vec::new();
    for entry in entries.filter_entry(|it| it.file_name() != "target" && it.file_name() != ".git") {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        if name.ends_with(".pending-snap") {
            fs::remove_file(&path)?;
            bail!("an inline snapshot differs ({name}); keep it in a .snap file instead");
        } else if name.ends_with(".snap.new") {
            let text = fs::read_to_string(&path)?;
            fs::remove_file(&path)?;
            // The line of the assertion would go stale with every edit of the test.
            let line = text
                .lines()
                .find(|line| line.starts_with("assertion_line: "));
            let new = line.map_or(text.clone(), |line| {
                text.replacen(&format!("{line}\n"), "", 1)
            });
            changes.push(Change {
                path: path.with_extension(""),
                new: Some(new),
            });
        } else if name.ends_with(".snap") && !used.contains(&path.canonicalize()?) {
            changes.push(Change { path, new: None });
        }
    }
    Ok(changes)
}

impl Change {
    fn diff(&self) -> String {
        let old = fs::read_to_string(&self.path).unwrap_or_default();
        let (new, label) = match &self.new {
            Some(new) => (new.as_str(), "what the test gives now"),
            None => ("", "nothing, as no test uses it"),
        };
        let diff = TextDiff::from_lines(old.as_str(), new);
        let path = self.path.display().to_string();
        diff.unified_diff().header(&path, label).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_changed_new_and_unused_snapshots() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("target")).unwrap();
        for (name, text) in [
            ("changed.snap", "---\n---\nold\n"),
            ("changed.snap.new", "---\nassertion_line: 7\n---\nnew\n"),
            ("fresh.snap.new", "first\n"),
            ("same.snap", "same\n"),
            ("target/packaged.snap", "copy\n"),
            ("unused.snap", "unused\n"),
        ] {
            fs::write(root.join(name), text).unwrap();
        }
        let used = ["changed.snap", "same.snap"]
            .map(|name| root.join(name))
            .into();
        let change = |name, new: Option<&str>| Change {
            path: root.join(name),
            new: new.map(String::from),
        };
        let changes = take_changes(&root, &used).unwrap();
        assert_eq!(
            changes,
            [
                change("changed.snap", Some("---\n---\nnew\n")),
                change("fresh.snap", Some("first\n")),
                change("unused.snap", None),
            ]
        );
        assert!(changes[0].diff().ends_with(" ---\n-old\n+new\n"));
        assert_eq!(take_changes(&root, &used).unwrap(), changes[2..]);
    }
}
