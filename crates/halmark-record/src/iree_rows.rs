//! The rows of IREE's dispatch functions, as far as their names and their model's layers describe them.

use crate::operands::{Operand, list, operands};
use crate::watch::Seen;
use crate::{Error, Result};
use halmark_compile::{Layers, Work};
use halmark_db::{Kernel, Measurement, Operands};
use halmark_iree::DispatchName;
use halmark_program::Value;
use std::collections::BTreeMap;

/// The operator of a function whose name has no summary.
const UNNAMED: &str = "dispatch";

/// The row of `seen`, without times. It has no shapes if it has dynamic ranges that neither `given`
/// nor `layers` has.
pub(crate) fn row(
    seen: &Seen,
    given: &BTreeMap<String, Vec<u64>>,
    inputs: &[Value],
    layers: Option<&Layers>,
) -> Result<Measurement> {
    let name = DispatchName::parse(&seen.function);
    let named = name.as_ref().map_or(&[][..], |name| &name.loop_ranges);
    let is_dynamic = named.contains(&None);
    let given = given.get(&seen.function);
    let work = (layers.filter(|_| given.is_none())).and_then(|it| work_of(seen, it));
    let ranges = match (given, &work) {
        (Some(given), _) => agreeing(&seen.function, named, given)?,
        (None, Some((work, _))) if agree(named, &work.loop_ranges) => work.loop_ranges.clone(),
        (None, _) => Option::from_iter(named.iter().copied()).unwrap_or_default(),
    };

    let workgroups = seen.key.workgroups.as_ref().map_or(&[][..], |it| it);
    // Where the ranges give the size, the constants are offsets, which differ from layer to layer.
    let constants = if ranges.is_empty() {
        &seen.key.constants[..]
    } else {
        &[]
    };
    let mut kernel = Kernel::default();
    kernel.name.clone_from(&seen.function);
    kernel.id = (seen
        .code
        .clone()
        .with(&seen.function)
        .with(list(&ranges, "x")))
    .with_words(workgroups)
    .with_words(constants)
    .kernel_id();
    kernel.launch = match workgroups {
        [] => "workgroups=indirect".into(),
        counts => format!("workgroups={}", list(counts, "x")),
    };
    if !constants.is_empty() {
        kernel.launch += &format!(" constants={}", list(constants, ","));
    }
    if is_dynamic {
        let tensor_type = |input: &Value| match input {
            Value::Tensor(tensor) => Some(tensor.tensor_type()),
            _ => None,
        };
        let types = Vec::from_iter(inputs.iter().filter_map(tensor_type));
        kernel.launch += &format!(" model_inputs={}", list(&types, ","));
    }

    let (operator, mut cells) = match &name {
        Some(name) => describe(name, &ranges),
        None => (UNNAMED, Operands::default()),
    };
    if let Some((work, is_in_convolution)) = &work
        && work.is_contraction
        && (operator.starts_with("conv") || *is_in_convolution && cells.input_shapes.is_empty())
    {
        let operand = |it: &halmark_compile::Operand| Operand {
            shape: it.shape.clone(),
            element_type: it.element.clone(),
        };
        let [inputs, outputs] =
            [&work.inputs, &work.outputs].map(|it| Vec::from_iter(it.iter().map(operand)));
        cells = operands(&inputs, &outputs);
    }
    if !named.is_empty() {
        cells.state = if is_dynamic { "dynamic" } else { "static" }.into();
    }
    let mut row = Measurement::new(operator, cells);
    row.kernel = Some(kernel);
    Ok(row)
}

/// The ranges in a function's name, with `D` for the dynamic ones.
pub(crate) fn ranges_in(function: &str) -> String {
    let ranges = DispatchName::parse(function).map(|name| name.loop_ranges);
    let text = |range: Option<u64>| range.map_or("D".into(), |it| it.to_string());
    Vec::from_iter(ranges.into_iter().flatten().map(text)).join("x")
}

/// A launch's work, and whether its layer is a convolution, which its kernel's name need not say.
fn work_of(seen: &Seen, layers: &Layers) -> Option<(Work, bool)> {
    let launch = layers.launch(seen.key.step, &seen.function, &seen.key.constants);
    let layer = launch.layer.and_then(|it| layers.all().get(it));
    Some((launch.work?, layer.is_some_and(|it| it.op.contains("Conv"))))
}

fn agree(named: &[Option<u64>], real: &[u64]) -> bool {
    let agrees = |(named, real): (&Option<u64>, &u64)| named.is_none_or(|it| it == *real);
    named.len() == real.len() && named.iter().zip(real).all(agrees)
}

fn agreeing(function: &str, named: &[Option<u64>], given: &[u64]) -> Result<Vec<u64>> {
    if !agree(named, given) {
        return Err(Error::unsuitable(format!(
            "--loop_ranges gives {} for {function}, whose name says `{}`; replace only each D",
            list(given, "x"),
            ranges_in(function),
        )));
    }
    Ok(given.to_vec())
}

/// Only a matrix product's ranges give its operands. Any other's stand as the output's shape.
fn describe<'a>(name: &DispatchName<'a>, ranges: &[u64]) -> (&'a str, Operands) {
    let operand = |shape: &[u64], element_type: &str| Operand {
        shape: shape.to_vec(),
        element_type: element_type.into(),
    };
    let types = match name.element_types[..] {
        [all] => Some([all; 3]),
        [left, right, result] => Some([left, right, result]),
        _ => None,
    };
    let (operator, shapes, [left, right, result]) = match (name.operation, ranges, types) {
        ("matmul", &[m, n, k], Some(types)) => {
            ("MatMulV2", [vec![m, k], vec![n, k], vec![m, n]], types)
        }
        ("batch_matmul", &[b, m, n, k], Some(types)) => {
            let shapes = [vec![b, m, k], vec![b, k, n], vec![b, m, n]];
            ("BatchMatMulV2", shapes, types)
        }
        (operation, [], _) => return (operation, Operands::default()),
        (operation, ..) => {
            let result = name.element_types.last().unwrap_or(&"");
            return (operation, operands(&[], &[operand(ranges, result)]));
        }
    };
    let inputs = [operand(&shapes[0], left), operand(&shapes[1], right)];
    (operator, operands(&inputs, &[operand(&shapes[2], result)]))
}
