//! What to do with the files that people take for a module.

use std::path::{Path, PathBuf};

const MLIR_WORDS: [&str; 5] = ["func.func", "util.func", "module ", "#map", "#loc"];

/// Advice for a file that opens with `bytes`, if its format is known.
pub(crate) fn advice(bytes: &[u8], path: Option<&Path>) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let is_mlir_text = !head.contains('\0') && MLIR_WORDS.iter().any(|word| head.contains(word));
    Some(if bytes.starts_with(b"\x93NUMPY") {
        "this is a NumPy array, not a compiled module; pass it as --input=@FILE".into()
    } else if bytes.starts_with(b"IRPA") || bytes.starts_with(b"GGUF") {
        "this is a parameter file, not a compiled module; pass it as --parameters=FILE".into()
    } else if head.starts_with("version https://git-lfs") {
        "this is a Git LFS pointer, not the module itself; run `git lfs pull`".into()
    } else if bytes.starts_with(b"ML\xefR") || is_mlir_text {
        let compile = compile_command(path);
        format!(
            "this is MLIR source, not a compiled module; give halmark a name that ends in .mlir, or compile it:\n  {compile}"
        )
    } else if matches!(
        bytes,
        [0x08, 1..=20, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a, ..]
    ) {
        // A protocol buffer that opens with a small `ir_version` and then another model field.
        let model = path.unwrap_or(Path::new("model.onnx"));
        let source = output_for(model, "mlir");
        format!(
            "this is an ONNX model, not a compiled module; give halmark a name that ends in .onnx, \
             or import and compile it:\n  \
             iree-import-onnx {} --opset-version 17 -o {}\n  {}",
            shell_word(model),
            shell_word(&source),
            compile_into(&source, &output_for(model, "vmfb")),
        )
    } else {
        return None;
    })
}

/// The command that compiles `source`, or else a model of no particular name, for this CPU.
pub(crate) fn compile_command(source: Option<&Path>) -> String {
    let source = source.unwrap_or(Path::new("model.mlir"));
    compile_into(source, &output_for(source, "vmfb"))
}

fn compile_into(source: &Path, module: &Path) -> String {
    format!(
        "iree-compile {} -o {} --iree-hal-target-device=local \
         --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=host",
        shell_word(source),
        shell_word(module),
    )
}

/// A misnamed input must not be overwritten by the command that is advised for it.
fn output_for(input: &Path, extension: &str) -> PathBuf {
    match input.extension() {
        Some(own) if own.eq_ignore_ascii_case(extension) => {
            input.with_extension(format!("out.{extension}"))
        }
        _ => input.with_extension(extension),
    }
}

fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let prefix = if text.starts_with('-') { "./" } else { "" };
    halmark_text::shell_word(&format!("{prefix}{text}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn files_of_other_kinds_are_named() {
        let cases: [(&[u8], &str); 6] = [
            (b"", "empty"),
            (b"\x93NUMPY\x01\x00", "NumPy array"),
            (b"func.func @main() { return }", "iree-compile model.mlir"),
            (b"\x08\x07\x12\x07pytorch", "iree-import-onnx"),
            (
                b"version https://git-lfs.github.com/spec/v1\n",
                "git lfs pull",
            ),
            (b"IRPA\0\0\0\0", "--parameters"),
        ];
        for (bytes, advice) in cases {
            let error = Module::from_bytes(bytes).unwrap_err().to_string();
            assert!(error.contains(advice), "{error}");
        }
    }

    #[test]
    fn commands_name_the_file_and_never_overwrite_it() {
        let (mlir, onnx): (&[u8], &[u8]) = (b"func.func @main()", b"\x08\x07\x12\x07pytorch");
        for (bytes, path, command) in [
            (mlir, "a/net.mlir", "iree-compile a/net.mlir -o a/net.vmfb "),
            (mlir, "net.vmfb", "iree-compile net.vmfb -o net.out.vmfb "),
            (
                mlir,
                "-it's.mlir",
                r"'./-it'\''s.mlir' -o './-it'\''s.vmfb' ",
            ),
            (
                onnx,
                "net.onnx",
                "-o net.mlir\n  iree-compile net.mlir -o net.vmfb ",
            ),
            (
                onnx,
                "net.vmfb",
                "-o net.mlir\n  iree-compile net.mlir -o net.out.vmfb ",
            ),
            (
                onnx,
                "net.mlir",
                "onnx net.mlir --opset-version 17 -o net.out.mlir",
            ),
        ] {
            let advice = advice(bytes, Some(Path::new(path))).unwrap();
            assert!(advice.contains(command), "{advice}");
        }
    }
}
