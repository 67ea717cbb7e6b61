//! What a benchmark runner can call: functions, their execution models and their values.
//!
//! A [`Program`] lists its [`Function`]s and binds one to inputs, which gives a [`Call`] that can
//! be made any number of times. Values are in host memory on both ends; what lives on a device in
//! between is the program's business.
//!
//! ```
//! use halmark_program::{Call, ExecutionModel, Function, Program, Result, Value};
//! use halmark_tensor::Scalar;
//!
//! struct Counter([Function; 1], i32);
//! struct Count<'a>(&'a mut i32);
//!
//! impl Program for Counter {
//!     fn functions(&self) -> &[Function] {
//!         &self.0
//!     }
//!     fn bind(&mut self, _: &str, _: &[Value]) -> Result<Box<dyn Call + '_>> {
//!         Ok(Box::new(Count(&mut self.1)))
//!     }
//! }
//!
//! impl Call for Count<'_> {
//!     fn call(&mut self) -> Result<()> {
//!         *self.0 += 1;
//!         Ok(())
//!     }
//!     fn outputs(&mut self) -> Result<Vec<Value>> {
//!         Ok(vec![Value::Scalar(Scalar::I32(*self.0))])
//!     }
//! }
//!
//! let mut program = Counter([Function::new("count", ExecutionModel::Synchronous)], 0);
//! assert_eq!(program.run("count", &[])?, [Value::Scalar(Scalar::I32(1))]);
//! # Ok::<(), halmark_program::Error>(())
//! ```

#![forbid(unsafe_code)]

mod activity;
mod error;
mod function;
mod inputs;
mod output_files;
mod outputs;
mod program;
mod value;

pub use activity::Activity;
pub use error::{Error, ErrorKind, Result};
pub use function::{ExecutionModel, Function, ValueType, find_function};
pub use inputs::{doubt_about_inputs, expand_auto_inputs, parse_inputs};
pub use outputs::{Expectation, OutputTarget, print_outputs, save_outputs};
pub use program::{Call, Program};
pub use value::Value;
