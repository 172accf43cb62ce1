//! The steps that every transformer is made of. A matrix has one row for each token.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, Zip};

pub type Matrix = Array2<f32>;

pub struct Linear {
    /// One row for each output.
    pub weight: Matrix,
    pub bias: Array1<f32>,
}

impl Linear {
    pub fn apply(&self, input: &Matrix) -> Matrix {
        let mut output = Matrix::zeros((input.nrows(), self.bias.len()));
        self.add_to(&mut output, input);
        output
    }

    /// Adds the result to `sum`, as a residual connection does.
    pub fn add_to(&self, sum: &mut Matrix, input: &Matrix) {
        *sum += &self.bias;
        general_mat_mul(1.0, input, &self.weight.t(), 1.0, sum);
    }
}

/// Brings each row to a usual size.
pub struct Norm {
    pub scale: Array1<f32>,
    pub shift: Array1<f32>,
    pub epsilon: f32,
    /// Whether the mean is taken off first, which T5 does not do.
    pub centres: bool,
}

impl Norm {
    pub fn apply(&self, mut matrix: Matrix) -> Matrix {
        for mut row in matrix.rows_mut() {
            let width = row.len() as f32;
            if self.centres {
                row -= row.sum() / width;
            }
            let factor = (row.dot(&row) / width + self.epsilon).sqrt().recip();
            Zip::from(row)
                .and(&self.scale)
                .and(&self.shift)
                .for_each(|it, scale, shift| *it = *it * factor * scale + shift);
        }
        matrix
    }
}

/// The error function is formula 7.1.28 of Abramowitz and Stegun, which needs no exponential and so vectorises.
pub fn gelu(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 7] = [
        4.30638e-5,
        2.765672e-4,
        1.520143e-4,
        9.270527e-3,
        4.228201e-2,
        7.052308e-2,
        1.0,
    ];
    let distance = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let polynomial = COEFFICIENTS
        .iter()
        .fold(0.0, |sum, coefficient| sum * distance + coefficient);
    let sixteenth_power = (0..4).fold(polynomial, |power: f32, _| power * power);
    0.5 * (x + x.abs() * (1.0 - sixteenth_power.recip()))
}

pub fn softmax(mut row: ArrayViewMut1<f32>) {
    let highest = row.fold(f32::MIN, |highest, it| highest.max(*it));
    row.mapv_inplace(|it| (it - highest).exp());
    row *= row.sum().recip();
}

/// One head's share of the queries and keys of one text.
pub struct Head<'a> {
    pub number: usize,
    pub queries: ArrayView2<'a, f32>,
    pub keys: ArrayView2<'a, f32>,
}

pub struct Attention {
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub output: Linear,
    pub heads: usize,
    pub scale: f32,
}

/// Some texts, whose rows follow each other in a matrix.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub rows: &'a Matrix,
    pub lengths: &'a [usize],
}

impl Attention {
    /// Each text of `asking` attends to its own in `asked`. `adjust` adds what positions say to a head's scaled scores.
    /// The result is still to go through `output`.
    pub fn mix(
        &self,
        asking: Packed,
        asked: Packed,
        adjust: impl Fn(&Head, &mut Matrix),
    ) -> Matrix {
        let queries = self.query.apply(asking.rows) * self.scale;
        let keys = self.key.apply(asked.rows);
        let values = self.value.apply(asked.rows);
        let width = queries.ncols() / self.heads;
        let mut mixed = Matrix::zeros(queries.dim());
        for (own, theirs) in spans(asking.lengths).zip(spans(asked.lengths)) {
            for number in 0..self.heads {
                let columns = number * width..(number + 1) * width;
                let of_theirs = |matrix| block(matrix, theirs.clone(), columns.clone());
                let head = Head {
                    number,
                    queries: block(&queries, own.clone(), columns.clone()),
                    keys: of_theirs(&keys),
                };
                let mut scores = head.queries.dot(&head.keys.t());
                adjust(&head, &mut scores);
                scores.rows_mut().into_iter().for_each(softmax);
                let mut share = mixed
                    .slice_axis_mut(Axis(0), own.clone().into())
                    .slice_axis_move(Axis(1), columns.clone().into());
                general_mat_mul(1.0, &scores, &of_theirs(&values), 0.0, &mut share);
            }
        }
        mixed
    }
}

/// Some rows and columns of a matrix.
pub fn block(matrix: &Matrix, rows: Range<usize>, columns: Range<usize>) -> ArrayView2<'_, f32> {
    matrix
        .slice_axis(Axis(0), rows.into())
        .slice_axis_move(Axis(1), columns.into())
}

/// The rows of each text.
pub fn spans(lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
    lengths.iter().scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn gelu_is_x_times_the_normal_distribution() {
        for (x, share) in [
            (-40.0, 0.0),
            (-1.0, 0.158_655),
            (0.5, 0.691_462),
            (2.0, 0.977_25),
            (1e6, 1.0),
        ] {
            assert!((super::gelu(x) / x - share).abs() < 1e-5, "{x}");
        }
    }
}
