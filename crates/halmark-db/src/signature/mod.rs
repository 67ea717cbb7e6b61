//! When two rows describe the same workload.

#[cfg(test)]
mod tests;

/// The operators whose files take each other's times, in order of preference.
pub(crate) const MATMULS: [&str; 3] = ["MatMulV2", "MatMulV3", "MatMulCommon"];
/// The one operator whose signature includes `EP Size`.
pub(crate) const EXPERT_PARALLEL: &str = "DispatchFFNCombine";
pub(crate) const INDEX: &str = "Index";
/// Operators whose inputs after the first are parameters, which profiles list unevenly.
const WITH_PARAMETERS: [&str; 4] = ["Slice", "SliceAiCore", "Transpose", "TransposeAiCore"];

/// The cells that a signature is made from. A column that a file lacks is an empty cell.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyCells<'a> {
    pub(crate) input_shapes: &'a str,
    pub(crate) input_types: &'a str,
    pub(crate) input_formats: &'a str,
    pub(crate) output_shapes: &'a str,
    pub(crate) output_types: &'a str,
    pub(crate) ep_size: &'a str,
    pub(crate) kernel_id: &'a str,
}

/// What rows of one workload share. Each list has `;` between its operands, and one letter case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) input_shapes: Box<str>,
    pub(crate) input_types: Box<str>,
    pub(crate) input_formats: Box<str>,
    pub(crate) output_shapes: Box<str>,
    pub(crate) output_types: Box<str>,
    pub(crate) ep_size: Box<str>,
    pub(crate) kernel_id: Box<str>,
    /// Tells an operator on scalars, whose lists end up empty too, from a row of totals or units.
    has_operands: bool,
}

impl Signature {
    pub(crate) fn new(operator: &str, cells: KeyCells<'_>) -> Self {
        let mut inputs = shapes(cells.input_shapes);
        let mut types = slots(cells.input_types);
        let mut formats = slots(cells.input_formats);
        let outputs = shapes(cells.output_shapes);
        let has_operands = !(inputs.is_empty() && types.is_empty() && outputs.is_empty());
        let output = outputs.first().and_then(|shape| sizes(shape));

        if WITH_PARAMETERS.contains(&operator) {
            inputs.truncate(1);
            formats.fill("ND");
        } else if operator == INDEX
            && !inputs.is_empty()
            && let Some(output) = output
        {
            inputs.truncate(1);
            inputs.push(output[0].to_string());
            types = first_and_last(&types);
            formats = first_and_last(&formats);
        } else if MATMULS.contains(&operator)
            && let Some(&[m, n]) = output.as_deref()
            && let [left, right, ..] = &mut inputs[..]
            && let Some(k) = reduced_size(left, right, m, n)
        {
            // Further inputs stay, because a bias changes the time.
            *left = format!("{m},{k}");
            *right = format!("{n},{k}");
        }

        let has_ep_size = operator == EXPERT_PARALLEL;
        Self {
            input_shapes: join(&inputs),
            input_types: join_where_shaped(&types, &inputs),
            input_formats: join_where_shaped(&formats, &inputs),
            output_shapes: join(&outputs),
            output_types: join_where_shaped(&slots(cells.output_types), &outputs),
            ep_size: whole_number(if has_ep_size { cells.ep_size } else { "" }).into(),
            kernel_id: cells.kernel_id.trim().to_ascii_lowercase().into(),
            has_operands,
        }
    }
}

/// A row's name in messages.
pub(crate) fn label(input_shapes: &str, output_shapes: &str, kernel: &str) -> String {
    let [inputs, outputs] =
        [input_shapes, output_shapes].map(|cell| if cell.is_empty() { "N/A" } else { cell });
    match kernel {
        "" => format!("{inputs} -> {outputs}"),
        _ if input_shapes.is_empty() && output_shapes.is_empty() => kernel.into(),
        _ => format!("{inputs} -> {outputs} ({kernel})"),
    }
}

/// A cell without the spaces and quotes around it.
pub(crate) fn unquote(cell: &str) -> &str {
    cell.trim_matches(|c: char| c == '"' || c.is_whitespace())
}

/// Whether a cell says that it has no value.
pub(crate) fn is_placeholder(cell: &str) -> bool {
    ["N/A", "#N/A", "NA", "NULL", "None", "NaN"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether shapes hold a word, or types or formats only numbers. A spreadsheet pads a row that lost a
/// cell, which leaves the later ones in the wrong columns. `cells` are from `Input Shapes` on.
pub(crate) fn is_shifted(cells: &[&str]) -> bool {
    cells.iter().enumerate().any(|(index, cell)| {
        let has_word = cell.bytes().any(|it| it.is_ascii_alphabetic());
        match index % 3 {
            0 => {
                has_word
                    && (slots(cell).iter())
                        .any(|it| it.contains(char::is_alphabetic) && !is_placeholder(it))
            }
            // One format among several may be a number, as profilers write those that they do not know.
            _ => !has_word && cell.bytes().any(|it| it.is_ascii_digit()),
        }
    })
}

/// A cell's entry for each operand.
pub(crate) fn slots(cell: &str) -> Vec<&str> {
    match unquote(cell) {
        "" => Vec::new(),
        list => list.split(';').map(unquote).collect(),
    }
}

/// A cell's shapes, each as its sizes with `,` between them.
pub(crate) fn shapes(cell: &str) -> Vec<String> {
    slots(cell).into_iter().map(shape).collect()
}

fn shape(slot: &str) -> String {
    let mut shape = String::with_capacity(slot.len());
    if is_placeholder(slot) {
        return shape;
    }
    let inside = |open, close| slot.strip_prefix(open)?.strip_suffix(close);
    let list = inside('(', ')').or(inside('[', ']')).unwrap_or(slot);
    let sizes = list.split(|c: char| c == ',' || c.is_whitespace());
    for size in sizes.filter(|size| !size.is_empty()) {
        if !shape.is_empty() {
            shape.push(',');
        }
        shape.push_str(size);
    }
    shape
}

/// The sizes of a shape, if it has any and all are integers.
pub(crate) fn sizes(shape: &str) -> Option<Vec<i64>> {
    shape.split(',').map(|size| size.parse().ok()).collect()
}

/// The K of a product of two matrices that is `m` by `n`, however they are transposed.
fn reduced_size(left: &str, right: &str, m: i64, n: i64) -> Option<i64> {
    let left: [i64; 2] = sizes(left)?.try_into().ok()?;
    let right: [i64; 2] = sizes(right)?.try_into().ok()?;
    let [rows, columns] = left;
    if rows == m && (right == [n, columns] || right == [columns, n]) {
        return Some(columns);
    }
    let mut common = Vec::from_iter(left.into_iter().filter(|size| right.contains(size)));
    common.dedup();
    let others = Vec::from_iter(common.iter().filter(|&&size| size != m && size != n));
    match (&others[..], &common[..]) {
        (&[&k], _) | (_, &[k]) => Some(k),
        _ => None,
    }
}

fn first_and_last<'a>(slots: &[&'a str]) -> Vec<&'a str> {
    let ends = slots.first().into_iter().chain(slots.last());
    ends.copied().collect()
}

/// Shapes as a signature lists them.
pub(crate) fn join(shapes: &[String]) -> Box<str> {
    shapes.join(";").trim_end_matches(';').into()
}

/// An operand without a shape is absent, whatever its type or format says.
fn join_where_shaped(slots: &[&str], shapes: &[String]) -> Box<str> {
    let pairs = slots.iter().zip(shapes);
    let kept = pairs.map(|(&slot, shape)| if shape.is_empty() { "" } else { slot });
    Vec::from_iter(kept)
        .join(";")
        .trim_end_matches(';')
        .to_ascii_uppercase()
        .into()
}

/// Undoes the `16.0` that a data frame makes of `16` in a column with gaps.
pub(crate) fn whole_number(cell: &str) -> &str {
    let cell = cell.trim();
    match cell.split_once(['.', ',']) {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => cell,
    }
}
