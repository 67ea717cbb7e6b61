//! NumPy's structured arrays, whose header lists named fields in place of one type.

use serde_json::Value;

use super::header::{described_type, descriptor};
use crate::error::failure;
use crate::structure::Kind;
use crate::{ElementType, Error, Structure, Tensor};

/// Reads the list at the start of `text`, which has no spaces, as the type of one record.
pub(super) fn parse(text: &str) -> Result<Structure, Error> {
    // With other brackets and quotes, Python's literal is JSON.
    let json = text
        .replace('(', "[")
        .replace(')', "]")
        .replace('\'', "\"")
        .replace(",]", "]");
    let list = serde_json::Deserializer::from_str(&json).into_iter().next();
    let record = list.and_then(|it| described(&it.ok()?));
    record.filter(|it| it.size(0) > 0).ok_or_else(|| {
        failure!(
            Unsupported,
            "its fields are not all little-endian numbers, or arrays and records of them; convert the others with `astype`"
        )
    })
}

fn described(description: &Value) -> Option<Structure> {
    if let Some(text) = description.as_str() {
        let element_type = described_type(text).filter(|it| it.bit_count() % 8 == 0);
        let element_type = element_type.filter(|_| !text.starts_with('>'))?;
        return Some(Structure::scalar(text, element_type, false));
    }
    let (mut members, mut size) = (Vec::new(), 0_u32);
    for field in description.as_array()? {
        let number = |it: &Value| u32::try_from(it.as_u64()?).ok().filter(|&it| it > 0);
        let name = field[0].as_str()?;
        if name.is_empty() {
            size = size.checked_add(field[1].as_str()?.strip_prefix("|V")?.parse().ok()?)?;
            continue;
        }
        let mut structure = described(&field[1])?;
        let counts = field[2].as_array().map_or(&[][..], Vec::as_slice);
        for count in counts.get(..counts.len().min(32))?.iter().rev() {
            let stride = u32::try_from(structure.size(0)).ok()?;
            structure = Structure::array("", structure, Some(number(count)?), stride);
        }
        let end = size.checked_add(structure.size(0).try_into().ok()?)?;
        members.push((name.into(), std::mem::replace(&mut size, end), structure));
    }
    Some(Structure::record("the file's record", members, size))
}

/// The fields of a tensor without their padding: NumPy's description of one record, the shape
/// of the array of records, and its bytes.
pub(super) fn pack(
    tensor: &Tensor,
    structure: &Structure,
) -> Result<(String, Vec<usize>, Tensor), Error> {
    let packed = packed(structure.unwrapped(), tensor.bytes().len())?;
    let (record, shape) = innermost(&packed);
    Ok((description(record), shape, tensor.conform(&packed)?))
}

/// `structure` as it lies in `length` bytes, with no gaps and every count known.
fn packed(structure: &Structure, length: usize) -> Result<Structure, Error> {
    let narrow = |size: usize| {
        u32::try_from(size)
            .map_err(|_| failure!(LimitExceeded, "a record is past 4 GiB; write a raw file"))
    };
    Ok(match &*structure.kind {
        Kind::Array(element, count, stride) => {
            let element = packed(element, 0)?;
            let count = count.map_or_else(|| narrow(length / *stride as usize), Ok)?;
            let stride = narrow(element.size(0))?;
            Structure::array("", element, Some(count), stride)
        }
        Kind::Record(members, _) => {
            let (mut moved, mut size) = (Vec::new(), 0);
            for (name, offset, member) in members {
                let member = packed(member, length.saturating_sub(*offset as usize))?;
                let end = size + member.size(0);
                moved.push((
                    name.clone(),
                    narrow(std::mem::replace(&mut size, end))?,
                    member,
                ));
            }
            Structure::record("", moved, narrow(size)?)
        }
        _ => structure.clone(),
    })
}

/// What is inside all the arrays around it, and their counts.
fn innermost(mut structure: &Structure) -> (&Structure, Vec<usize>) {
    let mut shape = Vec::new();
    while let Kind::Array(element, count, _) = &*structure.kind {
        shape.push(count.unwrap_or(0) as usize);
        structure = element;
    }
    (structure, shape)
}

fn description(structure: &Structure) -> String {
    let Kind::Record(members, _) = &*structure.kind else {
        return descriptor(
            structure
                .element_type(ElementType::BYTES)
                .unwrap_or(ElementType::BYTES),
        );
    };
    let field = |(name, _, member): &(String, u32, Structure)| {
        let (element, shape) = innermost(member);
        let shape = String::from_iter(shape.iter().map(|it| format!("{it},")));
        // The header is Latin-1, and Python reads the escapes.
        let escaped = |c: char| match c.is_ascii_alphanumeric() || c == '_' {
            true => c.to_string(),
            false if c.len_utf16() == 1 => format!("\\u{:04x}", u32::from(c)),
            false => format!("\\U{:08x}", u32::from(c)),
        };
        let name = String::from_iter(name.chars().map(escaped));
        format!("('{name}', {}, ({shape}))", description(element))
    };
    format!("[{}]", Vec::from_iter(members.iter().map(field)).join(", "))
}
