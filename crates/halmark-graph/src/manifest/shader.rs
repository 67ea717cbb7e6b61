//! What a WGSL file offers, and its variants with other constants.

use super::error::{Error, Problem, choices};
use super::model::Given;
use super::number::{Number, scalar_name};
use super::reflect::{EntryPoint, Reflection};
use super::source::{Located, Place, SourceFile};
use super::{expression::Expression, scan};
use naga::{Scalar, ScalarKind, TypeInner};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// How many variants are kept, so that a long search does not fill the memory.
const MAX_VARIANTS: usize = 256;

/// A module-scope `override`, or a `const` that is a scalar.
#[derive(Debug)]
pub struct Parameter {
    name: String,
    is_constant: bool,
    pub(super) scalar: Scalar,
    pub(super) initializer: Option<Place>,
    /// The initializer, if it is a literal or integer arithmetic.
    pub(super) default: Option<Located<Given>>,
}

impl Parameter {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a `const`, and not an `override`.
    pub fn is_constant(&self) -> bool {
        self.is_constant
    }

    /// The declared or inferred type, such as `u32` or `AbstractInt`.
    pub fn wgsl_type(&self) -> String {
        scalar_name(self.scalar)
    }

    /// The shader's own value, as it is written there.
    pub fn initializer(&self) -> Option<&str> {
        self.initializer.as_ref().map(Place::text)
    }

    /// WGSL for a converted `value` that has this parameter's type.
    fn literal(&self, value: Number) -> String {
        match self.scalar.kind {
            ScalarKind::Bool | ScalarKind::AbstractInt | ScalarKind::AbstractFloat => {
                value.to_string()
            }
            _ => format!("{}({value})", self.wgsl_type()),
        }
    }
}

/// A parsed and validated WGSL file. Clones share it.
#[derive(Clone, Debug)]
pub struct Shader(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    original: Arc<Reflection>,
    parameters: Vec<Parameter>,
    /// By the constants that were replaced.
    variants: Mutex<HashMap<String, Arc<Reflection>>>,
}

impl Shader {
    /// Reads and validates the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file = SourceFile::read(path.as_ref()).map_err(Problem::new)?;
        Ok(Self::parse(&file)?)
    }

    pub(super) fn parse(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        let original = Arc::new(Reflection::new(file)?);
        Ok(Self(Arc::new(Parsed {
            parameters: parameters(&original),
            original,
            variants: Mutex::default(),
        })))
    }

    /// The file.
    pub fn file(&self) -> &SourceFile {
        &self.0.original.file
    }

    /// The compute entry points, in the order of the file.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.0.original.entry_points
    }

    /// The compute entry point called `name`, or without a name the only one.
    pub fn entry_point(&self, name: Option<&str>) -> Result<&EntryPoint, Error> {
        let index = self.find_entry_point(name).map_err(Problem::new)?;
        Ok(&self.entry_points()[index])
    }

    /// The overrides and constants, in the order of the file.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    pub(super) fn find_entry_point(&self, name: Option<&str>) -> Result<usize, String> {
        let path = self.file().path().display();
        let names: Vec<&str> = self.entry_points().iter().map(EntryPoint::name).collect();
        match (name, names.len()) {
            (_, 0) => Err(format!("{path} has no @compute entry point")),
            (None, 1) => Ok(0),
            (None, _) => Err(format!(
                "{path} has several entry points; name one with --function: {}",
                names.join(", ")
            )),
            (Some(name), _) => names.iter().position(|n| *n == name).ok_or_else(|| {
                let choices = choices(name, "entry points", names);
                format!("{path} has no compute entry point `{name}`; {choices}")
            }),
        }
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters().iter().find(|known| known.name == name)
    }

    pub(super) fn require_parameter(&self, name: &str) -> Result<&Parameter, String> {
        self.parameter(name).ok_or_else(|| {
            let known = self.parameters().iter().map(Parameter::name);
            format!(
                "{} has no override or scalar constant `{name}`; {}",
                self.file().path().display(),
                choices(name, "overrides and constants", known)
            )
        })
    }

    pub(super) fn original(&self) -> &Arc<Reflection> {
        &self.0.original
    }

    /// The shader with other values for some constants, given in the order of the file.
    pub(super) fn variant(
        &self,
        constants: &[(&Parameter, Number)],
    ) -> Result<Arc<Reflection>, Problem> {
        if constants.is_empty() {
            return Ok(self.0.original.clone());
        }
        let pairs =
            (constants.iter()).map(|(constant, value)| format!("{} = {value}", constant.name));
        let key = pairs.collect::<Vec<_>>().join(", ");
        let mut variants = (self.0.variants.lock()).unwrap_or_else(PoisonError::into_inner);
        if let Some(variant) = variants.get(&key) {
            return Ok(variant.clone());
        }
        let mut text = self.file().text().to_owned();
        for (constant, value) in constants.iter().rev() {
            if let Some(old) = &constant.initializer {
                let line_breaks = "\n".repeat(old.text().matches('\n').count());
                text.replace_range(old.span.clone(), &(constant.literal(*value) + &line_breaks));
            }
        }
        let variant = Reflection::new(&self.file().with_text(text))
            .map_err(|problem| problem.with_note(&format!("where {key}")))?;
        if variants.len() >= MAX_VARIANTS {
            variants.clear();
        }
        Ok(variants.entry(key).or_insert(Arc::new(variant)).clone())
    }
}

fn parameters(reflection: &Reflection) -> Vec<Parameter> {
    let Reflection { file, module, .. } = reflection;
    let overrides = module.overrides.iter().map(|(_, o)| (&o.name, o.ty));
    let constants = module.constants.iter().map(|(_, c)| (&c.name, c.ty));
    let types: HashMap<&str, &TypeInner> = (overrides.chain(constants))
        .filter_map(|(name, ty)| Some((name.as_deref()?, &module.types[ty].inner)))
        .collect();
    let code = scan::blank_comments(file.text());
    let parameter = |declaration: scan::Declaration<'_>| {
        let name = &code[declaration.name];
        let text = (declaration.initializer.clone()).map_or("", |span| &code[span]);
        let initializer = declaration.initializer.map(|span| file.place(span));
        let literal = Number::parse(text);
        let scalar = match (types.get(name), literal) {
            (Some(TypeInner::Scalar(scalar)), _) => *scalar,
            (Some(_), _) => return None,
            (None, Some(Number::Integer(_))) => Scalar::ABSTRACT_INT,
            (None, Some(Number::Float(_))) => Scalar::ABSTRACT_FLOAT,
            (None, _) => abstract_type(file.text(), name)?,
        };
        let given = |place: &Place| {
            let given = match scalar.kind {
                ScalarKind::Float | ScalarKind::AbstractFloat => {
                    Given::Number(Number::parse(text.trim_end_matches(['f', 'h']))?)
                }
                _ => Given::Expression(Expression::parse_wgsl(text, place)?),
            };
            Some(place.holding(given))
        };
        Some(Parameter {
            name: name.into(),
            is_constant: declaration.keyword == "const",
            scalar,
            default: initializer.as_ref().and_then(given),
            initializer,
        })
    };
    (scan::declarations(&code).into_iter())
        .filter(|declaration| declaration.keyword != "fn")
        .filter_map(parameter)
        .collect()
}

/// naga drops constants of abstract type, so ask it for the type of a variable made from one.
fn abstract_type(text: &str, name: &str) -> Option<Scalar> {
    const PROBE: &str = "halmark_type_probe";
    let probed = format!("{text}\nvar<private> {PROBE} = {name} - {name};");
    let module = naga::front::wgsl::parse_str(&probed).ok()?;
    let mut variables = module.global_variables.iter();
    let (_, probe) = variables.find(|(_, variable)| variable.name.as_deref() == Some(PROBE))?;
    match module.types[probe.ty].inner {
        TypeInner::Scalar(Scalar::I32) => Some(Scalar::ABSTRACT_INT),
        TypeInner::Scalar(Scalar::F32) => Some(Scalar::ABSTRACT_FLOAT),
        _ => None,
    }
}
