//! Modules that cannot be loaded, and what their users are told.

use std::fs;

use halmark_tests::{Finished, compile_text, fixture, halmark};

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
        .stderr_has("this is MLIR source")
        .stderr_has("model.out.vmfb");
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

#[cfg(unix)]
#[test]
fn an_endless_file_or_a_folder_is_refused_by_name() {
    let module = fixture("weighted").compile();
    for (file, causes) in [
        (
            "/dev/zero",
            [
                "not an IREE bytecode module",
                "not an .irpa",
                "not a .ireereplay",
            ],
        ),
        ("/dev", ["a directory"; 3]),
    ] {
        let runs = [
            halmark().arg("inspect").module(file),
            benchmark(&module).path_arg("--parameters=", file),
            halmark().args(["replay", file]),
        ];
        for (run, cause) in runs.into_iter().zip(causes) {
            run.run()
                .code(1)
                .stderr_has(&format!("{file}: "))
                .stderr_has(cause);
        }
    }
}

#[test]
fn inspect_runs_no_bytecode() {
    let module = compile_text(
        r#"util.initializer {
             %status = util.unfoldable_constant 9 : i32
             util.status.check_ok %status, "the initializer ran"
             util.return
           }
           util.func public @main() { util.return }"#,
    );
    benchmark(&module)
        .run()
        .code(1)
        .stderr_has("the initializer ran");
    let inspect = halmark().arg("inspect").module(&module);
    inspect.run().success().stdout_has("main()");
}

#[test]
fn inspect_runs_no_native_code() {
    let mut bytes = fs::read(fixture("no_inputs").compile()).unwrap();
    let start = bytes.windows(4).position(|it| it == b"\x7fELF").unwrap();
    let elf = &mut bytes[start..];
    let field = |at: usize| u64::from_le_bytes(*elf[at..].first_chunk().unwrap()) as usize;
    // The program header of a loaded segment that may be read and run.
    let mut headers = (field(32)..).step_by(56);
    let code = headers
        .find(|&header| field(header) == 1 | 5 << 32)
        .unwrap();
    let (offset, size) = (field(code + 8), field(code + 32));
    // No processor has this instruction.
    elf[offset..][..size].fill(0xff);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vmfb");
    fs::write(&path, bytes).unwrap();

    let status = benchmark(&path).into_command().output().unwrap().status;
    assert!(!status.success(), "loading runs the code");
    let inspect = halmark().arg("inspect").module(&path);
    inspect.run().success().stdout_has("first_dispatch_0");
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
