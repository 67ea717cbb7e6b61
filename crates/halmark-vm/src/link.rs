//! Resolves a module's imports, and makes its state.

use crate::{Buffer, Dependency, Error, ErrorKind, Host, Import, Module, Ref, Signature};

/// A module within an instance.
pub(crate) struct Linked {
    pub(crate) module: Module,
    pub(crate) state: State,
}

pub(crate) struct State {
    pub(crate) imports: Vec<Target>,
    pub(crate) global_bytes: Vec<u8>,
    pub(crate) global_refs: Vec<Ref>,
    pub(crate) rodata: Vec<Ref>,
}

/// Where a call to an import goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Absent,
    Host(u32),
    Bytecode { module: usize, function: usize },
}

pub(crate) fn link(
    host: &mut dyn Host,
    earlier: &[Linked],
    module: &Module,
) -> Result<Linked, Error> {
    for dependency in module.dependencies() {
        check_dependency(host, earlier, module, dependency)?;
    }
    let imports = module
        .imports()
        .iter()
        .map(|import| resolve(host, earlier, import));
    let definition = module.definition();
    let rodata = definition
        .rodata
        .iter()
        .map(|range| Buffer::from_shared(definition.file.clone(), range.clone()).map(Ref::new));
    let state = State {
        imports: imports.collect::<Result<_, _>>()?,
        global_bytes: vec![0; definition.global_bytes],
        global_refs: vec![Ref::NULL; definition.global_refs],
        rodata: rodata.collect::<Result<_, _>>()?,
    };
    Ok(Linked {
        module: module.clone(),
        state,
    })
}

/// `name` without the name of `module` in front, if it has it there.
pub(crate) fn local_name<'a>(module: &Module, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(module.name())?.strip_prefix('.')
}

fn check_dependency(
    host: &dyn Host,
    earlier: &[Linked],
    module: &Module,
    dependency: &Dependency,
) -> Result<(), Error> {
    let loaded = earlier
        .iter()
        .rev()
        .find(|linked| linked.module.name() == dependency.name);
    let version = loaded
        .map(|linked| linked.module.version())
        .or_else(|| host.module_version(&dependency.name));
    let (module, required) = (module.name().to_owned(), dependency.minimum_version);
    match version {
        Some(available) if available < required => Err(ErrorKind::DependencyVersion {
            module,
            dependency: dependency.name.clone(),
            required,
            available,
        }
        .into()),
        None if !dependency.optional => Err(ErrorKind::MissingDependency {
            module,
            dependency: dependency.name.clone(),
        }
        .into()),
        _ => Ok(()),
    }
}

fn resolve(host: &mut dyn Host, earlier: &[Linked], import: &Import) -> Result<Target, Error> {
    let checked = |provided: &Signature, target| {
        if *provided == import.signature {
            return Ok(target);
        }
        Err(Error::from(ErrorKind::ImportSignature {
            name: import.name.clone(),
            imported: import.signature.to_string(),
            provided: provided.to_string(),
        }))
    };
    for (index, Linked { module, .. }) in earlier.iter().enumerate().rev() {
        if let Some(export) = local_name(module, &import.name).and_then(|name| module.export(name))
        {
            return checked(
                &export.signature,
                Target::Bytecode {
                    module: index,
                    function: export.function,
                },
            );
        }
    }
    match host.link(&import.name) {
        Some(function) => {
            let signature = Signature::parse(&function.signature).ok_or_else(|| {
                Error::invalid_call(format_args!(
                    "the host gives `{}` the invalid signature {:?}",
                    import.name, function.signature
                ))
            })?;
            checked(&signature, Target::Host(function.index))
        }
        None if import.optional => Ok(Target::Absent),
        None => Err(ErrorKind::MissingImport {
            name: import.name.clone(),
        }
        .into()),
    }
}
