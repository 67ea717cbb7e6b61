//! The lines that start with `#`: those of C, and naga_oil's.

use super::Define;
use super::files::Files;
use super::macros::Macros;
use crate::error::Problem;
use crate::source::{Place, SourceFile, Text};
use crate::{Expression, scan};
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

const DIRECTIVES: [&str; 18] = [
    "define",
    "define_import_path",
    "elif",
    "elifdef",
    "elifndef",
    "else",
    "elseif",
    "elsif",
    "endif",
    "error",
    "if",
    "ifdef",
    "ifndef",
    "import",
    "include",
    "pragma",
    "undef",
    "warning",
];
const MAX_INCLUDE_DEPTH: usize = 64;

pub(super) struct Expander<'a> {
    pub(super) files: &'a Files,
    pub(super) macros: Macros,
    /// Whether there are no modules, so that names are replaced wherever they stand.
    is_like_c: bool,
    /// The `#import`s of modules, as WESL writes them.
    imports: Text,
    open: Vec<Arc<SourceFile>>,
    /// The files that are not to be included again.
    done: HashSet<PathBuf>,
}

/// An `#if` that is yet to end.
struct Conditional {
    place: Place,
    is_active: bool,
    /// Whether no later branch can be active.
    is_decided: bool,
    has_else: bool,
}

impl<'a> Expander<'a> {
    pub(super) fn new(files: &'a Files, macros: Macros, root: &SourceFile) -> Self {
        let code = scan::blank_comments(root.text());
        let has_modules = scan::is_wesl(&code)
            || root
                .path()
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("wesl"));
        Self {
            files,
            macros,
            is_like_c: !has_modules && !code.contains("#{"),
            imports: Text::default(),
            open: Vec::new(),
            done: HashSet::new(),
        }
    }

    pub(super) fn has_imports(&self) -> bool {
        !self.imports.as_str().is_empty()
    }

    /// `body` after the imports that were met in it. The next module starts afresh.
    pub(super) fn finish_module(&mut self, body: Text) -> Text {
        let mut text = std::mem::take(&mut self.imports);
        text.append(body);
        self.done.clear();
        text
    }

    pub(super) fn expand(&mut self, file: &Arc<SourceFile>) -> Result<Text, Problem> {
        let code = scan::blank_comments(file.text());
        // A block comment could start in a line that is kept, and end in one that is not.
        let is_risky = code.contains('#') && file.text().contains("/*");
        let shown = if is_risky { &code } else { file.text() };
        let (mut out, mut conditionals, mut start) =
            (Text::default(), Vec::<Conditional>::new(), 0);
        let kept = if self.is_like_c {
            BTreeSet::new()
        } else {
            self.macros.kept_in_module(&code)
        };
        self.open.push(file.clone());
        while start < code.len() {
            let (directive, length) = next_line(&code[start..]);
            let (line, is_active) = (
                start..start + length,
                conditionals.last().is_none_or(|it| it.is_active),
            );
            start = line.end;
            let Some((name, rest)) = directive else {
                if is_active {
                    self.macros
                        .substitute(file, [&code, shown], line, &kept, &mut out)?;
                }
                continue;
            };
            let indent = length - code[line.clone()].trim_start().len();
            let place = file.place(line.start + indent..line.start + code[line].trim_end().len());
            let rest = rest.replace("\\\n", " ");
            if name.starts_with("if") || name.starts_with("el") || name == "endif" {
                self.branch(name, rest.trim(), place, &mut conditionals)?;
            } else if is_active {
                self.act(name, rest.trim(), place, &mut out)?;
            }
        }
        self.open.pop();
        if self.open.len() + usize::from(!self.files.is_root(file)) > 0 {
            out.push("\n", file.place(start..start));
        }
        match conditionals.pop() {
            Some(open) => Err(Problem::at(
                &open.place,
                "this condition has no `#endif` in its file",
            )),
            None => Ok(out),
        }
    }

    fn branch(
        &mut self,
        name: &str,
        rest: &str,
        place: Place,
        conditionals: &mut Vec<Conditional>,
    ) -> Result<(), Problem> {
        if matches!(name, "elseif" | "elsif") {
            return Err(Problem::at(&place, "write `#elif`"));
        } else if name.starts_with("if") {
            let is_decided = conditionals.last().is_some_and(|it| !it.is_active);
            conditionals.push(Conditional {
                place: place.clone(),
                is_active: false,
                is_decided,
                has_else: false,
            });
        }
        let Some(open) = conditionals
            .last_mut()
            .filter(|it| !it.has_else || name == "endif")
        else {
            return Err(Problem::at(
                &place,
                format!("`#{name}` follows no open `#if`; remove it"),
            ));
        };
        // naga_oil writes `#else ifdef` for `#elifdef`.
        let (test, rest) = match (name, split_word(rest)) {
            ("else", (word @ ("if" | "ifdef" | "ifndef"), rest)) => (word, rest),
            _ => (
                name.strip_prefix("el")
                    .filter(|_| name != "else")
                    .unwrap_or(name),
                rest,
            ),
        };
        open.has_else = test == "else";
        open.is_active = match test {
            "endif" => {
                conditionals.pop();
                return Ok(());
            }
            _ if open.is_decided => false,
            "else" => true,
            "if" => self.macros.holds(rest, &place, !self.is_like_c)?,
            _ if !Expression::is_name(rest) => {
                return Err(Problem::at(
                    &place,
                    format!(
                        "`#{test}` takes one name; join several with `#if defined(A) && defined(B)`"
                    ),
                ));
            }
            _ => self.macros.is_defined(rest) == (test == "ifdef"),
        };
        open.is_decided |= open.is_active;
        Ok(())
    }

    fn act(&mut self, name: &str, rest: &str, place: Place, out: &mut Text) -> Result<(), Problem> {
        let refuse = |message: &str| Err(Problem::at(&place, message));
        let (word, value) = split_word(rest);
        match name {
            "define" | "undef" if !Expression::is_name(word) => {
                return refuse("a name must follow");
            }
            "define" if rest[word.len()..].starts_with('(') => {
                return refuse("a macro cannot take arguments; write a WGSL function");
            }
            "define" => self.macros.define(Define {
                name: word.into(),
                value: value.into(),
                place,
            }),
            "undef" => self.macros.undefine(word),
            "error" => return refuse(&format!("the shader refuses these defines: {rest}")),
            "pragma" if word == "once" => _ = self.done.insert(place.file.path().into()),
            "include" => {
                let path = rest.trim_end_matches(';').trim_matches(['"', '<', '>']);
                self.include(self.files.include(path, &place)?, &place, out)?;
            }
            "import" => self.import(rest.trim_end_matches(';').trim_end(), &place, out)?,
            _ => {}
        }
        Ok(())
    }

    fn import(&mut self, what: &str, place: &Place, out: &mut Text) -> Result<(), Problem> {
        let file = match what.split('"').nth(1) {
            Some(path) => self.files.include(path, place)?,
            None if what.contains("::")
                || self.files.declaring(what).is_ok_and(|it| it.is_some()) =>
            {
                self.imports
                    .push(&format!("import {{{what}}};\n"), place.clone());
                return Ok(());
            }
            None => self.files.include(&format!("{what}.wgsl"), place)?,
        };
        if !self.open.iter().any(|it| Arc::ptr_eq(it, &file)) {
            self.include(file.clone(), place, out)?;
        }
        self.done.insert(file.path().into());
        Ok(())
    }

    fn include(
        &mut self,
        file: Arc<SourceFile>,
        place: &Place,
        out: &mut Text,
    ) -> Result<(), Problem> {
        if self.done.contains(file.path()) {
            return Ok(());
        }
        // A file with an include guard may include itself once, and is then empty.
        let rounds = self.open.iter().filter(|it| Arc::ptr_eq(it, &file)).count();
        if rounds > 1 || self.open.len() > MAX_INCLUDE_DEPTH {
            let path = file.path().display();
            let message = format!(
                "{path} includes itself, or includes nest past the limit of {MAX_INCLUDE_DEPTH}; guard it with `#ifndef`"
            );
            return Err(Problem::at(place, message));
        }
        self.macros.charge(file.text().len().max(1024), place)?;
        out.append(self.expand(&file)?);
        Ok(())
    }
}

/// The name and the rest of the directive that starts `code`, if one does, and that line's length.
fn next_line(code: &str) -> (Option<(&str, &str)>, usize) {
    let mut lines = code.split_inclusive('\n');
    let mut line = lines.next().unwrap_or_default();
    let (name, _) = split_word(
        line.trim_start()
            .strip_prefix('#')
            .unwrap_or_default()
            .trim_start(),
    );
    if !DIRECTIVES.contains(&name) {
        return (None, line.len());
    }
    let (mut length, mut braces) = (line.len(), 0);
    loop {
        braces += line.matches('{').count() as isize - line.matches('}').count() as isize;
        let goes_on = line.ends_with("\\\n") || name == "import" && braces > 0;
        let Some(next) = lines.next().filter(|_| goes_on) else {
            return (
                code[..length].split_once(name).map(|it| (name, it.1)),
                length,
            );
        };
        (line, length) = (next, length + next.len());
    }
}

fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(
        text.find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(text.len()),
    );
    (word, rest.trim_start())
}
