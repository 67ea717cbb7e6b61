//! Where the WGSL that browsers take differs from naga's.

use crate::scan;
use crate::source::{SourceFile, Text};
use std::sync::Arc;

/// What to write for each name that naga lacks.
const ADVICE: [(&str, &str); 3] = [
    (
        "subgroupElect",
        "naga lacks it; write `subgroupExclusiveAdd(1u) == 0u`",
    ),
    (
        "subgroupInverseBallot",
        "naga lacks it; test the bit of `subgroup_invocation_id` in the mask",
    ),
    (
        "chromium_experimental_subgroup_matrix",
        "only Chrome has subgroup matrices; choose the shader's variant without them",
    ),
];

/// Extensions whose `enable` line is dropped unless the shader has one of the listed words. naga
/// supports subgroups, but refuses the line that Chrome needs. The others often come with a module
/// that is imported for something else.
const SPARE: [(&str, &[&str]); 3] = [
    ("subgroups", &[]),
    ("wgpu_binding_array", &["binding_array"]),
    (
        "wgpu_ray_query",
        &[
            "acceleration_structure",
            "ray_query",
            "RayDesc",
            "RayIntersection",
        ],
    ),
];

/// `file` without the extensions that are [`SPARE`].
pub(crate) fn accepted(file: &Arc<SourceFile>) -> Arc<SourceFile> {
    if !SPARE.iter().any(|it| file.text().contains(it.0)) {
        return file.clone();
    }
    let code = scan::blank_comments(file.text());
    let is_needed = |words: &[&str]| scan::tokens(&code).any(|it| words.contains(&&code[it]));
    let spare = Vec::from_iter(SPARE.iter().filter(|it| !is_needed(it.1)).map(|it| it.0));
    let (mut text, mut done, mut tokens) = (Text::default(), 0, scan::tokens(&code));
    while let Some(enable) = tokens.find(|it| code[it.clone()] == *"enable") {
        let Some(end) = tokens.find(|it| code[it.clone()] == *";") else {
            break;
        };
        let names = code[enable.end..end.start].split(',').map(str::trim);
        let others = Vec::from_iter(
            names
                .clone()
                .filter(|it| !it.is_empty() && !spare.contains(it)),
        );
        if names.into_iter().any(|it| spare.contains(&it)) {
            text.copy(file, done..enable.start);
            let line = if others.is_empty() {
                String::new()
            } else {
                format!("enable {};", others.join(","))
            };
            // Every other word keeps its offset.
            let line =
                line.clone() + &" ".repeat((end.end - enable.start).saturating_sub(line.len()));
            text.push(&line, file.place(enable.start..end.end));
            done = end.end;
        }
    }
    text.copy(file, done..code.len());
    text.finish(file)
}

/// What to do about naga's `message` on `word`, if that is known.
pub(crate) fn advice(message: &str, word: &str) -> Option<String> {
    match ADVICE.iter().find(|it| it.0 == word) {
        Some((_, advice)) => Some(advice.to_string()),
        None => (message.starts_with("no definition in scope") || message.starts_with("unknown type")).then(|| {
            format!("if the host program supplies it, give --define={word}=VALUE, or its text with --prelude")
        }),
    }
}
