//! Values that remember where they were written.

use halmark_shader::Place;
use std::ops::Range;

/// A value and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) place: Place,
}

pub(crate) type Name = Located<String>;

pub(crate) trait Locate {
    fn holding<T>(&self, value: T) -> Located<T>;
}

impl Locate for Place {
    fn holding<T>(&self, value: T) -> Located<T> {
        let place = self.clone();
        Located { value, place }
    }
}

/// The place of `part` of `text`, if `place` spells out `text`; quoting with escapes does not.
pub(crate) fn narrow(place: &Place, text: &str, part: Range<usize>) -> Place {
    match place.text().find(text) {
        Some(offset) if !text.is_empty() => {
            let start = place.span.start + offset;
            place.file.place(start + part.start..start + part.end)
        }
        _ => place.clone(),
    }
}
