//! Loads a manifest's shaders, with the defines, include paths and preludes that it gives them.

use crate::located::Name;
use crate::problems::Problems;
use crate::table::{Fields, Item, Value};
use halmark_shader::{Expression, Preprocessing, Shader, SourceFile};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Parses each file once, however many kernels it holds, unless their defines differ.
pub(crate) struct Shaders<'a> {
    folder: &'a Path,
    /// What the user gave, which beats the manifest, and what is at the manifest's top.
    given: &'a Preprocessing,
    common: Preprocessing,
    parsed: HashMap<(PathBuf, Preprocessing), Option<Shader>>,
}

impl<'a> Shaders<'a> {
    pub(crate) fn new(
        manifest: &'a Path,
        given: &'a Preprocessing,
        top: &Fields<'_>,
        problems: &mut Problems,
    ) -> Self {
        let folder = manifest.parent().unwrap_or(Path::new(""));
        Self {
            folder,
            given,
            common: read(folder, top, problems),
            parsed: HashMap::new(),
        }
    }

    pub(crate) fn load(
        &mut self,
        source: &Name,
        kernel: &Fields<'_>,
        problems: &mut Problems,
    ) -> Option<Shader> {
        let (own, mut all) = (
            read(self.folder, kernel, problems),
            Preprocessing::default(),
        );
        let (common, given) = (&self.common, self.given);
        all.defines = [&common.defines[..], &own.defines, &given.defines].concat();
        all.fallbacks = [&common.fallbacks[..], &own.fallbacks].concat();
        all.include_paths = [
            &given.include_paths[..],
            &own.include_paths,
            &common.include_paths,
        ]
        .concat();
        all.preludes = [&given.preludes[..], &common.preludes, &own.preludes].concat();
        let path = regular_file(self.folder, source, problems)?;
        let read = |(path, all): &(PathBuf, Preprocessing)| match SourceFile::read(path) {
            Ok(file) => problems.keep(Shader::parse(&file, all)),
            Err(error) => problems.fail(&source.place, error.to_string()),
        };
        self.parsed
            .entry((path, all))
            .or_insert_with_key(read)
            .clone()
    }
}

fn regular_file(folder: &Path, name: &Name, problems: &mut Problems) -> Option<PathBuf> {
    let path: PathBuf = folder.join(&name.value).components().collect();
    // Opening a pipe would wait for a writer, whom nobody has started.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return problems.fail(
            &name.place,
            format!("cannot read {}: it is not a regular file", path.display()),
        );
    }
    Some(path)
}

fn read(folder: &Path, fields: &Fields<'_>, problems: &mut Problems) -> Preprocessing {
    let mut found = Preprocessing::default();
    let mut names = |key| match fields.get(key) {
        Some(Item {
            value: Value::Table(_),
            ..
        }) if key == "defines" => Vec::new(),
        Some(
            item @ Item {
                value: Value::Text(_),
                ..
            },
        ) => Vec::from_iter(item.name(problems)),
        _ => fields.list(key, problems, Item::name),
    };
    let [defines, include_paths, preludes] =
        ["defines", "include_paths", "prelude"].map(&mut names);
    for name in defines
        .iter()
        .chain(table(fields, "defines").iter().map(|it| &it.0))
    {
        if !Expression::is_name(name.value.split('=').next().unwrap_or_default().trim()) {
            problems.add(
                &name.place,
                "a define's name has letters, digits and `_`, and no digit first",
            );
            return found;
        }
    }
    found.defines = defines.into_iter().map(|it| it.value).collect();
    found.include_paths = include_paths
        .iter()
        .map(|it| {
            Path::new(".")
                .join(folder)
                .join(&it.value)
                .components()
                .collect()
        })
        .collect();
    found.preludes = preludes
        .iter()
        .filter_map(|it| regular_file(folder, it, problems))
        .collect();
    for (name, item) in table(fields, "defines") {
        found.defines.extend(match &item.value {
            Value::Text(text) => Some(format!("{}={text}", name.value)),
            Value::Number(number) => Some(format!("{}={number}", name.value)),
            _ => item.expected("a string, a number or a boolean", problems),
        });
    }
    // A name that is tuned needs no other value.
    for (name, item) in table(fields, "tune") {
        if Expression::is_name(&name.value)
            && let Value::Array(items) = &item.value
            && let Some(Item {
                value: Value::Number(first),
                ..
            }) = items.first()
        {
            found.fallbacks.push(format!("{}={first}", name.value));
        }
    }
    found
}

fn table<'a>(fields: &Fields<'a>, key: &str) -> &'a [(Name, Item)] {
    match fields.get(key).map(|it| &it.value) {
        Some(Value::Table(entries)) => entries,
        _ => &[],
    }
}
