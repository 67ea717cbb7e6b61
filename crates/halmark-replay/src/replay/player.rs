//! Running steps on devices, each to its end before the next.

use super::objects::{Object, Objects, missing};
use super::records::Record;
use super::step::{Action, Code, Order, Reference, Step, Work};
use super::summary::{ScopeSummary, Summary};
use crate::error::{ErrorKind, Fault};
use halmark_hal::{
    BufferRange, Command, CommandBuffer, CommandRecorder, Device, ExecutableSource, Semaphore,
    Submission,
};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::io::{self, SeekFrom};
use std::time::{Duration, Instant};

/// How much goes through the host's memory at a time.
const PIECE_BYTES: u64 = 4 << 20;

type Result<T = ()> = std::result::Result<T, Fault>;

pub(super) struct Player<'a> {
    unassigned: std::slice::Iter<'a, Device>,
    objects: Objects<'a>,
    timeline: Semaphore,
    summary: Summary,
    reads: Sha256,
    start: Instant,
    /// The time that the host's reads took.
    untimed: Duration,
    scope_indices: HashMap<&'a str, usize>,
    open_scopes: Vec<OpenScope>,
}

struct OpenScope {
    index: usize,
    start: Duration,
    earlier_dispatches: u64,
}

impl<'a> Player<'a> {
    pub(super) fn new(devices: &'a [Device]) -> Self {
        Self {
            unassigned: devices.iter(),
            objects: Objects::default(),
            timeline: Semaphore::new(),
            summary: Summary::default(),
            reads: Sha256::new(),
            start: Instant::now(),
            untimed: Duration::ZERO,
            scope_indices: HashMap::new(),
            open_scopes: Vec::new(),
        }
    }

    /// A program that failed may have left scopes open. They end here.
    pub(super) fn finish(mut self) -> Summary {
        while let Some(scope) = self.open_scopes.pop() {
            self.end_scope(&scope);
        }
        self.summary.time = self.now();
        self.summary.read_sha256 = self.reads.finalize().into();
        self.summary
    }

    pub(super) fn forget(&mut self, id: u64) {
        self.objects.remove(id);
    }

    pub(super) fn play(&mut self, record: &Record<'_>, step: Step<'a>) -> Result {
        let (receiver, made) = (record.object, record.related);
        let object = match step {
            Step::Nothing => return Ok(()),
            Step::Refused(what) => return Err(refusal(what)),
            Step::Device => {
                let device = (self.unassigned.next()).ok_or_else(|| missing("device", receiver))?;
                return self.objects.add(receiver, Object::Device(device));
            }
            Step::Delegate { id, device } => {
                let device = self.objects.device(device)?;
                return self.objects.add(id, Object::Device(device));
            }
            Step::Semaphore { value } => Object::Semaphore(value),
            Step::File(source) => Object::File(source.open()?),
            Step::Executable(code) => load(self.objects.device(receiver)?, &code)?,
            Step::Allocate { size, contents } => {
                let device = self.objects.device(receiver)?;
                let buffer = device.allocate(size)?;
                if !contents.is_empty() {
                    device.write(&buffer, 0, contents)?;
                }
                Object::Buffer(device, buffer)
            }
            Step::CommandBuffer => {
                Object::Recording(self.objects.device(receiver)?, CommandRecorder::new())
            }
            Step::HostWrite { offset, bytes } => {
                let (device, buffer) = self.objects.buffer(receiver)?;
                return Ok(device.write(buffer, offset, bytes)?);
            }
            Step::HostRead(source) => return self.host_read(source),
            Step::Command(work) => {
                let (device, mut recorder) = self.take_recording(receiver)?;
                self.objects.record(&mut recorder, work)?;
                return self
                    .objects
                    .add(receiver, Object::Recording(device, recorder));
            }
            Step::EndCommands => {
                let (device, recorder) = self.take_recording(receiver)?;
                let (commands, dispatches) = prepare(device, recorder)?;
                return self
                    .objects
                    .add(receiver, Object::Commands(commands, dispatches));
            }
            Step::Queue { order, action } => return self.queue(record, &order, action),
            Step::BeginScope(name) => {
                self.begin_scope(name);
                return Ok(());
            }
            Step::EndScope(name) => {
                let index = self.scope_indices.get(name);
                let scope = (self.open_scopes.pop().filter(|it| Some(&it.index) == index))
                    .ok_or_else(|| Fault::malformed(format!("`{name}` is not the open scope")))?;
                self.end_scope(&scope);
                return Ok(());
            }
        };
        self.objects.add(made, object)
    }

    fn queue(&mut self, record: &Record<'_>, order: &Order, action: Action<'_>) -> Result {
        let device = self.objects.device(record.object)?;
        for &(semaphore, value) in &order.waits {
            if *self.objects.semaphore(semaphore)? < value {
                let message = format!(
                    "it waits for semaphore #{semaphore} to reach {value}, which no earlier \
                     record signals"
                );
                return Err(Fault::new(ErrorKind::Unsupported, message));
            }
        }
        match action {
            Action::Pass => {}
            Action::Allocate { size } => {
                let buffer = Object::Buffer(device, device.allocate_transient(size)?);
                self.objects.add(record.related, buffer)?;
            }
            Action::Run(Work::Update { target, bytes }) => {
                let (owner, range) = self.objects.range(target)?;
                if range.length() != bytes.len() as u64 {
                    return Err(Fault::malformed("its data and its target differ in length"));
                }
                owner.write(range.buffer(), range.offset(), bytes)?;
            }
            Action::Run(work) => {
                let mut recorder = CommandRecorder::new();
                self.objects.record(&mut recorder, work)?;
                let (commands, dispatches) = prepare(device, recorder)?;
                self.submit(device, Submission::new(&commands), dispatches)?;
            }
            Action::Execute { commands, table } => {
                let Some(Object::Commands(commands, dispatches)) = self.objects.get(commands)
                else {
                    return Err(missing("finished command buffer", commands));
                };
                let (commands, dispatches) = (commands.clone(), *dispatches);
                let entry = |it: Reference| match it.buffer {
                    0 => Ok(None),
                    _ => Ok(Some(self.objects.range(it)?.1)),
                };
                let table: Vec<_> = table.into_iter().map(entry).collect::<Result<_>>()?;
                self.submit(device, Submission::new(&commands).bind(&table), dispatches)?;
            }
            Action::ReadFile {
                file,
                offset,
                target,
            } => self.read_file(file, offset, target)?,
        }
        for &(semaphore, value) in &order.signals {
            let reached = self.objects.semaphore(semaphore)?;
            *reached = value.max(*reached);
        }
        Ok(())
    }

    fn submit(&mut self, device: &Device, submission: Submission<'_>, dispatches: u64) -> Result {
        self.summary.submissions += 1;
        self.summary.dispatches += dispatches;
        let done = [self.timeline.at(self.summary.submissions)];
        device.submit(submission.signal(&done))?;
        Ok(done[0].wait(None)?)
    }

    fn read_file(&mut self, id: u64, offset: u64, target: Reference) -> Result {
        let (device, range) = self.objects.range(target)?;
        let Some(Object::File(file)) = self.objects.get_mut(id) else {
            return Err(missing("file", id));
        };
        file.seek(SeekFrom::Start(offset))?;
        in_pieces(&range, |at, piece| {
            file.read_exact(piece).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => Fault::malformed("it reads past its file's end"),
                _ => error.into(),
            })?;
            Ok(device.write(range.buffer(), at, piece)?)
        })
    }

    fn host_read(&mut self, source: Reference) -> Result {
        let start = Instant::now();
        let (device, range) = self.objects.range(source)?;
        in_pieces(&range, |at, piece| {
            device.read(range.buffer(), at, piece)?;
            self.reads.update(piece);
            Ok(())
        })?;
        self.summary.read_bytes += range.length();
        self.untimed += start.elapsed();
        Ok(())
    }

    fn take_recording(&mut self, id: u64) -> Result<(&'a Device, CommandRecorder)> {
        match self.objects.remove(id) {
            Some(Object::Recording(device, recorder)) => Ok((device, recorder)),
            _ => Err(missing("unfinished command buffer", id)),
        }
    }

    fn now(&self) -> Duration {
        self.start.elapsed().saturating_sub(self.untimed)
    }

    fn begin_scope(&mut self, name: &'a str) {
        let scopes = &mut self.summary.scopes;
        let index = *self.scope_indices.entry(name).or_insert_with(|| {
            scopes.push(ScopeSummary {
                name: name.to_owned(),
                ..ScopeSummary::default()
            });
            scopes.len() - 1
        });
        let (start, earlier_dispatches) = (self.now(), self.summary.dispatches);
        self.open_scopes.push(OpenScope {
            index,
            start,
            earlier_dispatches,
        });
    }

    fn end_scope(&mut self, scope: &OpenScope) {
        let time = self.now().saturating_sub(scope.start);
        let total = &mut self.summary.scopes[scope.index];
        total.count += 1;
        total.dispatches += self.summary.dispatches - scope.earlier_dispatches;
        total.time += time;
    }
}

pub(super) fn refusal(what: &str) -> Fault {
    Fault::new(
        ErrorKind::Unsupported,
        format!("halmark cannot replay {what}"),
    )
}

fn load<'a>(device: &Device, code: &Code<'_>) -> Result<Object<'a>> {
    let mut source = ExecutableSource::new(code.format, code.data);
    source.constants = &code.constants;
    let executable = device.load_executable(&source)?;
    let find = |name: &&str| {
        (executable.find(name))
            .ok_or_else(|| Fault::malformed(format!("its code has no function `{name}`")))
    };
    let indices = code.functions.iter().map(find).collect::<Result<_>>()?;
    Ok(Object::Executable(executable, indices))
}

/// The command buffer, and its number of dispatches.
fn prepare(device: &Device, recorder: CommandRecorder) -> Result<(CommandBuffer, u64)> {
    let commands = device.create_command_buffer(recorder)?;
    let is_dispatch = |command: &&Command| matches!(command, Command::Dispatch(_));
    let dispatches = commands.commands().iter().filter(is_dispatch).count();
    Ok((commands, dispatches as u64))
}

/// Calls `visit` with each piece's offset in the buffer, and room for it.
fn in_pieces(range: &BufferRange, mut visit: impl FnMut(u64, &mut [u8]) -> Result) -> Result {
    let mut room = vec![0; range.length().min(PIECE_BYTES) as usize];
    (0..range.length())
        .step_by(PIECE_BYTES as usize)
        .try_for_each(|start| {
            let length = (range.length() - start).min(PIECE_BYTES);
            visit(range.offset() + start, &mut room[..length as usize])
        })
}
