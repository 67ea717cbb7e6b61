//! What a SPIR-V module asks of a device. This does not validate it.

use super::damaged;
use halmark_hal::Result;
use std::collections::HashMap;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_BOOL: u32 = 20;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_FLOAT: u32 = 22;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_MATRIX: u32 = 24;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_CONSTANT: u32 = 43;
const OP_SPEC_CONSTANT_TRUE: u32 = 48;
const OP_SPEC_CONSTANT_FALSE: u32 = 49;
const OP_SPEC_CONSTANT: u32 = 50;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_UMOD: u32 = 137;
const OP_FIRST_SUBGROUP: u32 = 333;
const OP_LAST_SUBGROUP: u32 = 366;

const MODEL_COMPUTE: u32 = 5;
const MODE_LOCAL_SIZE: u32 = 17;
const DECORATION_SPEC_ID: u32 = 1;
const CLASS_WORKGROUP: u32 = 4;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Shader {
    pub(super) words: Vec<u32>,
    pub(super) capabilities: Vec<u32>,
    pub(super) workgroup_size: [u32; 3],
    /// Without padding, which is the driver's choice.
    pub(super) workgroup_bytes: u64,
    uses_subgroups: bool,
    /// The constants by which it takes remainders.
    moduli: Vec<u32>,
}

/// What earlier instructions said of ids.
#[derive(Default)]
struct Ids {
    entry_point: Option<u32>,
    /// The size of a type, or of what a pointer type points to.
    sizes: HashMap<u32, u64>,
    values: HashMap<u32, u32>,
    specialized: HashMap<u32, u32>,
}

impl Shader {
    /// Reads `code`, and gives the specialization constant with id `n` the value `constants[n]`.
    pub(super) fn read(code: &[u8], entry_point: &str, constants: &[u32]) -> Result<Self> {
        let words = code.as_chunks().0.iter();
        let mut words: Vec<u32> = words.copied().map(u32::from_le_bytes).collect();
        if words.len() < HEADER_WORDS || words[0] != MAGIC {
            return Err(damaged(format!("{entry_point} is not SPIR-V")));
        }
        let (mut shader, mut ids) = (Self::default(), Ids::default());
        let mut rest = &mut words[HEADER_WORDS..];
        while let Some(&first) = rest.first() {
            let Some((instruction @ [_, ..], tail)) =
                rest.split_at_mut_checked(first as usize >> 16)
            else {
                return Err(damaged(format!("the SPIR-V of {entry_point} is cut short")));
            };
            ids.specialize(instruction);
            shader.note(&mut ids, instruction, entry_point, constants);
            rest = tail;
        }
        if shader.workgroup_size.contains(&0) {
            return Err(damaged(format!(
                "its SPIR-V has no compute entry point {entry_point} with a workgroup size"
            )));
        }
        Ok(Self { words, ..shader })
    }

    /// The subgroup sizes that the code looks made for. The compiler builds its target's size
    /// into reductions without stating it. They find their lane as a remainder by that size, unless
    /// the workgroup is one subgroup.
    pub(super) fn subgroup_sizes(&self) -> Option<Vec<u32>> {
        let suits = |size: &u32| self.workgroup_size[0] == *size || self.moduli.contains(size);
        let sizes = (0..8).map(|power| 1 << power).filter(suits);
        self.uses_subgroups.then(|| sizes.collect())
    }

    fn note(&mut self, ids: &mut Ids, instruction: &[u32], entry_point: &str, constants: &[u32]) {
        match (instruction[0] & 0xFFFF, &instruction[1..]) {
            (OP_CAPABILITY, &[capability]) => self.capabilities.push(capability),
            (OP_ENTRY_POINT, &[MODEL_COMPUTE, id, ref name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes());
                if name.take_while(|byte| *byte != 0).eq(entry_point.bytes()) {
                    ids.entry_point = Some(id);
                }
            }
            (OP_EXECUTION_MODE, &[id, MODE_LOCAL_SIZE, x, y, z]) if ids.entry_point == Some(id) => {
                self.workgroup_size = [x, y, z];
            }
            (OP_DECORATE, &[id, DECORATION_SPEC_ID, index]) => {
                let value = constants.get(index as usize);
                ids.specialized.extend(value.map(|value| (id, *value)));
            }
            (OP_CONSTANT | OP_SPEC_CONSTANT, &[_, id, value]) => drop(ids.values.insert(id, value)),
            (OP_VARIABLE, &[pointer, _, CLASS_WORKGROUP, ..]) => {
                self.workgroup_bytes = self.workgroup_bytes.saturating_add(ids.size(pointer));
            }
            (OP_UMOD, &[_, _, _, modulus]) => self.moduli.extend(ids.values.get(&modulus)),
            (OP_FIRST_SUBGROUP..=OP_LAST_SUBGROUP, _) => self.uses_subgroups = true,
            (opcode, &[id, ref operands @ ..]) => {
                let size = ids.type_size(opcode, operands);
                ids.sizes.extend(size.map(|size| (id, size)));
            }
            _ => {}
        }
    }
}

impl Ids {
    /// The values replace the defaults, so that sizes which depend on them can be read.
    fn specialize(&self, instruction: &mut [u32]) {
        let [first, _, id, literal @ ..] = instruction else {
            return;
        };
        match (*first & 0xFFFF, self.specialized.get(id), literal) {
            (OP_SPEC_CONSTANT, Some(value), [default]) => *default = *value,
            (OP_SPEC_CONSTANT_TRUE, Some(0), _) => *first += 1,
            (OP_SPEC_CONSTANT_FALSE, Some(1..), _) => *first -= 1,
            _ => {}
        }
    }

    fn size(&self, id: u32) -> u64 {
        self.sizes.get(&id).copied().unwrap_or(0)
    }

    fn value(&self, id: u32) -> u32 {
        self.values.get(&id).copied().unwrap_or(0)
    }

    fn type_size(&self, opcode: u32, operands: &[u32]) -> Option<u64> {
        let repeated = |element, count: u32| self.size(element).saturating_mul(count.into());
        Some(match (opcode, operands) {
            (OP_TYPE_BOOL, _) => 4,
            (OP_TYPE_INT | OP_TYPE_FLOAT, &[bits, ..]) => u64::from(bits / 8),
            (OP_TYPE_VECTOR | OP_TYPE_MATRIX, &[element, count]) => repeated(element, count),
            (OP_TYPE_ARRAY, &[element, length]) => repeated(element, self.value(length)),
            (OP_TYPE_STRUCT, members) => {
                (members.iter()).fold(0, |sum, id| self.size(*id).saturating_add(sum))
            }
            (OP_TYPE_POINTER, &[_, pointee]) => self.size(pointee),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A kernel `k` with an array of workgroup memory whose length is specialization constant 1.
    fn code() -> Vec<u8> {
        let instructions: [(u32, &[u32]); 12] = [
            (OP_CAPABILITY, &[1]),
            (OP_ENTRY_POINT, &[MODEL_COMPUTE, 1, b'k' as u32]),
            (OP_EXECUTION_MODE, &[1, MODE_LOCAL_SIZE, 8, 4, 2]),
            (OP_DECORATE, &[3, DECORATION_SPEC_ID, 1]),
            (OP_TYPE_INT, &[2, 32, 0]),
            (OP_SPEC_CONSTANT, &[2, 3, 10]),
            (OP_CONSTANT, &[2, 7, 16]),
            (OP_TYPE_ARRAY, &[4, 2, 3]),
            (OP_TYPE_POINTER, &[5, CLASS_WORKGROUP, 4]),
            (OP_VARIABLE, &[5, 6, CLASS_WORKGROUP]),
            (OP_UMOD, &[2, 8, 9, 7]),
            (OP_FIRST_SUBGROUP, &[2, 10, 3]),
        ];
        let mut words = vec![MAGIC, 0x10000, 0, 10, 0];
        for (opcode, operands) in instructions {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    #[test]
    fn needs_are_read_after_specialization() {
        assert_eq!(Shader::read(&code(), "k", &[]).unwrap().workgroup_bytes, 40);
        let shader = Shader::read(&code(), "k", &[7, 777]).unwrap();
        assert_eq!(shader.workgroup_bytes, 777 * 4);
        assert!(shader.words.contains(&777));
        assert_eq!(shader.workgroup_size, [8, 4, 2]);
        assert_eq!(shader.subgroup_sizes(), Some(vec![8, 16]));
        assert_eq!(shader.capabilities, [1]);
    }

    #[test]
    fn broken_code_is_refused() {
        let code = code();
        let empty_instruction = [&code[..], &[0; 4]].concat();
        for broken in [&code[4..], &code[..code.len() - 4], &empty_instruction, &[]] {
            assert!(Shader::read(broken, "k", &[]).is_err());
        }
        assert!(Shader::read(&code, "other", &[]).is_err());
    }
}
