// Each of GROUPS workgroups sums its share of `values` into one element of `sums`.

override WG: u32 = 64;
override GROUPS: u32 = 1;
// Whether an invocation reads neighbouring elements, or neighbouring invocations do.
override CONTIGUOUS: bool = false;
const UNROLL: u32 = 1;

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;

var<workgroup> partial: array<f32, WG>;

@compute @workgroup_size(WG)
fn sum(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let count = arrayLength(&values);
    let block = WG * UNROLL;
    var total = 0.0;
    for (var start = group.x * block; start < count; start += GROUPS * block) {
        for (var step = 0u; step < UNROLL; step++) {
            let index = start + select(step * WG + lane, lane * UNROLL + step, CONTIGUOUS);
            if index < count {
                total += values[index];
            }
        }
    }

    // WG is a power of two.
    partial[lane] = total;
    for (var half = WG / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            partial[lane] += partial[lane + half];
        }
    }
    if lane == 0 {
        sums[group.x] = partial[0];
    }
}
