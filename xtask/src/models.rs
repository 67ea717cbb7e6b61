//! `cargo xtask models`: real models must give the same results on halmark as on IREE's runtime.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use halmark_tests::venv::Venv;
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Call, Invocation, Target, cache, iree};

const OPSET_FLAG: &str = "--opset-version=17";
const EXTERNAL_FLAG: &str = "--externalize-params";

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

    let module = SQUEEZENET.compile(Target::HostCpu, Weights::Embedded)?;
    let call = Call::new(&module, "squeezenet_old").varied("1x3x224x224xf32");
    check(
        "squeezenet on both CPU devices",
        &module,
        call.compare(halmark),
    )
}

fn minilm_call(module: &Path, tokens: &str) -> Call {
    Call::new(module, "torch_jit")
        .indices(tokens, 30522) // Token ids.
        .indices(tokens, 2) // The attention mask.
        .indices(tokens, 2) // Token types.
}

impl Model {
    /// Returns the module, fetching and compiling it only the first time.
    pub(crate) fn compile(&self, target: Target, weights: Weights) -> Result<PathBuf> {
        let requirements = [
            format!("iree-base-compiler=={}", iree::VERSION),
            format!("iree-base-runtime=={}", iree::VERSION), // The importer saves weights with it.
            "onnx==1.22.0".to_owned(),
            "huggingface_hub".to_owned(),
        ];
        let flags = target.flags(1);
        let recipe = [
            target.fingerprint(),
            self.fetch.to_owned(),
            OPSET_FLAG.to_owned(),
        ];
        let mut key = [&recipe[..], &requirements, &flags].concat();
        key.extend((weights == Weights::External).then(|| EXTERNAL_FLAG.to_owned()));
        cache::file(&format!("{}.vmfb", self.name), &key, |module| {
            let venv = Venv::install("models", &requirements)?;
            let python = || Invocation::new(venv.python()).timeout(Duration::from_secs(1800));
            let (onnx, mlir) = (module.with_extension("onnx"), module.with_extension("mlir"));
            eprintln!("Fetching and compiling {}", self.name);
            python()
                .env("HF_HUB_CACHE", workspace::target_dir().join("huggingface"))
                .args(["-c", self.fetch])
                .arg(&onnx)
                .try_success()
                .with_context(|| format!("cannot fetch {}", self.name))?;
            let mut import = python().args(["-m", "iree.compiler.tools.import_onnx", OPSET_FLAG]);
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
