//! The microkernels of data tiling: packing matrices into tiles, multiplying those, and unpacking.

use crate::matrix::{Matrix, sizes as read_sizes};
use crate::{Outcome, Rows};
use halmark_vm::Call;

/// The low byte of the flags names the types.
const TYPES: i32 = 0xff;
const ACCUMULATE: i32 = 0x100;
const TRANSPOSE_INNER: i32 = 0x100;
const TRANSPOSE_OUTER: i32 = 0x200;
/// The rows of a tile of either input, and of the result.
const SIDE: usize = 8;
/// The columns of an input's tile. It must equal the value in IREE's runtime, since the compiler's
/// code for some small packs is right only with that.
const DEPTH: usize = 4;

/// The tile for an operand: the left, the right, or with the flag 3 the result.
pub(crate) fn sizes(_: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let (_, operand) = (read_sizes::<2>(call), call.i32() & 0xff);
    call.push(SIDE as i64);
    call.push(if operand == 3 { SIDE } else { DEPTH } as i64);
    Ok(())
}

pub(crate) fn multiply(rows: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let [mut left, mut right, result] = [
        Matrix::dense(call, 4)?,
        Matrix::dense(call, 4)?,
        Matrix::dense(call, 4)?,
    ];
    let ([m, n, k], [m0, n0, k0, flags]) = (read_sizes(call), [(); 4].map(|()| call.i32()));
    let is_float = match flags & TYPES {
        1 => true,
        2 => false,
        other => {
            return Err(format!(
                "VMVX multiplies no tiles of type {other}; compile without data tiling"
            )
            .into());
        }
    };
    let tile = [m0, n0, k0].map(|it| it as u32 as usize);
    if m == 0 || n == 0 || tile.contains(&0) {
        return Ok(());
    } else if !is_float {
        (left.width, right.width) = (1, 1);
    }
    let length =
        |tiles: u64, a: usize, b: usize| tiles.saturating_mul(tile[a] as u64 * tile[b] as u64);
    let lengths = [
        left.row_bytes(length(k, 0, 2))?,
        right.row_bytes(length(k, 1, 2))?,
        result.row_bytes(length(n, 0, 1))?,
    ];
    let [a, b, sums] = rows;
    for i in 0..m {
        left.read(i, lengths[0], a)?;
        match flags & ACCUMULATE {
            0 => drop(sums.splice(.., std::iter::repeat_n(0, lengths[2]))),
            _ => result.read(i, lengths[2], sums)?,
        }
        for (j, sums) in (0..).zip(sums.as_chunks_mut().0.chunks_mut(tile[0] * tile[1])) {
            right.read(j, lengths[1], b)?;
            match is_float {
                true => add_products(a, b, sums, tile, |sum, a, b| {
                    (f32::from_le_bytes(sum) + f32::from_le_bytes(a) * f32::from_le_bytes(b))
                        .to_le_bytes()
                }),
                false => add_products(a, b, sums, tile, |sum, [a], [b]| {
                    (i32::from_le_bytes(sum).wrapping_add(i32::from(a as i8) * i32::from(b as i8)))
                        .to_le_bytes()
                }),
            }
        }
        result.write(i, sums)?;
    }
    Ok(())
}

/// Adds the product of two rows of tiles to one tile of `sums`.
fn add_products<const WIDTH: usize>(
    left: &[u8],
    right: &[u8],
    sums: &mut [[u8; 4]],
    tile: [usize; 3],
    add: impl Fn([u8; 4], [u8; WIDTH], [u8; WIDTH]) -> [u8; 4],
) {
    let [left, right] = [left, right].map(|it| it.as_chunks::<WIDTH>().0);
    if let ([SIDE, SIDE, DEPTH], Some(own)) = (
        tile,
        sums.as_chunks_mut::<SIDE>().0.first_chunk_mut::<SIDE>(),
    ) {
        // With all sizes known, a local copy stays in registers.
        let mut sums = *own;
        let [left, right] = [left, right].map(|it| it.as_chunks::<DEPTH>().0.as_chunks::<SIDE>().0);
        for (a, b) in left.iter().zip(right) {
            for step in 0..DEPTH {
                let b = b.map(|it| it[step]);
                for (row, a) in sums.iter_mut().zip(a) {
                    *row = std::array::from_fn(|column| add(row[column], a[step], b[column]));
                }
            }
        }
        *own = sums;
        return;
    }
    let [m0, n0, k0] = tile;
    for (a, b) in left.chunks(m0 * k0).zip(right.chunks(n0 * k0)) {
        for (row, a) in sums.chunks_mut(n0).zip(a.chunks(k0)) {
            for (sum, b) in row.iter_mut().zip(b.chunks(k0)) {
                *sum = a.iter().zip(b).fold(*sum, |sum, (a, b)| add(sum, *a, *b));
            }
        }
    }
}

/// How a plain matrix lies in one of tiles, which is held whole.
struct Tiling {
    /// The plain matrix's size, in whole tiles.
    padded: [usize; 2],
    tile: [usize; 2],
    /// The bytes from tile to tile, and within one, along the plain matrix's rows and columns.
    steps: [[usize; 2]; 2],
    row_bytes: usize,
    rows: u64,
}

impl Tiling {
    /// Gives both matrices their width.
    fn new(
        [plain, tiled]: [&mut Matrix<'_>; 2],
        size: [u64; 2],
        shape: [u64; 4],
        flags: i32,
    ) -> Outcome<Self> {
        let width = match flags & TYPES {
            1 | 3 => 4,
            2 => 1,
            4 | 5 => 2,
            other => return Err(format!("there are no tiles of type {other}").into()),
        };
        (plain.width, tiled.width, tiled.strides[1]) = (width, width, 1);
        tiled.row_bytes(shape.iter().fold(1, |all, it| it.saturating_mul(all)))?;
        let [rows, columns, height, length] = if shape.contains(&0) {
            [0; 4]
        } else {
            shape.map(|it| it as usize)
        };
        let (mut counts, mut tile) = ([rows, columns], [height, length]);
        let mut steps = [
            [columns * height * length * width, height * length * width],
            [length * width, width],
        ];
        let row_bytes = steps[0][0];
        for (flag, sizes, steps) in [TRANSPOSE_OUTER, TRANSPOSE_INNER]
            .into_iter()
            .zip([&mut counts, &mut tile])
            .zip(&mut steps)
            .map(|((a, b), c)| (a, b, c))
        {
            if flags & flag != 0 {
                sizes.reverse();
                steps.reverse();
            }
        }
        let padded = [0, 1].map(|axis| counts[axis] * tile[axis]);
        if !size.contains(&0) && (size[0] > padded[0] as u64 || size[1] > padded[1] as u64) {
            return Err(format!("a matrix of {size:?} does not fit tiles of {shape:?}").into());
        }
        Ok(Self {
            padded,
            tile,
            steps,
            row_bytes,
            rows: rows as u64,
        })
    }

    /// Where each element of a row of the plain matrix starts among the tiles.
    fn places(&self, row: usize) -> impl Iterator<Item = usize> {
        let ([outer, inner], tile) = (self.steps, self.tile);
        let start = row / tile[0] * outer[0] + row % tile[0] * inner[0];
        (0..self.padded[1] / tile[1]).flat_map(move |it| {
            (0..tile[1]).map(move |column| start + it * outer[1] + column * inner[1])
        })
    }
}

fn move_element(to: &mut [u8], from: &[u8]) {
    match (to.as_mut_array::<4>(), from.as_array()) {
        (Some(to), Some(from)) => *to = *from,
        _ => to.copy_from_slice(from),
    }
}

pub(crate) fn pack([row, tiles, _]: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let [mut plain, mut tiled] = [Matrix::strided(call, 1)?, Matrix::strided(call, 1)?];
    let (size, shape, padding) = (
        read_sizes::<2>(call),
        read_sizes(call),
        call.i64().to_le_bytes(),
    );
    let tiling = Tiling::new([&mut plain, &mut tiled], size, shape, call.i32())?;
    let width = plain.width;
    tiles.resize(tiling.rows as usize * tiling.row_bytes, 0);
    for index in 0..tiling.padded[0] {
        match (index as u64) < size[0] && size[1] > 0 {
            true => plain.read(index as u64, size[1] as usize * width, row)?,
            false => row.clear(),
        }
        let elements = row
            .chunks_exact(width)
            .chain(std::iter::repeat(&padding[..width]));
        tiling
            .places(index)
            .zip(elements)
            .for_each(|(at, it)| move_element(&mut tiles[at..][..width], it));
    }
    (0..)
        .zip(tiles.chunks(tiling.row_bytes.max(1)))
        .try_for_each(|(index, it)| tiled.write(index, it))
}

pub(crate) fn unpack([row, tiles, _]: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let [mut tiled, mut plain] = [Matrix::strided(call, 1)?, Matrix::strided(call, 1)?];
    let (shape, size) = (read_sizes(call), read_sizes(call));
    let tiling = Tiling::new([&mut plain, &mut tiled], size, shape, call.i32())?;
    if size.contains(&0) {
        return Ok(());
    }
    tiles.clear();
    for index in 0..tiling.rows {
        tiled.read(index, tiling.row_bytes, row)?;
        tiles.extend_from_slice(row);
    }
    let width = plain.width;
    row.resize(size[1] as usize * width, 0);
    (0..size[0]).try_for_each(|index| {
        let elements = row
            .chunks_exact_mut(width)
            .zip(tiling.places(index as usize));
        elements.for_each(|(it, at)| move_element(it, &tiles[at..][..width]));
        plain.write(index, row)
    })
}
