//! Lays out the numbers, arrays and tables of a value as a variable's bytes.

use crate::located::{Located, Name};
use crate::model::Data;
use crate::problems::Problems;
use crate::scope::Scope;
use halmark_shader::{Field, Layout, Place, Shape, choices, closest};

/// Writes values where a type has them, and leaves its padding alone.
pub(crate) struct Packer<'a, 'b> {
    pub(crate) scope: &'a mut Scope<'b>,
    pub(crate) problems: &'a mut Problems,
    /// Whether a struct's fields may be left out.
    pub(crate) is_sparse: bool,
}

impl Packer<'_, '_> {
    /// Writes `data` at the start of `bytes`. `path` is such as `params.size[1]`.
    pub(crate) fn fill(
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
                match scalar.store(
                    self.scope.number(given, scalar.is_float(), self.problems)?,
                    bytes,
                ) {
                    Ok(()) => Some(()),
                    Err(reason) => self.problems.fail(place, format!("`{path}`: {reason}")),
                }
            }
            (Shape::Scalar(_), table) if table.expression().is_some() => {
                self.fill(path, layout, table.expression()?, bytes)
            }
            (
                Shape::Sequence {
                    element,
                    count,
                    stride,
                },
                Data::Array(items),
            ) if count.map_or(items.len() <= bytes.len() / *stride as usize, |it| {
                it as usize == items.len()
            }) =>
            {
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
                    (!self.is_sparse).then(|| {
                        format!(
                            "`{path}` needs a value for its field `{name}: {}`",
                            layout.name
                        )
                    })
                };
                let is_sparse = self.is_sparse;
                let values = match_names(&names, entries, place, unknown, missing, self.problems);
                (fields.iter().zip(values))
                    .filter(|(_, value)| value.is_some() || !is_sparse)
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
            let count = count.map_or("no more than its buffer's".into(), |it| it.to_string());
            format!("an array of {count} {}", element.name)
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
    missing: impl Fn(usize) -> Option<String>,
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
        if entry.is_none()
            && !misspelt.contains(name)
            && let Some(message) = missing(index)
        {
            problems.add(place, message);
        }
        entry.map(|(_, data)| data)
    };
    names.iter().enumerate().map(find).collect()
}
