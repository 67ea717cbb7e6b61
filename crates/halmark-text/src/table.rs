//! Rows of text laid out in columns.

use crate::{Width, inert};

/// Lays out `rows` for a terminal, with every cell [`inert`]. The columns whose indices are in
/// `numeric` are aligned to the right.
pub fn table<const N: usize>(rows: &[[String; N]], numeric: &[usize]) -> String {
    Width::ANY.table(rows, numeric, &[])
}

/// As [`table`], in GitHub's Markdown. The first row is the header, and cells are Markdown already.
pub fn markdown_table<const N: usize>(rows: &[[String; N]], numeric: &[usize]) -> String {
    let mut rows = padded(rows, numeric);
    if let Some(header) = rows.first() {
        let rule = std::array::from_fn(|column| {
            let dashes = "-".repeat(header[column].chars().count().saturating_sub(1));
            dashes + if numeric.contains(&column) { ":" } else { "-" }
        });
        rows.insert(1, rule);
    }
    let line = |row: &[String; N]| format!("| {} |\n", row.join(" | "));
    rows.iter().map(line).collect()
}

fn padded<const N: usize>(rows: &[[String; N]], numeric: &[usize]) -> Vec<[String; N]> {
    let mut rows = Vec::from_iter(
        rows.iter()
            .map(|row| row.each_ref().map(|cell| inert(cell))),
    );
    for column in 0..N {
        let length = |row: &[String; N]| row[column].chars().count();
        let width = rows.iter().map(length).max().unwrap_or(0);
        for row in &mut rows {
            // A format's own padding panics beyond 65,535 characters.
            let padding = " ".repeat(width - length(row));
            let end = row[column].len();
            row[column].insert_str(if numeric.contains(&column) { 0 } else { end }, &padding);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_fit_what_is_shown() {
        let rows = [["Name", "Count", "Note"], ["é\n", "7", ""]].map(|row| row.map(String::from));
        assert_eq!(table(&rows, &[1]), "Name  Count  Note\né\\n       7\n");
        assert_eq!(
            markdown_table(&rows, &[1]),
            "| Name | Count | Note |\n| ---- | ----: | ---- |\n| é\\n  |     7 |      |\n"
        );
    }
}
