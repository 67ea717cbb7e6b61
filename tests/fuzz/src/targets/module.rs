//! A `.vmfb` file's container, decoder and verifier, and all that `inspect` asks of a module.

use std::fs;

use halmark_iree::Module;
use halmark_tests::{Fixture, Target as CompiledFor, fixture};

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target {
    cases: 1000,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    let Some(module) = explained(Module::from_bytes(input)) else {
        return;
    };
    for function in module.functions() {
        assert!(
            function
                .to_string()
                .contains(&halmark_text::inert(&function.name))
        );
    }
    for target in module.targets() {
        assert!(target.to_string().starts_with(&target.kinds.join(" or ")));
    }
    module.uses_devices();
    module.kernels();
}

fn seeds() -> Vec<Vec<u8>> {
    // For Vulkan the kernels are small, so most mutations hit the tables and the bytecode.
    let small = |name| fixture(name).target(CompiledFor::Vulkan);
    let checked = |fixture: Fixture| {
        let bytes = fs::read(fixture.compile()).unwrap();
        Module::from_bytes(&bytes).unwrap();
        bytes
    };
    let fixtures = [
        fixture("scalar"),
        fixture("echo"),
        fixture("counter"),
        small("no_inputs"),
        small("twins"),
    ];
    let collatz = include_bytes!("../linked/collatz.vmfb");
    fixtures
        .map(checked)
        .into_iter()
        .chain([collatz.into()])
        .collect()
}
