//! Benchmarks `model.vmfb` on automatic inputs, and prints a row for each dispatch function.

#[allow(unsafe_code, clippy::print_stdout)]
fn main() -> halmark_job::Result<()> {
    // SAFETY: We compiled this module ourselves, and nothing changes its file.
    let engine = unsafe { halmark_job::Engine::trusting() };
    let result = engine.benchmark(&halmark_job::BenchmarkJob::of("model.vmfb"))?;
    for row in result.rows {
        println!("{}: {} ns", row.name, row.real_time_ns);
    }
    Ok(())
}
