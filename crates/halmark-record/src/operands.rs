//! Tensors in the words of the database.

use halmark_db::Operands;

/// A shape, and an element type as IREE spells it. Either may be unknown, and is then empty.
pub(crate) struct Operand {
    pub(crate) shape: Vec<u64>,
    pub(crate) element_type: String,
}

pub(crate) fn operands(inputs: &[Operand], outputs: &[Operand]) -> Operands {
    let mut cells = Operands::default();
    [cells.input_shapes, cells.input_types, cells.input_formats] = side(inputs);
    [
        cells.output_shapes,
        cells.output_types,
        cells.output_formats,
    ] = side(outputs);
    cells
}

fn side(operands: &[Operand]) -> [String; 3] {
    let cell = |slot: fn(&Operand) -> String| Vec::from_iter(operands.iter().map(slot)).join(";");
    [
        cell(|it| list(&it.shape, ",")),
        cell(|it| type_name(&it.element_type)),
        cell(|_| "ND".into()),
    ]
}

pub(crate) fn list(items: &[impl ToString], separator: &str) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(separator)
}

/// The spellings of Ascend's profiler, which simulators look up.
fn type_name(element_type: &str) -> String {
    match element_type {
        "f32" => return "FLOAT".into(),
        "f64" => return "DOUBLE".into(),
        "bf16" => return "DT_BF16".into(),
        "i1" => return "BOOL".into(),
        _ => {}
    }
    let families = [("ui", "UINT"), ("si", "INT"), ("i", "INT"), ("f", "FLOAT")];
    let renamed = families.into_iter().find_map(|(family, name)| {
        let bits = element_type.strip_prefix(family)?;
        Some(format!("{name}{bits}"))
    });
    renamed.unwrap_or_else(|| element_type.to_uppercase())
}

#[cfg(test)]
mod tests {
    #[test]
    fn types_get_the_profilers_names() {
        let types = ["f32", "f16", "bf16", "f64", "i1", "i8", "si64", "ui32", ""];
        assert_eq!(
            types.map(super::type_name).join(" "),
            "FLOAT FLOAT16 DT_BF16 DOUBLE BOOL INT8 INT64 UINT32 "
        );
    }
}
