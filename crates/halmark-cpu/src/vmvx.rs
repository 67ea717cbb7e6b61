//! VMVX kernels, which the VM interprets on the device's own buffers.

#![allow(unsafe_code)]

use crate::frame::Frame;
use crate::kernel::{Entry, Kernel, Kernels, Library};
use crate::plan::{Grid, Step};
use halmark_hal::{Error, ErrorKind, Executable, ExecutableSource, FunctionInfo, Result};
use halmark_text::inert;
use halmark_vm::{Buffer, HostError, Memory};
use halmark_vmvx::Workgroups;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

pub(crate) const FORMAT: &str = "vmvx-bytecode-fb";

pub(crate) fn load(source: &ExecutableSource<'_>) -> Result<Executable> {
    let damaged = |cause: &str| {
        Error::new(
            ErrorKind::InvalidExecutable,
            format!("the VMVX executable cannot be loaded: {}", inert(cause)),
        )
    };
    let code = halmark_vmvx::Executable::new(source.data, source.constants)
        .map_err(|it| damaged(&it.to_string()))?;
    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for (index, kernel) in code.kernels().iter().enumerate() {
        if kernel.constant_count.max(kernel.binding_count) > u8::MAX.into() {
            return Err(damaged(
                "a kernel is past the limit of 255 constants or bindings",
            ));
        }
        functions.push(FunctionInfo::new(
            &kernel.name,
            kernel.constant_count,
            kernel.binding_count,
        ));
        let entry = Entry::Interpreted(code.clone(), index);
        kernels.push(Arc::new(Kernel::new(
            &kernel.name,
            entry,
            Library::new(Box::new(()), &[], Default::default()),
        )));
    }
    Ok(Executable::new(functions, Box::new(Kernels(kernels))))
}

/// Runs some workgroups of `step`, which is a dispatch of the kernel at `index` of `code`.
#[cold]
pub(crate) fn run(
    frame: &Frame<'_>,
    step: &Step,
    (code, index): (&halmark_vmvx::Executable, usize),
    grid: Grid,
    numbers: Range<u32>,
) -> Result<()> {
    let state = &step.call.state;
    let places = step.call.first_place..step.call.first_place + usize::from(state.binding_count);
    let bindings = places.map(|it| {
        Buffer::from_memory(
            Binding(frame.starts[it], frame.lengths[it]),
            frame.lengths[it],
        )
    });
    let workgroups = Workgroups {
        counts: grid.counts,
        numbers,
    };
    code.run(index, frame.plan.constants_of(step), bindings, workgroups)
        .map_err(|error| {
            let name = inert(&code.kernels()[index].name);
            Error::new(
                ErrorKind::Failed,
                format!("dispatch {name} failed: {error}"),
            )
        })
}

/// The address and the length of a place.
struct Binding(usize, usize);

impl Memory for Binding {
    fn words(&self) -> &[AtomicU32] {
        let start = ptr::with_exposed_provenance::<AtomicU32>(self.0);
        match self.1 >= 4 && start.is_aligned() {
            // SAFETY: As for `read`, and the words lie within the place.
            true => unsafe { std::slice::from_raw_parts(start, self.1 / 4) },
            false => &[],
        }
    }

    fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), HostError> {
        // SAFETY: The VM checks the range, and the frame keeps it alive while the kernel runs. Whoever
        // opened the device vouches that the kernel races with nothing, and keeps no binding.
        unsafe {
            ptr::copy_nonoverlapping(
                ptr::with_exposed_provenance(self.0 + offset),
                bytes.as_mut_ptr(),
                bytes.len(),
            )
        };
        Ok(())
    }

    fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), HostError> {
        // SAFETY: As above.
        unsafe {
            ptr::copy_nonoverlapping(
                bytes.as_ptr(),
                ptr::with_exposed_provenance_mut(self.0 + offset),
                bytes.len(),
            )
        };
        Ok(())
    }
}
