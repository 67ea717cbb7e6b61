//! Launch graphs, through their Rust API.

mod calls;
mod checks;
mod loops;
mod order;
mod random;
mod shuffler;
mod support;
