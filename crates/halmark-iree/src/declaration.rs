//! The signature that the compiler writes into `iree.abi.declaration`, such as
//! `sync func @f(%input0: tensor<4xf32> {attributes}) -> (%output0: i32)`.

use halmark_program::ValueType;

/// The declared inputs and outputs. Primitives are `Unknown`, since the bytecode knows them better.
pub(crate) fn parse(declaration: &str) -> Option<(Vec<ValueType>, Vec<ValueType>)> {
    let (inputs, rest) = parse_list(declaration)?;
    let outputs = parse_list(rest)
        .map(|(outputs, _)| outputs)
        .unwrap_or_default();
    Some((inputs, outputs))
}

/// Reads the first parenthesised list, and returns what follows it.
fn parse_list(text: &str) -> Option<(Vec<ValueType>, &str)> {
    let mut types = Vec::new();
    let (mut depth, mut item_start) = (0usize, 0);
    let (mut quoted, mut previous) = (false, ' ');
    for (index, character) in text.char_indices() {
        match character {
            '"' if previous != '\\' => quoted = !quoted,
            _ if quoted => {}
            '(' if depth == 0 => (depth, item_start) = (1, index + 1),
            ',' | ')' if depth == 1 => {
                let item = text[item_start..index].trim();
                if !item.is_empty() {
                    types.push(parse_item(item));
                }
                if character == ')' {
                    return Some((types, &text[index + 1..]));
                }
                item_start = index + 1;
            }
            '(' | '<' | '[' | '{' if depth > 0 => depth += 1,
            '>' if previous == '-' => {}
            ')' | '>' | ']' | '}' if depth > 1 => depth -= 1,
            _ => {}
        }
        previous = character;
    }
    None
}

fn parse_item(item: &str) -> ValueType {
    let type_and_attributes = item.split_once(": ").map_or(item, |(_, rest)| rest);
    let written = type_and_attributes.split(" {").next().unwrap_or_default();
    match written {
        "!hal.buffer" => ValueType::Buffer,
        _ if written.starts_with("!util.list") => ValueType::List,
        _ if written.starts_with("tensor<") => written
            .parse()
            .map_or(ValueType::Unknown, ValueType::Tensor),
        _ => ValueType::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(declaration: &str) -> String {
        let (inputs, outputs) = parse(declaration).unwrap();
        let list =
            |types: Vec<ValueType>| types.iter().map(|t| format!("{t};")).collect::<String>();
        format!("{} -> {}", list(inputs), list(outputs))
    }

    #[test]
    fn reads_types_past_attributes_and_quotes() {
        assert_eq!(
            shown(
                r#"async func @f(%a: tensor<?x4xf32> {name = "x(,y", map = affine_map<(i, j) -> (j)>},
                %b: i32, %c: !hal.buffer {iree.abi.output = 0 : index}) -> (%r: !util.list<?>)"#
            ),
            "tensor<?x4xf32>;?;buffer; -> list;"
        );
        assert_eq!(shown("sync func @f() -> ()"), " -> ");
    }

    #[test]
    fn a_cut_declaration_tells_nothing() {
        assert_eq!(parse("sync func @f(%a: tensor<4x"), None);
    }
}
