//! Makes one WGSL text of a shader's files, as its host program would.
//!
//! ```text
//! preludes, file ─ directives ─► text ─ only if it has modules or `@if` ─ linking ─► WGSL
//! ```

mod attributes;
mod directives;
mod files;
mod linking;
mod macros;

use crate::error::Problem;
use crate::source::{Place, SourceFile, Text};
use crate::{guard, scan};
use directives::Expander;
use files::Files;
use macros::Macros;
use std::path::PathBuf;
use std::sync::Arc;

/// What a shader's host program supplies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Preprocessing {
    /// Each as `NAME` or `NAME=VALUE`. A later one beats an earlier one, and all beat `#define`.
    pub defines: Vec<String>,
    /// Defines in the same form, each used only if no file declares or defines its name.
    pub fallbacks: Vec<String>,
    /// Where includes and imports are looked for, beside the file's own folder.
    pub include_paths: Vec<PathBuf>,
    /// Files whose text goes in front.
    pub preludes: Vec<PathBuf>,
}

/// A shader's files and defines. It keeps what it has read, so an edit changes no later variant.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    root: Arc<SourceFile>,
    preludes: Vec<Arc<SourceFile>>,
    files: Arc<Files>,
    pub(crate) defines: Vec<Define>,
}

/// A name and its value, which is empty for a switch.
#[derive(Clone, Debug)]
pub(crate) struct Define {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) place: Place,
}

/// What a [`Recipe`] gives.
#[derive(Debug)]
pub(crate) struct Composed {
    pub(crate) file: Arc<SourceFile>,
    /// The host's defines that made a difference, and those that the files set once.
    pub(crate) defines: Vec<Define>,
    /// The names that conditions test, and that nothing defines, in the order of the files.
    pub(crate) switches: Vec<String>,
    /// The shader's own file is first.
    pub(crate) files: Vec<Arc<SourceFile>>,
}

impl Define {
    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        let place = Place::argument("--define", text);
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        if !crate::Expression::is_name(name.trim()) {
            return Err(Problem::at(
                &place,
                "expected NAME or NAME=VALUE, as in WG_SIZE=64",
            ));
        }
        let (name, value) = (name.trim().into(), value.trim().into());
        Ok(Self { name, value, place })
    }
}

impl Recipe {
    /// The recipe, with the fallbacks that are needed, and what it gives.
    pub(crate) fn new(
        root: &Arc<SourceFile>,
        given: &Preprocessing,
    ) -> Result<(Self, Composed), Problem> {
        let parse = |texts: &[String]| Result::from_iter(texts.iter().map(|it| Define::parse(it)));
        let (mut fallbacks, defines): (Vec<_>, Vec<_>) =
            (parse(&given.fallbacks)?, parse(&given.defines)?);
        let files = Files::new(root, &given.include_paths)?;
        let read = |path: &PathBuf| {
            files
                .read(path)
                .map_err(|it| Problem::new(format!("--prelude: {it}")))
        };
        let mut recipe = Self {
            root: root.clone(),
            preludes: given.preludes.iter().map(read).collect::<Result<_, _>>()?,
            files: Arc::new(files),
            defines: Vec::new(),
        };
        // Composing reads more files, which may declare a fallback's name. So compose again until no
        // further fallback is dropped.
        let mut composed = None;
        loop {
            let count = fallbacks.len();
            for file in recipe.files.all().iter().filter(|_| count > 0) {
                let code = scan::blank_comments(file.text());
                fallbacks.retain(|it: &Define| !scan::sets(&code, &it.name));
            }
            if let Some(composed) = composed.filter(|_| fallbacks.len() == count) {
                return Result::map(composed, |it| (recipe, it));
            }
            recipe.defines = [&fallbacks[..], &defines].concat();
            composed = Some(recipe.compose());
        }
    }

    pub(crate) fn compose(&self) -> Result<Composed, Problem> {
        guard::on_large_stack(&self.root, || {
            let mut expander = Expander::new(&self.files, Macros::new(&self.defines), &self.root);
            let mut front = Text::default();
            for prelude in &self.preludes {
                front.append(expander.expand(prelude)?);
            }
            let mut body = expander.expand(&self.root)?;
            let has_modules = expander.has_imports() || scan::is_wesl(body.as_str());
            // Imports and `enable` must come first, and the order of declarations does not matter.
            if !self.preludes.is_empty() && (has_modules || enables(&body) && !enables(&front)) {
                let end = self.root.text().len();
                body.push("\n", self.root.place(end..end));
                body.append(std::mem::take(&mut front));
            }
            front.append(body);
            let file = match has_modules {
                true => linking::link(&mut expander, front, &self.root)?,
                false => front.finish(&self.root),
            };
            let files = self.files.all();
            let switches = Vec::from_iter(files.iter().flat_map(|it| scan::switches(it.text())));
            Ok(expander.macros.conclude(file, switches, files))
        })
    }
}

/// Whether `text` starts with one of WGSL's own directives.
fn enables(text: &Text) -> bool {
    let code = scan::blank_comments(text.as_str());
    scan::tokens(&code)
        .next()
        .is_some_and(|it| matches!(&code[it], "enable" | "requires" | "diagnostic"))
}
