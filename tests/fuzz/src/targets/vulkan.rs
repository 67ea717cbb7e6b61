//! The container of a Vulkan executable, and the scan of its SPIR-V.
//!
//! The crate's own entry needs a GPU and hands the code to its driver, so the two parsers are
//! compiled in here.

#![allow(dead_code, reason = "the crate uses the rest")]

#[path = "../linked/vulkan/container.rs"]
mod container;
#[path = "../linked/vulkan/spirv.rs"]
mod spirv;

use std::fs;

use halmark_tests::{Target as CompiledFor, fixture};
use spirv::Shader;

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    for shader in shaders(input) {
        assert!(!shader.workgroup_size.contains(&0));
    }
}

/// The shaders up to the first error, at which a device stops too.
fn shaders(input: &[u8]) -> impl Iterator<Item = Shader> {
    let pipelines = explained(container::read(input)).into_iter().flatten();
    pipelines
        .map_while(explained)
        .map_while(|it| explained(Shader::read(it.code, it.entry_point, &[0, 7])))
}

fn seeds() -> Vec<Vec<u8>> {
    let module = fs::read(fixture("no_inputs").target(CompiledFor::Vulkan).compile()).unwrap();
    let start = module.windows(4).position(|it| it == b"VKE1").unwrap();
    let size = u64::from_le_bytes(*module[start + 8..].first_chunk().unwrap());
    let executable = module[start..][..64 + size as usize].to_vec();
    assert_ne!(shaders(&executable).count(), 0);
    vec![executable]
}
