//! The FlatBuffer reader, with every field read as every type.

use halmark_flatbuffer::{Table, Vector};

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target::new(harness, seeds);

/// Tables may be shared, and the reader leaves it to its caller to bound a walk.
const MAX_TABLES: usize = 24;

fn harness(input: &[u8]) {
    halmark_flatbuffer::identifier(input);
    let mut pending = Vec::from_iter(explained(Table::root(input)));
    for _ in 0..MAX_TABLES {
        let Some(table) = pending.pop() else { return };
        for field in (0..15).chain([u16::MAX]) {
            read_field(input, table, field, &mut pending);
        }
    }
}

fn read_field<'a>(input: &[u8], table: Table<'a>, field: u16, pending: &mut Vec<Table<'a>>) {
    explained(table.get::<bool>(field));
    explained(table.get::<f64>(field));
    explained(table.get::<&str>(field));
    if let Ok(Some(structure)) = table.structure(field, 8) {
        structure.get::<u64>(0).unwrap();
        structure.get::<u8>(8).unwrap_err();
    }
    if let Ok(structures) = table.structures(field, 12) {
        assert!(structures.len() * 12 <= input.len());
    }
    if let Ok(numbers) = table.vector::<u64>(field) {
        assert_eq!(numbers.bytes().len(), numbers.len() * 8);
        assert!(numbers.byte_range().end <= input.len());
        let last = numbers.get(numbers.len().saturating_sub(1)).unwrap();
        assert_eq!(last.is_none(), numbers.is_empty());
    }
    if let Ok(nested) = table.vector::<Vector<'_, &str>>(field) {
        explained(nested.get(0));
    }
    if let Ok(tables) = table.vector::<Table<'_>>(field) {
        pending.extend(tables.iter().take(2).flatten());
    }
    pending.extend(table.get::<Table<'_>>(field).ok().flatten());
    pending.extend(table.union(field).ok().flatten().map(|(_, table)| table));
}

fn seeds() -> Vec<Vec<u8>> {
    let module = include_bytes!("../linked/collatz.vmfb");
    let identifier = module.windows(4).position(|it| it == b"IREE").unwrap();
    vec![module[identifier - 4..].to_vec()]
}
