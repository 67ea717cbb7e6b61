//! A shader's winners, written out for its host program.

use crate::{Engine, Error, Result, TuneJob};
use halmark_file::{OutputFile, real_path};
use halmark_manifest::{Manifest, Number, ParameterKind, SHARED};
use halmark_text::inert;
use halmark_tune::Report;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct Files {
    /// One for each kernel, or none.
    shaders: Vec<(PathBuf, OutputFile)>,
    defines: Option<(PathBuf, OutputFile)>,
}

impl Files {
    /// Opens them before the search, so that a mistake in a path costs no time.
    pub(super) fn open(job: &TuneJob, manifest: &Manifest) -> Result<Self> {
        let open = |path: PathBuf| {
            if manifest
                .files()
                .iter()
                .any(|it| real_path(it.path()).ok() == real_path(&path).ok())
            {
                return Err(Error::invalid(
                    "it is a source of what is tuned; write the winners to another file",
                )
                .within(path.display()));
            }
            Ok((path.clone(), OutputFile::open(path)?))
        };
        let mut paths = Vec::from_iter(job.output_module.clone());
        if let ([path], 2..) = (&paths[..], manifest.kernels().count()) {
            paths = manifest
                .kernels()
                .enumerate()
                .map(|(index, it)| for_kernel(path, it.name(), index))
                .collect();
        }
        Ok(Self {
            shaders: paths.into_iter().map(open).collect::<Result<_>>()?,
            defines: job.output_defines.clone().map(open).transpose()?,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shaders.is_empty() && self.defines.is_none()
    }

    pub(super) fn write(
        self,
        engine: &Engine<'_>,
        manifest: &Manifest,
        report: &Report,
    ) -> Result<()> {
        let write = |(path, file): (PathBuf, OutputFile), text: String| {
            file.write(|out| out.write_all(text.as_bytes()))?;
            engine.note(format_args!("wrote {}", path.display()));
            Result::<_>::Ok(())
        };
        for (file, kernel) in self.shaders.into_iter().zip(manifest.kernels()) {
            write(file, kernel.to_wgsl(&report.settings)?)?;
        }
        let Some(file) = self.defines else {
            return Ok(());
        };
        let (text, mut seen) = (defines(manifest, report), HashMap::new());
        for line in text.lines().filter(|it| it.starts_with('#')) {
            let name = line.split(' ').nth(1).unwrap_or_default();
            if seen
                .insert(name, line)
                .is_some_and(|earlier| earlier != line)
            {
                engine.warn(format_args!("kernels chose different values of {name}, so give each only its own part of the defines"));
            }
        }
        write(file, text)
    }
}

/// `fast.blur.wgsl` for `fast.wgsl`. A name that is no plain word must not become a path.
fn for_kernel(path: &Path, name: &str, index: usize) -> PathBuf {
    let word = if super::is_name(name) {
        name.trim().into()
    } else {
        index.to_string()
    };
    path.with_extension(word)
        .with_added_extension(path.extension().unwrap_or_default())
}

fn defines(manifest: &Manifest, report: &Report) -> String {
    let mut text = String::new();
    for (index, kernel) in report.kernels.iter().enumerate() {
        let shaders = manifest
            .kernels()
            .filter(|it| [it.name(), SHARED].contains(&&*kernel.name));
        let shaders = Vec::from_iter(shaders.map(|it| it.shader()));
        let later = report.kernels[index + 1..]
            .iter()
            .filter(|it| it.name == SHARED);
        let beaten = Vec::from_iter(later.flat_map(|it| &it.selected.values).map(|it| &it.0));
        text += &format!("// The winners of `{}`.\n", inert(&kernel.name));
        for (name, value) in kernel
            .selected
            .values
            .iter()
            .filter(|it| !beaten.contains(&&it.0))
        {
            let define = shaders
                .iter()
                .find_map(|it| it.parameter(name))
                .filter(|it| it.kind() == ParameterKind::Define);
            // In C, a switch is off only while it is not defined.
            text += &match (define, value) {
                (Some(_), Number::Boolean(false)) => format!("#undef {name}\n"),
                (Some(define), _) => format!("#define {name} {}\n", define.literal(*value)),
                (None, _) => format!("#define {name} {value}\n"),
            };
        }
    }
    text
}
