//! The CPU devices' loader: parsing, mapping, relocating and the library's tables.
//!
//! The crate's own entry runs the executable to find those tables. So its modules are compiled in
//! here without the one that does that, and no fuzzed code can run.

#![allow(dead_code, reason = "the crate uses the rest")]

#[path = "../linked/cpu/abi.rs"]
mod abi;
#[path = "../linked/cpu/loader/elf.rs"]
#[expect(clippy::module_inception, reason = "its siblings know it by this name")]
mod elf;
#[path = "../linked/cpu/loader/error.rs"]
mod error;
#[allow(unsafe_code)]
#[path = "../linked/cpu/loader/mapping.rs"]
mod mapping;
#[path = "../linked/cpu/loader/tables.rs"]
mod tables;

use std::fs;

use elf::Image;
use halmark_tests::{Target as CompiledFor, fixture};
use tables::Tables;

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    let Some(image) = explained(Image::parse(input)) else {
        return;
    };
    explained(image.function(abi::QUERY_SYMBOL));
    explained(image.initializers());
    explained(mapping::map(&image));
    libraries(&image).for_each(drop);
}

/// The tables at each place that the query function could return.
fn libraries(image: &Image<'_>) -> impl Iterator<Item = Tables> {
    let places = image.pointers.keys().copied().take(100).chain([u64::MAX]);
    places.filter_map(|place| explained(Tables::read(image, place)))
}

fn seeds() -> Vec<Vec<u8>> {
    let executable = |architecture| {
        let source = fixture("no_inputs").target(CompiledFor::Architecture(architecture));
        let module = fs::read(source.compile()).unwrap();
        let start = module.windows(4).position(|it| it == b"\x7fELF").unwrap();
        // The loader reads no section, so the file may end with its last segment.
        let image = Image::parse(&module[start..]).unwrap();
        assert!(libraries(&image).any(|tables| tables.exports.len() == 2));
        let end = image.segments.last().unwrap().data.as_ptr_range().end;
        module[start..end.addr() - module.as_ptr().addr()].to_vec()
    };
    ["x86_64", "aarch64"].map(executable).into()
}
