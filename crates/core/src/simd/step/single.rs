//! What `wide.rs` has, for processors without vectors: a step is one value.
//!
//! Sixteen unrolled lanes would fill a microcontroller's flash and spill its registers. A Cortex-M4F also calls a
//! function for each `max`, `min` and `round`, so those are spelled out.

use fearless_simd::{f32x16, prelude::*};

use crate::simd::elementwise;
pub(crate) use crate::simd::larger as at_least;

pub const STEP: usize = 1;
pub type Step<S> = <S as Single>::Step;

/// An alias must use its parameter.
pub trait Single {
    type Step;
}

impl<S> Single for S {
    type Step = f32;
}

pub mod methods {
    pub use fearless_simd::Simd;

    pub trait Lane: Copy + core::ops::Mul<Output = Self> + core::ops::Add<Output = Self> {
        #[inline(always)]
        fn mul_add(self, factor: Self, term: Self) -> Self {
            self * factor + term
        }

        #[inline(always)]
        fn reduce_sum(self) -> Self {
            self
        }
    }

    impl Lane for f32 {}
}

pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| elementwise::exp(simd, x[lane]))
}

pub fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| elementwise::ln(simd, x[lane]))
}

#[inline(always)]
pub fn same<S>(_: S, x: f32) -> f32 {
    x
}

#[inline(always)]
pub fn get<S>(_: S, values: &[f32]) -> f32 {
    values[0]
}

#[inline(always)]
pub fn put(step: f32, values: &mut [f32]) {
    values[0] = step;
}

#[inline(always)]
pub fn at_most(x: f32, most: f32) -> f32 {
    if x < most { x } else { most }
}

#[inline(always)]
pub fn round(x: f32) -> f32 {
    const NO_FRACTIONS: f32 = (3 << 22) as f32;
    x + NO_FRACTIONS - NO_FRACTIONS
}

#[inline(always)]
pub fn sqrt<S>(_: S, x: f32) -> f32 {
    libm::sqrtf(x)
}

#[inline(always)]
pub fn power_of_two(whole: f32) -> f32 {
    f32::from_bits(((whole as i32 + 127) as u32) << 23)
}

#[inline(always)]
pub fn split(x: f32, least: f32) -> [f32; 2] {
    let offset = x.to_bits() as i32 - least.to_bits() as i32;
    [(offset >> 23) as f32, f32::from_bits((offset as u32 & 0x007f_ffff) + least.to_bits())]
}
