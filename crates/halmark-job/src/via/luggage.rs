//! The files that a job reads and writes, under names that hold on both sides.

use super::wire::{self, Visit};
use crate::loader::Loader;
use crate::{Call, Engine, Error, Job, Result};
use halmark_compile::is_model;
use halmark_file::OutputFile;
use halmark_text::inert;
use halmark_tune::cache::{Cache, CacheFile};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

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

#[derive(Default)]
pub(super) struct Luggage {
    visit: Visit,
    here: PathBuf,
    /// By their hashes.
    files: BTreeMap<String, PathBuf>,
    outputs: BTreeMap<String, OutputFile>,
    /// Each with its records as the other side last had them.
    caches: BTreeMap<String, (CacheFile, Cache)>,
    copies: Vec<tempfile::TempPath>,
}

impl Luggage {
    /// Compiles the job's models too.
    pub(super) fn pack(engine: &Engine<'_>, job: &Job, look: Value) -> Result<(Self, Visit)> {
        let mut luggage = Self {
            here: std::env::current_dir()?,
            ..Self::default()
        };
        let mut stored = serde_json::from_str(&job.to_json()?).expect("a job is JSON");
        luggage.rename("", &mut stored)?;
        let mut job = Job::read(stored.to_string().as_bytes())?;
        if luggage.add_programs(engine, &job)? {
            job.calls()
                .into_iter()
                .try_for_each(|it| luggage.add_cache(it))?;
        }
        let mut visit = std::mem::take(&mut luggage.visit);
        visit.job = serde_json::from_str(&job.to_json()?).expect("a job is JSON");
        visit.folder = Vec::from_iter(parts(&luggage.here)).join("/").into();
        visit.look = look;
        Ok((luggage, visit))
    }

    pub(super) fn file(&self, hash: &str) -> Option<&PathBuf> {
        self.files.get(hash)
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
                self.name(text.as_ref())
            }
            "output" => match text.split_at_checked(1) {
                Some((sign @ ("@" | "+"), path)) => {
                    if sign == "+" && Path::new(path).is_file() {
                        self.add(path.as_ref())?;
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
            _ if READ.contains(&field) => self.add(text.as_ref())?,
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
                    self.add_with_quoted(path.into())?;
                }
                [
                    &text[..start],
                    &self.add(path.as_ref())?,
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
                        *module = self.add(module)?.into();
                    }
                    self.visit.builds.push(build);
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
            for file in files.into_iter().filter(|it| it.is_file()) {
                self.add_with_quoted(file)?;
                has_wgsl = true;
            }
        }
        Ok(has_wgsl)
    }

    /// Adds a text, and each file that it has in quotes. That finds a manifest's data, an index's
    /// shards, and the includes that only some defines reach.
    fn add_with_quoted(&mut self, path: PathBuf) -> Result<()> {
        let (mut pending, mut seen) = (vec![path], Vec::new());
        while let Some(path) = pending.pop() {
            let name = self.add(&path)?;
            let is_text = seen.is_empty()
                || path.extension().is_some_and(|it| {
                    ["wgsl", "wesl", "tmpl", "inc", "h"]
                        .iter()
                        .any(|kind| it == *kind)
                });
            if !is_text || seen.contains(&name) {
                continue;
            }
            seen.push(name);
            let bytes = fs::read(&path)?;
            let text = halmark_text::decode(&bytes).unwrap_or_default();
            let quoted = text
                .lines()
                .flat_map(|line| line.split(['"', '\'', '<', '>']).skip(1));
            let words = std::collections::BTreeSet::from_iter(
                quoted.map(without_member).filter(|it| !it.is_empty()),
            );
            if let Some(word) = words
                .iter()
                .find(|it| Path::new(it).is_absolute() && Path::new(it).is_file())
            {
                return Err(Error::request(inert(&format!(
                    "{} names {word}, which --via cannot bring along; write the path relative to that file",
                    path.display()
                ))));
            }
            let mut folders = Vec::from_iter(self.visit.folders.iter().map(PathBuf::from));
            folders.push(path.with_file_name(""));
            for word in words.iter().filter(|it| Path::new(it).is_relative()) {
                pending.extend(
                    folders
                        .iter()
                        .map(|it| it.join(word))
                        .filter(|it| it.is_file() || it.is_dir()),
                );
            }
        }
        Ok(())
    }

    fn add_cache(&mut self, call: &mut Call) -> Result<()> {
        if call.tuning == Some(false) {
            return Ok(());
        }
        let file = call.cache_file()?;
        let name = call
            .tuning_cache
            .as_ref()
            .map_or(DEFAULT_CACHE.into(), |it| self.name(it));
        let records = file.read()?;
        if file.path().is_file() {
            // The file may be replaced at any time, so a copy of it travels.
            let copy = tempfile::NamedTempFile::new()?.into_temp_path();
            fs::copy(file.path(), &copy)?;
            self.add_as(name.clone(), &copy)?;
            self.copies.push(copy);
        }
        call.tuning_cache = Some(name.clone().into());
        self.visit.caches.insert(name.clone());
        self.caches.insert(name, (file, records));
        Ok(())
    }

    fn add_output(&mut self, path: &Path) -> Result<String> {
        let name = self.name(path);
        if self.visit.outputs.insert(name.clone()) {
            self.outputs.insert(name.clone(), OutputFile::open(path)?);
        }
        Ok(name)
    }

    /// What does not exist is left for the other side to complain of.
    fn add(&mut self, path: &Path) -> Result<String> {
        let name = self.name(path);
        if path.is_dir() {
            self.visit.folders.insert(name.clone());
        } else if path.is_file() && !self.visit.files.contains_key(&name) {
            self.add_as(name.clone(), path)?;
        } else if !path.is_file() && (path.exists() || path == "-") {
            return Err(Error::invalid(inert(&format!(
                "--via sends only regular files, and {} is none; save it first",
                path.display()
            ))));
        }
        Ok(name)
    }

    fn add_as(&mut self, name: String, path: &Path) -> Result<()> {
        let hash = File::open(path)
            .and_then(|file| wire::copy(&file, file.metadata()?.len(), io::sink(), || {}));
        let hash = hash
            .map_err(|it| Error::from(it).within(format_args!("cannot read {}", path.display())))?;
        self.files.insert(hash.clone(), path.into());
        self.visit.files.insert(name, hash);
        Ok(())
    }

    /// The way to `path` from the working folder.
    fn name(&self, path: &Path) -> String {
        let whole = self.here.join(path);
        // Only the system knows where `..` leads after a link.
        let folder = whole
            .parent()
            .filter(|it| it.components().any(|it| it == Component::ParentDir));
        let real = folder.and_then(|it| Some(it.canonicalize().ok()?.join(whole.file_name()?)));
        let (here, there) = (parts(&self.here), parts(&real.unwrap_or(whole)));
        let shared = here.iter().zip(&there).take_while(|(a, b)| a == b).count();
        let steps = std::iter::repeat_n("..", here.len() - shared)
            .chain(there[shared..].iter().map(String::as_str));
        let name = Vec::from_iter(steps).join("/");
        // A library is looked for elsewhere without it.
        match name.is_empty() || path.starts_with(".") && !name.starts_with("..") {
            true => format!("./{name}"),
            false => name,
        }
    }
}

fn parts(path: &Path) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => parts.push(name.to_string_lossy().into()),
            Component::ParentDir => drop(parts.pop()),
            _ => {}
        }
    }
    parts
}

/// `a.npz` of `a.npz:x`.
fn without_member(text: &str) -> &str {
    text.rfind(".npz:")
        .map_or(text, |at| &text[..at + ".npz".len()])
}
