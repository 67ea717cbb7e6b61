//! `cargo xtask record-timings`: the time of every valid candidate of two examples, on which
//! `cargo xtask bench search` replays searches.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Invocation, vulkan};

const ROUNDS: usize = 2;
const CALLS: usize = 8;

/// A kernel of a manifest in `docs/examples`.
pub(crate) struct Example {
    pub(crate) name: &'static str,
    kernel: &'static str,
    /// Sizes at which a call takes a few milliseconds on a software driver.
    dims: &'static [&'static str],
    axes: &'static [&'static str],
}

/// The search is developed on the first. The second is held out to judge it.
pub(crate) const EXAMPLES: [Example; 2] = [
    Example {
        name: "matmul",
        kernel: "matmul",
        dims: &["m=64", "n=64", "k=64"],
        axes: &["WG_X", "WG_Y", "TILE_K", "ROWS", "COLS"],
    },
    Example {
        name: "reduce",
        kernel: "first_pass",
        dims: &["n=65536"],
        axes: &["WG", "GROUPS", "UNROLL", "CONTIGUOUS"],
    },
];

pub(crate) fn record() -> Result<()> {
    let binary = workspace::halmark_binary(Profile::Release)?;
    for example in &EXAMPLES {
        fs::write(example.recording(), example.record(&binary)?)?;
        println!("Wrote {}", example.recording().display());
    }
    Ok(())
}

impl Example {
    pub(crate) fn recording(&self) -> PathBuf {
        workspace::root().join(format!("xtask/recordings/{}.csv", self.name))
    }

    fn manifest(&self) -> PathBuf {
        workspace::root().join(format!("docs/examples/{}.toml", self.name))
    }

    fn record(&self, binary: &Path) -> Result<String> {
        let candidates = self.candidates()?;
        // A scrambled order keeps a busy spell from passing for the effect of an axis.
        let mut order = Vec::from_iter(0..candidates.len());
        order.sort_by_key(|&index| (index as u32).wrapping_mul(0x9e37_79b9));
        let mut times = vec![f64::INFINITY; candidates.len()];
        let mut driver = String::new();
        for round in 1..=ROUNDS {
            println!("{}: round {round} of {ROUNDS}", self.name);
            for &index in &order {
                if let Some((time, on)) = self.measure(binary, &candidates[index])? {
                    times[index] = times[index].min(time);
                    driver = on;
                }
            }
        }

        let mut text = format!(
            "# Kernel {} of docs/examples/{}.toml at {}.\n\
             # The least of {CALLS} calls in each of {ROUNDS} processes, with LP_NUM_THREADS=1.\n\
             # Driver: {driver}, on {}.\n\
             # `cargo xtask record-timings` records it anew.\n\
             {},microseconds\n",
            self.kernel,
            self.name,
            self.dims.join(" "),
            std::env::consts::ARCH,
            self.axes.join(","),
        );
        for (values, time) in candidates.iter().zip(times) {
            if time.is_finite() {
                text += &format!("{},{time:.1}\n", values.join(","));
            }
        }
        Ok(text)
    }

    /// Every combination of the manifest's `tune` values.
    fn candidates(&self) -> Result<Vec<Vec<String>>> {
        let manifest: serde_json::Value = toml::from_str(&fs::read_to_string(self.manifest())?)?;
        let mut candidates = vec![Vec::new()];
        for axis in self.axes {
            let values = (manifest["kernels"][self.kernel]["tune"][axis].as_array())
                .with_context(|| format!("{} does not tune {axis}", self.kernel))?;
            candidates = (candidates.iter())
                .flat_map(|start| {
                    (values.iter()).map(move |value| [&start[..], &[value.to_string()]].concat())
                })
                .collect();
        }
        Ok(candidates)
    }

    /// The fastest call and the driver's name, or `None` if the manifest forbids the values.
    fn measure(&self, binary: &Path, values: &[String]) -> Result<Option<(f64, String)>> {
        let kernel = self.kernel;
        let overrides = (self.axes.iter().zip(values))
            .map(|(axis, value)| format!("--override={kernel}.{axis}={value}"));
        let run = Invocation::new(binary)
            .module(self.manifest())
            .envs(vulkan::environment()?)
            // One thread of lavapipe suffers less from other work than several do.
            .env("LP_NUM_THREADS", "1")
            .args(self.dims.iter().map(|dim| format!("--dim={dim}")))
            .args(overrides)
            .args(["--input=auto", "--dispatch_statistics"])
            .arg(format!("--benchmark_min_time={CALLS}x"))
            .args(["--benchmark_format=json", "--time_unit=us"])
            .try_success();
        let report = match run {
            Err(error) if format!("{error:#}").contains("the restriction `") => return Ok(None),
            run => run?,
        };
        let is_kernel = |name: &str| name.rsplit('/').next() == Some(kernel);
        let time = (report.rows().iter())
            .find(|row| row["name"].as_str().is_some_and(is_kernel))
            .and_then(|row| row["min_call_time"].as_f64());
        let json = report.json();
        let driver = json["context"]["halmark"]["devices"][0]["driver"].as_str();
        (time.zip(driver.map(String::from)).map(Some))
            .with_context(|| format!("the report gives no time or no driver\n{report}"))
    }
}
