//! `cargo xtask bench`: the project's speed goals, each a ratio of two times.
//!
//! The two sides run in pairs, and take turns to go first, so that a machine whose speed drifts
//! slows both alike.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Invocation, Target, fixture};

/// Odd, so that the median is a ratio that was measured.
const PAIRS: usize = 11;

/// The time of `numerator` divided by the time of `denominator` should reach `at_least`.
struct Case {
    name: &'static str,
    fixture: &'static str,
    /// The flags that both sides take.
    flags: &'static [&'static str],
    numerator: Side,
    denominator: Side,
    at_least: f64,
}

struct Side {
    label: &'static str,
    flags: &'static [&'static str],
}

const CASES: &[Case] = &[Case {
    name: "matmul-512-scaling",
    fixture: "matmul_512",
    flags: &[
        "--function=main",
        "--device=local-task",
        "--input=512x512xf32=0.5",
        "--input=512x512xf32=0.25",
    ],
    numerator: Side {
        label: "1 worker",
        flags: &["--task_topology_group_count=1"],
    },
    denominator: Side {
        label: "2 workers",
        flags: &["--task_topology_group_count=2"],
    },
    at_least: 1.6,
}];

pub(crate) fn run(filter: &str) -> Result<()> {
    let cases: Vec<_> = (CASES.iter())
        .filter(|case| case.name.contains(filter))
        .collect();
    let names: Vec<_> = CASES.iter().map(|case| case.name).collect();
    ensure!(
        !cases.is_empty(),
        "no case's name contains {filter:?}; the cases are {}",
        names.join(", ")
    );
    let halmark = workspace::halmark_binary(Profile::Release)?;
    println!("Measuring {}, {PAIRS} pairs a case", halmark.display());
    cases.iter().try_for_each(|case| case.measure(&halmark))
}

impl Case {
    fn measure(&self, halmark: &Path) -> Result<()> {
        let module = fixture(self.fixture)
            .target(Target::HostCpu)
            .try_compile()?;
        let sides = [&self.numerator, &self.denominator];
        let mut pairs = [[0.0; 2]; PAIRS];
        for (index, pair) in pairs.iter_mut().enumerate() {
            for side in [index % 2, 1 - index % 2] {
                let benchmark = Invocation::new(halmark).module(&module).args(self.flags);
                pair[side] = milliseconds_per_call(benchmark.args(sides[side].flags))?;
            }
        }

        println!("{}", self.name);
        for (index, side) in sides.iter().enumerate() {
            let [low, median, high] = spread(pairs.map(|pair| pair[index]));
            println!(
                "  {:<10} {median:.3} ms ({low:.3} to {high:.3})",
                side.label
            );
        }
        let [low, median, high] = spread(pairs.map(|[first, second]| first / second));
        let goal = self.at_least;
        let verdict = if median >= goal { "met" } else { "MISSED" };
        println!(
            "  ratio      {median:.2} ({low:.2} to {high:.2}); goal at least {goal}: {verdict}"
        );
        Ok(())
    }
}

fn milliseconds_per_call(benchmark: Invocation) -> Result<f64> {
    let finished = benchmark
        .args([
            "--benchmark_min_warmup_time=0.1",
            "--benchmark_min_time=0.3s",
        ])
        .args(["--benchmark_format=json", "--time_unit=ms"])
        .try_success()?;
    let row = finished.row("BM_main/process_time/real_time");
    (row["real_time"].as_f64())
        .filter(|&time| time > 0.0 && row["time_unit"] == "ms")
        .with_context(|| format!("the report gives no time in milliseconds\n{finished}"))
}

/// The least, the median and the greatest value.
fn spread(mut values: [f64; PAIRS]) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [values[0], values[PAIRS / 2], values[PAIRS - 1]]
}
