//! What a command buffer can hold.

use crate::{Buffer, BufferRange, Error, Executable, FunctionInfo, HostBytes, Result};

/// One step of a command buffer, as a [`CommandRecorder`](crate::CommandRecorder) has checked it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Command {
    /// Later commands start after earlier ones have ended, and see what they wrote.
    Barrier,
    /// Repeats a pattern over a range.
    #[non_exhaustive]
    Fill {
        /// The range, whose length is a multiple of the pattern's.
        target: Binding,
        /// 1, 2, 4 or 8 bytes.
        pattern: Vec<u8>,
    },
    /// Copies host memory into a range.
    #[non_exhaustive]
    Update {
        /// The bytes.
        source: HostBytes,
        /// The range, of the same length.
        target: Binding,
    },
    /// Copies one range into another, as if through a temporary where they overlap.
    #[non_exhaustive]
    Copy {
        /// The range to read.
        source: Binding,
        /// The range to write, of the same length.
        target: Binding,
    },
    /// Runs a kernel.
    Dispatch(Dispatch),
}

/// A range of memory that a command uses.
#[derive(Clone, Debug)]
pub enum Binding {
    /// A range that is known when the command is recorded.
    Direct(BufferRange),
    /// A part of the range that each submission supplies in its binding table.
    Slot {
        /// The index in the table.
        slot: usize,
        /// The offset from the start of the table's range.
        offset: u64,
        /// The length, or `None` for the rest of the table's range.
        length: Option<u64>,
    },
}

impl Binding {
    /// The length, unless it depends on the submission.
    pub fn length(&self) -> Option<u64> {
        match self {
            Self::Direct(range) => Some(range.length()),
            Self::Slot { length, .. } => *length,
        }
    }

    /// The buffer, offset and length that this binding means under `table`.
    ///
    /// # Panics
    ///
    /// If its slot is empty. A submission that reaches a back end has no such slot.
    #[inline]
    pub fn resolve<'a>(&'a self, table: &'a [Option<BufferRange>]) -> (&'a Buffer, u64, u64) {
        match self {
            Self::Direct(range) => (range.buffer(), range.offset(), range.length()),
            Self::Slot {
                slot,
                offset,
                length,
            } => {
                let range = table[*slot]
                    .as_ref()
                    .expect("the device checks binding tables");
                let length = length.unwrap_or(range.length() - offset);
                (range.buffer(), range.offset() + offset, length)
            }
        }
    }
}

impl From<BufferRange> for Binding {
    fn from(range: BufferRange) -> Self {
        Self::Direct(range)
    }
}

/// How many workgroups a dispatch runs.
#[derive(Clone, Debug)]
pub enum Workgroups {
    /// The counts along x, y and z. With a zero among them nothing runs.
    Count([u32; 3]),
    /// The counts are three little-endian `u32` that the device reads when the dispatch starts.
    Indirect(Binding),
}

/// One launch of a kernel. Its bindings may overlap.
#[derive(Clone, Debug)]
pub struct Dispatch {
    executable: Executable,
    function_index: usize,
    workgroups: Workgroups,
    constants: Vec<u32>,
    bindings: Vec<Binding>,
    step: Option<usize>,
}

impl Dispatch {
    /// A launch, or an error if the function does not exist or takes other arguments.
    pub fn new(
        executable: Executable,
        function_index: usize,
        workgroups: Workgroups,
        constants: Vec<u32>,
        bindings: Vec<Binding>,
    ) -> Result<Self> {
        let functions = executable.functions();
        let function = functions.get(function_index).ok_or_else(|| {
            Error::invalid(format!(
                "cannot dispatch function {function_index} of an executable that has {}",
                functions.len()
            ))
        })?;
        if (constants.len(), bindings.len()) != (function.constant_count, function.binding_count) {
            return Err(Error::invalid(format!(
                "{} takes {} constants and {} bindings, but was given {} and {}",
                function.name,
                function.constant_count,
                function.binding_count,
                constants.len(),
                bindings.len()
            )));
        }
        Ok(Self {
            executable,
            function_index,
            workgroups,
            constants,
            bindings,
            step: None,
        })
    }

    /// Says which step of its program this launch is, for whoever watches the device.
    #[must_use]
    pub fn with_step(mut self, step: usize) -> Self {
        self.step = Some(step);
        self
    }

    /// The step, if the program numbers its launches. No device acts on it.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    /// The executable that holds the kernel.
    #[inline]
    pub fn executable(&self) -> &Executable {
        &self.executable
    }

    /// The kernel's index in its executable.
    #[inline]
    pub fn function_index(&self) -> usize {
        self.function_index
    }

    /// The kernel.
    pub fn function(&self) -> &FunctionInfo {
        &self.executable.functions()[self.function_index]
    }

    /// How many workgroups run.
    pub fn workgroups(&self) -> &Workgroups {
        &self.workgroups
    }

    /// The values passed to this launch.
    pub fn constants(&self) -> &[u32] {
        &self.constants
    }

    /// The memory passed to this launch.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }
}
