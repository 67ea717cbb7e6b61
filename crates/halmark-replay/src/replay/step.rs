//! What a record asks for. Its receiver and the object that it makes are in its header.

use super::parameters::FileSource;
use crate::format::WHOLE_BUFFER;
use std::fmt;

pub(super) enum Step<'a> {
    /// Changes no buffer.
    Nothing,
    /// Cannot be replayed; the text says what about it.
    Refused(&'static str),
    Device,
    /// An allocator or an executable cache, which stands for its device.
    Delegate {
        id: u64,
        device: u64,
    },
    Semaphore {
        value: u64,
    },
    File(FileSource<'a>),
    Executable(Code<'a>),
    Allocate {
        size: u64,
        contents: &'a [u8],
    },
    HostWrite {
        offset: u64,
        bytes: &'a [u8],
    },
    HostRead(Reference),
    CommandBuffer,
    Command(Work<'a>),
    EndCommands,
    Queue {
        order: Order,
        action: Action<'a>,
    },
    BeginScope(&'a str),
    EndScope(&'a str),
}

pub(super) struct Code<'a> {
    pub(super) format: &'a str,
    pub(super) data: &'a [u8],
    pub(super) constants: Vec<u32>,
    /// Dispatches give an index into these.
    pub(super) functions: Vec<&'a str>,
}

/// What a command buffer can hold, or a queue can run alone.
pub(super) enum Work<'a> {
    Barrier,
    Fill {
        target: Reference,
        pattern: &'a [u8],
    },
    Update {
        target: Reference,
        bytes: &'a [u8],
    },
    Copy {
        source: Reference,
        target: Reference,
    },
    Dispatch(Launch),
}

pub(super) struct Launch {
    pub(super) executable: u64,
    pub(super) function: u32,
    pub(super) counts: [u32; 3],
    pub(super) indirect_counts: Option<Reference>,
    pub(super) constants: Vec<u32>,
    pub(super) bindings: Vec<Reference>,
}

pub(super) enum Action<'a> {
    /// Only passes its waits on to its signals.
    Pass,
    Allocate {
        size: u64,
    },
    Run(Work<'a>),
    Execute {
        commands: u64,
        table: Vec<Reference>,
    },
    ReadFile {
        file: u64,
        offset: u64,
        target: Reference,
    },
}

/// Semaphores, each with a value.
pub(super) struct Order {
    pub(super) waits: Vec<(u64, u64)>,
    pub(super) signals: Vec<(u64, u64)>,
}

/// A range of a buffer or, where `buffer` is zero, of a slot of the binding table.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub(super) buffer: u64,
    pub(super) offset: u64,
    pub(super) length: u64,
    pub(super) slot: u32,
}

impl Reference {
    /// `None` means up to the end.
    pub(super) fn length(&self) -> Option<u64> {
        (self.length != WHOLE_BUFFER).then_some(self.length)
    }
}

impl Step<'_> {
    /// The objects that the payload names.
    pub(super) fn objects(&self) -> Vec<u64> {
        match self {
            Self::Command(work) => work.objects(),
            Self::Queue { order, action } => {
                let mut objects = match action {
                    Action::Pass | Action::Allocate { .. } => Vec::new(),
                    Action::Run(work) => work.objects(),
                    Action::Execute { commands, table } => table
                        .iter()
                        .map(|it| it.buffer)
                        .chain([*commands])
                        .collect(),
                    Action::ReadFile { file, target, .. } => vec![*file, target.buffer],
                };
                objects.extend(order.waits.iter().chain(&order.signals).map(|it| it.0));
                objects
            }
            _ => Vec::new(),
        }
    }
}

impl Work<'_> {
    /// How long a binding table it needs.
    pub(super) fn slots(&self) -> u64 {
        let slots = self.references().filter(|it| it.buffer == 0);
        slots.map(|it| u64::from(it.slot) + 1).max().unwrap_or(0)
    }

    fn objects(&self) -> Vec<u64> {
        let mut objects = Vec::from_iter(self.references().map(|it| it.buffer));
        if let Self::Dispatch(launch) = self {
            objects.push(launch.executable);
        }
        objects
    }

    fn references(&self) -> impl Iterator<Item = &Reference> {
        let (several, single): (&[Reference], _) = match self {
            Self::Barrier => (&[], None),
            Self::Fill { target, .. } | Self::Update { target, .. } => (&[], Some(target)),
            Self::Copy { source, target } => (std::slice::from_ref(source), Some(target)),
            Self::Dispatch(launch) => (&launch.bindings, launch.indirect_counts.as_ref()),
        };
        several.iter().chain(single)
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing | Self::Delegate { .. } | Self::CommandBuffer | Self::EndCommands => {
                Ok(())
            }
            Self::Refused(what) => write!(f, "halmark cannot replay {what}"),
            Self::Device => f.write_str("a device"),
            Self::Semaphore { value } => write!(f, "at {value}"),
            Self::File(source) => source.fmt(f),
            Self::Executable(code) => write!(f, "{}: {}", code.format, code.functions.join(", ")),
            Self::Allocate { size, .. } => write!(f, "{size} bytes"),
            Self::HostWrite { offset, bytes } => write!(f, "{} bytes at {offset}", bytes.len()),
            Self::HostRead(source) => write!(f, "the host reads {source}"),
            Self::Command(work) => work.fmt(f),
            Self::Queue { action, .. } => match action {
                Action::Pass => Ok(()),
                Action::Allocate { size } => write!(f, "{size} bytes"),
                Action::Run(work) => work.fmt(f),
                Action::Execute { commands, .. } => write!(f, "command buffer #{commands}"),
                Action::ReadFile { file, target, .. } => write!(f, "file #{file} to {target}"),
            },
            Self::BeginScope(name) | Self::EndScope(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Work<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Barrier => Ok(()),
            Self::Fill { target, .. } | Self::Update { target, .. } => target.fmt(f),
            Self::Copy { source, target } => write!(f, "{source} to {target}"),
            Self::Dispatch(launch) => {
                let [x, y, z] = launch.counts;
                write!(
                    f,
                    "function {} of #{}, ",
                    launch.function, launch.executable
                )?;
                match launch.indirect_counts {
                    Some(counts) => write!(f, "workgroup counts in {counts}"),
                    None => write!(f, "{x}x{y}x{z} workgroups"),
                }
            }
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.length() {
            Some(length) => write!(f, "{length} bytes at {} of ", self.offset)?,
            None => write!(f, "the bytes from {} of ", self.offset)?,
        }
        match self.buffer {
            0 => write!(f, "slot {}", self.slot),
            buffer => write!(f, "#{buffer}"),
        }
    }
}
