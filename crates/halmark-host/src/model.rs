//! An ONNX or MLIR model as a source, with a module for each point of a sweep.

use crate::request::{check_applies, points};
use crate::source::Kind;
use crate::{Error, Request, Result, Source, sizes};
use halmark_compile::{Compiled, Model};
use halmark_iree::Module;
use std::path::Path;

#[derive(Debug)]
pub(crate) struct Builds {
    pub(crate) model: Model,
    /// Never empty.
    pub(crate) points: Vec<Build>,
}

#[derive(Debug)]
pub(crate) struct Build {
    sizes: Vec<(String, u64)>,
    pub(crate) module: Module,
    pub(crate) compiled: Compiled,
}

impl Builds {
    pub(crate) fn at(&self, sizes: &[(String, u64)]) -> Result<&Build> {
        let build = self.points.iter().find(|it| it.sizes == sizes);
        build.ok_or_else(|| Error::request("the model was compiled for other values of --dim"))
    }
}

impl Source {
    /// `model` as `compile` builds it for the sizes of each point of the request's sweep. It may
    /// import from the `.vmfb` modules `earlier`.
    ///
    /// # Safety
    ///
    /// As for [`Self::map`]. That holds for the compiler's cache too, where halmark only ever
    /// replaces or removes whole files.
    #[allow(unsafe_code)]
    pub unsafe fn compile(
        earlier: &[impl AsRef<Path>],
        model: Model,
        request: &Request,
        mut compile: impl FnMut(&[(String, u64)]) -> halmark_compile::Result<Compiled>,
    ) -> Result<Self> {
        let mut source = match earlier {
            [] => Self(Kind::Iree(Vec::new(), Vec::new()), None),
            // SAFETY: The caller keeps the files as they are.
            _ => unsafe { Self::map(earlier) }?,
        };
        check_applies(&source, request)?;
        let Kind::Iree(modules, names) = &mut source.0 else {
            return Err(Error::module(
                "a shader or manifest must be the only module",
            ));
        };
        let mut builds = Vec::new();
        for point in points(request, &[])? {
            let sizes = sizes::of(&point, request, Some(&model))?;
            let compiled = compile(&sizes)?;
            // It is mapped now, since the next point's module may push it out of the cache.
            // SAFETY: The caller keeps the cache's files as they are.
            let module = unsafe { Module::map(&compiled.module) }.map_err(Error::module)?;
            builds.push(Build {
                sizes,
                module,
                compiled,
            });
        }
        modules.push(builds[0].module.clone());
        names.push(model.path().display().to_string());
        source.1 = Some(Builds {
            model,
            points: builds,
        });
        Ok(source)
    }

    /// How a model was compiled at the first point of its sweep.
    pub fn model(&self) -> Option<&Compiled> {
        Some(&self.1.as_ref()?.points[0].compiled)
    }
}

/// `given`, with what is safe for the model in place of each `auto`. None means all `auto`.
pub(crate) fn safe_inputs(model: &Model, given: &[String]) -> Vec<String> {
    match (given, model.safe_inputs()) {
        ([], []) => vec!["auto".into()],
        ([], safe) => safe.into(),
        ([only], safe @ [_, ..]) if only == "auto" => safe.into(),
        (_, safe) => Vec::from_iter(given.iter().enumerate().map(|(index, text)| {
            safe.get(index)
                .filter(|_| text == "auto")
                .unwrap_or(text)
                .clone()
        })),
    }
}
