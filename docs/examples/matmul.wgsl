// c = a * b, where a is M x K and b is K x N, or N x K if TRANSPOSE_B.
// A workgroup stages tiles of a and b in workgroup memory, and each invocation sums ROWS x COLS results.

override M: u32;
override N: u32;
override K: u32;
override TRANSPOSE_B: bool = false;

override WG_X: u32 = 8;
override WG_Y: u32 = 8;
override TILE_K: u32 = 8;
// Constants, because an override cannot size a private array.
const ROWS: u32 = 1;
const COLS: u32 = 1;

override TILE_M: u32 = WG_Y * ROWS;
override TILE_N: u32 = WG_X * COLS;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

var<workgroup> a_tile: array<f32, TILE_M * TILE_K>;
var<workgroup> b_tile: array<f32, TILE_K * TILE_N>;

fn a_at(row: u32, k: u32) -> f32 {
    if row >= M || k >= K {
        return 0.0;
    }
    return a[row * K + k];
}

fn b_at(k: u32, column: u32) -> f32 {
    if k >= K || column >= N {
        return 0.0;
    }
    return b[select(k * N + column, column * K + k, TRANSPOSE_B)];
}

@compute @workgroup_size(WG_X, WG_Y)
fn matmul(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let first_row = group.y * TILE_M;
    let first_column = group.x * TILE_N;
    var sums: array<array<f32, COLS>, ROWS>;

    for (var first_k = 0u; first_k < K; first_k += TILE_K) {
        for (var i = lane; i < TILE_M * TILE_K; i += WG_X * WG_Y) {
            a_tile[i] = a_at(first_row + i / TILE_K, first_k + i % TILE_K);
        }
        for (var i = lane; i < TILE_K * TILE_N; i += WG_X * WG_Y) {
            b_tile[i] = b_at(first_k + i / TILE_N, first_column + i % TILE_N);
        }
        workgroupBarrier();
        for (var k = 0u; k < TILE_K; k++) {
            for (var r = 0u; r < ROWS; r++) {
                let left = a_tile[(r * WG_Y + local.y) * TILE_K + k];
                for (var s = 0u; s < COLS; s++) {
                    sums[r][s] += left * b_tile[k * TILE_N + s * WG_X + local.x];
                }
            }
        }
        workgroupBarrier();
    }

    for (var r = 0u; r < ROWS; r++) {
        for (var s = 0u; s < COLS; s++) {
            let row = first_row + r * WG_Y + local.y;
            let column = first_column + s * WG_X + local.x;
            if row < M && column < N {
                c[row * N + column] = sums[r][s];
            }
        }
    }
}
