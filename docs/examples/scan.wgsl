// An inclusive prefix sum in three passes, which must agree on PART.

override PART: u32;

@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
@group(0) @binding(2) var<storage, read_write> y: array<u32>;

@compute @workgroup_size(32)
fn add_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&totals) { return; }
    var sum = 0u;
    for (var i = id.x * PART; i < min((id.x + 1) * PART, arrayLength(&x)); i++) { sum += x[i]; }
    totals[id.x] = sum;
}

@compute @workgroup_size(1)
fn scan_totals() {
    var sum = 0u;
    for (var i = 0u; i < arrayLength(&totals); i++) {
        let own = totals[i];
        totals[i] = sum;
        sum += own;
    }
}

@compute @workgroup_size(32)
fn scan_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&totals) { return; }
    var sum = totals[id.x];
    for (var i = id.x * PART; i < min((id.x + 1) * PART, arrayLength(&x)); i++) {
        sum += x[i];
        y[i] = sum;
    }
}
