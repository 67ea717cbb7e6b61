//! A checked view of an ELF shared object as it would lie in memory at address zero.

#![forbid(unsafe_code)]

use super::error::{malformed, unsupported};
use super::tables::Contents;
use halmark_hal::Result;
use object::elf::{self, Dyn64, DynamicTag, FileHeader64, Machine, ProgramHeader64, Rela64, Sym64};
use object::read::elf::FileHeader;
use object::{LittleEndian as LE, Pod, U32};
use std::collections::BTreeMap;
use std::ops::Range;

/// Far above what the compiler emits, so that a damaged header cannot claim the address space.
const MAX_IMAGE_BYTES: u64 = 1 << 30;
const MAX_SEGMENTS: usize = 64;
/// They are searched for each relocation.
const MAX_DYNAMIC_ENTRIES: usize = 256;
const MAX_NAME_BYTES: usize = 4096;

pub(super) struct Image<'a> {
    pub(super) machine: Machine,
    /// In rising order, and apart from each other.
    pub(super) segments: Vec<Segment<'a>>,
    /// What becomes read-only once it is relocated.
    pub(super) sealed: Range<u64>,
    /// Where each pointer lies, always within a segment, and what it points to.
    pub(super) pointers: BTreeMap<u64, u64>,
    dynamic: &'a [Dyn64<LE>],
}

pub(super) struct Segment<'a> {
    pub(super) range: Range<u64>,
    /// The start of the segment. The rest is zeros.
    pub(super) data: &'a [u8],
    pub(super) writable: bool,
    pub(super) executable: bool,
}

impl<'a> Image<'a> {
    pub(super) fn parse(file: &'a [u8]) -> Result<Self> {
        if !file.starts_with(&elf::ELFMAG) {
            return Err(malformed("it is not an ELF file"));
        }
        if matches!(file.get(4..6), Some([1, _] | [_, 2])) {
            return Err(unsupported(
                "is for a 32-bit or big-endian processor; recompile for a 64-bit little-endian one",
            ));
        }
        let header = FileHeader64::<LE>::parse(file).map_err(malformed)?;
        if header.e_type(LE) != elf::ET_DYN {
            return Err(malformed("it is not a shared object"));
        }
        let mut image = Self {
            machine: header.e_machine(LE),
            segments: Vec::new(),
            sealed: 0..0,
            pointers: BTreeMap::new(),
            dynamic: &[],
        };
        let mut dynamic = None;
        for part in header.program_headers(LE, file).map_err(malformed)? {
            match part.p_type.get(LE) {
                elf::PT_LOAD => image.add_segment(part, file)?,
                elf::PT_DYNAMIC => dynamic = Some(extent(part)?),
                elf::PT_GNU_RELRO => image.sealed = extent(part)?,
                elf::PT_TLS => return Err(not_self_contained("thread-local storage")),
                _ => {}
            }
        }
        let dynamic = dynamic.ok_or_else(|| malformed("it has no dynamic section"))?;
        image.dynamic = image.table(dynamic.start, dynamic.end - dynamic.start)?;
        if image.dynamic.len() > MAX_DYNAMIC_ENTRIES {
            return Err(malformed(format!(
                "its dynamic section has over {MAX_DYNAMIC_ENTRIES} entries"
            )));
        }
        image.read_relocations()?;
        Ok(image)
    }

    fn add_segment(&mut self, header: &ProgramHeader64<LE>, file: &'a [u8]) -> Result<()> {
        let range = extent(header)?;
        let data = slice(file, header.p_offset.get(LE), header.p_filesz.get(LE))
            .filter(|data| data.len() as u64 <= range.end - range.start)
            .ok_or_else(|| malformed("a segment is cut short"))?;
        if range.start < self.size() {
            return Err(malformed("its segments overlap"));
        }
        if self.segments.len() == MAX_SEGMENTS {
            return Err(malformed(format!("it has over {MAX_SEGMENTS} segments")));
        }
        let flags = header.p_flags.get(LE).0;
        self.segments.push(Segment {
            range,
            data,
            writable: flags & elf::PF_W.0 != 0,
            executable: flags & elf::PF_X.0 != 0,
        });
        Ok(())
    }

    fn read_relocations(&mut self) -> Result<()> {
        if self.tag(elf::DT_NEEDED).is_some() {
            return Err(not_self_contained("a system library"));
        }
        if self.tag(elf::DT_REL).or(self.tag(elf::DT_RELR)).is_some() {
            return Err(not_self_contained("REL or RELR relocations"));
        }
        for (start, size) in [
            (elf::DT_RELA, elf::DT_RELASZ),
            (elf::DT_JMPREL, elf::DT_PLTRELSZ),
        ] {
            let (Some(start), Some(size)) = (self.tag(start), self.tag(size)) else {
                continue;
            };
            for relocation in self.table::<Rela64<LE>>(start, size)? {
                let Some(target) = self.relocation_target(relocation)? else {
                    continue;
                };
                let place = relocation.r_offset.get(LE);
                if self
                    .segment(place)
                    .is_none_or(|it| it.range.end - place < 8)
                {
                    return Err(malformed("a relocation lies outside its segments"));
                }
                self.pointers.insert(place, target);
            }
        }
        Ok(())
    }

    fn relocation_target(&self, relocation: &Rela64<LE>) -> Result<Option<u64>> {
        let addend = relocation.r_addend.get(LE) as u64;
        match (self.machine, relocation.r_type(LE, false)) {
            (_, elf::RelocationType(0)) => Ok(None),
            (elf::EM_X86_64, elf::R_X86_64_RELATIVE)
            | (elf::EM_AARCH64, elf::R_AARCH64_RELATIVE) => Ok(Some(addend)),
            (
                elf::EM_X86_64,
                elf::R_X86_64_64 | elf::R_X86_64_GLOB_DAT | elf::R_X86_64_JUMP_SLOT,
            )
            | (
                elf::EM_AARCH64,
                elf::R_AARCH64_ABS64 | elf::R_AARCH64_GLOB_DAT | elf::R_AARCH64_JUMP_SLOT,
            ) => {
                let symbol = self.symbols()?.get(relocation.r_sym(LE, false) as usize);
                let symbol = symbol.ok_or_else(|| malformed("a relocation has no symbol"))?;
                if symbol.st_shndx.get(LE) == elf::SHN_UNDEF {
                    let name = self.symbol_name(symbol)?;
                    return Err(not_self_contained(&format!("the external symbol {name:?}")));
                }
                Ok(Some(symbol.st_value.get(LE).wrapping_add(addend)))
            }
            (machine, kind) => Err(not_self_contained(&format!(
                "relocations of type {} for ELF machine {}",
                kind.0, machine.0
            ))),
        }
    }

    /// How much memory the image spans.
    pub(super) fn size(&self) -> u64 {
        self.segments.last().map_or(0, |last| last.range.end)
    }

    /// The address of an exported function.
    pub(super) fn function(&self, name: &str) -> Result<u64> {
        for symbol in self.symbols()? {
            if self.symbol_name(symbol)? == name {
                return self.code(symbol.st_value.get(LE));
            }
        }
        Err(malformed(format!("it does not export {name}")))
    }

    /// The functions to call, in order, before any other.
    pub(super) fn initializers(&self) -> Result<Vec<u64>> {
        let start = self.tag(elf::DT_INIT_ARRAY).unwrap_or(0);
        let count = self.tag(elf::DT_INIT_ARRAYSZ).unwrap_or(0) / 8;
        let listed = (0..count).map(|index| self.pointer(start.saturating_add(index * 8)));
        (self.tag(elf::DT_INIT).map(Ok).into_iter())
            .chain(listed)
            .map(|address| self.code(address?))
            .collect()
    }

    fn table<T: Pod>(&self, address: u64, bytes: u64) -> Result<&'a [T]> {
        self.rest(address)
            .and_then(|rest| slice(rest, 0, bytes))
            .and_then(|bytes| object::pod::slice_from_all_bytes(bytes).ok())
            .ok_or_else(|| malformed("a table lies outside its segments"))
    }

    /// The file's bytes from `address` to the end of its segment.
    fn rest(&self, address: u64) -> Option<&'a [u8]> {
        let segment = self.segment(address)?;
        segment.data.get((address - segment.range.start) as usize..)
    }

    fn segment(&self, address: u64) -> Option<&Segment<'a>> {
        self.segments.iter().find(|it| it.range.contains(&address))
    }

    fn tag(&self, tag: DynamicTag) -> Option<u64> {
        self.dynamic
            .iter()
            .take_while(|entry| entry.d_tag.get(LE) != elf::DT_NULL)
            .find(|entry| entry.d_tag.get(LE) == tag)
            .map(|entry| entry.d_val.get(LE))
    }

    fn symbols(&self) -> Result<&'a [Sym64<LE>]> {
        let (Some(start), Some(hash)) = (self.tag(elf::DT_SYMTAB), self.tag(elf::DT_HASH)) else {
            return Err(malformed("it has no symbol table"));
        };
        // The hash table has a chain for each symbol, and its second word counts them.
        let count = u64::from(self.word(hash.saturating_add(4))?);
        self.table(start, count * size_of::<Sym64<LE>>() as u64)
    }

    fn symbol_name(&self, symbol: &Sym64<LE>) -> Result<String> {
        let names = self.tag(elf::DT_STRTAB);
        let names = names.ok_or_else(|| malformed("its symbols have no names"))?;
        self.string(names.saturating_add(symbol.st_name.get(LE).into()))
    }
}

impl Contents for Image<'_> {
    fn code(&self, address: u64) -> Result<u64> {
        match self.segment(address) {
            Some(segment) if segment.executable => Ok(address),
            _ => Err(malformed("a function lies outside its code")),
        }
    }

    /// Where the pointer at `address` points.
    fn pointer(&self, address: u64) -> Result<u64> {
        let target = self.pointers.get(&address).copied();
        let target = target.filter(|&target| target <= self.size());
        target.ok_or_else(|| malformed("a table lacks one of its pointers"))
    }

    fn word(&self, address: u64) -> Result<u32> {
        Ok(self.table::<U32<LE>>(address, 4)?[0].get(LE))
    }

    fn string(&self, address: u64) -> Result<String> {
        let rest = self.rest(address).unwrap_or_default();
        let length = rest.iter().take(MAX_NAME_BYTES).position(|&byte| byte == 0);
        let length = length.ok_or_else(|| malformed("a name has no end"))?;
        Ok(String::from_utf8_lossy(&rest[..length]).into_owned())
    }

    /// A text that is given by its length, and so need not end in a zero.
    fn text(&self, address: u64, length: u32) -> Option<&str> {
        let bytes = slice(self.rest(address)?, 0, length.into())?;
        str::from_utf8(Some(bytes).filter(|it| it.len() <= MAX_NAME_BYTES)?).ok()
    }
}

fn extent(header: &ProgramHeader64<LE>) -> Result<Range<u64>> {
    let start = header.p_vaddr.get(LE);
    let end = start.saturating_add(header.p_memsz.get(LE));
    if end > MAX_IMAGE_BYTES {
        return Err(malformed(format!(
            "a segment ends past the limit of {MAX_IMAGE_BYTES} bytes"
        )));
    }
    Ok(start..end)
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    let rest = bytes.get(usize::try_from(offset).ok()?..)?;
    rest.get(..usize::try_from(length).ok()?)
}

fn not_self_contained(need: &str) -> halmark_hal::Error {
    unsupported(format!(
        "needs {need}, which the embedded loader does not provide; recompile with \
         --iree-llvmcpu-link-embedded=true and the compiler's own linker"
    ))
}
