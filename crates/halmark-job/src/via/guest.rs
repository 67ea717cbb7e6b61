//! The other side: takes in a job and its files, and sends back what it prints and writes.

use super::frames;
use super::wire::{GREETING, Reply, Request, VERSION, Visit};
use crate::model::{Prebuilt, Site};
use crate::{Engine, Error, ErrorKind, Job, Printed, Result};
use halmark_machine::Reservation;
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// The files that are kept for later visits, besides those in use.
const KEPT_BYTES: u64 = 2 << 30;
/// A visit's folder that is this old was left by a process that was killed.
const STALE: Duration = Duration::from_secs(7 * 24 * 3600);

/// The process of `halmark serve`, which works for one [`Engine::send`] on its standard streams.
/// Only the halmark of the same version can talk to it.
#[derive(Debug, Default)]
pub struct Guest {
    pub(crate) builds: OnceLock<Vec<Prebuilt>>,
    stay: Mutex<Stay>,
}

#[derive(Debug, Default)]
struct Stay {
    root: Option<tempfile::TempDir>,
    outputs: BTreeSet<String>,
    /// Each with the time of the version that the sender has.
    caches: BTreeMap<String, Option<SystemTime>>,
    cores: Option<Reservation>,
}

impl Guest {
    /// Returns the job and its look once its files are here and no other visitor measures, or `None`
    /// if there is nothing more to do. It changes the working folder.
    ///
    /// `stop` is called if the sender cancels, and with `true` if it has gone away.
    pub fn accept(
        &'static self,
        engine: &Engine<'_>,
        stop: fn(bool),
    ) -> io::Result<Option<(Job, Value)>> {
        writeln!(io::stdout(), "{GREETING}{VERSION}")?;
        thread::spawn(|| {
            loop {
                thread::sleep(HEARTBEAT);
                self.send_caches();
                reply(&Reply::Alive, None);
            }
        });
        let admitted = match next(&mut io::stdin().lock())? {
            Request::Describe(devices) => {
                let site = engine
                    .host(&devices)
                    .and_then(|mut host| Site::of(&mut host, &devices));
                site.map(|it| reply(&Reply::Site(it), None)).map(|()| None)
            }
            Request::Visit(visit) => Ok(Some(visit)),
            _ => Ok(None),
        };
        let admitted = admitted.and_then(|visit| visit.map(|it| self.admit(*it, stop)).transpose());
        Ok(admitted.unwrap_or_else(|error| {
            reply(&Reply::Failed(error.kind(), error.to_string()), None);
            self.stay().root = None;
            None
        }))
    }

    fn admit(&'static self, visit: Visit, stop: fn(bool)) -> Result<(Job, Value)> {
        let store = crate::call::cache_folder()
            .unwrap_or_else(|_| std::env::temp_dir().join("halmark"))
            .join("received");
        self.unpack(&visit, &store).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::Interrupted => Error::cancelled(),
            _ => Error::new(ErrorKind::File, format_args!("{error}; make room there, or put `env XDG_CACHE_HOME=FOLDER` at the end of --via")).within(format_args!("cannot keep the job's files in {}", store.display())),
        })?;
        thread::spawn(move || {
            while next(&mut io::stdin().lock()).is_ok() {
                stop(false);
            }
            self.stay().root = None;
            stop(true);
        });
        let wait = || {
            self.progress(crate::shard::WAITING);
            true
        };
        let cores = Reservation::take(wait)?;
        self.stay().cores = cores;
        self.builds.get_or_init(|| visit.builds);
        reply(&Reply::Begun, None);
        Ok((Job::read(visit.job.to_string().as_bytes())?, visit.look))
    }

    fn unpack(&self, visit: &Visit, store: &Path) -> io::Result<()> {
        fs::create_dir_all(store)?;
        let is_kept = |hash: &&String| {
            File::open(store.join(hash))
                .and_then(|it| it.set_modified(SystemTime::now()))
                .is_ok()
        };
        let hashes = BTreeSet::from_iter(visit.tree.files.values());
        let missing = Vec::from_iter(hashes.iter().copied().filter(|it| !is_kept(it)).cloned());
        reply(&Reply::Missing(missing.clone()), None);
        let mut input = io::stdin().lock();
        for hash in missing {
            let Request::File(bytes) = next(&mut input)? else {
                return Err(io::ErrorKind::Interrupted.into());
            };
            self.progress(&format!("sending {:.1} MB", bytes as f64 / 1e6));
            let file = tempfile::NamedTempFile::new_in(store)?;
            if frames::copy(&mut input, bytes, file.as_file(), || {})? != hash {
                return Err(io::Error::other("a file changed on its way"));
            }
            file.as_file().sync_all()?;
            // Its name promises its contents to every later job. Windows could then not delete it.
            #[cfg(unix)]
            file.as_file()
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o400))?;
            file.persist(store.join(hash))?;
        }
        prune(store, &hashes)?;

        let root = tempfile::tempdir_in(store)?;
        let folder = root.path().join(&visit.tree.folder);
        self.stay().root = Some(root);
        fs::create_dir_all(&folder)?;
        std::env::set_current_dir(folder)?;
        let written = Vec::from_iter(visit.outputs.iter().chain(&visit.caches));
        let parents = visit
            .tree
            .files
            .keys()
            .chain(visit.tree.links.keys())
            .chain(written.iter().copied())
            .filter_map(|it| Path::new(it).parent());
        parents
            .chain(visit.tree.folders.iter().map(Path::new))
            .try_for_each(fs::create_dir_all)?;
        for (name, hash) in &visit.tree.files {
            match written.contains(&name) {
                #[cfg(unix)]
                false => std::os::unix::fs::symlink(store.join(hash), name)?,
                _ => drop(io::copy(
                    &mut File::open(store.join(hash))?,
                    &mut File::create(name)?,
                )?),
            }
        }
        #[cfg(unix)]
        for (name, target) in &visit.tree.links {
            std::os::unix::fs::symlink(target, name)?;
        }
        let mut stay = self.stay();
        stay.outputs.clone_from(&visit.outputs);
        stay.caches
            .extend(visit.caches.iter().map(|it| (it.clone(), modified(it))));
        Ok(())
    }

    /// Passes on what the job prints.
    pub fn print(&self, printed: Printed<'_>) {
        reply(
            &match printed {
                Printed::Output(text) => Reply::Output(text.into()),
                Printed::Message(text) => Reply::Message(text.into()),
            },
            None,
        );
    }

    /// Passes on a line of progress.
    pub fn progress(&self, text: &str) {
        reply(&Reply::Progress(text.into()), None);
    }

    /// Sends back what the job wrote, and its exit status.
    pub fn leave(&self, status: u8) {
        self.send_caches();
        let mut stay = self.stay();
        std::mem::take(&mut stay.outputs)
            .iter()
            .for_each(|it| send_file(it));
        (stay.root, stay.cores) = (None, None);
        reply(&Reply::End(status), None);
    }

    fn send_caches(&self) {
        for (name, sent) in &mut self.stay().caches {
            if std::mem::replace(sent, modified(name)) != *sent {
                send_file(name);
            }
        }
    }

    fn stay(&self) -> MutexGuard<'_, Stay> {
        self.stay.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn next(input: &mut impl BufRead) -> io::Result<Request> {
    loop {
        if let Ok(request) = frames::read(input)? {
            return Ok(request);
        }
    }
}

/// A sender that has gone away is noticed at the other pipe.
fn reply(reply: &Reply, file: Option<File>) {
    let _ = frames::write(&mut io::stdout().lock(), reply, file);
}

fn send_file(name: &str) {
    if let Ok((bytes, file)) = File::open(name).and_then(|it| Ok((it.metadata()?.len(), it))) {
        reply(
            &Reply::File {
                name: name.into(),
                bytes,
            },
            Some(file),
        );
    }
}

fn modified(name: &str) -> Option<SystemTime> {
    fs::metadata(name).and_then(|it| it.modified()).ok()
}

/// Drops the files that were used longest ago.
fn prune(store: &Path, needed: &BTreeSet<&String>) -> io::Result<()> {
    let described = |it: fs::DirEntry| Some((it.metadata().ok()?, it.path()));
    let mut entries: Vec<(_, PathBuf)> = fs::read_dir(store)?
        .flatten()
        .filter_map(described)
        .collect();
    entries.retain(|it| needed.iter().all(|hash| !it.1.ends_with(hash)));
    entries.sort_by_key(|it| Reverse(it.0.modified().ok()));
    let mut bytes = 0;
    for (metadata, path) in entries {
        bytes += metadata.len();
        // Another visitor may be pruning too.
        if metadata.is_file() && bytes > KEPT_BYTES {
            let _ = fs::remove_file(path);
        } else if metadata.is_dir() && metadata.modified()?.elapsed().is_ok_and(|it| it > STALE) {
            let _ = fs::remove_dir_all(path);
        }
    }
    Ok(())
}
