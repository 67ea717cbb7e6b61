//! Reading and running a capture.

mod cursor;
mod decode;
mod objects;
mod parameters;
mod player;
mod records;
mod step;
mod summary;

pub use summary::{ScopeSummary, Summary};

use crate::Result;
use crate::error::{ErrorKind, Fault};
use halmark_hal::Device;
use player::{Player, refusal};
use records::Record;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use step::{Action, Step};

/// A device keeps an entry for each slot up to the highest that a command buffer names. Binding a
/// slot takes many bytes of a capture, so its command buffers may have one slot for each of its
/// bytes, and this many more.
const SPARE_SLOTS: u64 = 1 << 16;

/// A capture that has been read, from halmark or from IREE's tools.
pub struct Replay {
    path: PathBuf,
    body: Vec<u8>,
    /// The executable formats of each device.
    formats: Vec<Vec<String>>,
    largest_buffer: u64,
    /// The number of the last record that names each object. The format records no release.
    last_uses: HashMap<u64, u64>,
    has_refused_step: bool,
}

/// One record of a capture, for a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its position, from zero.
    pub number: u64,
    /// The operation, such as `device.queue_execute`.
    pub name: String,
    /// The id of the object that it describes or is called on.
    pub object: Option<u64>,
    /// The id of the object that it makes or concerns.
    pub related_object: Option<u64>,
    /// Its main arguments, for people to read. May be empty.
    pub detail: String,
}

impl Replay {
    /// Reads a capture into memory, and checks the form of every record.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(path).map_err(|fault| fault.of("read", path))
    }

    /// For each device of the capture, the formats of the executables that it loads.
    pub fn executable_formats(&self) -> &[Vec<String>] {
        &self.formats
    }

    /// The size of the largest buffer that a run asks a device for.
    pub fn largest_buffer_bytes(&self) -> u64 {
        self.largest_buffer
    }

    /// The records, those that cannot be replayed included.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        // `open` has found no error in them.
        steps(&self.body).flatten().map(|(record, step)| Entry {
            number: record.number,
            name: record.name().into_owned(),
            object: Some(record.object).filter(|&id| id != 0),
            related_object: Some(record.related).filter(|&id| id != 0),
            detail: if record.failed {
                "failed when it was recorded".to_owned()
            } else {
                step.to_string()
            },
        })
    }

    /// Runs the capture on `devices`, one for each of its own. Each operation ends before the
    /// next starts. If any cannot be replayed, nothing runs.
    ///
    /// A capture holds native code and names files to read, so run only what you trust.
    pub fn run(&self, devices: &[Device]) -> Result<Summary> {
        self.play(devices)
            .map_err(|fault| fault.of("run", &self.path))
    }

    fn read(path: &Path) -> Result<Self, Fault> {
        let body = records::read_body(File::open(path)?)?;
        let mut formats: Vec<Vec<String>> = Vec::new();
        let mut known_formats = HashSet::new();
        let (mut slots, mut slots_left) = (HashMap::new(), body.len() as u64 + SPARE_SLOTS);
        let (mut device_indices, mut last_uses) = (HashMap::new(), HashMap::new());
        let (mut largest_buffer, mut has_refused_step) = (0, false);
        for item in steps(&body) {
            let (record, step) = item?;
            last_uses.extend(named_objects(&record, &step).map(|id| (id, record.number)));
            match step {
                Step::Device => {
                    device_indices.insert(record.object, formats.len());
                    formats.push(Vec::new());
                }
                Step::Executable(code) => {
                    let index = (device_indices.get(&record.device))
                        .ok_or_else(|| record.blame(objects::missing("device", record.device)))?;
                    if known_formats.insert((*index, code.format)) {
                        formats[*index].push(code.format.to_owned());
                    }
                }
                Step::Allocate { size, .. }
                | Step::Queue {
                    action: Action::Allocate { size },
                    ..
                } => {
                    largest_buffer = size.max(largest_buffer);
                }
                Step::Command(work)
                | Step::Queue {
                    action: Action::Run(work),
                    ..
                } => {
                    let counted = slots.entry(record.object).or_insert(0);
                    let added = work.slots().saturating_sub(*counted);
                    *counted += added;
                    slots_left = slots_left.checked_sub(added).ok_or_else(|| {
                        let message = "it names more binding table slots than the file can bind";
                        record.blame(Fault::malformed(message))
                    })?;
                }
                Step::Refused(_) => has_refused_step = true,
                _ => {}
            }
        }
        let path = path.to_owned();
        Ok(Self {
            path,
            body,
            formats,
            largest_buffer,
            last_uses,
            has_refused_step,
        })
    }

    fn play(&self, devices: &[Device]) -> Result<Summary, Fault> {
        let (recorded, given) = (self.formats.len(), devices.len());
        if recorded != given {
            let message =
                format!("it needs a device for each that was recorded: {recorded}, not {given}");
            return Err(Fault::new(ErrorKind::InvalidUse, message));
        }
        if self.has_refused_step {
            for (record, step) in steps(&self.body).flatten() {
                if let Step::Refused(what) = step {
                    return Err(record.blame(refusal(what)));
                }
            }
        }
        let mut player = Player::new(devices);
        for item in steps(&self.body) {
            let (record, step) = item?;
            let named = named_objects(&record, &step);
            player.play(&record, step).map_err(|it| record.blame(it))?;
            for id in named.filter(|id| self.last_uses.get(id) == Some(&record.number)) {
                player.forget(id);
            }
        }
        Ok(player.finish())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Replay").field(&self.path).finish()
    }
}

fn steps(body: &[u8]) -> impl Iterator<Item = Result<(Record<'_>, Step<'_>), Fault>> {
    records::split(body).map(|record| {
        let record = record?;
        decode::step(&record).map(|step| (record, step))
    })
}

fn named_objects(record: &Record<'_>, step: &Step<'_>) -> impl Iterator<Item = u64> + use<> {
    let in_header = [record.device, record.object, record.related];
    step.objects().into_iter().chain(in_header)
}
