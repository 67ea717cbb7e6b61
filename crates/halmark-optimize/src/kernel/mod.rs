//! All that halmark knows of the compiler's text for one kernel, as functions from text to text.
//!
//! The compiler's tiling is only fast for a few layouts. So an edit does not ask it for tile sizes,
//! but replaces the kernel's operations with vector loops that are already tiled:
//!
//! ```text
//! text ─ parse ─► statements ─ inline ─► nest ─ tiled or folded, with an Edit ─► text
//! ```
//!
//! The loops apply the kernel's own scalar operations, so only the order of a sum can change, and
//! the sign of a maximum that is zero.

mod batch;
mod candidates;
mod code;
mod folded;
mod inline;
mod nest;
mod parse;
#[cfg(test)]
mod tests;
mod tile;
mod tiled;

pub(crate) use batch::batch;

use code::{Code, Value};
use nest::{Loop, Nest, Node};
use parse::Function;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;

/// No size in an edit is larger, which bounds the text that a damaged one could ask for.
const LIMIT: usize = 4096;

/// Why a kernel is left alone.
type Refusal = String;

fn unsupported(what: &str) -> Refusal {
    format!("nothing to tune: it has {what}")
}

fn unexpected(what: &str) -> Refusal {
    format!("the compiler's text is not as expected: it has {what}")
}

/// What the kernels will run on, beyond what their target says.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Machine {
    /// The threads that share a launch.
    pub workers: usize,
    /// One core's first data cache, in bytes.
    pub l1: usize,
    /// One core's second cache, in bytes.
    pub l2: usize,
}

impl Machine {
    /// A processor with this many workers, whose first two caches have these sizes in bytes.
    pub fn new(workers: usize, l1: usize, l2: usize) -> Self {
        Self { workers, l1, l2 }
    }
}

/// One dispatch function that edits can be made for.
pub(crate) struct Kernel {
    name: String,
    function: String,
    target: String,
    nest: Nest,
    /// The statements and globals that new loops need.
    prelude: String,
    globals: String,
    /// Where the function is in its text, up to its `return`.
    span: Range<usize>,
}

impl Kernel {
    /// Reads an executable's configuration. The error says why it is left alone, and starts with
    /// "nothing to tune" unless the text was a surprise.
    pub(crate) fn read(configuration: &str) -> Result<Self, String> {
        let name =
            pattern!(r#"hal\.executable (?:public|private) @"?([^" ]+)"#).captures(configuration);
        let name = name.ok_or_else(|| unexpected("no executable"))?;
        let target = pattern!(r#"hal\.executable\.variant .* target\(<"llvm-cpu", (.*)>\)"#)
            .captures(configuration);
        let target = target.ok_or_else(|| unsupported("no code for a CPU"))?;
        if configuration.contains("workload.ordinal") {
            return Err(unsupported("dynamic sizes"));
        }
        if configuration.matches("func.func ").count() != 1 {
            return Err(unsupported("several functions, or none"));
        }
        let header =
            pattern!(r#"func\.func @"?([^"(]+)"?\(\) attributes \{translation_info = .*\} \{\n"#)
                .captures(configuration);
        let header = header.ok_or_else(|| unexpected("a function without a pipeline"))?;
        let start = header.get_match().range();
        let end = pattern!(r"(?m)^ *return$").find_at(configuration, start.end);
        let end = end
            .ok_or_else(|| unexpected("a function that does not return"))?
            .start();
        let function = Function::parse(&configuration[start.end..end])?;
        if !workgroup_count().is_match(configuration) {
            return Err(unsupported("a count of workgroups of its own"));
        }
        Ok(Self {
            name: name[1].to_owned(),
            function: header[1].to_owned(),
            target: target[1].to_owned(),
            nest: inline::nest(&function)?,
            prelude: function.prelude,
            globals: function.globals,
            span: start.start..end,
        })
    }

    /// The executable's name, which is the stem of a file that substitutes it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The dispatch function's name, as profiles show it.
    pub(crate) fn function(&self) -> &str {
        &self.function
    }

    /// The type of the elements that it writes, or of the widest if there are several.
    pub(crate) fn element(&self) -> &str {
        let elements = self.nest.stores.iter().map(|it| self.nest.element(it.2));
        elements
            .max_by_key(|it| (it.contains('f'), nest::bytes(it)))
            .unwrap_or("i8")
    }

    /// Text that is equal for kernels that do the same work on the same target, whatever their
    /// names, constants and places in memory.
    pub(crate) fn key(&self) -> String {
        let Nest {
            ranges,
            parallel,
            nodes,
            reductions,
            stores,
        } = &self.nest;
        let node = |(node, element): &(Node, String)| match node {
            Node::Load(_, at) => format!("{element} {:?}", at.strides),
            Node::Scalar(_) => element.clone(),
            _ => format!("{element} {node:?}"),
        };
        let nodes: Vec<_> = nodes.iter().map(node).collect();
        let stores: Vec<_> = stores
            .iter()
            .map(|(_, at, node)| (&at.strides, node))
            .collect();
        format!(
            "{ranges:?} {parallel:?} {nodes:?} {reductions:?} {stores:?} {}",
            self.target
        )
    }

    /// Edits that are not in `tried`, with the most promising first. `tried` has each earlier
    /// edit's time, or `None` if it failed.
    pub(crate) fn candidates(&self, machine: &Machine, tried: &[(Edit, Option<f64>)]) -> Vec<Edit> {
        candidates::untried(self, machine, tried)
    }

    /// A number among the target's attributes.
    fn attribute(&self, name: &str) -> Option<usize> {
        let (_, rest) = self.target.split_once(&format!("{name} = "))?;
        rest.split(' ').next()?.parse().ok()
    }

    /// The bytes of stack that panels may take. The rest is left for spilled registers.
    fn stack(&self) -> usize {
        self.attribute("max_stack_allocation_size")
            .unwrap_or(32 << 10)
            / 16
            * 15
    }
}

fn workgroup_count() -> &'static regex::Regex {
    pattern!(r"(%\w+), (%\w+), (%\w+) = iree_tensor_ext\.dispatch\.workgroup_count_from_slice\(\)")
}

/// How to write a kernel's loops. It holds sizes only, and so suits any kernel with the same key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Edit {
    /// Whether the lanes share a reduction. Then only the tile and the workgroups matter.
    folded: bool,
    /// The loop that lanes step through, and those that a tile's rows do.
    along: Loop,
    across: Vec<Loop>,
    /// A tile has `rows` rows of `vectors` vectors of `lanes` elements.
    rows: usize,
    vectors: usize,
    lanes: usize,
    /// The tiles in a strip.
    block: usize,
    /// The most steps of the reduction in a panel, or zero for no panel.
    depth: usize,
    /// Whether the next panel is fetched while this one is used.
    prefetch: bool,
    /// The most steps of the reduction that are written out.
    unroll: usize,
    workgroups: usize,
}

impl Edit {
    /// Rewrites a kernel's configuration or benchmark, unless this edit does not suit it.
    pub(crate) fn apply(&self, text: &str) -> Option<String> {
        let kernel = Kernel::read(text).ok()?;
        let sizes = [
            self.rows,
            self.vectors,
            self.lanes,
            self.block,
            self.unroll,
            self.workgroups,
        ];
        let sane = sizes.iter().all(|size| (1..=LIMIT).contains(size));
        if !sane || self.rows * self.vectors * self.unroll > LIMIT || !self.lanes.is_power_of_two()
        {
            return None;
        }
        let mut code = Code::default();
        match self.folded {
            true => folded::write(&mut code, &kernel.nest, self)?,
            false => tiled::write(&mut code, &kernel.nest, self, kernel.stack())?,
        }
        let Kernel {
            prelude,
            globals,
            span,
            ..
        } = kernel;
        let (signature, _) = text[span.clone()].split_once(" attributes ")?;
        let pipeline = "translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>";
        let text = format!(
            "{}{globals}{signature} attributes {{{pipeline}}} {{\n{prelude}{}{}",
            &text[..span.start],
            code.text,
            &text[span.end..]
        );
        let count = format!(
            "$1 = arith.constant {} : index\n$2 = arith.constant 1 : index\n$3 = arith.constant 1 : index",
            self.workgroups
        );
        Some(workgroup_count().replace_all(&text, count).into_owned())
    }
}

/// Writes a loop over this workgroup's share of `count` pieces of work.
fn share(code: &mut Code, count: usize, workgroups: usize, piece: impl FnOnce(&mut Code, Value)) {
    let id = code.value("hal.interface.workgroup.id[0] : index".to_owned());
    let [start, end] = [0, 1].map(|next| {
        let id = code.with("addi", &id, next);
        let scaled = code.with("muli", &id, count);
        code.with("divui", &scaled, workgroups)
    });
    code.between(&start, &end, piece);
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} tiles", self.rows, self.vectors * self.lanes)?;
        if self.folded {
            write!(f, " along the reduction")?;
        } else {
            write!(f, " along loop {} in strips of {}", self.along, self.block)?;
        }
        if self.depth > 0 {
            let fetched = if self.prefetch { "prefetched " } else { "" };
            write!(f, ", {fetched}panels of {}", self.depth)?;
        }
        if self.unroll > 1 {
            write!(f, ", unrolled by {}", self.unroll)?;
        }
        write!(f, ", {} workgroups", self.workgroups)
    }
}
