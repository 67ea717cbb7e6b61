//! Opens a shader that lacks defines, with those that `--dim` or the tuning cache has.

use crate::loader::Loader;
use crate::{Error, Result};
use halmark_host::Source;
use halmark_manifest::Number;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

impl Loader<'_> {
    /// Opens what needs no compiler.
    pub(crate) fn open_compiled(&self, modules: &[PathBuf]) -> Result<Rc<Source>> {
        let mut preprocessing = self.request.preprocessing.clone();
        let mut opened = self.engine.open(modules, &preprocessing);
        // A pipe cannot be read again.
        while modules.iter().all(|it| it.is_file()) {
            let mut more = self.lacking_dims(&opened);
            more.retain(|it| !preprocessing.fallbacks.contains(it));
            if more.is_empty() {
                more = self.lacking_winners(&opened, modules);
                more.retain(|it| !preprocessing.fallbacks.contains(it));
            }
            if more.is_empty() {
                break;
            }
            preprocessing.fallbacks.splice(..0, more);
            opened = self.engine.open(modules, &preprocessing);
        }
        let names = self
            .call
            .define
            .iter()
            .filter_map(|it| Some(it.split('=').next()?.trim()));
        let source = opened.map_err(|error| match names.clone().find(|it| asks_for(&error, it)) {
            Some(name) => {
                let message = format!("{error}\n--define gave `{name}` no value, or this module tests that name, and so takes its value as #{{{name}}}");
                let mut advised = Error::new(error.kind(), message);
                advised.files = error.files;
                advised
            }
            None => error,
        })?;
        let files = source.wgsl_files();
        let unused =
            Vec::from_iter(names.filter(|name| !files.iter().any(|it| it.text().contains(name))));
        if !files.is_empty() && !unused.is_empty() {
            self.note_once(format!(
                "these defines have no effect, since no file mentions them: {}",
                unused.join(", ")
            ));
        }
        Ok(source)
    }

    /// The dims that the shader asks for as defines. Other dims do not become defines, since a name
    /// such as `x` would be replaced wherever it stands.
    fn lacking_dims(&self, opened: &Result<Rc<Source>>) -> Vec<String> {
        let firsts = self
            .call
            .dim
            .iter()
            .filter_map(|it| it.split(',').next()?.split_once('='));
        let lacking =
            firsts
                .map(|it| (it.0.trim(), it.1.trim()))
                .filter(|(name, _)| match opened {
                    Ok(source) => source.switches().contains(name),
                    Err(error) => asks_for(error, name),
                });
        lacking
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    }

    fn lacking_winners(&self, opened: &Result<Rc<Source>>, modules: &[PathBuf]) -> Vec<String> {
        let may_lack = opened
            .as_ref()
            .map_or_else(|it| !it.files.is_empty(), |it| !it.switches().is_empty());
        let file = self
            .call
            .cache_file()
            .ok()
            .filter(|_| self.is_tuned && may_lack);
        let cache = file.and_then(|it| it.read().ok()).unwrap_or_default();
        let winners = modules.iter().flat_map(|it| cache.winners_of(it));
        let winners = BTreeMap::from_iter(winners);
        let Ok(source) = opened else {
            let values = Vec::from_iter(
                winners
                    .iter()
                    .map(|(name, (value, suffix))| format!("{name}={value}{suffix}")),
            );
            if opened
                .as_ref()
                .is_err_and(|error| winners.keys().any(|it| asks_for(error, it)))
            {
                self.note_once(format!(
                    "the defines that are missing are taken from an earlier tuning: {}",
                    values.join(" ")
                ));
            }
            return values;
        };
        // A name that is only tested starts as off, so that it changes nothing unless its winner applies.
        let tested = winners.iter().filter(|it| source.switches().contains(it.0));
        let off = |value| {
            if matches!(value, Number::Boolean(_)) {
                "false"
            } else {
                "0"
            }
        };
        tested
            .map(|(name, &(value, suffix))| format!("{name}={}{suffix}", off(value)))
            .collect()
    }
}

fn asks_for(error: &Error, name: &str) -> bool {
    error.to_string().contains(&format!("--define={name}="))
}
