//! The numbers of the file format. Everything is little-endian.

pub(crate) const MAGIC: &[u8; 4] = b"IRRP";
pub(crate) const MAJOR_VERSION: u16 = 2;
pub(crate) const FILE_HEADER_BYTES: usize = 24;
/// Where the file's length is. It stays zero until the capture is finished.
pub(crate) const FILE_LENGTH_OFFSET: u64 = 16;
pub(crate) const RECORD_HEADER_BYTES: usize = 96;

/// As a length: up to the end of the buffer.
pub(crate) const WHOLE_BUFFER: u64 = u64::MAX;
pub(crate) const ACCESS_READ: u16 = 1;
/// The dispatch flag for workgroup counts that lie in a buffer.
pub(crate) const INDIRECT_COUNTS: u32 = 1;

pub(crate) mod record {
    pub(crate) const SESSION: u16 = 1;
    pub(crate) const OBJECT: u16 = 2;
    pub(crate) const OPERATION: u16 = 3;
    pub(crate) const UNSUPPORTED: u16 = 5;
}

pub(crate) mod object {
    pub(crate) const NONE: u32 = 0;
    pub(crate) const DEVICE: u32 = 1;
    pub(crate) const ALLOCATOR: u32 = 2;
    pub(crate) const BUFFER: u32 = 4;
    pub(crate) const COMMAND_BUFFER: u32 = 5;
    pub(crate) const EXECUTABLE_CACHE: u32 = 6;
}

/// An operation, with the types of its receiver and of its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    pub(crate) code: u32,
    pub(crate) receiver: u32,
    pub(crate) payload: u32,
    pub(crate) name: &'static str,
}

macro_rules! operations {
    ($($constant:ident = $code:literal, $receiver:ident, $payload:literal, $name:literal;)*) => {
        pub(crate) mod operation {
            use super::{Operation, object};
            $(pub(crate) const $constant: Operation = Operation {
                code: $code,
                receiver: object::$receiver,
                payload: $payload,
                name: $name,
            };)*

            pub(crate) fn find(code: u32) -> Option<Operation> {
                match code {
                    $($code => Some($constant),)*
                    _ => None,
                }
            }
        }
    };
}

operations! {
    CREATE_CHANNEL = 6, DEVICE, 0, "device.create_channel";
    CREATE_COMMAND_BUFFER = 7, DEVICE, 5, "device.create_command_buffer";
    CREATE_EVENT = 8, DEVICE, 20, "device.create_event";
    CREATE_CACHE = 9, DEVICE, 6, "device.create_executable_cache";
    IMPORT_FILE = 10, DEVICE, 23, "device.import_file";
    CREATE_SEMAPHORE = 11, DEVICE, 10, "device.create_semaphore";
    QUEUE_ALLOCA = 13, DEVICE, 12, "device.queue_alloca";
    QUEUE_DEALLOCA = 14, DEVICE, 14, "device.queue_dealloca";
    QUEUE_FILL = 15, DEVICE, 15, "device.queue_fill";
    QUEUE_UPDATE = 16, DEVICE, 16, "device.queue_update";
    QUEUE_COPY = 17, DEVICE, 17, "device.queue_copy";
    QUEUE_READ = 18, DEVICE, 24, "device.queue_read";
    QUEUE_WRITE = 19, DEVICE, 25, "device.queue_write";
    QUEUE_HOST_CALL = 20, DEVICE, 0, "device.queue_host_call";
    QUEUE_DISPATCH = 21, DEVICE, 8, "device.queue_dispatch";
    QUEUE_EXECUTE = 22, DEVICE, 9, "device.queue_execute";
    SCOPE_BEGIN = 50, NONE, 27, "replay.scope_begin";
    SCOPE_END = 51, NONE, 27, "replay.scope_end";
    ALLOCATE = 102, ALLOCATOR, 2, "allocator.allocate_buffer";
    IMPORT_BUFFER = 103, ALLOCATOR, 26, "allocator.import_buffer";
    EXPORT_BUFFER = 104, ALLOCATOR, 0, "allocator.export_buffer";
    MAP = 200, BUFFER, 3, "buffer.map_range";
    UNMAP = 201, BUFFER, 4, "buffer.unmap_range";
    FLUSH = 203, BUFFER, 4, "buffer.flush_range";
    BEGIN = 300, COMMAND_BUFFER, 0, "command_buffer.begin";
    END = 301, COMMAND_BUFFER, 0, "command_buffer.end";
    BARRIER = 304, COMMAND_BUFFER, 13, "command_buffer.execution_barrier";
    SIGNAL_EVENT = 305, COMMAND_BUFFER, 21, "command_buffer.signal_event";
    RESET_EVENT = 306, COMMAND_BUFFER, 21, "command_buffer.reset_event";
    WAIT_EVENTS = 307, COMMAND_BUFFER, 22, "command_buffer.wait_events";
    FILL = 309, COMMAND_BUFFER, 18, "command_buffer.fill_buffer";
    UPDATE = 310, COMMAND_BUFFER, 19, "command_buffer.update_buffer";
    COPY = 311, COMMAND_BUFFER, 11, "command_buffer.copy_buffer";
    COLLECTIVE = 312, COMMAND_BUFFER, 0, "command_buffer.collective";
    DISPATCH = 313, COMMAND_BUFFER, 8, "command_buffer.dispatch";
    PREPARE = 402, EXECUTABLE_CACHE, 7, "executable_cache.prepare_executable";
}

/// The name of an operation that changes no buffer: a query, a hint or a profiler's mark.
pub(crate) fn without_effect(code: u32) -> Option<&'static str> {
    Some(match code {
        1 => "device.trim",
        2 => "device.query_i64",
        3 => "device.query_capabilities",
        4 => "device.refine_topology_edge",
        5 => "device.assign_topology_info",
        12 => "device.query_queue_pool_backend",
        23 => "device.queue_flush",
        24..=28 => "device.profiling",
        100 | 101 | 105 => "allocator.query_or_trim",
        202 => "buffer.invalidate_range",
        302 | 303 => "command_buffer.debug_group",
        308 => "command_buffer.advise_buffer",
        400 | 401 => "executable_cache.query_format",
        500..=503 => "executable.query_function",
        _ => return None,
    })
}
