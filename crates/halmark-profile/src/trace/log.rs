//! The events of a trace by call, and the sharing of its room among the calls' names.

use super::Trace;
use halmark_hal::Dispatch;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// What an event takes as JSON besides its name, with long numbers in every field.
const BYTES_BESIDES_NAME: usize = 120;
/// Charging every event this much keeps their number within the limit too.
pub(super) const MIN_EVENT_BYTES: usize = Trace::MAX_BYTES / Trace::MAX_EVENTS;

/// What a layer adds to its event besides its name.
pub(super) const LAYER_KEY: &str = r#","layer":"#;

type LayerOf = Box<dyn Fn(&Dispatch) -> Option<String> + Send>;

pub(super) struct Log {
    /// The function that names a dispatch's layer, and its answers so far by step.
    pub(super) layers: Option<(LayerOf, HashMap<usize, Option<Name>>)>,
    pub(super) devices: Vec<String>,
    pub(super) series: Vec<Series>,
    pub(super) omitted_calls: u64,
    series_by_name: HashMap<Arc<str>, usize>,
    function_names: HashMap<Arc<str>, Name>,
    open_call: Option<CallId>,
    used_bytes: usize,
    room_bytes: usize,
}

/// The calls of one name.
pub(super) struct Series {
    pub(super) name: Name,
    pub(super) calls: Vec<Call>,
    used_bytes: usize,
    /// A closed series takes no more calls, so the id of one that it gave up is never reused.
    is_closed: bool,
}

pub(super) struct Call {
    pub(super) start_ns: u64,
    pub(super) end_ns: Option<u64>,
    pub(super) events: Vec<Event>,
    pub(super) is_partial: bool,
}

#[derive(Clone, Copy)]
pub(super) struct CallId {
    series: usize,
    call: usize,
}

pub(super) struct Event {
    pub(super) device: usize,
    pub(super) time_ns: Range<u64>,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Submission {
        commands: usize,
    },
    Dispatch {
        function: Name,
        workgroups: Option<[u32; 3]>,
        layer: Option<Name>,
    },
    Worker {
        function: Name,
        worker: usize,
    },
}

#[derive(Clone)]
pub(super) struct Name {
    pub(super) text: Arc<str>,
    /// The room that an event of this name takes.
    event_bytes: usize,
}

/// A name as the trace's file has it.
pub(super) fn json_string(text: &str) -> String {
    halmark_text::inert_json(&serde_json::Value::from(text).to_string())
}

impl Name {
    fn new(text: &str) -> Self {
        let escaped_bytes = json_string(text).len();
        Self {
            text: text.into(),
            event_bytes: (BYTES_BESIDES_NAME + escaped_bytes).max(MIN_EVENT_BYTES),
        }
    }
}

impl Event {
    fn bytes(&self) -> usize {
        match &self.kind {
            Kind::Submission { .. } => MIN_EVENT_BYTES,
            Kind::Dispatch {
                function,
                layer: Some(layer),
                ..
            } => function.event_bytes + LAYER_KEY.len() + layer.event_bytes - BYTES_BESIDES_NAME,
            Kind::Dispatch { function, .. } | Kind::Worker { function, .. } => function.event_bytes,
        }
    }
}

impl Log {
    pub(super) fn new(room_bytes: usize) -> Self {
        Self {
            layers: None,
            devices: Vec::new(),
            series: Vec::new(),
            omitted_calls: 0,
            series_by_name: HashMap::new(),
            function_names: HashMap::new(),
            open_call: None,
            used_bytes: 0,
            room_bytes,
        }
    }

    /// Returns the index of a new device, which gets a number if its name is taken.
    pub(super) fn add_device(&mut self, name: &str) -> usize {
        let (mut label, mut number) = (name.to_owned(), 1);
        while self.devices.contains(&label) {
            number += 1;
            label = format!("{name} ({number})");
        }
        self.devices.push(label);
        self.devices.len() - 1
    }

    pub(super) fn function_name(&mut self, text: &str) -> Name {
        if let Some(name) = self.function_names.get(text) {
            return name.clone();
        }
        let name = Name::new(text);
        self.function_names.insert(name.text.clone(), name.clone());
        name
    }

    pub(super) fn layer_name(&mut self, dispatch: &Dispatch) -> Option<Name> {
        let (layer_of, known) = self.layers.as_mut()?;
        let ask = || layer_of(dispatch).as_deref().map(Name::new);
        known.entry(dispatch.step()?).or_insert_with(ask).clone()
    }

    pub(super) fn calls_of(&self, name: &str) -> &[Call] {
        let index = self.series_by_name.get(name);
        index.map_or(&[], |&index| &self.series[index].calls)
    }

    pub(super) fn partial_calls(&self) -> u64 {
        let calls = self.series.iter().flat_map(|series| &series.calls);
        calls.filter(|call| call.is_partial).count() as u64
    }

    /// Reads the clock last, so that making room is no part of the call.
    pub(super) fn begin_call(&mut self, name: &str, now_ns: impl Fn() -> u64) {
        if self.open_call.is_some() {
            self.end_call(now_ns());
        }
        let Some(index) = self.admit_call(name) else {
            self.omitted_calls += 1;
            return;
        };
        let series = &mut self.series[index];
        series.used_bytes += series.name.event_bytes;
        self.used_bytes += series.name.event_bytes;
        self.open_call = Some(CallId {
            series: index,
            call: series.calls.len(),
        });
        series.calls.push(Call {
            start_ns: now_ns(),
            end_ns: None,
            events: Vec::new(),
            is_partial: false,
        });
    }

    pub(super) fn end_call(&mut self, end_ns: u64) {
        if let Some(id) = self.open_call.take()
            && let Some(call) = self.series[id.series].calls.get_mut(id.call)
        {
            call.end_ns = Some(end_ns.max(call.start_ns));
        }
    }

    /// The open call, if it takes events.
    pub(super) fn open_call(&self) -> Option<CallId> {
        self.open_call.filter(|&id| self.takes_events(id))
    }

    pub(super) fn takes_events(&self, id: CallId) -> bool {
        let call = self.series[id.series].calls.get(id.call);
        call.is_some_and(|call| !call.is_partial)
    }

    pub(super) fn add(&mut self, id: CallId, event: Event) {
        let bytes = event.bytes();
        let has_room = self.make_room(bytes, |log| log.takes_events(id));
        if !self.takes_events(id) {
            return;
        }
        let series = &mut self.series[id.series];
        if has_room {
            series.calls[id.call].events.push(event);
            series.used_bytes += bytes;
            self.used_bytes += bytes;
        } else {
            series.calls[id.call].is_partial = true;
            series.is_closed = true;
        }
    }

    /// The index of the series of `name`, if there is room for another call in it.
    fn admit_call(&mut self, name: &str) -> Option<usize> {
        if let Some(&index) = self.series_by_name.get(name) {
            let bytes = self.series[index].name.event_bytes;
            let is_open = |log: &Self| !log.series[index].is_closed;
            return self.make_room(bytes, is_open).then_some(index);
        }
        let name = Name::new(name);
        if !self.make_room(name.event_bytes, |_| true) {
            return None;
        }
        let index = self.series.len();
        self.series_by_name.insert(name.text.clone(), index);
        self.series.push(Series {
            name,
            calls: Vec::new(),
            used_bytes: 0,
            is_closed: false,
        });
        Some(index)
    }

    /// Shrinks the largest series until `bytes` fit. Says whether they do, and are still wanted.
    fn make_room(&mut self, bytes: usize, is_wanted: impl Fn(&Self) -> bool) -> bool {
        while is_wanted(self) {
            if self.used_bytes + bytes <= self.room_bytes {
                return true;
            }
            let can_shrink = |it: &&mut Series| it.used_bytes > it.name.event_bytes;
            let candidates = self.series.iter_mut().filter(can_shrink);
            let Some(largest) = candidates.max_by_key(|it| it.used_bytes) else {
                break;
            };
            let calls = largest.calls.len();
            self.used_bytes -= largest.shrink();
            self.omitted_calls += (calls - largest.calls.len()) as u64;
        }
        false
    }
}

impl Series {
    /// Gives up the latest call, or the end of the only one, and returns the bytes freed.
    fn shrink(&mut self) -> usize {
        self.is_closed = true;
        let freed = if let [only] = &mut self.calls[..] {
            only.is_partial = true;
            let kept = only.events.len() * 7 / 8;
            only.events.drain(kept..).map(|event| event.bytes()).sum()
        } else {
            self.calls.pop().map_or(0, |call| {
                self.name.event_bytes + call.events.iter().map(Event::bytes).sum::<usize>()
            })
        };
        self.used_bytes -= freed;
        freed
    }
}
