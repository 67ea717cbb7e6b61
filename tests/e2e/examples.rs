//! Every example in `docs/examples` against a reference computed here, at awkward sizes.

use std::fs;

use crate::support::*;

/// Values from 0 up to 1 that repeat only after a long while.
fn data(count: usize, seed: usize) -> Vec<f32> {
    (0..count)
        .map(|index| ((index * 7919 + seed * 104_729) % 1021) as f32 / 1021.0)
        .collect()
}

/// Benchmarks an example, so that the result is that of a later call, and returns its raw words.
fn result_words(name: &str, flags: &[&str], inputs: &[(&str, &[f32])]) -> Vec<[u8; 4]> {
    let folder = tempfile::tempdir().unwrap();
    let mut run = benchmark(example(name))
        .with_vulkan()
        .current_dir(&folder)
        .args(flags);
    for (index, (shape, values)) in inputs.iter().enumerate() {
        let bytes: Vec<u8> = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        fs::write(folder.path().join(format!("{index}.bin")), bytes).unwrap();
        run = run.arg(format!("--input={shape}xf32=@{index}.bin"));
    }
    let run = run.arg("--output=@result.bin").run();
    assert!(!has_warning(&run), "{run}");
    fs::read(folder.path().join("result.bin"))
        .unwrap()
        .as_chunks()
        .0
        .to_vec()
}

#[track_caller]
fn assert_result(name: &str, flags: &[&str], inputs: &[(&str, &[f32])], expected: &[f32]) {
    let actual = result_words(name, flags, inputs);
    assert_eq!(actual.len(), expected.len());
    for (index, (word, expected)) in actual.into_iter().zip(expected).enumerate() {
        let actual = f32::from_le_bytes(word);
        let close = (actual - expected).abs() <= 1e-4 * expected.abs().max(1.0);
        assert!(
            close,
            "{name} {flags:?}: element {index} is {actual}, not {expected}"
        );
    }
}

/// The `rows` x `columns` matrix of the sums of `term(row, column, k)`.
fn sums(
    rows: usize,
    columns: usize,
    depth: usize,
    term: impl Fn(usize, usize, usize) -> f32,
) -> Vec<f32> {
    let element = |index| {
        (0..depth)
            .map(|k| term(index / columns, index % columns, k))
            .sum()
    };
    (0..rows * columns).map(element).collect()
}

#[test]
fn add() {
    let (a, b) = (data(1000, 1), data(1000, 2));
    let expected: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a + b).collect();
    let inputs = [("1000", &a[..]), ("1000", &b), ("1000", &[0.0; 1000])];
    assert_result("add.wgsl", &["--workgroups=16"], &inputs, &expected);
}

#[test]
fn matmul() {
    let (m, n, k) = (37, 53, 29);
    let (a, b) = (data(m * k, 1), data(k * n, 2));
    let expected = sums(m, n, k, |row, column, i| a[row * k + i] * b[i * n + column]);
    let larger_tiles = [
        "--override=ROWS=4",
        "--override=COLS=2",
        "--override=TILE_K=16",
    ];
    for tiles in [&[][..], &larger_tiles, &["--shader_checks=off"]] {
        let flags = [&["--dim=m=37", "--dim=n=53", "--dim=k=29"], tiles].concat();
        assert_result(
            "matmul.toml",
            &flags,
            &[("37x29", &a), ("29x53", &b)],
            &expected,
        );
    }
}

#[test]
fn reduce() {
    let x = data(100_003, 1);
    let expected = [x.iter().copied().map(f64::from).sum::<f64>() as f32];
    let other_launch = [
        "--override=first_pass.GROUPS=8",
        "--override=first_pass.UNROLL=4",
        "--override=first_pass.CONTIGUOUS=true",
    ];
    for launch in [&[][..], &other_launch] {
        let flags = [&["--dim=n=100003"], launch].concat();
        assert_result("reduce.toml", &flags, &[("100003", &x)], &expected);
    }
}

#[test]
fn histogram() {
    let x = data(50_001, 1);
    let mut expected = [0u32; 16];
    x.iter()
        .for_each(|value| expected[(value * 16.0) as usize] += 1);
    let counts = result_words(
        "histogram.toml",
        &["--dim=n=50001", "--dim=bins=16"],
        &[("50001", &x)],
    );
    assert_eq!(counts, expected.map(u32::to_le_bytes));
}

#[test]
fn stencil() {
    let (width, height) = (21, 13);
    let start = data(width * height, 1);
    let mut grid = start.clone();
    for trips in 1..=4 {
        let heat = |x: usize, y: usize| grid[y.min(height - 1) * width + x.min(width - 1)];
        let diffused = |index| {
            let (x, y): (usize, usize) = (index % width, index / width);
            let around = heat(x + 1, y)
                + heat(x.saturating_sub(1), y)
                + heat(x, y + 1)
                + heat(x, y.saturating_sub(1));
            heat(x, y) + 0.2 * (around - 4.0 * heat(x, y))
        };
        grid = (0..width * height).map(diffused).collect();
        let flags = [
            "--dim=width=21",
            "--dim=height=13",
            &format!("--dim=trips={trips}"),
        ];
        assert_result("stencil.toml", &flags, &[("13x21", &start)], &grid);
    }
}

#[test]
fn attention() {
    let (tokens, depth) = (45, 20);
    let [q, k, v] = [1, 2, 3].map(|seed| data(tokens * depth, seed));
    let scores = sums(tokens, tokens, depth, |row, column, i| {
        q[row * depth + i] * k[column * depth + i]
    });
    let mut weights: Vec<f32> = scores
        .iter()
        .map(|score| (score / (depth as f32).sqrt()).exp())
        .collect();
    for row in weights.chunks_mut(tokens) {
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|weight| *weight /= total);
    }
    let expected = sums(tokens, depth, tokens, |row, column, i| {
        weights[row * tokens + i] * v[i * depth + column]
    });
    let inputs = [("45x20", &q[..]), ("45x20", &k), ("45x20", &v)];
    assert_result(
        "attention.toml",
        &["--dim=tokens=45", "--dim=depth=20"],
        &inputs,
        &expected,
    );
}
