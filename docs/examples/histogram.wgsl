// Counts the values in each of BINS equal parts of a range, first per workgroup and then in all.

override WG: u32 = 64;
override BINS: u32;
override ITEMS: u32 = 16;

struct Range {
    low: f32,
    high: f32,
}

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> range: Range;

var<workgroup> own_counts: array<atomic<u32>, BINS>;

@compute @workgroup_size(WG)
fn histogram(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((group.x + 1) * WG * ITEMS, arrayLength(&values));
    for (var index = group.x * WG * ITEMS + lane; index < end; index += WG) {
        let position = (values[index] - range.low) / (range.high - range.low);
        // Values outside the range go into the outer bins.
        let bin = u32(clamp(position * f32(BINS), 0.0, f32(BINS - 1)));
        atomicAdd(&own_counts[bin], 1u);
    }
    workgroupBarrier();
    for (var bin = lane; bin < BINS; bin += WG) {
        atomicAdd(&counts[bin], atomicLoad(&own_counts[bin]));
    }
}
