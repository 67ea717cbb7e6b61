//! rustdoc's types, bounds and generics, written back as Rust.

use anyhow::{Context, Result, bail, ensure};
use rustdoc_types::{
    Abi, AssocItemConstraintKind, Crate, FunctionHeader, GenericArg, GenericArgs, GenericBound,
    GenericParamDef, GenericParamDefKind, Generics, Id, Path, PreciseCapturingArg, Term,
    TraitBoundModifier, Type, WherePredicate,
};

use super::names::Names;

/// Writes the parts of one item, and gathers the generics that they need.
#[derive(Clone)]
pub(super) struct Syntax<'a> {
    pub(super) names: &'a Names<'a>,
    pub(super) library: &'a Crate,
    /// What stands for `Self`.
    pub(super) this: String,
    /// What stands for a lifetime that is left out, if anything must.
    pub(super) elided: Option<&'static str>,
    /// Whether each `impl Trait` becomes a parameter, as it must in the type of a function pointer.
    pub(super) names_impls: bool,
    pub(super) parameters: Vec<String>,
    pub(super) predicates: Vec<String>,
}

impl<'a> Syntax<'a> {
    pub(super) fn new(names: &'a Names<'a>, library: &'a Crate) -> Self {
        Self {
            names,
            library,
            this: "Self".into(),
            elided: None,
            names_impls: false,
            parameters: Vec::new(),
            predicates: Vec::new(),
        }
    }

    /// Takes `generics` into scope, and returns their names.
    pub(super) fn declare(&mut self, generics: &Generics) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for GenericParamDef { name, kind } in &generics.params {
            let (prefix, bounds) = match kind {
                GenericParamDefKind::Type { is_synthetic, .. } if *is_synthetic => continue,
                GenericParamDefKind::Type { bounds, .. } => ("", self.bounds(bounds)?),
                GenericParamDefKind::Lifetime { outlives } => ("", outlives.join(" + ")),
                GenericParamDefKind::Const { type_, .. } => ("const ", self.type_(type_)?),
            };
            let bounds = enclose(": ", &[bounds], "");
            self.parameters.push(format!("{prefix}{name}{bounds}"));
            names.push(name.clone());
        }
        for predicate in &generics.where_predicates {
            let predicate = match predicate {
                WherePredicate::BoundPredicate {
                    type_,
                    bounds,
                    generic_params,
                } => {
                    let (type_, bounds) = (self.type_(type_)?, self.bounds(bounds)?);
                    format!("{}{type_}: {bounds}", binder(generic_params))
                }
                WherePredicate::LifetimePredicate { lifetime, outlives } => {
                    format!("{lifetime}: {}", outlives.join(" + "))
                }
                other => bail!("cannot express {other:?}"),
            };
            self.predicates.push(predicate);
        }
        Ok(names)
    }

    /// The list in angle brackets and the `where` clause of all that is in scope.
    pub(super) fn generics(&self) -> (String, String) {
        let mut parameters = self.parameters.clone();
        parameters.sort_by_key(|parameter| !parameter.starts_with('\''));
        let clause = enclose(" where ", &self.predicates, "");
        (enclose("<", &parameters, ">"), clause)
    }

    pub(super) fn type_(&mut self, type_: &Type) -> Result<String> {
        Ok(match type_ {
            Type::ResolvedPath(path) => self.path(path)?,
            Type::Generic(name) if name == "Self" => self.this.clone(),
            Type::Primitive(name) if name == "never" => "!".into(),
            Type::Generic(name) | Type::Primitive(name) => name.clone(),
            Type::Tuple(types) if types.len() == 1 => format!("({},)", self.type_(&types[0])?),
            Type::Tuple(types) => format!("({})", self.types(types)?.join(", ")),
            Type::Slice(element) => format!("[{}]", self.type_(element)?),
            Type::Array { type_, len } => format!("[{}; {len}]", self.type_(type_)?),
            Type::RawPointer { is_mutable, type_ } => {
                let access = if *is_mutable { "mut" } else { "const" };
                format!("*{access} {}", self.referent(type_)?)
            }
            Type::BorrowedRef {
                lifetime,
                is_mutable,
                type_,
            } => {
                let lifetime = match self.lifetime(lifetime.as_deref().unwrap_or("'_")) {
                    "'_" => String::new(),
                    named => format!("{named} "),
                };
                let access = if *is_mutable { "mut " } else { "" };
                format!("&{lifetime}{access}{}", self.referent(type_)?)
            }
            Type::DynTrait(object) => {
                let mut bounds = Vec::new();
                for bound in &object.traits {
                    bounds.push(binder(&bound.generic_params) + &self.path(&bound.trait_)?);
                }
                let lifetime = object.lifetime.as_deref();
                bounds.extend(lifetime.map(|lifetime| self.lifetime(lifetime).into()));
                format!("dyn {}", bounds.join(" + "))
            }
            Type::ImplTrait(bounds) if self.names_impls => {
                let bounds = self.bounds(bounds)?;
                let name = format!("I{}", self.parameters.len());
                self.parameters.push(format!("{name}: {bounds}"));
                name
            }
            Type::ImplTrait(bounds) => format!("impl {}", self.bounds(bounds)?),
            Type::FunctionPointer(function) => {
                let inputs = function.sig.inputs.iter().map(|(_, type_)| type_);
                let signature = self.signature(inputs, function.sig.output.as_ref())?;
                let binder = binder(&function.generic_params);
                format!("{binder}{}fn{signature}", safety(&function.header)?)
            }
            Type::QualifiedPath {
                name,
                args: None,
                self_type,
                trait_: Some(trait_),
            } => {
                let owner = self.type_(self_type)?;
                match trait_.path.is_empty() {
                    // The source says `T::Name`, and rustdoc then drops the trait's arguments.
                    true => format!("{owner}::{name}"),
                    false => format!("<{owner} as {}>::{name}", self.path(trait_)?),
                }
            }
            other => bail!("cannot express {other:?}"),
        })
    }

    pub(super) fn types<'t>(
        &mut self,
        types: impl IntoIterator<Item = &'t Type>,
    ) -> Result<Vec<String>> {
        types.into_iter().map(|type_| self.type_(type_)).collect()
    }

    /// An arrow and the type, or nothing.
    pub(super) fn output(&mut self, output: Option<&Type>) -> Result<String> {
        Ok(enclose(" -> ", &self.types(output)?, ""))
    }

    /// The inputs and output of `fn` or `Fn`, whose elided lifetimes are their own.
    fn signature<'t>(
        &mut self,
        inputs: impl IntoIterator<Item = &'t Type>,
        output: Option<&Type>,
    ) -> Result<String> {
        let outer = self.elided.take();
        let (inputs, output) = (self.types(inputs)?.join(", "), self.output(output)?);
        self.elided = outer;
        Ok(format!("({inputs}){output}"))
    }

    fn referent(&mut self, type_: &Type) -> Result<String> {
        let text = self.type_(type_)?;
        let has_bounds = text.starts_with("dyn ") || text.starts_with("impl ");
        Ok(match has_bounds && text.contains('+') {
            true => format!("({text})"),
            false => text,
        })
    }

    fn lifetime<'l>(&self, lifetime: &'l str) -> &'l str {
        self.elided.filter(|_| lifetime == "'_").unwrap_or(lifetime)
    }

    /// `None` if no user can name the item.
    pub(super) fn name(&self, id: Id) -> Option<String> {
        self.names.path(self.library, id)
    }

    /// Whether `bound` is a trait that users cannot name, and so cannot implement.
    pub(super) fn is_seal(&self, bound: &GenericBound) -> bool {
        matches!(bound, GenericBound::TraitBound { trait_, .. } if self.name(trait_.id).is_none())
    }

    pub(super) fn path(&mut self, path: &Path) -> Result<String> {
        self.path_with(path, Vec::new())
    }

    /// A path with `constraints`, such as `Item = u8`, after its own arguments.
    pub(super) fn path_with(&mut self, path: &Path, constraints: Vec<String>) -> Result<String> {
        let name = (self.name(path.id))
            .with_context(|| format!("`{}` has no public path; export it", path.path))?;
        let mut arguments = Vec::new();
        match path.args.as_deref() {
            None => {}
            Some(GenericArgs::Parenthesized { inputs, output }) => {
                return Ok(name + &self.signature(inputs, output.as_ref())?);
            }
            Some(GenericArgs::AngleBracketed { args, constraints }) => {
                for argument in args {
                    arguments.push(match argument {
                        GenericArg::Lifetime(lifetime) => self.lifetime(lifetime).into(),
                        GenericArg::Type(type_) => self.type_(type_)?,
                        GenericArg::Const(constant) => constant.expr.clone(),
                        GenericArg::Infer => bail!("cannot express an inferred argument"),
                    });
                }
                for constraint in constraints {
                    let value = match &constraint.binding {
                        AssocItemConstraintKind::Equality(Term::Type(type_)) => {
                            self.type_(type_)?
                        }
                        other => bail!("cannot express {other:?}"),
                    };
                    arguments.push(format!("{} = {value}", constraint.name));
                }
            }
            Some(other) => bail!("cannot express {other:?}"),
        }
        arguments.extend(constraints);
        Ok(name + &enclose("<", &arguments, ">"))
    }

    pub(super) fn bounds(&mut self, bounds: &[GenericBound]) -> Result<String> {
        let bounds = bounds.iter().map(|bound| match bound {
            GenericBound::TraitBound {
                trait_,
                generic_params,
                modifier,
            } => {
                let is_optional = *modifier == TraitBoundModifier::Maybe;
                let (binder, mark) = (binder(generic_params), if is_optional { "?" } else { "" });
                Ok(format!("{binder}{mark}{}", self.path(trait_)?))
            }
            GenericBound::Outlives(lifetime) => Ok(self.lifetime(lifetime).into()),
            GenericBound::Use(captures) => {
                let names = captures.iter().map(|capture| match capture {
                    PreciseCapturingArg::Lifetime(name) => self.lifetime(name),
                    PreciseCapturingArg::Param(name) => name,
                });
                Ok(format!("use<{}>", Vec::from_iter(names).join(", ")))
            }
        });
        Ok(bounds.collect::<Result<Vec<_>>>()?.join(" + "))
    }
}

/// The keyword before `fn`, if the function is unsafe.
pub(super) fn safety(header: &FunctionHeader) -> Result<&'static str> {
    let is_plain = !header.is_async && header.abi == Abi::Rust;
    ensure!(is_plain, "cannot express an async or extern function");
    Ok(if header.is_unsafe { "unsafe " } else { "" })
}

/// `items` with commas between `open` and `close`, or nothing if that list is empty.
pub(super) fn enclose(open: &str, items: &[String], close: &str) -> String {
    match items.join(", ") {
        list if list.is_empty() => list,
        list => format!("{open}{list}{close}"),
    }
}

fn binder(lifetimes: &[GenericParamDef]) -> String {
    let names = Vec::from_iter(lifetimes.iter().map(|lifetime| lifetime.name.clone()));
    enclose("for<", &names, "> ")
}
