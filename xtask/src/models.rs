//! `cargo xtask models`: real models must give the same results on halmark as on IREE's runtime.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use halmark_tests::venv::Venv;
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Call, Invocation, Target, cache, iree};

const OPSET_FLAG: &str = "--opset-version=17";

/// A public ONNX model.
struct Model {
    name: &'static str,
    /// A line of Python that saves the model under the path `sys.argv[1]`.
    fetch: &'static str,
    calls: fn(&Path) -> Vec<Call>,
}

const MODELS: [Model; 2] = [
    Model {
        name: "minilm",
        fetch: "import huggingface_hub as hub, shutil, sys; shutil.copyfile(\
                hub.hf_hub_download('Xenova/all-MiniLM-L6-v2', 'onnx/model.onnx'), sys.argv[1])",
        calls: |module| {
            let call = |tokens| {
                Call::new(module, "torch_jit")
                    .indices(tokens, 30522) // Token ids.
                    .indices(tokens, 2) // The attention mask.
                    .indices(tokens, 2) // Token types.
            };
            vec![call("1x128xi64"), call("3x17xi64")]
        },
    },
    Model {
        name: "squeezenet",
        // This copy's weights are all equal, so its softmax is 0.001 everywhere whatever the input.
        // The last convolution's features, `r64`, do depend on the input, and become a result too.
        fetch: "import onnx, sys; \
                model = onnx.load(onnx.__path__[0] + '/backend/test/data/light/light_squeezenet.onnx'); \
                model.graph.output.append(onnx.helper.make_tensor_value_info(\
                'r64', onnx.TensorProto.FLOAT, [1, 1000, 13, 13])); \
                onnx.save(model, sys.argv[1])",
        calls: |module| vec![Call::new(module, "squeezenet_old").varied("1x3x224x224xf32")],
    },
];

pub(crate) fn run() -> Result<()> {
    let halmark = workspace::halmark_binary(Profile::Release)?;
    for model in &MODELS {
        let module = model.compile()?;
        for call in (model.calls)(&module) {
            call.compare(|| Invocation::new(&halmark))
                .context(model.name)?;
        }
        println!(
            "{}: the same bytes as IREE on both CPU devices ({})",
            model.name,
            module.display()
        );
    }
    Ok(())
}

impl Model {
    /// Returns the module for the host's CPU, fetching and compiling it only the first time.
    fn compile(&self) -> Result<PathBuf> {
        let requirements = [
            format!("iree-base-compiler=={}", iree::VERSION),
            "onnx==1.22.0".to_owned(),
            "huggingface_hub".to_owned(),
        ];
        let flags = Target::HostCpu.flags(1);
        let recipe = [
            Target::HostCpu.fingerprint(),
            self.fetch.to_owned(),
            OPSET_FLAG.to_owned(),
        ];
        let key = [&recipe[..], &requirements, &flags].concat();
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
            python()
                .args(["-m", "iree.compiler.tools.import_onnx", OPSET_FLAG])
                .arg(&onnx)
                .arg("-o")
                .arg(&mlir)
                .try_success()?;
            iree::compile(&mlir, &flags, module)
        })
    }
}
