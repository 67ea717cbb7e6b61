// Scales an image to the size of another.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var scaled: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn resize(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(scaled);
    if any(id.xy >= size) { return; }
    textureStore(scaled, id.xy, textureSampleLevel(image, blend, (vec2f(id.xy) + 0.5) / vec2f(size), 0));
}
