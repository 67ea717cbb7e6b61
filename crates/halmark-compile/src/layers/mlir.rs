//! Just enough of MLIR's printed form: operations, their regions, and pieces of their text.

use serde::{Deserialize, Serialize};

/// Text that nests deeper is refused, which bounds every recursion over it.
const MAX_DEPTH: usize = 64;

/// An operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Op {
    /// Such as `%3`. Several results are used as `%3#0` and `%3#1`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) result: String,
    pub(super) name: String,
    /// What follows the name, without regions, locations and attributes that only cost space.
    pub(super) text: String,
    /// The arguments of its first block.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) arguments: Vec<String>,
    /// The operations of all its regions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) body: Vec<Op>,
    #[serde(skip)]
    pub(super) location: String,
}

/// Reads text that was printed with its locations in place, since those mark where operations end.
pub(super) fn parse(text: &str) -> Option<Op> {
    let (mut parents, mut parent) = (Vec::new(), Op::default());
    let mut unfinished: Option<Op> = None;
    for line in text.lines().map(str::trim).filter(|it| !it.is_empty()) {
        let (line, location) = without_noise(line);
        if line.starts_with('^') {
            if parent.arguments.is_empty() {
                parent.arguments = values(&line).map(String::from).collect();
            }
            continue;
        }
        let mut rest = line.as_str();
        let mut op = if let Some(after) = line.strip_prefix('}') {
            (rest, unfinished) = (after, None);
            std::mem::replace(&mut parent, parents.pop()?)
        } else if let Some(op) = unfinished.take() {
            op
        } else {
            let mut op = Op::default();
            if let Some((results, after)) = line.split_once(" = ").filter(|_| line.starts_with('%'))
            {
                (op.result, rest) = (values(results).next()?.into(), after);
            }
            (op.name, rest) = (word(rest).into(), &rest[word(rest).len()..]);
            op
        };
        op.text += rest.trim_end_matches('{').trim_end();
        if let Some(location) = location {
            op.location = location.into();
            parent.body.push(op);
        } else if !line.ends_with('{') {
            op.text.push(' ');
            unfinished = Some(op);
        } else if parents.len() < MAX_DEPTH {
            parents.push(std::mem::replace(&mut parent, op));
        } else {
            return None;
        }
    }
    (parents.is_empty() && !parent.body.is_empty()).then_some(parent)
}

/// The line without locations, layouts, encodings and bounds, and the location that ends it.
fn without_noise(line: &str) -> (String, Option<&str>) {
    const NOISE: [&str; 6] = [" loc(", " layout(", ", #iree_", "[<u", "<umin", " attrs = "];
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(start) = rest.find([' ', ',', '[', '<', '"']) {
        kept += &rest[..start];
        rest = &rest[start..];
        let is_noise = NOISE.iter().any(|it| rest.starts_with(it));
        let length = if is_noise || rest.starts_with('"') {
            let opening = rest.find(['(', '[', '<', '{', '"']).unwrap_or(rest.len());
            opening + group(&rest[opening..]).len()
        } else {
            1
        };
        if length == rest.len() && rest.starts_with(" loc(") {
            return (kept, Some(&rest[" loc".len()..]));
        } else if !is_noise {
            kept += &rest[..length];
        }
        rest = &rest[length..];
    }
    (kept + rest, None)
}

impl Op {
    /// Every operation within this one, each before those within it.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Op> {
        let mut levels = vec![self.body.iter()];
        std::iter::from_fn(move || {
            loop {
                if let Some(op) = levels.last_mut()?.next() {
                    levels.push(op.body.iter());
                    return Some(op);
                }
                levels.pop();
            }
        })
    }

    /// The name without its dialect.
    pub(super) fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// The values that it uses, in order.
    pub(super) fn operands(&self) -> impl Iterator<Item = &str> {
        values(&self.text)
    }

    /// What is inside the bracket that ends `marker`, as with `ins(`.
    pub(super) fn inside(&self, marker: &str) -> Option<&str> {
        let group = group(&self.text[self.text.find(marker)? + marker.len() - 1..]);
        group.get(1..group.len() - 1)
    }

    /// The first symbol that follows `marker`, as with `::@`.
    pub(super) fn symbol(&self, marker: &str) -> Option<String> {
        let rest = self.text.split_once(marker)?.1;
        Some(string(rest).unwrap_or_else(|| word(rest).into()))
    }
}

/// The identifier that starts `text`.
fn word(text: &str) -> &str {
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && !"_.$-#".contains(it));
    &text[..end.unwrap_or(text.len())]
}

/// The values in `text`, such as `%3#1`.
pub(super) fn values(text: &str) -> impl Iterator<Item = &str> {
    let value = |(start, _)| &text[start..=start + word(&text[start + 1..]).len()];
    text.match_indices('%').map(value)
}

/// The string or the brackets that start `text`, or all of it if they never close.
pub(super) fn group(text: &str) -> &str {
    let (mut depth, mut in_string, mut previous) = (0_usize, false, ' ');
    for (index, character) in text.char_indices() {
        match (character, in_string) {
            ('\\', true) if previous == '\\' => {
                previous = ' ';
                continue;
            }
            ('"', _) if previous != '\\' => in_string = !in_string,
            ('(' | '[' | '{' | '<', false) => depth += 1,
            ('>', false) if previous == '-' => {}
            (')' | ']' | '}' | '>', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && !in_string {
            return &text[..index + character.len_utf8()];
        }
        previous = character;
    }
    text
}

/// The contents of the string that starts `text`.
pub(super) fn string(text: &str) -> Option<String> {
    let quoted = group(text).strip_prefix('"')?.strip_suffix('"')?;
    let (mut bytes, mut rest) = (Vec::new(), quoted);
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let (byte, length) = match after.get(..2).map(|it| u8::from_str_radix(it, 16)) {
            Some(Ok(byte)) => (byte, 2),
            _ => (after.bytes().next()?, 1),
        };
        bytes.push(byte);
        rest = after.get(length..)?;
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into())
}

/// The sizes, with `None` for an open one, and the element of a type. A scalar has no sizes.
pub(super) fn shaped(text: &str) -> (Vec<Option<u64>>, &str) {
    let text = text.trim();
    let (mut sizes, mut rest) = (Vec::new(), text.strip_prefix("tensor<").unwrap_or(text));
    while let Some((size, after)) = rest.split_once('x')
        && (size == "?" || size.parse::<u64>().is_ok())
    {
        sizes.push(size.parse().ok());
        rest = after;
    }
    (sizes, word(rest))
}
