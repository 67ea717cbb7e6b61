//! Modules that cannot be loaded, and what their users are told.

use std::fs;

use halmark_tests::{Finished, fixture, halmark};

use crate::support::*;

/// Runs `matmul` with the first `old` in its file replaced by `new`.
fn run_patched(old: &[u8], new: &[u8]) -> Finished {
    let mut bytes = fs::read(fixture("matmul").compile()).unwrap();
    let at = bytes
        .windows(old.len())
        .position(|window| window == old)
        .expect("the bytes to patch");
    bytes[at..at + new.len()].copy_from_slice(new);
    run_bytes(&bytes)
}

fn run_bytes(bytes: &[u8]) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vmfb");
    fs::write(&path, bytes).unwrap();
    benchmark(path).args(MATMUL_INPUTS).run()
}

#[test]
fn another_bytecode_version_is_named_beside_ours() {
    let run = run_patched(&(17u32 << 16).to_le_bytes(), &(16u32 << 16).to_le_bytes());
    run.code(1)
        .stderr_has("version 16.0")
        .stderr_has("17.0")
        .stderr_has("3.12 to 3.14");
}

#[test]
fn an_import_with_another_signature_names_the_compilers() {
    // Compiler 3.11 passes a dispatch's function as an i32.
    let run = run_patched(b"0rrIiiiICiD", b"0rriiiiICiD");
    run.code(1).stderr_has("3.12 to 3.14");
}

#[test]
fn a_cut_or_empty_file_says_so() {
    let bytes = fs::read(fixture("matmul").compile()).unwrap();
    run_bytes(&bytes[..bytes.len() / 2])
        .code(1)
        .stderr_has("model.vmfb: the file is truncated");
    run_bytes(&[])
        .code(1)
        .stderr_has("model.vmfb: the file is empty");
}

#[test]
fn source_text_gets_the_compile_command() {
    run_bytes(b"func.func @main() { return }")
        .code(1)
        .stderr_has("iree-compile model.mlir");
}

#[test]
fn a_folder_or_missing_file_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    halmark()
        .module(&folder)
        .run()
        .code(1)
        .stderr_has("directory");
    halmark()
        .module(folder.path().join("gone.vmfb"))
        .run()
        .code(1)
        .stderr_has("gone.vmfb");
}

#[test]
fn a_module_for_another_architecture_names_both_but_can_be_inspected() {
    let other = if cfg!(target_arch = "x86_64") {
        "aarch64"
    } else {
        "x86_64"
    };
    let module =
        halmark_tests::workspace::root().join(format!("crates/halmark/demo/demo-{other}.vmfb"));
    let run = benchmark(&module).run();
    run.code(1)
        .stderr_has("was built for local (embedded-elf-")
        .stderr_has("the device is local-task");
    halmark()
        .arg("inspect")
        .module(&module)
        .run()
        .success()
        .stdout_has("softmax");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn missing_cpu_features_are_listed() {
    // No processor has both of these.
    let program = fixture("matmul").flag("--iree-llvmcpu-target-cpu-features=+xop,+avx512f");
    let run = benchmark(program.compile()).args(MATMUL_INPUTS).run();
    run.code(1)
        .stderr_has("this CPU lacks")
        .stderr_has("--iree-llvmcpu-target-cpu=host");
}
