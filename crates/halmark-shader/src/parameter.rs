//! The values of a shader that can be set and tuned.

use crate::compose::Define;
use crate::number::{Number, Scalar};
use crate::reflect::Reflection;
use crate::scan;
use crate::source::Place;
use naga::{ScalarKind, TypeInner};
use std::collections::HashMap;
use std::ops::Range;

const WORKGROUP_SIZES: [&str; 3] = ["workgroup_size_x", "workgroup_size_y", "workgroup_size_z"];
/// What may follow the digits of a literal.
const SUFFIXES: [char; 4] = ['u', 'i', 'f', 'h'];

/// A module-scope `override`, a `const` that is a scalar, a define that is a number or a switch, or
/// a literal in `@workgroup_size`.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    kind: ParameterKind,
    scalar: Scalar,
    /// The initializer as it was written, with its comments blanked out, and its place.
    initializer: Option<(String, Place)>,
    /// The part of the WGSL that another value replaces. A define has none.
    pub(crate) slot: Range<usize>,
}

/// What a [`Parameter`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// An `override`.
    Override,
    /// A `const`.
    Constant,
    /// A define, from the host or from `#define`.
    Define,
    /// A literal in `@workgroup_size`.
    WorkgroupSize,
}

impl Parameter {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// Whether another value changes the shader's text, as it does for all but an `override`.
    pub fn is_constant(&self) -> bool {
        self.kind != ParameterKind::Override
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
        let (code, place) = self.initializer.as_ref()?;
        Some(if self.kind == ParameterKind::Define {
            code
        } else {
            place.text()
        })
    }

    /// The same with its comments blanked out, and where it is written.
    pub fn initializer_code(&self) -> Option<(&str, &Place)> {
        self.initializer
            .as_ref()
            .map(|(code, place)| (code.as_str(), place))
    }

    /// WGSL for a converted `value` that has this parameter's type.
    pub fn literal(&self, value: Number) -> String {
        match (self.scalar.0.kind, self.initializer()) {
            (ScalarKind::Bool, _) => value.to_string(),
            (_, Some(old))
                if matches!(
                    self.kind,
                    ParameterKind::Define | ParameterKind::WorkgroupSize
                ) =>
            {
                format!("{value}{}", &old[without_suffix(old).len()..])
            }
            (ScalarKind::AbstractInt | ScalarKind::AbstractFloat, _) => value.to_string(),
            _ => format!("{}({value})", self.wgsl_type()),
        }
    }

    fn of_literal(
        name: &str,
        kind: ParameterKind,
        text: &str,
        place: Place,
        slot: Range<usize>,
        defines: &[Define],
    ) -> Option<Self> {
        let is_integer = kind == ParameterKind::Define && is_integer(text, &place, defines, 0);
        let scalar = match Number::parse(without_suffix(text)) {
            Some(Number::Boolean(_)) => naga::Scalar::BOOL,
            Some(Number::Integer(_)) if !text.ends_with(['f', 'h']) => naga::Scalar::ABSTRACT_INT,
            Some(_) => naga::Scalar::ABSTRACT_FLOAT,
            None if is_integer => naga::Scalar::ABSTRACT_INT,
            None => return None,
        };
        let initializer = Some((text.into(), place));
        Some(Self {
            name: name.into(),
            kind,
            scalar: Scalar(scalar),
            initializer,
            slot,
        })
    }
}

fn without_suffix(literal: &str) -> &str {
    literal
        .trim_end_matches(|it| SUFFIXES.contains(&it) && !(it == 'f' && literal.starts_with("0x")))
}

/// Whether a define's `text` is one integer wherever it is put, which `2 + 2` is not.
fn is_integer(text: &str, place: &Place, defines: &[Define], depth: usize) -> bool {
    const MAX_DEPTH: usize = 4;
    let inside = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let whole = inside.or(text
        .chars()
        .all(|it| it.is_alphanumeric() || it == '_')
        .then_some(text));
    let is_known = |name| {
        defines
            .iter()
            .any(|it| it.name == name && is_integer(&it.value, place, defines, depth + 1))
    };
    let expression = whole
        .filter(|_| depth < MAX_DEPTH)
        .and_then(|it| crate::Expression::parse_wgsl(it, place).ok());
    expression.is_some_and(|it| it.names().all(|it| is_known(it.0.to_owned())))
}

/// An initializer from before preprocessing, which still names the defines and so follows them when
/// they are tuned. Other names get the suffixes of the `linked` text, since without one a name means
/// another module's constant.
fn as_written(written: &str, linked: &str, defines: &[Define]) -> String {
    let linked = Vec::from_iter(scan::tokens(linked).map(|it| &linked[it]));
    let mut suffixed: HashMap<&str, &str> = linked
        .iter()
        .filter_map(|it| Some((it.rsplit_once("__")?.0, *it)))
        .collect();
    suffixed.retain(|name, _| !linked.contains(name) && defines.iter().all(|it| it.name != *name));
    let (written, mut text, mut done) = (scan::blank_comments(written), String::new(), 0);
    for token in scan::tokens(&written) {
        text += &written[std::mem::replace(&mut done, token.end)..token.start];
        let word = &written[token];
        text += suffixed.get(word).unwrap_or(&word);
    }
    text
}

/// The overrides and constants in the order of the text, and then the defines. A constant that has
/// a define's name only hands its value on.
pub(crate) fn parameters(reflection: &Reflection, defines: &[Define]) -> Vec<Parameter> {
    let Reflection { file, module, .. } = reflection;
    let overrides = module.overrides.iter().map(|(_, o)| (&o.name, o.ty));
    let constants = module.constants.iter().map(|(_, c)| (&c.name, c.ty));
    let types: HashMap<&str, &TypeInner> = (overrides.chain(constants))
        .filter_map(|(name, ty)| Some((name.as_deref()?, &module.types[ty].inner)))
        .collect();
    let code = scan::blank_comments(file.text());
    let mut declarations = scan::declarations(&code);
    declarations.retain(|it| {
        it.keyword != "fn"
            && defines
                .iter()
                .all(|define| define.name != code[it.name.clone()])
    });
    let is_untyped = |it: &&scan::Declaration<'_>| !types.contains_key(&code[it.name.clone()]);
    let untyped = Vec::from_iter(declarations.iter().filter(is_untyped));
    let abstract_types = abstract_types(file.text(), &code, &untyped);
    let parameter = |declaration: scan::Declaration<'_>| {
        let name = &code[declaration.name];
        let initializer = declaration.initializer.clone().map(|span| {
            let place = file.place(span.clone()).original();
            (as_written(place.text(), &code[span], defines), place)
        });
        let scalar = match types.get(name) {
            Some(TypeInner::Scalar(scalar)) => *scalar,
            Some(_) => return None,
            None => *abstract_types.get(name)?,
        };
        Some(Parameter {
            name: name.into(),
            kind: if declaration.keyword == "const" {
                ParameterKind::Constant
            } else {
                ParameterKind::Override
            },
            scalar: Scalar(scalar),
            initializer,
            slot: declaration
                .initializer
                .unwrap_or(declaration.end..declaration.end),
        })
    };
    let define = |Define { name, value, place }: &Define| {
        let text = if value.is_empty() { "true" } else { value };
        Parameter::of_literal(
            name,
            ParameterKind::Define,
            text,
            place.clone(),
            0..0,
            defines,
        )
    };
    (declarations.into_iter().filter_map(parameter))
        .chain(defines.iter().filter_map(define))
        .collect()
}

/// The literals in the `@workgroup_size` of the entry point that is named at `offset`.
pub(crate) fn workgroup_sizes(reflection: &Reflection, offset: usize) -> Vec<Parameter> {
    let (file, code) = (
        &reflection.file,
        scan::blank_comments(&reflection.file.text()[..offset]),
    );
    let Some(attribute) = scan::tokens(&code)
        .filter(|it| code[it.clone()] == *"workgroup_size")
        .last()
    else {
        return Vec::new();
    };
    let mut start = attribute.end + code[attribute.end..].find('(').map_or(0, |it| it + 1);
    let (mut found, arguments) = (Vec::new(), &code[start..]);
    // Inside other brackets, a comma would separate no axes.
    let arguments = arguments
        .split(')')
        .next()
        .filter(|it| !it.contains('('))
        .unwrap_or_default();
    for (name, argument) in WORKGROUP_SIZES.into_iter().zip(arguments.split(',')) {
        let slot =
            start + argument.len() - argument.trim_start().len()..start + argument.trim_end().len();
        let written = file.place(slot.clone()).original();
        found.extend(Parameter::of_literal(
            name,
            ParameterKind::WorkgroupSize,
            written.text(),
            written.clone(),
            slot,
            &[],
        ));
        start += argument.len() + 1;
    }
    found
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
