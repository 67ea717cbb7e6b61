//! What to measure, and what it is called.

use crate::{Error, ErrorKind, Result};
use halmark_program::{Function, Value, find_function};
use std::collections::BTreeMap;

/// A function to measure, with its inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    function: Function,
    suffix: String,
    inputs: Vec<Value>,
    setup: Option<(Function, Vec<Value>)>,
    work: BTreeMap<String, Work>,
    work_per_call: Option<WorkByName>,
}

#[derive(Clone, Copy, Debug)]
struct WorkByName(fn(&str) -> Work);

impl PartialEq for WorkByName {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

/// How much a dispatch function does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Work {
    /// Floating-point operations.
    pub flops: Option<f64>,
    /// Bytes read and written.
    pub bytes: Option<f64>,
}

impl Work {
    /// Work of which either figure may be unknown.
    pub fn new(flops: Option<f64>, bytes: Option<f64>) -> Self {
        Self { flops, bytes }
    }
}

impl Benchmark {
    /// A benchmark of `function`, with no inputs yet.
    pub fn new(function: &Function) -> Self {
        Self {
            function: function.clone(),
            suffix: String::new(),
            inputs: Vec::new(),
            setup: None,
            work: BTreeMap::new(),
            work_per_call: None,
        }
    }

    /// Chooses among a program's functions. The result is never empty.
    ///
    /// With no `name`, it takes every function that is not auxiliary and needs no inputs. If there
    /// is none, but only one function to choose from, it takes that one.
    pub fn select(functions: &[Function], name: Option<&str>) -> Result<Vec<Self>> {
        if let Some(name) = name {
            return Ok(vec![Self::new(find_function(functions, name)?)]);
        }
        let offered: Vec<_> = functions.iter().filter(|f| !f.auxiliary).collect();
        let chosen: Vec<_> = offered
            .iter()
            .filter(|function| function.inputs.is_empty() || offered.len() == 1)
            .map(|function| Self::new(function))
            .collect();
        if !chosen.is_empty() {
            return Ok(chosen);
        }
        let signatures: String = functions.iter().map(|f| format!("\n  {f}")).collect();
        let message = if functions.is_empty() {
            "the module has no function to benchmark".into()
        } else if offered.is_empty() {
            format!(
                "the module has only auxiliary functions; name one with --function:{signatures}"
            )
        } else {
            format!("every function takes inputs; name one with --function:{signatures}")
        };
        Err(Error::new(ErrorKind::NothingToRun, message))
    }

    /// Sets the inputs of every call.
    #[must_use]
    pub fn with_inputs(mut self, inputs: Vec<Value>) -> Self {
        self.inputs = inputs;
        self
    }

    /// Sets a function of the same program that is called, untimed, before every pass, so that each
    /// pass finds a stateful program in the same state.
    #[must_use]
    pub fn with_setup(mut self, function: &Function, inputs: Vec<Value>) -> Self {
        self.setup = Some((function.clone(), inputs));
        self
    }

    /// Adds a part such as `n:1024` to the name, which tells the points of a sweep apart.
    #[must_use]
    pub fn with_suffix(mut self, part: &str) -> Self {
        self.suffix.extend(["/", part]);
        self
    }

    /// Declares what all calls of a dispatch function do in one iteration, which its row then
    /// gives as counters.
    #[must_use]
    pub fn with_work(mut self, dispatch_function: impl Into<String>, work: Work) -> Self {
        self.work.insert(dispatch_function.into(), work);
        self
    }

    /// Sets how to tell the work of one call from a dispatch function's name. Rows give that as
    /// [`rates`](halmark_report::Details::rates).
    #[must_use]
    pub fn with_work_per_call(mut self, by_name: fn(&str) -> Work) -> Self {
        self.work_per_call = Some(WorkByName(by_name));
        self
    }

    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The inputs.
    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    /// The setup function and its inputs.
    pub fn setup(&self) -> Option<(&Function, &[Value])> {
        let (function, inputs) = self.setup.as_ref()?;
        Some((function, inputs))
    }

    /// The name in reports and for filters, such as `BM_main/n:1024/process_time/real_time`.
    pub fn name(&self) -> String {
        format!("{}/process_time/real_time", self.stem())
    }

    /// The name of a dispatch function's row, such as `BM_main/n:1024/smooth`.
    pub fn dispatch_row_name(&self, dispatch_function: &str) -> String {
        format!("{}/{dispatch_function}", self.stem())
    }

    /// What the names of all its rows begin with.
    pub(crate) fn stem(&self) -> String {
        format!("BM_{}{}", self.function.name, self.suffix)
    }

    pub(crate) fn work_per_call(&self, dispatch_function: &str) -> Work {
        (self.work_per_call).map_or_else(Work::default, |by_name| by_name.0(dispatch_function))
    }

    pub(crate) fn work(&self, dispatch_function: &str) -> Work {
        let work = self.work.get(dispatch_function);
        work.copied().unwrap_or_default()
    }
}
