//! The Fourier transform of real samples: realfft's with the standard library, and microfft's without.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use microfft::real;

use crate::simd::level;

/// The longest transform, and so the longest window, in samples.
pub const MAX_FFT: usize = 4096;

/// [`real_fft`] as a microcontroller works it out.
pub fn portable_fft(samples: &mut [f32]) {
    macro_rules! by_length {
        ($($transform:ident)*) => {
            $(if let Ok(array) = (&mut *samples).try_into() {
                // microfft packs the bin at half the rate into this part.
                real::$transform(array)[0].im = 0.0;
                return;
            })*
        };
    }
    by_length!(rfft_8 rfft_16 rfft_32 rfft_64 rfft_128 rfft_256 rfft_512 rfft_1024 rfft_2048 rfft_4096);
    unreachable!("no transform of {} samples", samples.len());
}

/// Transforms `samples` in place into pairs of real and imaginary parts, from 0 Hz to one bin
/// below half the sample rate. The length must be a power of two from 8 to [`MAX_FFT`].
pub fn real_fft(samples: &mut [f32]) {
    #[cfg(feature = "std")]
    planned::transform(samples);
    #[cfg(not(feature = "std"))]
    portable_fft(samples);
}

#[cfg(feature = "std")]
mod planned {
    use std::cell::RefCell;
    use std::sync::{Arc, OnceLock};

    use realfft::num_complex::Complex32;
    use realfft::{RealFftPlanner, RealToComplex};

    use super::MAX_FFT;

    static PLANS: [OnceLock<Arc<dyn RealToComplex<f32>>>; 13] = [const { OnceLock::new() }; 13];

    std::thread_local! {
        static WORK: RefCell<[Complex32; 2 * MAX_FFT]> = const { RefCell::new([Complex32::ZERO; 2 * MAX_FFT]) };
    }

    pub fn transform(samples: &mut [f32]) {
        let len = samples.len();
        let plan = PLANS[len.ilog2() as usize].get_or_init(|| RealFftPlanner::new().plan_fft_forward(len));
        WORK.with_borrow_mut(|work| {
            let (scratch, bins) = work.split_at_mut(plan.get_scratch_len());
            let bins = &mut bins[..=len / 2];
            plan.process_with_scratch(samples, bins, scratch).expect("the length is a power of two");
            samples.as_chunks_mut().0.iter_mut().zip(bins).for_each(|(pair, bin)| *pair = [bin.re, bin.im]);
        });
    }
}

/// Fills `window` with a periodic Hann window.
pub fn fill_hann(window: &mut [f32]) {
    // A rotating phasor is many times cheaper than a cosine for each sample.
    let (sine, cosine) = libm::sincos(core::f64::consts::TAU / window.len() as f64);
    let (mut real, mut imaginary) = (1.0, 0.0);
    for weight in window {
        *weight = (0.5 - 0.5 * real) as f32;
        (real, imaginary) = (real * cosine - imaginary * sine, real * sine + imaginary * cosine);
    }
}

/// The squared size of each bin of `samples` times `window`. `work` is as long as they are, and `power` half that.
pub fn power_spectrum(samples: &[f32], window: &[f32], work: &mut [f32], power: &mut [f32]) {
    #[simd]
    fn run<S: Simd>(_: S, samples: &[f32], window: &[f32], work: &mut [f32], power: &mut [f32]) {
        for (to, (sample, weight)) in work.iter_mut().zip(samples.iter().zip(window)) {
            *to = sample * weight;
        }
        real_fft(work);
        for (power, [real, imaginary]) in power.iter_mut().zip(work.as_chunks().0) {
            *power = real * real + imaginary * imaginary;
        }
    }
    dispatch!(level(), simd => run(simd, samples, window, work, power));
}
