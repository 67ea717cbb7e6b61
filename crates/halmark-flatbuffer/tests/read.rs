//! Reads a FlatBuffer that is laid out byte by byte, whole and damaged.

use halmark_flatbuffer::{Error, Table, identifier};

#[rustfmt::skip]
const DATA: &[u8] = &[
    28, 0, 0, 0, b'T', b'E', b'S', b'T',
    // 8: the root's vtable. Field 1 is absent.
    20, 0, 28, 0, 4, 0, 0, 0, 8, 0, 12, 0, 6, 0, 16, 0, 20, 0, 24, 0,
    // 28: the root, with an i16, a union's tag, four bytes of struct and four offsets.
    20, 0, 0, 0, 0xFE, 0xFF, 2, 0, 20, 0, 0, 0, 24, 0, 0, 0, 28, 0, 0, 0, 7, 0, 9, 0, 36, 0, 0, 0,
    // 56: a string.
    2, 0, 0, 0, b'o', b'k', 0, 0,
    // 64: a vector of two u16.
    2, 0, 0, 0, 1, 0, 0, 1,
    // 72: a table with a bool, and its vtable after it.
    0xF8, 0xFF, 0xFF, 0xFF, 1, 0, 0, 0, 6, 0, 8, 0, 4, 0, 0, 0,
    // 88: a vector of one string.
    1, 0, 0, 0, 4, 0, 0, 0, 1, 0, 0, 0, b'z',
];

fn describe(data: &[u8]) -> Result<String, Error> {
    let root = Table::root(data)?;
    let numbers = root.vector::<u16>(3)?;
    let union = root
        .union(4)?
        .map(|(tag, table)| table.get::<bool>(0).map(|flag| (tag, flag)))
        .transpose()?;
    Ok(format!(
        "{:?} {:?} {:?} {:?} {:?} {union:?} {:?} {:?} {:?}",
        root.get::<i16>(0)?,
        root.get::<u64>(1)?,
        root.get::<&str>(2)?,
        numbers.iter().collect::<Result<Vec<_>, _>>()?,
        numbers.bytes(),
        root.structure(6, 4)?
            .map(|pair| pair.get::<u16>(2))
            .transpose()?,
        root.structures(3, 2)?
            .map(|pair| pair.get::<u8>(1))
            .collect::<Result<Vec<_>, _>>()?,
        root.vector::<&str>(7)?.get(0)?,
    ))
}

#[test]
fn reads_every_kind_of_field() {
    assert_eq!(identifier(DATA), Some(b"TEST"));
    assert_eq!(
        describe(DATA).unwrap(),
        r#"Some(-2) None Some("ok") [1, 256] [1, 0, 0, 1] Some((2, Some(true))) Some(9) [0, 1] Some("z")"#
    );
}

#[test]
fn what_is_absent_is_none_or_empty() {
    let root = Table::root(DATA).unwrap();
    assert_eq!(identifier(&DATA[..7]), None);
    assert_eq!(root.get::<u8>(u16::MAX), Ok(None));
    assert!(root.vector::<u8>(1).unwrap().is_empty());
    assert!(root.union(1).unwrap().is_none());
    let numbers = root.vector::<u16>(3).unwrap();
    assert_eq!((numbers.byte_range(), numbers.get(2)), (68..72, Ok(None)));
}

#[test]
fn every_truncation_is_an_error() {
    for length in 0..DATA.len() {
        assert!(
            matches!(describe(&DATA[..length]), Err(Error::OutOfBounds { .. })),
            "{length} bytes"
        );
    }
}

#[test]
fn damage_to_any_byte_never_panics() {
    let damaged = |position: usize, byte| {
        let mut data = DATA.to_vec();
        data[position] = byte;
        describe(&data)
    };
    for position in 0..DATA.len() {
        for byte in 0..=u8::MAX {
            let _ = damaged(position, byte);
        }
    }
    assert!(matches!(
        damaged(60, 0xFF),
        Err(Error::NotUtf8 { position: 60, .. })
    ));
    assert!(matches!(
        damaged(67, 0xFF),
        Err(Error::OutOfBounds { position: 68, .. })
    ));
}
