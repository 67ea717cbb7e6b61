// One step of heat diffusion on a grid with insulated edges.

override WG_X: u32 = 8;
override WG_Y: u32 = 8;

struct Grid {
    size: vec2i,
    rate: f32,
}

@group(0) @binding(0) var<storage, read> before: array<f32>;
@group(0) @binding(1) var<storage, read_write> after: array<f32>;
@group(0) @binding(2) var<uniform> grid: Grid;

fn heat(cell: vec2i) -> f32 {
    let inside = clamp(cell, vec2i(0), grid.size - 1);
    return before[inside.y * grid.size.x + inside.x];
}

@compute @workgroup_size(WG_X, WG_Y)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if any(cell >= grid.size) {
        return;
    }
    let around = heat(cell + vec2i(1, 0)) + heat(cell - vec2i(1, 0))
        + heat(cell + vec2i(0, 1)) + heat(cell - vec2i(0, 1));
    after[cell.y * grid.size.x + cell.x] = heat(cell) + grid.rate * (around - 4.0 * heat(cell));
}
