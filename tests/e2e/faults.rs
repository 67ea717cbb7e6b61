//! Kills, full disks, closed pipes and lost devices, none of which may cost what was stored.

mod lost_device;
mod model_tuning;
mod pipes;
mod writes;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Finished, Invocation, fixture, halmark, workspace};
use tempfile::TempDir;

use crate::support::*;

const OLD: &[u8] = b"what was stored before";
const BENCHMARK: &str = "--module=echo.vmfb --function=ints --input=2xi32=7 --device=local-sync \
                         --benchmark_min_time=2x";
const COMPARE: &str = "compare --baseline=report.json --candidate=report.json";
const TUNE: &str = "tune --module=spin.toml --samples=2";

/// One invocation is quick, and a grid of 65535 by 65535 never ends.
const SPIN_SHADER: &str = "
    override WG: u32;
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(WG) fn spin(@builtin(global_invocation_id) id: vec3u) {
        var state = 1u;
        for (var trip = 0u; trip < 1000u; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
        out[id.x % 4] = state;
    }";

/// `side` is an expression for the side of the grid.
fn spin_manifest(side: &str) -> String {
    format!(
        r#"format = 1
        dims = {{ n = 1 }}
        buffers = {{ out = {{ type = "u32", shape = [4] }} }}
        [kernels.spin]
        source = "spin.wgsl"
        workgroups = ["{side}", "{side}"]
        overrides = {{ WG = 4 }}
        tune = {{ WG = [4, 8] }}
        [functions.main]
        outputs = ["out"]
        steps = [{{ kernel = "spin", bind = {{ out = "out" }} }}]"#
    )
}

/// A working directory with something for every command to read, and two files to overwrite.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let manifest = spin_manifest("n");
        let site = Self(folder_with(&[
            ("spin.wgsl", SPIN_SHADER),
            ("spin.toml", &manifest),
        ]));
        let kept = workspace::root().join("tests/formats");
        for (source, name) in [
            (fixture("echo").compile(), "echo.vmfb"),
            (kept.join("report-v1.json"), "report.json"),
            (kept.join("tuning-cache-v1.json"), "cache.json"),
            (kept.join("tuning-artifact-v1.bin"), "artifact.bin"),
            (example("ascend/kernel_details.csv"), "kernel_details.csv"),
        ] {
            site.write(name, fs::read(source).unwrap());
        }
        site.write("old", OLD);
        site.write("old.npy", OLD);
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Every file that has contents. Locks have none.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(path: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            match fs::read_dir(path) {
                Ok(entries) => entries.for_each(|entry| walk(&entry.unwrap().path(), files)),
                Err(_) => drop(files.insert(path.to_owned(), fs::read(path).unwrap())),
            }
        }
        let mut files = BTreeMap::new();
        walk(self.0.path(), &mut files);
        files.retain(|_, contents| !contents.is_empty());
        files
    }

    /// Runs halmark with the words of `line`, as the `"$@"` of a shell script.
    fn run_in(&self, script: &str, line: &str) -> Finished {
        Invocation::new("bash")
            .args(["-o", "pipefail", "-c", script, "bash"])
            .args(halmark().args(line.split_whitespace()).words())
            .current_dir(&self.0)
            .with_vulkan()
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .run()
    }

    fn run(&self, line: &str) -> Finished {
        self.run_in(r#"exec "$@""#, line)
    }
}
