// The kernels of demo.toml. Each invocation writes one pixel of a square image.

override SIDE: u32;

@group(0) @binding(0) var<storage, read> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;

// The pixel at an offset from `at`, or the nearest one on the border.
fn load(at: vec2u, dx: i32, dy: i32) -> f32 {
    let place = vec2u(clamp(vec2i(at) + vec2i(dx, dy), vec2i(0), vec2i(i32(SIDE) - 1)));
    return src[place.y * SIDE + place.x];
}

fn store(at: vec2u, value: f32) {
    if all(at < vec2u(SIDE)) {
        dst[at.y * SIDE + at.x] = value;
    }
}

// Rings around the centre.
@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    store(id.xy, sin(0.2 * distance(vec2f(id.xy), vec2f(f32(SIDE) / 2))));
}

// The mean of 5x5 pixels.
@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    var sum = 0.0;
    for (var dy = -2; dy <= 2; dy++) {
        for (var dx = -2; dx <= 2; dx++) {
            sum += load(id.xy, dx, dy);
        }
    }
    store(id.xy, sum / 25);
}

// The length of the gradient.
@compute @workgroup_size(8, 8)
fn find_edges(@builtin(global_invocation_id) id: vec3u) {
    let across = load(id.xy, 1, 0) - load(id.xy, -1, 0);
    let down = load(id.xy, 0, 1) - load(id.xy, 0, -1);
    store(id.xy, length(vec2f(across, down)));
}
