//! The names that are defined, and their values put into code and conditions.

use super::{Composed, Define};
use crate::error::Problem;
use crate::source::{Place, SourceFile, Text};
use crate::{Expression, scan};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// The opening and closing marks that host programs put around a name to replace. An opening mark
/// is listed before any shorter one that it starts with.
const PLACEHOLDERS: [(&str, &str); 6] = [
    ("##", "##"),
    ("#{", "}"),
    ("{{", "}}"),
    ("${", "}"),
    ("{", "}"),
    ("#", ""),
];
const MAX_DEPTH: usize = 64;
/// The bytes that all includes and macros of a shader may add, each counting as at least 16.
const MAX_ADDED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Macros {
    given: BTreeMap<String, Define>,
    own: BTreeMap<String, Define>,
    /// Whether each name that a file defines has had only one value.
    is_constant: BTreeMap<String, bool>,
    used: BTreeSet<String>,
    added_bytes: usize,
}

impl Macros {
    pub(super) fn new(given: &[Define]) -> Self {
        Self {
            given: given
                .iter()
                .map(|it| (it.name.clone(), it.clone()))
                .collect(),
            ..Self::default()
        }
    }

    pub(super) fn define(&mut self, define: Define) {
        let is_same = self
            .own
            .get(&define.name)
            .is_some_and(|it| it.value == define.value);
        (self.is_constant.entry(define.name.clone()))
            .and_modify(|it| *it &= is_same)
            .or_insert(true);
        self.own.insert(define.name.clone(), define);
    }

    pub(super) fn undefine(&mut self, name: &str) {
        self.own.remove(name);
        self.given.remove(name);
    }

    /// Each name with its value as WGSL.
    pub(super) fn values(&self) -> BTreeMap<&str, &str> {
        let all = self.own.values().chain(self.given.values());
        all.map(|it| {
            (
                &*it.name,
                if it.value.is_empty() {
                    "true"
                } else {
                    &*it.value
                },
            )
        })
        .collect()
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        self.get(name).is_some_and(|it| it.value != "false")
    }

    /// Whether `@if` takes it for true.
    pub(super) fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|it| {
            it.value != "false" && it.value.trim_end_matches(['u', 'i', 'f']).parse() != Ok(0.0)
        })
    }

    fn get(&self, name: &str) -> Option<&Define> {
        self.given.get(name).or_else(|| self.own.get(name))
    }

    pub(super) fn charge(&mut self, bytes: usize, place: &Place) -> Result<(), Problem> {
        self.added_bytes += bytes.max(16);
        if self.added_bytes <= MAX_ADDED_BYTES {
            return Ok(());
        }
        let limit = MAX_ADDED_BYTES >> 20;
        Err(Problem::at(
            place,
            format!(
                "includes and macros expand past the limit of {limit} MiB; look for one that repeats another many times"
            ),
        ))
    }

    /// Adds the value of `name` to `out`, with the macros in it expanded but for those in `open`.
    fn expand(
        &mut self,
        name: &str,
        place: &Place,
        open: &mut Vec<String>,
        out: &mut String,
    ) -> Result<(), Problem> {
        let is_switch = self.given.get(name).is_some_and(|it| it.value.is_empty());
        let Some(Define { value, .. }) =
            (self.get(name).cloned()).filter(|_| !is_switch && !open.iter().any(|it| it == name))
        else {
            *out += name;
            return Ok(());
        };
        if open.len() == MAX_DEPTH {
            return Err(Problem::at(
                place,
                format!("macros nest past the limit of {MAX_DEPTH} levels"),
            ));
        }
        self.charge(value.len(), place)?;
        self.used.insert(name.into());
        open.push(name.into());
        let mut done = 0;
        for token in scan::tokens(&value) {
            *out += &value[std::mem::replace(&mut done, token.end)..token.start];
            self.expand(&value[token], place, open, out)?;
        }
        open.pop();
        Ok(())
    }

    /// The names that no define's value replaces in a module: those that it declares, imports,
    /// reaches through `::` or tests in a condition.
    pub(super) fn kept_in_module(&self, code: &str) -> BTreeSet<String> {
        let (mut is_import, mut previous) = (false, "");
        let imported = scan::tokens(code).map(|it| &code[it]).filter(|&word| {
            let is_directive = std::mem::replace(&mut previous, word) == "#";
            is_import = word != ";" && (is_import || word == "import" && !is_directive);
            is_import
        });
        let imported = imported.map(String::from);
        let given = self
            .given
            .keys()
            .filter(|it| scan::declares(code, it) || scan::follows(code, "::", it));
        given
            .cloned()
            .chain(imported)
            .chain(scan::switches(code))
            .collect()
    }

    /// Copies a `line` of `code` to `out` as `shown` has it, with the values of its placeholders, and
    /// of its plain names but for those that are `kept`.
    pub(super) fn substitute(
        &mut self,
        file: &Arc<SourceFile>,
        [code, shown]: [&str; 2],
        line: Range<usize>,
        kept: &BTreeSet<String>,
        out: &mut Text,
    ) -> Result<(), Problem> {
        let (mut done, mut previous) = (line.start, "");
        for token in scan::tokens(&code[line.clone()]) {
            let (start, word) = (line.start + token.start, &code[line.clone()][token]);
            let before = std::mem::replace(&mut previous, word);
            // After anything else, a lone brace opens a block or a list of imports.
            let may_mark = start >= done
                && (matches!(word, "#" | "$")
                    || word == "{"
                        && (matches!(before, "<" | "(" | "," | "=")
                            || code[start..].starts_with("{{")));
            let marked = may_mark
                .then(|| placeholder(&code[start..line.end]))
                .flatten();
            let (name, length) = match marked {
                Some(marked) => marked,
                None if start >= done && self.get(word).is_some() && !kept.contains(word) => {
                    (word, word.len())
                }
                None => continue,
            };
            let (place, mut value) = (file.place(start..start + length), String::new());
            match self.get(name) {
                None => return Err(Problem::at(&place, undefined(name))),
                Some(it) if marked.is_some() && it.value.is_empty() => {
                    self.used.insert(name.into());
                    value += "true";
                }
                Some(_) => self.expand(name, &place, &mut Vec::new(), &mut value)?,
            }
            if matches!(before, "const" | "override") && !Expression::is_name(&value) {
                let message = format!(
                    "`{name}` is declared here, so it cannot be a define too; set it with --override"
                );
                return Err(Problem::at(&place, message));
            }
            // Two signs in a row would be another operator.
            if value.starts_with(['-', '+']) && matches!(before, "-" | "+") {
                value.insert(0, ' ');
            }
            out.push(&shown[done..start], file.place(done..start));
            out.push(&value, place);
            done = start + length;
        }
        out.push(&shown[done..line.end], file.place(done..line.end));
        Ok(())
    }

    /// Whether the `condition` of an `#if` holds. An unknown name is 0, unless it `is_strict`.
    pub(super) fn holds(
        &mut self,
        condition: &str,
        place: &Place,
        is_strict: bool,
    ) -> Result<bool, Problem> {
        let (mut text, mut done, mut asks) = (String::new(), 0, false);
        for token in scan::tokens(condition) {
            text += &condition[std::mem::replace(&mut done, token.end)..token.start];
            match &condition[token] {
                "defined" => asks = true,
                name if Expression::is_name(name) && std::mem::take(&mut asks) => {
                    text += if self.is_defined(name) { "1" } else { "0" };
                }
                name if self.get(name).is_some_and(|it| it.value.is_empty()) => text += "1",
                name => self.expand(name, place, &mut Vec::new(), &mut text)?,
            }
        }
        let expression = Expression::parse_wgsl(&text, place)?;
        let is_written = |name: &str| scan::tokens(condition).any(|it| condition[it] == *name);
        let compares = condition.contains("==") || condition.contains("!=");
        let value = |(name, place): (&str, Place)| match is_strict {
            true => Err(Problem::at(&place, undefined(name))),
            false
                if compares
                    && (!is_written(name) || self.given.values().any(|it| it.value == name)) =>
            {
                Err(Problem::at(
                    &place,
                    format!(
                        "`#if` compares numbers, and would take the word `{name}` for 0; test a switch with `#ifdef`"
                    ),
                ))
            }
            false => Ok(0),
        };
        let values: Vec<_> = expression.names().map(value).collect::<Result<_, _>>()?;
        Ok(expression.evaluate(&values)? != 0)
    }

    pub(super) fn conclude(
        mut self,
        file: Arc<SourceFile>,
        mut switches: Vec<String>,
        files: Vec<Arc<SourceFile>>,
    ) -> Composed {
        self.own
            .retain(|name, it| self.is_constant[name] && !it.value.is_empty());
        self.own.extend(self.given.clone());
        self.used.extend(switches.iter().cloned());
        self.own.retain(|name, _| self.used.contains(name));
        let mut seen =
            BTreeSet::from_iter(self.is_constant.into_keys().chain(self.given.into_keys()));
        switches.retain(|it| seen.insert(it.clone()));
        let defines = self.own.into_values().collect();
        Composed {
            file,
            defines,
            switches,
            files,
        }
    }
}

pub(super) fn undefined(name: &str) -> String {
    format!("nothing defines `{name}`; give the host program's value with --define={name}=VALUE")
}

/// The name in the placeholder that starts `text`, and the placeholder's length.
fn placeholder(text: &str) -> Option<(&str, usize)> {
    PLACEHOLDERS.into_iter().find_map(|(open, close)| {
        let spaces: &[char] = if close.is_empty() { &[] } else { &[' '] };
        let inside = text.strip_prefix(open)?.trim_start_matches(spaces);
        let name = &inside[..scan::tokens(inside).next()?.end];
        let rest = inside[name.len()..]
            .trim_start_matches(spaces)
            .strip_prefix(close)?;
        Expression::is_name(name).then_some((name, text.len() - rest.len()))
    })
}
