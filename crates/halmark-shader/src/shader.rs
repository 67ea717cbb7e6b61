//! What a WGSL file offers, and its variants with other constants.

use crate::error::{Error, Problem};
use crate::number::{Number, Scalar};
use crate::reflect::{EntryPoint, Reflection};
use crate::source::{Place, SourceFile};
use crate::{guard, scan};
use naga::{ScalarKind, TypeInner};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// How many variants are kept, so that a long search does not fill the memory.
const KEPT_VARIANTS: usize = 256;

/// A module-scope `override`, or a `const` that is a scalar.
#[derive(Debug)]
pub struct Parameter {
    name: String,
    is_constant: bool,
    scalar: Scalar,
    /// The initializer with its comments blanked out, and its place.
    initializer: Option<(String, Place)>,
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
        self.scalar.to_string()
    }

    /// The same type, to convert values to.
    pub fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// The shader's own value, as it is written there.
    pub fn initializer(&self) -> Option<&str> {
        self.initializer.as_ref().map(|(_, place)| place.text())
    }

    /// The same with its comments blanked out, and where it is written.
    pub fn initializer_code(&self) -> Option<(&str, &Place)> {
        self.initializer
            .as_ref()
            .map(|(code, place)| (code.as_str(), place))
    }

    /// WGSL for a converted `value` that has this parameter's type.
    fn literal(&self, value: Number) -> String {
        match self.scalar.0.kind {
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
        let file =
            SourceFile::read(path.as_ref()).map_err(|error| Problem::new(error.to_string()))?;
        Ok(Self::parse(&file)?)
    }

    /// Validates a file that has been read.
    pub fn parse(file: &Arc<SourceFile>) -> Result<Self, Problem> {
        let original = Arc::new(Reflection::new(file)?);
        Ok(Self(Arc::new(Parsed {
            parameters: guard::on_large_stack(file, || Ok(parameters(&original)))?,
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
        Ok(self
            .0
            .original
            .find_entry_point(name, "name one with --function")?)
    }

    /// The overrides and constants, in the order of the file.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The override or constant called `name`.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters().iter().find(|known| known.name == name)
    }

    /// The shader as it was written.
    pub fn original(&self) -> &Arc<Reflection> {
        &self.0.original
    }

    /// The shader with other values for some of its own constants, which must be in the order of
    /// the file and [converted](Scalar::convert). Every line keeps its number.
    pub fn variant(&self, constants: &[(&Parameter, Number)]) -> Result<Arc<Reflection>, Problem> {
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
            if let Some((_, old)) = &constant.initializer {
                let line_breaks = "\n".repeat(old.text().matches('\n').count());
                text.replace_range(old.span.clone(), &(constant.literal(*value) + &line_breaks));
            }
        }
        let variant = Reflection::new(&self.file().with_text(text))
            .map_err(|problem| problem.with_note(&format!("where {key}")))?;
        if variants.len() >= KEPT_VARIANTS {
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
    let mut declarations = scan::declarations(&code);
    declarations.retain(|declaration| declaration.keyword != "fn");
    let is_untyped = |it: &&scan::Declaration<'_>| !types.contains_key(&code[it.name.clone()]);
    let untyped = Vec::from_iter(declarations.iter().filter(is_untyped));
    let abstract_types = abstract_types(file.text(), &code, &untyped);
    let parameter = |declaration: scan::Declaration<'_>| {
        let name = &code[declaration.name];
        let initializer =
            (declaration.initializer).map(|span| (code[span.clone()].into(), file.place(span)));
        let scalar = match types.get(name) {
            Some(TypeInner::Scalar(scalar)) => *scalar,
            Some(_) => return None,
            None => *abstract_types.get(name)?,
        };
        Some(Parameter {
            name: name.into(),
            is_constant: declaration.keyword == "const",
            scalar: Scalar(scalar),
            initializer,
        })
    };
    declarations.into_iter().filter_map(parameter).collect()
}

/// The types of those `declarations` that are abstract scalars, whose constants naga drops.
fn abstract_types<'a>(
    text: &str,
    code: &'a str,
    declarations: &[&scan::Declaration<'_>],
) -> HashMap<&'a str, naga::Scalar> {
    let mut types = HashMap::new();
    let mut names = Vec::new();
    for declaration in declarations {
        let name = &code[declaration.name.clone()];
        let value = (declaration.initializer.clone()).map_or("", |span| &code[span]);
        match Number::parse(value) {
            Some(Number::Integer(_)) => _ = types.insert(name, naga::Scalar::ABSTRACT_INT),
            Some(Number::Float(_)) => _ = types.insert(name, naga::Scalar::ABSTRACT_FLOAT),
            _ if value.starts_with("array(") && !value.contains('[') => {}
            _ => names.push(name),
        }
    }
    probe(text, &names, &mut types);
    types
}

/// Asks naga for the type of a variable made from each name. One that is no number fails the
/// whole parse, so the rest are then asked for in halves.
fn probe<'a>(text: &str, names: &[&'a str], types: &mut HashMap<&'a str, naga::Scalar>) {
    const PROBE: &str = "halmark_type_probe_";
    if names.is_empty() {
        return;
    }
    let mut probed = text.to_owned();
    for (index, name) in names.iter().enumerate() {
        probed += &format!("\nvar<private> {PROBE}{index} = {name} - {name};");
    }
    let Ok(module) = naga::front::wgsl::parse_str(&probed) else {
        if names.len() > 1 {
            let (first, second) = names.split_at(names.len() / 2);
            probe(text, first, types);
            probe(text, second, types);
        }
        return;
    };
    types.extend(module.global_variables.iter().filter_map(|(_, variable)| {
        let index: usize = variable.name.as_ref()?.strip_prefix(PROBE)?.parse().ok()?;
        let scalar = match module.types[variable.ty].inner {
            TypeInner::Scalar(naga::Scalar::I32) => naga::Scalar::ABSTRACT_INT,
            TypeInner::Scalar(naga::Scalar::F32) => naga::Scalar::ABSTRACT_FLOAT,
            _ => return None,
        };
        Some((*names.get(index)?, scalar))
    }));
}
