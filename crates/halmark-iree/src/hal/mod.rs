//! The modules that programs import, on top of halmark's devices.
//!
//! Memory types, usage bits, queue affinities and most flags are read and ignored: every buffer
//! here serves every use, and every device has one queue.

mod buffers;
mod commands;
mod devices;
mod fences;
mod inline;
mod parameters;
mod queue;
mod views;

pub(crate) use buffers::BufferObject;
pub(crate) use devices::DeviceObject;
pub(crate) use fences::Fence;
pub use parameters::ParameterUse;
pub(crate) use views::{Assertion, DENSE_ROW_MAJOR, View};

use crate::file::Constants;
use crate::{Module, Parameters};
use halmark_hal::{BufferRange, Device, HostBytes};
use halmark_text::inert;
use halmark_vm::{Call, Host, HostError, HostFunction, Ref, Value};
use halmark_vmvx::Microkernels;
use std::rc::Rc;

/// The version of the interface that compilers 3.12 to 3.14 use.
pub(crate) const VERSION: u32 = 7;

/// Receives what a module prints or traces, a message at a time.
pub(crate) type TraceSink = Box<dyn FnMut(&str)>;
type Outcome<T = ()> = Result<T, HostError>;
type Import = fn(&mut Runtime, &mut Call<'_>) -> Outcome;

/// Gives a type the name by which modules know it.
macro_rules! object {
    ($object:ty, $name:literal) => {
        impl halmark_vm::Object for $object {
            fn type_name() -> &'static str {
                $name
            }
        }
    };
}
use object;

#[rustfmt::skip]
const IMPORTS: &[(&str, &str, Import)] = &[
    ("hal.allocator.allocate", "rIiiI_r", buffers::allocate),
    ("hal.allocator.import", "riIiirII_r", buffers::import),
    ("hal.allocator.select", "iiICrID_rI", devices::select),
    ("hal.buffer.allocation.discard", "r_i", buffers::discard),
    ("hal.buffer.allocation.is_terminal", "r_i", buffers::is_terminal),
    ("hal.buffer.allocation.preserve", "r_v", buffers::preserve),
    ("hal.buffer.assert", "rrrIii_v", buffers::assert),
    ("hal.buffer.length", "r_I", buffers::length),
    ("hal.buffer.load", "rIi_i", buffers::load),
    ("hal.buffer.store", "irIi_v", buffers::store),
    ("hal.buffer.subspan", "rII_r", buffers::subspan),
    ("hal.buffer_view.assert", "rriiCID_v", views::assert),
    ("hal.buffer_view.buffer", "r_r", views::buffer),
    ("hal.buffer_view.create", "rIIiiCID_r", views::create),
    ("hal.buffer_view.dim", "ri_I", views::dim),
    ("hal.buffer_view.element_type", "r_i", views::element_type),
    ("hal.buffer_view.encoding_type", "r_i", views::encoding_type),
    ("hal.buffer_view.rank", "r_i", views::rank),
    ("hal.buffer_view.trace", "rCrD_v", views::trace),
    ("hal.channel.create", "rIIrrii_r", collectives),
    ("hal.channel.rank_and_count", "r_ii", collectives),
    ("hal.channel.split", "riiI_r", collectives),
    ("hal.command_buffer.advise_buffer", "rrIIIi_v", commands::hint),
    ("hal.command_buffer.begin_debug_group", "rr_v", commands::hint),
    ("hal.command_buffer.collective", "rriiiirrIIIII_v", collectives),
    ("hal.command_buffer.copy_buffer", "riirIrIII_v", commands::copy),
    ("hal.command_buffer.create", "riiIi_r", commands::create),
    ("hal.command_buffer.dispatch", "rrIiiiICiDCiirIID_v", commands::dispatch),
    ("hal.command_buffer.dispatch.indirect", "rrIirIICiDCiirIID_v", commands::dispatch_indirect),
    ("hal.command_buffer.end_debug_group", "r_v", commands::hint),
    ("hal.command_buffer.execution_barrier", "riiI_v", commands::barrier),
    ("hal.command_buffer.fill_buffer", "rrIIiIiI_v", commands::fill),
    ("hal.command_buffer.finalize", "r_v", commands::finalize),
    ("hal.command_buffer.flush_buffer", "rirII_v", commands::hint),
    ("hal.command_buffer.invalidate_buffer", "rirII_v", commands::hint),
    ("hal.command_buffer.update_buffer", "rrIrIIiI_v", commands::update),
    ("hal.device.allocator", "r_r", devices::allocator),
    ("hal.device.query.i64", "rrr_iI", devices::query),
    ("hal.device.queue.alloca", "rIrrIiiII_r", queue::allocate),
    ("hal.device.queue.barrier", "rIrrI_v", queue::barrier),
    ("hal.device.queue.copy", "rIrrrIrIII_v", queue::copy),
    // A transient goes back to its pool with its last handle, so only the fences matter.
    ("hal.device.queue.dealloca", "rIrrrI_v", queue::barrier),
    ("hal.device.queue.execute", "rIrrrI_v", queue::execute),
    ("hal.device.queue.execute.indirect", "rIrrrICrIID_v", queue::execute_indirect),
    ("hal.device.queue.fill", "rIrrrIIIiI_v", queue::fill),
    ("hal.device.queue.flush", "rI_v", queue::flush),
    ("hal.device.queue.read", "rIrrrIrIII_v", queue::read),
    ("hal.device.queue.update", "rIrrrIrIII_v", queue::update),
    ("hal.device.queue.write", "rIrrrIrIII_v", queue::write),
    ("hal.devices.count", "v_i", devices::count),
    ("hal.devices.get", "i_r", devices::get),
    ("hal.ex.file.from_memory", "rIirIIi_r", queue::file_from_memory),
    ("hal.executable.create", "rIrrr_r", devices::create_executable),
    ("hal.executable.lookup.function", "rr_I", devices::lookup_function),
    ("hal.fence.await", "iICrD_i", fences::wait),
    ("hal.fence.create", "rI_r", fences::create),
    ("hal.fence.fail", "ri_v", fences::fail),
    ("hal.fence.join", "ICrD_r", fences::join),
    ("hal.fence.query", "r_i", fences::query),
    ("hal.fence.signal", "r_v", fences::signal),
    ("hal_inline.buffer.allocate", "iI_rr", inline::allocate),
    ("hal_inline.buffer.allocate.initialized", "irII_rr", inline::allocate_initialized),
    ("hal_inline.buffer.length", "r_I", buffers::length),
    ("hal_inline.buffer.storage", "r_r", inline::storage),
    ("hal_inline.buffer.subspan", "rII_r", buffers::subspan),
    ("hal_inline.buffer.wrap", "rII_r", inline::wrap),
    ("hal_inline.buffer_view.assert", "rriiCID_v", views::assert),
    ("hal_inline.buffer_view.buffer", "r_r", views::buffer),
    ("hal_inline.buffer_view.create", "rIIiiCID_r", views::create),
    ("hal_inline.buffer_view.dim", "ri_I", views::dim),
    ("hal_inline.buffer_view.element_type", "r_i", views::element_type),
    ("hal_inline.buffer_view.encoding_type", "r_i", views::encoding_type),
    ("hal_inline.buffer_view.rank", "r_i", views::rank),
    ("hal_inline.buffer_view.trace", "rCrD_v", views::trace),
    ("hal_inline.device.query.i64", "rr_iI", inline::query),
    ("hal_loader.executable.dispatch", "rIiiiCiDCrIID_v", inline::dispatch),
    ("hal_loader.executable.load", "rrr_r", inline::load),
    ("hal_loader.executable.lookup.function", "rr_I", devices::lookup_function),
    ("hal_loader.executable.query_support", "r_i", inline::query_support),
    ("io_parameters.gather", "rIrrrrrrr_v", parameters::gather),
    ("io_parameters.load", "rIrrrIiirrr_r", parameters::load),
    ("io_parameters.scatter", "rIrrrrrrr_v", parameters::scatter),
];

/// The state behind the imports.
pub(crate) struct Runtime {
    devices: Vec<Rc<DeviceObject>>,
    allocators: Vec<Ref>,
    trace: Option<TraceSink>,
    pub(crate) parameters: parameters::Provider,
    /// Reused by every submission, and empty in between.
    binding_table: Vec<Option<BufferRange>>,
    constants: Constants,
    inline: inline::State,
    microkernels: Microkernels,
}

impl Runtime {
    pub(crate) fn new(
        modules: &[Module],
        devices: &[Device],
        trace: Option<TraceSink>,
        parameters: Parameters,
    ) -> Self {
        let devices: Vec<_> = devices
            .iter()
            .cloned()
            .map(DeviceObject)
            .map(Rc::new)
            .collect();
        Self {
            allocators: devices
                .iter()
                .cloned()
                .map(devices::Allocator)
                .map(Ref::new)
                .collect(),
            devices,
            trace,
            constants: Constants::new(
                modules
                    .iter()
                    .flat_map(|it| &it.file)
                    .chain(&parameters.files)
                    .cloned(),
            ),
            inline: inline::State::new(modules),
            microkernels: Microkernels::default(),
            parameters: parameters::Provider::new(parameters),
            binding_table: Vec::new(),
        }
    }

    pub(crate) fn first_device(&self) -> Option<&Rc<DeviceObject>> {
        self.devices.first()
    }
}

impl Host for Runtime {
    fn module_version(&self, name: &str) -> Option<u32> {
        match name {
            "hal" => Some(VERSION),
            "io_parameters" => Some(parameters::VERSION),
            "hal_inline" => Some(0),
            "hal_loader" => Some(1),
            _ => self.microkernels.module_version(name),
        }
    }

    fn link(&mut self, name: &str) -> Option<HostFunction> {
        match IMPORTS.iter().position(|(known, ..)| *known == name) {
            Some(index) => Some(HostFunction::new(index as u32, IMPORTS[index].1)),
            None => self.microkernels.link(name),
        }
    }

    fn call(&mut self, index: u32, call: &mut Call<'_>) -> Outcome {
        match IMPORTS.get(index as usize) {
            Some((.., import)) => import(self, call),
            None => self.microkernels.call(index, call),
        }
    }

    fn print(&mut self, message: &str, operands: &[Value]) {
        if let Some(sink) = &mut self.trace {
            sink(&format!("{} {operands:?}", inert(message)));
        }
    }

    fn trace(&mut self, event: &str, operands: &[Value]) {
        self.print(event, operands);
    }
}

fn collectives(_: &mut Runtime, _: &mut Call<'_>) -> Outcome {
    Err("collective channels are unsupported; compile the program for one process".into())
}

/// An offset or size. A negative one becomes too large for any range check.
#[inline]
fn size(call: &mut Call<'_>) -> u64 {
    call.i64() as u64
}

/// A length, where -1 means "to the end".
#[inline]
fn open_length(call: &mut Call<'_>) -> Option<u64> {
    Some(size(call)).filter(|&length| length != u64::MAX)
}

fn text(call: &mut Call<'_>) -> Outcome<String> {
    Ok(text_of(call.object()?))
}

fn text_of(buffer: &halmark_vm::Buffer) -> String {
    String::from_utf8_lossy(&buffer.bytes()).into_owned()
}

/// A part of a module's byte buffer: in place if it is constant, and otherwise as it is now.
fn host_bytes(buffer: &halmark_vm::Buffer, offset: u64, length: Option<u64>) -> Outcome<HostBytes> {
    let whole = match buffer.shared() {
        Some((owner, range)) => {
            HostBytes::new(owner.clone()).slice(range.start as u64, range.len() as u64)?
        }
        None => buffer.bytes().to_vec().into(),
    };
    Ok(whole.slice(
        offset,
        length.unwrap_or((whole.len() as u64).saturating_sub(offset)),
    )?)
}

/// The low `length` bytes of a fill pattern.
fn pattern(bits: &[u8; 8], length: i32) -> Outcome<&[u8]> {
    bits.get(..length as usize)
        .ok_or_else(|| format!("a fill pattern of {length} bytes").into())
}
