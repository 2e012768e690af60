//! What training by gradient descent needs: matrix products and Adam.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_core::simd::level;

/// A matrix in a slice, by rows or transposed.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    size: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, size: [values.len() / columns, columns], strides: [columns, 1] }
    }

    pub fn transposed(self) -> Self {
        Self { size: [self.size[1], self.size[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    #[expect(unsafe_code, reason = "matrixmultiply takes pointers")]
    pub fn times(self, right: Self, out: &mut [f32]) {
        let ([rows, inner], columns) = (self.size, right.size[1]);
        assert!(right.size[0] == inner && out.len() == rows * columns);
        let ([a_row, a_column], [b_row, b_column]) =
            (self.strides.map(|s| s as isize), right.strides.map(|s| s as isize));
        let (a, b, c) = (self.values.as_ptr(), right.values.as_ptr(), out.as_mut_ptr());
        // SAFETY: a view's size and strides stay within its slice, and `out` was checked above.
        unsafe {
            matrixmultiply::sgemm(
                rows,
                inner,
                columns,
                1.0,
                a,
                a_row,
                a_column,
                b,
                b_row,
                b_column,
                0.0,
                c,
                columns as isize,
                1,
            );
        }
    }
}

/// Numbers that Adam moves.
#[derive(Clone)]
pub struct Parameters {
    pub values: Vec<f32>,
    pub gradients: Vec<f32>,
    momenta: Vec<f32>,
    mean_squares: Vec<f32>,
}

impl Parameters {
    pub fn new(values: Vec<f32>) -> Self {
        let [gradients, momenta, mean_squares] = [(); 3].map(|()| vec![0.0; values.len()]);
        Self { values, gradients, momenta, mean_squares }
    }

    /// One step of Adam, on the gradients plus `l2` times the values.
    pub fn step(&mut self, rate: f32, l2: f32) {
        dispatch!(level(), simd => adam(simd, self, rate, l2));
    }
}

#[simd]
fn adam<S: Simd>(_: S, own: &mut Parameters, rate: f32, l2: f32) {
    let state = own.momenta.iter_mut().zip(&mut own.mean_squares);
    for ((value, gradient), (momentum, mean_square)) in own.values.iter_mut().zip(&own.gradients).zip(state) {
        // The small terms keep a dead unit's numbers from fading into subnormals.
        let gradient = gradient + l2 * *value + 1e-15;
        *momentum += 0.1 * (gradient - *momentum);
        *mean_square += 0.01 * (gradient * gradient + 1e-16 - *mean_square);
        *value -= rate * *momentum / mean_square.sqrt();
    }
}

/// The share of the peak rate at `step`, counted from 1. It corrects Adam's bias, and starts gently.
pub fn warmth(step: usize) -> f32 {
    (step as f32 / 30.0).min(1.0) * (1.0 - 0.99_f32.powi(step as i32)).sqrt()
}
