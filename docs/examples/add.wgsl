// A bare shader needs no manifest:
//   halmark --module=add.wgsl --workgroups=256 --input=16384xf32=1 --input=16384xf32=2 --input=16384xf32

override WG: u32 = 64;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> sum: array<f32>;

@compute @workgroup_size(WG)
fn add(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sum) {
        sum[id.x] = a[id.x] + b[id.x];
    }
}
