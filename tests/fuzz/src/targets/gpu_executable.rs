//! The containers of Vulkan, CUDA and HIP executables, and the scan of SPIR-V.
//!
//! The crate's own entries need a GPU and hand the code to its driver, so the parsers are compiled
//! in here.

#![allow(
    dead_code,
    unreachable_pub,
    unused_imports,
    reason = "the crate uses the rest"
)]

#[path = "../linked/formats/mod.rs"]
mod formats;

use std::fs;

use formats::{Library, SpirvKernel};
use halmark_tests::{Target as CompiledFor, fixture};

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    kernels(input);
}

/// Counts the kernels up to the first error, at which a device stops too.
fn kernels(input: &[u8]) -> usize {
    let shaders = explained(SpirvKernel::read(input, &[0, 7]))
        .into_iter()
        .flatten();
    let shaders = shaders
        .map_while(explained)
        .inspect(|it| assert!(!it.function.workgroup_size.unwrap().contains(&0)));
    let libraries = ["CDA1", "HIP1"].map(|magic| explained(Library::read(input, magic)));
    let exports = libraries.into_iter().flatten().flat_map(|it| it.0);
    shaders.count() + exports.take(16).inspect(|it| drop(it.chip())).count()
}

fn seeds() -> Vec<Vec<u8>> {
    let seed = |(target, magic): (CompiledFor, &[u8; 4])| {
        let module = fs::read(fixture("no_inputs").target(target).compile()).unwrap();
        let start = module.windows(4).position(|it| it == magic).unwrap();
        let size = u64::from_le_bytes(*module[start + 8..].first_chunk().unwrap());
        let executable = module[start..][..64 + size as usize].to_vec();
        assert_ne!(kernels(&executable), 0);
        executable
    };
    [
        (CompiledFor::Vulkan, b"VKE1"),
        (CompiledFor::Cuda, b"CDA1"),
        (CompiledFor::Hip, b"HIP1"),
    ]
    .map(seed)
    .into()
}
