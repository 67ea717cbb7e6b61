//! The workgroup size of a compiled kernel, which IREE's replay tools compare with the capture's.

use halmark_hal::{ExecutableSource, FunctionInfo};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSegment};
use std::collections::HashMap;

const SPIRV_MAGIC: u32 = 0x0723_0203;
const SPIRV_HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_FUNCTION: u32 = 54;
const LOCAL_SIZE: u32 = 17;

/// In a CPU library's table, from its pointer to the attributes to its pointer to the names.
const ATTRIBUTES_TO_NAMES: u64 = 24;
const ATTRIBUTE_BYTES: u64 = 64;
const SIZE_IN_ATTRIBUTES: u64 = 12;

/// The size that the code declares for each of `functions`, or zeros where it declares none.
pub(super) fn declared(source: &ExecutableSource<'_>, functions: &[FunctionInfo]) -> Vec<[u32; 3]> {
    let found = if source.format.contains("spirv") {
        Some(in_spirv(source.data, functions))
    } else {
        in_elf(source.data, functions)
    };
    found.unwrap_or_else(|| vec![[0; 3]; functions.len()])
}

/// Finds the library's table without running its code: it points to the functions' names.
fn in_elf(data: &[u8], functions: &[FunctionInfo]) -> Option<Vec<[u32; 3]>> {
    let file = ElfFile64::<LittleEndian>::parse(data).ok()?;
    let pointers: HashMap<u64, u64> = (file.dynamic_relocations()?)
        .map(|(address, relocation)| (address, relocation.addend().cast_unsigned()))
        .collect();
    let pointer = |base: u64, offset: u64| pointers.get(&base.checked_add(offset)?).copied();
    let bytes = |address: u64, length: usize| {
        (file.segments()).find_map(|it| it.data_range(address, length as u64).ok().flatten())
    };
    let sizes_if_table = |(&field, &attributes): (&u64, &u64)| {
        let names = pointer(field, ATTRIBUTES_TO_NAMES)?;
        let size = |(index, function): (u64, &FunctionInfo)| {
            let name = bytes(pointer(names, index * 8)?, function.name.len())?;
            let at = attributes.checked_add(index * ATTRIBUTE_BYTES + SIZE_IN_ATTRIBUTES)?;
            let words = bytes(at, 12).filter(|_| name == function.name.as_bytes())?;
            let [x, y, z] = *words.as_chunks().0.first_chunk()?;
            let [x, y, z] = [x, y, z].map(u32::from_le_bytes);
            Some([x, y, z & 0xffff])
        };
        (0..).zip(functions).map(size).collect()
    };
    pointers.iter().find_map(sizes_if_table)
}

fn in_spirv(data: &[u8], functions: &[FunctionInfo]) -> Vec<[u32; 3]> {
    let words = data.as_chunks().0.iter().copied();
    let words: Vec<u32> = words.map(u32::from_le_bytes).collect();
    let mut sizes = HashMap::new();
    // The container stores each module whole and aligned.
    for start in (0..words.len()).filter(|&at| words[at] == SPIRV_MAGIC) {
        let instructions = words.get(start + SPIRV_HEADER_WORDS..).unwrap_or_default();
        read_spirv_module(instructions, &mut sizes);
    }
    let size = |function: &FunctionInfo| sizes.get(function.name.as_bytes()).copied();
    (functions.iter().map(|it| size(it).unwrap_or_default())).collect()
}

fn read_spirv_module(mut words: &[u32], sizes: &mut HashMap<Vec<u8>, [u32; 3]>) {
    let mut names = HashMap::new();
    while let Some(first) = words.first()
        && let Some(([_, operands @ ..], rest)) = words.split_at_checked(*first as usize >> 16)
    {
        match (first & 0xffff, operands) {
            (OP_ENTRY_POINT, [_, function, name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes());
                names.insert(function, name.take_while(|&byte| byte != 0).collect());
            }
            (OP_EXECUTION_MODE, &[function, LOCAL_SIZE, x, y, z]) => {
                let name = names.remove(&function);
                sizes.extend(name.map(|name| (name, [x, y, z])));
            }
            (OP_FUNCTION, _) => return,
            _ => {}
        }
        words = rest;
    }
}
