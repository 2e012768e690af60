//! Copies of a window as the robot might have felt it: mirrored, under another load, mounted askew, or at another speed.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::features::{Layout, MAX_VIBRATION};
use groundsense_core::simd::{LANES, level};
use nalgebra::{DMatrix, Matrix3, Rotation3, Vector3};
use rand::prelude::*;

use crate::Random;

/// The most that a copy's shaking is scaled by, as a natural logarithm.
const GAIN: f32 = 0.5;
/// The most that its sensor is turned about the vertical, in radians.
const YAW: f32 = 0.3;
/// The most that its sensor is moved along each axis, in metres.
const SHIFT: f32 = 0.06;
/// The share of copies at another speed.
const PACED: f32 = 0.15;
/// The logarithms of their speeds. Slower copies lost more than they gained: their upper tones were never sampled.
const PACES: std::ops::Range<f32> = 0.1..0.7;
/// The terms of the filter that stands for the body's resonances.
const ORDER: usize = 6;
/// Frames in which that filter settles.
const SETTLING: usize = 16;
/// The interpolation between frames has so many taps, at so many places.
const TAPS: usize = 6;
const PHASES: usize = 16;

/// `[from][to]`, by channel.
type Mixture = [[f32; LANES]; MAX_VIBRATION];

/// How far copies stray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// Load and mounting only, for a linear classifier, which could not follow more.
    Mild,
    /// Mirrors and speeds too.
    Full,
}

/// What a robot's frames hold, and how its body rings.
pub struct Variation {
    layout: Layout,
    /// The place of each axis of the accelerometer and of the gyroscope.
    axes: [[Option<usize>; 3]; 2],
    /// The places of the channels that grow with the speed.
    speeds: Vec<usize>,
    up: Vector3<f32>,
    rate: f32,
    body: [Mixture; ORDER],
    kernels: [[f32; TAPS]; PHASES],
}

/// `[lag][channel]`: what a sample adds to the prediction of a later frame. The Yule-Walker equations give a
/// filter that is always stable.
fn body(windows: &[&[f32]], width: usize, channels: usize) -> [Mixture; ORDER] {
    let mut products = vec![DMatrix::<f64>::zeros(channels, channels); ORDER + 1];
    for window in windows {
        let frames = DMatrix::from_column_slice(width, window.len() / width, window).rows(0, channels).transpose();
        let mut frames = frames.cast::<f64>();
        frames.column_iter_mut().for_each(|mut channel| channel.add_scalar_mut(-channel.mean()));
        // Each window counts alike, however rough its ground.
        frames /= frames.norm() + 1e-30;
        for (lag, sums) in products.iter_mut().enumerate() {
            let len = frames.nrows() - lag;
            sums.gemm_tr(1.0, &frames.rows(lag, len), &frames.rows(0, len), 1.0);
        }
    }
    let among_earlier = DMatrix::from_fn(ORDER * channels, ORDER * channels, |row, column| {
        let (row, column) = (row.min(column), row.max(column));
        let product = products[column / channels - row / channels][(row % channels, column % channels)];
        if row == column { product * 1.001 + 1e-20 } else { product }
    });
    let with_next =
        DMatrix::from_fn(ORDER * channels, channels, |row, to| products[row / channels + 1][(to, row % channels)]);
    let mut body = [Mixture::default(); ORDER];
    let terms = among_earlier.cholesky().map(|factor| factor.solve(&with_next));
    for (row, terms) in terms.iter().flat_map(DMatrix::row_iter).enumerate() {
        body[row / channels][row % channels].iter_mut().zip(&terms).for_each(|(to, &term)| *to = term as f32);
    }
    body
}

/// From -1 to 1, and mostly near 0, so that the robot as it was stays the commonest case.
fn stray(random: &mut Random) -> f32 {
    let even: f32 = random.random_range(-1.0..1.0);
    even * even.abs()
}

/// Lanczos's kernel, for a place that lies `phase` past the middle tap.
fn kernel(phase: usize) -> [f32; TAPS] {
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (std::f32::consts::PI * x).sin() / (std::f32::consts::PI * x) };
    let distance = |tap: usize| tap as f32 - (TAPS / 2 - 1) as f32 - phase as f32 / PHASES as f32;
    std::array::from_fn(|tap| sinc(distance(tap)) * sinc(distance(tap) / (TAPS / 2) as f32))
}

impl Variation {
    /// For frames of `channels` that are like those of `windows`. `up` is where gravity shows, if it does.
    pub fn new(
        layout: Layout,
        rate: f32,
        channels: &[String],
        speeds: Vec<usize>,
        up: &[f32],
        windows: &[&[f32]],
    ) -> Self {
        let place = |name| channels[..layout.vibration()].iter().position(|own| own == name);
        Self {
            layout,
            axes: [["ax", "ay", "az"].map(place), ["wx", "wy", "wz"].map(place)],
            speeds,
            up: if up.is_empty() { Vector3::z() } else { Vector3::from_column_slice(up) },
            rate,
            body: body(windows, layout.width(), layout.vibration()),
            kernels: std::array::from_fn(kernel),
        }
    }

    /// What each channel's samples add to a copy's frame, and what their changes add.
    fn remount(&self, gain: f32, is_mirrored: bool, random: &mut Random) -> [Mixture; 2] {
        let side = if self.up.y.abs() < 0.7 { Vector3::y() } else { Vector3::x() };
        let across = (side - self.up * side.dot(&self.up)).normalize();
        let mirror = Matrix3::identity() - across * across.transpose() * if is_mirrored { 2.0 } else { 0.0 };
        let turn = Rotation3::new(self.up * YAW * stray(random)) * mirror * gain;
        // Away from its place, a sensor also feels the body's angular acceleration.
        let shift = Vector3::from_fn(|_, _| SHIFT * stray(random));
        let swing = turn * shift.cross_matrix() * (self.rate / 2.0);
        let [mut mixture, mut lever] = [Mixture::default(); 2];
        (0..self.layout.vibration()).for_each(|channel| mixture[channel][channel] = gain);
        let put = |matrix: Matrix3<f32>, [from, to]: [usize; 2], into: &mut Mixture| {
            for (source, column) in self.axes[from].iter().zip(matrix.column_iter()) {
                for (places, &share) in self.axes[to].iter().map(|target| source.zip(*target)).zip(&column) {
                    places.into_iter().for_each(|(source, target)| into[source][target] = share);
                }
            }
        };
        put(turn, [0, 0], &mut mixture);
        // A mirror also reverses each sense of rotation.
        put(if is_mirrored { -turn } else { turn }, [1, 1], &mut mixture);
        put(swing, [1, 0], &mut lever);
        [mixture, lever]
    }

    /// Appends a copy of the `len` frames of `run` from `start`. It has the same middle.
    pub fn copy(
        &self,
        run: &[f32],
        start: usize,
        len: usize,
        strength: Strength,
        random: &mut Random,
        out: &mut Vec<f32>,
    ) {
        let (width, is_full) = (self.layout.width(), strength == Strength::Full);
        let pace = if is_full && random.random::<f32>() < PACED { random.random_range(PACES).exp() } else { 1.0 };
        let (middle, reach) = (start + len / 2, ((len / 2 + SETTLING + 1) as f32 * pace) as usize + ORDER + TAPS);
        let pace = if (reach..(run.len() / width).saturating_sub(reach)).contains(&middle) { pace } else { 1.0 };
        let is_mirrored = is_full && random.random::<f32>() < 0.5;
        // Shaking grows about as the speed does.
        let gain = pace * (GAIN * stray(random)).exp();
        let mixture = self.remount(gain, is_mirrored, random);

        let paced;
        let mut frames = &run[start * width..][..len * width];
        if pace != 1.0 {
            let around = &run[(middle - reach) * width..(middle + reach) * width];
            paced = dispatch!(level(), simd => at_pace(simd, self, around, len, pace));
            frames = &paced[..len * width];
        }
        let first = out.len();
        out.resize(first + len * width + LANES, 0.0);
        dispatch!(level(), simd => mix(simd, self.layout, frames, &mixture, &mut out[first..]));
        out.truncate(first + len * width);

        let slow = self.layout.vibration()..width;
        for (at, frame) in out[first..].chunks_exact_mut(width).enumerate().filter(|_| !slow.is_empty()) {
            let source = middle.wrapping_add_signed(((at as f32 - (len / 2) as f32) * pace).round() as isize);
            frame[slow.clone()].copy_from_slice(&run[source * width..][slow.clone()]);
            self.speeds.iter().for_each(|&channel| frame[channel] *= pace);
            let pairs = frame[slow.clone()].as_chunks_mut::<2>().0.iter_mut();
            pairs.take(if is_mirrored { self.layout.pairs } else { 0 }).for_each(|pair| pair.reverse());
        }
    }
}

/// A frame, and in the further lanes whatever follows it.
#[inline(always)]
fn frame<S: Simd>(simd: S, frames: &[f32], first: usize) -> f32x16<S> {
    match frames.get(first..first + LANES) {
        Some(values) => f32x16::from_slice(simd, values),
        None => f32x16::from_fn(simd, |lane| frames.get(first + lane).copied().unwrap_or(0.0)),
    }
}

#[inline(always)]
fn mean<S: Simd>(simd: S, frames: &[f32], width: usize) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for first in (0..frames.len()).step_by(width) {
        sum += frame(simd, frames, first);
    }
    sum / (frames.len() / width) as f32
}

/// The sum of each of `samples` times its row of `mixture`.
#[inline(always)]
fn mixed<S: Simd>(simd: S, samples: &[f32], mixture: &[[f32; LANES]]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (shares, &sample) in mixture.iter().zip(samples) {
        sum += f32x16::load_array_ref(simd, shares) * sample;
    }
    sum
}

/// Mixes the channels' shaking, and keeps their means. `out` has room for a vector past its last frame.
#[simd]
fn mix<S: Simd>(simd: S, layout: Layout, frames: &[f32], [mixture, lever]: &[Mixture; 2], out: &mut [f32]) {
    let (width, gyro, means) = (layout.width(), layout.gyro_axes(), mean(simd, frames, layout.width()));
    let (mixture, lever) = (&mixture[..layout.vibration()], &lever[gyro.clone()]);
    let offset = means - mixed(simd, &<[f32; LANES]>::from(means), mixture);
    let mut before = mixed(simd, &frames[gyro.clone()], lever);
    let mut now = before;
    for first in (0..frames.len()).step_by(width) {
        let next = mixed(simd, &frames[(first + width).min(frames.len() - width) + gyro.start..], lever);
        (offset + mixed(simd, &frames[first..], mixture) + (next - before)).store_slice(&mut out[first..][..LANES]);
        (before, now) = (now, next);
    }
}

/// The `len` frames at the middle of `around`, driven `pace` times as fast.
///
/// The ground's bumps then come sooner, but the body rings as before. So the body's filter is undone, what drove it is
/// played at the new pace, and the filter is applied again.
#[simd]
fn at_pace<S: Simd>(simd: S, own: &Variation, around: &[f32], len: usize, pace: f32) -> Vec<f32> {
    let (width, count) = (own.layout.width(), around.len() / own.layout.width());
    let (means, mut felt) = (mean(simd, around, width), vec![[0.0; LANES]; ORDER + count.max(SETTLING + len)]);
    let mut drive = Vec::with_capacity(count);
    for at in 0..count {
        let shaking = frame(simd, around, at * width) - means;
        drive.push(shaking - predicted(simd, own, &felt[at..]));
        felt[ORDER + at] = shaking.into();
    }
    let mut out = vec![0.0; len * width + LANES];
    for at in 0..SETTLING + len {
        let place = (count / 2) as f32 + (at as f32 - (SETTLING + len / 2) as f32) * pace;
        let step = (place * PHASES as f32 + 0.5) as usize;
        let mut shaking = f32x16::splat(simd, 0.0);
        for (&driven, &weight) in drive[step / PHASES + 1 - TAPS / 2..].iter().zip(&own.kernels[step % PHASES]) {
            shaking += driven * weight;
        }
        shaking += predicted(simd, own, &felt[at..]);
        felt[ORDER + at] = shaking.into();
        (shaking + means).store_slice(&mut out[at.saturating_sub(SETTLING) * width..][..LANES]);
    }
    out
}

/// The frame that the body's ringing makes of the first [`ORDER`] of `felt`.
#[inline(always)]
fn predicted<S: Simd>(simd: S, own: &Variation, felt: &[[f32; LANES]]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (before, terms) in felt.iter().zip(own.body.iter().rev()) {
        sum += mixed(simd, before, &terms[..own.layout.vibration()]);
    }
    sum
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    const IMU: Layout = Layout { accel: 3, gyro: 3, other: 0, held: 2, pairs: 1 };

    fn variation(layout: Layout, run: &[f32]) -> Variation {
        let names = ["ax", "ay", "az", "wx", "wy", "wz"].map(String::from);
        let windows: Vec<_> = run.chunks_exact(128 * layout.width()).collect();
        Variation::new(layout, 100.0, &names, (layout.vibration()..layout.width()).collect(), &[], &windows)
    }

    /// The cycles a frame of the strongest tone within `range`.
    fn strongest(samples: &[f32], range: std::ops::Range<usize>) -> f32 {
        let size = |cycles: &f32| {
            let parts = (0..).zip(samples).map(|(at, sample)| (sample, (TAU * cycles * at as f32).sin_cos()));
            let (re, im) = parts.fold((0.0, 0.0), |sum, (x, (sin, cos))| (sum.0 + x * cos, sum.1 + x * sin));
            f32::hypot(re, im)
        };
        range.map(|step| step as f32 / 100.0).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap()
    }

    #[test]
    fn another_pace_moves_the_treads_tone_and_leaves_the_bodys() {
        let (random, mut recent) = (&mut Random::seed_from_u64(1), [0.0; 2]);
        let mut ring = |drive: f32| {
            recent = [drive + 1.94 * (TAU * 0.3).cos() * recent[0] - 0.94 * recent[1], recent[0]];
            recent[0]
        };
        let noise: Vec<f32> = (0..12_800).map(|_| ring(random.random_range(-1.0..1.0))).collect();
        let own = variation(Layout { other: 1, ..Layout::default() }, &noise);
        let around: Vec<f32> = (0..2000).map(|at| noise[at] + (TAU * 0.06 * at as f32).sin()).collect();
        let paced = dispatch!(level(), simd => at_pace(simd, &own, &around, 1000, 1.5));
        assert_eq!(strongest(&paced, 1..20), 0.09);
        assert!((strongest(&paced, 20..50) - 0.3).abs() < 0.015);
    }

    #[test]
    fn a_copy_keeps_the_means_and_mirrors_sensors_and_wheels_together() {
        // It sways to the left as it pitches, and its right wheel is the faster.
        let frame = |at: usize| {
            let wave = (TAU * at as f32 / 16.0).sin();
            [0.0, wave, 9.81, 0.0, 0.01 * wave, 0.0, 1.0, 2.0]
        };
        let run: Vec<f32> = (0..1280).flat_map(frame).collect();
        let (own, random, mut mirrored) = (variation(IMU, &run), &mut Random::seed_from_u64(2), 0);
        for _ in 0..200 {
            let mut copy = Vec::new();
            own.copy(&run, 500, 128, Strength::Full, random, &mut copy);
            let mean = |of: fn(&[f32]) -> f32| copy.chunks(8).map(of).sum::<f32>() / 128.0;
            let is_mirrored = copy[6] > copy[7];
            assert!((mean(|own| own[2]) - 9.81).abs() < 0.02);
            assert_eq!(mean(|own| own[1] * own[4]) < 0.0, is_mirrored);
            assert_eq!(copy[6].max(copy[7]), 2.0 * copy[6].min(copy[7]));
            mirrored += usize::from(is_mirrored);
        }
        assert!((70..130).contains(&mirrored));
    }
}
