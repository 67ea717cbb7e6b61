//! What a tuner is given of a source.

use crate::source::Kind;
use crate::workload::{check_applies, points};
use crate::{Error, Request, Result, Source, shader};
use halmark_manifest::{Manifest, Settings};
use halmark_program::Value;

/// What to tune at one point of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuningTarget {
    /// The manifest, which for a bare shader is made from the request.
    pub manifest: Manifest,
    /// The point's dims, and the values that the request fixes.
    pub settings: Settings,
    /// A bare shader's inputs, which belong in its key.
    /// See [`halmark_tune::cache::Key::with_shader_inputs`].
    pub shader_inputs: Option<Vec<Value>>,
}

impl Source {
    /// What to tune at each point of the request's sweep.
    ///
    /// `tune_flags` are a bare shader's candidates, such as `WG=32,64`. An override of a name that
    /// has them sets its default; any other override fixes a value.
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
        let is_tuned = |text: &&String| tune_flags.iter().any(|it| name_of(it) == name_of(text));
        let fixed = request.overrides.iter().filter(|text| !is_tuned(text));
        let points = points(fixed, &request.dims)?;
        let (manifest, inputs) = match &self.0 {
            Kind::Shader(shader) => {
                let (manifest, inputs) = shader::manifest(shader, request, &points[0], tune_flags)?;
                (manifest, Some(inputs))
            }
            Kind::Manifest(manifest) if tune_flags.is_empty() => (manifest.clone(), None),
            _ => {
                return Err(Error::request(
                    "--tune is for a bare .wgsl shader; a manifest lists candidates in `tune`",
                ));
            }
        };
        let target = |settings| TuningTarget {
            manifest: manifest.clone(),
            settings,
            shader_inputs: inputs.clone(),
        };
        Ok(points.into_iter().map(target).collect())
    }
}

/// The `WG` of `WG=32,64` or `smooth.WG=64`.
fn name_of(assignment: &str) -> &str {
    let name = assignment.split('=').next().unwrap_or_default();
    name.rsplit('.').next().unwrap_or_default().trim()
}
