//! `cargo xtask models`: real models must give the same results on halmark as on IREE's runtime,
//! and `explain` must find their layers and FLOPs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use halmark_tests::venv::Venv;
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Call, Invocation, Target, cache, iree, onnx, stand_in};

const OPSET_FLAG: &str = "--opset-version=17";
const EXTERNAL_FLAG: &str = "--externalize-params";
const PATIENCE: Duration = Duration::from_secs(1800);

/// A public ONNX model.
pub(crate) struct Model {
    name: &'static str,
    /// A line of Python that saves the model under the path `sys.argv[1]`.
    fetch: &'static str,
}

pub(crate) const MINILM: Model = Model {
    name: "minilm",
    fetch: "import huggingface_hub as hub, shutil, sys; shutil.copyfile(\
            hub.hf_hub_download('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx'), sys.argv[1])",
};

pub(crate) const SQUEEZENET: Model = Model {
    name: "squeezenet",
    // This copy's weights are all equal, so its softmax is 0.001 everywhere whatever the input.
    // The last convolution's features, `r64`, do depend on the input, and become a result too.
    fetch: "import onnx, sys; \
            model = onnx.load(onnx.__path__[0] + '/backend/test/data/light/light_squeezenet.onnx'); \
            model.graph.output.append(onnx.helper.make_tensor_value_info(\
            'r64', onnx.TensorProto.FLOAT, [1, 1000, 13, 13])); \
            onnx.save(model, sys.argv[1])",
};

const MINILM_INT8: Model = Model {
    name: "minilm_int8",
    fetch: "import huggingface_hub as hub, shutil, sys; shutil.copyfile(hub.hf_hub_download(\
            'Xenova/all-MiniLM-L6-v2', 'onnx/model_quantized.onnx'), sys.argv[1])",
};

/// Where a module's weights are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weights {
    Embedded,
    /// In an `.irpa` file beside the module, under the scope `model`.
    External,
}

pub(crate) fn run() -> Result<()> {
    let binary = workspace::halmark_binary(Profile::Release)?;
    let halmark = || Invocation::new(&binary);
    let check = |what: &str, module: &Path, outcome: Result<()>| {
        outcome.with_context(|| what.to_owned())?;
        println!("{what}: the same bytes as IREE ({})", module.display());
        anyhow::Ok(())
    };

    let module = MINILM.compile(Target::HostCpu, Weights::Embedded)?;
    let outcome = ["1x128xi64", "3x17xi64"]
        .iter()
        .try_for_each(|tokens| minilm_call(&module, tokens).compare(halmark));
    check("minilm on both CPU devices", &module, outcome)?;

    let module = MINILM.compile(Target::HostCpu, Weights::External)?;
    let flag = format!(
        "--parameters=model={}",
        module.with_extension("irpa").display()
    );
    let outcome = minilm_call(&module, "1x128xi64")
        .flag(&flag)
        .compare(halmark);
    check("minilm with external weights", &module, outcome)?;

    // The driver may be a software one, so the input is short.
    let module = MINILM.compile(Target::Vulkan, Weights::Embedded)?;
    let outcome = minilm_call(&module, "1x4xi64").compare_on_vulkan(halmark);
    check("minilm on vulkan", &module, outcome)?;

    for (device, target) in stand_in::DEVICES {
        let module = MINILM.compile(target, Weights::Embedded)?;
        // IREE's HIP device starts an attention's values later than its scores, which do not need them.
        let call = minilm_call(&module, "2x16xi64");
        let call = if device == "hip" {
            call.in_any_order()
        } else {
            call
        };
        let launches = call.compare_launches((device, target), halmark)?;
        println!("minilm on the stand-in for {device}: the same {launches} launches as IREE");
    }

    let module = SQUEEZENET.compile(Target::HostCpu, Weights::Embedded)?;
    let call = Call::new(&module, "squeezenet_old").varied("1x3x224x224xf32");
    check(
        "squeezenet on both CPU devices",
        &module,
        call.compare(halmark),
    )?;
    check_layers(halmark)
}

/// Every convolution and matrix product must have a time, and the FLOPs that ONNX Runtime's shapes
/// give it. Every kernel must have a layer.
fn check_layers(halmark: impl Fn() -> Invocation) -> Result<()> {
    let counter = onnxruntime()?;
    let check = |model: &Path, sizes: &[&str], flags: &[&str]| {
        let what = format!("{} {}", model.display(), flags.join(" "));
        let script = Invocation::new(counter.python()).arg(script("count_flops.py"));
        let counts = script.arg(model).args(sizes).try_success()?.json();
        let run = halmark().args(["explain", "--format=json", "--benchmark_min_time=1x"]);
        let run = run.path_arg("--iree_compile=", onnx::compiler());
        let run = run.module(model).args(flags).timeout(PATIENCE);
        let found = run.try_success()?.json();
        let list = |key: &str| found[key].as_array().into_iter().flatten();
        let counts = counts.as_object().context("the counts are no object")?;
        for (name, flops) in counts {
            let layer = list("layers").find(|it| it["name"] == **name);
            let is_right =
                layer.is_some_and(|it| it["flops"] == *flops && it["time_ns"].is_number());
            ensure!(
                is_right,
                "{what}: {name} has {flops} FLOPs, but is {layer:?}"
            );
        }
        let time = |key| -> f64 { list(key).filter_map(|it| it["time_ns"].as_f64()).sum() };
        let share = time("layers") / time("kernels");
        ensure!(
            share > 1.0 - 1e-6,
            "{what}: layers hold only {share} of the kernels' time"
        );
        println!("{what}: {} layers have their FLOPs", counts.len());
        Ok(())
    };

    let tiled = [
        "--compile_flag=--iree-opt-data-tiling",
        "--compile_flag=--iree-global-opt-use-im2col-for-convs",
    ];
    let fixed = ["--dim=batch_size=1", "--dim=sequence_length=128"];
    let long = ["batch_size=1", "sequence_length=128"];
    let short = ["batch_size=2", "sequence_length=37"];
    for model in [MINILM.onnx()?, MINILM_INT8.onnx()?] {
        check(&model, &long, &["--input=1x128xi64=1"; 3])?;
        check(&model, &short, &["--input=2x37xi64=1"; 3])?;
        check(&model, &long, &fixed)?;
        check(&model, &long, &[fixed, tiled].concat())?;
    }
    for name in ["squeezenet", "resnet50", "shufflenet"] {
        let model = by_name(name)?;
        check(&model, &[], &[])?;
        check(&model, &[], &tiled)?;
    }
    Ok(())
}

pub(crate) fn onnxruntime() -> Result<Venv> {
    let requirements = ["onnx==1.22.0", "onnxruntime==1.32.0"].map(String::from);
    Venv::install("onnxruntime", &requirements)
}

/// One of the MiniLMs, or one of the networks that onnx ships, with random weights.
pub(crate) fn by_name(name: &str) -> Result<PathBuf> {
    if let Some(model) = [MINILM, MINILM_INT8].iter().find(|it| it.name == name) {
        return model.onnx();
    }
    let key = [std::fs::read_to_string(script("random_weights.py"))?];
    cache::file(&format!("{name}_random.onnx"), &key, |path| {
        let run = python()?.arg(script("random_weights.py")).arg(name);
        run.arg(path).try_success().map(drop)
    })
}

fn script(name: &str) -> PathBuf {
    workspace::root().join("xtask/src").join(name)
}

fn python() -> Result<Invocation> {
    Ok(Invocation::new(onnx::install()?.python()).timeout(PATIENCE))
}

fn minilm_call(module: &Path, tokens: &str) -> Call {
    Call::new(module, "torch_jit")
        .indices(tokens, 30522) // Token ids.
        .indices(tokens, 2) // The attention mask.
        .indices(tokens, 2) // Token types.
}

impl Model {
    /// Returns the model's file, fetching it only the first time.
    fn onnx(&self) -> Result<PathBuf> {
        cache::file(
            &format!("{}.onnx", self.name),
            &[self.fetch.to_owned()],
            |path| {
                eprintln!("Fetching {}", self.name);
                python()?
                    .env("HF_HUB_CACHE", workspace::target_dir().join("huggingface"))
                    .args(["-c", self.fetch])
                    .arg(path)
                    .try_success()
                    .with_context(|| format!("cannot fetch {}", self.name))
                    .map(drop)
            },
        )
    }

    /// Returns the module, compiling it only the first time.
    pub(crate) fn compile(&self, target: Target, weights: Weights) -> Result<PathBuf> {
        let (onnx, flags) = (self.onnx()?, target.flags(1));
        let recipe = [
            target.fingerprint(),
            iree::VERSION.to_owned(),
            self.fetch.to_owned(),
            OPSET_FLAG.to_owned(),
        ];
        let mut key = [&recipe[..], &flags].concat();
        key.extend((weights == Weights::External).then(|| EXTERNAL_FLAG.to_owned()));
        cache::file(&format!("{}.vmfb", self.name), &key, |module| {
            let mlir = module.with_extension("mlir");
            eprintln!("Compiling {}", self.name);
            let mut import = python()?.args(["-m", "iree.compiler.tools.import_onnx", OPSET_FLAG]);
            if weights == Weights::External {
                // The module's own folder is scratch space within the one that the cache keeps.
                let kept = module
                    .ancestors()
                    .nth(2)
                    .context("the cache has no folder")?;
                let archive = kept.join(format!("{}.irpa", self.name));
                import = import
                    .args([EXTERNAL_FLAG, "--save-params-to"])
                    .arg(archive);
            }
            import.arg(&onnx).arg("-o").arg(&mlir).try_success()?;
            iree::compile(&mlir, &flags, module)
        })
    }
}
