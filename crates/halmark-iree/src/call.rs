//! An export bound to its arguments.

use crate::convert;
use crate::hal::{Assertion, Fence, Runtime};
use crate::signature::FENCE_ARGUMENTS;
use halmark_hal::Timepoint;
use halmark_program::{Activity, Call, Error, ErrorKind, ExecutionModel, Function, Result, Value};
use halmark_text::inert;
use halmark_vm::{Instance, Ref, Value as VmValue};

pub(crate) struct BoundCall<'a> {
    instance: &'a mut Instance,
    runtime: &'a mut Runtime,
    function: &'a Function,
    export: halmark_vm::Function,
    /// The inputs, then room for what the execution model adds.
    arguments: Vec<VmValue>,
    results: Vec<VmValue>,
}

impl<'a> BoundCall<'a> {
    pub(crate) fn new(
        instance: &'a mut Instance,
        runtime: &'a mut Runtime,
        function: &'a Function,
        inputs: &[Value],
    ) -> Result<Self> {
        function.check_input_count(inputs.len())?;
        Activity::announce(&format!("a call of `{}`", function.name));
        let export = instance
            .function(&function.name)
            .ok_or_else(|| Error::new(ErrorKind::Failed, "the program has been shut down"))?;
        let mut arguments = Vec::with_capacity(inputs.len() + FENCE_ARGUMENTS);
        for (index, (input, expected)) in inputs.iter().zip(&function.inputs).enumerate() {
            let argument = convert::to_module(input, expected, runtime.first_device());
            arguments.push(argument.map_err(|error| {
                with_signature(error.kind(), &format!("input{index}: {error}"), function)
            })?);
        }
        Ok(Self {
            instance,
            runtime,
            function,
            export,
            arguments,
            results: Vec::new(),
        })
    }

    #[inline]
    fn invoke<const N: usize>(&mut self, model: ExecutionModel, added: [VmValue; N]) -> Result<()> {
        if self.function.model != model {
            return Err(self.wrong_model(model));
        }
        self.arguments.truncate(self.function.inputs.len());
        self.arguments.extend(added);
        Activity::step(|| {
            self.instance.invoke(
                self.runtime,
                self.export,
                &self.arguments,
                &mut self.results,
            )
        })
        .map_err(|error| self.explain(error))
    }

    #[cold]
    fn wrong_model(&self, asked: ExecutionModel) -> Error {
        let Function { name, model, .. } = self.function;
        let message = format!("the execution model of {name} is {model}, not {asked}");
        Error::new(ErrorKind::Unsupported, inert(&message))
    }

    #[cold]
    fn explain(&self, error: halmark_vm::Error) -> Error {
        let error = match error.into_host::<Assertion>() {
            Ok(assertion) => {
                let cause = assertion.to_string();
                return with_signature(ErrorKind::InvalidInput, &cause, self.function);
            }
            Err(error) => error,
        };
        let error = match error.into_host::<crate::Error>() {
            Ok(of_parameter) => return Error::new(ErrorKind::Failed, of_parameter.to_string()),
            Err(error) => error,
        };
        match error.into_host::<halmark_hal::Error>() {
            Ok(device_error) => device_error.into(),
            Err(error) => Error::new(ErrorKind::Failed, error.to_string()),
        }
    }
}

fn with_signature(kind: ErrorKind, cause: &str, function: &Function) -> Error {
    let (cause, signature) = (inert(cause), inert(&function.to_string()));
    Error::new(kind, format!("{cause}\n  signature: {signature}"))
}

fn fence(point: Option<&Timepoint>) -> VmValue {
    point
        .map_or(Ref::NULL, |point| Ref::new(Fence::One([point.clone()])))
        .into()
}

impl Call for BoundCall<'_> {
    fn call(&mut self) -> Result<()> {
        self.invoke(ExecutionModel::Synchronous, [])
    }

    fn submit(&mut self, wait: Option<&Timepoint>, signal: &Timepoint) -> Result<()> {
        self.invoke(
            ExecutionModel::Asynchronous,
            [fence(wait), fence(Some(signal))],
        )
    }

    fn repeat(&mut self, count: u32) -> Result<()> {
        let count = i32::try_from(count).map_err(|_| {
            let message = format!(
                "a batch of {count} dispatches is past the limit of {}",
                i32::MAX
            );
            Error::new(ErrorKind::InvalidInput, message)
        })?;
        self.invoke(ExecutionModel::DispatchBenchmark, [count.into()])
    }

    fn outputs(&mut self) -> Result<Vec<Value>> {
        self.results
            .iter()
            .map(|result| convert::to_host(result, 0))
            .collect()
    }
}
