//! Drives IREE's importer and compiler, caches modules, and ties launches to layers.

mod layers;

pub use layers::{Launch, Layer, Layers, Operand, Work};
