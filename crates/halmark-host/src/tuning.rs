//! What a tuner is given of a source.

use crate::request::{check_applies, points};
use crate::source::Kind;
use crate::{Error, Request, Result, Source, binds, shader};
use halmark_manifest::{Manifest, Settings};
use halmark_program::{Function, Value};

/// What to tune at one point of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuningTarget {
    /// The manifest, which for a bare shader is made from the request.
    pub manifest: Manifest,
    /// The point's dims, and the values that the request fixes.
    pub settings: Settings,
    /// A bare shader's inputs, which belong in its key. [`Key::with_shader_inputs`] gives the
    /// tuner's key only if every binding takes an input, which a table, a sampler or immediate data
    /// does not.
    ///
    /// [`Key::with_shader_inputs`]: halmark_tune::cache::Key::with_shader_inputs
    pub shader_inputs: Option<Vec<Value>>,
}

impl Source {
    /// What to tune at each point of the request's sweep.
    ///
    /// `tune_flags` are a bare shader's candidates, such as `WG=32,64`. An override or a define of
    /// a name that has them sets its default; any other fixes a value.
    pub fn tuning_targets(
        &self,
        request: &Request,
        tune_flags: &[String],
    ) -> Result<Vec<TuningTarget>> {
        if !self.is_wgsl() {
            return Err(Error::request(
                "a .vmfb cannot be tuned, since its launches were fixed when it was compiled; \
                 give its .onnx or .mlir model, a .toml manifest or a .wgsl shader",
            ));
        }
        check_applies(self, request)?;
        let mut last = None;
        let target = |settings| {
            let (manifest, shader_inputs) = match &self.0 {
                Kind::Shader(shader) => {
                    let bare = shader::bare(&mut last, shader, request, &settings, tune_flags)?;
                    (bare.manifest.clone(), Some(bare.inputs.clone()))
                }
                Kind::Manifest(manifest) if tune_flags.is_empty() => (manifest.clone(), None),
                _ => {
                    return Err(Error::request(
                        "--tune is for a bare .wgsl shader; a manifest lists candidates in `tune`",
                    ));
                }
            };
            Ok(TuningTarget {
                manifest,
                settings,
                shader_inputs,
            })
        };
        points(request, tune_flags)?
            .into_iter()
            .map(target)
            .collect()
    }
}

impl TuningTarget {
    /// What `request` gives to one of the manifest's functions, unless that is nothing.
    pub fn inputs(&self, function: &Function, request: &Request) -> Result<Option<Vec<Value>>> {
        if self.shader_inputs.is_some() || request.inputs.is_empty() && request.binds.is_empty() {
            return Ok(self.shader_inputs.clone());
        }
        binds::values(&self.manifest, &self.settings, function, request).map(Some)
    }
}
