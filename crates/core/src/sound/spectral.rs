//! The default features of a pass-by, from its spectrogram. None depends on gain, and only the first two
//! kinds on a fixed equaliser such as a microphone. `docs/methods/vehicle.md` lists them.

use fearless_simd::dispatch;
use fearless_simd_macros::simd;

use super::texture::{FINE_SCRATCH, fine_structure, flux, modulation, ripple};
use super::tracks::{TRACK, Track, dot, mean, mean_track, moving_mean, near};
use super::{RATE, Spectrogram};
use crate::Scratch;
use crate::simd::step::{STEP, get, methods::*, put, same};
use crate::simd::{argmax, exp_in_place, level, ln_in_place, normalise, padded, sqrt_in_place};

/// Samples in a frame.
pub const FRAME: usize = 1024;
/// Samples from one frame to the next.
pub const HOP: usize = 512;
/// The most bins that are read: up to 7 kHz, above which codecs and resamplers differ.
pub const MOST_BINS: usize = 448;
/// The fewest.
pub(super) const LEAST_BINS: usize = 96;
/// The most frames of a pass-by.
pub const MOST_FRAMES: usize = 92;
/// The features that come first and give the shape of the mean spectrum.
pub const BANDS: usize = 48;
/// All the features.
pub const DIMS: usize = BANDS + BANDS / 2 + 3 * WIDE + WIDE + 24 + 24 + 2 * WIDE;

/// Bands of three.
pub(super) const WIDE: usize = BANDS / 3;
/// Each bin is raised by this share of the mean, which hides what a codec does to faint ones.
pub(super) const FLOOR: f32 = 1e-3;
const SECONDS_IN_HOP: f32 = HOP as f32 / RATE as f32;

/// The frames of so many samples.
pub const fn frames(samples: usize) -> usize {
    (samples + HOP).saturating_sub(FRAME) / HOP
}

/// The scratch that [`Spectrogram::of`] and [`features`] need.
pub fn scratch_len() -> usize {
    Scratch::needed(&[FINE_SCRATCH.max((3 * BANDS + 2) * TRACK)]).max(Spectrogram::scratch_len())
}

/// The first bin of each band, and the end. They are even in log(frequency + 150 Hz), and at least one bin apart.
pub fn band_edges(bins: usize) -> [usize; BANDS + 1] {
    let hertz = RATE as f32 / FRAME as f32;
    let (growth, mut least) = (libm::powf((bins as f32 * hertz + 150.0) / 180.0, 1.0 / BANDS as f32), 0);
    let mut shifted = 180.0;
    core::array::from_fn(|_| {
        let edge = (((shifted - 150.0) / hertz + 0.5) as usize).max(least);
        (shifted, least) = (shifted * growth, edge + 1);
        edge
    })
}

/// Weights for the frames within about `width` seconds of `seconds` from the frame `peak`.
#[inline(always)]
fn weights_near<S: Simd>(simd: S, peak: usize, frames: usize, seconds: f32, width: f32) -> Track {
    let centre = (peak as f32 + seconds / SECONDS_IN_HOP).clamp(0.0, (frames - 1) as f32);
    let mut weights = [0.0; TRACK];
    for (weight, frame) in weights.iter_mut().zip(0_i32..) {
        let away = (frame as f32 - centre) * (SECONDS_IN_HOP / width);
        *weight = -0.5 * away * away;
    }
    exp_in_place(&mut weights);
    weights[frames..].fill(0.0);
    let share = 1.0 / dot(simd, &weights, &[1.0; TRACK]);
    weights.iter_mut().for_each(|weight| *weight *= share);
    weights
}

/// Writes the power of each band in each frame, and returns the gain that makes the mean of a bin 1.
#[inline(always)]
fn sum_bands<S: Simd>(simd: S, power: &Spectrogram<'_>, edges: &[usize; BANDS + 1], bands: &mut [Track]) -> f32 {
    let mut total = same(simd, 0.0);
    for (track, edges) in bands.iter_mut().zip(edges.windows(2)) {
        for at in (0..TRACK).step_by(STEP) {
            let mut sum = same(simd, 0.0);
            for bin in edges[0]..if at < padded(power.frames()) { edges[1] } else { 0 } {
                sum += get(simd, &power.bin(bin)[at..]);
            }
            put(sum, &mut track[at..]);
            total += sum;
        }
    }
    (power.frames() * (power.bins() - edges[0])) as f32 / (total.reduce_sum() + 1e-25)
}

/// Plays `tracks` at another `speed` about their middle. Past their ends, time is mirrored.
fn hasten(tracks: &mut [Track], frames: usize, speed: f32) {
    let sources: [usize; MOST_FRAMES] = core::array::from_fn(|frame| {
        let source = (((frame as f32 - frames as f32 / 2.0) * speed + frames as f32 / 2.0).abs() + 0.5) as usize;
        source.min((2 * frames).saturating_sub(2 + source)).min(frames - 1)
    });
    for track in tracks {
        let before = *track;
        track[..frames].iter_mut().zip(&sources).for_each(|(power, &source)| *power = before[source]);
    }
}

/// Writes the [`DIMS`] features of a spectrogram of at most [`MOST_FRAMES`] frames, as if its vehicle went
/// `speed` times as fast.
pub fn features(power: &Spectrogram<'_>, speed: f32, out: &mut [f32], scratch: &mut [f32]) {
    dispatch!(level(), simd => extract(simd, power, speed, out, Scratch::new(scratch).rest()));
}

#[simd]
fn extract<S: Simd>(simd: S, power: &Spectrogram<'_>, speed: f32, mut out: &mut [f32], scratch: &mut [f32]) {
    let (frames, edges) = (power.frames(), band_edges(power.bins()));
    let [means, shares, shape, moving] =
        [BANDS, BANDS / 2, 3 * WIDE, 3 * WIDE + 48].map(|len| out.split_off_mut(..len).unwrap_or_default());
    let (smooth, rest) = scratch.as_chunks_mut::<TRACK>().0.split_at_mut(BANDS);
    // The logs lie between zeros, which the smoothing reads.
    let (bands, spaced) = rest.split_at_mut(BANDS);
    let (spaced, gain) = (&mut spaced[..BANDS + 2], sum_bands(simd, power, &edges, bands));
    if speed != 1.0 {
        hasten(bands, frames, speed);
    }
    (spaced[0], spaced[BANDS + 1]) = ([0.0; _], [0.0; _]);
    let logs = &mut spaced[1..=BANDS];
    for ((logs, track), edges) in logs.iter_mut().zip(&*bands).zip(edges.windows(2)) {
        let gain = gain / (edges[1] - edges[0]) as f32;
        logs.iter_mut().zip(track).for_each(|(log, power)| *log = power * gain + FLOOR);
    }
    ln_in_place(logs.as_flattened_mut());
    let (mut present, mut of_five, mut wide) = ([0.0; TRACK], [0.0; TRACK], [[0.0; TRACK]; WIDE]);
    for frame in 0..frames {
        (present[frame], of_five[frame]) = (1.0, 1.0 / near(frame, 2, frames).len() as f32);
    }
    for (track, mean) in logs.iter_mut().zip(&mut *means) {
        let own = dot(simd, track, &present) / frames as f32;
        track.iter_mut().zip(&present).for_each(|(log, present)| *log = (*log - own) * present);
        *mean = own;
    }
    let overall = mean(means);
    means.iter_mut().for_each(|mean| *mean -= overall);
    for (wide, three) in wide.iter_mut().zip(logs.chunks_exact(3)) {
        *wide = mean_track(simd, three);
    }
    for (band, smooth) in smooth.iter_mut().enumerate() {
        let logs = &spaced.as_flattened()[(band + 1) * TRACK - 2..][..TRACK + 4];
        for at in (0..TRACK).step_by(STEP) {
            let mut sum = get(simd, &logs[at..]);
            for shift in 1..5 {
                sum += get(simd, &logs[at + shift..]);
            }
            put(sum * get(simd, &of_five[at..]), &mut smooth[at..]);
        }
    }

    let (mut loudness, mut spare) = (mean_track(simd, &wide[4..]), [0.0; MOST_FRAMES]);
    moving_mean(&loudness[..frames], 3, &mut spare);
    moving_mean(&spare[..frames], 3, &mut loudness);
    let peak = argmax(&loudness[..frames]);
    let at_peak = weights_near(simd, peak, frames, 0.0, 0.2);
    shares.fill(0.0);
    for (band, track) in bands.iter().enumerate() {
        shares[band / 2] += gain * dot(simd, track, &at_peak) + FLOOR * (edges[band + 1] - edges[band]) as f32;
    }
    normalise(shares);
    sqrt_in_place(shares);
    shape.fill(0.0);
    for (side, seconds) in [0.0, 0.0, -0.25, 0.25, -0.55, 0.55].into_iter().enumerate() {
        let weights = weights_near(simd, peak, frames, seconds, 0.11);
        for (level, track) in shape[side / 2 * WIDE..].iter_mut().zip(&wide) {
            *level += dot(simd, track, &weights);
        }
    }
    flux(simd, smooth, frames, &mut moving[..WIDE]);
    ripple(simd, smooth, frames, &mut moving[WIDE..][..24]);
    modulation(simd, &wide, frames, &mut moving[WIDE + 24..][..24]);
    fine_structure(simd, power, gain, &edges, &mut moving[WIDE + 48..], scratch);
    ln_in_place(moving);
}
