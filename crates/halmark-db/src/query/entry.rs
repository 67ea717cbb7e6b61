//! A row of an operator file, as a query gives it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::columns::{self, EP_SIZE, KERNEL_ID, KERNEL_LAUNCH, KERNEL_NAME};
use crate::escape::unguard_formula;
use crate::sheet::{Row, Sheet};
use crate::signature::{unquote, whole_number};
use crate::{Kernel, Operands, Result, marks};

/// A row of an operator file. Times are in microseconds, and absent unless they are above 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The operator of the file, which for a matmul may not be the one that was asked for.
    pub operator: String,
    /// The file.
    pub file: PathBuf,
    /// The line in the file, from 1.
    pub line: u64,
    /// The workload, without the quotes that a profiler puts around shapes.
    pub operands: Operands,
    /// The kernel, if the row was recorded from a program.
    pub kernel: Option<Kernel>,
    /// The `EP Size`.
    pub ep_size: Option<u32>,
    /// The time alone.
    pub isolated_us: Option<f64>,
    /// The mean time inside a model.
    pub in_model_mean_us: Option<f64>,
    /// The median time inside a model.
    pub in_model_median_us: Option<f64>,
    /// The standard deviation that goes with the mean, which may be 0.
    pub in_model_std_us: Option<f64>,
    /// Whether the time alone came from samples that other work on the machine disturbed.
    pub isolated_disturbed: bool,
    /// The same for the times inside a model.
    pub in_model_disturbed: bool,
    /// The time that a simulator uses: alone, else the mean inside a model, else `Duration(us)`.
    pub latency_us: Option<f64>,
    /// The text of each other cell that is not empty, by its column's name.
    pub other_cells: BTreeMap<String, String>,
}

impl Entry {
    /// False for the totals, units and remarks that people add to a table.
    pub(super) fn describes_workload(&self) -> bool {
        let [_, _, described @ ..] = self.operands.cells();
        self.kernel.is_some() || described.iter().any(|cell| !cell.is_empty())
    }
}

/// Where a file keeps the parts of an [`Entry`].
pub(super) struct EntryColumns {
    operands: [Option<usize>; 8],
    kernel: [Option<usize>; 3],
    ep_size: Option<usize>,
    isolated: Option<usize>,
    in_model: [Option<usize>; 3],
    disturbed: Option<usize>,
    duration: Option<usize>,
    others: Vec<(usize, String)>,
}

impl EntryColumns {
    pub(super) fn of(sheet: &Sheet) -> Self {
        let mut others = Vec::from_iter(sheet.header().iter().cloned().enumerate());
        let mut take = |name: &str| {
            let place = others.iter().position(|(_, other)| other == name)?;
            Some(others.remove(place).0)
        };
        let in_model = [
            columns::IN_MODEL_MEAN,
            columns::IN_MODEL_MEDIAN,
            columns::IN_MODEL_STD,
        ];
        Self {
            operands: columns::OPERANDS.map(&mut take),
            kernel: [KERNEL_ID, KERNEL_NAME, KERNEL_LAUNCH].map(&mut take),
            ep_size: take(EP_SIZE),
            isolated: take(columns::ISOLATED).or_else(|| take(columns::LEGACY_ISOLATED)),
            in_model: in_model.map(&mut take),
            disturbed: take(columns::DISTURBED),
            duration: sheet.column(columns::DURATION),
            others,
        }
    }

    pub(super) fn entry(&self, operator: &str, file: &Path, row: &Row<'_>) -> Result<Entry> {
        let text = |column: Option<usize>| unguard_formula(column.map_or("", |it| row.cell(it)));
        let number = |column: Option<usize>| column.map_or(Ok(None), |it| row.number(it));
        let time = |column| number(column).map(|us| us.filter(|&us| us > 0.0));
        let [id, name, launch] = self.kernel.map(|column| text(column).trim().to_owned());
        let [mean, median, std] = self.in_model;
        let (isolated_us, in_model_mean_us) = (time(self.isolated)?, time(mean)?);
        let marks = marks::parse(text(self.disturbed));

        let mut other_cells = BTreeMap::new();
        for (column, name) in &self.others {
            let cell = row.plain(*column)?;
            if !cell.trim().is_empty() {
                other_cells.insert(name.clone(), unguard_formula(&cell).to_owned());
            }
        }
        Ok(Entry {
            operator: operator.to_owned(),
            file: file.to_owned(),
            line: row.line(),
            operands: Operands::from_cells(self.operands.map(|column| unquote(text(column)))),
            kernel: (!id.is_empty() || !name.is_empty()).then_some(Kernel { id, name, launch }),
            ep_size: whole_number(text(self.ep_size)).parse().ok(),
            isolated_us,
            in_model_mean_us,
            in_model_median_us: time(median)?,
            in_model_std_us: number(std)?.filter(|&us| us >= 0.0 && in_model_mean_us.is_some()),
            isolated_disturbed: marks[0] && isolated_us.is_some(),
            in_model_disturbed: marks[1] && in_model_mean_us.is_some(),
            latency_us: isolated_us.or(in_model_mean_us).or(time(self.duration)?),
            other_cells,
        })
    }
}
