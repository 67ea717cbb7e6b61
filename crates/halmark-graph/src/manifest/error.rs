//! Mistakes in manifests, shaders and settings, and how they are shown.

use super::source::Place;
use std::collections::{BTreeSet, HashSet};
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

/// How many characters of a long line are shown on each side of a mistake's start.
const EXCERPT_REACH: usize = 100;
const MAX_LISTED_NAMES: usize = 24;
/// Each mistake costs a search for its line and for a likely name, so checking stops here.
const MAX_PROBLEMS: usize = 100;
/// Comparing two names takes the product of their lengths.
const MAX_GUESSED_NAME_BYTES: usize = 200;

/// The mistakes that were found, up to 100, in the order of files and lines.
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
        if self.problems.len() == MAX_PROBLEMS {
            f.write_str(", and looked no further")?;
        }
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

    /// A parser's complaint. The excerpt would hide an invisible character that caused it.
    pub(super) fn syntax(place: &Place, message: impl Into<String>) -> Self {
        let problem = Self::at(place, message);
        let is_invisible =
            |c: &char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        let Some(invisible) = problem.excerpt.chars().find(is_invisible) else {
            return problem;
        };
        let code = u32::from(invisible);
        problem.with_note(&format!(
            "the line holds the invisible U+{code:04X}; retype it"
        ))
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
pub(super) struct Problems {
    distinct: BTreeSet<Problem>,
    count: usize,
}

impl Problems {
    pub(super) fn push(&mut self, problem: Problem) {
        self.count += 1;
        if !self.is_full() {
            self.distinct.insert(problem);
        }
    }

    pub(super) fn add(&mut self, place: &Place, message: impl Into<String>) {
        if self.is_full() {
            self.count += 1;
        } else {
            self.push(Problem::at(place, message));
        }
    }

    /// Notes a mistake that leaves the caller with no value.
    pub(super) fn fail<T>(&mut self, place: &Place, message: impl Into<String>) -> Option<T> {
        self.add(place, message);
        None
    }

    pub(super) fn keep<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        let note = |error: Error| error.problems.into_iter().for_each(|it| self.push(it));
        result.map_err(Into::into).map_err(note).ok()
    }

    /// How often a mistake was noted, repeats included.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Whether looking for more is of no use.
    pub(super) fn is_full(&self) -> bool {
        self.distinct.len() == MAX_PROBLEMS
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        if self.distinct.is_empty() {
            return Ok(());
        }
        let problems = self.distinct.into_iter().collect();
        Err(Error { problems })
    }
}

/// The known name that `name` is probably a misspelling of.
pub(super) fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = (name.chars().count() / 3).min(3);
    (known.into_iter())
        .filter(|known| name.len().max(known.len()) <= MAX_GUESSED_NAME_BYTES)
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
    let mut seen = HashSet::new();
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
