//! Copies of a window as the robot might have felt it: mirrored, under another load, mounted askew, or at another speed.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::features::{Layout, MAX_VIBRATION};
use groundsense_core::simd::{LANES, level};
use nalgebra::{Matrix3, Rotation3, Vector3};
use rand::prelude::*;

use crate::Random;

pub fn knob(name: &str, usual: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::var("K")
            .unwrap_or_default()
            .split(' ')
            .filter_map(|own| own.split_once('='))
            .map(|(a, b)| (a.into(), b.parse().unwrap()))
            .collect()
    });
    ALL.iter().find(|own| own.0 == name).map_or(usual, |own| own.1)
}

/// The terms of the filter that stands for the body's resonances.
const ORDER: usize = 6;
/// Frames in which that filter settles.
const SETTLING: usize = 16;
/// The interpolation between frames has so many taps, at so many places.
const TAPS: usize = 6;
const PHASES: usize = 16;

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
    /// `[lag][channel]`: each sample's prediction from those before it.
    body: [[f32; LANES]; ORDER],
    kernels: [[f32; TAPS]; PHASES],
}

/// The predictor with these autocorrelations, by Levinson's recursion, which is always stable.
fn predictor(correlations: [f64; ORDER + 1]) -> [f64; ORDER] {
    let (mut terms, mut error) = ([0.0; ORDER], correlations[0] * 1.0001 + 1e-30);
    for order in 0..ORDER {
        let explained: f64 = (0..order).map(|lag| terms[lag] * correlations[order - lag]).sum();
        let (reflection, before) = ((correlations[order + 1] - explained) / error, terms);
        (0..order).for_each(|lag| terms[lag] -= reflection * before[order - 1 - lag]);
        (terms[order], error) = (reflection, error * (1.0 - reflection * reflection));
    }
    terms
}

/// Of one channel of `windows`. Each window counts alike, however rough its ground.
fn correlations(windows: &[&[f32]], width: usize, channel: usize) -> [f64; ORDER + 1] {
    let mut sums = [0.0; ORDER + 1];
    for window in windows {
        let mut samples: Vec<f64> = window[channel..].iter().step_by(width).map(|&sample| sample.into()).collect();
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        samples.iter_mut().for_each(|sample| *sample -= mean);
        let at = |lag: usize| samples.iter().zip(&samples[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let power = at(0) + 1e-30;
        sums.iter_mut().enumerate().for_each(|(lag, sum)| *sum += at(lag) / power);
    }
    sums
}

/// Lanczos's kernel, for a place that lies `phase` past the middle tap.
fn kernel(phase: usize) -> [f32; TAPS] {
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (std::f32::consts::PI * x).sin() / (std::f32::consts::PI * x) };
    let distance = |tap: usize| tap as f32 - (TAPS / 2 - 1) as f32 - phase as f32 / PHASES as f32;
    std::array::from_fn(|tap| sinc(distance(tap)) * sinc(distance(tap) / (TAPS / 2) as f32))
}

impl Variation {
    /// For frames of `channels` that are like those of `windows`. `up` is where gravity shows, if it does.
    pub fn new(layout: Layout, channels: &[String], speeds: Vec<usize>, up: &[f32], windows: &[&[f32]]) -> Self {
        let place = |name| channels[..layout.vibration()].iter().position(|own| own == name);
        let mut body = [[0.0; LANES]; ORDER];
        for channel in 0..layout.vibration() {
            let terms = predictor(correlations(windows, layout.width(), channel));
            // Damping keeps the commonest speed's tread pattern from passing for a resonance.
            (0..ORDER).for_each(|lag| {
                body[lag][channel] = (terms[lag] * f64::from(knob("damp", 0.95)).powi(lag as i32 + 1)) as f32
            });
        }
        Self {
            layout,
            axes: [["ax", "ay", "az"].map(place), ["wx", "wy", "wz"].map(place)],
            speeds,
            up: if up.is_empty() { Vector3::z() } else { Vector3::from_column_slice(up) },
            body,
            kernels: std::array::from_fn(kernel),
        }
    }

    /// `[from][to]`: the channels' shaking times `gain`, turned about the vertical and perhaps mirrored.
    fn mixture(&self, gain: f32, yaw: f32, is_mirrored: bool) -> [[f32; LANES]; MAX_VIBRATION] {
        let side = if self.up.y.abs() < 0.7 { Vector3::y() } else { Vector3::x() };
        let across = (side - self.up * side.dot(&self.up)).normalize();
        let mirror = Matrix3::identity() - across * across.transpose() * if is_mirrored { 2.0 } else { 0.0 };
        let turn = Rotation3::new(self.up * yaw) * mirror * gain;
        let mut mixture = [[0.0; LANES]; MAX_VIBRATION];
        (0..self.layout.vibration()).for_each(|channel| mixture[channel][channel] = gain);
        // A mirror also reverses each sense of rotation.
        for (axes, sign) in self.axes.iter().zip([1.0, if is_mirrored { -1.0 } else { 1.0 }]) {
            let present = || axes.iter().enumerate().filter_map(|(axis, place)| Some((axis, (*place)?)));
            for (from, source) in present() {
                present().for_each(|(to, target)| mixture[source][target] = sign * turn[(to, from)]);
            }
        }
        mixture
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
        let is_paced = is_full && random.random::<f32>() < knob("p", 0.2);
        let pace = if is_paced { random.random_range(knob("lo", -0.1)..knob("hi", 0.8)).exp() } else { 1.0 };
        let (middle, reach) = (start + len / 2, ((len / 2 + SETTLING + 1) as f32 * pace) as usize + ORDER + TAPS);
        let pace = if (reach..(run.len() / width).saturating_sub(reach)).contains(&middle) { pace } else { 1.0 };
        let is_mirrored = is_full && random.random::<f32>() < knob("mi", 0.5);
        let gain = pace.powf(knob("co", 1.0))
            * (knob(if is_full { "g" } else { "gm" }, 0.4) * random.random_range(-1.0..1.0_f32)).exp();
        let mixture = self.mixture(gain, knob("yaw", 0.2) * random.random_range(-1.0..1.0), is_mirrored);

        let (first, paced);
        let mut frames = &run[start * width..][..len * width];
        if pace != 1.0 {
            let around = &run[(middle - reach) * width..(middle + reach) * width];
            paced = dispatch!(level(), simd => at_pace(simd, self, around, len, pace));
            frames = &paced[..len * width];
        }
        first = out.len();
        out.resize(first + len * width + LANES, 0.0);
        dispatch!(level(), simd => mix(simd, frames, width, &mixture[..self.layout.vibration()], &mut out[first..]));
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

/// Mixes the channels' shaking, and keeps their means. `out` has room for a vector past its last frame.
#[simd]
fn mix<S: Simd>(simd: S, frames: &[f32], width: usize, mixture: &[[f32; LANES]], out: &mut [f32]) {
    let means = mean(simd, frames, width);
    let mut offset = means;
    for (channel, shares) in mixture.iter().enumerate() {
        offset -= f32x16::load_array_ref(simd, shares) * means[channel];
    }
    for (at, frame) in frames.chunks_exact(width).enumerate() {
        let mut mixed = offset;
        for (shares, &sample) in mixture.iter().zip(frame) {
            mixed += f32x16::load_array_ref(simd, shares) * sample;
        }
        mixed.store_slice(&mut out[at * width..][..LANES]);
    }
}

/// The `len` frames at the middle of `around`, driven `pace` times as fast.
///
/// The ground's bumps then come sooner, but the body rings as before. So the body's filter is undone, what drove it is
/// played at the new pace, and the filter is applied again.
#[simd]
fn at_pace<S: Simd>(simd: S, own: &Variation, around: &[f32], len: usize, pace: f32) -> Vec<f32> {
    let (width, zero) = (own.layout.width(), f32x16::splat(simd, 0.0));
    let (count, means, mut recent) = (around.len() / width, mean(simd, around, width), [zero; ORDER]);
    let mut drive = Vec::with_capacity(count);
    for at in 0..count {
        let shaking = frame(simd, around, at * width) - means;
        drive.push(shaking - predicted(own, &recent));
        remember(&mut recent, shaking);
    }
    let (mut out, mut recent) = (vec![0.0; len * width + LANES], [zero; ORDER]);
    for at in 0..SETTLING + len {
        let place = (count / 2) as f32 + (at as f32 - (SETTLING + len / 2) as f32) * pace;
        // Smooth interpolation would leave the highest frequencies of a slower copy empty.
        let step = if pace < knob("nn", 1.0) {
            (place + 0.5) as usize * PHASES
        } else {
            (place * PHASES as f32 + 0.5) as usize
        };
        let mut shaking = zero;
        for (&driven, weight) in drive[step / PHASES + 1 - TAPS / 2..].iter().zip(own.kernels[step % PHASES]) {
            shaking += driven * weight;
        }
        shaking += predicted(own, &recent);
        remember(&mut recent, shaking);
        (shaking + means).store_slice(&mut out[at.saturating_sub(SETTLING) * width..][..LANES]);
    }
    out
}

#[inline(always)]
fn predicted<S: Simd>(own: &Variation, recent: &[f32x16<S>; ORDER]) -> f32x16<S> {
    let mut sum = f32x16::splat(recent[0].simd, 0.0);
    for (before, terms) in recent.iter().zip(&own.body).rev() {
        sum += *before * f32x16::load_array_ref(sum.simd, terms);
    }
    sum
}

#[inline(always)]
fn remember<T: Copy>(recent: &mut [T; ORDER], newest: T) {
    for lag in (1..ORDER).rev() {
        recent[lag] = recent[lag - 1];
    }
    recent[0] = newest;
}
