// Draws one layer of a depth texture from a buffer. Each three vertices are a triangle that covers
// the layer of their number.

override WIDTH: u32;
override HEIGHT: u32;

@group(0) @binding(0) var<storage> depths: array<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) layer: u32,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let place = select(vec2f(-1), vec2f(3), vec2(index % 3) == vec2u(1, 2));
    return Corner(vec4f(place, 0, 1), index / 3);
}

@fragment
fn fill(pixel: Corner) -> @builtin(frag_depth) f32 {
    let place = vec2u(pixel.position.xy);
    return depths[(pixel.layer * HEIGHT + place.y) * WIDTH + place.x];
}
