//! The Fourier transform of real samples: rustfft's with the standard library, and a small one of our own without.

/// The longest transform, and so the longest window, in samples.
pub const MAX_FFT: usize = 4096;

/// Transforms `samples` in place into pairs of real and imaginary parts, from 0 Hz to one bin
/// below half the sample rate. The length must be a power of two from 8 to [`MAX_FFT`].
pub fn real_fft(samples: &mut [f32]) {
    #[cfg(feature = "std")]
    planned::transform(samples);
    #[cfg(not(feature = "std"))]
    super::portable_fft(samples);
}

/// Takes the samples in pairs as complex numbers, and then parts the spectra of the even and the odd ones.
#[cfg(feature = "std")]
mod planned {
    use std::cell::RefCell;
    use std::sync::{Arc, OnceLock};
    use std::vec::Vec;

    use fearless_simd::{Simd, dispatch};
    use fearless_simd_macros::simd;
    use rustfft::num_complex::Complex32;
    use rustfft::{Fft, FftPlanner};

    use super::MAX_FFT;
    use crate::simd::{LANES, level};

    struct Plan {
        halved: Arc<dyn Fft<f32>>,
        /// The real and imaginary parts of (1 - i exp(-2πi bin / length)) / 2.
        twiddles: [Vec<f32>; 2],
    }

    #[repr(align(64))]
    struct Work([Complex32; 2 * MAX_FFT]);

    static PLANS: [OnceLock<Plan>; 12] = [const { OnceLock::new() }; 12];

    std::thread_local! {
        static WORK: RefCell<Work> = const { RefCell::new(Work([Complex32::ZERO; 2 * MAX_FFT])) };
    }

    fn plan(bins: usize) -> Plan {
        let angles = (0..bins).map(|bin| libm::sincos(core::f64::consts::PI * bin as f64 / bins as f64));
        let twiddles = angles.map(|(sine, cosine)| ((0.5 - 0.5 * sine) as f32, (-0.5 * cosine) as f32)).unzip().into();
        Plan { halved: FftPlanner::new().plan_fft_forward(bins), twiddles }
    }

    #[simd]
    fn run<S: Simd>(_: S, plan: &Plan, pairs: &mut [[f32; 2]], mixed: &mut [Complex32], scratch: &mut [Complex32]) {
        let (bins, [real, imaginary]) = (pairs.len(), &plan.twiddles);
        for (to, &[re, im]) in mixed.iter_mut().zip(&*pairs) {
            *to = Complex32::new(re, im);
        }
        plan.halved.process_with_scratch(&mut mixed[..bins], scratch);
        mixed[bins] = mixed[0];
        let (own, mirrors, real, imaginary) = (&mixed[..bins], &mixed[1..=bins], &real[..bins], &imaginary[..bins]);
        for bin in 0..bins {
            let mirror = mirrors[bins - 1 - bin].conj();
            let parted = mirror + (own[bin] - mirror) * Complex32::new(real[bin], imaginary[bin]);
            pairs[bin] = [parted.re, parted.im];
        }
    }

    pub fn transform(samples: &mut [f32]) {
        let bins = samples.len() / 2;
        let plan = PLANS[bins.ilog2() as usize].get_or_init(|| plan(bins));
        WORK.with_borrow_mut(|Work(work)| {
            let (mixed, scratch) = work.split_at_mut(bins + LANES);
            dispatch!(level(), simd => run(simd, plan, samples.as_chunks_mut().0, mixed, scratch));
        });
    }
}

/// Fills `window` with a periodic Hann window.
pub fn fill_hann(window: &mut [f32]) {
    let (len, half) = (window.len() as i32, window.len() as f32 / 2.0);
    window.iter_mut().zip(0..len).for_each(|(weight, at)| *weight = raised_cosine(at.min(len - at) as f32 / half));
}

/// (1 - cos(π `rise`)) / 2, for a `rise` from 0 to 1. libm's cosine works in double precision, which is slow and
/// large on a microcontroller.
#[inline(always)]
pub(crate) fn raised_cosine(rise: f32) -> f32 {
    let angle = core::f32::consts::FRAC_PI_2 * rise;
    let terms = [1.0 / 156.0, 1.0 / 110.0, 1.0 / 72.0, 1.0 / 42.0, 1.0 / 20.0, 1.0 / 6.0];
    let sine = angle * terms.iter().fold(1.0, |rest, term| 1.0 - angle * angle * term * rest);
    sine * sine
}
