//! The workgroup size of a compiled kernel, which IREE's replay tools compare with the capture's.

use halmark_hal::ExecutableSource;
use std::collections::HashMap;

const SPIRV_MAGIC: u32 = 0x0723_0203;
const SPIRV_HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_FUNCTION: u32 = 54;
const LOCAL_SIZE: u32 = 17;

/// The sizes that an executable declares, by kernel name.
pub(super) struct WorkgroupSizes(HashMap<Vec<u8>, [u32; 3]>);

impl WorkgroupSizes {
    pub(super) fn of(source: &ExecutableSource<'_>) -> Self {
        let mut sizes = Self(HashMap::new());
        if source.format.contains("spirv") {
            let words = source.data.as_chunks().0.iter().copied();
            let words: Vec<u32> = words.map(u32::from_le_bytes).collect();
            // The container stores each module whole and aligned.
            for start in (0..words.len()).filter(|&at| words[at] == SPIRV_MAGIC) {
                sizes.read_module(words.get(start + SPIRV_HEADER_WORDS..).unwrap_or_default());
            }
        }
        sizes
    }

    /// A CPU kernel's workgroup is one thread.
    pub(super) fn get(&self, name: &str) -> [u32; 3] {
        self.0.get(name.as_bytes()).copied().unwrap_or([1; 3])
    }

    fn read_module(&mut self, mut words: &[u32]) {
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
                    self.0.extend(name.map(|name| (name, [x, y, z])));
                }
                (OP_FUNCTION, _) => return,
                _ => {}
            }
            words = rest;
        }
    }
}
