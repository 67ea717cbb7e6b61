//! The list of targets. Each is a module with a `TARGET`, and gets a test of its own name.

mod capture;
mod csv;
mod database;
mod dispatch_name;
mod elf;
mod expression;
mod flatbuffer;
mod gpu_executable;
mod job;
mod manifest;
mod module;
mod numpy;
mod parameters;
mod png;
mod preprocessor;
mod report;
mod shader;
mod tensor_text;
mod tuned_models;
mod tuning_cache;
mod via;

macro_rules! targets {
    ($($name:ident,)*) => {
        /// Every target, by name.
        pub static TARGETS: &[(&str, crate::Target)] = &[$((stringify!($name), $name::TARGET)),*];

        $(#[test]
        fn $name() {
            crate::mutation::run(stringify!($name), &$name::TARGET);
        })*
    };
}

targets! {
    capture,
    csv,
    database,
    dispatch_name,
    elf,
    expression,
    flatbuffer,
    gpu_executable,
    job,
    manifest,
    module,
    numpy,
    parameters,
    png,
    preprocessor,
    report,
    shader,
    tensor_text,
    tuned_models,
    tuning_cache,
    via,
}
