//! Matching one device's samples, however late they come, with the calls that submitted them.

use super::log::{CallId, Event, Kind, Log};
use super::{lock, now_ns};
use halmark_hal::{Command, CommandBuffer, DispatchSample, WorkerSpan, Workgroups};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

pub(super) struct Intake {
    log: Arc<Mutex<Log>>,
    device: usize,
    /// The submissions whose samples are still to come, by command buffer, oldest first.
    awaited: HashMap<u64, VecDeque<Awaited>>,
    submissions: u64,
    /// When the latest dispatch ended by the device's clock, and where the trace has put that.
    latest_end_ns: (f64, f64),
}

/// Stands for one submission.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    number: u64,
    call: Option<CallId>,
    start_ns: u64,
}

struct Awaited {
    ticket: Ticket,
    next_index: usize,
    /// Where the last dispatch is that the device is sure to report.
    last_index: usize,
    /// What is added to the device's times, fixed by the first good sample.
    shift_ns: Option<f64>,
}

impl Intake {
    pub(super) fn new(log: Arc<Mutex<Log>>, device: usize) -> Self {
        Self {
            log,
            device,
            awaited: HashMap::new(),
            submissions: 0,
            latest_end_ns: (0.0, 0.0),
        }
    }

    pub(super) fn is_recording(&self) -> bool {
        lock(&self.log).open_call().is_some()
    }

    pub(super) fn expect_nothing(&mut self) {
        self.awaited.clear();
    }

    /// Submissions outside the recorded calls are awaited too, lest their samples be taken for
    /// those of a later one.
    pub(super) fn begin_submission(&mut self, commands: &CommandBuffer) -> Ticket {
        self.submissions += 1;
        let ticket = Ticket {
            number: self.submissions,
            call: lock(&self.log).open_call(),
            start_ns: now_ns(),
        };
        if let Some(last_index) = commands.commands().iter().rposition(does_work) {
            let queue = self.awaited.entry(commands.id()).or_default();
            queue.push_back(Awaited {
                ticket,
                next_index: 0,
                last_index,
                shift_ns: None,
            });
        }
        ticket
    }

    pub(super) fn end_submission(&mut self, commands: &CommandBuffer, ticket: Ticket, is_ok: bool) {
        if let Some(call) = ticket.call {
            let event = Event {
                device: self.device,
                time_ns: ticket.start_ns..now_ns(),
                kind: Kind::Submission {
                    commands: commands.commands().len(),
                },
            };
            lock(&self.log).add(call, event);
        }
        if !is_ok && let Some(queue) = self.awaited.get_mut(&commands.id()) {
            queue.retain(|it| it.ticket.number != ticket.number);
        }
    }

    pub(super) fn record(
        &mut self,
        commands: &CommandBuffer,
        samples: &[DispatchSample],
        mut spans: &[WorkerSpan],
    ) {
        let Some(queue) = self.awaited.get_mut(&commands.id()) else {
            return;
        };
        let (log, device) = (&mut *lock(&self.log), self.device);
        for sample in samples {
            let index = sample.command_index;
            let own_spans;
            let count = spans.iter().take_while(|it| it.command_index == index);
            (own_spans, spans) = spans.split_at(count.count());
            let command = commands.commands().get(index).filter(|it| does_work(it));
            let Some(Command::Dispatch(dispatch)) = command else {
                continue;
            };
            // A submission's samples come in order, so a step back means that it has no more.
            while queue.front().is_some_and(|it| index < it.next_index) {
                queue.pop_front();
            }
            let Some(awaited) = queue.front_mut() else {
                break;
            };
            awaited.next_index = index + 1;
            let call = awaited.ticket.call.filter(|&id| log.takes_events(id));
            if let Some(call) = call.filter(|_| is_sound(sample)) {
                let shift_ns = awaited.place(sample, &mut self.latest_end_ns);
                // Rounding both ends, and not the duration, keeps neighbours apart.
                let moment = |ns: f64| (ns + shift_ns).round() as u64;
                let start = moment(sample.start_ns);
                let end = moment(sample.start_ns + sample.duration_ns);
                let function = log.function_name(&dispatch.function().name);
                let layer = log.layer_name(dispatch);
                let mut add = |time_ns, kind| {
                    log.add(
                        call,
                        Event {
                            device,
                            time_ns,
                            kind,
                        },
                    )
                };
                let kind = Kind::Dispatch {
                    function: function.clone(),
                    layer,
                    workgroups: match dispatch.workgroups() {
                        Workgroups::Count(counts) => Some(*counts),
                        Workgroups::Indirect(_) => None,
                    },
                };
                add(start..end, kind);
                for span in own_spans {
                    let from = moment(span.start_ns).clamp(start, end);
                    let to = moment(span.start_ns + span.duration_ns).clamp(from, end);
                    let (function, worker) = (function.clone(), span.worker);
                    add(from..to, Kind::Worker { function, worker });
                }
            }
            if index == awaited.last_index {
                queue.pop_front();
            }
        }
        if queue.is_empty() {
            self.awaited.remove(&commands.id());
        }
    }
}

impl Awaited {
    /// The least shift that starts the submission's dispatches after the submission itself, and
    /// after the dispatch that they followed.
    fn place(&mut self, sample: &DispatchSample, latest_end_ns: &mut (f64, f64)) -> f64 {
        let shift_ns = *self.shift_ns.get_or_insert_with(|| {
            let mut earliest_ns = self.ticket.start_ns as f64;
            let (reported_ns, placed_ns) = *latest_end_ns;
            if sample.start_ns >= reported_ns {
                earliest_ns = earliest_ns.max(placed_ns);
            }
            (earliest_ns - sample.start_ns).max(0.0)
        });
        let end_ns = sample.start_ns + sample.duration_ns;
        *latest_end_ns = (end_ns, end_ns + shift_ns);
        shift_ns
    }
}

/// Devices differ on whether they report a dispatch of no workgroups, so the trace has none.
fn does_work(command: &Command) -> bool {
    let Command::Dispatch(dispatch) = command else {
        return false;
    };
    !matches!(dispatch.workgroups(), Workgroups::Count(counts) if counts.contains(&0))
}

fn is_sound(sample: &DispatchSample) -> bool {
    sample.fault.is_none()
        && sample.duration_ns >= 0.0
        && (sample.start_ns + sample.duration_ns).is_finite()
}
