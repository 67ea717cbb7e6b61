//! Bounds-checked reading of FlatBuffer tables.
