//! Finds the files that includes and imports name, and reads each once.

use crate::error::Problem;
use crate::source::{Place, SourceFile};
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use walkdir::{DirEntry, WalkDir};

pub(super) const EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];
/// The names of the folders in which a package usually keeps its modules.
const PACKAGE_FOLDERS: [&str; 2] = ["src", "shaders"];
/// How many entries of a folder's tree are looked at for naga_oil's modules.
const MAX_ENTRIES: usize = 50_000;

#[derive(Debug)]
pub(super) struct Files {
    root: Arc<SourceFile>,
    include_paths: Vec<PathBuf>,
    /// By their real paths, each with its place in the order of reading.
    read: Mutex<HashMap<PathBuf, (usize, Arc<SourceFile>)>>,
    /// The files that have each `#define_import_path`, from the first place that has any.
    declared: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn folder(file: &SourceFile) -> &Path {
    file.path().parent().unwrap_or(Path::new(""))
}

impl Files {
    pub(super) fn new(root: &Arc<SourceFile>, include_paths: &[PathBuf]) -> Result<Self, Problem> {
        if let Some(missing) = include_paths.iter().find(|it| !it.exists()) {
            return Err(Problem::new(format!(
                "--include_path: there is no {}",
                missing.display()
            )));
        }
        Ok(Self {
            root: root.clone(),
            include_paths: include_paths.into(),
            read: Mutex::new([(real(root.path()), (0, root.clone()))].into()),
            declared: OnceLock::new(),
        })
    }

    pub(super) fn is_root(&self, file: &Arc<SourceFile>) -> bool {
        Arc::ptr_eq(file, &self.root)
    }

    pub(super) fn all(&self) -> Vec<Arc<SourceFile>> {
        let read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        BTreeMap::from_iter(read.values().cloned())
            .into_values()
            .collect()
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        let (mut read, real) = (
            self.read.lock().unwrap_or_else(PoisonError::into_inner),
            real(path),
        );
        if let Some((_, file)) = read.get(&real) {
            return Ok(file.clone());
        }
        let file = SourceFile::read(path)?;
        let place = read.len();
        read.insert(real, (place, file.clone()));
        Ok(file)
    }

    /// The file called `name`, beside the one that asks for it or on the include path.
    pub(super) fn include(&self, name: &str, place: &Place) -> Result<Arc<SourceFile>, Problem> {
        let folders = [folder(&place.file), folder(&self.root)].into_iter();
        let mut paths = folders
            .chain(self.include_paths.iter().map(AsRef::as_ref))
            .map(|it| it.join(name));
        let missing = || {
            format!("cannot find `{name}` beside this file; name its folder with --include_path")
        };
        let path = paths
            .find(|it| it.is_file())
            .ok_or_else(|| Problem::at(place, missing()))?;
        self.read(&path)
            .map_err(|error| Problem::at(place, error.to_string()))
    }

    /// The file of a WESL module, in the shader's own package if none is named.
    pub(super) fn module(&self, package: Option<&str>, parts: &[String]) -> Option<PathBuf> {
        let root = real(self.root.path());
        let (above, included) = (
            root.ancestors().skip(1),
            self.include_paths.iter().map(|it| real(it)),
        );
        let packages: Vec<PathBuf> = match package {
            None => {
                let is_package = |it: &&Path| {
                    PACKAGE_FOLDERS.iter().any(|name| it.ends_with(name))
                        || it.join("wesl.toml").is_file()
                        || included.clone().any(|path| path == *it)
                };
                // `super::` starts from the shader's own path, which is absolute.
                let own = [
                    above.clone().find(is_package).or(root.parent()),
                    above.last(),
                ];
                own.into_iter()
                    .flatten()
                    .map(Into::into)
                    .chain(included)
                    .collect()
            }
            Some(name) => (included.chain(above.map(Into::into)))
                .map(|it| {
                    if it.ends_with(name) {
                        it
                    } else {
                        it.join(name)
                    }
                })
                .flat_map(|it| {
                    PACKAGE_FOLDERS
                        .map(|name| it.join(name))
                        .into_iter()
                        .chain([it])
                })
                .collect(),
        };
        let stems = packages.into_iter().flat_map(|it| match parts {
            [] => vec![it.join("package"), it.join("lib"), it],
            _ => vec![it.join(PathBuf::from_iter(parts))],
        });
        stems
            .flat_map(|it| EXTENSIONS.map(|kind| it.with_added_extension(kind)))
            .find(|it| it.is_file())
    }

    /// The file that says `#define_import_path name`.
    pub(super) fn declaring(&self, name: &str) -> Result<Option<PathBuf>, String> {
        match self
            .declared
            .get_or_init(|| self.index())
            .get(name)
            .map(Vec::as_slice)
        {
            Some([first, second, ..]) => Err(format!(
                "both {} and {} are the module `{name}`; name one with a first --include_path",
                first.display(),
                second.display()
            )),
            found => Ok(found.and_then(|it| it.first().cloned())),
        }
    }

    fn index(&self) -> HashMap<String, Vec<PathBuf>> {
        let is_source = |it: &DirEntry| {
            let name = it.file_name().to_string_lossy();
            it.depth() == 0 || !name.starts_with('.') && name != "target" && name != "node_modules"
        };
        let (own, mut index) = (Path::new(".").join(folder(&self.root)), HashMap::new());
        for top in self.include_paths.iter().chain([&own]).rev() {
            let mut found = HashMap::<_, Vec<_>>::new();
            let entries = WalkDir::new(top)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_source);
            for path in entries.take(MAX_ENTRIES).flatten().map(DirEntry::into_path) {
                if path
                    .extension()
                    .is_some_and(|it| EXTENSIONS.iter().any(|kind| it == *kind))
                    && path.is_file()
                    && let Ok(file) = SourceFile::read(&path)
                    && let Some(name) = (file.text().lines()).find_map(|it| {
                        it.trim()
                            .strip_prefix("#define_import_path")?
                            .split([' ', '\t', ';'])
                            .find(|it| !it.is_empty())
                    })
                {
                    found.entry(name.to_owned()).or_default().push(path);
                }
            }
            index.extend(found);
        }
        index
    }
}
