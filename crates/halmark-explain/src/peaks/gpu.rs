//! One measurement of a device that runs WGSL.

use super::{Level, Peaks, Step};
use halmark_hal::{
    Buffer, CommandRecorder, Device, DeviceKind, Dispatch, Executable, ExecutableSource, Result,
    Submission, Workgroups,
};
use halmark_profile::Session;
use std::time::Instant;

pub(super) const FORMAT: &str = "wgsl";
/// The threads of a workgroup, which is the most that every device has.
const THREADS: u64 = 128;
/// A power of two that every device has room for along one axis.
const MOST_WORKGROUPS: u64 = 1 << 15;
/// A dispatch grows until it takes this long, which a coarse clock can time and no watchdog minds.
/// In that time it also goes through its whole buffer, or through more than any cache holds.
const ENOUGH_NS: f64 = 4e6;
/// No API tells the sizes of a GPU's caches. So the data grows by steps, up to four times the largest.
const FOOTPRINTS: [u64; 6] = [1 << 19, 1 << 21, 1 << 23, 1 << 25, 1 << 27, 1 << 29];
/// Smaller data must move this much faster than larger to count as being in a cache.
const CACHE_GAIN: f64 = 1.25;

/// Each type, with the feature and the directive that it needs.
const ELEMENTS: [(&str, Option<&str>, &str); 4] = [
    ("f32", None, ""),
    ("f16", Some("shader-f16"), "enable f16;"),
    ("f64", Some("shader-f64"), "enable wgpu_f64;"),
    ("i32", None, ""),
];
const TRIPS: u64 = 128;
const STEPS_PER_TRIP: u64 = 16;
/// A step multiplies and adds three vectors of four.
const OPERATIONS_PER_WORKGROUP: u64 = THREADS * TRIPS * STEPS_PER_TRIP * 3 * 4 * 2;
/// The vectors that a thread moves. A GPU needs many to be timed on the most workgroups. An emulated
/// one runs a few threads to their end at a time, whose long strides no prefetcher would follow.
const VECTORS_ON_GPU: u64 = 64;
const VECTORS_ON_CPU: u64 = 4;

/// Twelve chains in each thread. Squares cannot be folded as a linear step can, no two chains start
/// alike, and the store that keeps them all alive depends on data that the compiler cannot see.
fn arithmetic_shader(element: &str, enable: &str) -> String {
    let steps = "a = a * a + k; b = b * b + k; c = c * c + k;\n".repeat(STEPS_PER_TRIP as usize);
    format!(
        "{enable}
        @group(0) @binding(0) var<storage, read_write> data: array<vec4u>;
        @compute @workgroup_size({THREADS})
        fn arithmetic(@builtin(global_invocation_id) id: vec3u) {{
            let seed = vec4<{element}>(data[id.x % {THREADS}]);
            let k = seed - vec4<{element}>(1);
            var a = vec4<{element}>(data[id.x % {THREADS} + {THREADS}]);
            var b = a * seed;
            var c = a + seed;
            for (var trip = 0; trip < {TRIPS}; trip++) {{ {steps} }}
            if any(a + b + c == vec4<{element}>(7)) {{ data[0].x = id.x; }}
        }}"
    )
}

/// Neighbouring threads take neighbouring vectors, and wrap around a buffer whose size is a power of two.
fn stream_shader(writes: bool, vectors: u64) -> String {
    let step = match writes {
        true => "data[at] = data[at] + at;",
        false => "sum ^= data[at];",
    };
    let unrolled = format!("{step} at += {THREADS};\n").repeat(4);
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<vec4u>;
        @compute @workgroup_size({THREADS})
        fn stream(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {{
            let first = group.x * {THREADS} * {vectors};
            var at = (first & (arrayLength(&data) - 1)) + lane;
            var sum = vec4u();
            for (var trip = 0; trip < {vectors} / 4; trip++) {{ {unrolled} }}
            if all(sum == vec4u(1, 2, 3, 4)) {{ data[0].x = lane; }}
        }}"
    )
}

/// The kernels and buffers, which are made once for all measurements.
pub(super) struct Rig<'a> {
    device: &'a Device,
    arithmetic: Vec<(&'static str, Executable)>,
    zeros: Buffer,
    /// The streaming kernels, each with the bytes that a workgroup moves. The one that writes runs
    /// first, since a GPU may compress a buffer of zeros and so read it too fast.
    streams: [(Executable, u64); 2],
    data: Buffer,
}

impl<'a> Rig<'a> {
    pub(super) fn new(device: &'a Device) -> Result<Self> {
        let load =
            |text: String| device.load_executable(&ExecutableSource::new(FORMAT, text.as_bytes()));
        let info = device.info();
        let mut arithmetic = Vec::new();
        for (element, feature, enable) in ELEMENTS {
            if feature.is_none_or(|name| info.features.iter().any(|it| it == name)) {
                match load(arithmetic_shader(element, enable)) {
                    Ok(kernel) => arithmetic.push((element, kernel)),
                    Err(error) if element == "f32" => return Err(error),
                    // A driver that refuses a rarer type still has peaks for the others.
                    Err(_) => {}
                }
            }
        }
        let limit = (info.limits.iter())
            .filter(|(name, _)| {
                ["max_buffer_size", "max_storage_buffer_binding_size"].contains(&&**name)
            })
            .fold(u64::MAX, |least, (_, bytes)| least.min(*bytes));
        let sizes = FOOTPRINTS.into_iter().filter(|&bytes| bytes <= limit);
        let largest = sizes.rev().find_map(|bytes| device.allocate(bytes).ok());
        let vectors = match info.kind {
            DeviceKind::Gpu => VECTORS_ON_GPU,
            _ => VECTORS_ON_CPU,
        };
        let read_bytes = THREADS * vectors * 16;
        Ok(Self {
            device,
            arithmetic,
            zeros: device.allocate(2 * THREADS * 16)?,
            streams: [
                (load(stream_shader(true, vectors))?, 2 * read_bytes),
                (load(stream_shader(false, vectors))?, read_bytes),
            ],
            data: largest.map_or_else(|| device.allocate(FOOTPRINTS[0]), Ok)?,
        })
    }

    /// It has a level for each size of data, of which [`find_caches`] keeps those that differ.
    pub(super) fn measure(&self, step: Step<'_>) -> Result<Peaks> {
        let mut peaks = Peaks::default();
        for (element, kernel) in &self.arithmetic {
            step(element)?;
            let rate =
                best_rate(|groups| self.time(kernel, &self.zeros, self.zeros.size(), groups))?;
            peaks.raise(
                element,
                rate * OPERATIONS_PER_WORKGROUP as f64,
                "WGSL multiply-add",
            );
        }
        // A kernel may widen `f16` to `f32`, so its peak is at least that of `f32`.
        if let Some(half) = peaks.arithmetic.get("f16") {
            let best = half.max(peaks.arithmetic["f32"]);
            peaks.arithmetic.insert("f16".into(), best);
        }
        for bytes in FOOTPRINTS.into_iter().filter(|&it| it <= self.data.size()) {
            step("bandwidth")?;
            // This rate is the limit for all data up to the next size that is measured.
            let capacity_bytes = (bytes < self.data.size()).then_some(4 * bytes);
            let mut level = Level {
                name: capacity_bytes
                    .map_or("memory".into(), |it| format!("cache to {} MiB", it >> 20)),
                capacity_bytes,
                bytes_per_second: 0.0,
            };
            for (kernel, moved) in &self.streams {
                let rate = best_rate(|groups| self.time(kernel, &self.data, bytes, groups))?;
                let rate = rate * *moved as f64;
                level.bytes_per_second = level.bytes_per_second.max(rate);
            }
            peaks.levels.push(level);
        }
        Ok(peaks)
    }

    /// The nanoseconds of one dispatch. Without a good sample it is the host's time, which is longer.
    fn time(&self, kernel: &Executable, buffer: &Buffer, bytes: u64, groups: u64) -> Result<f64> {
        let groups = Workgroups::Count([groups as u32, 1, 1]);
        let bindings = vec![buffer.range(0, bytes)?.into()];
        let mut recorder = CommandRecorder::new();
        recorder.dispatch(Dispatch::new(kernel.clone(), 0, groups, vec![], bindings)?)?;
        let commands = self.device.create_command_buffer(recorder)?;
        let cause = |error: halmark_profile::Error| error.device_error().clone();
        let session = Session::start(std::slice::from_ref(self.device)).map_err(cause)?;
        let start = Instant::now();
        self.device.submit(Submission::new(&commands))?;
        let timed = session.finish().map_err(cause)?.total_ns();
        Ok(if timed > 0.0 {
            timed
        } else {
            start.elapsed().as_nanos() as f64
        })
    }
}

/// Workgroups per second, in dispatches that grow from one workgroup until they are long enough.
fn best_rate(mut time: impl FnMut(u64) -> Result<f64>) -> Result<f64> {
    let mut groups = 1;
    loop {
        let mut least = time(groups)?;
        let is_enough = |time| time >= ENOUGH_NS || groups == MOST_WORKGROUPS;
        // A first use or a stall can make a small dispatch look long.
        if is_enough(least) {
            least = least.min(time(groups)?).min(time(groups)?);
        }
        if is_enough(least) {
            return Ok(groups as f64 / least * 1e9);
        }
        // Far from the goal, larger steps save round trips.
        groups = MOST_WORKGROUPS.min(groups * if 16.0 * least < ENOUGH_NS { 8 } else { 2 });
    }
}

/// Merges each level into the next unless it is clearly faster.
pub(super) fn find_caches(levels: &mut Vec<Level>) {
    levels.reverse();
    let mut outer = levels.first().map_or(0.0, |it| it.bytes_per_second);
    levels.dedup_by(|inner, kept| {
        let is_alike = inner.bytes_per_second < CACHE_GAIN * outer;
        match is_alike {
            true => kept.bytes_per_second = kept.bytes_per_second.max(inner.bytes_per_second),
            false => outer = inner.bytes_per_second,
        }
        is_alike
    });
    levels.reverse();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_grows_from_small_and_never_nears_a_watchdog() {
        for group_ns in [10.0, 1e3, 1e6] {
            let mut is_first = true;
            let rate = best_rate(|groups| {
                let time = groups as f64 * group_ns;
                assert!(time <= 2.0 * ENOUGH_NS && groups <= MOST_WORKGROUPS);
                Ok(time
                    + if std::mem::take(&mut is_first) {
                        1e9
                    } else {
                        0.0
                    })
            });
            assert!((rate.unwrap() * group_ns / 1e9 - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn sizes_of_about_one_speed_are_one_level() {
        let level = |(size, bytes_per_second): (usize, f64)| Level {
            name: size.to_string(),
            capacity_bytes: None,
            bytes_per_second,
        };
        let mut levels = Vec::from_iter(
            [90.0, 100.0, 95.0, 22.0, 20.0]
                .into_iter()
                .enumerate()
                .map(level),
        );
        find_caches(&mut levels);
        assert_eq!(levels, [(2, 100.0), (4, 22.0)].map(level));
    }
}
