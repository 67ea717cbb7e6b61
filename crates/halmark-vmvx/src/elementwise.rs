//! The microkernels that treat every element alike.

use crate::matrix::{Matrix, sizes};
use crate::{Outcome, Rows};
use halmark_vm::Call;

pub(crate) fn float(operation: impl Fn(f32) -> f32) -> impl Fn(u32) -> u32 {
    move |bits| operation(f32::from_bits(bits)).to_bits()
}

pub(crate) fn floats(operation: impl Fn(f32, f32) -> f32) -> impl Fn(u32, u32) -> u32 {
    move |a, b| operation(f32::from_bits(a), f32::from_bits(b)).to_bits()
}

/// Reads the sizes. `work` leaves each row's result in place of the first of its `N - 1` inputs.
fn by_rows<const N: usize>(
    rows: &mut Rows,
    call: &mut Call<'_>,
    mut matrices: [Matrix<'_>; N],
    work: impl Fn(&mut Rows),
) -> Outcome {
    let [mut height, mut length] = sizes(call);
    if height == 0 || length == 0 {
        return Ok(());
    }
    // Treat a single column as one strided row, so that the loop below runs once.
    if length == 1 && matrices[N - 1].strides[0] != 0 {
        matrices.iter_mut().for_each(|it| it.strides.reverse());
        (height, length) = (1, height);
    }
    let length = matrices[N - 1].row_bytes(length)?;
    rows[0].resize(length, 0);
    for row in 0..height {
        for (matrix, bytes) in matrices[..N - 1].iter().zip(&mut *rows) {
            matrix.read(row, length, bytes)?;
        }
        work(rows);
        matrices[N - 1].write(row, &rows[0])?;
    }
    Ok(())
}

pub(crate) fn copy<const WIDTH: usize>(rows: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let matrices = [Matrix::strided(call, WIDTH)?, Matrix::strided(call, WIDTH)?];
    by_rows(rows, call, matrices, |_| {})
}

pub(crate) fn fill(rows: &mut Rows, call: &mut Call<'_>) -> Outcome {
    let (value, target) = (call.i32().to_le_bytes(), Matrix::dense(call, 4)?);
    by_rows(rows, call, [target], |rows| {
        rows[0].as_chunks_mut().0.fill(value)
    })
}

pub(crate) fn unary(
    rows: &mut Rows,
    call: &mut Call<'_>,
    operation: impl Fn(u32) -> u32,
) -> Outcome {
    let matrices = [Matrix::strided(call, 4)?, Matrix::strided(call, 4)?];
    by_rows(rows, call, matrices, |[row, ..]| {
        for element in row.as_chunks_mut().0 {
            *element = operation(u32::from_le_bytes(*element)).to_le_bytes();
        }
    })
}

pub(crate) fn binary(
    rows: &mut Rows,
    call: &mut Call<'_>,
    operation: impl Fn(u32, u32) -> u32,
) -> Outcome {
    let matrices = [
        Matrix::strided(call, 4)?,
        Matrix::strided(call, 4)?,
        Matrix::strided(call, 4)?,
    ];
    by_rows(rows, call, matrices, |[left, right, _]| {
        for (a, b) in left.as_chunks_mut().0.iter_mut().zip(right.as_chunks().0) {
            *a = operation(u32::from_le_bytes(*a), u32::from_le_bytes(*b)).to_le_bytes();
        }
    })
}
