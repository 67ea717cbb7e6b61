//! The steps of a function.

use crate::{BufferId, Launch};

/// What a [`Step`] does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// Runs a kernel.
    Launch(Launch),
    /// Fills a buffer with zeros.
    Clear(BufferId),
    /// Copies a buffer into another of the same size in bytes.
    #[non_exhaustive]
    Copy {
        /// The buffer to read.
        from: BufferId,
        /// The buffer to write.
        to: BufferId,
    },
    /// Runs other steps several times.
    Loop(Loop),
}

/// An action, and its place among the others. A [`Launch`] or a [`Loop`] converts into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    action: Action,
    stream: Option<String>,
    waits: Vec<String>,
    signals: Vec<String>,
}

impl Step {
    fn new(action: Action) -> Self {
        Self {
            action,
            stream: None,
            waits: Vec::new(),
            signals: Vec::new(),
        }
    }

    /// Fills `buffer` with zeros.
    pub fn clear(buffer: BufferId) -> Self {
        Self::new(Action::Clear(buffer))
    }

    /// Copies `from` into `to`.
    pub fn copy(from: BufferId, to: BufferId) -> Self {
        Self::new(Action::Copy { from, to })
    }

    /// Puts the step on a named stream, not the default one. A loop passes its stream on to the
    /// steps inside that have none.
    #[must_use]
    pub fn on_stream(mut self, stream: impl Into<String>) -> Self {
        self.stream = Some(stream.into());
        self
    }

    /// Starts the step only after the last step before it that signals `event`. Not for loops.
    #[must_use]
    pub fn wait_for(mut self, event: impl Into<String>) -> Self {
        self.waits.push(event.into());
        self
    }

    /// Signals `event` once the step has ended. Not for loops.
    #[must_use]
    pub fn signal(mut self, event: impl Into<String>) -> Self {
        self.signals.push(event.into());
        self
    }

    /// What the step does.
    pub fn action(&self) -> &Action {
        &self.action
    }

    /// The stream, if one was set.
    pub fn stream(&self) -> Option<&str> {
        self.stream.as_deref()
    }

    /// The events that it waits for.
    pub fn waits(&self) -> &[String] {
        &self.waits
    }

    /// The events that it signals.
    pub fn signals(&self) -> &[String] {
        &self.signals
    }
}

impl From<Launch> for Step {
    fn from(launch: Launch) -> Self {
        Self::new(Action::Launch(launch))
    }
}

impl From<Loop> for Step {
    fn from(repeated: Loop) -> Self {
        Self::new(Action::Loop(repeated))
    }
}

/// Steps that run for a known number of trips, at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    trips: u64,
    bodies: Vec<Vec<Step>>,
    carries: Vec<(BufferId, BufferId)>,
}

impl Loop {
    /// Runs `body` `trips` times.
    pub fn repeat(trips: u64, body: Vec<Step>) -> Self {
        Self {
            trips,
            bodies: vec![body],
            carries: Vec::new(),
        }
    }

    /// Runs each of `bodies` as one trip.
    pub fn per_trip(bodies: Vec<Vec<Step>>) -> Self {
        Self {
            trips: bodies.len() as u64,
            bodies,
            carries: Vec::new(),
        }
    }

    /// Makes each trip after the first read, as `to`, what the trip before wrote as `from`.
    ///
    /// The two names swap their memory between trips, for that call; nothing is copied. Afterwards
    /// `from` is the last result and `to` the last trip's input. If `to` is an input of the
    /// function, scratch memory takes its place after the first trip, so it is never overwritten.
    ///
    /// A loop's carries all move at once, so `next` to `now` and `now` to `before` rotate the three.
    #[must_use]
    pub fn carry(mut self, from: BufferId, to: BufferId) -> Self {
        self.carries.push((from, to));
        self
    }

    /// How many trips run.
    pub fn trips(&self) -> u64 {
        self.trips
    }

    /// One body for all trips, or one for each.
    pub fn bodies(&self) -> &[Vec<Step>] {
        &self.bodies
    }

    /// The carries, each as `(from, to)`.
    pub fn carries(&self) -> &[(BufferId, BufferId)] {
        &self.carries
    }
}
