//! The features that tell how a pass-by's spectrum moves, and how peaked it is. Each writes what is to be logged.

use super::Spectrogram;
use super::spectral::{BANDS, FLOOR, MOST_BINS, MOST_FRAMES, WIDE};
use super::tracks::{TRACK, Track, dot, mean, mean_track, moving_mean, near};
use crate::signal::raised_cosine;
use crate::simd::step::{STEP, get, methods::*, put, same};
use crate::simd::{LANES, ln_in_place, load, padded, vectors, vectors_mut};

/// The frames in an eighth of a second.
const BLOCK: usize = 4;
/// The scratch of [`fine_structure`].
pub const FINE_SCRATCH: usize = MOST_BINS * padded(MOST_FRAMES / BLOCK);

/// How much each wide band changes in five frames.
#[inline(always)]
pub fn flux<S: Simd>(simd: S, smooth: &[Track], frames: usize, out: &mut [f32]) {
    let share = 1.0 / frames.saturating_sub(5).max(1) as f32;
    let weights: Track = core::array::from_fn(|frame| if frame + 5 < frames { share } else { 0.0 });
    for (out, three) in out.iter_mut().zip(smooth.chunks_exact(3)) {
        let (track, mut changes) = (mean_track(simd, three), [0.0; TRACK]);
        changes
            .iter_mut()
            .zip(track.iter().zip(&track[5..]))
            .for_each(|(to, (before, after))| *to = (after - before).abs());
        *out = dot(simd, &changes, &weights) + 0.01;
    }
}

/// How the bands move against their neighbours, at three scales and in eight regions.
#[inline(always)]
pub fn ripple<S: Simd>(simd: S, smooth: &[Track], frames: usize, out: &mut [f32]) {
    out.fill(1e-4);
    for at in (0..frames).step_by(STEP) {
        let mut below = [same(simd, 0.0); BANDS + 1];
        for band in 0..BANDS {
            below[band + 1] = below[band] + get(simd, &smooth[band][at..]);
        }
        for region in 0..8 {
            let mut energies = [same(simd, 0.0); 3];
            for (band, levels) in (6 * region..).zip(&smooth[6 * region..][..6]) {
                let mut finer = get(simd, &levels[at..]);
                for (energy, reach) in energies.iter_mut().zip([1, 3, 7]) {
                    let bands = near(band, reach, BANDS);
                    let coarser = (below[bands.end] - below[bands.start]) * (1.0 / bands.len() as f32);
                    (*energy, finer) = ((finer - coarser).mul_add(finer - coarser, *energy), coarser);
                }
            }
            for (scale, energy) in energies.into_iter().enumerate() {
                out[8 * scale + region] += energy.reduce_sum() / (6 * frames) as f32;
            }
        }
    }
}

/// How much each of four broad bands swells and fades, at six ranges of rates.
#[inline(always)]
pub fn modulation<S: Simd>(simd: S, wide: &[Track; WIDE], frames: usize, out: &mut [f32]) {
    let (mut broad, mut first) = ([[0.0; TRACK]; 4], [0.0; TRACK]);
    for (broad, four) in broad.iter_mut().zip(wide.chunks_exact(4)) {
        *broad = mean_track(simd, four);
    }
    for (frame, cosine) in first[..frames].iter_mut().enumerate() {
        *cosine = 1.0 - 2.0 * raised_cosine((frame as f32 + 0.5) / frames as f32);
    }
    // The cosines of the DCT, each from the two before it.
    let (mut before, mut cosines) = ([1.0; TRACK], first);
    let edges: [usize; 7] = core::array::from_fn(|at| ([1, 3, 5, 8, 14, 28, 62][at] * frames / 62).max(at + 1));
    out.fill(1e-4);
    for (out, rates) in out.chunks_exact_mut(4).zip(edges.windows(2)) {
        let share = 2.0 / (frames * (rates[1] - rates[0])) as f32;
        for _ in rates[0]..rates[1].min(frames) {
            for (energy, track) in out.iter_mut().zip(&broad) {
                let size = dot(simd, track, &cosines);
                *energy += share * size * size;
            }
            for at in (0..TRACK).step_by(STEP) {
                let (own, earlier) = (get(simd, &cosines[at..]), get(simd, &before[at..]));
                put(own, &mut before[at..]);
                put(get(simd, &first[at..]) * 2.0 * own - earlier, &mut cosines[at..]);
            }
        }
    }
}

/// How peaked the spectrum is in each wide band: over the whole pass-by, and from moment to moment.
#[inline(always)]
pub fn fine_structure<S: Simd>(
    simd: S,
    power: &Spectrogram<'_>,
    gain: f32,
    edges: &[usize; BANDS + 1],
    out: &mut [f32],
    scratch: &mut [f32],
) {
    let (bins, blocks) = (power.bins(), power.frames() / BLOCK);
    let (width, share) = (padded(blocks.max(1)), 1.0 / blocks.max(1) as f32);
    let weights: [f32; 2 * LANES] = core::array::from_fn(|block| if block < blocks { share } else { 0.0 });
    for (bin, sums) in scratch.chunks_exact_mut(width).take(bins).enumerate() {
        sum_blocks(simd, power.bin(bin), sums);
        for at in (0..width).step_by(STEP) {
            put(get(simd, &sums[at..]) * (gain / BLOCK as f32) + FLOOR, &mut sums[at..]);
        }
    }
    ln_in_place(&mut scratch[..bins * width]);
    let ([mut means, mut narrow, mut broad], (steady, brief)) = ([[0.0; MOST_BINS]; 3], out.split_at_mut(WIDE));
    brief.fill(1e-2);
    for at in (0..blocks).step_by(STEP) {
        let (weights, mut sum) = (get(simd, &weights[at..]), same(simd, 0.0));
        for (mean, sums) in means[..bins].iter_mut().zip(scratch.chunks_exact(width)) {
            *mean += (get(simd, &sums[at..]) * weights).reduce_sum();
        }
        // The sum is that of the bins `summed`, and slides along.
        let mut summed = 0..0;
        for (band, brief) in brief.iter_mut().enumerate() {
            let (own, mut squares) = (edges[3 * band]..edges[3 * band + 3], same(simd, 0.0));
            for bin in own.clone() {
                let around = near(bin, 4, bins);
                while summed.end < around.end {
                    (sum, summed.end) = (sum + get(simd, &scratch[summed.end * width + at..]), summed.end + 1);
                }
                while summed.start < around.start {
                    (sum, summed.start) = (sum - get(simd, &scratch[summed.start * width + at..]), summed.start + 1);
                }
                let detail = get(simd, &scratch[bin * width + at..]) - sum * (1.0 / around.len() as f32);
                squares = detail.mul_add(detail, squares);
            }
            *brief += (squares * weights).reduce_sum() / own.len() as f32;
        }
    }
    moving_mean(&means[..bins], 2, &mut narrow);
    moving_mean(&means[..bins], 12, &mut broad);
    narrow.iter_mut().zip(&broad).for_each(|(narrow, broad)| *narrow = (*narrow - broad) * (*narrow - broad));
    for (band, steady) in steady.iter_mut().enumerate() {
        *steady = mean(&narrow[edges[3 * band]..edges[3 * band + 3]]) + 1e-3;
    }
}

/// Writes the sum of each block of `frames`, and then zeros.
#[inline(always)]
fn sum_blocks<S: Simd>(simd: S, frames: &[f32], sums: &mut [f32]) {
    use fearless_simd::{f32x16, prelude::*};
    if STEP == 1 {
        sums.fill(0.0);
        return sums.iter_mut().zip(frames.chunks_exact(BLOCK)).for_each(|(sum, block)| *sum = block.iter().sum());
    }

    for (at, sums) in vectors_mut(sums).iter_mut().enumerate() {
        let mut four = [f32x16::splat(simd, 0.0); BLOCK];
        for (to, from) in four.iter_mut().zip(vectors(frames).iter().skip(BLOCK * at)) {
            *to = load(simd, from);
        }
        let ((a, b), (c, d)) = (four[0].deinterleave(four[1]), four[2].deinterleave(four[3]));
        let (even, odd) = (a + b).deinterleave(c + d);
        (even + odd).store_array(sums);
    }
}
