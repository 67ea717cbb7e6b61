//! What a WGSL file offers, and its variants with other values.

use crate::compose::{Composed, Define, Preprocessing, Recipe};
use crate::error::{Error, Problem};
use crate::guard;
use crate::number::Number;
use crate::parameter::{Parameter, ParameterKind, parameters, workgroup_sizes};
use crate::reflect::{EntryPoint, Reflection};
use crate::source::{SourceFile, Text};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// How many variants are kept, so that a long search does not fill the memory.
const KEPT_VARIANTS: usize = 256;
const MAX_LISTED_SWITCHES: usize = 12;

/// A preprocessed, parsed and validated WGSL file. Clones share it.
#[derive(Clone, Debug)]
pub struct Shader(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    recipe: Recipe,
    composed: Arc<Composed>,
    original: Arc<Reflection>,
    parameters: Vec<Parameter>,
    /// The entry point whose workgroup size is among the parameters.
    focus: Option<String>,
    /// The variants made so far, by the values that were replaced.
    variants: Mutex<HashMap<String, Arc<Reflection>>>,
}

impl Shader {
    /// Reads and validates the file at `path`, with nothing from a host program.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let file =
            SourceFile::read(path.as_ref()).map_err(|error| Problem::new(error.to_string()))?;
        Ok(Self::parse(&file, &Preprocessing::default())?)
    }

    /// Preprocesses and validates a file that has been read.
    pub fn parse(file: &Arc<SourceFile>, preprocessing: &Preprocessing) -> Result<Self, Problem> {
        let (recipe, composed) = Recipe::new(file, preprocessing)?;
        Self::new(recipe, composed)
    }

    fn new(recipe: Recipe, composed: Composed) -> Result<Self, Problem> {
        let original = Reflection::new(&composed.file).map_err(|problem| {
            let switches = Vec::from_iter(
                composed
                    .switches
                    .iter()
                    .map(String::as_str)
                    .take(MAX_LISTED_SWITCHES),
            );
            let more = if switches.len() < composed.switches.len() {
                ", ..."
            } else {
                ""
            };
            match switches.is_empty() || problem.message().contains("enable-extension") {
                true => problem,
                false => problem.with_note(&format!(
                    "--define can switch {}{more}",
                    switches.join(", ")
                )),
            }
        })?;
        let parameters = guard::on_large_stack(&composed.file, || {
            Ok(parameters(&original, &composed.defines))
        })?;
        Ok(Self(Arc::new(Parsed {
            recipe,
            composed: composed.into(),
            original: original.into(),
            parameters,
            focus: None,
            variants: Mutex::default(),
        })))
    }

    /// The shader with the literals in the `@workgroup_size` of `entry_point` among its parameters.
    #[must_use]
    pub fn focused_on(&self, entry_point: &str) -> Self {
        let Parsed {
            recipe,
            composed,
            original,
            ..
        } = &*self.0;
        let mut parameters = self.0.parameters.clone();
        parameters.retain(|it| it.kind() != ParameterKind::WorkgroupSize);
        let mut sizes = original
            .entry_point(Some(entry_point))
            .map_or(Vec::new(), |it| workgroup_sizes(original, it.offset));
        sizes.retain(|size| parameters.iter().all(|it| it.name() != size.name()));
        Self(Arc::new(Parsed {
            recipe: recipe.clone(),
            composed: composed.clone(),
            original: original.clone(),
            parameters: [parameters, sizes].concat(),
            focus: Some(entry_point.into()),
            variants: Mutex::default(),
        }))
    }

    /// The file.
    pub fn file(&self) -> &SourceFile {
        &self.0.composed.files[0]
    }

    /// That file, and then its preludes and all that it includes or imports.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.0.composed.files.iter().map(Arc::as_ref)
    }

    /// The defines that make a difference to it, with their values. A switch has an empty one.
    pub fn defines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .composed
            .defines
            .iter()
            .map(|it| (&*it.name, &*it.value))
    }

    /// The names that its conditions test, and that nothing defines yet.
    pub fn switches(&self) -> impl Iterator<Item = &str> {
        self.0.composed.switches.iter().map(String::as_str)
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

    /// The overrides and constants, in the order of the file, and then the defines.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The parameter called `name`.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters().iter().find(|known| known.name() == name)
    }

    /// The shader with its own values.
    pub fn original(&self) -> &Arc<Reflection> {
        &self.0.original
    }

    /// The shader with [converted](crate::Scalar::convert) `values` written in for some of its
    /// parameters.
    pub fn variant(&self, values: &[(&Parameter, Number)]) -> Result<Arc<Reflection>, Problem> {
        if values.is_empty() {
            return Ok(self.0.original.clone());
        }
        let pairs = values
            .iter()
            .map(|(it, value)| format!("{} = {value}", it.name()));
        let key = pairs.collect::<Vec<_>>().join(", ");
        let mut variants = (self.0.variants.lock()).unwrap_or_else(PoisonError::into_inner);
        if let Some(variant) = variants.get(&key) {
            return Ok(variant.clone());
        }
        let variant = (self.redefined(values).and_then(|it| it.rewritten(values)))
            .map_err(|problem| problem.with_note(&format!("where {key}")))?;
        if variants.len() >= KEPT_VARIANTS {
            variants.clear();
        }
        Ok(variants.entry(key).or_insert(variant).clone())
    }

    fn redefined(&self, values: &[(&Parameter, Number)]) -> Result<Self, Problem> {
        let mut recipe = self.0.recipe.clone();
        for (parameter, value) in values
            .iter()
            .filter(|it| it.0.kind() == ParameterKind::Define)
        {
            let literal = parameter.literal(*value);
            if parameter.initializer() != Some(&literal) {
                recipe
                    .defines
                    .push(Define::parse(&format!("{}={literal}", parameter.name()))?);
            }
        }
        if recipe.defines.len() == self.0.recipe.defines.len() {
            return Ok(self.clone());
        }
        let composed = recipe.compose()?;
        for Define { name, value, .. } in &recipe.defines[self.0.recipe.defines.len()..] {
            if composed
                .defines
                .iter()
                .any(|it| it.name == *name && it.value != *value)
            {
                return Err(Problem::new(format!(
                    "`#undef {name}` drops the value that was set; remove that line"
                )));
            }
        }
        let shader = Self::new(recipe, composed)?;
        Ok(self
            .0
            .focus
            .as_ref()
            .map_or(shader.clone(), |it| shader.focused_on(it)))
    }

    fn rewritten(&self, values: &[(&Parameter, Number)]) -> Result<Arc<Reflection>, Problem> {
        // Other defines may have moved a declaration, or left it out.
        let own = values
            .iter()
            .filter_map(|(it, value)| Some((self.parameter(it.name())?, *value)));
        let mut own = Vec::from_iter(own.filter(|it| it.0.kind() != ParameterKind::Define));
        if own.is_empty() {
            return Ok(self.0.original.clone());
        }
        own.sort_by_key(|it| it.0.slot.start);
        let (file, mut text, mut done) = (&self.0.original.written, Text::default(), 0);
        for (parameter, value) in own {
            let old = file.place(parameter.slot.clone());
            let sign = if old.span.is_empty() { " = " } else { "" };
            let line_breaks = "\n".repeat(old.text().matches('\n').count());
            text.copy(
                file,
                std::mem::replace(&mut done, old.span.end)..old.span.start,
            );
            text.push(
                &format!("{sign}{}{line_breaks}", parameter.literal(value)),
                old,
            );
        }
        text.copy(file, done..file.text().len());
        Reflection::new(&text.finish(file)).map(Arc::new)
    }
}
