//! From a record's payload to its step.

use super::cursor::Cursor;
use super::parameters::FileSource;
use super::records::Record;
use super::step::{Action, Code, Launch, Order, Reference, Step, Work};
use crate::error::Fault;
use crate::format::{
    ACCESS_READ, INDIRECT_COUNTS, Operation, object, operation as op, record, without_effect,
};

/// Counts that lie in a buffer and do not change after recording.
const STATIC_INDIRECT_COUNTS: u32 = 2;
/// They allow inline execution and borrowed lifetimes.
const DISPATCH_HINTS: u32 = 0x60;
const HOST_ALLOCATION: u32 = 1;
const PARAMETER_METADATA_BYTES: u64 = 8;
const UNKNOWN: Step<'_> = Step::Refused("this operation");

type Result<T> = std::result::Result<T, Fault>;

pub(super) fn step<'a>(record: &Record<'a>) -> Result<Step<'a>> {
    Ok(match record.kind {
        record::SESSION => Step::Nothing,
        record::OBJECT => match record.object_type {
            object::DEVICE => Step::Device,
            object::ALLOCATOR => Step::Delegate {
                id: record.object,
                device: record.device,
            },
            // The operation that made it came just before.
            _ => Step::Nothing,
        },
        record::OPERATION | record::UNSUPPORTED if record.failed => Step::Nothing,
        record::OPERATION if without_effect(record.operation).is_some() => Step::Nothing,
        record::OPERATION => match op::find(record.operation) {
            Some(operation) => call(record, operation).map_err(|fault| record.blame(fault))?,
            None => UNKNOWN,
        },
        record::UNSUPPORTED => Step::Refused("an operation that was not recorded in full"),
        _ if record.is_optional => Step::Nothing,
        _ => Step::Refused("this record"),
    })
}

fn call<'a>(record: &Record<'a>, operation: Operation) -> Result<Step<'a>> {
    if matches!(operation, op::UNMAP | op::FLUSH) && record.payload_type == op::MAP.payload {
        // The host wrote nothing.
        return Ok(Step::Nothing);
    }
    if record.payload_type != operation.payload {
        let message = format!("its payload has the wrong type, {}", record.payload_type);
        return Err(Fault::malformed(message));
    }
    let mut cursor = Cursor(record.payload);
    let fields = &mut cursor;
    let step = match operation {
        // The rest of these payloads holds only hints.
        op::BEGIN => return Ok(Step::Nothing),
        op::CREATE_COMMAND_BUFFER => return Ok(Step::CommandBuffer),
        op::BARRIER => return Ok(Step::Command(Work::Barrier)),
        op::CREATE_CACHE => {
            return Ok(Step::Delegate {
                id: record.related,
                device: record.object,
            });
        }
        op::CREATE_SEMAPHORE => {
            return Ok(Step::Semaphore {
                value: fields.skip(8)?.u64()?,
            });
        }
        op::ALLOCATE => {
            return Ok(Step::Allocate {
                size: fields.u64()?,
                contents: &[],
            });
        }

        op::END => Step::EndCommands,
        op::SCOPE_BEGIN => Step::BeginScope(scope_name(fields)?),
        op::SCOPE_END => Step::EndScope(scope_name(fields)?),
        op::IMPORT_FILE => Step::File(FileSource::read(fields)?),
        op::PREPARE => Step::Executable(code(fields)?),
        op::IMPORT_BUFFER => {
            let (size, origin) = (fields.u64()?, fields.skip(32)?.u32()?);
            let length = fields.skip(4)?.u64()?;
            let contents = fields.bytes(length)?;
            match origin {
                HOST_ALLOCATION => Step::Allocate { size, contents },
                _ => Step::Refused("the import of memory that is not the host's"),
            }
        }
        op::MAP => {
            let (buffer, offset, length) = (record.object, fields.u64()?, fields.u64()?);
            return Ok(match fields.skip(4)?.u16()? & ACCESS_READ {
                0 => Step::Nothing,
                _ => Step::HostRead(Reference {
                    buffer,
                    offset,
                    length,
                    slot: 0,
                }),
            });
        }
        op::UNMAP | op::FLUSH => {
            let (offset, length) = (fields.u64()?, fields.skip(8)?.u64()?);
            Step::HostWrite {
                offset,
                bytes: fields.skip(16)?.bytes(length)?,
            }
        }
        op::FILL => {
            let (target, length) = (reference(fields)?, fields.skip(8)?.u64()?);
            Step::Command(Work::Fill {
                target,
                pattern: fields.bytes(length)?,
            })
        }
        op::UPDATE => {
            let (target, length) = (reference(fields)?, fields.skip(16)?.u64()?);
            Step::Command(Work::Update {
                target,
                bytes: fields.bytes(length)?,
            })
        }
        op::COPY => {
            let (source, target) = (reference(fields)?, reference(fields)?);
            fields.skip(16)?;
            Step::Command(Work::Copy { source, target })
        }
        op::DISPATCH | op::QUEUE_DISPATCH => match dispatch(fields)? {
            None => Step::Refused("a dispatch with custom arguments, sizes or local memory"),
            Some((_, work)) if operation == op::DISPATCH => Step::Command(work),
            Some((order, work)) => Step::Queue {
                order,
                action: Action::Run(work),
            },
        },
        _ => match queued(operation, fields)? {
            Some((order, action)) => Step::Queue { order, action },
            None => return Ok(UNKNOWN),
        },
    };
    cursor.end()?;
    Ok(step)
}

fn queued<'a>(
    operation: Operation,
    fields: &mut Cursor<'a>,
) -> Result<Option<(Order, Action<'a>)>> {
    // Each has a queue affinity and flags, 16 bytes that a single queue does not need.
    Ok(Some(match operation {
        op::QUEUE_ALLOCA => {
            let size = fields.u64()?;
            (order(fields.skip(32 + 16)?)?, Action::Allocate { size })
        }
        // A buffer is freed after its last use in any case.
        op::QUEUE_DEALLOCA => (order(fields.skip(32 + 16)?)?, Action::Pass),
        op::QUEUE_FILL => {
            let (target, counts) = (reference(fields)?, order_counts(fields.skip(16)?)?);
            let (length, order) = (fields.u64()?, timepoints(fields, counts)?);
            let pattern = fields.bytes(length)?;
            (order, Action::Run(Work::Fill { target, pattern }))
        }
        op::QUEUE_UPDATE => {
            let (target, length) = (reference(fields)?, fields.skip(16 + 8)?.u64()?);
            let (order, bytes) = (order(fields)?, fields.bytes(length)?);
            (order, Action::Run(Work::Update { target, bytes }))
        }
        op::QUEUE_COPY => {
            let (source, target) = (reference(fields)?, reference(fields)?);
            (
                order(fields.skip(16)?)?,
                Action::Run(Work::Copy { source, target }),
            )
        }
        op::QUEUE_READ => {
            let (file, offset, target) = (fields.u64()?, fields.u64()?, reference(fields)?);
            let (length, order) = (fields.skip(16)?.u64()?, order(fields)?);
            match fields.bytes(length)? {
                [] => (
                    order,
                    Action::ReadFile {
                        file,
                        offset,
                        target,
                    },
                ),
                bytes => (order, Action::Run(Work::Update { target, bytes })),
            }
        }
        op::QUEUE_EXECUTE => {
            let (commands, counts) = (fields.u64()?, order_counts(fields.skip(16)?)?);
            let (slots, order) = (fields.u64()?, timepoints(fields, counts)?);
            match (commands, fields.list(slots, reference)?) {
                (0, _) => (order, Action::Pass),
                (_, table) => (order, Action::Execute { commands, table }),
            }
        }
        _ => return Ok(None),
    }))
}

/// `None` for a dispatch that asks for more than a device's dispatch can say.
fn dispatch<'a>(fields: &mut Cursor<'a>) -> Result<Option<(Order, Work<'a>)>> {
    let (executable, function, flags) = (fields.u64()?, fields.skip(8)?.u32()?, fields.u32()?);
    let (size, counts) = (triple(fields)?, triple(fields)?);
    let (counts_range, local_memory) = (reference(fields)?, fields.u32()?);
    let order_counts = order_counts(fields.skip(4)?)?;
    let (constant_bytes, binding_count) = (fields.u64()?, fields.u64()?);
    let order = timepoints(fields, order_counts)?;
    let mut constants = Cursor(fields.bytes(constant_bytes)?);
    let indirect = INDIRECT_COUNTS | STATIC_INDIRECT_COUNTS;
    let launch = Launch {
        executable,
        function,
        counts,
        indirect_counts: (flags & indirect != 0).then_some(counts_range),
        constants: constants.list(constant_bytes.div_ceil(4), Cursor::u32)?,
        bindings: fields.list(binding_count, reference)?,
    };
    let is_plain = flags & !(indirect | DISPATCH_HINTS) == 0 && size == [0; 3] && local_memory == 0;
    Ok(is_plain.then_some((order, Work::Dispatch(launch))))
}

fn code<'a>(fields: &mut Cursor<'a>) -> Result<Code<'a>> {
    let (data_bytes, constant_count) = (fields.skip(8)?.u64()?, fields.u64()?);
    let format_bytes = fields.skip(4)?.u32()?;
    let format = fields.skip(8)?.text(format_bytes.into())?;
    let (data, constants) = (
        fields.bytes(data_bytes)?,
        fields.list(constant_count, Cursor::u32)?,
    );

    let (function_count, parameter_count) = (fields.u64()?, fields.u64()?);
    let name_lengths = fields.skip(16)?.list(function_count, |function| {
        let length = function.skip(26)?.u16()?;
        function.skip(4).map(|_| length)
    })?;
    fields.skip(parameter_count.saturating_mul(PARAMETER_METADATA_BYTES))?;
    let names = name_lengths.into_iter().map(|it| fields.text(it.into()));
    Ok(Code {
        format,
        data,
        constants,
        functions: names.collect::<Result<_>>()?,
    })
}

fn scope_name<'a>(fields: &mut Cursor<'a>) -> Result<&'a str> {
    let length = fields.u64()?;
    fields.skip(16)?.text(length)
}

fn triple(fields: &mut Cursor<'_>) -> Result<[u32; 3]> {
    Ok([fields.u32()?, fields.u32()?, fields.u32()?])
}

fn reference(fields: &mut Cursor<'_>) -> Result<Reference> {
    let (buffer, offset, length, slot) =
        (fields.u64()?, fields.u64()?, fields.u64()?, fields.u32()?);
    fields.skip(4)?;
    Ok(Reference {
        buffer,
        offset,
        length,
        slot,
    })
}

fn order(fields: &mut Cursor<'_>) -> Result<Order> {
    let counts = order_counts(fields)?;
    timepoints(fields, counts)
}

fn order_counts(fields: &mut Cursor<'_>) -> Result<[u64; 2]> {
    Ok([fields.u64()?, fields.u64()?])
}

fn timepoints(fields: &mut Cursor<'_>, [waits, signals]: [u64; 2]) -> Result<Order> {
    let timepoint = |fields: &mut Cursor<'_>| Ok((fields.u64()?, fields.u64()?));
    Ok(Order {
        waits: fields.list(waits, timepoint)?,
        signals: fields.list(signals, timepoint)?,
    })
}
