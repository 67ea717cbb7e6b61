//! Values that remember where they were written.

use halmark_shader::Place;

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
