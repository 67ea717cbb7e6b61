//! How much a call is known to do.

use crate::unroll::Unrolled;
use crate::{Action, Kernel};
use std::collections::HashMap;

/// The totals over one call for all the kernels of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelWork {
    /// The name of the kernels, and of their dispatch row.
    pub name: String,
    /// How often they are launched.
    pub launches: u64,
    /// The arithmetic operations, if every launch states them.
    pub flops: Option<u128>,
    /// The bytes moved, if every launch states them.
    pub bytes: Option<u128>,
}

pub(crate) fn total_work(kernels: &[Kernel], function: &Unrolled) -> Vec<KernelWork> {
    let add = |total: Option<u128>, part: Option<u64>| Some(total? + u128::from(part?));
    let mut totals = Vec::new();
    let mut rows = HashMap::new();
    for node in &function.nodes {
        let Action::Launch(launch) = node.leaf.step.action() else {
            continue;
        };
        let name = kernels[launch.kernel().0].name();
        let row = *rows.entry(name).or_insert_with(|| {
            totals.push(KernelWork {
                name: name.to_owned(),
                launches: 0,
                flops: Some(0),
                bytes: Some(0),
            });
            totals.len() - 1
        });
        let total = &mut totals[row];
        total.launches += 1;
        total.flops = add(total.flops, launch.flops());
        total.bytes = add(total.bytes, launch.bytes());
    }
    totals
}
