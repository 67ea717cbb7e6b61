//! Why a graph or a plan is refused.

use crate::BufferId;
use halmark_text::inert;
use std::fmt;

/// The result of building or checking a graph.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// All the mistakes of a graph or a plan. It displays as a line for each.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Error(Vec<Problem>);

impl Error {
    /// The mistakes, at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }

    /// An error, if there are `problems`.
    pub(crate) fn check(problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() {
            return Ok(());
        }
        Err(Self(problems))
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// The class of a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// Two buffers or two functions have one name, or a buffer is an input twice.
    Duplicate,
    /// A buffer, kernel or function is not this graph's.
    Unknown,
    /// The graph has no function.
    Empty,
    /// The graph is past a limit.
    LimitExceeded,
    /// A step cannot run as it is written.
    InvalidStep,
    /// A step waits for an event that nothing signals.
    UnsignalledEvent,
    /// A step waits for an event that is signalled only once it has started.
    Deadlock,
    /// A plan leaves a step out.
    MissingStep,
    /// A plan has a step more than once.
    DoubledStep,
    /// A plan or one of its edges names a step that the function does not have.
    OutOfRange,
    /// An edge's steps have no such hazard on its buffer.
    WrongBuffer,
    /// An edge's consumer does not come after its producer.
    WrongOrder,
    /// A plan leaves out an edge that the buffers need.
    MissingEdge,
    /// Events are demanded, but an edge's producer has no stream.
    MissingStream,
}

/// One mistake. It displays as its place and its message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    kind: ProblemKind,
    message: String,
    function: Option<String>,
    step_path: Vec<usize>,
    buffer: Option<BufferId>,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: inert(&message.into()),
            function: None,
            step_path: Vec::new(),
            buffer: None,
        }
    }

    pub(crate) fn at(mut self, function: &str, step_path: &[usize]) -> Self {
        self.function = Some(function.to_owned());
        self.step_path = step_path.to_vec();
        self
    }

    pub(crate) fn of_buffer(mut self, buffer: BufferId) -> Self {
        self.buffer = Some(buffer);
        self
    }

    /// The class.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// The cause and the fix, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The function at fault, if one is.
    pub fn function(&self) -> Option<&str> {
        self.function.as_deref()
    }

    /// The step at fault: its index in the function, then in the body of each loop around it,
    /// whatever the trip. Empty if no one step is.
    pub fn step_path(&self) -> &[usize] {
        &self.step_path
    }

    /// The buffer whose declaration is at fault, if one is.
    pub fn buffer(&self) -> Option<BufferId> {
        self.buffer
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(f, "function `{}`", inert(function))?;
            for (depth, index) in self.step_path.iter().enumerate() {
                write!(f, "{}steps[{index}]", if depth == 0 { ", " } else { "." })?;
            }
            f.write_str(": ")?;
        }
        f.write_str(&self.message)
    }
}
