//! A recorded database as measurements, for another to take in.

use crate::origin_file::OriginFile;
use crate::{Database, Entry, Error, InModelTime, Measurement, Origin, Query, Result};

impl Database {
    /// The device that it was recorded on, and each row. `None` if it has no rows at all.
    pub fn recorded(&self) -> Result<Option<(Origin, Vec<Measurement>)>> {
        let operators = self.operators()?;
        if operators.is_empty() {
            return Ok(None);
        }
        let origin = OriginFile::read(&self.view()?)?.and_then(OriginFile::recorded);
        let origin = origin.ok_or_else(|| {
            Error::in_file(
                self.path(),
                "it was not made by `halmark db record`, so its device is unknown",
            )
        })?;
        let mut measurements = Vec::new();
        for operator in operators {
            let rows = self.query(&Query::new(&operator))?.matches;
            measurements.extend(rows.into_iter().map(measurement));
        }
        Ok(Some((origin, measurements)))
    }
}

fn measurement(row: Entry) -> Measurement {
    Measurement {
        kernel: row.kernel,
        isolated_us: row.isolated_us,
        in_model: row.in_model_mean_us.map(|mean_us| InModelTime {
            mean_us,
            median_us: row.in_model_median_us.unwrap_or(mean_us),
            std_us: row.in_model_std_us.unwrap_or_default(),
        }),
        isolated_disturbed: row.isolated_disturbed,
        in_model_disturbed: row.in_model_disturbed,
        ..Measurement::new(row.operator, row.operands)
    }
}
