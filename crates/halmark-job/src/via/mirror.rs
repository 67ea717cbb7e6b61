//! The part of this machine's file system that the other side rebuilds.

use super::frames;
use super::wire::Tree;
use crate::{Error, Result};
use halmark_text::inert;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

/// As many as the search for naga_oil's modules looks at.
const MAX_ENTRIES: usize = 50_000;
const SHADERS: [&str; 2] = ["wgsl", "wesl"];
const OTHER_INCLUDES: [&str; 3] = ["tmpl", "inc", "h"];

/// Symbolic links are rebuilt too, so that every path means there what it means here.
pub(super) struct Mirror {
    pub(super) tree: Tree,
    /// By their hashes.
    pub(super) files: BTreeMap<String, PathBuf>,
    here: PathBuf,
}

impl Mirror {
    pub(super) fn new() -> io::Result<Self> {
        let here = std::env::current_dir()?;
        let tree = Tree {
            folder: parts(&here).join("/"),
            ..Tree::default()
        };
        Ok(Self {
            tree,
            files: BTreeMap::new(),
            here,
        })
    }

    /// The one name of the file that `path` leads to, and what the job is to say in place of `path`.
    pub(super) fn place(&mut self, path: &Path) -> (String, String) {
        let (mut real, mut before_last_link) = (self.here.clone(), self.here.clone());
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.tree.folders.insert(way(&self.here, &real));
                    real.pop();
                }
                _ => real.push(part),
            }
            before_last_link.clone_from(&real);
            if let Some(target) = real
                .is_symlink()
                .then(|| halmark_file::real_path(&real).ok())
                .flatten()
            {
                self.tree.links.insert(
                    way(&self.here, &real),
                    way(&real.with_file_name(""), &target),
                );
                real = target;
            }
        }
        let is_plain = path
            .components()
            .all(|it| matches!(it, Component::CurDir | Component::Normal(_)));
        let said = match path.to_str().filter(|_| is_plain && cfg!(unix)) {
            Some(typed) => typed.into(),
            None => way(&self.here, &before_last_link),
        };
        (way(&self.here, &real), said)
    }

    /// Returns what the job is to say. What does not exist is left for the other side to complain of.
    pub(super) fn add(&mut self, path: &Path) -> Result<String> {
        let (name, said) = self.place(path);
        if path.is_dir() {
            self.tree.folders.insert(name);
        } else if path.is_file() && !self.tree.files.contains_key(&name) {
            self.add_as(name, path)?;
        } else if !path.is_file() && (path.exists() || path == "-") {
            return Err(Error::invalid(inert(&format!(
                "--via sends only regular files, and {} is none; save it first",
                path.display()
            ))));
        }
        Ok(said)
    }

    pub(super) fn add_as(&mut self, name: String, path: &Path) -> Result<()> {
        let hash = File::open(path)
            .and_then(|file| frames::copy(&file, file.metadata()?.len(), io::sink(), || {}));
        let hash = hash
            .map_err(|it| Error::from(it).within(format_args!("cannot read {}", path.display())))?;
        self.files.insert(hash.clone(), path.into());
        self.tree.files.insert(name, hash);
        Ok(())
    }

    /// Adds texts, and all that they may lead to: a manifest's data, an index's shards, and the
    /// includes and imports that only some defines reach. Those are looked for in `folders` too.
    pub(super) fn add_texts(&mut self, texts: Vec<PathBuf>, folders: &[PathBuf]) -> Result<()> {
        let mut folders = BTreeSet::from_iter(folders.iter().cloned());
        let (mut pending, mut seen, mut walked) = (texts, BTreeSet::new(), BTreeSet::new());
        while let Some(path) = pending.pop() {
            self.add(&path)?;
            if !seen.insert(self.place(&path).0) {
                continue;
            }
            let bytes = fs::read(&path)?;
            let (text, own) = (
                halmark_text::decode_lossy(&bytes),
                Path::new(".").join(&path).with_file_name(""),
            );
            let mut found = Vec::new();
            for word in quoted(&text) {
                if Path::new(word).is_relative() {
                    found.extend(
                        folders
                            .iter()
                            .chain([&own])
                            .map(|it| it.join(word))
                            .filter(|it| it.is_file() || it.is_dir()),
                    );
                } else if Path::new(word).is_file() {
                    return Err(Error::request(inert(&format!(
                        "{} names {word}, which --via cannot bring along; write the path relative to that file",
                        path.display()
                    ))));
                }
            }
            if is(&path, &SHADERS)
                && text.lines().any(|it| {
                    it.trim_start_matches([' ', '\t', '#'])
                        .starts_with("import ")
                        || it.contains(") import ")
                })
            {
                let unwalked = folders
                    .iter()
                    .chain([&own])
                    .filter(|it| walked.insert(it.to_path_buf()));
                let entries = unwalked.flat_map(|it| {
                    walkdir::WalkDir::new(it)
                        .into_iter()
                        .take(MAX_ENTRIES)
                        .flatten()
                });
                for shader in Vec::from_iter(
                    entries
                        .map(|it| it.into_path())
                        .filter(|it| is(it, &SHADERS) && it.is_file()),
                ) {
                    self.add(&shader)?;
                }
            }
            for path in found {
                self.add(&path)?;
                if path.is_dir() {
                    // A manifest's folders for includes are among these.
                    folders.insert(path);
                } else if is(&path, &SHADERS) || is(&path, &OTHER_INCLUDES) {
                    pending.push(path);
                }
            }
        }
        Ok(())
    }
}

/// What may be a file's name: each text in quotes that is not in a comment, less the sign of a value.
fn quoted(text: &str) -> BTreeSet<&str> {
    let code = text
        .lines()
        .filter(|it| !it.trim_start().starts_with("# "))
        .filter_map(|it| it.split("//").next());
    let words = code.flat_map(|line| line.split(['"', '\'', '<', '>']).skip(1));
    let words = words
        .flat_map(|it| [Some(it), it.split_once(['@', '+', '*']).map(|it| it.1)])
        .flatten();
    words
        .map(without_member)
        .filter(|it| !it.is_empty())
        .collect()
}

/// `a.npz` of `a.npz:x`.
pub(super) fn without_member(text: &str) -> &str {
    text.rfind(".npz:")
        .map_or(text, |at| &text[..at + ".npz".len()])
}

fn is(path: &Path, kinds: &[&str]) -> bool {
    path.extension()
        .is_some_and(|it| kinds.iter().any(|kind| it.eq_ignore_ascii_case(kind)))
}

/// The relative path between two absolute ones that have no links.
fn way(folder: &Path, path: &Path) -> String {
    let (from, to) = (parts(folder), parts(path));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let steps = std::iter::repeat_n("..", from.len() - shared)
        .chain(to[shared..].iter().map(String::as_str));
    Some(Vec::from_iter(steps).join("/"))
        .filter(|it| !it.is_empty())
        .unwrap_or(".".into())
}

fn parts(path: &Path) -> Vec<String> {
    let names = path
        .components()
        .filter(|it| matches!(it, Component::Normal(_)));
    names
        .map(|it| it.as_os_str().to_string_lossy().into())
        .collect()
}
