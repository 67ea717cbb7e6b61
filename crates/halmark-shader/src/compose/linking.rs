//! Joins a shader's modules with the `wesl` crate, and ties the result back to their files.

use super::attributes;
use super::directives::Expander;
use super::files::real;
use super::macros::undefined;
use crate::error::Problem;
use crate::source::{Place, SourceFile, Text};
use crate::{guard, scan};
use similar::{Algorithm, capture_diff_slices_deadline};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wesl::syntax::{GlobalDeclaration, GlobalDeclarationNode, Ident, PathOrigin};
use wesl::{CompileOptions, Diagnostic, ImportError, Mangler, ModulePath, ResolveError, Resolver};

/// The package through which a host gives values.
const CONSTANTS: &str = "constants";
/// `wesl` loads a module again for each chain of packages that leads to it.
const MAX_LOADS: usize = 1024;
/// After this, lines are matched more roughly.
const MATCHING_TIME: Duration = Duration::from_secs(2);

/// Gives `wesl` the modules, and names their declarations.
struct Linker<'a, 'b> {
    expander: RefCell<&'a mut Expander<'b>>,
    root: PathBuf,
    /// Each module's real path, and its text as `wesl` gets it.
    files: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
    paths: RefCell<HashMap<ModulePath, PathBuf>>,
    /// The module and the own name behind each name that was given out.
    names: RefCell<HashMap<String, (PathBuf, String)>>,
    failure: RefCell<Option<Problem>>,
}

/// `body` is the text of `root` after its directives.
pub(super) fn link(
    expander: &mut Expander<'_>,
    body: Text,
    root: &Arc<SourceFile>,
) -> Result<Arc<SourceFile>, Problem> {
    let (real_root, mut options) = (real(root.path()), CompileOptions::default());
    (options.keep_root, options.validate) = (true, false);
    let macros = &expander.macros;
    options.features.flags = macros
        .values()
        .keys()
        .map(|&it| (it.into(), macros.is_on(it).into()))
        .collect();
    let stem = real_root.with_extension("");
    let parts = stem
        .components()
        .filter(|it| matches!(it, Component::Normal(_)));
    let path = ModulePath::new(
        PathOrigin::Absolute,
        parts
            .map(|it| it.as_os_str().to_string_lossy().into())
            .collect(),
    );
    let linker = Linker {
        files: RefCell::new([(real_root.clone(), module(expander, body, root)?)].into()),
        paths: RefCell::new([(path.clone(), real_root.clone())].into()),
        root: real_root,
        expander: expander.into(),
        names: RefCell::default(),
        failure: RefCell::default(),
    };
    let linked = wesl::compile(&path, &linker, &linker, &options)
        .map_err(|it| linker.explain(it))?
        .syntax;

    let mut text = Text::default();
    for directive in BTreeSet::from_iter(linked.global_directives.iter().map(ToString::to_string)) {
        let word = scan::tokens(&directive)
            .nth(1)
            .map_or("", |it| &directive[it]);
        text.push(&format!("{directive}\n"), linker.mention(word));
    }
    let deadline = Instant::now() + MATCHING_TIME;
    for (place, declaration) in linker.declarations(&linked.global_declarations) {
        push_matched(&mut text, &format!("\n{declaration}\n"), &place, deadline);
    }
    Ok(text.finish(root))
}

fn module(
    expander: &mut Expander<'_>,
    body: Text,
    file: &Arc<SourceFile>,
) -> Result<Arc<SourceFile>, Problem> {
    let file = expander.finish_module(body).finish(file);
    let code = scan::blank_comments(file.text());
    guard::check_text(&file, &code)?;
    attributes::decide(&file, &code, &expander.macros)
}

fn name_of(declaration: &GlobalDeclaration) -> Option<Ident> {
    match declaration {
        GlobalDeclaration::Declaration(it) => Some(it.ident.clone()),
        GlobalDeclaration::TypeAlias(it) => Some(it.ident.clone()),
        GlobalDeclaration::Struct(it) => Some(it.ident.clone()),
        GlobalDeclaration::Function(it) => Some(it.ident.clone()),
        _ => None,
    }
}

impl Linker<'_, '_> {
    fn load(&self, path: &ModulePath) -> Result<PathBuf, Problem> {
        let package = match &path.origin {
            PathOrigin::Package(chain) => chain.rsplit('/').next(),
            _ => None,
        };
        let parts = Vec::from_iter(
            package
                .into_iter()
                .chain(path.components.iter().map(String::as_str)),
        );
        let refuse = |message: String| {
            Problem::at(&self.mention(parts.last().unwrap_or(&"package")), message)
        };
        if self.paths.borrow().len() > MAX_LOADS {
            return Err(refuse(format!(
                "imports go past the limit of {MAX_LOADS} modules; look for a cycle"
            )));
        }
        let (mut expander, name) = (self.expander.borrow_mut(), parts.join("::"));
        if parts == [CONSTANTS] && package.is_some() {
            let values = expander.macros.values().into_iter();
            let text =
                String::from_iter(values.map(|(name, value)| format!("const {name} = {value};\n")));
            self.files
                .borrow_mut()
                .insert(CONSTANTS.into(), Place::argument("--define", &text).file);
            return Ok(CONSTANTS.into());
        }
        let found = match expander.files.module(package, &path.components) {
            None => expander.files.declaring(&name).map_err(refuse)?,
            found => found,
        };
        let missing = || {
            refuse(format!(
                "cannot find the module `{name}`; name the folder that holds it, or its package, with --include_path"
            ))
        };
        let found = found.ok_or_else(missing)?;
        let key = real(&found);
        if !self.files.borrow().contains_key(&key) {
            let file = expander
                .files
                .read(&found)
                .map_err(|it| refuse(it.to_string()))?;
            let body = expander.expand(&file)?;
            let file = module(&mut expander, body, &file)?;
            self.files.borrow_mut().insert(key.clone(), file);
        }
        Ok(key)
    }

    /// The first place where `word` is written, for a mistake that comes with none.
    fn mention(&self, word: &str) -> Place {
        let files = self.files.borrow();
        let find = |file: &Arc<SourceFile>| {
            let code = scan::blank_comments(file.text());
            scan::tokens(&code)
                .find(|it| code[it.clone()] == *word)
                .map(|it| file.place(it))
        };
        let root = &files[&self.root];
        [root]
            .into_iter()
            .chain(files.values())
            .find_map(find)
            .unwrap_or_else(|| root.place(0..0))
    }

    fn explain(&self, error: wesl::Error) -> Problem {
        if let Some(problem) = self.failure.take() {
            return problem;
        }
        let Diagnostic { error, detail } = Diagnostic::from(error);
        let paths = self.paths.borrow();
        let file = detail
            .module_path
            .and_then(|it| paths.get(&it))
            .unwrap_or(&self.root);
        let place = self.files.borrow()[file].place(detail.span.map_or(0..0, |it| it.range()));
        match *error {
            wesl::Error::ParseError(error) => Problem::syntax(&place, &error.error.to_string()),
            wesl::Error::ImportError(ImportError::MissingDecl(module, name)) => {
                let message = match paths.get(&module).unwrap_or(file) {
                    path if path == Path::new(CONSTANTS) => undefined(&name),
                    path => format!(
                        "{} declares no `{name}`; if that is behind a condition, switch it on with --define",
                        path.display()
                    ),
                };
                Problem::at(&self.mention(&name), message)
            }
            error => Problem::syntax(&place, &error.to_string()),
        }
    }

    /// Each once, in an order that is the same in every run. An imported one gets its own name back
    /// if nothing else has it.
    fn declarations<'d>(
        &self,
        all: &'d [GlobalDeclarationNode],
    ) -> Vec<(Place, &'d GlobalDeclaration)> {
        let (files, names) = (self.files.borrow(), self.names.borrow());
        let (mut taken, mut sorted) = (HashSet::new(), BTreeMap::new());
        let mut copies = HashMap::<String, Vec<Ident>>::new();
        for declaration in all {
            let (text, mut previous) = (declaration.to_string(), "");
            for word in scan::tokens(&text).map(|it| &text[it]) {
                taken.extend(
                    (std::mem::replace(&mut previous, word) != ".").then(|| word.to_owned()),
                );
            }
            let (file, span, name) = match name_of(declaration) {
                Some(ident) => {
                    let name = ident.name().clone();
                    copies.entry(name.clone()).or_default().push(ident);
                    (
                        names.get(&name).map_or(&self.root, |it| &it.0),
                        declaration.span().range(),
                        name,
                    )
                }
                None => (&self.root, 0..0, text),
            };
            sorted.insert(
                (*file != self.root, file, span.start, name),
                (files[file].place(span), declaration.node()),
            );
        }
        for (.., name) in sorted.keys() {
            if let Some((_, own)) = names.get(name).filter(|it| taken.insert(it.1.clone())) {
                copies
                    .remove(name)
                    .into_iter()
                    .flatten()
                    .for_each(|mut it| it.rename(own.clone()));
            }
        }
        sorted.into_values().collect()
    }
}

impl Resolver for Linker<'_, '_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let known = self.paths.borrow().get(path).cloned();
        let key = known
            .map_or_else(|| self.load(path), Ok)
            .map_err(|problem| {
                self.failure.replace(Some(problem));
                ResolveError::ModuleNotFound(path.clone(), String::new())
            })?;
        let text = self.files.borrow()[&key].text().to_owned();
        self.paths.borrow_mut().insert(path.clone(), key);
        Ok(text.into())
    }
}

impl Mangler for Linker<'_, '_> {
    /// By its file, so that the copies of a module agree.
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        let file = self.paths.borrow()[path].clone();
        if file == self.root {
            return item.into();
        }
        let name = format!(
            "{item}__{}",
            self.files.borrow().range(..file.clone()).count()
        );
        self.names
            .borrow_mut()
            .insert(name.clone(), (file, item.into()));
        name
    }
}

/// Adds a declaration as `wesl` printed it, with each word tied to its like in `written`.
fn push_matched(text: &mut Text, printed: &str, written: &Place, deadline: Instant) {
    let code = scan::blank_comments(written.text());
    let [old, new] = [&*code, printed].map(|it| Vec::from_iter(scan::tokens(it)));
    let [old_words, new_words] = [(&*code, &old), (printed, &new)]
        .map(|(it, spans)| Vec::from_iter(spans.iter().map(|span| &it[span.clone()])));
    let mut done = 0;
    for change in
        capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, Some(deadline))
    {
        for (step, span) in new[change.new_range()].iter().enumerate() {
            let like = change.old_range();
            let like = old
                .get((like.start + step).min(like.end.saturating_sub(1)))
                .cloned()
                .unwrap_or_default();
            let [start, end] = [like.start, like.end].map(|it| written.span.start + it);
            text.push(&printed[done..span.start], written.file.place(start..start));
            text.push(&printed[span.clone()], written.file.place(start..end));
            done = span.end;
        }
    }
    text.push(&printed[done..], written.clone());
}
