//! Whether a channel's shaking is tonal, periodic or comes in bursts, whatever its strength.
//!
//! Hard ground lets the tread's pattern through as sharp peaks, and soft ground smears them. The
//! peaks move with the speed, which these features, unlike band energies, hardly notice.

use super::FLOOR;
use crate::signal::real_fft;
use crate::simd::{larger, ln_in_place};

const FLATNESS_BANDS: usize = 3;
const LAG_BANDS: usize = 4;
const ENVELOPE_BANDS: usize = 4;
/// The most swells in a window that count as an envelope, at any sample rate.
const ENVELOPE_BINS: usize = 32;
/// The envelope's share of power in each band.
pub const LOGGED: usize = ENVELOPE_BANDS;
/// The spectrum's flatness in each band, and the highest autocorrelation in each band of lags.
pub const PLAIN: usize = FLATNESS_BANDS + LAG_BANDS;

/// The range of band `band` of `count`, each twice as wide as the last, that end at `end`. It is never empty.
#[inline(always)]
fn octave(band: usize, count: usize, end: usize, first: usize) -> core::ops::Range<usize> {
    let start = if band == 0 { first } else { (end >> (count - band)).max(first) };
    start..(end >> (count - 1 - band)).max(start + 1)
}

/// The slow rise and fall of the steps between `samples`, which are followed by zeros.
#[inline(always)]
pub fn envelope(channel: &[f32], samples: usize, spare: &mut [f32], out: &mut [f32]) {
    // The envelope is summed over pairs of steps, since only its slower half tells anything.
    let (pairs, len) = ((samples - 1) / 2, (samples.next_power_of_two() / 2).max(8));
    let sizes = &mut spare[..len];
    for (size, (here, next)) in
        sizes.iter_mut().zip(channel.as_chunks::<2>().0.iter().zip(channel[1..].as_chunks::<2>().0))
    {
        *size = (next[0] - here[0]).abs() + (next[1] - here[1]).abs();
    }
    sizes[pairs..].fill(0.0);
    let sum = sizes.iter().sum::<f32>() + FLOOR;
    sizes[..pairs].iter_mut().for_each(|size| *size = *size / sum - 1.0 / pairs as f32);
    real_fft(sizes);
    for (band, out) in out.iter_mut().enumerate() {
        let bins = octave(band, ENVELOPE_BANDS, (len / 2).min(ENVELOPE_BINS), 1);
        *out = sizes[2 * bins.start..2 * bins.end].iter().fold(1e-5, |sum, part| sum + part * part);
    }
}

/// `spare` begins with the power in each of `bins`, of which those from 1 to `top` count.
#[inline(always)]
pub fn periodicity(spare: &mut [f32], bins: usize, top: usize, out: &mut [f32]) {
    let (flatnesses, correlations) = out.split_at_mut(FLATNESS_BANDS);
    let (powers, rest) = spare[..2 * bins].split_at_mut(bins);
    powers[0] = 0.0;
    powers[top..].fill(0.0);
    rest.iter_mut().zip(&*powers).for_each(|(log, power)| *log = power + FLOOR);
    let band = |band: usize| {
        let start = 1 + band * (top - 1) / FLATNESS_BANDS;
        start..(1 + (band + 1) * (top - 1) / FLATNESS_BANDS).max(start + 1)
    };
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    flatnesses.iter_mut().enumerate().for_each(|(at, flatness)| *flatness = mean(&rest[band(at)]));
    ln_in_place(flatnesses);
    ln_in_place(rest);
    flatnesses.iter_mut().enumerate().for_each(|(at, flatness)| *flatness = mean(&rest[band(at)]) - *flatness);

    // The real part of the transform of the one-sided power is the autocorrelation.
    rest.fill(0.0);
    real_fft(&mut spare[..2 * bins]);
    let (lags, scale) = (spare.as_chunks::<2>().0, 1.0 / (spare[0] + FLOOR));
    for (band, correlation) in correlations.iter_mut().enumerate() {
        *correlation =
            scale * lags[octave(band, LAG_BANDS, bins, 3)].iter().fold(f32::MIN, |high, lag| larger(lag[0], high));
    }
}
