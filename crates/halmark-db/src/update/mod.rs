//! One update: which measurements go to which files.

mod merge;
mod rows;

use std::collections::{BTreeMap, HashSet};
use std::sync::mpsc;
use std::thread;

use halmark_text::quoted;

use crate::files::OperatorFile;
use crate::operator::is_file_name;
use crate::origin_file::OriginFile;
use crate::report::{Findings, LeftOut};
use crate::signature::{MATMULS, Signature};
use crate::store::{Fingerprint, Transaction, View};
use crate::table::number::counted;
use crate::table::{Content, Table};
use crate::{Error, Measurement, Report, Result, Source, UpdateMode, UpdateOptions};
use merge::{Incoming, merge};
use rows::Times;
pub(crate) use rows::signature;

/// A large profile has thousands of matmuls that no file lists.
const MAX_UNMATCHED_WARNINGS: usize = 20;

/// `view` is exclusive, unless this is a dry run.
pub(crate) fn run(
    view: &View,
    measurements: &[Measurement],
    options: &UpdateOptions,
) -> Result<Report> {
    let origin = OriginFile::admit(view, &options.source)?;
    let selection = view.resolve(&options.operators, measurements)?;
    let mut update = Update {
        view,
        options,
        selection,
        measured: BTreeMap::new(),
        transaction: match options.dry_run {
            true => None,
            false => Some(Transaction::begin(view)?),
        },
        has_changes: false,
        matmul_files: Vec::new(),
        findings: Findings::new(options),
    };
    update.sort_by_operator(measurements);
    let files = view.operator_files(&update.selection)?;
    let examined = thread::scope(|scope| {
        // The next file is read while one is merged and written.
        let (sender, loaded) = mpsc::sync_channel(0);
        let load_all = move || {
            files
                .into_iter()
                .all(|it| sender.send(load(view, it)).is_ok())
        };
        let started = thread::Builder::new().spawn_scoped(scope, load_all);
        started.map_err(|error| Error::io("start a thread to read", view.folder(), error))?;
        update.merge_into_files(loaded)
    })?;
    update.warn_of_unmatched_matmuls();
    update.create_files(&examined)?;

    let Some(mut transaction) = update.transaction else {
        return Ok(update.findings.into_report());
    };
    if let Some(origin) = origin.filter(|_| update.has_changes) {
        origin.stage(view, &mut transaction)?;
    }
    let report = update.findings.save(view.folder(), &mut transaction)?;
    transaction.commit()?;
    Ok(report)
}

/// A file, its fingerprint from before it was read, and what it holds.
type Loaded = (OperatorFile, Option<Fingerprint>, Content);

fn load(view: &View, file: OperatorFile) -> Result<Loaded> {
    let before = Fingerprint::of(view.source(&file.path))?;
    let content = file.content(view)?;
    Ok((file, before, content))
}

struct Update<'a> {
    view: &'a View,
    options: &'a UpdateOptions,
    selection: Vec<&'a str>,
    measured: BTreeMap<&'a str, Vec<&'a Measurement>>,
    /// A dry run has none.
    transaction: Option<Transaction<'a>>,
    has_changes: bool,
    /// The examined files that take matmuls by alias, with the signatures that they list.
    matmul_files: Vec<(OperatorFile, HashSet<Signature>)>,
    findings: Findings,
}

impl<'a> Update<'a> {
    fn sort_by_operator(&mut self, measurements: &'a [Measurement]) {
        // A recording of only the missing times skips what the database has. Those rows count as
        // unchanged.
        let skips_known = matches!(self.options.source, Source::Recorded(_))
            && self.options.mode == UpdateMode::MissingOnly;
        let mut timeless = 0;
        for it in measurements {
            match !skips_known && Times::of(it, &self.options.source).is_empty() {
                true => timeless += 1,
                false => self.measured.entry(&it.operator).or_default().push(it),
            }
        }
        if timeless > 0 {
            let timeless = counted(timeless, "workload");
            let warning = format!("left out {timeless} without a usable time");
            self.findings.warnings.push(warning);
        }
    }

    /// Returns the operators whose files were examined.
    fn merge_into_files(
        &mut self,
        files: mpsc::Receiver<Result<Loaded>>,
    ) -> Result<HashSet<String>> {
        let mut examined = HashSet::new();
        for loaded in files {
            let (file, before, content) = loaded?;
            let (mut table, is_new) = match content {
                Content::Table(table) => (table, false),
                Content::Empty if !self.own(&file.operator).is_empty() => (Table::new(), true),
                Content::Empty | Content::Foreign => continue,
            };
            if self.has_aliases(&file.operator) && !is_new {
                let signatures = table.signatures(&file.operator).collect();
                self.matmul_files.push((file.clone(), signatures));
                let aliases = self.with_aliases(&file.operator);
                self.merge(&file, &mut table, before, Incoming::MatchOnly(&aliases))?;
            } else {
                let own = self.own(&file.operator).to_vec();
                self.merge(&file, &mut table, before, Incoming::Own(&own))?;
            }
            examined.insert(file.operator);
        }
        Ok(examined)
    }

    /// Gives each measured operator that has no file one, or says why not.
    fn create_files(&mut self, examined: &HashSet<String>) -> Result<()> {
        let is_replay = matches!(self.options.source, Source::Replayed(_));
        let may_create = !is_replay || examined.is_empty() || !self.selection.is_empty();
        let may_append = !is_replay || self.options.mode == UpdateMode::All;
        let entries = self.view.list(self.view.folder())?;
        let names = entries.iter().filter_map(|path| path.file_name()?.to_str());
        // Some file systems take names that differ only in case for one file.
        let mut taken = BTreeMap::from_iter(names.map(|it| (it.to_lowercase(), it.to_owned())));

        for (operator, own) in std::mem::take(&mut self.measured) {
            if examined.contains(operator) || !self.is_selected(operator) {
                continue;
            }
            let name = format!("{operator}.csv");
            let obstacle = match taken.get(&name.to_lowercase()) {
                _ if !is_file_name(operator) => Some("its name cannot be a file's".to_owned()),
                Some(other) if *other == name => Some(format!("{name} is no operator's table")),
                Some(other) => Some(format!("its name differs from {other} only in case")),
                None => None,
            };
            let is_alias = self.has_aliases(operator) && !self.matmul_files.is_empty();
            let reason = match obstacle {
                Some(obstacle) => {
                    let warning = format!("left out {}: {obstacle}", quoted(operator));
                    self.findings.warnings.push(warning);
                    obstacle
                }
                None if is_alias && !may_create => continue,
                None if !may_append => "missing-only adds no rows".to_owned(),
                None if !may_create => "select it to create its file".to_owned(),
                None => {
                    let file = OperatorFile {
                        operator: operator.to_owned(),
                        path: self.view.folder().join(&name),
                    };
                    taken.insert(name.to_lowercase(), name);
                    self.merge(&file, &mut Table::new(), None, Incoming::Own(&own))?;
                    continue;
                }
            };
            self.findings.left_out.push(LeftOut {
                operator: operator.to_owned(),
                shapes: own.len(),
                reason,
            });
        }
        Ok(())
    }

    fn merge(
        &mut self,
        file: &OperatorFile,
        table: &mut Table,
        before: Option<Fingerprint>,
        incoming: Incoming,
    ) -> Result<()> {
        merge(file, table, incoming, self.options, &mut self.findings);
        if !table.is_changed() {
            return Ok(());
        }
        self.has_changes = true;
        for note in table.retire_legacy() {
            let warning = format!("{}: the update {note}", file.name());
            self.findings.warnings.push(warning);
        }
        if let Some(transaction) = &mut self.transaction {
            transaction.stage(&file.path, before, |writer| table.write(writer))?;
        }
        Ok(())
    }

    /// Warns once of each matmul that none of the family's files lists.
    fn warn_of_unmatched_matmuls(&mut self) {
        let Some((first_file, _)) = self.matmul_files.first() else {
            return;
        };
        let mut seen = self.matmuls_outside_selection();
        let mut unmatched = 0;
        for operator in MATMULS {
            let mut files = self.matmul_files.iter().map(|(file, _)| file);
            let own_file = files.find(|file| file.operator == operator);
            if own_file.is_none() && self.selection.contains(&operator) {
                // It is about to get a file of its own.
                continue;
            }
            for measurement in self.measured.get(operator).into_iter().flatten() {
                let signature = signature(measurement);
                let is_listed = self.matmul_files.iter().any(|it| it.1.contains(&signature));
                if is_listed || !seen.insert(signature) {
                    continue;
                }
                unmatched += 1;
                if unmatched <= MAX_UNMATCHED_WARNINGS {
                    self.findings.warnings.push(format!(
                        "match-only profiling row did not match {}: {}",
                        own_file.unwrap_or(first_file).name(),
                        measurement.label()
                    ));
                }
            }
        }
        if unmatched > MAX_UNMATCHED_WARNINGS {
            let more = counted(unmatched - MAX_UNMATCHED_WARNINGS, "more matmul shape");
            let warning = format!("{more} matched no row; importing a profile adds such rows");
            self.findings.warnings.push(warning);
        }
    }

    /// A fault in one of these files stops nothing, because the update does not touch them.
    fn matmuls_outside_selection(&self) -> HashSet<Signature> {
        let mut signatures = HashSet::new();
        for operator in MATMULS.into_iter().filter(|it| !self.is_selected(it)) {
            for file in self.view.operator_files(&[operator]).unwrap_or_default() {
                if let Ok(Some(table)) = file.table(self.view) {
                    signatures.extend(table.signatures(operator));
                }
            }
        }
        signatures
    }

    /// A MatMul file's measurements in order of preference, with its own first.
    fn with_aliases(&self, operator: &str) -> Vec<&'a Measurement> {
        let mut aliases = Vec::from_iter(MATMULS.into_iter().filter(|it| *it != operator));
        // Between the two aliases, the later one would overwrite the earlier.
        if self.options.mode == UpdateMode::All {
            aliases.reverse();
        }
        let operators = [operator].into_iter().chain(aliases);
        operators.flat_map(|it| self.own(it)).copied().collect()
    }

    fn own(&self, operator: &str) -> &[&'a Measurement] {
        self.measured.get(operator).map_or(&[], Vec::as_slice)
    }

    fn has_aliases(&self, operator: &str) -> bool {
        matches!(self.options.source, Source::Replayed(_)) && MATMULS.contains(&operator)
    }

    fn is_selected(&self, operator: &str) -> bool {
        self.selection.is_empty() || self.selection.contains(&operator)
    }
}
