//! Unrolling loops, which decides what memory each name means at each step.

use crate::{Access, Action, BufferId, BufferSpec, FunctionSpec, Step};
use halmark_tensor::Structure;
use std::collections::HashMap;
use std::sync::Arc;

/// One allocation on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Memory {
    /// The buffer that names it first.
    pub(crate) owner: BufferId,
    /// If this is scratch memory, the input that it keeps from being overwritten.
    pub(crate) spares: Option<BufferId>,
}

impl Memory {
    /// What `buffer` means when a call starts.
    pub(crate) fn home(buffer: BufferId) -> Self {
        Self {
            owner: buffer,
            spares: None,
        }
    }

    /// What it starts as, if not zeros.
    pub(crate) fn initial(self, buffers: &[BufferSpec]) -> Option<&[u8]> {
        buffers[self.owner.0]
            .initial()
            .filter(|_| self.spares.is_none())
    }

    pub(crate) fn resets(self, buffers: &[BufferSpec]) -> bool {
        buffers[self.owner.0].resets() || self.spares.is_some_and(|id| buffers[id.0].resets())
    }
}

/// A step that is no loop, shared by all the trips that run it.
#[derive(Debug)]
pub(crate) struct Leaf {
    pub(crate) step: Step,
    pub(crate) path: Vec<usize>,
    /// Its own stream, or that of a loop around it.
    pub(crate) stream: Option<String>,
}

/// All that one step does to one buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) buffer: BufferId,
    pub(crate) memory: Memory,
    pub(crate) access: Access,
}

/// One run of a step.
#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) leaf: Arc<Leaf>,
    pub(crate) uses: Vec<Use>,
    /// For each event that the step waits for, the node whose signal ends the wait.
    pub(crate) signallers: Vec<usize>,
}

impl Node {
    pub(crate) fn use_of(&self, buffer: BufferId) -> Option<&Use> {
        self.uses.iter().find(|used| used.buffer == buffer)
    }
}

/// A function without loops.
#[derive(Debug)]
pub(crate) struct Unrolled {
    pub(crate) nodes: Vec<Node>,
    /// Where the outputs are after the last step.
    pub(crate) outputs: Vec<Memory>,
}

impl Unrolled {
    /// Unrolls a function that has been checked.
    pub(crate) fn new(function: &FunctionSpec) -> Self {
        let mut unroller = Unroller {
            inputs: function.inputs(),
            ..Unroller::default()
        };
        unroller.add_steps(function.steps(), None);
        let outputs = function.outputs().iter();
        Self {
            outputs: outputs.map(|&id| unroller.memory(id)).collect(),
            nodes: unroller.nodes,
        }
    }

    pub(crate) fn uses(&self) -> impl Iterator<Item = &Use> {
        self.nodes.iter().flat_map(|node| &node.uses)
    }

    /// The structure from the launch that wrote `memory` last, or what was copied there.
    pub(crate) fn structure(&self, mut memory: Memory) -> Option<Structure> {
        for node in self.nodes.iter().rev() {
            let writes = |it: &&Use| it.memory == memory && it.access != Access::Read;
            match (node.uses.iter().find(writes), node.leaf.step.action()) {
                (None, _) => {}
                (Some(_), Action::Copy { from, .. }) => memory = node.use_of(*from)?.memory,
                (Some(used), Action::Launch(launch)) => {
                    let found = launch.structures.iter().find(|it| it.0 == used.buffer);
                    return Some(found?.1.clone());
                }
                _ => break,
            }
        }
        None
    }
}

#[derive(Default)]
struct Unroller<'a> {
    inputs: &'a [BufferId],
    /// The names that carries have moved.
    moved: HashMap<BufferId, Memory>,
    leaves: HashMap<*const Step, Arc<Leaf>>,
    last_signaller: HashMap<&'a str, usize>,
    path: Vec<usize>,
    nodes: Vec<Node>,
}

impl<'a> Unroller<'a> {
    fn memory(&self, buffer: BufferId) -> Memory {
        let moved = self.moved.get(&buffer).copied();
        moved.unwrap_or(Memory::home(buffer))
    }

    fn add_steps(&mut self, steps: &'a [Step], stream: Option<&'a str>) {
        for (index, step) in steps.iter().enumerate() {
            self.path.push(index);
            self.add_step(step, step.stream().or(stream));
            self.path.pop();
        }
    }

    fn add_step(&mut self, step: &'a Step, stream: Option<&'a str>) {
        let mut uses = Vec::new();
        match step.action() {
            Action::Launch(launch) => {
                for (buffer, access) in launch.buffers() {
                    self.add_use(&mut uses, buffer, access);
                }
            }
            Action::Clear(buffer) => self.add_use(&mut uses, *buffer, Access::Write),
            Action::Copy { from, to } => {
                self.add_use(&mut uses, *from, Access::Read);
                self.add_use(&mut uses, *to, Access::Write);
            }
            Action::Loop(repeated) => {
                for (trip, body) in (0..repeated.trips()).zip(repeated.bodies().iter().cycle()) {
                    if trip > 0 {
                        self.carry(repeated.carries());
                    }
                    self.add_steps(body, stream);
                }
                return;
            }
        }
        let waits = step.waits().iter();
        let signallers = waits.map(|event| self.last_signaller[event.as_str()]);
        let signallers = signallers.collect();
        for event in step.signals() {
            self.last_signaller.insert(event, self.nodes.len());
        }
        let leaf = self.leaves.entry(step).or_insert_with(|| {
            Arc::new(Leaf {
                step: step.clone(),
                path: self.path.clone(),
                stream: stream.map(str::to_owned),
            })
        });
        self.nodes.push(Node {
            leaf: Arc::clone(leaf),
            uses,
            signallers,
        });
    }

    fn add_use(&self, uses: &mut Vec<Use>, buffer: BufferId, access: Access) {
        match uses.iter_mut().find(|used| used.buffer == buffer) {
            Some(used) if used.access == access => {}
            Some(used) => used.access = Access::ReadWrite,
            None => uses.push(Use {
                buffer,
                memory: self.memory(buffer),
                access,
            }),
        }
    }

    /// Moves all carries at once. The first name of a chain of them takes the memory that the
    /// last gives up, which for a single carry is a swap.
    fn carry(&mut self, carries: &[(BufferId, BufferId)]) {
        let mut moves = Vec::new();
        for &(from, to) in carries {
            moves.push((to, self.memory(from)));
            if carries.iter().any(|&(_, target)| target == from) {
                continue;
            }
            let mut last = to;
            while let Some(&(_, next)) = carries.iter().find(|&&(source, _)| source == last) {
                last = next;
            }
            moves.push((from, self.spare_input(self.memory(last), from)));
        }
        self.moved.extend(moves);
    }

    /// The memory for `writer` to take: `freed`, unless that holds another buffer's input.
    fn spare_input(&self, freed: Memory, writer: BufferId) -> Memory {
        if freed.spares.is_some() || freed.owner == writer || !self.inputs.contains(&freed.owner) {
            return freed;
        }
        Memory {
            owner: writer,
            spares: Some(freed.owner),
        }
    }
}
