//! Whether two programs computed the same.

use crate::Outputs;
use halmark_program::Value;
use halmark_tensor::{Tensor, Tolerance};

impl Outputs {
    /// Checks one program's outputs against another's, with a tolerance that follows their size.
    pub fn of(baseline: &[Value], candidate: &[Value], tolerance: &Tolerance) -> Self {
        compare(baseline, candidate, tolerance)
    }
}

pub(crate) fn compare(baseline: &[Value], candidate: &[Value], tolerance: &Tolerance) -> Outputs {
    match compare_lists("result", baseline, candidate, &tolerance.scaled()) {
        Err(difference) => Outputs::Different(difference),
        Ok(()) if baseline.iter().all(proves_nothing) => Outputs::NotCompared,
        Ok(()) => Outputs::Same,
    }
}

/// Whether a value is opaque or all NaN, which two programs can share whatever they compute.
fn proves_nothing(value: &Value) -> bool {
    let is_nan = |tensor: &Tensor| {
        (0..tensor.element_count()).all(|at| tensor.get_f64(at).is_some_and(f64::is_nan))
    };
    match value {
        Value::Tensor(tensor) => is_nan(tensor),
        &Value::Scalar(scalar) => is_nan(&scalar.into()),
        Value::List(values) => values.iter().all(proves_nothing),
        other => matches!(other, Value::Opaque(_)),
    }
}

fn compare_lists(
    label: &str,
    old: &[Value],
    new: &[Value],
    tolerance: &Tolerance,
) -> Result<(), String> {
    if old.len() != new.len() {
        return Err(format!(
            "{label} has {} values, not {}",
            new.len(),
            old.len()
        ));
    }
    (old.iter().zip(new).enumerate()).try_for_each(|(index, pair)| {
        let label = format!("{label}[{index}]");
        let numbers = match pair {
            (Value::List(old), Value::List(new)) => {
                return compare_lists(&label, old, new, tolerance);
            }
            (Value::Tensor(old), Value::Tensor(new)) => tolerance.compare(old, new),
            (&Value::Scalar(old), &Value::Scalar(new)) => tolerance.compare_values(
                &halmark_tensor::Value::Scalar(old),
                &halmark_tensor::Value::Scalar(new),
            ),
            (old, new) if old == new => Ok(()),
            _ => return Err(format!("{label} has another kind or other bytes")),
        };
        numbers.map_err(|mismatch| format!("{label}: {mismatch}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_tensor::ValueParser;

    fn tensors(text: &str) -> Vec<Value> {
        match &ValueParser::default().parse(&[text], &[]).unwrap()[..] {
            [halmark_tensor::Value::Tensor(tensor)] => vec![tensor.clone().into()],
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn outputs_that_are_all_nan_are_not_compared() {
        let both = |old, new| compare(&tensors(old), &tensors(new), &Tolerance::default());
        assert_eq!(both("2xf32=nan", "2xf32=nan"), Outputs::NotCompared);
        assert_eq!(both("2xf32=nan 1", "2xf32=nan 1"), Outputs::Same);
        assert!(matches!(
            both("2xf32=nan", "2xf32=1"),
            Outputs::Different(_)
        ));
    }

    #[test]
    fn a_difference_beyond_the_tolerance_takes_one_short_line() {
        let against = |text| compare(&tensors("900xf32=1"), &tensors(text), &Tolerance::default());
        assert_eq!(against("900xf32=1.00001"), Outputs::Same);
        for text in ["900xf32=2", "901xf32=1"] {
            let Outputs::Different(how) = against(text) else {
                panic!("{text} passed");
            };
            assert!(how.len() < 250 && !how.contains('\n'), "{how}");
        }
    }
}
