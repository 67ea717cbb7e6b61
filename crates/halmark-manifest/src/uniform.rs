//! Lays out the numbers, arrays and tables of `bind` as a uniform's bytes.

use crate::located::{Located, Name};
use crate::model::Data;
use crate::problems::Problems;
use crate::scope::Scope;
use halmark_shader::{Field, Layout, Place, Shape, choices, closest};

const MAX_UNIFORM_BYTES: u64 = 1 << 20;

/// The bytes of the variable `name`. Padding is zero.
pub(crate) fn pack(
    name: &str,
    layout: &Layout,
    data: &Located<Data>,
    scope: &mut Scope<'_>,
    problems: &mut Problems,
) -> Option<Vec<u8>> {
    if layout.size > MAX_UNIFORM_BYTES {
        let message = format!(
            "`{name}` takes {} bytes, past the limit of {MAX_UNIFORM_BYTES} for values; bind a buffer",
            layout.size
        );
        return problems.fail(&data.place, message);
    }
    let mut bytes = vec![0; layout.size as usize];
    Packer { scope, problems }.fill(name, layout, data, &mut bytes)?;
    Some(bytes)
}

struct Packer<'a, 'b> {
    scope: &'a mut Scope<'b>,
    problems: &'a mut Problems,
}

impl Packer<'_, '_> {
    /// Writes `data` at the start of `bytes`. `path` is such as `params.size[1]`.
    fn fill(
        &mut self,
        path: &str,
        layout: &Layout,
        data: &Located<Data>,
        bytes: &mut [u8],
    ) -> Option<()> {
        let place = &data.place;
        match (&layout.shape, &data.value) {
            (_, Data::Mistake) => None,
            (Shape::Scalar(scalar), Data::Scalar(given)) => {
                match scalar.store(self.scope.number(given, self.problems)?, bytes) {
                    Ok(()) => Some(()),
                    Err(reason) => self.problems.fail(place, format!("`{path}`: {reason}")),
                }
            }
            (Shape::Scalar(_), Data::Table(entries))
                if entries.len() == 1 && entries[0].0.value == "expr" =>
            {
                self.fill(path, layout, &entries[0].1, bytes)
            }
            (
                Shape::Sequence {
                    element,
                    count,
                    stride,
                },
                Data::Array(items),
            ) if *count == u32::try_from(items.len()).ok() => {
                let slots = bytes.chunks_mut(*stride as usize);
                (items.iter().zip(slots).enumerate())
                    .map(|(index, (item, slot))| {
                        self.fill(&format!("{path}[{index}]"), element, item, slot)
                    })
                    .fold(Some(()), Option::and)
            }
            (Shape::Struct(fields), Data::Table(entries)) => {
                let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
                let unknown = |name: &str| {
                    format!(
                        "`{path}` has no field `{name}`; {}",
                        choices(name, "fields", names.clone())
                    )
                };
                let missing = |index: usize| {
                    let Field { name, layout, .. } = &fields[index];
                    format!(
                        "`{path}` needs a value for its field `{name}: {}`",
                        layout.name
                    )
                };
                let values = match_names(&names, entries, place, unknown, missing, self.problems);
                (fields.iter().zip(values))
                    .map(|(field, value)| {
                        let slot = &mut bytes[field.offset as usize..];
                        self.fill(
                            &format!("{path}.{}", field.name),
                            &field.layout,
                            value?,
                            slot,
                        )
                    })
                    .fold(Some(()), Option::and)
            }
            (shape, _) => {
                let message = format!("`{path}` is {}, so it takes {}", layout.name, takes(shape));
                self.problems.fail(place, message)
            }
        }
    }
}

fn takes(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(_) => "a number or { expr = \"...\" }".into(),
        Shape::Sequence { element, count, .. } => {
            format!("an array of {} {}", count.unwrap_or(0), element.name)
        }
        _ => "a table of its fields".into(),
    }
}

/// The entry for each of `names`. Reports the surplus and the missing, and a misspelling once.
pub(crate) fn match_names<'a>(
    names: &[&str],
    entries: &'a [(Name, Located<Data>)],
    place: &Place,
    unknown: impl Fn(&str) -> String,
    missing: impl Fn(usize) -> String,
    problems: &mut Problems,
) -> Vec<Option<&'a Located<Data>>> {
    let mut misspelt = Vec::new();
    for (key, _) in entries {
        if !names.contains(&key.value.as_str()) {
            problems.add(&key.place, unknown(&key.value));
            misspelt.extend(closest(&key.value, names.iter().copied()));
        }
    }
    let find = |(index, name): (usize, &&str)| {
        let entry = entries.iter().find(|(key, _)| key.value == *name);
        if entry.is_none() && !misspelt.contains(name) {
            problems.add(place, missing(index));
        }
        entry.map(|(_, data)| data)
    };
    names.iter().enumerate().map(find).collect()
}
