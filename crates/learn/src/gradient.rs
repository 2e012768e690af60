//! What training by gradient descent needs: matrix products and Adam.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_core::Scratch;
use groundsense_core::simd::{LANES, level, padded, panel_dots, transpose, vectors_mut};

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

    /// Copies `row` from the column `first` on, as far as `out` reaches.
    #[inline(always)]
    fn copy_row(&self, row: usize, first: usize, out: &mut [f32]) {
        let from = &self.values[row * self.strides[0] + first * self.strides[1]..];
        match self.strides[1] {
            1 => out.copy_from_slice(&from[..out.len()]),
            stride => out.iter_mut().enumerate().for_each(|(at, to)| *to = from[at * stride]),
        }
    }

    /// Writes the product, by the kernel that predicts. `memory` is room to lay the factors out for it.
    pub fn times(self, right: Self, out: &mut [f32], memory: &mut Vec<f32>) {
        let ([rows, inner], columns) = (self.size, right.size[1]);
        assert!(right.size[0] == inner && out.len() == rows * columns);
        let pieces = [rows * inner, inner * padded(columns), rows * padded(columns)];
        memory.resize(Scratch::needed(&pieces).max(memory.len()), 0.0);
        let mut scratch = Scratch::new(memory);
        let [turned, panels, sums] = pieces.map(|len| scratch.take::<f32>(len));
        if self.strides[1] != 1 {
            transpose(self.values, inner, turned);
        }
        for (panel, first) in vectors_mut(panels).chunks_exact_mut(inner).zip((0..).step_by(LANES)) {
            for (row, lanes) in panel.iter_mut().enumerate() {
                if first + LANES <= columns {
                    right.copy_row(row, first, lanes);
                } else {
                    *lanes = [0.0; LANES];
                    right.copy_row(row, first, &mut lanes[..columns - first]);
                }
            }
        }
        panel_dots(if self.strides[1] == 1 { self.values } else { turned }, inner, panels, sums);
        for (out, sums) in out.chunks_exact_mut(columns).zip(sums.chunks_exact(padded(columns))) {
            out.copy_from_slice(&sums[..columns]);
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
