// Replaces a range of bytes in `merged`, from `source` or from a pattern, and keeps the others.

struct Job {
    source_offset: u32,
    merged_offset: u32,
    length: u32,
    is_fill: u32,
    pattern_low: u32,
    pattern_high: u32,
}

var<immediate> job: Job;
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> merged: array<u32>;

fn new_byte(index: u32) -> u32 {
    if job.is_fill != 0u {
        let word = select(job.pattern_low, job.pattern_high, index % 8u >= 4u);
        return extractBits(word, index % 4u * 8u, 8u);
    }
    let at = job.source_offset + index;
    return extractBits(source[at / 4u], at % 4u * 8u, 8u);
}

@compute @workgroup_size(64)
fn splice(@builtin(global_invocation_id) id: vec3u) {
    let end = job.merged_offset + job.length;
    if id.x * 4u >= end {
        return;
    }
    var word = merged[id.x];
    for (var lane = 0u; lane < 4u; lane++) {
        let at = id.x * 4u + lane;
        if at >= job.merged_offset && at < end {
            word = insertBits(word, new_byte(at - job.merged_offset), lane * 8u, 8u);
        }
    }
    merged[id.x] = word;
}
