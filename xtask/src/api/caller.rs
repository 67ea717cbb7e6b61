//! For each public item, code that compiles only while the item is as it was.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rustdoc_types::{
    Attribute, Crate, Function, GenericParamDefKind, Generics, Id, Impl, Item, ItemEnum,
    StructKind, Trait, Type, VariantKind,
};

use super::names::{Export, Names, impls};
use super::syntax::{Syntax, enclose, safety};

const HEADER: &str = "// Written by `cargo xtask freeze-api` at a release. Never edit it.\n";
/// The name of the lifetime that the source leaves out, where the caller cannot.
const ELIDED: &str = "'s";
/// No stable code can rely on these.
const UNPROMISED_TRAITS: [&str; 5] = [
    "Drop",
    "Freeze",
    "StructuralPartialEq",
    "TrivialClone",
    "UnsafeUnpin",
];

/// The source of a module that uses all that `crates` make public.
pub(super) fn write(crates: &[Crate]) -> Result<String> {
    let names = Names::new(crates)?;
    // The checks are sorted by the path that they are about, so that each run writes the same.
    let mut checks = Vec::new();
    for export in &names.exports {
        let lines = item(Syntax::new(&names, export.library), export);
        let lines = lines.with_context(|| format!("in {}", export.path))?;
        checks.extend(lines.into_iter().map(|line| (export.path.clone(), line)));
    }
    // All traits of one type share a check, unless their generics differ.
    let mut traits = BTreeMap::<_, (Syntax<'_>, Vec<String>)>::new();
    for library in crates {
        for block in impls(library) {
            let mut syntax = Syntax::new(&names, library);
            if !is_promised(&syntax, block) {
                continue;
            }
            let bound = enter(&mut syntax, block);
            match bound.with_context(|| format!("in an impl for {:?}", block.for_))? {
                None => checks.extend(members(&syntax, block)?),
                Some(bound) => {
                    let key = (syntax.this.clone(), syntax.generics());
                    let (_, bounds) = traits.entry(key).or_insert((syntax, Vec::new()));
                    bounds.push(bound);
                }
            }
        }
    }
    for ((type_, _), (syntax, mut bounds)) in traits {
        bounds.sort();
        let signature = format!("(it: {type_}) -> impl {}", bounds.join(" + "));
        checks.push((type_, check(&syntax, "", &signature, "it")));
    }
    checks.sort();
    Ok((checks.iter()).fold(HEADER.into(), |text: String, (_, line)| text + line + "\n"))
}

/// A function with the generics that are in scope, and a name that clashes with no other.
fn check(syntax: &Syntax<'_>, keywords: &str, signature: &str, body: &str) -> String {
    let (parameters, clause) = syntax.generics();
    format!("const _: () = {{ {keywords}fn f{parameters}{signature}{clause} {{ {body} }} }};")
}

fn item(mut syntax: Syntax<'_>, export: &Export<'_>) -> Result<Vec<String>> {
    let Export { path, item, .. } = export;
    let generics = match &item.inner {
        ItemEnum::Module(_) => return Ok(vec![format!("use {path} as _;")]),
        ItemEnum::Function(signature) => return function(syntax, path, signature),
        ItemEnum::Constant { type_, .. } => return Ok(vec![constant(syntax, path, type_)?]),
        ItemEnum::Trait(definition) => return trait_(syntax, path, definition),
        ItemEnum::Struct(definition) => &definition.generics,
        ItemEnum::Enum(definition) => &definition.generics,
        ItemEnum::TypeAlias(definition) => &definition.generics,
        other => bail!("cannot express a {:?}", other.item_kind()),
    };
    let names = syntax.declare(generics)?;
    let arguments = enclose("<", &names, ">");
    let mut lines = defaults(syntax.clone(), path, generics, &names)?;
    let same_as = |syntax: &Syntax<'_>, other: String| {
        let signature = format!("(it: {path}{arguments}) -> {other}");
        check(syntax, "", &signature, "it")
    };
    let matches = |syntax: &Syntax<'_>, arms: Vec<String>| {
        let body = format!("match it {{\n    {}\n}}", arms.join("\n    "));
        check(syntax, "", &format!("(it: &{path}{arguments})"), &body)
    };
    let usual_path = syntax.name(item.id).context("it has no public path")?;
    syntax.this = format!("{path}{arguments}");
    match &item.inner {
        ItemEnum::TypeAlias(alias) => {
            let target = syntax.type_(&alias.type_)?;
            lines.push(same_as(&syntax, target));
        }
        _ if usual_path != *path => lines.push(same_as(&syntax, usual_path + &arguments)),
        ItemEnum::Struct(definition) => {
            let arm = arm(&mut syntax, path, item, &definition.kind)?;
            lines.push(
                matches(&syntax, vec![arm])
                    .replace("\n    ", " ")
                    .replace('\n', " "),
            );
        }
        ItemEnum::Enum(definition) => {
            let mut arms = Vec::new();
            for (name, member) in named(export.library, &definition.variants) {
                let ItemEnum::Variant(variant) = &member.inner else {
                    bail!("{name} is no variant");
                };
                let path = format!("{path}::{name}");
                arms.push(arm(&mut syntax, &path, member, &as_struct(&variant.kind))?);
                lines.extend(variant.discriminant.iter().map(|discriminant| {
                    let value = &discriminant.value;
                    format!("const _: () = assert!({path} as i128 == {value});")
                }));
            }
            if definition.has_stripped_variants || item.attrs.contains(&Attribute::NonExhaustive) {
                arms.push("_ => {}".into());
            }
            lines.push(matches(&syntax, arms));
        }
        _ => unreachable!("other items have returned"),
    }
    Ok(lines)
}

/// Checks that each type parameter with a default may be left out, and means the same.
fn defaults(
    mut syntax: Syntax<'_>,
    path: &str,
    generics: &Generics,
    names: &[String],
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut full = names.to_vec();
    for (index, parameter) in generics.params.iter().enumerate().rev() {
        match &parameter.kind {
            GenericParamDefKind::Type { default, .. } => match default {
                Some(default) => full[index] = syntax.type_(default)?,
                None => break,
            },
            GenericParamDefKind::Const { default, .. } => match default {
                Some(default) => full[index] = default.clone(),
                None => break,
            },
            GenericParamDefKind::Lifetime { .. } => break,
        }
        let [short, full] = [&names[..index], &full].map(|list| enclose("<", list, ">"));
        let signature = format!("(it: {path}{short}) -> {path}{full}");
        lines.push(check(&syntax, "", &signature, "it"));
    }
    Ok(lines)
}

fn as_struct(variant: &VariantKind) -> StructKind {
    match variant.clone() {
        VariantKind::Plain => StructKind::Unit,
        VariantKind::Tuple(fields) => StructKind::Tuple(fields),
        VariantKind::Struct {
            fields,
            has_stripped_fields,
        } => StructKind::Plain {
            fields,
            has_stripped_fields,
        },
    }
}

/// A match arm that names each public field with its type. Where users could write a literal it
/// has no `..`, and so it refuses a new field and `#[non_exhaustive]`.
fn arm(syntax: &mut Syntax<'_>, path: &str, item: &Item, kind: &StructKind) -> Result<String> {
    let (fields, has_private) = match kind {
        StructKind::Unit => (Vec::new(), false),
        StructKind::Tuple(fields) => (
            fields.iter().flatten().copied().collect(),
            fields.contains(&None),
        ),
        StructKind::Plain {
            fields,
            has_stripped_fields,
        } => (fields.clone(), *has_stripped_fields),
    };
    let is_open = has_private || item.attrs.contains(&Attribute::NonExhaustive);
    let (mut bindings, mut body) = (Vec::new(), String::new());
    for (name, field) in named(syntax.library, &fields) {
        let ItemEnum::StructField(type_) = &field.inner else {
            bail!("{name} is no field");
        };
        let (binding, variable) = match kind {
            StructKind::Tuple(_) if is_open => (format!("{name}: f{name}"), format!("f{name}")),
            StructKind::Tuple(_) => (format!("f{name}"), format!("f{name}")),
            _ => (name.into(), name.into()),
        };
        bindings.push(binding);
        // A reference would also accept any type that dereferences to this one.
        body += &format!(" let _: *const {} = {variable};", syntax.type_(type_)?);
    }
    bindings.extend(is_open.then(|| "..".into()));
    let pattern = match kind {
        StructKind::Unit if !is_open => String::new(),
        StructKind::Tuple(_) if !is_open => format!("({})", bindings.join(", ")),
        _ => format!(" {{ {} }}", bindings.join(", ")),
    };
    Ok(format!("{path}{pattern} => {{{body} }}"))
}

fn constant(mut syntax: Syntax<'_>, path: &str, type_: &Type) -> Result<String> {
    syntax.elided = Some("'static");
    let signature = format!("() -> {}", syntax.type_(type_)?);
    Ok(check(&syntax, "const ", &signature, path))
}

/// A pointer holds a function to its exact types. A call shows what no pointer can: that it is
/// `const`, and what an `impl Trait` result offers.
fn function(mut syntax: Syntax<'_>, path: &str, function: &Function) -> Result<Vec<String>> {
    let mut names = syntax.declare(&function.generics)?;
    names.retain(|name| !name.starts_with('\''));
    let path = format!("{path}{}", enclose("::<", &names, ">"));
    let safety = safety(&function.header)?;

    // Only a method's result takes its elided lifetime from the first of several references.
    let borrows_self = matches!(
        function.sig.inputs.first(),
        Some((name, Type::BorrowedRef { lifetime: None, .. })) if name == "self"
    );
    syntax.elided = borrows_self.then_some(ELIDED);
    let output = syntax.output(function.sig.output.as_ref())?;
    let lends = borrows_self && has_elided(&output);
    syntax.parameters.extend(lends.then(|| ELIDED.into()));
    (syntax.elided, syntax.names_impls) = (None, true);
    let mut inputs = syntax.types(function.sig.inputs.iter().map(|(_, type_)| type_))?;
    if lends {
        inputs[0] = inputs[0].replacen('&', &format!("&{ELIDED} "), 1);
    }

    let mut lines = Vec::new();
    let is_opaque = output.contains("impl ");
    if !is_opaque {
        let pointer = format!("{safety}fn({}){output}", inputs.join(", "));
        lines.push(match (&syntax.parameters[..], &syntax.predicates[..]) {
            ([], []) => format!("const _: {pointer} = {path};"),
            ([_], []) if lends => format!("const _: for<{ELIDED}> {pointer} = {path};"),
            _ => check(&syntax, "", &format!("() -> {pointer}"), &path),
        });
    }
    if is_opaque || function.header.is_const {
        let variables = Vec::from_iter((0..inputs.len()).map(|index| format!("a{index}")));
        let typed = (variables.iter().zip(&inputs)).map(|(name, type_)| format!("{name}: {type_}"));
        let signature = format!("({}){output}", Vec::from_iter(typed).join(", "));
        let keyword = if function.header.is_const {
            "const "
        } else {
            ""
        };
        let call = format!("{path}({})", variables.join(", "));
        lines.push(check(
            &syntax,
            &format!("{keyword}{safety}"),
            &signature,
            &call,
        ));
    }
    Ok(lines)
}

fn has_elided(text: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
    words.any(|word| word == ELIDED)
}

fn trait_(mut syntax: Syntax<'_>, path: &str, definition: &Trait) -> Result<Vec<String>> {
    let mut arguments = syntax.declare(&definition.generics)?;
    let bound = format!("{path}{}", enclose("<", &arguments, ">"));
    let mut supertraits = definition.bounds.clone();
    supertraits.retain(|bound| !syntax.is_seal(bound));
    let is_sealed = supertraits.len() < definition.bounds.len();
    let supertraits = syntax.bounds(&supertraits)?;

    let mut user = syntax.clone();
    user.this = "This".into();
    user.parameters.push(format!("This: ?Sized + {bound}"));
    let signature = format!("(it: Box<This>) -> Box<impl ?Sized + {supertraits}>");
    let mut lines = vec![match supertraits.is_empty() {
        true => check(&user, "", "()", ""),
        false => check(&user, "", &signature, "it"),
    }];
    // How an outside type implements each member, and whether it must.
    let mut members = Vec::new();
    for (name, member) in named(syntax.library, &definition.items) {
        let path = format!("<This as {bound}>::{name}");
        let mut inside = Syntax::new(syntax.names, syntax.library);
        match &member.inner {
            ItemEnum::Function(method) => {
                lines.extend(function(user.clone(), &path, method).context(path)?);
                members.push((implementation(inside, name, method)?, !method.has_body));
            }
            ItemEnum::AssocConst { type_, value } => {
                lines.push(constant(user.clone(), &path, type_)?);
                let text = format!("const {name}: {} = panic!();", inside.type_(type_)?);
                members.push((text, value.is_none()));
            }
            ItemEnum::AssocType {
                generics, bounds, ..
            } if generics.params.is_empty() => {
                let bounds = inside.bounds(bounds)?;
                let signature = format!("(it: {path}) -> impl Sized + {bounds}");
                lines.push(check(&user, "", &signature, "it"));
                members.push((format!("type {name} = Any;"), true));
                arguments.push(format!("{name} = Any"));
                syntax.predicates.push(format!("Any: {bounds}"));
            }
            other => bail!("cannot express {path}, a {:?}", other.item_kind()),
        }
    }
    if definition.is_dyn_compatible {
        let mut object = syntax.clone();
        let signature = format!("(_: &dyn {path}{})", enclose("<", &arguments, ">"));
        (object.parameters).extend(signature.contains("= Any").then(|| "Any".into()));
        lines.push(check(&object, "", &signature, ""));
    }
    if is_sealed {
        return Ok(lines);
    }

    // Nothing is known of `Outside` but the released supertraits, so it refuses a new one.
    syntax.parameters.push("Any".into());
    (syntax.predicates).extend((!supertraits.is_empty()).then(|| format!("Self: {supertraits}")));
    let (parameters, clause) = syntax.generics();
    let safety = if definition.is_unsafe { "unsafe " } else { "" };
    for overrides in [false, true] {
        let mut text = format!(
            "const _: () = {{ struct Outside<Any>(Any); \
             {safety}impl{parameters} {bound} for Outside<Any>{clause} {{\n"
        );
        for (member, _) in members
            .iter()
            .filter(|(_, is_required)| overrides || *is_required)
        {
            text += &format!("    {member}\n");
        }
        lines.push(text + "} };");
    }
    lines.dedup();
    Ok(lines)
}

fn implementation(mut syntax: Syntax<'_>, name: &str, method: &Function) -> Result<String> {
    syntax.declare(&method.generics)?;
    let mut inputs = Vec::new();
    for (name, type_) in &method.sig.inputs {
        let name = if name == "self" { "self" } else { "_" };
        inputs.push(format!("{name}: {}", syntax.type_(type_)?));
    }
    let (inputs, output) = (
        inputs.join(", "),
        syntax.output(method.sig.output.as_ref())?,
    );
    ensure!(
        !output.contains("impl "),
        "cannot express the result of {name}"
    );
    let (safety, (parameters, clause)) = (safety(&method.header)?, syntax.generics());
    Ok(format!(
        "{safety}fn {name}{parameters}({inputs}){output}{clause} {{ loop {{}} }}"
    ))
}

/// Whether users can name both the type and the trait of `block`, and rely on it.
fn is_promised(syntax: &Syntax<'_>, block: &Impl) -> bool {
    let has_public_type = match &block.for_ {
        Type::ResolvedPath(path) => syntax.name(path.id).is_some(),
        _ => true,
    };
    let has_public_trait = block.trait_.as_ref().is_none_or(|trait_| {
        syntax.name(trait_.id).is_some_and(|path| {
            let is_unpromised = |name| path.ends_with(&format!("::{name}"));
            !(path.starts_with("std::") && UNPROMISED_TRAITS.into_iter().any(is_unpromised))
        })
    });
    // rustdoc does not say which types have a seal, so tests/api lists those by hand.
    let needs_seal = block
        .generics
        .params
        .iter()
        .any(|parameter| match &parameter.kind {
            GenericParamDefKind::Type { bounds, .. } => bounds.iter().any(|it| syntax.is_seal(it)),
            _ => false,
        });
    has_public_type && has_public_trait && !needs_seal && !block.is_negative
}

/// Takes the generics and the `Self` of `block` into scope, and returns its trait as a bound.
fn enter(syntax: &mut Syntax<'_>, block: &Impl) -> Result<Option<String>> {
    const OWN: &str = "'this";
    syntax.declare(&block.generics)?;
    syntax.elided = Some(OWN);
    syntax.this = syntax.type_(&block.for_)?;
    let mut bound = None;
    if let Some(trait_) = &block.trait_ {
        let mut constraints = Vec::new();
        for (name, member) in named(syntax.library, &block.items) {
            if let ItemEnum::AssocType { type_, .. } = &member.inner {
                constraints.push(format!("{name} = {}", syntax.types(type_)?.concat()));
            }
        }
        bound = Some(syntax.path_with(trait_, constraints)?);
    }
    syntax.elided = None;
    if syntax.this.contains(OWN) || bound.as_ref().is_some_and(|bound| bound.contains(OWN)) {
        syntax.parameters.push(OWN.into());
    }
    Ok(bound)
}

/// The checks of an inherent `impl`, each with the path that it is about.
fn members(syntax: &Syntax<'_>, block: &Impl) -> Result<Vec<(String, String)>> {
    let mut checks = Vec::new();
    for (name, member) in named(syntax.library, &block.items) {
        let path = format!("{}::{name}", syntax.this.replacen('<', "::<", 1));
        let lines = match &member.inner {
            ItemEnum::Function(method) => function(syntax.clone(), &path, method),
            ItemEnum::AssocConst { type_, .. } => {
                constant(syntax.clone(), &path, type_).map(|line| vec![line])
            }
            other => bail!("cannot express {path}, a {:?}", other.item_kind()),
        };
        let lines = lines.with_context(|| format!("in {path}"))?;
        checks.extend(lines.into_iter().map(|line| (path.clone(), line)));
    }
    Ok(checks)
}

fn named<'a>(library: &'a Crate, ids: &'a [Id]) -> impl Iterator<Item = (&'a str, &'a Item)> {
    let items = ids.iter().map(|id| &library.index[id]);
    items.map(|item| (item.name.as_deref().unwrap_or("_"), item))
}
