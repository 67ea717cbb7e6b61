//! The header of a `.npy` array: a Python dictionary behind a magic string.

use std::io::Read;

use super::{read_up_to, records};
use halmark_text::quoted;

use crate::error::failure;
use crate::{ElementType, Error, Structure};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy starts the data at a multiple of this.
const ALIGNMENT: usize = 64;
/// NumPy leaves room for the first dimension to grow to this many digits.
const GROWTH_DIGITS: usize = 21;
const MAX_HEADER_BYTES: usize = 1 << 20;

/// NumPy's descriptors without their byte order. `V2` is how `ml_dtypes` saves `bfloat16`.
const DESCRIPTORS: [(&str, ElementType); 15] = [
    ("b1", ElementType::I1),
    ("i1", ElementType::SI8),
    ("i2", ElementType::SI16),
    ("i4", ElementType::SI32),
    ("i8", ElementType::SI64),
    ("u1", ElementType::UI8),
    ("u2", ElementType::UI16),
    ("u4", ElementType::UI32),
    ("u8", ElementType::UI64),
    ("f2", ElementType::F16),
    ("f4", ElementType::F32),
    ("f8", ElementType::F64),
    ("c8", ElementType::CF64),
    ("c16", ElementType::CF128),
    ("V2", ElementType::BF16),
];

pub(super) struct Header {
    pub(super) element_type: ElementType,
    pub(super) shape: Vec<usize>,
    pub(super) big_endian: bool,
    pub(super) fortran_order: bool,
    /// That of a structured array, whose elements are then its bytes.
    pub(super) structure: Option<Structure>,
}

impl Header {
    pub(super) fn read(reader: &mut dyn Read) -> Result<Self, Error> {
        if read_up_to(reader, MAGIC.len())? != MAGIC {
            return Err(failure!(
                Malformed,
                "this is not a .npy array; write it with numpy.save"
            ));
        }
        let mut field = |length: usize| match read_up_to(reader, length)? {
            bytes if bytes.len() == length => Ok(bytes),
            _ => Err(failure!(
                Malformed,
                "the .npy header is truncated; save the array again"
            )),
        };
        let length_bytes = match field(2)?[0] {
            1 => 2,
            2 | 3 => 4,
            version => {
                return Err(failure!(
                    Unsupported,
                    ".npy version {version} is not 1, 2 or 3"
                ));
            }
        };
        let length = crate::number::load(&field(length_bytes)?) as usize;
        if length > MAX_HEADER_BYTES {
            return Err(failure!(
                Malformed,
                "the .npy header claims {length} bytes, over the limit of {MAX_HEADER_BYTES}"
            ));
        }
        Self::parse(&String::from_utf8_lossy(&field(length)?))
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let damaged = || {
            failure!(
                Malformed,
                "the .npy header {} is damaged",
                quoted(text.trim())
            )
        };
        let mut compact = text.replace('"', "'");
        compact.retain(|c| !c.is_whitespace());
        let value = |key: &str| {
            let (_, rest) = compact.split_once(&format!("'{key}':"))?;
            Some(rest)
        };
        let enclosed = |key: &str, open: char, close: char| {
            Some(value(key)?.strip_prefix(open)?.split_once(close)?.0)
        };
        let fortran_order = match value("fortran_order") {
            Some(rest) if rest.starts_with("True") => true,
            Some(rest) if rest.starts_with("False") => false,
            _ => return Err(damaged()),
        };
        // Python 2 wrote long integers as `3L`.
        let shape: Vec<usize> = (enclosed("shape", '(', ')')
            .ok_or_else(damaged)?
            .split_terminator(','))
        .map(|size| size.trim_end_matches('L').parse().map_err(|_| damaged()))
        .collect::<Result<_, _>>()?;
        if let Some(fields) = value("descr").filter(|it| it.starts_with('[')) {
            if fortran_order {
                return Err(failure!(Unsupported, "save a structured array in C order"));
            }
            let record = records::parse(fields)?;
            let stride = record.size(0);
            return Ok(Self {
                element_type: ElementType::BYTES,
                shape: vec![shape.into_iter().fold(stride, usize::saturating_mul)],
                big_endian: false,
                fortran_order,
                structure: Some(Structure::array(
                    "the file's records",
                    record,
                    None,
                    stride as u32,
                )),
            });
        }
        let descriptor = enclosed("descr", '\'', '\'').ok_or_else(damaged)?;
        let element_type = described_type(descriptor).ok_or_else(|| {
            failure!(
                Unsupported,
                "NumPy type {} has no tensor form; save numbers, as with astype(numpy.float32)",
                quoted(descriptor)
            )
        })?;
        Ok(Self {
            element_type,
            shape,
            big_endian: descriptor.starts_with('>'),
            fortran_order,
            structure: None,
        })
    }
}

pub(super) fn described_type(descriptor: &str) -> Option<ElementType> {
    let name = descriptor
        .strip_prefix(['<', '>', '|', '='])
        .unwrap_or(descriptor);
    if let Some((_, element_type)) = DESCRIPTORS.iter().find(|(known, _)| *known == name) {
        return Some(*element_type);
    }
    // The one 8-bit float that `ml_dtypes` names. NumPy cannot load it, so it is never written.
    if name == "f1" {
        return Some(ElementType::F8E5M2);
    }
    let bits = name.strip_prefix('V')?.parse::<u8>().ok()?.checked_mul(8)?;
    ElementType::from_hal_code(bits.into())
}

/// NumPy's name for an element type of whole bytes, in quotes.
pub(super) fn descriptor(element_type: ElementType) -> String {
    let width = element_type.bit_count() / 8;
    let described = |known: ElementType| {
        known == element_type
            || element_type.is_signless()
                && !known.is_unsigned()
                && known.is_compatible_with(element_type)
    };
    let descriptor = match DESCRIPTORS.iter().find(|(_, known)| described(*known)) {
        Some((name, _)) => format!("{}{name}", if width == 1 { '|' } else { '<' }),
        None => format!(
            "{}V{width}",
            if element_type.is_opaque() { '|' } else { '<' }
        ),
    };
    format!("'{descriptor}'")
}

/// The header that `numpy.save` writes.
pub(super) fn encode(descriptor: &str, shape: &[usize]) -> Vec<u8> {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    let tuple = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': {descriptor}, 'fortran_order': False, 'shape': ({tuple}), }}");
    let growth = sizes.first().map_or(0, |first| GROWTH_DIGITS - first.len());

    let fits_version_1 = text.len() + growth + ALIGNMENT < usize::from(u16::MAX);
    let (version, length_bytes) = if fits_version_1 { (1, 2) } else { (2, 4) };
    let mut header = [MAGIC, &[version, 0]].concat();
    let start = header.len() + length_bytes;
    let end = ((start + text.len() + growth + 1) / ALIGNMENT + 1) * ALIGNMENT;
    header.extend(&(end - start).to_le_bytes()[..length_bytes]);
    header.extend(text.bytes());
    header.resize(end - 1, b' ');
    header.push(b'\n');
    header
}
