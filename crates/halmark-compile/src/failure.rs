//! A failed compile in a line or two.

use crate::Layer;
use crate::child::Ended;
use halmark_text::quoted;
use regex::Regex;

const MAX_CHARACTERS: usize = 300;

/// The compiler's first error, and the one of `nodes` that it points to.
pub(crate) fn first_error(ended: &Ended, nodes: &[Layer]) -> String {
    let mut lines = ended.stderr.lines().filter(|it| !it.trim().is_empty());
    let is_error = |line: &&str| line.contains("error:") || line.contains("LLVM ERROR");
    let line = match (lines.clone().find(is_error), ended.status.code()) {
        (Some(line), _) => line,
        (None, Some(_)) => lines.next().unwrap_or("it gave no reason"),
        (None, None) => return format!("it crashed or ran out of memory ({})", ended.status),
    };
    let tag = Regex::new(r#""n([0-9]+):"#).expect("the pattern is valid");
    let node = (tag.captures(line)).and_then(|it| nodes.get(it[1].parse::<usize>().ok()?));
    let Some(node) = node else {
        return shortened(line.trim_start_matches("<unknown>:0: "));
    };
    let location = Regex::new(r"^.*?error: (loc\(.*?\): )?").expect("the pattern is valid");
    let words = location.replace(line, "");
    let cause = match words.contains("failed to legalize operation 'torch.") {
        true => "IREE cannot compile this operator, or not with its attributes and types: ",
        false => "",
    };
    let (name, op) = (quoted(&node.name), halmark_text::inert(&node.op));
    format!("at node {name} ({op}): {cause}{}", shortened(&words))
}

pub(crate) fn shortened(line: &str) -> String {
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.into(),
    }
}
