//! Mistakes in manifests, shaders and settings, and how they are shown.

use crate::excerpt::excerpt;
use crate::source::Place;
use halmark_text::{inert, inert_lines};
use std::fmt;
use std::path::{Path, PathBuf};

/// The mistakes that were found, up to 100, in the order of files and lines.
#[derive(Clone, Debug)]
pub struct Error {
    problems: Vec<Problem>,
}

impl Error {
    /// Each mistake costs a search for its line and for a likely name, so checking stops here.
    pub const MAX_PROBLEMS: usize = 100;

    /// An error, if there are `problems`.
    pub fn check(problems: impl IntoIterator<Item = Problem>) -> Result<(), Self> {
        let problems = Vec::from_iter(problems);
        match problems.is_empty() {
            true => Ok(()),
            false => Err(Self { problems }),
        }
    }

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
        if self.problems.len() == Self::MAX_PROBLEMS {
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

    /// A mistake that is in no one place. The names in `message` are made safe to show.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            path: None,
            line_and_column: None,
            message: inert(&message.into()),
            excerpt: String::new(),
        }
    }

    pub(crate) fn with_line(mut self, line: &str) -> Self {
        self.message += &format!("\n  {}", inert(line));
        self
    }

    pub(crate) fn with_note(mut self, note: &str) -> Self {
        self.message = format!("{} ({note})", self.message);
        self
    }

    /// A parser's complaint. The excerpt would hide an invisible character that caused it.
    pub fn syntax(place: &Place, message: &str) -> Self {
        let problem = Self::at(place, inert_lines(message, " "));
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

    /// As [`Self::new`], for a mistake at `place`.
    pub fn at(place: &Place, message: impl Into<String>) -> Self {
        let place = &place.original();
        let (line, text) = (place.line(), place.file.text());
        let (before, after) = text.split_at(text.floor_char_boundary(place.span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.split('\n').next().unwrap_or_default();
        Self {
            path: Some(place.file.path().into()),
            line_and_column: (!place.file.is_argument).then(|| (line, before.chars().count() + 1)),
            excerpt: excerpt(line, before, after, place.span.len()),
            ..Self::new(message)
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
        write!(f, "{}{}{}", inert(&place), self.message, self.excerpt)
    }
}

impl std::error::Error for Problem {}
