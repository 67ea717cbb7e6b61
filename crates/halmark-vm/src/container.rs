//! Reads a `.vmfb` file's tables.
//!
//! The file is an optional ZIP entry header, a length, a FlatBuffer of that length, and then
//! the large constants. The numbers passed to `Table` are the field ids of IREE's schema.

use std::ops::Range;
use std::sync::Arc;

use halmark_flatbuffer::{Struct, Table, Vector};

use crate::isa::Callee;
use crate::value::Type;
use crate::{
    Attributes, Dependency, Error, ErrorKind, Export, Import, Limit, SharedBytes, Signature,
};

const BYTECODE_VERSION: u32 = 17 << 16;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const ZIP_HEADER_SIZE: usize = 30;
const RODATA_ALIGNMENT: u64 = 64;
const FUNCTION_DESCRIPTOR_SIZE: usize = 20;
/// f32, f64, yield and unwind.
const KNOWN_FEATURES: u32 = 0b1111;
/// In the flags of an import or a dependency.
const OPTIONAL: u32 = 2;
/// About what a caller spends on describing one argument, result or attribute of an export.
const DESCRIPTION_BYTES: usize = 64;

/// A module's tables, with its code still encoded. Ranges are positions in the file.
pub(crate) struct Definition {
    pub(crate) file: SharedBytes,
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) attributes: Attributes,
    pub(crate) types: Vec<Type>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) imports: Vec<Import>,
    pub(crate) exports: Vec<Export>,
    pub(crate) functions: Vec<FunctionDefinition>,
    pub(crate) rodata: Vec<Range<usize>>,
    pub(crate) global_bytes: usize,
    pub(crate) global_refs: usize,
}

pub(crate) struct FunctionDefinition {
    pub(crate) ordinal: usize,
    pub(crate) signature: Arc<Signature>,
    pub(crate) attributes: Attributes,
    pub(crate) bytecode: Range<usize>,
    pub(crate) scalar_registers: usize,
    pub(crate) ref_registers: usize,
}

impl Definition {
    pub(crate) fn bytes(&self, range: &Range<usize>) -> &[u8] {
        &(*self.file).as_ref()[range.clone()]
    }

    pub(crate) fn signature(&self, callee: Callee) -> Option<&Signature> {
        match callee {
            Callee::Function(index) => Some(&self.functions.get(index)?.signature),
            Callee::Import(index) => Some(&self.imports.get(index)?.signature),
        }
    }

    /// Adds to `error` the place in the code where it arose.
    #[cold]
    pub(crate) fn locate(&self, error: Error, function: usize, offset: u32) -> Error {
        let name = match self
            .exports
            .iter()
            .find(|export| export.function == function)
        {
            Some(export) => format!("{}.{}", self.name, export.name),
            None => format!("function {function} of {}", self.name),
        };
        error.at(&name, offset)
    }
}

pub(crate) fn read(file: SharedBytes) -> Result<Definition, Error> {
    let bytes = (*file).as_ref();
    let flatbuffer = find_flatbuffer(bytes)?;
    let root = Table::root(&bytes[flatbuffer.clone()]).map_err(Error::malformed)?;
    let mut reader = Reader {
        file_size: bytes.len(),
        flatbuffer,
        metadata_bytes: 0,
    };
    reader
        .module(root, file.clone())
        .map_err(|failure| failure.0)
}

fn find_flatbuffer(file: &[u8]) -> Result<Range<usize>, Error> {
    if file.is_empty() {
        return Err(ErrorKind::Empty.into());
    }
    let mut start = 0;
    if file
        .iter()
        .zip(ZIP_MAGIC)
        .all(|(byte, magic)| byte == magic)
    {
        require(file.len(), ZIP_HEADER_SIZE as u64)?;
        let length_at = |at: usize| usize::from(u16::from_le_bytes([file[at], file[at + 1]]));
        // The header is followed by the entry's name and its extra field.
        start = ZIP_HEADER_SIZE + length_at(26) + length_at(28);
        require(file.len(), start as u64 + 12)?;
    }
    let Some((length, flatbuffer)) = file[start..].split_first_chunk() else {
        return Err(ErrorKind::NotAModule.into());
    };
    if halmark_flatbuffer::identifier(flatbuffer) != Some(b"IREE") {
        return Err(ErrorKind::NotAModule.into());
    }
    start += length.len();
    Ok(start
        ..require(
            file.len(),
            start as u64 + u64::from(u32::from_le_bytes(*length)),
        )?)
}

fn require(file_size: usize, end: u64) -> Result<usize, Error> {
    if end > file_size as u64 {
        return Err(ErrorKind::Truncated {
            expected: end,
            actual: file_size as u64,
        }
        .into());
    }
    Ok(end as usize)
}

/// Lets `?` take a FlatBuffer error without a public conversion from that crate's type.
struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<halmark_flatbuffer::Error> for Failure {
    fn from(error: halmark_flatbuffer::Error) -> Self {
        malformed(error)
    }
}

fn malformed(reason: impl std::fmt::Display) -> Failure {
    Failure(Error::malformed(reason))
}

struct Reader {
    file_size: usize,
    flatbuffer: Range<usize>,
    metadata_bytes: usize,
}

impl Reader {
    fn module(&mut self, root: Table<'_>, file: SharedBytes) -> Result<Definition, Failure> {
        let version: u32 = root.get(13)?.unwrap_or(0);
        if version != BYTECODE_VERSION {
            let (major, minor) = ((version >> 16) as u16, version as u16);
            return Err(Failure(ErrorKind::Version { major, minor }.into()));
        }
        let unknown_features = root.get::<u32>(2)?.unwrap_or(0) & !KNOWN_FEATURES;
        if unknown_features != 0 {
            return Err(malformed(format_args!(
                "it needs unknown features ({unknown_features:#x})"
            )));
        }
        let (global_bytes, global_refs): (u32, u32) = match root.get::<Table<'_>>(11)? {
            Some(state) => (state.get(0)?.unwrap_or(0), state.get(1)?.unwrap_or(0)),
            None => (0, 0),
        };
        let functions = self.functions(root)?;
        Ok(Definition {
            file,
            name: self.text(root, 0)?.to_owned(),
            version: root.get(1)?.unwrap_or(0),
            attributes: self.attributes(root, 3)?,
            types: self.each(root, 4, Self::type_entry)?,
            dependencies: self.each(root, 5, Self::dependency)?,
            imports: self.each(root, 6, Self::import)?,
            exports: self.each(root, 7, |reader, table| reader.export(table, &functions))?,
            rodata: self.each(root, 9, |reader, table| reader.rodata(table))?,
            functions,
            global_bytes: Limit::GlobalBytes.check(global_bytes)?,
            global_refs: Limit::GlobalRefs.check(global_refs)?,
        })
    }

    fn functions(&mut self, root: Table<'_>) -> Result<Vec<FunctionDefinition>, Failure> {
        let signatures = root.vector::<Table<'_>>(8)?;
        let code = self.in_file(root.vector(14)?);
        let mut functions = Vec::new();
        let mut code_left = code.len();
        for (ordinal, descriptor) in root.structures(12, FUNCTION_DESCRIPTOR_SIZE)?.enumerate() {
            let bad = |problem| malformed(format_args!("function {ordinal} {problem}"));
            let table = signatures
                .get(ordinal)?
                .ok_or_else(|| bad("has no signature"))?;
            let signature = self.signature(table)?;
            if signature.is_variadic() {
                return Err(bad("is variadic, which only an import can be"));
            }
            let bytecode =
                code_range(descriptor, &code)?.ok_or_else(|| bad("lies outside the bytecode"))?;
            // Overlapping functions would let a small file take quadratic time to decode.
            code_left = code_left
                .checked_sub(bytecode.len())
                .ok_or_else(|| bad("overlaps another"))?;
            let (scalar_registers, ref_registers): (u16, u16) =
                (descriptor.get(16)?, descriptor.get(18)?);
            if scalar_registers > 0x8000 || ref_registers > 0x4000 {
                return Err(bad("has more registers than an instruction can name"));
            }
            functions.push(FunctionDefinition {
                ordinal,
                signature: Arc::new(signature),
                attributes: self.attributes(table, 1)?,
                bytecode,
                scalar_registers: scalar_registers.into(),
                ref_registers: ref_registers.into(),
            });
        }
        Ok(functions)
    }

    fn type_entry(&mut self, table: Table<'_>) -> Result<Type, Failure> {
        let name = self.text(table, 0)?;
        Type::parse(name).ok_or_else(|| malformed(format_args!("unknown type {name:?}")))
    }

    fn dependency(&mut self, table: Table<'_>) -> Result<Dependency, Failure> {
        Ok(Dependency {
            name: self.text(table, 0)?.to_owned(),
            minimum_version: table.get(1)?.unwrap_or(0),
            optional: table.get::<u32>(2)?.unwrap_or(0) & OPTIONAL != 0,
        })
    }

    fn import(&mut self, table: Table<'_>) -> Result<Import, Failure> {
        let name = self.text(table, 0)?;
        let signature = table
            .get(1)?
            .ok_or_else(|| malformed(format_args!("import {name:?} has no signature")))?;
        Ok(Import {
            name: name.to_owned(),
            signature: self.signature(signature)?,
            optional: table.get::<u32>(2)?.unwrap_or(0) & OPTIONAL != 0,
        })
    }

    fn export(
        &mut self,
        table: Table<'_>,
        functions: &[FunctionDefinition],
    ) -> Result<Export, Failure> {
        let name = self.text(table, 0)?;
        let function = functions
            .get(table.get::<u32>(1)?.unwrap_or(0) as usize)
            .ok_or_else(|| malformed(format_args!("export {name:?} names no function")))?;
        // Exports can share a function, but whoever lists them goes through it for each.
        let types = function.signature.arguments().len() + function.signature.results().len();
        self.charge(types.saturating_mul(DESCRIPTION_BYTES))?;
        for (key, value) in function.attributes.iter() {
            self.charge(DESCRIPTION_BYTES + key.len() + value.len())?;
        }
        Ok(Export {
            name: name.to_owned(),
            signature: function.signature.clone(),
            attributes: function.attributes.clone(),
            function: function.ordinal,
        })
    }

    fn rodata(&self, table: Table<'_>) -> Result<Range<usize>, Failure> {
        // Tag 1 is "uncompressed", the only kind there is.
        if table.get::<u8>(0)?.unwrap_or(0) > 1 {
            return Err(malformed("a constant is compressed in an unknown way"));
        }
        if let Some(embedded) = table.get(2)? {
            return Ok(self.in_file(embedded));
        }
        let (offset, length): (u64, u64) = (table.get(3)?.unwrap_or(0), table.get(4)?.unwrap_or(0));
        if length == 0 {
            return Ok(0..0);
        }
        let start = (self.flatbuffer.end as u64)
            .next_multiple_of(RODATA_ALIGNMENT)
            .saturating_add(offset);
        Ok(start as usize..require(self.file_size, start.saturating_add(length))?)
    }

    fn signature(&mut self, table: Table<'_>) -> Result<Signature, Failure> {
        let text = self.text(table, 0)?;
        Signature::parse(text).ok_or_else(|| malformed(format_args!("unknown signature {text:?}")))
    }

    fn attributes(&mut self, table: Table<'_>, field: u16) -> Result<Attributes, Failure> {
        let pairs = self.each(table, field, |reader, pair| {
            Ok((
                reader.text(pair, 0)?.to_owned(),
                reader.text(pair, 1)?.to_owned(),
            ))
        })?;
        Ok(Attributes(pairs.into()))
    }

    fn each<T>(
        &mut self,
        table: Table<'_>,
        field: u16,
        mut read: impl FnMut(&mut Self, Table<'_>) -> Result<T, Failure>,
    ) -> Result<Vec<T>, Failure> {
        let entries = table.vector::<Table<'_>>(field)?;
        self.charge(entries.len().saturating_mul(size_of::<T>()))?;
        entries.iter().map(|entry| read(self, entry?)).collect()
    }

    fn text<'a>(&mut self, table: Table<'a>, field: u16) -> Result<&'a str, Failure> {
        let text = table.get(field)?.unwrap_or("");
        self.charge(text.len())?;
        Ok(text)
    }

    /// Many entries can point to one string or vector, so the file's size does not bound them.
    fn charge(&mut self, bytes: usize) -> Result<(), Error> {
        self.metadata_bytes =
            Limit::MetadataBytes.check(self.metadata_bytes.saturating_add(bytes))?;
        Ok(())
    }

    fn in_file(&self, bytes: Vector<'_, u8>) -> Range<usize> {
        let range = bytes.byte_range();
        self.flatbuffer.start + range.start..self.flatbuffer.start + range.end
    }
}

fn code_range(
    descriptor: Struct<'_>,
    code: &Range<usize>,
) -> Result<Option<Range<usize>>, Failure> {
    let start = code
        .start
        .saturating_add(descriptor.get::<u32>(0)? as usize);
    let end = start.saturating_add(descriptor.get::<u32>(4)? as usize);
    Ok((end <= code.end).then_some(start..end))
}
