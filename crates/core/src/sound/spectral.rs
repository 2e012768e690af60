//! The default features of a pass-by, from its spectrogram. None depends on gain, and only the first two
//! kinds on a fixed equaliser such as a microphone. `docs/methods.md` lists them.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use super::{RATE, Samples};
use crate::Scratch;
use crate::signal::{fill_hann, power_spectrum};
use crate::simd::{argmax, dot, exp_in_place, level, ln_in_place, normalise};

/// Samples in a frame.
pub const FRAME: usize = 1024;
/// Samples from one frame to the next.
pub const HOP: usize = 512;
/// The most bins that are read: up to 7 kHz, above which codecs and resamplers differ.
pub const MOST_BINS: usize = 448;
/// The fewest.
pub const LEAST_BINS: usize = 96;
/// The most frames of a pass-by.
pub const MOST_FRAMES: usize = 92;
/// The features that come first and give the shape of the mean spectrum.
pub const BANDS: usize = 48;
/// All the features.
pub const DIMS: usize = BANDS + BANDS / 2 + 3 * WIDE + WIDE + 24 + 24 + 2 * WIDE;

/// Bands of three.
const WIDE: usize = BANDS / 3;
/// Each bin is raised by this share of the mean, which hides what a codec does to faint ones.
const FLOOR: f32 = 1e-3;
const SECONDS_IN_HOP: f32 = HOP as f32 / RATE as f32;

/// One band over time; zero after the last frame.
type Track = [f32; MOST_FRAMES.next_multiple_of(16)];

/// The frames of so many samples.
pub const fn frames(samples: usize) -> usize {
    (samples + HOP).saturating_sub(FRAME) / HOP
}

/// The scratch that [`spectrogram`] and [`features`] need.
pub fn scratch_len() -> usize {
    Scratch::needed(&[3 * BANDS * size_of::<Track>() / 4])
}

/// Writes the power of the first `bins` bins of each frame of `samples`.
pub fn spectrogram<'a>(samples: impl Into<Samples<'a>>, bins: usize, out: &mut [f32], scratch: &mut [f32]) {
    let (samples, mut scratch) = (samples.into(), Scratch::new(scratch));
    let [taper, work, spare] = [(); 3].map(|()| scratch.take(FRAME));
    fill_hann(taper);
    for (frame, power) in (0..frames(samples.len())).zip(out.chunks_exact_mut(bins)) {
        power_spectrum(samples.read(frame * HOP, spare), taper, work, power);
    }
}

/// Each value's mean with the `reach` values to either side, or as many as there are.
#[inline(always)]
fn moving_mean(values: &[f32], reach: usize, out: &mut [f32]) {
    let (len, out) = (values.len(), &mut out[..values.len()]);
    let inner = reach.min(len)..len.saturating_sub(reach).max(reach.min(len));
    out.fill(0.0);
    for shift in (0..=2 * reach).filter(|_| !inner.is_empty()) {
        let share = 1.0 / (2 * reach + 1) as f32;
        out[inner.clone()].iter_mut().zip(&values[shift..]).for_each(|(sum, value)| *sum += share * value);
    }
    for at in (0..inner.start).chain(inner.end..len) {
        out[at] = mean(&values[at.saturating_sub(reach)..len.min(at + reach + 1)]);
    }
}

#[inline(always)]
fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[inline(always)]
fn mean_track(tracks: &[Track]) -> Track {
    let (mut sums, share) = ([0.0; _], 1.0 / tracks.len() as f32);
    tracks.iter().for_each(|track| sums.iter_mut().zip(track).for_each(|(sum, value)| *sum += share * value));
    sums
}

/// Takes `background`, the power in each bin of a site's quiet, out of a spectrogram.
pub fn subtract(background: &[f32], power: &mut [f32]) {
    let bins = background.len();
    let (mut sums, mut heard, mut gains) = ([0.0; MOST_BINS], [0.0; MOST_BINS], [0.0; MOST_BINS]);
    power.chunks_exact(bins).for_each(|frame| sums.iter_mut().zip(frame).for_each(|(sum, power)| *sum += power));
    moving_mean(&sums[..bins], 4, &mut heard);
    moving_mean(background, 4, &mut gains);
    let frames = (power.len() / bins) as f32;
    gains.iter_mut().zip(heard).for_each(|(gain, heard)| *gain = (1.0 - *gain * frames / (heard + 1e-30)).max(0.1));
    power.chunks_exact_mut(bins).for_each(|frame| frame.iter_mut().zip(gains).for_each(|(power, gain)| *power *= gain));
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

/// Hands out the places of the features in turn.
struct Out<'a>(&'a mut [f32]);

impl<'a> Out<'a> {
    #[inline(always)]
    fn put(&mut self, len: usize, mut value: impl FnMut(usize) -> f32) -> &'a mut [f32] {
        let (own, rest) = core::mem::take(&mut self.0).split_at_mut(len);
        self.0 = rest;
        own.iter_mut().enumerate().for_each(|(at, place)| *place = value(at));
        own
    }
}

/// Weights for the frames within about `width` seconds of `seconds` from the frame `peak`.
fn weights_near(peak: usize, frames: usize, seconds: f32, width: f32) -> Track {
    let centre = (peak as f32 + seconds / SECONDS_IN_HOP).clamp(0.0, (frames - 1) as f32);
    let mut weights: Track = core::array::from_fn(|frame| (frame as f32 - centre) * SECONDS_IN_HOP / width);
    weights.iter_mut().for_each(|away| *away = -0.5 * (*away * *away));
    exp_in_place(&mut weights);
    weights[frames..].fill(0.0);
    normalise(&mut weights);
    weights
}

/// How much each of four broad bands swells and fades, at six ranges of rates.
#[inline(always)]
fn modulation(wide: &[Track; WIDE], frames: usize, out: &mut Out<'_>) {
    let broad: [Track; 4] = core::array::from_fn(|at| mean_track(&wide[4 * at..][..4]));
    let first: Track =
        core::array::from_fn(|frame| libm::cosf(core::f32::consts::PI * (frame as f32 + 0.5) / frames as f32));
    // The cosines of the DCT, each from the two before it.
    let (mut before, mut cosines, mut squares) = ([1.0; _], first, [[0.0; MOST_FRAMES + 6]; 4]);
    for rate in 1..frames {
        squares.iter_mut().zip(&broad).for_each(|(own, track)| own[rate] = dot(track, &cosines));
        let next: Track = core::array::from_fn(|frame| 2.0 * first[frame] * cosines[frame] - before[frame]);
        (before, cosines) = (cosines, next);
    }
    let edges: [usize; 7] = core::array::from_fn(|at| ([1, 3, 5, 8, 14, 28, 62][at] * frames / 62).max(at + 1));
    let energy = |at: usize| {
        let own = &squares[at % 4][edges[at / 4]..edges[at / 4 + 1]];
        2.0 * dot(own, own) / (frames * own.len()) as f32 + 1e-4
    };
    ln_in_place(out.put(24, energy));
}

/// How peaked the spectrum is in each wide band: over the whole pass-by, and from moment to moment.
#[inline(always)]
fn fine_structure(power: &[f32], bins: usize, gain: f32, edges: &[usize; BANDS + 1], out: &mut Out<'_>) {
    let ([mut means, mut fine, mut near, mut far], blocks) = ([[0.0; MOST_BINS]; 4], power.chunks_exact(4 * bins));
    let share = 1.0 / blocks.len().max(1) as f32;
    for block in blocks {
        let mut logs = [FLOOR; MOST_BINS];
        block
            .chunks_exact(bins)
            .for_each(|frame| logs.iter_mut().zip(frame).for_each(|(sum, power)| *sum += gain / 4.0 * power));
        ln_in_place(&mut logs);
        moving_mean(&logs[..bins], 4, &mut near);
        for ((mean, fine), (log, near)) in means.iter_mut().zip(&mut fine).zip(logs.iter().zip(&near)) {
            (*mean, *fine) = (*mean + share * log, *fine + share * (log - near) * (log - near));
        }
    }
    moving_mean(&means[..bins], 2, &mut near);
    moving_mean(&means[..bins], 12, &mut far);
    near.iter_mut().zip(far).for_each(|(near, far)| *near = (*near - far) * (*near - far));
    for (squares, least) in [(near, 1e-3), (fine, 1e-2)] {
        ln_in_place(out.put(WIDE, |band| mean(&squares[edges[3 * band]..edges[3 * band + 3]]) + least));
    }
}

/// How the bands move against their neighbours, at three scales and in eight regions.
#[inline(always)]
fn ripple(smooth: &[Track], frames: usize, out: &mut Out<'_>) {
    let mut energies = [[1e-4; 8]; 3];
    for band in 0..BANDS {
        let mut means = [smooth[band]; 4];
        for (mean, reach) in means[1..].iter_mut().zip([1, 3, 7]) {
            *mean = mean_track(&smooth[band.saturating_sub(reach)..BANDS.min(band + reach + 1)]);
        }
        for (energies, pair) in energies.iter_mut().zip(means.windows(2)) {
            let change: Track = core::array::from_fn(|frame| pair[0][frame] - pair[1][frame]);
            energies[band / 6] += dot(&change, &change) / (6 * frames) as f32;
        }
    }
    ln_in_place(out.put(24, |at| energies[at / 8][at % 8]));
}

/// Writes the [`DIMS`] features of a [`spectrogram`] of one to [`MOST_FRAMES`] frames.
pub fn features(power: &[f32], bins: usize, out: &mut [f32], scratch: &mut [f32]) {
    dispatch!(level(), simd => extract(simd, power, bins, &mut Out(out), scratch));
}

#[simd]
fn extract<S: Simd>(_: S, power: &[f32], bins: usize, out: &mut Out<'_>, scratch: &mut [f32]) {
    let (frames, edges) = (power.len() / bins, band_edges(bins));
    let tracks: &mut [Track] = Scratch::new(scratch).take::<f32>(3 * BANDS * size_of::<Track>() / 4).as_chunks_mut().0;
    tracks.fill([0.0; _]);
    let (bands, rest) = tracks.split_at_mut(BANDS);
    let (logs, smooth) = rest.split_at_mut(BANDS);
    let mut total = 1e-25;
    for (band, (track, edges)) in bands.iter_mut().zip(edges.windows(2)).enumerate() {
        // Frames are the inner loop, so that no sum waits for the one before.
        for bin in edges[0]..edges[1] {
            track.iter_mut().zip(power[bin..].iter().step_by(bins)).for_each(|(sum, power)| *sum += power);
        }
        logs[band] = track.map(|sum| sum / (edges[1] - edges[0]) as f32);
        total += dot(track, &[1.0; size_of::<Track>() / 4]);
    }
    let gain = (frames * (bins - edges[0])) as f32 / total;
    logs.as_flattened_mut().iter_mut().for_each(|power| *power = *power * gain + FLOOR);
    ln_in_place(logs.as_flattened_mut());
    let present: Track = core::array::from_fn(|frame| f32::from(frame < frames));
    let means = out.put(BANDS, |band| dot(&logs[band], &present) / frames as f32);
    for ((track, smooth), mean) in logs.iter_mut().zip(&mut *smooth).zip(&*means) {
        track.iter_mut().zip(present).for_each(|(log, present)| *log = (*log - mean) * present);
        moving_mean(&track[..frames], 2, smooth);
    }
    let overall = mean(means);
    means.iter_mut().for_each(|mean| *mean -= overall);

    let wide: [Track; WIDE] = core::array::from_fn(|at| mean_track(&logs[3 * at..][..3]));
    let (mut loudness, mut spare) = (mean_track(&wide[4..]), [0.0; MOST_FRAMES]);
    moving_mean(&loudness[..frames], 3, &mut spare);
    moving_mean(&spare[..frames], 3, &mut loudness);
    let peak = argmax(&loudness[..frames]);
    let at_peak = weights_near(peak, frames, 0.0, 0.2);
    let of_band = |band: usize| gain * dot(&bands[band], &at_peak) + FLOOR * (edges[band + 1] - edges[band]) as f32;
    let shares = out.put(BANDS / 2, |pair| of_band(2 * pair) + of_band(2 * pair + 1));
    normalise(shares);
    shares.iter_mut().for_each(|share| *share = libm::sqrtf(*share));
    for seconds in [0.0, 0.25, 0.55] {
        let [early, late] = [-seconds, seconds].map(|seconds| weights_near(peak, frames, seconds, 0.11));
        out.put(WIDE, |band| dot(&wide[band], &early) + dot(&wide[band], &late));
    }
    let flux = |band: usize| {
        let track = mean_track(&smooth[3 * band..][..3]);
        let changes = track.iter().zip(&track[5.min(frames)..frames]).map(|(before, after)| (after - before).abs());
        changes.sum::<f32>() / frames.saturating_sub(5).max(1) as f32 + 0.01
    };
    ln_in_place(out.put(WIDE, flux));
    ripple(smooth, frames, out);
    modulation(&wide, frames, out);
    fine_structure(power, bins, gain, &edges, out);
}
