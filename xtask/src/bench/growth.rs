//! How the time to read each kind of input grows when it is ten times as large.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use halmark_tests::{Invocation, Tool, fixture, iree, workspace};
use serde_json::{Map, Value, json};

use super::ratios::{PAIRS, Spread, alternate, at_most, report};
use super::{Bench, Case, case};

/// Writes an input of some size into a folder, and gives the command that reads it there.
type Make = fn(&Bench, &Path, usize) -> Result<Invocation>;

/// Each input with its smaller size, which is enough to stand out from the start-up.
const INPUTS: [(&str, usize, Make); 11] = [
    ("job", 200_000, job),
    ("defines", 3000, defines),
    ("includes", 300, includes),
    ("imports", 100, imports),
    ("png", 400, png),
    ("npz", 3000, npz),
    ("safetensors", 20_000, safetensors),
    ("irpa", 3000, irpa),
    ("gguf", 10_000, gguf),
    ("tuned-models", 3000, tuned_models),
    ("via", 5_000_000, via),
];

pub(super) fn cases() -> Vec<Case> {
    let each = |(name, size, make)| {
        case(format!("growth/{name}"), move |bench| {
            grow(bench, size, make)
        })
    };
    INPUTS.map(each).into()
}

fn grow(bench: &Bench, size: usize, make: Make) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut commands = Vec::new();
    for size in [10 * size, size, 1] {
        let own = folder.path().join(size.to_string());
        fs::create_dir(&own)?;
        commands.push((make(bench, &own, size)?.words(), own));
    }
    let milliseconds = |index: usize| {
        let ((words, own), cache) = (&commands[index], tempfile::tempdir()?);
        let run = Invocation::new(&words[0])
            .args(&words[1..])
            .current_dir(own);
        let (run, start) = (run.env("XDG_CACHE_HOME", cache.path()), Instant::now());
        run.try_success()
            .map(|_| start.elapsed().as_secs_f64() * 1e3)
    };
    let start_up = Spread::of(
        (0..PAIRS)
            .map(|_| milliseconds(2))
            .collect::<Result<Vec<_>>>()?,
    );
    let pairs = alternate(|side| Ok(milliseconds(side)? - start_up.median))?;
    report(["ten times", "once"], "ms", &pairs, at_most(15.0));
    Ok(())
}

fn repeated(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// Runs a module that takes floats of any shape, and gives back its first size.
fn counting(bench: &Bench) -> Invocation {
    let module = halmark_tests::compile_text(
        "func.func @main(%x: tensor<?x?x?xf32>) -> index {
          %first = arith.constant 0 : index
          %size = tensor.dim %x, %first : tensor<?x?x?xf32>
          return %size : index
        }",
    );
    Invocation::new(&bench.binary).arg("run").module(module)
}

fn job(bench: &Bench, folder: &Path, size: usize) -> Result<Invocation> {
    let mut job = counting(bench).arg("--print_job").try_success()?.json();
    job["call"]["input"] = json!([format!("1x1x{size}xf32={}", "0.25 ".repeat(size))]);
    fs::write(folder.join("job.json"), job.to_string())?;
    Ok(Invocation::new(&bench.binary).args(["job", "job.json"]))
}

/// The shader is in a manifest, since `inspect` then opens no device.
fn shader(bench: &Bench, folder: &Path, top: String, body: String) -> Result<Invocation> {
    fs::write(
        folder.join("k.wgsl"),
        format!("{top}\nfn unused() {{\n{body}}}"),
    )?;
    let manifest = "format = 1
        buffers.out = { type = 'u32', shape = [1] }
        kernels.main = { source = 'k.wgsl', prelude = 'main.wgsl', workgroups = [1] }
        functions.main.steps = [{ kernel = 'main', bind = { out = 'out' } }]";
    let main = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() { out[0] = 1; }";
    fs::write(folder.join("m.toml"), manifest)?;
    fs::write(folder.join("main.wgsl"), main)?;
    Ok(Invocation::new(&bench.binary).args(["inspect", "--module=m.toml"]))
}

fn defines(bench: &Bench, folder: &Path, size: usize) -> Result<Invocation> {
    let each = |it| format!("#define D{it} {it}\n#if D{it} > 5 && !defined(S{it})\n#endif\n");
    shader(bench, folder, repeated(size, each), String::new())
}

fn functions(folder: &Path, size: usize, start: fn(usize) -> String) -> Result<()> {
    for it in 0..size {
        let text = format!("{}\nfn f{it}() -> u32 {{ return {it}; }}", start(it));
        fs::write(folder.join(format!("part{it}.wgsl")), text)?;
    }
    Ok(())
}

fn includes(bench: &Bench, folder: &Path, size: usize) -> Result<Invocation> {
    functions(folder, size, |_| "#pragma once".into())?;
    let top = repeated(size, |it| format!("#include \"part{it}.wgsl\"\n"));
    shader(
        bench,
        folder,
        top,
        repeated(size, |it| format!("_ = f{it}();\n")),
    )
}

fn imports(bench: &Bench, folder: &Path, size: usize) -> Result<Invocation> {
    functions(folder, size, |it| format!("#define_import_path lib::m{it}"))?;
    let top = repeated(size, |it| format!("#import lib::m{it}::f{it}\n"));
    shader(
        bench,
        folder,
        top,
        repeated(size, |it| format!("_ = f{it}();\n")),
    )
}

fn png(bench: &Bench, folder: &Path, rows: usize) -> Result<Invocation> {
    let mlir = "func.func @main(%x: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> { return %x : tensor<?x?x?xf32> }";
    let draw = Invocation::new(&bench.binary)
        .arg("run")
        .module(halmark_tests::compile_text(mlir));
    draw.args([
        &format!("--input={rows}x512x4xf32=random"),
        "--output=@a.png",
    ])
    .current_dir(folder)
    .try_success()?;
    Ok(counting(bench).arg("--input=@a.png"))
}

fn npz(bench: &Bench, folder: &Path, arrays: usize) -> Result<Invocation> {
    let script =
        format!("import numpy; numpy.savez('a.npz', *[numpy.ones((1, 4, 64), 'f4')] * {arrays})");
    Invocation::new(iree::install()?.python())
        .args(["-c", &script])
        .current_dir(folder)
        .try_success()?;
    Ok(counting(bench).arg("--input=@a.npz:arr_0"))
}

/// The first of `count` names is the one that the module reads.
fn names(count: usize) -> impl Iterator<Item = (usize, String)> {
    (0..count).map(|it| {
        (
            it,
            if it == 0 {
                "w".into()
            } else {
                format!("layer{it}.weight")
            },
        )
    })
}

fn weighted(bench: &Bench, file: &str) -> Invocation {
    let run = Invocation::new(&bench.binary).args(["run", &format!("--parameters={file}")]);
    run.module(fixture("weighted").compile())
}

fn with_length(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn safetensors(bench: &Bench, folder: &Path, count: usize) -> Result<Invocation> {
    let entry =
        |it: usize| json!({"dtype": "F32", "shape": [4], "data_offsets": [16 * it, 16 * it + 16]});
    let header = Value::from_iter(names(count).map(|(it, name)| (name, entry(it))));
    let bytes = [with_length(&header.to_string()), vec![0; 16 * count]].concat();
    fs::write(folder.join("w.safetensors"), bytes)?;
    Ok(weighted(bench, "w.safetensors"))
}

fn irpa(bench: &Bench, folder: &Path, count: usize) -> Result<Invocation> {
    _ = safetensors(bench, folder, count)?;
    let convert = Tool::ConvertParameters.invoke().args([
        "--parameters=w.safetensors",
        "--output=w.irpa",
        "--quiet",
    ]);
    convert.current_dir(folder).try_success()?;
    Ok(weighted(bench, "w.irpa"))
}

fn gguf(bench: &Bench, folder: &Path, count: usize) -> Result<Invocation> {
    let (small, large) = (u32::to_le_bytes, |it: usize| (it as u64).to_le_bytes());
    let mut bytes = [&b"GGUF"[..], &small(3), &large(count), &large(0)].concat();
    for (it, name) in names(count) {
        // One dimension of four, the type f32, and the offset.
        bytes.extend(
            [
                &with_length(&name)[..],
                &small(1),
                &large(4),
                &small(0),
                &large(32 * it),
            ]
            .concat(),
        );
    }
    bytes.resize(bytes.len().next_multiple_of(32) + 32 * count, 0);
    fs::write(folder.join("w.gguf"), bytes)?;
    Ok(weighted(bench, "w.gguf"))
}

fn tuned_models(bench: &Bench, folder: &Path, count: usize) -> Result<Invocation> {
    let kept = fs::read(workspace::root().join("tests/formats/tuning-cache-v2.models.json"))?;
    let mut store: Value = serde_json::from_slice(&kept)?;
    for list in ["models", "kernels"] {
        let first = store[list]
            .as_object()
            .and_then(|it| it.values().next().cloned());
        let copies = (0..count).map(|it| (format!("{it:032x}"), json!(first)));
        store[list] = Map::from_iter(copies).into();
    }
    fs::write(folder.join("t.models.json"), store.to_string())?;
    Ok(Invocation::new(&bench.binary).args(["cache", "list", "--tuning_cache=t.json"]))
}

fn via(bench: &Bench, folder: &Path, floats: usize) -> Result<Invocation> {
    fs::write(folder.join("x.bin"), vec![1; 4 * floats])?;
    let run = counting(bench).args(["--via=env", &format!("--input=1x1x{floats}xf32=@x.bin")]);
    Ok(run.path_arg("--via_halmark=", &bench.binary))
}
