//! The FlatBuffer in which `iree-compile` wraps SPIR-V.

use halmark_flatbuffer::{Table, Vector};
use halmark_hal::{Error, ErrorKind, Result, SourceLocation};
use std::fmt::Display;

const MAGIC: &[u8; 4] = b"VKE1";
/// The magic, a 32-bit version, the 64-bit size of the FlatBuffer, and padding.
const HEADER_BYTES: usize = 64;

// Far above real use. Kernels can share tables and texts, so the file's size bounds none of these.
const MAX_KERNELS: usize = 1 << 16;
const MAX_BINDINGS: usize = 4096;
/// For the descriptor sets of a kernel, and for its ranges of push constants.
const MAX_LAYOUT_PARTS: usize = 64;
/// For a kernel's name, and for the path of its source.
const MAX_TEXT_BYTES: usize = 4096;

mod field {
    pub(super) const PIPELINES: u16 = 0;
    pub(super) const SET_LAYOUTS: u16 = 1;
    pub(super) const PIPELINE_LAYOUTS: u16 = 2;
    pub(super) const SHADER_MODULES: u16 = 3;

    pub(super) const PIPELINE_MODULE: u16 = 0;
    pub(super) const PIPELINE_ENTRY_POINT: u16 = 1;
    pub(super) const PIPELINE_LAYOUT: u16 = 2;
    pub(super) const PIPELINE_SUBGROUP_SIZE: u16 = 3;
    pub(super) const PIPELINE_DEBUG_INFO: u16 = 4;
    pub(super) const PIPELINE_ABI: u16 = 5;

    pub(super) const DEBUG_LOCATION: u16 = 1;
    pub(super) const LOCATION_FILE: u16 = 0;
    pub(super) const LOCATION_LINE: u16 = 1;

    pub(super) const LAYOUT_SETS: u16 = 0;
    pub(super) const LAYOUT_PUSH_RANGES: u16 = 1;
    pub(super) const SET_BINDINGS: u16 = 0;
    pub(super) const BINDING_NUMBER: u16 = 0;
    pub(super) const BINDING_TYPE: u16 = 1;
    pub(super) const BINDING_COUNT: u16 = 2;
    pub(super) const MODULE_CODE: u16 = 0;
}

/// Vulkan's descriptor types.
const UNIFORM_BUFFER: u32 = 6;
const STORAGE_BUFFER: u32 = 7;
/// Vulkan's range of push constants: stages, offset and size.
const PUSH_RANGE_BYTES: usize = 12;

pub(super) struct Pipeline<'a> {
    pub(super) entry_point: &'a str,
    pub(super) source: Option<SourceLocation>,
    pub(super) code: &'a [u8],
    pub(super) subgroup_size: Option<u32>,
    pub(super) bindings: Vec<Binding>,
    pub(super) constant_count: usize,
}

pub(super) struct Binding {
    pub(super) set: u32,
    pub(super) number: u32,
    pub(super) is_uniform: bool,
}

/// An [`Error`] that `?` can make of a FlatBuffer's.
struct Unreadable(Error);

impl From<halmark_flatbuffer::Error> for Unreadable {
    fn from(error: halmark_flatbuffer::Error) -> Self {
        Self(damaged(error))
    }
}

impl From<Error> for Unreadable {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// The pipelines, each read when it is asked for.
pub(super) fn read(data: &[u8]) -> Result<impl Iterator<Item = Result<Pipeline<'_>>>> {
    let root = Table::root(payload(data)?).map_err(damaged)?;
    let pipelines = root.vector(field::PIPELINES).map_err(damaged)?.iter();
    at_most(pipelines.len(), MAX_KERNELS, "kernels")?;
    Ok(pipelines.map(move |it| read_pipeline(root, it.map_err(damaged)?).map_err(|it| it.0)))
}

fn payload(data: &[u8]) -> Result<&[u8]> {
    let Some((header, rest)) = data.split_first_chunk::<HEADER_BYTES>() else {
        return Err(damaged("it is shorter than its header"));
    };
    if !header.starts_with(MAGIC) || header[4..8] != [0; 4] {
        return Err(damaged("its header is not that of VKE1, version 0"));
    }
    let size = usize::try_from(u64::from_le_bytes(header.as_chunks().0[1]));
    (size.ok().and_then(|size| rest.get(..size))).ok_or_else(|| damaged("it is cut short"))
}

fn read_pipeline<'a>(root: Table<'a>, pipeline: Table<'a>) -> Result<Pipeline<'a>, Unreadable> {
    let entry_point = pipeline.get::<&str>(field::PIPELINE_ENTRY_POINT)?;
    let entry_point = entry_point.ok_or_else(|| damaged("a kernel has no name"))?;
    at_most(
        entry_point.len(),
        MAX_TEXT_BYTES,
        "bytes in a kernel's name",
    )?;
    if pipeline.get::<u8>(field::PIPELINE_ABI)?.unwrap_or(0) != 0 {
        let message = format!(
            "{entry_point} takes buffer addresses, which wgpu cannot give; compile without \
             --iree-vulkan-dispatch-abi"
        );
        return Err(Error::new(ErrorKind::Unsupported, message).into());
    }
    let module = number(pipeline, field::PIPELINE_MODULE)?;
    let module = member(root, field::SHADER_MODULES, module)?;
    let layout = number(pipeline, field::PIPELINE_LAYOUT)?;
    let layout = member(root, field::PIPELINE_LAYOUTS, layout)?;

    let mut constant_bytes = 0;
    let ranges = layout.structures(field::LAYOUT_PUSH_RANGES, PUSH_RANGE_BYTES)?;
    at_most(
        ranges.len(),
        MAX_LAYOUT_PARTS,
        "ranges of constants in a kernel",
    )?;
    for range in ranges {
        constant_bytes = constant_bytes.max(range.get::<u32>(4)?.saturating_add(range.get(8)?));
    }
    Ok(Pipeline {
        entry_point,
        source: read_location(pipeline),
        code: module.vector::<u32>(field::MODULE_CODE)?.bytes(),
        subgroup_size: Some(number(pipeline, field::PIPELINE_SUBGROUP_SIZE)?).filter(|it| *it > 0),
        bindings: read_bindings(root, layout.vector(field::LAYOUT_SETS)?)?,
        constant_count: constant_bytes.div_ceil(4) as usize,
    })
}

/// Debug information is optional, and no kernel needs it, so what is damaged counts as none.
fn read_location(pipeline: Table<'_>) -> Option<SourceLocation> {
    let debug_info: Table<'_> = pipeline.get(field::PIPELINE_DEBUG_INFO).ok()??;
    let location: Table<'_> = debug_info.get(field::DEBUG_LOCATION).ok()??;
    let file: Option<&str> = location.get(field::LOCATION_FILE).ok()?;
    let line: i32 = location.get(field::LOCATION_LINE).ok()??;
    let file = file.filter(|file| file.len() <= MAX_TEXT_BYTES)?;
    SourceLocation::new(file, line.try_into().ok()?)
}

fn read_bindings(root: Table<'_>, sets: Vector<'_, u32>) -> Result<Vec<Binding>, Unreadable> {
    at_most(sets.len(), MAX_LAYOUT_PARTS, "descriptor sets in a kernel")?;
    let mut bindings = Vec::new();
    for (set, layout) in (0..).zip(sets.iter()) {
        let layout = member(root, field::SET_LAYOUTS, layout?)?;
        let listed = layout.vector::<Table<'_>>(field::SET_BINDINGS)?;
        at_most(
            bindings.len() + listed.len(),
            MAX_BINDINGS,
            "bindings in a kernel",
        )?;
        for binding in listed.iter() {
            let binding = binding?;
            let kind = number(binding, field::BINDING_TYPE)?;
            let count = number(binding, field::BINDING_COUNT)?;
            if !matches!((kind, count), (STORAGE_BUFFER | UNIFORM_BUFFER, 1)) {
                return Err(damaged("a binding is not a single buffer").into());
            }
            bindings.push(Binding {
                set,
                number: number(binding, field::BINDING_NUMBER)?,
                is_uniform: kind == UNIFORM_BUFFER,
            });
        }
    }
    Ok(bindings)
}

fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(damaged(format!("it has over {limit} {what}")));
    }
    Ok(())
}

fn number(table: Table<'_>, field: u16) -> Result<u32, Unreadable> {
    Ok(table.get(field)?.unwrap_or(0))
}

fn member(root: Table<'_>, list: u16, index: u32) -> Result<Table<'_>, Unreadable> {
    let found = root.vector(list)?.get(index as usize)?;
    Ok(found.ok_or_else(|| damaged("a kernel refers to a shader or layout that is missing"))?)
}

pub(super) fn damaged(reason: impl Display) -> Error {
    let message = format!("a Vulkan executable is damaged: {reason}; compile the module again");
    Error::new(ErrorKind::InvalidExecutable, message)
}
