//! The paths by which a user reaches items. rustdoc gives only those where they are defined.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use rustdoc_types::{Crate, Id, Impl, Item, ItemEnum, ItemKind};

/// What identifies an item across crates.
type Definition<'a> = (&'a [String], ItemKind);

/// An item under one of its public paths.
pub(super) struct Export<'a> {
    pub(super) path: String,
    /// The crate that defines the item.
    pub(super) library: &'a Crate,
    pub(super) item: &'a Item,
}

pub(super) struct Names<'a> {
    pub(super) exports: Vec<Export<'a>>,
    defined: HashMap<Definition<'a>, (&'a Crate, &'a Item)>,
    public: HashMap<Definition<'a>, String>,
}

impl<'a> Names<'a> {
    pub(super) fn new(crates: &'a [Crate]) -> Result<Self> {
        let defined = crates.iter().flat_map(|library| {
            let own = library.index.values().filter(|item| item.crate_id == 0);
            own.filter_map(move |item| Some((definition(library, item.id)?, (library, item))))
        });
        let mut names = Self {
            exports: Vec::new(),
            defined: defined.collect(),
            public: HashMap::new(),
        };
        for library in crates {
            names.export(name(library).into(), library, &library.index[&library.root])?;
        }
        // An item with several paths goes by the shortest in its own crate.
        names.exports.sort_by_cached_key(|export| {
            let is_own = export.path.split("::").next() == Some(name(export.library));
            (!is_own, export.path.len(), export.path.clone())
        });
        for export in &names.exports {
            let key = definition(export.library, export.item.id)
                .with_context(|| format!("rustdoc gives no path for {}", export.path))?;
            names.public.entry(key).or_insert(export.path.clone());
        }
        Ok(names)
    }

    fn export(&mut self, path: String, library: &'a Crate, item: &'a Item) -> Result<()> {
        if let ItemEnum::Module(module) = &item.inner {
            for member in module.items.iter().map(|id| &library.index[id]) {
                let (name, (home, member)) = match (&member.inner, &member.name) {
                    (ItemEnum::Use(import), _) => {
                        let found = (import.id.filter(|_| !import.is_glob))
                            .and_then(|id| self.defined.get(&definition(library, id)?));
                        let found = found.with_context(|| {
                            format!("cannot express `pub use {}` in {path}", import.source)
                        })?;
                        (&import.name, *found)
                    }
                    (_, Some(name)) => (name, (library, member)),
                    (_, None) => bail!("cannot express an item without a name in {path}"),
                };
                self.export(format!("{path}::{name}"), home, member)?;
            }
        }
        self.exports.push(Export {
            path,
            library,
            item,
        });
        Ok(())
    }

    /// The path of what `library` calls `id`, unless users cannot name it.
    pub(super) fn path(&self, library: &Crate, id: Id) -> Option<String> {
        let key = definition(library, id)?;
        if let Some(path) = self.public.get(&key) {
            return Some(path.clone());
        }
        let is_ours = library.paths[&id].crate_id == 0 || self.defined.contains_key(&key);
        (!is_ours).then(|| foreign_path(key.0))
    }
}

/// A crate's `impl` blocks and auto traits, without the copies that blanket `impl`s leave on types.
pub(super) fn impls(library: &Crate) -> impl Iterator<Item = &Impl> {
    (library.index.values()).filter_map(|item| match &item.inner {
        ItemEnum::Impl(block) if item.crate_id == 0 && block.blanket_impl.is_none() => Some(block),
        _ => None,
    })
}

fn name(library: &Crate) -> &str {
    &library.paths[&library.root].path[0]
}

fn definition(library: &Crate, id: Id) -> Option<Definition<'_>> {
    (library.paths.get(&id)).map(|summary| (&summary.path[..], summary.kind))
}

/// Where other crates put their items by custom. A wrong guess does not compile.
fn foreign_path(definition: &[String]) -> String {
    const PRELUDE: &str = "AsRef Box Clone Copy Default Eq ExactSizeIterator Fn FnMut FnOnce From \
        Into IntoIterator Iterator Option Ord PartialEq PartialOrd Result Send Sized String Sync \
        TryFrom Unpin Vec";
    let segments = Vec::from_iter(definition.iter().map(String::as_str));
    match segments[..] {
        ["std" | "core" | "alloc", ref modules @ .., name] => match modules {
            [module @ ("io" | "fmt"), ..] => format!("std::{module}::{name}"),
            _ if PRELUDE.split(' ').any(|known| known == name) => name.into(),
            ["sync", module @ ("atomic" | "mpsc"), ..] => format!("std::sync::{module}::{name}"),
            [module, ..] => format!("std::{module}::{name}"),
            [] => format!("std::{name}"),
        },
        ["serde_core", .., name] => format!("serde::{name}"),
        [package, .., name] => format!("{package}::{name}"),
        _ => segments.concat(),
    }
}
