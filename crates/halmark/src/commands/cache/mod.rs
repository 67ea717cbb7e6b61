//! `halmark cache`: the records of the tuning cache, and the compiled models.

mod models;

use super::{print, print_json};
use crate::flags::{CacheFlags, Listing, ModuleCacheFlags, fill};
use crate::terminal;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use halmark_file::OutputFile;
use halmark_job::Call;
use halmark_optimize::Store;
use halmark_text::{duration, inert};
use halmark_tune::cache::{Cache, CacheFile, Part, Record, Timing, Trial};
use models::{Models, clear_modules};
use serde_json::{Map, Value, json};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub(crate) struct CacheCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show each tuned kernel with its winner, and each tuned or compiled model
    List {
        /// The form of the listing
        #[arg(long, value_enum, default_value_t)]
        format: Listing,
        #[command(flatten)]
        cache: CacheFlags,
        #[command(flatten)]
        modules: ModuleCacheFlags,
    },
    /// Write all records to a file, for another machine to import
    Export {
        /// The file to write
        file: PathBuf,
        #[command(flatten)]
        cache: CacheFlags,
    },
    /// Merge exported records into the cache, keeping the better of each
    Import {
        /// Files made by `halmark cache export`, or the tuning caches and .models.json files of --shard
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Let their records replace the cache's own, even if those are better
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        cache: CacheFlags,
    },
    /// Drop all records and compiled models, or those of the one cache that is named
    Clear {
        /// Drop only the compiled models
        #[arg(long = "modules", conflicts_with_all = ["force", "tuning_cache"])]
        only_modules: bool,
        /// Empty the file even if it is corrupt
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        cache: CacheFlags,
        #[command(flatten)]
        modules: ModuleCacheFlags,
    },
}

pub(crate) fn run(command: &CacheCommand) -> Result<()> {
    let open = |flags: &CacheFlags| flags.apply(Default::default()).cache_file();
    let tuned_models = |flags: &CacheFlags| flags.apply(Default::default()).tuned_models_file();
    let open_modules =
        |flags: &ModuleCacheFlags| fill!(Call, flags => module_cache).compiled_modules();
    match &command.action {
        // Without a cache folder, a tuning cache that is named can still be listed.
        Action::List {
            format,
            cache,
            modules,
        } => {
            let modules = open_modules(modules).map(|it| it.list());
            let models = Models {
                tuned: Store::read(tuned_models(cache)?)?,
                compiled: modules.unwrap_or_default(),
            };
            list(&open(cache)?, &models, *format)
        }
        Action::Export { file, cache } => export(&open(cache)?, file),
        Action::Import {
            files,
            replace,
            cache,
        } => {
            let (models, kernels): (Vec<_>, _) = files
                .iter()
                .partition(|it| it.to_string_lossy().ends_with(".models.json"));
            let models = models.into_iter().map(|it| {
                fs::metadata(it)
                    .with_context(|| inert(&format!("cannot import {}", it.display())))?;
                Ok(Store::read(it)?)
            });
            let models: Vec<_> = models.collect::<Result<_>>()?;
            if !kernels.is_empty() {
                import(&open(cache)?, &kernels, *replace)?;
            }
            let target = tuned_models(cache)?;
            for store in models {
                let count = store.models().count();
                Store::import(&target, store, *replace)?;
                terminal::say(format_args!(
                    "merged {count} tuned model{} into {}",
                    if count == 1 { "" } else { "s" },
                    target.display()
                ));
            }
            Ok(())
        }
        Action::Clear {
            only_modules,
            force,
            cache,
            modules,
        } => {
            let named = (cache.tuning_cache.is_some(), modules.module_cache.is_some());
            if named != (true, false) {
                clear_modules(&open_modules(modules)?)?;
            }
            match *only_modules || named == (false, true) {
                true => Ok(()),
                false => clear(&open(cache)?, *force)
                    .and_then(|()| models::clear_tuned(&tuned_models(cache)?, *force)),
            }
        }
    }
}

fn list(file: &CacheFile, models: &Models, format: Listing) -> Result<()> {
    let cache = file.read()?;
    let path = file.path().display().to_string();
    let mut records: Vec<&Record> = cache.records().collect();
    records.sort_by_key(|it| (&it.labels().module, &it.labels().kernel, &it.labels().dims));
    if format == Listing::Json {
        let records = Vec::from_iter(records.into_iter().map(record_json));
        let [tuned, modules] = models.to_json();
        return print_json(
            &json!({ "path": path, "records": records, "models": tuned, "modules": modules }),
        );
    }
    print(&models.to_text())?;
    if records.is_empty() && models.tuned.models().next().is_some() {
        return Ok(());
    } else if records.is_empty() {
        terminal::say(format_args!(
            "{path} has no records; `halmark tune` adds some"
        ));
        return Ok(());
    }
    let header = [
        "Module", "Kernel", "Dims", "Winner", "Median", "Measured", "Rejected", "Device",
    ];
    let mut rows = vec![header.map(String::from)];
    rows.extend(records.into_iter().map(record_row));
    print(&terminal::table(&rows, &[6, 5, 7]))
}

fn record_row(record: &Record) -> [String; 8] {
    let (labels, key, winner) = (record.labels(), record.key(), record.winner());
    let values = winner.map_or(&[][..], Trial::values).iter();
    let values = Vec::from_iter(values.map(|(name, value)| format!("{name}={value}")));
    let median = |it: Timing| {
        duration(it.median_ns() as f64) + if it.is_disturbed() { ", disturbed" } else { "" }
    };
    let measured = record.trials().iter().filter_map(Trial::timing).count();
    [
        labels.module.clone(),
        labels.kernel.clone(),
        labels.dims.clone(),
        values.join(" "),
        winner
            .and_then(Trial::timing)
            .map(median)
            .unwrap_or_default(),
        measured.to_string(),
        (record.trials().len() - measured).to_string(),
        format!("{} ({})", key.part(Part::Adapter), key.part(Part::Backend)),
    ]
}

fn record_json(record: &Record) -> Value {
    let (labels, winner) = (record.labels(), record.winner());
    let key = record.key().parts();
    let candidate = |trial: &Trial| match trial.timing() {
        Some(timing) => json!({
            "values": values_json(trial),
            "median_ns": timing.median_ns(),
            "samples": timing.samples(),
            "disturbed": timing.is_disturbed(),
        }),
        None => json!({ "values": values_json(trial), "reason": trial.rejection() }),
    };
    json!({
        "module": labels.module,
        "kernel": labels.kernel,
        "dims": labels.dims,
        "selected": winner.map(values_json),
        "explicit": record.selection().is_some(),
        "median_ns": winner.and_then(Trial::timing).map(Timing::median_ns),
        "disturbed": winner.and_then(Trial::timing).is_some_and(Timing::is_disturbed),
        "key": Map::from_iter(key.map(|(part, text)| (part.as_str().into(), text.into()))),
        "candidates": Vec::from_iter(record.trials().iter().map(candidate)),
    })
}

fn values_json(trial: &Trial) -> Value {
    // Numbers and booleans print as JSON spells them.
    let json = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
    let values = trial.values().iter();
    Map::from_iter(values.map(|(name, it)| (name.clone(), json(it.to_string())))).into()
}

fn export(file: &CacheFile, target: &Path) -> Result<()> {
    let resolve = |path: &Path| {
        fs::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .ok()
    };
    ensure!(
        resolve(target) != resolve(file.path()),
        "{} is the cache itself; export to another file",
        inert(&target.to_string_lossy())
    );
    let cache = file.read()?;
    OutputFile::open(target)?.write(|out| out.write_all(&cache.export()))?;
    let count = records(cache.records().len());
    terminal::say(format_args!("exported {count} to {}", target.display()));
    Ok(())
}

fn import(file: &CacheFile, artifacts: &[&PathBuf], replace: bool) -> Result<()> {
    let read = |path: &Path| {
        let mut file = BufReader::new(File::open(path)?);
        anyhow::Ok(match file.fill_buf()? {
            [b'{', ..] => CacheFile::new(path).read()?,
            _ => Cache::from_artifact(file)?,
        })
    };
    let mut incoming = Cache::new();
    for path in artifacts {
        incoming.merge(
            read(path).with_context(|| inert(&format!("cannot import {}", path.display())))?,
        );
    }
    let count = records(incoming.records().len());
    let new = file.update(|cache| {
        let before = cache.records().len();
        for record in incoming.records().filter(|_| replace) {
            cache
                .entry(record.key(), record.labels())
                .clone_from(record);
        }
        cache.merge(incoming);
        Ok(cache.records().len() - before)
    })?;
    let path = file.path().display();
    terminal::say(format_args!("merged {count} ({new} new) into {path}"));
    Ok(())
}

fn clear(file: &CacheFile, force: bool) -> Result<()> {
    let path = file.path().display();
    if force {
        file.reset()?;
        terminal::say(format_args!("emptied {path}"));
    } else {
        let count = records(file.clear()?);
        terminal::say(format_args!("dropped {count} from {path}"));
    }
    Ok(())
}

fn records(count: usize) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}
