//! Linked modules with their state, and calls into them.

use std::fmt;

use crate::execute::{self, Stack};
use crate::link::{self, Linked};
use crate::signature::type_list;
use crate::{Error, Export, Host, Module, Value};

pub(crate) const INITIALIZER: &str = "__init";
const FINALIZER: &str = "__deinit";

/// One or more modules, linked and initialized, with their globals.
///
/// Every method that takes a host must be given the one that [`Instance::new`] linked to.
pub struct Instance {
    modules: Vec<Linked>,
    stack: Stack,
}

/// A handle to an export, valid for the [`Instance`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    module: usize,
    export: usize,
}

impl Instance {
    /// Links `modules` in order and runs the `__init` of each.
    ///
    /// An import named `module.function` goes to an earlier module that exports it, or else to
    /// the host.
    ///
    /// # Errors
    ///
    /// If a dependency or an import cannot be met, or an initializer fails.
    pub fn new(host: &mut dyn Host, modules: &[Module]) -> Result<Self, Error> {
        let mut instance = Self {
            modules: Vec::with_capacity(modules.len()),
            stack: Stack::new(),
        };
        for module in modules {
            if let Err(error) = instance.add(host, module) {
                // The first failure is the one to report.
                let _ = instance.shut_down(host);
                return Err(error);
            }
        }
        Ok(instance)
    }

    /// Finds an export by its own name or by `module.function`. The last module to have it wins.
    pub fn function(&self, name: &str) -> Option<Function> {
        self.modules
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, linked)| {
                let module = &linked.module;
                let position = |name| module.export_position(name);
                let export = link::local_name(module, name)
                    .and_then(position)
                    .or_else(|| position(name))?;
                Some(Function {
                    module: index,
                    export,
                })
            })
    }

    /// The export behind a handle, or `None` after [`Self::shut_down`].
    pub fn export(&self, function: Function) -> Option<&Export> {
        self.modules
            .get(function.module)?
            .module
            .exports()
            .get(function.export)
    }

    /// Calls `function`, and replaces the contents of `results` with what it returns.
    ///
    /// The VM allocates nothing for a call once its stack and `results` have grown to fit.
    ///
    /// # Errors
    ///
    /// If the arguments do not match the signature, or the program or a host function fails.
    /// The instance stays usable.
    pub fn invoke(
        &mut self,
        host: &mut dyn Host,
        function: Function,
        arguments: &[Value],
        results: &mut Vec<Value>,
    ) -> Result<(), Error> {
        results.clear();
        let export = self.export(function).ok_or_else(|| {
            Error::invalid_call(
                "the function belongs to an instance that was shut down, or to another",
            )
        })?;
        let given = arguments.iter().map(Value::value_type);
        if !given
            .clone()
            .eq(export.signature.arguments().iter().copied())
        {
            return Err(Error::invalid_call(format_args!(
                "`{}` is {}, but it was given ({})",
                export.name,
                export.signature,
                type_list(given)
            )));
        }
        let entry = (function.module, export.function);
        execute::invoke(
            host,
            &mut self.modules,
            &mut self.stack,
            entry,
            arguments,
            results,
        )
    }

    /// Runs the `__deinit` of each module, last module first, and releases its globals.
    ///
    /// A second call does nothing. Dropping an instance releases the globals too, but cannot run
    /// `__deinit`, which needs the host.
    ///
    /// # Errors
    ///
    /// The first failure of a `__deinit`. The others still run.
    pub fn shut_down(&mut self, host: &mut dyn Host) -> Result<(), Error> {
        let mut outcome = Ok(());
        while !self.modules.is_empty() {
            outcome = outcome.and(self.run_hook(host, FINALIZER));
            self.modules.pop();
        }
        outcome
    }

    fn add(&mut self, host: &mut dyn Host, module: &Module) -> Result<(), Error> {
        self.modules.push(link::link(host, &self.modules, module)?);
        self.run_hook(host, INITIALIZER)
            .inspect_err(|_| drop(self.modules.pop()))
    }

    /// Calls the export `name` of the last module, if it has one.
    fn run_hook(&mut self, host: &mut dyn Host, name: &str) -> Result<(), Error> {
        let module = self.modules.len() - 1;
        match self.modules[module].module.export_position(name) {
            Some(export) => self.invoke(host, Function { module, export }, &[], &mut Vec::new()),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self
            .modules
            .iter()
            .map(|linked| linked.module.name())
            .collect();
        f.debug_struct("Instance")
            .field("modules", &names)
            .finish_non_exhaustive()
    }
}
