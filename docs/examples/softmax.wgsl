// The softmax of each row divided by the square root of DEPTH, with a workgroup for each row.

override WG: u32 = 32;
override WIDTH: u32;
override DEPTH: f32;

@group(0) @binding(0) var<storage, read> scores: array<f32>;
@group(0) @binding(1) var<storage, read_write> weights: array<f32>;

var<workgroup> lanes: array<f32, WG>;

// The largest, or else the sum, of one value from each invocation. WG is a power of two.
fn combine(lane: u32, value: f32, largest: bool) -> f32 {
    lanes[lane] = value;
    for (var half = WG / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            let other = lanes[lane + half];
            lanes[lane] = select(lanes[lane] + other, max(lanes[lane], other), largest);
        }
    }
    return workgroupUniformLoad(&lanes[0]);
}

@compute @workgroup_size(WG)
fn softmax(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = group.x * WIDTH;
    let scale = inverseSqrt(DEPTH);

    var own_peak = scores[row];
    for (var i = lane; i < WIDTH; i += WG) {
        own_peak = max(own_peak, scores[row + i]);
    }
    let peak = combine(lane, own_peak, true);

    var own_sum = 0.0;
    for (var i = lane; i < WIDTH; i += WG) {
        own_sum += exp((scores[row + i] - peak) * scale);
    }
    let sum = combine(lane, own_sum, false);

    for (var i = lane; i < WIDTH; i += WG) {
        weights[row + i] = exp((scores[row + i] - peak) * scale) / sum;
    }
}
