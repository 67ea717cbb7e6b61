//! Reads a sampler's table, such as `{ filter = "linear" }`.

use crate::located::Located;
use crate::model::{Data, Given};
use crate::problems::Problems;
use halmark_hal::Resource;
use halmark_shader::choices;
use std::ops::Range;

/// In each, the first is the default.
const FILTERS: &[&str] = &["nearest", "linear"];
const ADDRESSES: &[&str] = &["clamp-to-edge", "repeat", "mirror-repeat"];
const COMPARISONS: &[&str] = &[
    "less",
    "less-equal",
    "equal",
    "not-equal",
    "greater-equal",
    "greater",
    "never",
    "always",
];
/// Each key, the settings that it stands for and its values. A later one beats an earlier one.
const KEYS: [(&str, Range<usize>, &[&str]); 9] = [
    ("filter", 0..3, FILTERS),
    ("mag_filter", 0..1, FILTERS),
    ("min_filter", 1..2, FILTERS),
    ("mipmap_filter", 2..3, FILTERS),
    ("address", 3..6, ADDRESSES),
    ("address_u", 3..4, ADDRESSES),
    ("address_v", 4..5, ADDRESSES),
    ("address_w", 5..6, ADDRESSES),
    ("compare", 6..7, COMPARISONS),
];

/// Both `address_u` and WebGPU's `addressModeU` give `addressu`.
fn plain(word: &str) -> String {
    word.to_lowercase()
        .replace(['_', '-'], "")
        .replace("mode", "")
}

pub(crate) fn read(
    name: &str,
    compares: bool,
    data: &Located<Data>,
    problems: &mut Problems,
) -> Option<Resource> {
    let Data::Table(entries) = &data.value else {
        return problems.fail(
            &data.place,
            format!("`{name}` is a sampler, so it takes a table such as {{ filter = \"linear\" }}"),
        );
    };
    let keys = &KEYS[..KEYS.len() - usize::from(!compares)];
    if let Some((key, _)) = entries
        .iter()
        .find(|(key, _)| keys.iter().all(|it| plain(it.0) != plain(&key.value)))
    {
        let choices = choices(&key.value, "keys", keys.iter().map(|it| it.0));
        return problems.fail(
            &key.place,
            format!("the sampler `{name}` has no key `{}`; {choices}", key.value),
        );
    }
    let mut settings = [""; 7];
    KEYS.iter()
        .for_each(|(_, slots, values)| settings[slots.clone()].fill(values[0]));
    for (key, slots, values) in keys {
        for (_, Located { value, place }) in
            entries.iter().filter(|it| plain(&it.0.value) == plain(key))
        {
            let text = match value {
                Data::Scalar(Given::Expression(word)) => &word.text,
                _ => place.text(),
            };
            let unknown = || {
                problems.fail(
                    place,
                    format!(
                        "`{key}` cannot be `{text}`; {}",
                        choices(text, "values", values.iter().copied())
                    ),
                )
            };
            settings[slots.clone()].fill(
                values
                    .iter()
                    .find(|it| plain(it) == plain(text))
                    .or_else(unknown)?,
            );
        }
    }
    let [a, b, c, u, v, w, compare] = settings.map(String::from);
    Some(Resource::Sampler {
        filters: [a, b, c],
        addresses: [u, v, w],
        compare: compares.then_some(compare),
    })
}
