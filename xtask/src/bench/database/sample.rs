//! A made-up profile with the columns of a real one, and a database that it updates.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

const ROWS_PER_WORKLOAD: usize = 20;
/// A prime, so that stepping by it visits every workload in turn, far from its neighbours.
const STRIDE: usize = 7919;

/// Each operator, with its input and output shapes in terms of two sizes.
const OPERATORS: [(&str, &str, &str); 10] = [
    ("Add", "M,N;M,N", "M,N"),
    ("AddRmsNormBias", "M,N;M,N;N", "M,N;M,1"),
    ("GatherV2", "32000,N;M;1", "M,N"),
    ("Index", "32000,N;M", "M,N"),
    ("MatMulV2", "M,N;N,640", "M,640"),
    ("MatMulV3", "M,N;2560,N", "M,2560"),
    ("Slice", "2,M,N;3;3", "1,M,N"),
    ("SoftmaxV2", "M,N", "M,N"),
    ("TensorMove", "M,N", "M,N"),
    ("Transpose", "M,N;2", "N,M"),
];

const OPERANDS: &str = "Input Shapes,Input Data Types,Input Formats,Output Shapes,\
    Output Data Types,Output Formats";
const COUNTERS: &str = "aicore_time(us),aic_total_cycles,aic_mac_time(us),aic_mac_ratio,\
    aic_scalar_time(us),aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte2_time(us),\
    aic_mte2_ratio,aic_fixpipe_time(us),aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),\
    aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,\
    aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte3_time(us),aiv_mte3_ratio,aiv_icache_miss_rate,\
    cube_utilization(%)";

pub(super) struct Sample {
    folder: TempDir,
    workloads: usize,
}

impl Sample {
    pub(super) fn new(rows: usize) -> Result<Self> {
        let sample = Self {
            folder: TempDir::new()?,
            workloads: rows / ROWS_PER_WORKLOAD,
        };
        let mut file = BufWriter::new(File::create(sample.profile())?);
        writeln!(
            file,
            "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,\
             Task Start Time(us),Task Duration(us),Task Wait Time(us),Block Dim,Mix Block Dim,\
             HF32 Eligible,{OPERANDS},Context ID,{COUNTERS}"
        )?;
        let workloads = Vec::from_iter((0..sample.workloads).map(Workload::new));
        for row in 0..rows {
            let workload = &workloads[row * STRIDE % workloads.len()];
            let Workload { operator, core, .. } = workload;
            let us = workload.us * (1.0 + noise(row) / 5.0);
            let start = 1_790_000_000_000_000 + row * 90;
            write!(
                file,
                "0,4294967295,{},2,aclnn{operator}_{operator}AiCore_{operator},{operator},dynamic,\
                 {core},{start}.250\t,{us:.3},{:.3},40,0,NO,{},N/A",
                row % 65536,
                noise(row + rows) * 9.0,
                workload.operands
            )?;
            for counter in workload.counters(us, row) {
                match counter {
                    0.0 => write!(file, ",0.0")?,
                    _ => write!(file, ",{}", (counter * 1e3).round() / 1e3)?,
                }
            }
            writeln!(file)?;
        }
        // Writing back in the background would disturb the first measurements.
        file.into_inner()?.sync_all()?;
        Ok(sample)
    }

    pub(super) fn profile(&self) -> PathBuf {
        self.folder.path().join("op_summary_1.csv")
    }

    /// Nine workloads in ten have a row, with no time, an in-model time or both.
    pub(super) fn write_database(&self, folder: &Path) -> Result<()> {
        for (first, (operator, ..)) in OPERATORS.into_iter().enumerate() {
            let mut file = BufWriter::new(File::create(folder.join(format!("{operator}.csv")))?);
            write!(
                file,
                "OP State,Accelerator Core,{OPERANDS},Average Duration(us),\
                 Profiling Average Duration(us),Profiling Median Duration(us),\
                 Profiling Std Duration(us)"
            )?;
            for counter in COUNTERS.split(',') {
                write!(file, ",MicroBench {counter},Profiling Average {counter}")?;
            }
            let numbers = (first..self.workloads).step_by(OPERATORS.len());
            for (row, number) in numbers.enumerate().filter(|(row, _)| row % 10 > 0) {
                let workload = Workload::new(number);
                let cell = |times_needed: usize, value: f64| match row % 3 >= times_needed {
                    true => format!(",{value:.6}"),
                    false => ",".to_owned(),
                };
                let us = workload.us * (0.85 + noise(number) / 2.0);
                let mut cells = cell(2, workload.us) + &cell(1, us) + &cell(1, us) + &cell(1, 0.4);
                for counter in workload.counters(us, number) {
                    cells += &(cell(2, counter) + &cell(1, counter));
                }
                write!(
                    file,
                    "\r\ndynamic,{},{}{cells}",
                    workload.core, workload.operands
                )?;
            }
            write!(file, "\r\n")?;
            file.into_inner()?.sync_all()?;
        }
        Ok(())
    }
}

struct Workload {
    operator: &'static str,
    core: &'static str,
    /// The six cells of shapes, types and formats.
    operands: String,
    us: f64,
}

impl Workload {
    fn new(number: usize) -> Self {
        let (operator, inputs, outputs) = OPERATORS[number % OPERATORS.len()];
        let row = number / OPERATORS.len();
        let (m, n) = (row / 5 + 1, 384 << (row % 5));
        let cells = |shapes: &str| {
            let each = |cell| vec![cell; shapes.split(';').count()].join(";");
            let shapes = shapes.replace('M', &m.to_string());
            let shapes = shapes.replace('N', &n.to_string());
            format!(r#""""{shapes}""",{},{}"#, each("DT_BF16"), each("ND"))
        };
        Self {
            operator,
            core: match operator.starts_with("MatMul") {
                true => "AI_CORE",
                false => "AI_VECTOR_CORE",
            },
            operands: format!("{},{}", cells(inputs), cells(outputs)),
            us: 3.0 + (m * n) as f64 / 5e4,
        }
    }

    /// The counters of the kind of core that does not run the workload are 0.
    fn counters(&self, us: f64, seed: usize) -> impl Iterator<Item = f64> {
        let is_vector = self.core == "AI_VECTOR_CORE";
        COUNTERS
            .split(',')
            .zip(seed * 25..)
            .map(move |(name, seed)| match name {
                _ if name.starts_with("aiv") != is_vector => 0.0,
                _ if name.ends_with("cycles") => (us * 7e4).round(),
                _ if name.ends_with("(us)") => us * noise(seed),
                _ => noise(seed),
            })
    }
}

/// Numbers spread evenly over 0 to 1, the same in every run.
fn noise(seed: usize) -> f64 {
    (seed as f64 * std::f64::consts::SQRT_2).fract()
}
