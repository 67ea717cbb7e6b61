//! The sizes that `--dim` gives to a model, and to inputs such as `1xNxi64=1`.

use crate::{Error, Request, Result};
use halmark_compile::Model;
use halmark_manifest::Settings;
use halmark_text::quoted;

/// The point's sizes. One that changes nothing is refused, since its rows would pass for a sweep.
pub(crate) fn of(
    point: &Settings,
    request: &Request,
    model: Option<&Model>,
) -> Result<Vec<(String, u64)>> {
    let named = model.map_or(&[][..], Model::dims);
    let size = |(name, value): &(String, i64)| match u64::try_from(*value) {
        Ok(value @ 1..) => Ok((name.clone(), value)),
        _ => Err(Error::request(format!(
            "--dim: {} must be at least 1",
            quoted(name)
        ))),
    };
    let sizes: Vec<_> = point.dims().iter().map(size).collect::<Result<_>>()?;
    let inputs = request.inputs.iter().chain(&request.other_inputs);
    let used = Vec::from_iter(inputs.flat_map(|text| fill_and_list(text, &sizes).1));
    let is_used = |name: &String| named.contains(name) || used.contains(&name);
    let Some((unused, _)) = sizes.iter().find(|(name, _)| !is_used(name)) else {
        return Ok(sizes);
    };
    let fix = match named {
        [] => "name it in an input's shape, as in --dim=N=16 --input=1xNxf32=1".into(),
        _ => format!(
            "the model's sizes are {}",
            Vec::from_iter(named.iter().map(|it| quoted(it))).join(", ")
        ),
    };
    Err(Error::request(format!(
        "--dim: nothing has a size called {}; {fix}",
        quoted(unused)
    )))
}

/// `input` with the sizes that its shape names.
pub(crate) fn fill(input: &str, sizes: &[(String, u64)]) -> String {
    fill_and_list(input, sizes).0
}

fn fill_and_list<'a>(input: &str, sizes: &'a [(String, u64)]) -> (String, Vec<&'a String>) {
    let mut rest = input.trim_start_matches([' ', '"', '&']);
    let (mut filled, mut used) = (input[..input.len() - rest.len()].to_owned(), Vec::new());
    loop {
        // A name may hold an `x` itself, as `max_length` does.
        let starts = |name: &str| {
            rest.strip_prefix(name)
                .is_some_and(|it| it.starts_with('x'))
        };
        let size = sizes
            .iter()
            .filter(|it| starts(&it.0))
            .max_by_key(|it| it.0.len());
        let digits = &rest[..rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(0)];
        let word = match size {
            Some((name, value)) => {
                filled += &format!("{value}x");
                used.push(name);
                name
            }
            None if !digits.is_empty() && starts(digits) => {
                filled += &format!("{digits}x");
                digits
            }
            None => return (filled + rest, used),
        };
        rest = &rest[word.len() + 1..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_filled_in_a_shape_and_nowhere_else() {
        let sizes = [("N", 4), ("ma", 5), ("max_length", 16)].map(|(name, it)| (name.into(), it));
        for (input, filled) in [
            ("1xNxi64=1", "1x4xi64=1"),
            ("&max_lengthxmaxNxf32=@Nx.bin", "&16x5x4xf32=@Nx.bin"),
            ("@Nxf32.npy", "@Nxf32.npy"),
            ("0x10", "0x10"),
            ("2xMxf32", "2xMxf32"),
        ] {
            assert_eq!(fill(input, &sizes), filled);
        }
    }
}
