//! Arithmetic on one value, or on one value of each of sixteen windows.
//!
//! Code over [`Lanewise`] fuses no operation and sums in one order, so both give the same bits, on any processor.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2};
use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::LANES;
use crate::signal::{fft_of_lanes, portable_fft};

const MANTISSA: i32 = 0x007f_ffff;
const LEAST_MANTISSA: i32 = FRAC_1_SQRT_2.to_bits() as i32;

/// A number in each lane. Methods that make a value take any other, which proves the instruction set.
pub(crate) trait Lanewise:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// How it lies in memory.
    type Cell: bytemuck::Pod;

    fn same(self, x: f32) -> Self;
    fn get(self, cell: &Self::Cell) -> Self;
    fn cell(self) -> Self::Cell;
    fn size(self) -> Self;
    fn root(self) -> Self;
    /// `then` where `self` is below `limit`, which no NaN is.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// Of a positive, normal number.
    fn natural_log(self) -> Self;
    /// [`real_fft`](crate::signal::real_fft) in each lane.
    fn fft(self, samples: &mut [Self::Cell]);

    /// NaN gives `least`.
    #[inline(always)]
    fn at_least(self, least: Self) -> Self {
        least.if_below(self, self, least)
    }

    /// NaN gives `most`.
    #[inline(always)]
    fn at_most(self, most: Self) -> Self {
        self.if_below(most, self, most)
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        self.same(1.0) / self
    }

    #[inline(always)]
    fn sum(self, cells: &[Self::Cell]) -> Self {
        let mut sum = self.same(0.0);
        for cell in cells {
            sum = sum + self.get(cell);
        }
        sum
    }

    #[inline(always)]
    fn mean(self, cells: &[Self::Cell]) -> Self {
        self.sum(cells) * (1.0 / cells.len() as f32)
    }
}

/// ln(2^`exponent` * `mantissa`), for a mantissa near 1.
#[inline(always)]
fn log_of_parts<V: Lanewise>(exponent: V, mantissa: V) -> V {
    let ratio = (mantissa + -1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent * LN_2 + (((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square + 2.0) * ratio
}

impl Lanewise for f32 {
    type Cell = f32;

    #[inline(always)]
    fn same(self, x: f32) -> f32 {
        x
    }

    #[inline(always)]
    fn get(self, cell: &f32) -> f32 {
        *cell
    }

    #[inline(always)]
    fn cell(self) -> f32 {
        self
    }

    #[inline(always)]
    fn size(self) -> f32 {
        self.abs()
    }

    fn root(self) -> f32 {
        libm::sqrtf(self)
    }

    #[inline(always)]
    fn if_below(self, limit: f32, then: f32, otherwise: f32) -> f32 {
        if self < limit { then } else { otherwise }
    }

    fn natural_log(self) -> f32 {
        let offset = (self.to_bits() as i32).wrapping_sub(LEAST_MANTISSA);
        log_of_parts((offset >> 23) as f32, f32::from_bits(((offset & MANTISSA) + LEAST_MANTISSA) as u32))
    }

    fn fft(self, samples: &mut [f32]) {
        portable_fft(samples);
    }
}

impl<S: Simd> Lanewise for f32x16<S> {
    type Cell = [f32; LANES];

    #[inline(always)]
    fn same(self, x: f32) -> Self {
        Self::splat(self.simd, x)
    }

    #[inline(always)]
    fn get(self, cell: &Self::Cell) -> Self {
        Self::load_array_ref(self.simd, cell)
    }

    #[inline(always)]
    fn cell(self) -> Self::Cell {
        self.into()
    }

    #[inline(always)]
    fn size(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(limit).select(then, otherwise)
    }

    #[inline(always)]
    fn natural_log(self) -> Self {
        let offset = self.to_bits().cast_signed() - LEAST_MANTISSA;
        log_of_parts((offset >> 23).to_float(), Self::from_bits(((offset & MANTISSA) + LEAST_MANTISSA).cast_unsigned()))
    }

    #[inline(always)]
    fn fft(self, samples: &mut [Self::Cell]) {
        #[simd]
        fn run<S: Simd>(simd: S, samples: &mut [[f32; LANES]]) {
            fft_of_lanes(f32x16::splat(simd, 0.0), samples);
        }
        run(self.simd, samples);
    }
}
