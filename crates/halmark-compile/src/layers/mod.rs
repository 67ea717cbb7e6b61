//! Which layer of a model each launch belongs to, and what work it does.

mod kernel;
mod loops;
mod mlir;
mod places;
mod sites;
#[cfg(test)]
mod tests;
mod values;

use kernel::Kernel;
use places::Places;
use serde::{Deserialize, Serialize};
use sites::Site;
use std::collections::BTreeMap;
use std::path::Path;

/// A compiled model's layers, and what the compiler's dumps say of its launches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layers {
    layers: Vec<Layer>,
    missing: Vec<String>,
    /// The calls that record dispatches, indexed by step.
    sites: Vec<Site>,
    kernels: BTreeMap<String, Kernel>,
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        let dump = |phase| {
            let bytes = std::fs::read(folder.join(dump_path(folder, phase)?)).ok()?;
            mlir::parse(&String::from_utf8_lossy(&bytes))
        };
        let [creation, flow, vm] = ["dispatch-creation", "flow", "vm"].map(dump);
        let regions = creation.as_ref().zip(flow.as_ref());
        let regions = regions.map(|(creation, flow)| sites::regions(creation, flow));
        let has_regions = regions.as_ref().is_some_and(|it| !it.is_empty());
        let mut places = Places::new(nodes);
        let sites =
            (vm.as_ref()).map(|vm| sites::read(vm, regions.unwrap_or_default(), &mut places));
        let sources = dump_path(folder, "executable-sources").and_then(|path| {
            let generalize = "--linalg-generalize-named-ops";
            let printing = ["--mlir-print-debuginfo", "--mlir-print-local-scope"];
            mlir::parse(&iree_opt(&[generalize, printing[0], printing[1], &path])?)
        });
        let mut layers = Self {
            layers: places.layers,
            missing: Vec::new(),
            sites: sites.unwrap_or_default(),
            kernels: sources.as_ref().map(kernels).unwrap_or_default(),
        };
        // A model that computes nothing has readable dumps with nothing in them.
        if vm.is_none() || has_regions || !layers.sites.is_empty() || !layers.kernels.is_empty() {
            layers.missing = layers.gaps(has_regions);
        }
        layers
    }

    fn gaps(&self, has_regions: bool) -> Vec<String> {
        let mut gaps = Vec::new();
        let unread = |what: &str, dump: &str| {
            format!("{what}, because this compiler's `{dump}` dump could not be read.")
        };
        let unplaced = self.sites.iter().filter(|it| it.layer.is_none()).count();
        if self.sites.iter().all(|it| it.kernel.is_none()) {
            gaps.push(unread("Layers are missing", "vm"));
        } else if unplaced > 0 {
            gaps.push(format!(
                "The layer is missing for {unplaced} of {} dispatches, because the compiler kept \
                 no location for them.",
                self.sites.len()
            ));
        }
        if !has_regions {
            gaps.push(unread(
                "Fused layers are missing",
                "dispatch-creation` or `flow",
            ));
        }
        // Whether a kernel is understood does not depend on its sizes, so try it with all constants
        // at 0.
        let is_known = |it: &&Kernel| it.work(&[0; 256]).is_some_and(|it| it.bytes.is_some());
        match self.kernels.values().filter(is_known).count() {
            _ if self.kernels.is_empty() => {
                gaps.push(unread("FLOPs and bytes are missing", "executable-sources"));
            }
            known if known < self.kernels.len() => gaps.push(format!(
                "FLOPs or bytes are missing for {} of {} kernels, whose operations halmark does \
                 not know.",
                self.kernels.len() - known,
                self.kernels.len()
            )),
            _ => {}
        }
        gaps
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
    ///
    /// This works out a dynamic kernel's shapes, so keep the answer for a launch that repeats.
    pub fn launch(&self, step: Option<usize>, kernel: &str, constants: &[u32]) -> Launch {
        let site = step.and_then(|step| self.sites.get(step));
        let site = site.filter(|it| it.kernel.as_deref() == Some(kernel));
        Launch {
            layer: site.and_then(|it| it.layer),
            fused: site.map(|it| it.fused.clone()).unwrap_or_default(),
            work: self.kernels.get(kernel).and_then(|it| it.work(constants)),
        }
    }
}

/// The dump of a phase, relative to `folder`. Its number changes between compilers.
fn dump_path(folder: &Path, phase: &str) -> Option<String> {
    let ending = format!(".{phase}.mlir");
    let entries = std::fs::read_dir(folder.join("phases")).ok()?.flatten();
    let mut names = entries.filter_map(|it| it.file_name().into_string().ok());
    Some(format!(
        "phases/{}",
        names.find(|it| it.ends_with(&ending))?
    ))
}

fn kernels(sources: &mlir::Op) -> BTreeMap<String, Kernel> {
    let mut kernels = BTreeMap::new();
    for function in sources.descendants().filter(|it| it.name == "func.func") {
        let kernel = Kernel::new(function);
        let known = kernels.entry(function.symbol("@").unwrap_or_default());
        let known = known.or_insert_with(|| kernel.clone());
        // A launch cannot tell two kernels of one name apart.
        if *known != kernel {
            *known = Kernel::Static(None);
        }
    }
    kernels
}
