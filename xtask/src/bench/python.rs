//! What a call from Python costs over the same from a shell.

use halmark_tests::{Invocation, iree, workspace};

use super::ratios::{Spread, at_most, judge};
use super::{Case, case};

/// It prints the difference of each pair, in milliseconds.
const PAIRS: &str = "
import halmark, subprocess, timeit
flags = ['--module=builtin:demo.vmfb', '--benchmark_min_time=1x', '--benchmark_format=json']
shell = lambda: subprocess.run(['halmark', *flags], check=True, capture_output=True)
python = lambda: halmark.benchmark('builtin:demo.vmfb', benchmark_min_time='1x')
print([1e3 * (timeit.timeit(python, number=1) - timeit.timeit(shell, number=1)) for _ in range(21)])";

pub(super) fn cases() -> Vec<Case> {
    vec![case("python/overhead", |bench| {
        let run = Invocation::new(iree::install()?.python())
            .args(["-B", "-c", PAIRS])
            .env(
                "PYTHONPATH",
                workspace::root().join("crates/halmark/python"),
            )
            .env("PATH", bench.binary.with_file_name(""))
            .try_success()?;
        judge(
            "more, in ms",
            Spread::of(serde_json::from_str::<Vec<f64>>(&run.stdout)?),
            at_most(50.0),
        );
        Ok(())
    })]
}
