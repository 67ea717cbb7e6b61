//! Mistakes in manifests, shaders and settings, and how they are shown.

use super::source::Place;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

/// How many characters of a long line are shown on each side of a mistake's start.
const EXCERPT_REACH: usize = 100;
const MAX_LISTED_NAMES: usize = 24;

/// Every mistake that was found, in the order of files and lines.
#[derive(Clone, Debug)]
pub struct Error {
    problems: Vec<Problem>,
}

impl Error {
    /// The mistakes: at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [problem] = &self.problems[..] {
            return problem.fmt(f);
        }
        write!(f, "found {} mistakes", self.problems.len())?;
        (self.problems.iter()).try_for_each(|problem| write!(f, "\n\n{problem}"))
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
        }
    }
}

/// One mistake. It displays with its file, its line number and the line itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    path: Option<PathBuf>,
    line_and_column: Option<(usize, usize)>,
    message: String,
    excerpt: String,
}

impl Problem {
    /// The file, or the flag, that holds the mistake.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line_and_column.map(|(line, _)| line)
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            path: None,
            line_and_column: None,
            message: message.into(),
            excerpt: String::new(),
        }
    }

    pub(super) fn with_note(mut self, note: &str) -> Self {
        self.message = format!("{} ({note})", self.message);
        self
    }

    pub(super) fn at(place: &Place, message: impl Into<String>) -> Self {
        let text = place.file.text();
        let (before, after) = text.split_at(text.floor_char_boundary(place.span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.split('\n').next().unwrap_or_default();
        let column = before.chars().count();
        let indent = column.min(EXCERPT_REACH);
        let shown: String = (before.chars().skip(column - indent))
            .chain(after.chars().take(EXCERPT_REACH))
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        let marked = after.char_indices().take(EXCERPT_REACH);
        let marked = marked.take_while(|&(at, _)| at < place.span.len()).count();
        let line = (!place.file.is_argument).then(|| place.line());
        let number = line.map(|line| line.to_string()).unwrap_or_default();
        Self {
            path: Some(place.file.path().into()),
            line_and_column: line.map(|line| (line, column + 1)),
            message: message.into(),
            excerpt: format!(
                "\n  {number} | {}\n  {} | {}{}",
                shown.trim_end(),
                " ".repeat(number.len()),
                " ".repeat(indent),
                "^".repeat(marked.max(1))
            ),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (&self.path, self.line_and_column) {
            (Some(path), Some((line, column))) => format!("{}:{line}:{column}: ", path.display()),
            (Some(path), None) => format!("{}: ", path.display()),
            (None, _) => String::new(),
        };
        // Messages quote names from files, which must not steer the terminal.
        for c in place.chars().chain(self.message.chars()) {
            match c {
                c if c.is_control() && c != '\n' => write!(f, "{}", c.escape_default())?,
                c => f.write_char(c)?,
            }
        }
        f.write_str(&self.excerpt)
    }
}

/// Collects mistakes, so that work can go on and find the rest.
#[derive(Debug, Default)]
pub(super) struct Problems(Vec<Problem>);

impl Problems {
    pub(super) fn push(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    pub(super) fn add(&mut self, place: &Place, message: impl Into<String>) {
        self.push(Problem::at(place, message));
    }

    /// Notes a mistake that leaves the caller with no value.
    pub(super) fn fail<T>(&mut self, place: &Place, message: impl Into<String>) -> Option<T> {
        self.add(place, message);
        None
    }

    pub(super) fn keep<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        result
            .map_err(|error| self.0.extend(error.into().problems))
            .ok()
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.0.sort();
        self.0.dedup();
        Err(Error { problems: self.0 })
    }
}

/// The known name that `name` is probably a misspelling of.
pub(super) fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = (name.chars().count() / 3).min(3);
    (known.into_iter())
        .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| known)
}

/// What to say after "unknown name": a guess, if there is one, and the `plural` that there are.
pub(super) fn choices<'a>(
    name: &str,
    plural: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let mut seen = std::collections::HashSet::new();
    let known: Vec<&str> = (known.into_iter())
        .filter(|name| seen.insert(*name))
        .collect();
    if known.is_empty() {
        return format!("there are no {plural}");
    }
    let mut list = known[..known.len().min(MAX_LISTED_NAMES)].join(", ");
    if known.len() > MAX_LISTED_NAMES {
        list += ", ...";
    }
    match closest(name, known) {
        Some(guess) => format!("did you mean `{guess}`? The {plural} are: {list}"),
        None => format!("the {plural} are: {list}"),
    }
}
