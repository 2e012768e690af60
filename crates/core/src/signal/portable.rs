//! The Fourier transform of one signal or of one in each lane. It takes under a kilobyte of code and no table of
//! twiddles, since flash is what a microcontroller lacks.

use super::MAX_FFT;
use crate::simd::Lanewise;

type Complex<V = f32> = [V; 2];

/// sin(π / 2^n), each from the one before.
const SINES: [f32; MAX_FFT.ilog2() as usize + 1] = {
    let (mut sines, mut sine, mut cosine, mut n) = ([0.0; _], 1.0, 0.0, 1);
    while n < sines.len() {
        sines[n] = sine as f32;
        let (square, mut steps) = ((1.0 + cosine) / 2.0, 0);
        cosine = 1.0_f64;
        while steps < 8 {
            (cosine, steps) = ((cosine + square / cosine) / 2.0, steps + 1);
        }
        (sine, n) = (sine / (2.0 * cosine), n + 1);
    }
    sines
};

#[inline(always)]
fn times<V: Lanewise>([a, b]: Complex<V>, [c, d]: Complex) -> Complex<V> {
    [a * c - b * d, a * d + b * c]
}

#[inline(always)]
fn sum_and_difference<V: Lanewise>([a, b]: Complex<V>, [c, d]: Complex<V>) -> [Complex<V>; 2] {
    [[a + c, b + d], [a - c, b - d]]
}

/// exp(-2πi k / `period`) for k = 0, 1, 2 and so on. Adding the small change loses less than turning does.
#[inline(always)]
fn twiddles(period: usize) -> impl FnMut() -> Complex {
    let n = period.ilog2() as usize;
    let (change, mut next) = ([-2.0 * SINES[n] * SINES[n], -SINES[n - 1]], [1.0, 0.0]);
    move || {
        let following = sum_and_difference(next, times(next, change))[0];
        core::mem::replace(&mut next, following)
    }
}

#[inline(always)]
fn get<V: Lanewise>(zero: V, [real, imaginary]: &Complex<V::Cell>) -> Complex<V> {
    [zero.get(real), zero.get(imaginary)]
}

#[inline(always)]
fn cells<V: Lanewise>([[a, b], [c, d]]: [Complex<V>; 2]) -> [Complex<V::Cell>; 2] {
    [[a.cell(), b.cell()], [c.cell(), d.cell()]]
}

/// Joins the transforms of the quarters of each block of `4 * quarter` values.
#[inline(always)]
fn join_quarters<V: Lanewise>(zero: V, values: &mut [Complex<V::Cell>], quarter: usize) {
    let mut twiddle = twiddles(4 * quarter);
    for k in 0..quarter {
        let once = twiddle();
        let twice = times(once, once);
        let thrice = times(once, twice);
        let mut rest = &mut values[k..];
        while rest.len() > 3 * quarter {
            let (a, mut b) = (get(zero, &rest[0]), get(zero, &rest[quarter]));
            let (mut c, mut d) = (get(zero, &rest[2 * quarter]), get(zero, &rest[3 * quarter]));
            if k > 0 {
                (b, c, d) = (times(b, twice), times(c, once), times(d, thrice));
            }
            let ([even, odd], [sum, [re, im]]) = (sum_and_difference(a, b), sum_and_difference(c, d));
            [rest[0], rest[2 * quarter]] = cells(sum_and_difference(even, sum));
            [rest[quarter], rest[3 * quarter]] = cells(sum_and_difference(odd, [im, -re]));
            rest = rest.get_mut(4 * quarter..).unwrap_or_default();
        }
    }
}

/// [`real_fft`](super::real_fft) as a microcontroller works it out.
pub fn portable_fft(samples: &mut [f32]) {
    fft_of_lanes(0.0, samples);
}

#[inline(always)]
pub(crate) fn fft_of_lanes<V: Lanewise>(zero: V, samples: &mut [V::Cell]) {
    // The samples are taken in pairs as complex numbers.
    let values = samples.as_chunks_mut::<2>().0;
    let (bins, bits) = (values.len(), values.len().ilog2());
    for at in 0..bins {
        let reversed = at.reverse_bits() >> (usize::BITS - bits);
        if at < reversed {
            values.swap(at, reversed);
        }
    }
    if bits % 2 == 1 {
        for pair in values.as_chunks_mut().0 {
            *pair = cells(sum_and_difference(get(zero, &pair[0]), get(zero, &pair[1])));
        }
    }
    for done in (bits % 2..bits).step_by(2) {
        join_quarters(zero, values, 1 << done);
    }

    // Each bin and its mirror hold the spectra of the even and the odd samples, which are parted and joined.
    let ((lower, upper), mut twiddle) = (values.split_at_mut(bins / 2), twiddles(2 * bins));
    let ([even, odd], [re, im]) = (get(zero, &lower[0]), get(zero, &upper[0]));
    [lower[0], upper[0]] = cells([[even + odd, zero], [re, -im]]);
    twiddle();
    for (own, mirror) in lower[1..].iter_mut().zip(upper.iter_mut().rev()) {
        let [re, im] = get(zero, mirror);
        let [even, [re, im]] = sum_and_difference(get(zero, own), [re, -im]);
        let [sum, difference] = sum_and_difference(even, times([im, -re], twiddle()));
        [*own, *mirror] = cells([[sum[0] * 0.5, sum[1] * 0.5], [difference[0] * 0.5, difference[1] * -0.5]]);
    }
}
