//! Tables and paragraphs that fit a terminal.

use crate::inert;

/// A name is shortened this far before any column goes, and to the second only after all have gone.
const NAME_WIDTHS: [usize; 2] = [28, 8];
const GAP: &str = "  ";

/// The number of characters that a line may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width(pub usize);

impl Width {
    /// For text that is not going to a terminal.
    pub const ANY: Self = Self(usize::MAX);

    /// As [`table`](crate::table). To make room, it shortens the widest texts, and then leaves out
    /// the `optional` columns in that order. Numbers are never shortened.
    pub fn table(
        self,
        rows: &[impl AsRef<[String]>],
        numeric: &[usize],
        optional: &[usize],
    ) -> String {
        let rows = Vec::from_iter(
            rows.iter()
                .map(|row| Vec::from_iter(row.as_ref().iter().map(|it| inert(it)))),
        );
        let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
        let whole = Vec::from_iter(
            (0..rows.first().map_or(0, Vec::len)).filter_map(|it| Some((it, widest(it)?))),
        );
        let mut columns = Vec::new();
        for dropped in 0..=optional.len() {
            columns = Vec::from_iter(
                whole
                    .iter()
                    .copied()
                    .filter(|it| !optional[..dropped].contains(&it.0)),
            );
            if self.narrow(
                &mut columns,
                numeric,
                NAME_WIDTHS[usize::from(dropped == optional.len())],
            ) {
                break;
            }
        }
        let line = |row: &Vec<String>| {
            let cells = columns.iter().map(|&(column, width)| {
                let text = cut(&row[column], width);
                // A format's own padding panics beyond 65,535 characters.
                let padding = " ".repeat(width - text.chars().count());
                if numeric.contains(&column) {
                    padding + &text
                } else {
                    text + &padding
                }
            });
            Vec::from_iter(cells).join(GAP).trim_end().to_owned() + "\n"
        };
        rows.iter().map(line).collect()
    }

    /// Lowers a common limit on the columns of text, but not below `least`. `true` if they then fit.
    fn narrow(self, columns: &mut [(usize, usize)], numeric: &[usize], least: usize) -> bool {
        let within = |limit: usize, (column, width): (usize, usize)| {
            if numeric.contains(&column) {
                width
            } else {
                width.min(limit)
            }
        };
        let fits = |limit| {
            let used = columns
                .iter()
                .map(|&it| within(limit, it))
                .filter(|&it| it > 0);
            used.map(|it| it + GAP.len()).sum::<usize>() <= self.0.saturating_add(GAP.len())
        };
        let widest = columns
            .iter()
            .map(|it| it.1)
            .max()
            .unwrap_or(0)
            .min(self.0)
            .max(least);
        let limit = (least..=widest).rev().find(|&it| fits(it));
        columns
            .iter_mut()
            .for_each(|it| it.1 = within(limit.unwrap_or(least), *it));
        limit.is_some()
    }

    /// Breaks `text`, made [`inert`], into lines that all start where `lead` ends.
    pub fn paragraph(self, lead: &str, text: &str) -> String {
        let indent = format!("\n{}", " ".repeat(lead.len()));
        let text = inert(text);
        // A number keeps the word after it, which is usually its unit.
        let words = Vec::from_iter(text.split(' '));
        let words = Vec::from_iter(
            words
                .chunk_by(|word, _| word.parse::<f64>().is_ok())
                .map(|it| it.join(" ")),
        );
        let lines = Self(self.0.saturating_sub(lead.len())).lines(words.iter().map(String::as_str));
        format!("{lead}{}\n", lines.join(&indent))
    }

    /// Joins words into lines, and never breaks one.
    pub fn lines<'a>(self, words: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut lines = Vec::<(String, usize)>::new();
        for word in words {
            let length = word.chars().count();
            match lines.last_mut() {
                Some((line, used)) if *used + length < self.0 => {
                    line.extend([" ", word]);
                    *used += length + 1;
                }
                _ => lines.push((word.into(), length)),
            }
        }
        lines.into_iter().map(|it| it.0).collect()
    }
}

/// A benchmark's name without Google Benchmark's suffixes, or a kernel's from its number on, since
/// all of a function's kernels share what is before.
pub fn short_name(name: &str) -> String {
    let name = ["/process_time", "/real_time", "_dispatch_tensor_store"]
        .iter()
        .fold(name.to_owned(), |name, it| name.replace(it, ""));
    match name.split_once("_dispatch_") {
        Some((function, rest))
            if !function.starts_with("BM_")
                && rest.starts_with(char::is_numeric)
                && rest.contains('_') =>
        {
            rest.into()
        }
        _ => name,
    }
}

/// Shortens `text` to `width` characters. Of a path it keeps the end and the number of its block,
/// since paths differ there, and of any other name mostly the start.
pub fn cut(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.into();
    }
    let kept = width.saturating_sub(1);
    let tail = |count: usize| String::from_iter(text.chars().skip(length - count));
    let numbered = text.split('/').find(|it| it.contains(char::is_numeric));
    let (head, most) = match numbered {
        _ if !text.contains('/') => (text, kept * 2 / 3),
        Some(block) if !tail(kept).contains(block) => (block, kept / 3),
        _ => ("", 0),
    };
    let head = String::from_iter(head.chars().take(most));
    format!("{head}…{}", tail(kept - head.chars().count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_way_first_then_optional_columns_and_numbers_never() {
        let name = "a_kernel_whose_name_has_forty_characters";
        let rows =
            [["Name", "Calls", "Time"], [name, "12", "1.25 ms"]].map(|it| it.map(String::from));
        let last = |width| {
            Width(width)
                .table(&rows, &[1, 2], &[1])
                .lines()
                .last()
                .unwrap()
                .to_owned()
        };
        assert_eq!(last(usize::MAX), format!("{name}     12  1.25 ms"));
        assert_eq!(last(44), "a_kernel_whose_nam…haracters     12  1.25 ms");
        assert_eq!(last(43), "a_kernel_whose_name_ha…_characters  1.25 ms");
        assert_eq!(last(1), "a_ke…ers  1.25 ms");
        assert_eq!(
            Width(12).paragraph("1. ", "one two 3 ms"),
            "1. one two\n   3 ms\n"
        );
    }

    #[test]
    fn a_short_name_keeps_the_number_and_the_summary() {
        let long = "torch_jit$async_dispatch_6_softmax_4x8xf32_dispatch_tensor_store";
        assert_eq!(short_name(long), "6_softmax_4x8xf32");
        assert_eq!(short_name("main_dispatch_3"), "main_dispatch_3");
    }
}
