//! The FlatBuffer in which `iree-compile` wraps SPIR-V.

use super::spirv::Shader;
use super::{
    MAX_BINDINGS, MAX_KERNELS, Read, at_most, damaged, location, member, name, number, root,
};
use halmark_flatbuffer::{Table, Vector};
use halmark_hal::{Error, ErrorKind, FunctionInfo, Result};

/// For the descriptor sets of a kernel, and for its ranges of push constants.
const MAX_LAYOUT_PARTS: usize = 64;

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

/// One kernel of an executable that `iree-compile` made for Vulkan.
#[derive(Debug)]
#[non_exhaustive]
pub struct SpirvKernel {
    /// Its name, its workgroup size and what a dispatch must give it.
    pub function: FunctionInfo,
    /// The code, with its specialization constants filled in.
    pub words: Vec<u32>,
    /// The numbers of the SPIR-V capabilities that it declares.
    pub capabilities: Vec<u32>,
    /// Its workgroup memory, without the padding that a driver may add.
    pub workgroup_bytes: u64,
    /// The subgroup sizes at which it gives right results, or `None` if any will do.
    pub subgroup_sizes: Option<Vec<u32>>,
    /// Its buffers, in the order of a dispatch's bindings.
    pub bindings: Vec<SpirvBinding>,
}

/// Where a kernel expects a buffer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpirvBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding's number in that set.
    pub number: u32,
    /// Whether it is a uniform buffer, and not a storage buffer.
    pub is_uniform: bool,
}

impl SpirvKernel {
    /// The kernels of an executable, each read when it is asked for. The specialization constant
    /// with id `n` gets `constants[n]`. This does not validate the code.
    pub fn read<'a>(
        data: &'a [u8],
        constants: &'a [u32],
    ) -> Result<impl Iterator<Item = Result<Self>> + 'a> {
        let root = root(data, "VKE1")?;
        let pipelines = root.vector(field::PIPELINES).map_err(damaged)?.iter();
        at_most(pipelines.len(), MAX_KERNELS, "kernels")?;
        Ok(pipelines.map(move |it| Ok(read_pipeline(root, it.map_err(damaged)?, constants)?)))
    }
}

fn read_pipeline(root: Table<'_>, pipeline: Table<'_>, constants: &[u32]) -> Read<SpirvKernel> {
    let name = name(pipeline, field::PIPELINE_ENTRY_POINT)?;
    if pipeline.get::<u8>(field::PIPELINE_ABI)?.unwrap_or(0) != 0 {
        let message = format!(
            "{name} takes buffer addresses, which halmark does not give; compile without \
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
    let code = module.vector::<u32>(field::MODULE_CODE)?.bytes();
    let shader = Shader::read(code, name, constants)?;
    let bindings = read_bindings(root, layout.vector(field::LAYOUT_SETS)?)?;
    let mut function = FunctionInfo::new(name, constant_bytes.div_ceil(4) as usize, bindings.len());
    function.workgroup_size = Some(shader.workgroup_size);
    function.source = location(pipeline, field::PIPELINE_DEBUG_INFO);
    Ok(SpirvKernel {
        function,
        subgroup_sizes: match number(pipeline, field::PIPELINE_SUBGROUP_SIZE)? {
            0 => shader.subgroup_sizes(),
            required => Some(vec![required]),
        },
        words: shader.words,
        capabilities: shader.capabilities,
        workgroup_bytes: shader.workgroup_bytes,
        bindings,
    })
}

fn read_bindings(root: Table<'_>, sets: Vector<'_, u32>) -> Read<Vec<SpirvBinding>> {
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
            bindings.push(SpirvBinding {
                set,
                number: number(binding, field::BINDING_NUMBER)?,
                is_uniform: kind == UNIFORM_BUFFER,
            });
        }
    }
    Ok(bindings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(outcome: Result<()>) -> String {
        outcome.unwrap_err().to_string()
    }

    #[test]
    fn a_list_of_kernels_past_the_limit_is_refused_before_any_is_read() {
        let count: u32 = 65537;
        let size = 24 + 4 * count;
        let header = [u32::from_le_bytes(*b"VKE1"), 0, size];
        let mut data = header.map(u32::to_le_bytes).concat();
        data.resize(64, 0);
        // The root's offset, its vtable, the root, and the length of its first field.
        data.extend(
            [12, 0x0008_0006, 4, 8, 4, count]
                .map(u32::to_le_bytes)
                .concat(),
        );
        data.resize(64 + size as usize, 0);
        assert!(message(SpirvKernel::read(&data, &[]).map(drop)).contains("over 65536 kernels"));
    }

    #[test]
    fn a_header_is_not_believed() {
        let mut data = [0; 72];
        data[..4].copy_from_slice(b"VKE1");
        data[8..16].fill(0xFF);
        for length in [0, 63, 64, 72] {
            assert!(message(SpirvKernel::read(&data[..length], &[]).map(drop)).contains("damaged"));
        }
    }
}
