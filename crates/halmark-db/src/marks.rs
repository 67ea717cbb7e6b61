//! The cell that says which of a row's times came from disturbed samples.

const NAMES: [&str; 2] = ["isolated", "in-model"];

/// Whether `cell` marks the time alone, and the time inside a model.
pub(crate) fn parse(cell: &str) -> [bool; 2] {
    NAMES.map(|name| (cell.split(';')).any(|it| it.trim().eq_ignore_ascii_case(name)))
}

pub(crate) fn cell(marks: [bool; 2]) -> String {
    let marked = NAMES.into_iter().zip(marks).filter(|(_, is)| *is);
    Vec::from_iter(marked.map(|(name, _)| name)).join(";")
}
