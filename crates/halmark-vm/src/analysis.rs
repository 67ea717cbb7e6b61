//! Constant propagation over decoded functions, to describe their calls without running them.

mod globals;
mod solver;
mod state;
mod step;

use std::fmt;

use globals::{forget_mutable, zeroed_globals};
use solver::{Budget, Solver};
use state::{Known, Places};

use crate::decode::{self, Instruction};
use crate::instance::INITIALIZER;
use crate::{Error, ImportCall, Module};

/// Works out what a module's exports pass to its imports, by constant propagation. Nothing is run.
///
/// A global is known if `__init` leaves one value in it and no other export can change it. Each
/// [`Limit`](crate::Limit) on an analysis covers all of the exports that it is asked about.
pub struct Analysis<'m> {
    module: &'m Module,
    functions: Vec<Vec<Instruction>>,
    /// The globals that no call after `__init` changes.
    constants: Places,
    initializer_calls: Vec<ImportCall<'m>>,
    budget: Budget,
}

impl<'m> Analysis<'m> {
    /// Works through the module's `__init`, if it has one.
    ///
    /// # Errors
    ///
    /// If that passes a limit.
    pub fn new(module: &'m Module) -> Result<Self, Error> {
        let definition = module.definition();
        let functions = (definition.functions.iter())
            .map(|function| decode::function(definition, function))
            .collect::<Result<Vec<_>, _>>()?;
        let mut budget = Budget::default();
        let mut constants = zeroed_globals(&functions);
        let mut initializer_calls = Vec::new();
        if let Some(initializer) = module.export(INITIALIZER) {
            let mut solver = Solver::new(definition, &functions, &mut budget);
            let summary = solver.function(initializer.function, &[], constants)?;
            constants = summary.exit.map(|exit| exit.globals).unwrap_or_default();
            initializer_calls = summary.calls;
        }
        let entries = (module.exports().iter())
            .filter(|export| export.name != INITIALIZER)
            .map(|export| export.function);
        forget_mutable(&mut constants, &functions, entries.collect());
        Ok(Self {
            module,
            functions,
            constants,
            initializer_calls,
            budget,
        })
    }

    /// The calls to imports that the export called `name` can reach, directly or through other
    /// functions of the module, in the order of the code.
    ///
    /// # Errors
    ///
    /// If there is no such export, or the analysis passes a limit.
    pub fn import_calls(&mut self, name: &str) -> Result<Vec<ImportCall<'m>>, Error> {
        let export = self.module.export(name).ok_or_else(|| {
            let module = self.module.name();
            Error::invalid_call(format_args!("module `{module}` has no export `{name}`"))
        })?;
        if name == INITIALIZER {
            let size = |call: &ImportCall<'_>| 1 + call.arguments.len() + call.counts.len();
            self.budget
                .spend(self.initializer_calls.iter().map(size).sum())?;
            return Ok(self.initializer_calls.clone());
        }
        let count = export.signature.arguments().len();
        self.budget.spend(count + self.constants.len())?;
        let parameters = Vec::from_iter((0..count).map(Known::Parameter).map(Some));
        let mut solver = Solver::new(self.module.definition(), &self.functions, &mut self.budget);
        let summary = solver.function(export.function, &parameters, self.constants.clone())?;
        Ok(summary.calls)
    }
}

impl fmt::Debug for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Analysis").field(self.module).finish()
    }
}
