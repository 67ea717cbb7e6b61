//! Functions whose work changes from one call to the next.

use crate::unroll::{Memory, Unrolled};
use crate::{Action, BufferId, BufferSpec, FunctionSpec};
use halmark_text::inert;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Something that makes a function's timings doubtful. It displays as the cause and the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    function: String,
    buffer: BufferId,
    buffer_name: String,
    remedy: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Remedy {
    ResetOrClear,
    /// The buffer is an input, so clearing it would lose its value.
    Reset,
    /// A bare shader cannot ask for a reset, so it needs a manifest.
    Manifest,
}

impl Warning {
    /// The function.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The buffer that each call leaves changed for the next to read.
    pub fn buffer(&self) -> BufferId {
        self.buffer
    }

    pub(crate) fn advise_a_manifest(&mut self) {
        self.remedy = Remedy::Manifest;
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remedy = match self.remedy {
            Remedy::ResetOrClear => "set `reset = true` on the buffer, or clear it in a first step",
            Remedy::Reset => "set `reset = true` on the buffer",
            Remedy::Manifest => {
                "if that changes the work, launch the shader from a manifest, where a buffer can \
                 have `reset = true`"
            }
        };
        write!(
            f,
            "function `{}` reads buffer `{}` and then modifies it, so each call works on what the \
             last one left; {remedy}",
            inert(&self.function),
            inert(&self.buffer_name)
        )
    }
}

struct Fate {
    read_first: bool,
    left_changed: bool,
}

pub(crate) fn find_warnings(
    buffers: &[BufferSpec],
    function: &FunctionSpec,
    unrolled: &Unrolled,
) -> Vec<Warning> {
    let mut fates: BTreeMap<Memory, Fate> = BTreeMap::new();
    for node in &unrolled.nodes {
        for used in &node.uses {
            let memory = used.memory;
            let fate = fates.entry(memory).or_insert(Fate {
                read_first: used.access.reads(),
                left_changed: false,
            });
            if used.access.writes() {
                // A last clear restores memory that starts as zeros.
                fate.left_changed = !matches!(node.leaf.step.action(), Action::Clear(_))
                    || memory.initial(buffers).is_some()
                    || memory.spares.is_none() && function.inputs().contains(&memory.owner);
            }
        }
    }
    fates.retain(|memory, fate| fate.read_first && fate.left_changed && !memory.resets(buffers));
    let drifting: BTreeSet<BufferId> = fates.keys().map(|memory| memory.owner).collect();
    let warning = |buffer: BufferId| Warning {
        function: function.name().to_owned(),
        buffer,
        buffer_name: buffers[buffer.0].name().to_owned(),
        remedy: if function.inputs().contains(&buffer) {
            Remedy::Reset
        } else {
            Remedy::ResetOrClear
        },
    };
    drifting.into_iter().map(warning).collect()
}
