//! Finds rows by operator and shapes.

mod entry;
mod pattern;
#[cfg(test)]
mod tests;

use halmark_text::quoted;

use crate::sheet::{self, Opened};
use crate::signature::MATMULS;
use crate::{Database, Error, ErrorKind, Result, operator_name};
pub use entry::Entry;
use entry::EntryColumns;
use pattern::{Distance, Pattern};

const NEAREST: usize = 5;

/// The rows to look for. A part that is left out matches anything.
///
/// Lists have `;` between their operands. A shape is `64,16` or `64x16`, with or without brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The operator.
    pub operator: String,
    /// The inputs' shapes.
    pub input_shapes: Option<String>,
    /// The inputs' types, in any case.
    pub input_types: Option<String>,
    /// The inputs' formats, in any case.
    pub input_formats: Option<String>,
    /// The outputs' shapes.
    pub output_shapes: Option<String>,
    /// The outputs' types, in any case.
    pub output_types: Option<String>,
    /// The `EP Size`, which only tells rows of `DispatchFFNCombine` apart.
    pub ep_size: Option<u32>,
    /// A recorded kernel's id or name.
    pub kernel: Option<String>,
}

impl Query {
    /// A query for every row of an operator.
    pub fn new(operator: impl Into<String>) -> Self {
        Self {
            operator: operator.into(),
            input_shapes: None,
            input_types: None,
            input_formats: None,
            output_shapes: None,
            output_types: None,
            ep_size: None,
            kernel: None,
        }
    }
}

/// What a [`Query`] finds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The operator that the query's name stands for.
    pub operator: String,
    /// The rows that match, those of the operator's own file first.
    pub matches: Vec<Entry>,
    /// If none does, a few of the nearest: by operand count and ranks, then sizes, then types.
    pub nearest: Vec<Entry>,
    /// The rows that were left out, each with the reason.
    pub warnings: Vec<String>,
}

impl Database {
    /// Finds rows under the signature rules that an update matches them by.
    ///
    /// A matmul's shapes are looked up in `MatMulV2`, `MatMulV3` and `MatMulCommon` alike. Without
    /// output shapes, they match in every way that they can be multiplied.
    ///
    /// # Errors
    /// If a shape is not a list of sizes, the operator has no file, or its file cannot be read.
    pub fn query(&self, query: &Query) -> Result<Answer> {
        let view = self.view()?;
        let mut files = view.operator_files(&[])?;
        // A kernel's own name may end in `_run`.
        let is_exact = files.iter().any(|file| file.operator == query.operator);
        let operator = if is_exact {
            &query.operator
        } else {
            operator_name(&query.operator)
        };
        let pattern = Pattern::new(operator, query)?;
        if files.iter().all(|file| file.operator != operator) {
            // An update that names an operator finds its file in a subfolder too.
            files.extend(view.operator_files(&[operator])?);
        }
        let mut names = vec![operator];
        let has_own_file = files.iter().any(|file| file.operator == operator);
        if MATMULS.contains(&operator) && (pattern.has_shapes() || !has_own_file) {
            names.extend(MATMULS.into_iter().filter(|&alias| alias != operator));
        }

        let (mut matches, mut warnings) = (Vec::new(), Vec::new());
        let mut nearest: Vec<(Distance, Entry)> = Vec::new();
        let mut is_known = false;
        let file_of = |name| files.iter().find(|file| file.operator == name);
        for file in names.into_iter().filter_map(file_of) {
            let Opened::Table(mut sheet) = sheet::open(view.source(&file.path))? else {
                continue;
            };
            is_known = true;
            let columns = EntryColumns::of(&sheet);
            while let Some(row) = sheet.next_row()? {
                let entry = columns.entry(&file.operator, &file.path, &row)?;
                if !entry.describes_workload() {
                    continue;
                }
                let it = &entry.operands;
                if entry.kernel.is_none()
                    && crate::signature::is_shifted(&[
                        &it.input_shapes,
                        &it.input_types,
                        &it.input_formats,
                        &it.output_shapes,
                        &it.output_types,
                    ])
                {
                    warnings.push(halmark_text::inert(&format!("{}, line {} has cells of the wrong kind, as if it had lost one; mend or delete it", file.path.display(), row.line())));
                    continue;
                }
                match pattern.distance(&entry) {
                    None => matches.push(entry),
                    Some(distance) => {
                        let place = nearest.partition_point(|(nearer, _)| *nearer <= distance);
                        nearest.insert(place, (distance, entry));
                        nearest.truncate(NEAREST);
                    }
                }
            }
        }
        if !is_known {
            let others = Vec::from_iter(files.iter().map(|file| file.operator.as_str()));
            return Err(self.no_table(operator, others));
        }
        nearest.retain(|_| matches.is_empty());
        let nearest = nearest.into_iter().map(|(_, entry)| entry).collect();
        Ok(Answer {
            operator: operator.to_owned(),
            matches,
            nearest,
            warnings,
        })
    }

    fn no_table(&self, operator: &str, mut names: Vec<&str>) -> Error {
        let wanted = operator.to_lowercase();
        let advice = if names.contains(&operator) {
            "its file has no `Input Shapes` column".to_owned()
        } else if names.is_empty() {
            "name the folder that holds the operators' CSV files".to_owned()
        } else {
            names.sort_by_cached_key(|name| {
                let name = name.to_lowercase();
                (
                    !name.contains(&wanted),
                    strsim::osa_distance(&wanted, &name),
                )
            });
            let nearest = Vec::from_iter(names.into_iter().take(NEAREST).map(quoted));
            format!("the nearest names are {}", nearest.join(", "))
        };
        let (folder, operator) = (self.path().display(), quoted(operator));
        let message = format!("{folder} has no table for the operator {operator}; {advice}");
        Error::new(ErrorKind::UnknownOperator, message)
    }
}
