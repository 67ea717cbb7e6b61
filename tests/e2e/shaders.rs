//! WGSL as people write it: preprocessed, with typed values and textures, tuned and watched.

mod dialects;
mod textures;
mod tuning;
mod values;
#[cfg(unix)]
mod watching;

use std::fs;

use halmark_tests::{Finished, Invocation, halmark};

/// Files in a folder of their own, with a tuning cache.
struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// `line` is split at its spaces.
    fn command(&self, line: &str) -> Invocation {
        let run = halmark().args(line.split_whitespace()).current_dir(&self.0);
        run.env("XDG_CACHE_HOME", self.0.path())
            .env("BENCHMARK_MIN_TIME", "2x")
            .with_vulkan()
    }

    fn run(&self, line: &str) -> Finished {
        self.command(line).run()
    }

    /// Asserts that the last result of `halmark run` is printed as `expected`.
    #[track_caller]
    fn gives(&self, flags: &str, expected: &str) -> Finished {
        let run = self.run(&format!("run {flags}"));
        let last = run.success().stdout.rsplit("hal.buffer_view\n").next();
        assert_eq!(last.unwrap().trim_end(), expected, "{run}");
        run
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        crate::support::assert_refused(&self.run(line), 1, words);
    }

    #[track_caller]
    fn python(&self, script: &str) {
        crate::support::python(&format!("import numpy as np\n{script}"))
            .current_dir(&self.0)
            .run()
            .success();
    }
}

/// A shader that stores `value` in its one output, after `top`.
fn storing(top: &str, value: &str) -> String {
    format!(
        "{top}
@group(0) @binding(9) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main() {{ out[0] = {value}; }}"
    )
}

/// The flags for such a shader.
const ONCE: &str = "--workgroups=1 --bind=out=1xui32";
