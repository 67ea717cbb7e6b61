//! The texts of `--print_statistics` and `--print_device_statistics`, in IREE's layout.

use halmark_hal::{Device, TimingMethod};
use halmark_profile::{FunctionProfile, Profile};
use halmark_text::inert;

pub(super) fn of_memory(devices: &[Device]) -> impl Iterator<Item = String> {
    Device::distinct(devices).into_iter().map(|device| {
        let memory = device.memory_statistics();
        let line = |heap: &str, [peak, allocated, freed]: [u64; 3]| {
            let live = allocated - freed;
            format!(
                "{heap:>12}: {peak:12}B peak / {allocated:12}B allocated / {freed:12}B freed / {live:12}B live"
            )
        };
        format!(
            "Device: {}\n[[ iree_hal_allocator_t memory statistics ]]\n{}\n{}\n",
            device.info().name,
            // Every buffer is the device's own; IREE's readers expect both lines.
            line("HOST_LOCAL", [0; 3]),
            line(
                "DEVICE_LOCAL",
                [
                    memory.peak_bytes,
                    memory.allocated_bytes,
                    memory.freed_bytes
                ]
            ),
        )
    })
}

pub(super) fn of_dispatches(profile: &Profile) -> String {
    let (on_host, on_gpu): (Vec<_>, Vec<_>) = profile
        .functions()
        .into_iter()
        .partition(|function| function.method() == TimingMethod::HostClock);
    let total = |functions: &[&FunctionProfile]| {
        duration(functions.iter().filter_map(|it| it.total_ns()).sum())
    };
    let mut text = format!(
        "\nIREE HAL device statistics:\n  aggregate_rows={}\n  dispatch_function_total={}\n  \
         host_execution_function_total={}",
        on_host.len() + on_gpu.len(),
        total(&on_gpu),
        total(&on_host),
    );
    for (label, functions) in [("dispatch", on_gpu), ("host_execute", on_host)] {
        for function in functions {
            let calls = function.calls();
            text += &format!("\n  {label} {}  count={calls}", inert(function.name()));
            if let Some((total, busy)) = function.total_ns().zip(function.total_busy_ns()) {
                let [total, mean, busy] = [total, total / calls as f64, busy].map(duration);
                text += &format!(" total={total} avg={mean} tile_sum={busy}");
            }
        }
    }
    text
}

/// Scripts read this as they read IREE's, which has three decimals.
fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "us")];
    match units.into_iter().find(|(size, _)| nanoseconds >= *size) {
        Some((size, unit)) => format!("{:.3} {unit}", nanoseconds / size),
        None => format!("{:.0} ns", nanoseconds.abs()),
    }
}
