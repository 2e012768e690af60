//! Whether a channel's shaking is tonal, periodic or comes in bursts, and what lies between its tones.
//!
//! Hard ground lets the tread's pattern through as sharp peaks, and soft ground smears them. The
//! peaks move with the speed, which these features, unlike band energies, hardly notice.

use core::ops::Range;

use super::{FLOOR, Row};
use crate::simd::Lanewise;

const FLATNESS_BANDS: usize = 3;
const LAG_BANDS: usize = 4;
const ENVELOPE_BANDS: usize = 4;
/// The most swells in a window that count as an envelope, at any sample rate.
const ENVELOPE_BINS: usize = 32;

/// The features of a channel with so many energy `bands`.
pub fn count(bands: usize) -> usize {
    ENVELOPE_BANDS + bands.div_ceil(2) + FLATNESS_BANDS + LAG_BANDS
}

/// The range of band `band` of `count`, each twice as wide as the last, that end at `end`. It is never empty.
#[inline(always)]
fn octave(band: usize, count: usize, end: usize, first: usize) -> Range<usize> {
    let start = if band == 0 { first } else { (end >> (count - band)).max(first) };
    start..(end >> (count - 1 - band)).max(start + 1)
}

/// The slow rise and fall of the steps between `samples`: its share of power in each band.
#[inline(always)]
pub fn envelope<V: Lanewise>(zero: V, samples: &[V::Cell], spare: &mut [V::Cell], row: &mut Row<'_, V>) {
    // The envelope is summed over pairs of steps, since only its slower half tells anything.
    let (pairs, len) = ((samples.len() - 1) / 2, (samples.len().next_power_of_two() / 2).max(8));
    let (sizes, mut sum) = (&mut spare[..len], zero + FLOOR);
    for (size, three) in sizes.iter_mut().zip(samples.windows(3).step_by(2)) {
        let middle = zero.get(&three[1]);
        let both = (middle - zero.get(&three[0])).size() + (zero.get(&three[2]) - middle).size();
        (*size, sum) = (both.cell(), sum + both);
    }
    sizes[pairs..].fill(zero.cell());
    let (scale, mean) = (sum.inverse(), 1.0 / pairs as f32);
    for size in &mut sizes[..pairs] {
        *size = (zero.get(size) * scale + -mean).cell();
    }
    zero.fft(sizes);
    for band in 0..ENVELOPE_BANDS {
        let (bins, mut power) = (octave(band, ENVELOPE_BANDS, (len / 2).min(ENVELOPE_BINS), 1), zero + 1e-5);
        for part in &sizes[2 * bins.start..2 * bins.end] {
            power = power + zero.get(part) * zero.get(part);
        }
        row.push_log(power);
    }
}

/// The floor under the peaks in every two bands, the flatness of each third, and the highest autocorrelation in
/// each band of lags. The first half of `spare` holds each bin's power.
#[inline(always)]
pub fn periodicity<V: Lanewise>(zero: V, spare: &mut [V::Cell], edges: &[u32], row: &mut Row<'_, V>) {
    let (bins, top) = (spare.len() / 2, edges[edges.len() - 1] as usize);
    let (powers, logs) = spare.split_at_mut(bins);
    powers[0] = zero.cell();
    powers[top..].fill(zero.cell());
    for (log, power) in logs.iter_mut().zip(&powers[..top]) {
        *log = (zero.get(power) + FLOOR).natural_log().cell();
    }
    for band in (0..edges.len() - 1).step_by(2) {
        row.push(zero.mean(&logs[edges[band] as usize..edges.get(band + 2).map_or(top, |&end| end as usize)]));
    }
    for band in 0..FLATNESS_BANDS {
        let start = 1 + band * (top - 1) / FLATNESS_BANDS;
        let end = (1 + (band + 1) * (top - 1) / FLATNESS_BANDS).max(start + 1);
        row.push(zero.mean(&logs[start..end]) - (zero.mean(&powers[start..end]) + FLOOR).natural_log());
    }

    // The real part of the transform of the one-sided power is the autocorrelation.
    logs.fill(zero.cell());
    zero.fft(spare);
    let (lags, scale) = (spare.as_chunks::<2>().0, (zero.get(&spare[0]) + FLOOR).inverse());
    for band in 0..LAG_BANDS {
        let mut high = zero.same(f32::MIN);
        for [real, _] in &lags[octave(band, LAG_BANDS, bins, 3)] {
            high = high.at_least(zero.get(real));
        }
        row.push(scale * high);
    }
}
