struct Params { count: u32, gains: vec2f, mix: mat2x2f }

override WG: u32;
override NEGATE: bool = true;
const BIAS = 0;

@group(0) @binding(0) var<storage> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(WG)
fn affine(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.count {
        let gains = params.mix * params.gains;
        let value = src[id.x] * gains.x * gains.y + f32(BIAS);
        dst[id.x] = select(value, -value, NEGATE);
    }
}

@group(0) @binding(3) var<storage, read_write> sum: atomic<u32>;
@group(0) @binding(4) var<uniform> amount: u32;

@compute @workgroup_size(1)
fn tally() {
    atomicAdd(&sum, amount);
}
