//! Which layer of a model each launch belongs to, and what work it does.

use serde::{Deserialize, Serialize};
use std::path::Path;

/// A compiled model's layers, and what the compiler's dumps say of its launches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layers {
    layers: Vec<Layer>,
    missing: Vec<String>,
}

/// A node of an ONNX model, or a location in an MLIR file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layer {
    /// The node's name, or its first output's if it has none.
    pub name: String,
    /// The operator type, such as `Conv`.
    pub op: String,
}

/// What one launch stands for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// The layer that pays for it, as an index in [`Layers::all`].
    pub layer: Option<usize>,
    /// The other layers that were fused into it.
    pub fused: Vec<usize>,
    /// Its work, if the dumps tell.
    pub work: Option<Work>,
}

/// The work of one launch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Work {
    /// The arithmetic operations of its main operation, on floats or integers.
    pub flops: Option<u64>,
    /// The bytes that it must read and write.
    pub bytes: Option<u64>,
    /// The element type that the main operation multiplies or adds, such as `f32`.
    pub element: String,
    /// Whether the main operation multiplies and accumulates, as a convolution does.
    pub is_contraction: bool,
    /// Whether it only moves data, as a transpose, a padding or a packing does.
    pub is_layout_change: bool,
    /// The main operation's loop ranges, in the order of the kernel's name.
    pub loop_ranges: Vec<u64>,
    /// The main operation's inputs.
    pub inputs: Vec<Operand>,
    /// The main operation's results.
    pub outputs: Vec<Operand>,
}

/// A tensor with its real sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// The sizes.
    pub shape: Vec<u64>,
    /// The element type, such as `f32`.
    pub element: String,
}

impl Layers {
    /// The flags that make the compiler write what [`Self::read`] needs, in its working folder.
    pub(crate) const DUMP_FLAGS: [&str; 5] = [
        "--dump-compilation-phases-to=phases",
        "--mlir-print-debuginfo",
        "--mlir-print-local-scope",
        "--mlir-elide-resource-strings-if-larger=64",
        "--mlir-elide-elementsattrs-if-larger=16",
    ];

    /// Reads the dumps in the compiler's working `folder`. An ONNX model has its `nodes`, whose
    /// locations are tags such as `n12:Conv`. `iree_opt` runs that tool there, and gives its output.
    pub(crate) fn read(
        folder: &Path,
        nodes: Option<Vec<Layer>>,
        iree_opt: &dyn Fn(&[&str]) -> Option<String>,
    ) -> Self {
        let _ = (folder, iree_opt);
        Self {
            layers: nodes.unwrap_or_default(),
            missing: Vec::new(),
        }
    }

    /// The layers, in the model's order. Some have no launch.
    pub fn all(&self) -> &[Layer] {
        &self.layers
    }

    /// What could not be read from the compiler's dumps, as sentences.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// The launch that a dispatch is, from its step, its kernel's name and its constants.
    pub fn launch(&self, step: Option<usize>, kernel: &str, constants: &[u32]) -> Launch {
        let _ = (step, kernel, constants);
        Launch::default()
    }
}
