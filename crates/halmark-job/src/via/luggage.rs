//! The files that a job reads and writes, under names that hold on both sides.

use super::mirror::{Mirror, without_member};
use super::wire::Visit;
use crate::loader::Loader;
use crate::model::Prebuilt;
use crate::{Call, Engine, Job, Result};
use halmark_compile::is_model;
use halmark_file::OutputFile;
use halmark_tune::cache::{Cache, CacheFile};
use serde_json::Value;
use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// The name under which the tuning cache travels if the job names none.
pub(crate) const DEFAULT_CACHE: &str = ".halmark-tuning.json";

/// The fields of any job that name what it reads, those that may do so after a sign, and those that
/// name what it writes.
const READ: [&str; 8] = [
    "module",
    "baseline",
    "candidate",
    "prelude",
    "include_path",
    "executable_plugin",
    "reference",
    "modules",
];
const VALUES: [&str; 5] = [
    "input",
    "setup_input",
    "bind",
    "expected_output",
    "parameters",
];
const WRITTEN: [&str; 6] = [
    "report",
    "trace",
    "benchmark_out",
    "device_replay_output",
    "output_module",
    "output_defines",
];

pub(super) struct Luggage {
    mirror: Mirror,
    builds: Vec<Prebuilt>,
    outputs: BTreeMap<String, OutputFile>,
    /// Each with its records as the other side last had them.
    caches: BTreeMap<String, (CacheFile, Cache)>,
    copies: Vec<tempfile::TempPath>,
}

impl Luggage {
    /// Compiles the job's models too.
    pub(super) fn pack(engine: &Engine<'_>, job: &Job, look: Value) -> Result<(Self, Visit)> {
        let (builds, outputs, caches, copies) = Default::default();
        let mut luggage = Self {
            mirror: Mirror::new()?,
            builds,
            outputs,
            caches,
            copies,
        };
        let mut stored = serde_json::from_str(&job.to_json()?).expect("a job is JSON");
        luggage.rename("", &mut stored)?;
        let mut job = Job::read(stored.to_string().as_bytes())?;
        if luggage.add_programs(engine, &job)? {
            job.settings()
                .into_iter()
                .try_for_each(|(call, _)| luggage.add_cache(call))?;
        }
        let visit = Visit {
            job: serde_json::from_str(&job.to_json()?).expect("a job is JSON"),
            look,
            builds: std::mem::take(&mut luggage.builds),
            tree: std::mem::take(&mut luggage.mirror.tree),
            outputs: luggage.outputs.keys().cloned().collect(),
            caches: luggage.caches.keys().cloned().collect(),
        };
        Ok((luggage, visit))
    }

    pub(super) fn file(&self, hash: &str) -> Option<&PathBuf> {
        self.mirror.files.get(hash)
    }

    /// Takes a file that came back, if the job names it as one that it writes.
    pub(super) fn unpack(&mut self, name: &str, mut contents: File) -> Result<()> {
        if let Some(output) = self.outputs.remove(name) {
            output.write(|out| io::copy(&mut contents, out).map(drop))?;
        } else if let Some((file, before)) = self.caches.get_mut(name) {
            let mut copy = tempfile::NamedTempFile::new()?;
            io::copy(&mut contents, &mut copy)?;
            let now = CacheFile::new(copy.path()).read()?;
            // Others may have changed other records since ours were sent.
            file.update(|cache| {
                for record in now.records().filter(|it| before.get(it.key()) != Some(it)) {
                    cache
                        .entry(record.key(), record.labels())
                        .clone_from(record);
                }
                Ok(())
            })?;
            *before = now;
        }
        Ok(())
    }

    fn rename(&mut self, field: &str, value: &mut Value) -> Result<()> {
        match value {
            Value::Object(fields) => fields
                .iter_mut()
                .try_for_each(|(field, it)| self.rename(field, it)),
            Value::Array(items) => items.iter_mut().try_for_each(|it| self.rename(field, it)),
            Value::String(text) if !text.is_empty() => {
                self.renamed(field, text).map(|it| *text = it)
            }
            _ => Ok(()),
        }
    }

    fn renamed(&mut self, field: &str, text: &str) -> Result<String> {
        Ok(match field {
            _ if WRITTEN.contains(&field) => self.add_output(text.as_ref())?,
            "overlay" => {
                crate::explain::overlays(text.as_ref())
                    .iter()
                    .try_for_each(|it| self.add_output(it).map(drop))?;
                self.mirror.place(text.as_ref()).1
            }
            "output" => match text.split_at_checked(1) {
                Some((sign @ ("@" | "+"), path)) => {
                    if sign == "+" && Path::new(path).is_file() {
                        self.mirror.add(path.as_ref())?;
                    }
                    format!("{sign}{}", self.add_output(path.as_ref())?)
                }
                _ => text.into(),
            },
            _ if READ.contains(&field)
                && (is_model(text.as_ref()) || text.starts_with("builtin:")) =>
            {
                text.into()
            }
            _ if READ.contains(&field) => self.mirror.add(text.as_ref())?,
            _ if VALUES.contains(&field) => {
                let signs: &[char] = if field == "parameters" {
                    &['=']
                } else {
                    &['@', '+', '*']
                };
                let starts = text.match_indices(signs).map(|it| it.0 + 1);
                let mut starts = (field == "parameters")
                    .then_some(0)
                    .into_iter()
                    .chain(starts);
                let Some(start) =
                    starts.find(|&it| Path::new(without_member(&text[it..])).exists())
                else {
                    return Ok(text.into());
                };
                let path = without_member(&text[start..]);
                if field == "parameters" && path.to_lowercase().ends_with(".json") {
                    self.mirror.add_texts(vec![path.into()], &[])?;
                }
                [
                    &text[..start],
                    &self.mirror.add(path.as_ref())?,
                    &text[start + path.len()..],
                ]
                .concat()
            }
            _ => text.into(),
        })
    }

    /// Adds what the job's modules are compiled to, or include. `true` if any is WGSL.
    fn add_programs(&mut self, engine: &Engine<'_>, job: &Job) -> Result<bool> {
        let (quiet, mut has_wgsl) = (engine.quiet(), false);
        for (modules, call, devices) in job.programs() {
            if modules.iter().any(|it| is_model(it)) {
                let mut loader = Loader::new(engine, call, devices)?;
                let source = loader.open(modules)?;
                // A comparison may fall back on the plain builds.
                if matches!(job, Job::Compare(_))
                    && source.model().is_some_and(|it| it.tuning.is_some())
                {
                    loader.is_tuned = false;
                    loader.open(modules)?;
                }
                for mut build in std::mem::take(&mut loader.builds) {
                    for module in build.modules() {
                        *module = self.mirror.add(module)?.into();
                    }
                    self.builds.push(build);
                }
                continue;
            }
            let mut loader = Loader::new(&quiet, call, devices)?;
            if let Job::Tune(job) = job {
                loader.request.preprocessing.fallbacks = job.first_candidates();
            }
            // The other side tells of any mistake, and may know a define that is missing here.
            let files = match loader.open_compiled(modules) {
                Ok(source) => {
                    Vec::from_iter(source.wgsl_files().iter().map(|it| it.path().to_owned()))
                }
                Err(error) => error.files,
            };
            // A manifest comes first, and names the folders in which its shaders' includes are.
            let files = Vec::from_iter(files.into_iter().rev().filter(|it| it.is_file()));
            has_wgsl |= !files.is_empty();
            self.mirror.add_texts(files, &call.include_path)?;
        }
        Ok(has_wgsl)
    }

    fn add_cache(&mut self, call: &mut Call) -> Result<()> {
        if call.tuning == Some(false) {
            return Ok(());
        }
        let file = call.cache_file()?;
        let (name, said) = self.mirror.place(
            call.tuning_cache
                .as_deref()
                .unwrap_or(DEFAULT_CACHE.as_ref()),
        );
        let records = file.read()?;
        if file.path().is_file() {
            // The file may be replaced at any time, so a copy of it travels.
            let copy = tempfile::NamedTempFile::new()?.into_temp_path();
            fs::copy(file.path(), &copy)?;
            self.mirror.add_as(name.clone(), &copy)?;
            self.copies.push(copy);
        }
        call.tuning_cache = Some(said.into());
        self.caches.insert(name, (file, records));
        Ok(())
    }

    fn add_output(&mut self, path: &Path) -> Result<String> {
        let (name, said) = self.mirror.place(path);
        if let Entry::Vacant(place) = self.outputs.entry(name) {
            place.insert(OutputFile::open(path)?);
        }
        Ok(said)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// The JSON pointers of the fields that hold no others.
    fn leaves(value: &Value, pointer: String) -> Vec<String> {
        match value.as_object() {
            Some(fields) => Vec::from_iter(
                fields
                    .iter()
                    .flat_map(|(name, it)| leaves(it, format!("{pointer}/{name}"))),
            ),
            None => vec![pointer],
        }
    }

    #[test]
    fn every_field_that_is_a_path_travels_or_is_meant_to_stay() {
        let by_hand = ["overlay", "tuning_cache"];
        let staying = ["iree_compile", "module_cache"];
        let known = [&READ[..], &WRITTEN, &by_hand, &staying].concat();
        let jobs = [
            Job::Benchmark(Default::default()),
            Job::Run(Default::default()),
            Job::Compare(Default::default()),
            Job::Tune(Default::default()),
            Job::Explain(Default::default()),
        ];
        for job in jobs {
            let stored: Value = serde_json::from_str(&job.to_json().unwrap()).unwrap();
            // serde's refusal of a number tells what the field takes.
            let takes_a_path = |pointer: &String| {
                [json!(0), json!([0])].into_iter().any(|number| {
                    let mut changed = stored.clone();
                    *changed.pointer_mut(pointer).unwrap() = number;
                    Job::read(changed.to_string().as_bytes())
                        .is_err_and(|it| it.to_string().contains("path string"))
                })
            };
            let paths = Vec::from_iter(
                leaves(&stored, String::new())
                    .into_iter()
                    .filter(takes_a_path),
            );
            assert!(paths.contains(&"/call/prelude".into()), "{paths:?}");
            for path in paths {
                assert!(known.contains(&path.rsplit('/').next().unwrap()), "{path}");
            }
        }
    }
}
