//! Copies of a window as the robot might have felt it: mirrored, under another load, mounted askew, or at another speed.

mod body;
mod mixing;

use fearless_simd::dispatch;
use groundsense_core::features::Layout;
use groundsense_core::simd::{LANES, level};
use nalgebra::{Matrix3, Rotation3, Vector3};
use rand::prelude::*;

use self::body::Body;
use self::mixing::{Mixture, mix};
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
    body: Body,
}

/// From -1 to 1, and mostly near 0, so that the robot as it was stays the commonest case.
fn stray(random: &mut Random) -> f32 {
    let even: f32 = random.random_range(-1.0..1.0);
    even * even.abs()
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
            body: Body::new(layout, windows),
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
        let (middle, reach) = (start + len / 2, Body::reach(len, pace));
        let pace = if (reach..(run.len() / width).saturating_sub(reach)).contains(&middle) { pace } else { 1.0 };
        let is_mirrored = is_full && random.random::<f32>() < 0.5;
        // Shaking grows about as the speed does.
        let gain = pace * (GAIN * stray(random)).exp();
        let mixture = self.remount(gain, is_mirrored, random);

        let paced;
        let mut frames = &run[start * width..][..len * width];
        if pace != 1.0 {
            let around = &run[(middle - reach) * width..(middle + reach) * width];
            paced = self.body.at_pace(around, len, pace);
            frames = &paced;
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
