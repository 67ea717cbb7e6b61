//! What is asked of a source, and the points of its sweep.

use crate::source::Kind;
use crate::{Error, Result, Source};
use halmark_manifest::{Preprocessing, Settings};
use halmark_tensor::ValueParser;

/// What to call in a [`Source`]. Texts are written as on the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The function. Unset, it is each that takes no inputs, or else the only one.
    pub function: Option<String>,
    /// The inputs, such as `4xf32=1`, `@a.npy` or `auto`.
    pub inputs: Vec<String>,
    /// The inputs of another function of the program, in which `dims` may be of use too.
    pub other_inputs: Vec<String>,
    /// The seed of random inputs.
    pub seed: u64,
    /// Dims and their values, such as `n=1024,4096`.
    pub dims: Vec<String>,
    /// For WGSL: values of overrides and constants, such as `WG=64` or `smooth.WG=64`.
    pub overrides: Vec<String>,
    /// For WGSL: inputs by name, such as `x=4xf32=1` or `params={n=4}`.
    pub binds: Vec<String>,
    /// For WGSL: what the source was [opened with](Source::map_with). Its defines beat tuned values.
    pub preprocessing: Preprocessing,
    /// For a bare shader: its workgroup counts, such as `ceil_div(4096, WG), 2`.
    pub workgroups: Option<String>,
    /// For a bare shader: the arithmetic operations of its launch, such as `2 * n`.
    pub flops: Option<String>,
    /// For a bare shader: the bytes that its launch must read and write.
    pub bytes: Option<String>,
}

impl Request {
    pub(crate) fn parser(&self) -> ValueParser {
        ValueParser::default().with_seed(self.seed)
    }
}

/// The settings at each combination of the request's dims, and so at least one. An override or a
/// define fixes its value, unless `tune_flags` have candidates for it.
pub(crate) fn points(request: &Request, tune_flags: &[String]) -> Result<Vec<Settings>> {
    let is_among =
        |texts: &[String], text: &str| texts.iter().any(|it| name_of(it) == name_of(text));
    let defines = request.preprocessing.defines.iter();
    let defines = defines.filter(|it| !is_among(tune_flags, it) && !is_among(&request.dims, it));
    let settings = defines.fold(Settings::new(), |all, it| {
        all.with_fixed_define(name_of(it))
    });
    let mut overrides = request
        .overrides
        .iter()
        .filter(|it| !is_among(tune_flags, it));
    let settings = overrides.try_fold(settings, |it, text| it.with_override(text));
    (settings.and_then(|it| it.sweep(&request.dims))).map_err(Error::request)
}

/// The `WG` of `WG=32,64` or `smooth.WG=64`.
fn name_of(assignment: &str) -> &str {
    let name = assignment.split('=').next().unwrap_or_default();
    name.rsplit('.').next().unwrap_or_default().trim()
}

pub(crate) fn check_applies(source: &Source, request: &Request) -> Result<()> {
    let misplaced = match source.0 {
        Kind::Iree(..) if !request.overrides.is_empty() => {
            "--override is for WGSL, not for a .vmfb or a model"
        }
        Kind::Iree(..)
            if !request.binds.is_empty() || request.preprocessing != Preprocessing::default() =>
        {
            "--bind, --define, --include_path and --prelude are for WGSL, not for a .vmfb or a model"
        }
        Kind::Iree(..) | Kind::Manifest(_) if request.workgroups.is_some() => {
            "--workgroups is for a bare .wgsl shader; other modules have their own"
        }
        Kind::Iree(..) | Kind::Manifest(_)
            if request.flops.is_some() || request.bytes.is_some() =>
        {
            "--flops and --bytes are for a bare .wgsl shader; a model's work is counted, and a manifest states its own"
        }
        _ => return Ok(()),
    };
    Err(Error::request(misplaced))
}
