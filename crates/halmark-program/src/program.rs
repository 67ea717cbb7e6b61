//! The two traits between programs and those who run them.

use crate::{Error, ErrorKind, ExecutionModel, Function, Result, Value, find_function};
use halmark_hal::{Device, Semaphore, Timepoint};

/// Functions that are loaded and ready to call. A program may have state, which calls advance.
pub trait Program {
    /// The functions, in the program's own order.
    fn functions(&self) -> &[Function];

    /// The devices that the functions run on. Empty if they use none.
    fn devices(&self) -> &[Device] {
        &[]
    }

    /// What its user should know of how it was loaded. Each is safe to print.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Puts `inputs` where `function` needs them, without calling it.
    fn bind(&mut self, function: &str, inputs: &[Value]) -> Result<Box<dyn Call + '_>>;

    /// Calls `function` once, whatever its execution model, and returns its outputs.
    fn run(&mut self, function: &str, inputs: &[Value]) -> Result<Vec<Value>> {
        let model = find_function(self.functions(), function)?.model;
        let devices = self.devices().to_vec();
        let mut call = self.bind(function, inputs)?;
        match model {
            ExecutionModel::Synchronous | ExecutionModel::Either => call.call()?,
            ExecutionModel::DispatchBenchmark => call.repeat(1)?,
            ExecutionModel::Asynchronous => {
                let done = Semaphore::new().at(1);
                call.submit(None, &done)?;
                done.wait(None)?;
            }
        }
        devices.iter().try_for_each(Device::wait_idle)?;
        call.outputs()
    }
}

/// A function bound to its inputs. Its [`ExecutionModel`] says which method calls it.
///
/// Every call does all of the function's work, on the same input buffers.
pub trait Call {
    /// Calls the function and waits for its outputs. Work that only updates the program's state
    /// may go on until its devices are idle.
    fn call(&mut self) -> Result<()> {
        Err(unsupported("synchronously"))
    }

    /// Starts a call that runs after `wait` and reaches `signal` when its outputs are complete.
    fn submit(&mut self, wait: Option<&Timepoint>, signal: &Timepoint) -> Result<()> {
        let _ = (wait, signal);
        Err(unsupported("asynchronously"))
    }

    /// Runs a dispatch benchmark's dispatch `count` times and waits for it.
    fn repeat(&mut self, count: u32) -> Result<()> {
        let _ = count;
        Err(unsupported("as a dispatch benchmark"))
    }

    /// Whether [`Call::reset`] must come before every call.
    fn needs_reset(&self) -> bool {
        false
    }

    /// Restores what earlier calls changed, and waits for that. It is not part of a call's time.
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    /// A deep copy of the outputs of the last call, which must be complete.
    fn outputs(&mut self) -> Result<Vec<Value>>;
}

fn unsupported(how: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("this function cannot be called {how}"),
    )
}
