//! An entry point once its overrides have values.

use crate::error::Problem;
use crate::number::{Number, Scalar};
use crate::reflect::{Reflection, invalid};
use crate::spelling::choices;
use crate::{guard, scan};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{EntryPointError, ModuleInfo, ValidationError};
use naga::{AddressSpace, Module, Override, ShaderStage};

/// WebGPU rounds each workgroup variable up to this many bytes.
const WORKGROUP_VARIABLE_ALIGNMENT: u64 = 16;

/// What a device must provide to run an entry point, beside its bindings.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pipeline {
    /// The overrides as WebGPU takes them: by `@id` where there is one, and else by name.
    pub constants: Vec<(String, f64)>,
    /// The invocations along x, y and z.
    pub workgroup_size: [u32; 3],
    /// The size of its `var<workgroup>` variables together.
    pub workgroup_bytes: u64,
    /// The size of its `var<immediate>`.
    pub immediate_bytes: u64,
}

/// Why some values for the overrides give no [`Pipeline`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The entry point needs the override of this name.
    #[error("override `{0}` has no default; give it a value")]
    MissingOverride(String),
    /// The workgroup is past naga's own limit, which is above any device's.
    #[error("the workgroup is too large for any device")]
    OversizedWorkgroup,
    /// An override is unknown, or its value does not fit it or makes the shader invalid.
    #[error(transparent)]
    Invalid(#[from] Problem),
}

impl Reflection {
    /// Gives `values` to the overrides of those names, for the compute entry point `entry_point`.
    pub fn pipeline(
        &self,
        entry_point: &str,
        values: &[(String, f64)],
    ) -> Result<Pipeline, PipelineError> {
        self.entry_point(Some(entry_point))?;
        let constants = (values.iter())
            .map(|(name, value)| Ok((key(self.override_for(name, *value)?), *value)))
            .collect::<Result<PipelineConstants, Problem>>()?;
        guard::on_large_stack(&self.file, || {
            let stage = Some((ShaderStage::Compute, entry_point));
            Ok(
                match process_overrides(&self.module, &self.info, stage, &constants) {
                    Ok((module, info)) => Ok(measure(&module, &info, entry_point, &constants)),
                    Err(error) => Err(self.explain(error)),
                },
            )
        })?
    }

    /// An override that `entry_point` needs, if `values` leave one without a value. This is much
    /// quicker than [`Self::pipeline`] when every override has one.
    pub fn missing_override(&self, entry_point: &str, values: &[(String, f64)]) -> Option<String> {
        let is_given = |it: &Override| {
            values
                .iter()
                .any(|(name, _)| it.name.as_ref() == Some(name))
        };
        if self.overrides().all(|it| it.init.is_some() || is_given(it)) {
            return None;
        }
        match self.pipeline(entry_point, values) {
            Err(PipelineError::MissingOverride(name)) => Some(name),
            _ => None,
        }
    }

    fn overrides(&self) -> impl Iterator<Item = &Override> {
        self.module.overrides.iter().map(|(_, declared)| declared)
    }

    /// The override called `name`, if it can hold `value`. naga would round one that does not fit.
    fn override_for(&self, name: &str, value: f64) -> Result<&Override, Problem> {
        let Some(found) = self.overrides().find(|it| it.name.as_deref() == Some(name)) else {
            let known = self.overrides().filter_map(|it| it.name.as_deref());
            let choices = choices(name, "overrides", known);
            return Err(Problem::new(format!(
                "the shader has no override `{name}`; {choices}"
            )));
        };
        let number = match value as i64 {
            whole if whole as f64 == value => Number::Integer(whole),
            _ => Number::Float(value),
        };
        if let Some(scalar) = self.module.types[found.ty].inner.scalar() {
            let misfit = |reason| Problem::new(format!("override `{name}`: {reason}"));
            Scalar(scalar).convert(number).map_err(misfit)?;
        }
        Ok(found)
    }

    fn explain(&self, error: PipelineConstantError) -> PipelineError {
        match error {
            PipelineConstantError::MissingValue(missing) => {
                let name = self.overrides().find(|it| key(it) == missing);
                PipelineError::MissingOverride(
                    name.and_then(|it| it.name.clone()).unwrap_or(missing),
                )
            }
            PipelineConstantError::ValidationError(error) => match error.as_inner() {
                ValidationError::EntryPoint {
                    source: EntryPointError::OutOfRangeWorkgroupSize,
                    ..
                } => PipelineError::OversizedWorkgroup,
                _ => {
                    let code = scan::blank_comments(self.file.text());
                    invalid(&self.file, &code, &self.module, &error).into()
                }
            },
            PipelineConstantError::ConstantEvaluatorError(error) => {
                Problem::new(error.to_string()).into()
            }
            error => Problem::new(error.to_string()).into(),
        }
    }
}

fn key(declared: &Override) -> String {
    let id = declared.id.map(|id| id.to_string());
    id.or_else(|| declared.name.clone()).unwrap_or_default()
}

fn measure(
    module: &Module,
    info: &ModuleInfo,
    name: &str,
    constants: &PipelineConstants,
) -> Pipeline {
    let index = (module.entry_points.iter())
        .position(|it| it.stage == ShaderStage::Compute && it.name == name)
        .expect("naga keeps the entry point that it was asked for");
    let uses = info.get_entry_point(index);
    let sizes_in = |space| {
        (module.global_variables.iter())
            .filter(move |(handle, it)| it.space == space && !uses[*handle].is_empty())
            .map(|(_, it)| module.types[it.ty].inner.try_size(module.to_ctx()))
            .map(|size| u64::from(size.unwrap_or(u32::MAX)))
    };
    Pipeline {
        constants: constants.clone().into_iter().collect(),
        workgroup_size: module.entry_points[index].workgroup_size,
        workgroup_bytes: sizes_in(AddressSpace::WorkGroup)
            .map(|size| size.next_multiple_of(WORKGROUP_VARIABLE_ALIGNMENT))
            .sum(),
        immediate_bytes: sizes_in(AddressSpace::Immediate).sum(),
    }
}
