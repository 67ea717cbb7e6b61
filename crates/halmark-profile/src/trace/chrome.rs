//! A trace in the JSON format of Chrome's tracing.
//!
//! The calls are one process and each device is another. Their threads are the tracks.

use super::log::{Call, Kind, LAYER_KEY, Log, json_string};
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

/// Viewers take 0 for the kernel's idle process.
const CALLS_PROCESS: usize = 1;
const FIRST_DEVICE_PROCESS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Track {
    Calls,
    Submissions,
    Dispatches,
    Worker(usize),
}

struct Slice<'a> {
    name: &'a str,
    time_ns: Range<u64>,
    detail: Detail<'a>,
}

enum Detail<'a> {
    None,
    Partial,
    Commands(usize),
    /// Its workgroups and its layer.
    Dispatch(Option<[u32; 3]>, Option<&'a str>),
}

/// Nanoseconds, shown exactly in the format's unit.
struct Microseconds(u64);

pub(super) fn write(log: &Log, output: &mut dyn Write) -> io::Result<()> {
    let out = &mut BufWriter::new(output);
    writeln!(
        out,
        r#"{{"displayTimeUnit":"ns","otherData":{{"omitted_calls":{},"partial_calls":{}}},"traceEvents":["#,
        log.omitted_calls,
        log.partial_calls()
    )?;
    write_name(out, "process", CALLS_PROCESS, CALLS_PROCESS, "halmark")?;
    for (process, name) in (FIRST_DEVICE_PROCESS..).zip(&log.devices) {
        writeln!(out, ",")?;
        write_name(out, "process", process, process, name)?;
    }
    // Threads and processes share one set of numbers, as they do in an operating system.
    let mut thread = FIRST_DEVICE_PROCESS + log.devices.len();
    for ((process, track), slices) in tracks(log) {
        for (index, lane) in lanes(slices).iter().enumerate() {
            let name = match index {
                0 => track.to_string(),
                _ => format!("{track} ({})", index + 1),
            };
            writeln!(out, ",")?;
            write_name(out, "thread", process, thread, &name)?;
            for slice in lane {
                writeln!(out, ",")?;
                write_slice(out, process, thread, slice)?;
            }
            thread += 1;
        }
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

fn tracks(log: &Log) -> BTreeMap<(usize, Track), Vec<Slice<'_>>> {
    let mut tracks = BTreeMap::<_, Vec<_>>::new();
    let mut add = |process, track, name, time_ns, detail| {
        let slices = tracks.entry((process, track)).or_default();
        slices.push(Slice {
            name,
            time_ns,
            detail,
        });
    };
    for series in &log.series {
        for call in &series.calls {
            let detail = match call.is_partial || call.end_ns.is_none() {
                true => Detail::Partial,
                false => Detail::None,
            };
            add(
                CALLS_PROCESS,
                Track::Calls,
                &*series.name.text,
                extent(call),
                detail,
            );
            for event in &call.events {
                let (track, name, detail) = match &event.kind {
                    Kind::Submission { commands } => {
                        (Track::Submissions, "submit", Detail::Commands(*commands))
                    }
                    Kind::Dispatch {
                        function,
                        workgroups,
                        layer,
                    } => (
                        Track::Dispatches,
                        &*function.text,
                        Detail::Dispatch(*workgroups, layer.as_ref().map(|it| &*it.text)),
                    ),
                    Kind::Worker { function, worker } => {
                        (Track::Worker(*worker), &*function.text, Detail::None)
                    }
                };
                let process = FIRST_DEVICE_PROCESS + event.device;
                add(process, track, name, event.time_ns.clone(), detail);
            }
        }
    }
    tracks
}

/// A call that never ended lasts as long as its work.
fn extent(call: &Call) -> Range<u64> {
    let ends = call.events.iter().map(|event| event.time_ns.end);
    call.start_ns..(call.end_ns).unwrap_or_else(|| ends.fold(call.start_ns, u64::max))
}

/// Spreads slices over as few lanes as keep them apart, since viewers drop those that overlap.
fn lanes(mut slices: Vec<Slice<'_>>) -> Vec<Vec<Slice<'_>>> {
    slices.sort_by_key(|slice| (slice.time_ns.start, slice.time_ns.end));
    let mut lanes: Vec<Vec<Slice<'_>>> = Vec::new();
    for slice in slices {
        let is_before = |last: &Slice<'_>| last.time_ns.end <= slice.time_ns.start;
        match lanes.iter_mut().find(|it| it.last().is_some_and(is_before)) {
            Some(lane) => lane.push(slice),
            None => lanes.push(vec![slice]),
        }
    }
    lanes
}

fn write_name(
    out: &mut impl Write,
    of: &str,
    process: usize,
    thread: usize,
    name: &str,
) -> io::Result<()> {
    write!(
        out,
        r#"{{"ph":"M","pid":{process},"tid":{thread},"name":"{of}_name","args":{{"name":"#
    )?;
    out.write_all(json_string(name).as_bytes())?;
    write!(out, "}}}}")
}

fn write_slice(
    out: &mut impl Write,
    process: usize,
    thread: usize,
    slice: &Slice<'_>,
) -> io::Result<()> {
    let Range { start, end } = slice.time_ns;
    let (start, duration) = (Microseconds(start), Microseconds(end - start));
    write!(
        out,
        r#"{{"ph":"X","pid":{process},"tid":{thread},"ts":{start},"dur":{duration},"name":"#
    )?;
    out.write_all(json_string(slice.name).as_bytes())?;
    match slice.detail {
        Detail::None => {}
        Detail::Partial => write!(out, r#","args":{{"partial":true}}"#)?,
        Detail::Commands(count) => write!(out, r#","args":{{"commands":{count}}}"#)?,
        Detail::Dispatch(workgroups, layer) => {
            match workgroups {
                Some([x, y, z]) => write!(out, r#","args":{{"workgroups":"{x}x{y}x{z}""#)?,
                None => write!(out, r#","args":{{"workgroups":"indirect""#)?,
            }
            if let Some(layer) = layer {
                write!(out, "{LAYER_KEY}{}", json_string(layer))?;
            }
            write!(out, "}}")?;
        }
    }
    write!(out, "}}")
}

impl fmt::Display for Track {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Calls => f.write_str("calls"),
            Self::Submissions => f.write_str("submissions"),
            Self::Dispatches => f.write_str("dispatches"),
            Self::Worker(index) => write!(f, "worker {index}"),
        }
    }
}

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
