// Moves particles. The host program defines WG_SIZE, and may define BOUNCE.

struct Particle { position: vec3f, bounces: u32, velocity: vec3f }
struct Step { count: u32, dt: f32 }

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage> before: array<Particle>;
@group(0) @binding(2) var<storage, read_write> after: array<Particle>;

@compute @workgroup_size(WG_SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= step.count { return; }
    var particle = before[id.x];
    particle.position += particle.velocity * step.dt;
#ifdef BOUNCE
    if particle.position.y > 1 {
        particle.velocity.y *= -1;
        particle.bounces += 1;
    }
#endif
    after[id.x] = particle;
}
