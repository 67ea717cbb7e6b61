//! From locations to layers.

use super::Layer;
use super::mlir::{group, string};
use std::collections::HashMap;

/// The layers: an ONNX model's nodes, or else the locations that were asked about.
pub(super) struct Places {
    pub(super) layers: Vec<Layer>,
    /// The layers by name, if they are made from locations.
    made: Option<HashMap<String, usize>>,
}

impl Places {
    pub(super) fn new(nodes: Option<Vec<Layer>>) -> Self {
        Self {
            made: nodes.is_none().then(HashMap::new),
            layers: nodes.unwrap_or_default(),
        }
    }

    /// The layer at `location`. A fused location starts with its own operation, and the rest may
    /// only be its inputs. A layer that is new gets `op`.
    pub(super) fn layer(&mut self, location: &str, op: &str) -> Option<usize> {
        let Some(made) = &mut self.made else {
            return self.nodes(location).next();
        };
        let layer = made.entry(name(location)?).or_insert_with_key(|name| {
            let (name, op) = (name.clone(), op.into());
            self.layers.push(Layer { name, op });
            self.layers.len() - 1
        });
        Some(*layer)
    }

    /// The node at `location` whose operator multiplies and accumulates.
    pub(super) fn contracting_node(&self, location: &str) -> Option<usize> {
        const OPERATORS: [&str; 4] = ["Conv", "MatMul", "Gemm", "Einsum"];
        let contracts =
            |&node: &usize| OPERATORS.iter().any(|it| self.layers[node].op.contains(it));
        self.nodes(location).find(contracts)
    }

    /// Changes the operator of a layer that was made from a location.
    pub(super) fn rename_op(&mut self, layer: usize, op: &str) {
        if self.made.is_some() {
            self.layers[layer].op = op.into();
        }
    }

    fn nodes(&self, location: &str) -> impl Iterator<Item = usize> {
        strings(location).filter_map(|(_, tag, _)| {
            let (index, op) = tag.strip_prefix('n')?.split_once(':')?;
            let index: usize = index.parse().ok()?;
            (self.made.is_none() && self.layers.get(index)?.op == op).then_some(index)
        })
    }
}

/// The first name in the innermost frame of `location`, or else its file's name and line.
fn name(location: &str) -> Option<String> {
    let mut line_in_file = None;
    for (before, text, after) in strings(location) {
        if before.contains(" at ") && line_in_file.is_some() {
            break;
        } else if let Some(position) = after.strip_prefix(':') {
            let line = position.split(|it: char| !it.is_ascii_digit()).next()?;
            let file = text.rsplit(['/', '\\']).next()?;
            line_in_file.get_or_insert_with(|| format!("{file}:{line}"));
        } else if !text.is_empty() {
            return Some(text);
        }
    }
    line_in_file
}

/// Each string of a location that is no metadata, between the text before it and all that follows.
fn strings(mut rest: &str) -> impl Iterator<Item = (&str, String, &str)> {
    std::iter::from_fn(move || {
        loop {
            let (before, from) = rest.split_at(rest.find(['"', '<'])?);
            rest = &from[group(from).len()..];
            if let Some(text) = string(from) {
                return Some((before, text, rest));
            }
        }
    })
}
