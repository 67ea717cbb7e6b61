//! The indexes of `.irpa`, `.safetensors` and `.gguf` files.

use std::fs;
use std::path::Path;

use halmark_iree::Parameters;
use halmark_tests::{Invocation, Tool};

use crate::Target;
use crate::support::{explained_in, scratch_file, scratch_path};

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    let path = scratch_file("parameters", input);
    explained_in(&path, map(&path));
}

#[allow(unsafe_code)]
fn map(path: &Path) -> halmark_iree::Result<Parameters> {
    // SAFETY: The scratch file is this thread's own, and is replaced but never rewritten.
    unsafe { Parameters::map(&[path.to_str().unwrap()]) }
}

fn seeds() -> Vec<Vec<u8>> {
    let stored = scratch_file("stored.safetensors", &safetensors());
    let convert = Tool::ConvertParameters
        .invoke()
        .path_arg("--parameters=", stored);
    let splats = ["--splat=w=4xi32=7", "--splat=m=4xi16=-2"];
    let create = Tool::CreateParameters.invoke().args(splats);
    let seeds = vec![irpa(convert), irpa(create), safetensors(), gguf()];
    for seed in &seeds {
        map(&scratch_file("parameters", seed)).unwrap();
    }
    seeds
}

fn irpa(tool: Invocation) -> Vec<u8> {
    let path = scratch_path("made.irpa");
    tool.path_arg("--output=", &path).run().success();
    let mut archive = fs::read(path).unwrap();
    // The tool pads the file to a page, where a mutation would change nothing.
    archive.truncate(512);
    archive
}

fn safetensors() -> Vec<u8> {
    let header =
        r#"{"__metadata__":{"a":"b"},"w":{"dtype":"U8","shape":[2],"data_offsets":[1,3]}}"#;
    [counted(header), vec![1, 2, 3]].concat()
}

/// One tensor of 32 quantized elements, after metadata with nested arrays and an alignment.
fn gguf() -> Vec<u8> {
    let small = |number: u32| number.to_le_bytes().to_vec();
    let large = |number: u64| number.to_le_bytes().to_vec();
    let parts = [
        vec![b"GGUF".into(), small(3), large(1), large(2)],
        vec![counted("tokens"), small(9), small(9), large(2)],
        vec![
            small(8),
            large(1),
            counted("a"),
            small(4),
            large(1),
            small(7),
        ],
        vec![counted("general.alignment"), small(4), small(8)],
        vec![
            counted("q"),
            small(2),
            large(16),
            large(2),
            small(2),
            large(0),
        ],
        vec![vec![0; 32]],
    ];
    parts.concat().concat()
}

fn counted(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}
