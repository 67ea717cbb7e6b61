//! A model's tuning, which writes two caches, a module and a recipe.

use std::fs;
use std::time::Duration;

use halmark_tests::Invocation;

use crate::models::Site;
use crate::support::*;

const ON: &str = "--module=mlp.mlir --device=local-sync";
const TUNE: &str =
    "tune --module=mlp.mlir --device=local-sync --budget=3 --output_module=fast.vmfb";

/// A folder that has the right outputs, and nothing in its caches.
fn site() -> Site {
    let site = Site::new();
    fs::copy(example("mlp.mlir"), site.0.path().join("mlp.mlir")).unwrap();
    site.run(&format!("run {ON} --output=@y.npy --module_cache=other"))
        .success();
    site
}

#[track_caller]
fn assert_nothing_is_broken(site: &Site) {
    site.run("cache list").success();
    site.run(&format!("run {ON} --expected_output=@y.npy"))
        .success();
    if site.0.path().join("fast.vmfb").exists() {
        site.run("run --module=fast.vmfb --input=auto --expected_output=@y.npy")
            .success();
    }
    let recipe = site.0.path().join("fast.recipe");
    if recipe.exists() {
        Invocation::new("sha256sum")
            .args(["--check", "checksums"])
            .current_dir(&recipe)
            .run()
            .success();
        assert!(recipe.join("rebuild.sh").is_file());
    }
}

#[test]
fn a_kill_at_any_moment_leaves_every_file_whole() {
    let site = site();
    for milliseconds in [130, 2900, 470, 1700, 4300, 910] {
        let running = site.command(TUNE).spawn();
        std::thread::sleep(Duration::from_millis(milliseconds));
        signal(&running, "KILL");
        running.wait();
        assert_nothing_is_broken(&site);
    }
    site.run(TUNE).success();
    assert_nothing_is_broken(&site);
}

#[test]
fn a_full_disk_is_an_error_and_leaves_every_file_whole() {
    let site = site();
    for kilobytes in [1, 12, 40] {
        // Any file that grows past the limit fails as on a full disk. The messages go through a pipe.
        let script = format!("(trap '' XFSZ; ulimit -f {kilobytes}; exec \"$@\") 2>&1 | cat >&2");
        let limited = Invocation::new("/bin/bash")
            .args(["-o", "pipefail", "-c", &script, "bash"])
            .args(site.command(TUNE).words());
        let run = limited
            .path_arg("--iree_compile=", halmark_tests::onnx::compiler())
            .env("XDG_CACHE_HOME", site.0.path())
            .current_dir(&site.0)
            .run();
        if kilobytes == 1 || !run.status.success() {
            assert_refused(&run, 1, &[]);
        }
        assert_nothing_is_broken(&site);
    }
}
