//! Guesses at what a misspelt name was meant to be.

use std::collections::HashSet;

const MAX_LISTED_NAMES: usize = 24;
/// Comparing two names takes the product of their lengths.
const MAX_GUESSED_NAME_BYTES: usize = 200;

/// The known name that `name` is probably a misspelling of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = (name.chars().count() / 3).min(3);
    (known.into_iter())
        .filter(|known| name.len().max(known.len()) <= MAX_GUESSED_NAME_BYTES)
        .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| known)
}

/// What to say after "unknown name": a guess, if there is one, and the `plural` that there are.
pub fn choices<'a>(name: &str, plural: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let known: Vec<&str> = (known.into_iter())
        .filter(|name| seen.insert(*name))
        .collect();
    if known.is_empty() {
        return format!("there are no {plural}");
    }
    let mut list = known[..known.len().min(MAX_LISTED_NAMES)].join(", ");
    if known.len() > MAX_LISTED_NAMES {
        list += ", ...";
    }
    match closest(name, known) {
        Some(guess) => format!("did you mean `{guess}`? The {plural} are: {list}"),
        None => format!("the {plural} are: {list}"),
    }
}
