//! Runs the Python package's tests, with the binary and the fixtures that they need.

use std::time::Duration;

use halmark_tests::venv::Venv;
use halmark_tests::{Invocation, fixture, halmark, onnx, workspace};

const PACKAGES: [&str; 4] = [
    "pytest==9.2.0",
    "distributed==2026.11.0",
    "ml_dtypes==0.7.0",
    "pandas>=2.2",
];

#[test]
fn the_python_package_passes_its_tests() {
    let mut requirements = Vec::from_iter(PACKAGES.map(String::from));
    requirements.push(format!(
        "iree-base-runtime=={}",
        halmark_tests::iree::VERSION
    ));
    let venv = Venv::install("pytest", &requirements).unwrap();
    let programs = [halmark().words()[0].clone().into(), onnx::compiler()];
    let folders = programs
        .iter()
        .map(|it| it.with_file_name(""))
        .chain(["/usr/bin".into(), "/bin".into()]);
    let locks = tempfile::tempdir().unwrap();
    Invocation::new(venv.python())
        .args([
            "-B",
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            "tests/python",
        ])
        .env(
            "PYTHONPATH",
            workspace::root().join("crates/halmark/python"),
        )
        .env("PATH", std::env::join_paths(folders).unwrap())
        .env("TMPDIR", locks.path())
        .env("MATMUL", fixture("matmul").compile())
        .env("LOOKUP", fixture("lookup").compile())
        .env("CNN", onnx::model("cnn"))
        .current_dir(workspace::root())
        .with_vulkan()
        .timeout(Duration::from_secs(900))
        .run()
        .success()
        .stdout_has(" passed");
}
