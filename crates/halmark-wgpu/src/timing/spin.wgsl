// Arithmetic that takes time in proportion to its trips and workgroups.

struct Job {
    trips: u32,
}

var<immediate> job: Job;
@group(0) @binding(0) var<storage, read_write> result: u32;

@compute @workgroup_size(64)
fn spin(@builtin(global_invocation_id) id: vec3u) {
    var state = id.x + 1u;
    for (var trip = 0u; trip < job.trips; trip++) {
        state = (state ^ (state >> 15u)) * 747796405u + trip;
    }
    // Hardly ever true, but the compiler cannot know, and so keeps the loop.
    if state == 0u {
        result = id.x;
    }
}
