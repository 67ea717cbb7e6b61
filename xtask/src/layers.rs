//! Holds the crates' dependencies to the layers in the table of `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;

use halmark_tests::workspace;
use serde_json::{Value, json};

#[test]
fn crates_depend_only_on_earlier_layers() {
    let page = fs::read_to_string(workspace::root().join("docs/architecture.md"))
        .expect("docs/architecture.md holds the table of layers");
    let output = workspace::cargo()
        .args(["metadata", "--no-deps", "--format-version=1"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let metadata = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(violations(&page, &metadata), [""; 0]);
}

#[test]
fn without_its_default_features_the_job_crate_has_no_wgpu() {
    let has_wgpu = |flags: &[&str]| {
        let mut tree = workspace::cargo();
        tree.args([
            "tree",
            "--package=halmark-job",
            "--edges=normal",
            "--prefix=none",
        ]);
        let output = tree.args(flags).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).contains("\nwgpu v")
    };
    assert!(has_wgpu(&[]) && !has_wgpu(&["--no-default-features"]));
}

#[test]
fn every_kind_of_violation_is_found() {
    let page = "| Layer | Crate |\n|---|---|\n| 0 | `a` | x |\n| 0 | `b` | x |\n| 1 | `c` | x |";
    let on = |name| json!({ "name": name, "path": name, "kind": null });
    let metadata = json!({ "packages": [
        { "name": "a", "dependencies": [on("b"), on("c"), { "name": "serde" }] },
        { "name": "b", "dependencies": [{ "name": "c", "path": "c", "kind": "dev" }] },
        { "name": "c", "dependencies": [on("a")] },
        { "name": "d", "dependencies": [] },
        { "name": "halmark-tests", "publish": [], "dependencies": [on("a")] },
    ]});
    assert_eq!(
        violations(page, &metadata),
        [
            "a (layer 0) may not depend on b",
            "a (layer 0) may not depend on c",
            "d is missing from the table of layers",
            "halmark-tests checks the crates from outside, and may not depend on a",
        ]
    );
}

#[test]
fn wgpu_stays_in_its_crate_and_the_examples_stay_off_the_command_line() {
    let page = "| 1 | `halmark-wgpu` |\n| 2 | `a` |\n| 3 | `halmark-host` |\n| 4 | `halmark` |";
    let on = |name| json!({ "name": name, "path": name });
    let wgpu = json!({ "name": "wgpu" });
    let metadata = json!({ "packages": [
        { "name": "halmark-wgpu", "dependencies": [wgpu] },
        { "name": "a", "dependencies": [wgpu, on("halmark-wgpu"), { "name": "naga" }] },
        { "name": "halmark-host", "dependencies": [on("halmark-wgpu")] },
        { "name": "halmark-examples", "dependencies": [on("halmark-wgpu"), on("halmark")] },
    ]});
    assert_eq!(
        violations(page, &metadata),
        [
            "a lies below halmark-host, and may not pull in wgpu",
            "a lies below halmark-host, and may not pull in halmark-wgpu",
            "halmark-examples uses the libraries alone, and may not depend on halmark",
        ]
    );
}

fn violations(page: &str, metadata: &Value) -> Vec<String> {
    let layers: BTreeMap<&str, u32> = page.lines().filter_map(parse_row).collect();
    let mut violations = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        // A crate's own tests may use any other: its users never see those edges.
        let all = (package["dependencies"].as_array().unwrap().iter())
            .filter(|dependency| dependency["kind"] != "dev");
        let dependencies = (all.clone())
            .filter(|dependency| dependency["path"].is_string())
            .map(|dependency| dependency["name"].as_str().unwrap());
        let is_below_host = (layers.get(name).zip(layers.get("halmark-host")))
            .is_some_and(|(own, host)| own < host);
        if is_below_host && name != "halmark-wgpu" {
            let gpu = all
                .map(|dependency| dependency["name"].as_str().unwrap())
                .filter(|other| other.contains("wgpu"));
            violations.extend(gpu.map(|other| {
                format!("{name} lies below halmark-host, and may not pull in {other}")
            }));
        }
        match layers.get(name) {
            Some(layer) => violations.extend(
                dependencies
                    .filter(|other| layers.get(other).is_none_or(|other| other >= layer))
                    .map(|other| format!("{name} (layer {layer}) may not depend on {other}")),
            ),
            None if name == "halmark-tests" => violations.extend(dependencies.map(|other| {
                format!("{name} checks the crates from outside, and may not depend on {other}")
            })),
            None if name == "halmark-examples" => violations.extend(
                dependencies
                    .filter(|other| *other == "halmark")
                    .map(|other| {
                        format!("{name} uses the libraries alone, and may not depend on {other}")
                    }),
            ),
            None if matches!(name, "xtask" | "halmark-fuzz" | "halmark-api") => {}
            None => violations.push(format!("{name} is missing from the table of layers")),
        }
    }
    violations
}

/// Reads a crate and its layer from a row such as ``| 1 | `halmark-vm` | ... |``.
fn parse_row(line: &str) -> Option<(&str, u32)> {
    let mut cells = line.strip_prefix('|')?.split('|').map(str::trim);
    let layer = cells.next()?.parse().ok()?;
    Some((cells.next()?.split('`').nth(1)?, layer))
}
