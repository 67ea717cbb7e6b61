//! What identifies a kernel's launches on a device.

use crate::space::covers;
use halmark_graph::manifest::{Binding, EntryPoint, SHARED};
use halmark_graph::{Action, Argument, Graph, Kernel, Launch};
use halmark_hal::DeviceInfo;
use halmark_program::Value;
use halmark_tensor::Tensor;
use halmark_text::hex;
use sha2::{Digest, Sha256};
use std::collections::{HashMap, HashSet};
use std::fmt;

/// One of the things that a [`Key`] covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The code, with the values of its constants written in.
    Source,
    /// The entry point.
    Entry,
    /// The number of launches, and the types and shapes of their buffers.
    Sizes,
    /// The workgroup counts.
    Workgroups,
    /// The overrides.
    FixedValues,
    /// The uniforms.
    Uniforms,
    /// Whether bounds and loops are checked.
    ShaderChecks,
    /// The hardware's own name.
    Adapter,
    /// The adapter's limits.
    Limits,
    /// The adapter's features.
    Features,
    /// The graphics API, such as `vulkan`.
    Backend,
    /// The driver and its version.
    Driver,
}

impl Part {
    /// In the order of the variants.
    pub(super) const ALL: [Self; 12] = [
        Self::Source,
        Self::Entry,
        Self::Sizes,
        Self::Workgroups,
        Self::FixedValues,
        Self::Uniforms,
        Self::ShaderChecks,
        Self::Adapter,
        Self::Limits,
        Self::Features,
        Self::Backend,
        Self::Driver,
    ];

    /// The name in files, such as `fixed_values`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Source => "shader_source",
            Self::Entry => "entry",
            Self::Sizes => "sizes",
            Self::Workgroups => "workgroups",
            Self::FixedValues => "fixed_values",
            Self::Uniforms => "uniforms",
            Self::ShaderChecks => "shader_checks",
            Self::Adapter => "adapter",
            Self::Limits => "limits",
            Self::Features => "features",
            Self::Backend => "back_end",
            Self::Driver => "driver",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.as_str().replace('_', " "))
    }
}

/// A device's abilities, and a kernel's launches at the default values.
///
/// The names and positions of kernels and buffers, the adapter's index and the list of candidates
/// are no part of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(super) [String; Part::ALL.len()]);

impl Key {
    /// The key of all launches of `kernel`, in all functions. `None` if there is no launch.
    ///
    /// For a bare shader, follow it with [`Key::with_shader_inputs`].
    pub fn new(device: &DeviceInfo, graph: &Graph, kernel: &str) -> Option<Self> {
        let launches = Launches::new(graph, kernel)?;
        let checks = (device.settings.iter()).find(|(name, _)| name == "shader_checks");
        let limits = (device.limits.iter()).map(|(name, value)| format!("{name}={value}"));
        Some(Self(Part::ALL.map(|part| match part {
            Part::Source => launches.distinct(|it| it.source),
            Part::Entry => launches.entry.into(),
            Part::Sizes => hex(&hash(launches.each.iter().map(|it| it.sizes))),
            Part::Workgroups => launches.distinct(|it| it.workgroups),
            Part::FixedValues => launches.distinct(|it| it.overrides),
            Part::Uniforms => launches.distinct(|it| it.uniforms),
            Part::ShaderChecks => checks.map(|(_, it)| it.clone()).unwrap_or_default(),
            Part::Adapter => device.description.clone(),
            Part::Limits => hex(&hash_sorted(limits.clone())),
            Part::Features => hex(&hash_sorted(device.features.iter().cloned())),
            Part::Backend => device.name.split("://").next().unwrap_or_default().into(),
            Part::Driver => device.driver.clone().unwrap_or_default(),
        })))
    }

    /// Covers the uniforms of a bare shader, which are among its inputs and not in its graph.
    #[must_use]
    pub fn with_shader_inputs(self, entry_point: &EntryPoint, inputs: &[Value]) -> Self {
        self.with_uniforms(
            entry_point.bindings().iter().map(Binding::is_uniform),
            inputs,
        )
    }

    /// The same where some bindings of the shader's `graph` take no input.
    pub(crate) fn with_inputs(self, graph: &Graph, inputs: &[Value]) -> Self {
        self.with_uniforms(uniform_inputs(graph), inputs)
    }

    fn with_uniforms(mut self, are_uniform: impl Iterator<Item = bool>, inputs: &[Value]) -> Self {
        let mut uniforms: Vec<Vec<u8>> = (are_uniform.zip(inputs).filter(|it| it.0))
            .filter_map(|(_, input)| match input {
                Value::Tensor(tensor) => Some(tensor.bytes().to_vec()),
                Value::Scalar(scalar) => Some(Tensor::from(*scalar).into_bytes()),
                _ => None,
            })
            .collect();
        let own = &mut self.0[Part::Uniforms as usize];
        if !uniforms.is_empty() {
            // If the graph has no uniforms of its own, only the inputs are hashed, as in the keys
            // that are already stored.
            uniforms
                .extend((*own != hex(&hash([hash([""; 0])]))).then(|| own.clone().into_bytes()));
            *own = hex(&hash(uniforms));
        }
        self
    }

    /// One part: plain text if it is short, and otherwise a hash.
    pub fn part(&self, part: Part) -> &str {
        &self.0[part as usize]
    }

    /// Every part and its text.
    pub fn parts(&self) -> impl Iterator<Item = (Part, &str)> {
        Part::ALL.into_iter().map(|part| (part, self.part(part)))
    }

    /// The parts in which the keys differ.
    pub fn differences(&self, other: &Self) -> Vec<Part> {
        let differs = |part: &Part| self.part(*part) != other.part(*part);
        Part::ALL.into_iter().filter(differs).collect()
    }
}

/// Whether each input of a bare shader's `graph` is bound to a uniform.
pub(super) fn uniform_inputs(graph: &Graph) -> impl Iterator<Item = bool> {
    graph.functions().iter().flat_map(|function| {
        function.inputs().iter().map(|input| {
            (function.steps().iter()).any(
                |step| matches!(step.action(), Action::Launch(it) if it.uniforms().contains(input)),
            )
        })
    })
}

/// Identifies all that one candidate launches: code, values, workgroups, sizes and uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaunchDigest(Hash);

impl LaunchDigest {
    /// The digest of all launches of `kernel`, in all functions. `None` if there is no launch.
    pub fn new(graph: &Graph, kernel: &str) -> Option<Self> {
        let launches = Launches::new(graph, kernel)?;
        let parts = (launches.each.iter()).flat_map(|it| {
            [
                it.source,
                it.sizes,
                it.workgroups,
                it.overrides,
                it.uniforms,
            ]
        });
        Some(Self(hash([hash([launches.entry]), hash(parts)])))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let digest = Self(u128::from_str_radix(text, 16).ok()?.to_be_bytes());
        (digest.to_string() == text).then_some(digest)
    }
}

impl fmt::Display for LaunchDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex(&self.0))
    }
}

struct Launches<'a> {
    entry: &'a str,
    each: Vec<LaunchHashes>,
}

#[derive(Clone, Copy)]
struct LaunchHashes {
    source: Hash,
    sizes: Hash,
    workgroups: Hash,
    overrides: Hash,
    uniforms: Hash,
}

impl<'a> Launches<'a> {
    fn new(graph: &'a Graph, name: &str) -> Option<Self> {
        let kernel_of = |launch: &Launch| &graph.kernels()[launch.kernel().index()];
        let mut launches = (graph.functions().iter())
            .flat_map(|function| graph.unrolled_steps(function.name()).into_iter().flatten())
            .filter_map(|step| match step.action() {
                Action::Launch(launch) if covers(name, kernel_of(launch).name()) => Some(launch),
                _ => None,
            })
            .peekable();
        let entry = kernel_of(launches.peek()?).source().entry_point;
        // The trips of a loop share their launches, and launches share their code.
        let (mut seen, mut sources) = (HashMap::new(), HashMap::new());
        let each = launches.map(|launch| {
            *seen.entry(std::ptr::from_ref(launch)).or_insert_with(|| {
                let kernel = kernel_of(launch);
                let source = sources.entry(launch.kernel());
                let source = *source.or_insert_with(|| hash_source(kernel));
                LaunchHashes::new(graph, launch, kernel, source)
            })
        });
        Some(Self {
            entry: if name == SHARED {
                SHARED
            } else {
                entry.unwrap_or_default()
            },
            each: each.collect(),
        })
    }

    /// Repeats are left out, so that one more launch is a change of the sizes alone.
    fn distinct(&self, part: impl Fn(&LaunchHashes) -> Hash) -> String {
        let mut seen = HashSet::new();
        let hashes = self.each.iter().map(part).filter(|it| seen.insert(*it));
        hex(&hash(hashes))
    }
}

impl LaunchHashes {
    fn new(graph: &Graph, launch: &Launch, kernel: &Kernel, source: Hash) -> Self {
        let (mut sizes, mut uniforms) = (Vec::new(), Vec::new());
        for argument in launch.arguments() {
            match argument {
                Argument::Buffer(buffer, _) => {
                    sizes.push(graph.buffers()[buffer.index()].tensor_type().to_string());
                }
                Argument::Constant(bytes) => uniforms.push(bytes.to_vec()),
                _ => {}
            }
        }
        let initial = launch
            .uniforms()
            .iter()
            .filter_map(|it| graph.buffers()[it.index()].initial());
        uniforms.extend(initial.map(Vec::from));
        uniforms.extend(launch.immediates().iter().map(|it| it.to_le_bytes().into()));
        sizes.extend(kernel.source().resources.iter().map(ToString::to_string));
        sizes.extend(
            launch
                .indirect()
                .map(|(_, offset)| format!("counts at {offset}")),
        );
        let overrides = kernel.source().overrides.iter();
        Self {
            source,
            sizes: hash(sizes),
            workgroups: hash(launch.workgroups().map(u32::to_le_bytes)),
            overrides: hash_sorted(overrides.map(|(name, it)| format!("{name}={}", it.to_bits()))),
            uniforms: hash(uniforms),
        }
    }
}

type Hash = [u8; 16];

fn hash_source(kernel: &Kernel) -> Hash {
    let source = kernel.source();
    hash([source.format.as_bytes(), source.data])
}

/// Each piece comes with its length, so that no two lists run together.
fn hash(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Hash {
    let mut hasher = Sha256::new();
    for piece in pieces {
        hasher.update((piece.as_ref().len() as u64).to_le_bytes());
        hasher.update(piece);
    }
    let full = hasher.finalize();
    std::array::from_fn(|index| full[index])
}

fn hash_sorted(pieces: impl Iterator<Item = String>) -> Hash {
    let mut pieces: Vec<_> = pieces.collect();
    pieces.sort();
    hash(pieces)
}
