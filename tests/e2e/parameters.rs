//! Weights in files of their own, given with `--parameters`.

use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Call, Finished, Fixture, Target, Tool, halmark};
use serde_json::{Map, json};

/// A constant, a variable that is updated in place, and a constant of an odd length.
const PROGRAM: &str = r#"
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xi32>
util.global private mutable @m = #flow.parameter.named<"model"::"m"> : tensor<4xi32>
util.global private @odd = #flow.parameter.named<"model"::"odd"> : tensor<3xi8>
util.func public @main(%x: tensor<1xi32>) -> (tensor<4xi32>, tensor<3xi8>) {
  %c0 = arith.constant 0 : index
  %w = util.global.load @w : tensor<4xi32>
  %m = util.global.load @m : tensor<4xi32>
  %odd = util.global.load @odd : tensor<3xi8>
  %updated = flow.tensor.update %x, %m[%c0] : tensor<1xi32> -> %m as tensor<4xi32>
  util.global.store %updated, @m : tensor<4xi32>
  %sum = arith.addi %updated, %w : tensor<4xi32>
  util.return %sum, %odd : tensor<4xi32>, tensor<3xi8>
}"#;

type Tensors<'a> = [(&'a str, &'a [u8])];

const W: (&str, &[u8]) = ("w", &[1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0]);
const M: (&str, &[u8]) = ("m", &[10, 0, 0, 0, 20, 0, 0, 0, 30, 0, 0, 0, 40, 0, 0, 0]);
const ODD: (&str, &[u8]) = ("odd", &[7, 8, 9]);
/// `ODD` comes first, so that in a packed file the others are misaligned.
const ALL: &Tensors = &[ODD, W, M];
const SUM: &str = "4xi32=101 22 33 44";

fn safetensors(tensors: &Tensors) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for &(name, bytes) in tensors {
        let offsets = [data.len(), data.len() + bytes.len()];
        let tensor = json!({"dtype": "U8", "shape": [bytes.len()], "data_offsets": offsets});
        header.insert(name.into(), tensor);
        data.extend(bytes);
    }
    let mut header = serde_json::to_vec(&header).unwrap();
    header.resize((header.len() + 8).next_multiple_of(64) - 8, b' ');
    [(header.len() as u64).to_le_bytes().into(), header, data].concat()
}

/// Every tensor is stored as F16, so lengths must be even.
fn gguf(tensors: &Tensors) -> Vec<u8> {
    let word = |number: usize| (number as u64).to_le_bytes();
    let mut file = [&b"GGUF\x03\0\0\0"[..], &word(tensors.len()), &word(0)].concat();
    let mut data = Vec::new();
    for &(name, bytes) in tensors {
        let (rank, f16) = (1u32.to_le_bytes(), 1u32.to_le_bytes());
        file.extend([&word(name.len()), name.as_bytes(), &rank].concat());
        file.extend([&word(bytes.len() / 2)[..], &f16, &word(data.len())].concat());
        data.extend(bytes);
        data.resize(data.len().next_multiple_of(32), 0);
    }
    file.resize(file.len().next_multiple_of(32), 0);
    [file, data].concat()
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    /// Has one of IREE's tools write `made.irpa`.
    fn with_archive(self, tool: Tool, flags: &[&str]) -> Self {
        let tool = tool.invoke().current_dir(&self.0).args(flags);
        tool.arg("--output=made.irpa").run().success();
        self
    }

    fn run(&self, specs: &[&str]) -> Finished {
        halmark()
            .current_dir(&self.0)
            .args(["run", "--input=1xi32=100"])
            .module(Fixture::from_text(PROGRAM).compile())
            .args(specs.iter().map(|spec| format!("--parameters={spec}")))
            .run()
    }

    /// A module for unified memory loads its parameters, and one for discrete memory gathers them.
    fn assert_same_as_iree(&self, files: &[&str]) {
        for model in ["unified", "discrete"] {
            let flag = format!("--iree-stream-resource-memory-model={model}");
            let program = Fixture::from_text(PROGRAM).flag(&flag);
            let on_vulkan = program.clone().target(Target::Vulkan).compile();
            let call = |module: &Path| {
                let call = Call::new(module, "main").input("1xi32=100");
                files.iter().fold(call, |call, file| {
                    call.flag(&format!("--parameters=model={}", self.path(file).display()))
                })
            };
            call(&program.compile()).assert_same_results();
            call(&on_vulkan).assert_same_results_on_vulkan();
        }
    }
}

#[test]
fn safetensors_give_what_iree_gives() {
    let folder = Folder::new().with("a.safetensors", safetensors(ALL));
    folder.assert_same_as_iree(&["a.safetensors"]);
}

#[test]
fn archives_of_data_give_what_iree_gives() {
    Folder::new()
        .with("a.safetensors", safetensors(ALL))
        .with_archive(Tool::ConvertParameters, &["--parameters=a.safetensors"])
        .assert_same_as_iree(&["made.irpa"]);
}

#[test]
fn archives_of_splats_give_what_iree_gives() {
    let splats = [
        "--splat=w=4xi32=70000",
        "--splat=m=4xi32=-2",
        "--splat=odd=3xi8=5",
    ];
    let folder = Folder::new().with_archive(Tool::CreateParameters, &splats);
    folder.assert_same_as_iree(&["made.irpa"]);
}

#[test]
fn gguf_shares_a_scope_and_the_first_of_a_doubled_key_counts() {
    let folder = Folder::new()
        .with("a.gguf", gguf(&[W, M]))
        .with("b.safetensors", safetensors(&[ODD, ("w", &[9; 16])]));
    folder.assert_same_as_iree(&["a.gguf", "b.safetensors"]);
    let run = folder.run(&["model=a.gguf", "model=b.safetensors"]);
    run.success().stdout_has(SUM);
}

#[test]
fn a_file_of_any_name_is_recognized_and_left_as_it_is() {
    let folder = Folder::new().with("rate=0.1.bin", safetensors(&[M, W, ODD]));
    let run = folder.run(&["model=rate=0.1.bin"]);
    run.success().stdout_has(SUM);
    let after = fs::read(folder.path("rate=0.1.bin")).unwrap();
    assert_eq!(after, safetensors(&[M, W, ODD]));
}

#[test]
fn a_missing_parameter_gets_the_flag_to_pass() {
    let folder = Folder::new()
        .with("a=b", safetensors(ALL))
        .with("part", safetensors(&[ODD, M]));
    let cases: [(&[&str], &str); 4] = [
        (&[], "--parameters=model=FILE"),
        (&["a=b"], "without a scope; pass --parameters=model=a=b"),
        (&["net=a=b"], "the scope `net`; pass --parameters=model=a=b"),
        (&["model=part"], "`w`: it is not in part"),
    ];
    for (specs, advice) in cases {
        folder.run(specs).code(1).stderr_has(advice);
    }
}

#[test]
fn a_parameter_that_is_too_short_or_too_long_gets_both_sizes() {
    for (length, status) in [(8, 1), (32, 0)] {
        let file = safetensors(&[ODD, M, ("w", &vec![1; length])]);
        let message = format!("`w` has {length} bytes in a, but the module expects 16");
        let run = Folder::new().with("a", file).run(&["model=a"]);
        run.code(status).stderr_has(&message);
    }
}

#[test]
fn shards_are_found_by_their_index() {
    let index = json!({"weight_map": {"w": "one.safetensors", "m": "two.safetensors", "odd": "two.safetensors"}});
    let folder = Folder::new()
        .with("model.safetensors.index.json", index.to_string())
        .with("one.safetensors", safetensors(&[W, ("m", &[9; 16])]));
    let spec = format!(
        "model={}",
        folder.path("model.safetensors.index.json").display()
    );
    folder.run(&[&spec]).code(1).stderr_has("two.safetensors");
    folder
        .with("two.safetensors", safetensors(&[M, ODD]))
        .run(&[&spec])
        .success()
        .stdout_has(SUM);
}

#[test]
fn a_parameter_of_another_type_draws_a_warning() {
    let file = String::from_utf8(safetensors(ALL)[8..].into())
        .unwrap()
        .replace(r#""U8","shape":[16]"#, r#""F32","shape":[4]"#);
    let folder = Folder::new().with("a", [&safetensors(ALL)[..8], file.as_bytes()].concat());
    folder
        .run(&["model=a"])
        .success()
        .stderr_has("`w` is f32 in a");
}

#[test]
fn inspect_lists_what_a_module_needs_and_a_file_that_none_needs_is_not_read() {
    let inspect = || {
        halmark()
            .arg("inspect")
            .module(Fixture::from_text(PROGRAM).compile())
    };
    inspect()
        .run()
        .success()
        .stdout_has("Parameters:\n  model::m, 16 bytes\n  model::odd, 3 bytes");
    assert_eq!(
        inspect().arg("--format=json").run().success().json()["parameters"][2],
        json!({"scope": "model", "key": "w", "bytes": 16})
    );
    crate::support::sum()
        .arg("--parameters=absent.irpa")
        .run()
        .success()
        .stderr_has("--parameters has no effect");
}

#[test]
fn an_unreadable_file_is_named_with_the_cause() {
    let whole = safetensors(ALL);
    let folder = Folder::new()
        .with("cut", &whole[..whole.len() - 1])
        .with("pointer", "version https://git-lfs.github.com/spec/v1\n");
    for (spec, cause) in [
        ("model=cut", "cut: the file is truncated"),
        ("model=pointer", "pointer: this is a Git LFS pointer"),
        ("model=.", ".: this is a directory"),
        ("model=", "names no file"),
    ] {
        folder.run(&[spec]).code(1).stderr_has(cause);
    }
}

#[test]
fn a_module_cannot_write_to_a_file() {
    let program = Fixture::from_text(
        r#"util.func public @main(%x: tensor<4xi32>) -> tensor<4xi32> {
             %start = arith.constant 0 : i64
             %scope = util.buffer.constant : !util.buffer = "model"
             %key = util.buffer.constant : !util.buffer = "w"
             %y = flow.parameter.write %x -> %scope::%key[%start] : tensor<4xi32>
             util.return %y : tensor<4xi32>
           }"#,
    );
    let folder = Folder::new().with("a.safetensors", safetensors(ALL));
    let run = |tool: halmark_tests::Invocation| {
        let tool = tool.current_dir(&folder.0).module(program.compile());
        tool.args(["--device=local-sync", "--function=main", "--input=4xi32=5"])
            .arg("--parameters=model=a.safetensors")
            .run()
    };
    run(Tool::RunModule.invoke()).stderr_has("PERMISSION_DENIED");
    let ours = run(halmark().arg("run"));
    ours.code(1).stderr_has("writes to the parameter `w`");
    let after = fs::read(folder.path("a.safetensors")).unwrap();
    assert_eq!(after, safetensors(ALL));
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_misaligned_parameter_is_copied() {
    use halmark_tests::workspace::{Profile, halmark_binary};
    const LENGTH: usize = 16 << 20;
    let module = halmark_tests::compile_text(&format!(
        r#"util.global private @w = #flow.parameter.named<"w"> : tensor<{LENGTH}xi8>
           util.func public @main(%at: index) -> tensor<1xi8> {{
             %w = util.global.load @w : tensor<{LENGTH}xi8>
             %one = tensor.extract_slice %w[%at][1][1] : tensor<{LENGTH}xi8> to tensor<1xi8>
             util.return %one : tensor<1xi8>
           }}"#
    ));
    let weights = ("w", &vec![7; LENGTH][..]);
    let folder = Folder::new()
        .with("aligned", safetensors(&[weights]))
        .with("misaligned", safetensors(&[ODD, weights]));
    // Linux counts private writable memory against this limit, and no read-only mapping.
    let script = format!("ulimit -d {} && exec \"$@\"", LENGTH / 1024);
    let limited = |file| {
        halmark_tests::Invocation::new("sh")
            .args(["-c", &script, "sh"])
            .arg(halmark_binary(Profile::Dev).unwrap())
            .args(["run", "--device=local-sync", "--input=64"])
            .module(&module)
            .path_arg("--parameters=", folder.path(file))
            .run()
    };
    limited("aligned").success().stdout_has("1xi8=7");
    limited("misaligned").code(1).stderr_has("allocate");
}
