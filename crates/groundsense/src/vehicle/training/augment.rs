//! Altered copies of a clip, so that a model learns the vehicle, not the speed, the site or the microphone.

use std::f32::consts::{LN_10, PI};
use std::ops::Range;

use groundsense_core::Scratch;
use groundsense_core::simd::{dot, exp_in_place};
use groundsense_core::sound::spectral::{self, FRAME, HOP};
use groundsense_core::sound::{Alteration, RATE, Spectrogram};
use groundsense_learn::Random;
use rand::prelude::*;
use rand_distr::{Exp1, StandardNormal};

use crate::vehicle::sounds::cutting::Cut;

const HERTZ_IN_BIN: f32 = RATE as f32 / FRAME as f32;
const SPECKLES: usize = 1 << 16;

/// What all copies share.
pub struct Augmenter {
    bins: usize,
    /// Cosines over the logarithm of frequency, of which an equaliser is a random sum.
    curves: Vec<Vec<f32>>,
    /// How the power of noise varies from bin to bin and frame to frame.
    speckles: Vec<f32>,
}

impl Augmenter {
    pub fn new(bins: usize) -> Self {
        let place = |bin: usize| (bin as f32 * HERTZ_IN_BIN / 60.0).ln_1p() / (7000.0_f32 / 60.0).ln_1p();
        let curves = (1..=6_u8)
            .map(f32::from)
            .map(|k: f32| (0..bins).map(|bin| (PI * k * place(bin)).cos() / k.sqrt()).collect())
            .collect();
        Self { bins, curves, speckles: Random::seed_from_u64(0).sample_iter(Exp1).take(SPECKLES).collect() }
    }

    /// The power in each bin of low-pass noise, or of distant traffic that sounds like the clip's `own` spectrum,
    /// 5 to 25 dB below `loudest`.
    fn noise(&self, own: &[f32], loudest: f32, random: &mut Random) -> Vec<f32> {
        let corner = 50.0 * 20_f32.powf(random.random()) / HERTZ_IN_BIN;
        let mut noise: Vec<f32> = if random.random_bool(0.5) {
            self.curve(4.0, random).iter().zip(own).map(|(gain, own)| gain * own).collect()
        } else {
            (0..self.bins as i32).map(|bin| 1.0 / (1.0 + (bin as f32 / corner).powi(2))).collect()
        };
        let gain = loudest / (noise.iter().sum::<f32>() + 1e-30) * 10_f32.powf(-random.random_range(0.5..2.5));
        noise.iter_mut().for_each(|power| *power *= gain);
        noise
    }

    /// Smooth gains of power, whose slowest wave has a deviation of so many `decibels`.
    fn curve(&self, decibels: f32, random: &mut Random) -> Vec<f32> {
        let mut gains = vec![0.0; self.bins];
        for curve in &self.curves {
            let depth = decibels * LN_10 / 10.0 * random.sample::<f32, _>(StandardNormal);
            gains.iter_mut().zip(curve).for_each(|(gain, curve)| *gain += depth * curve);
        }
        exp_in_place(&mut gains);
        gains
    }

    /// A curve of about ±4 dB, and now and then the cut-off of a poor codec.
    fn equaliser(&self, random: &mut Random) -> Vec<f32> {
        let mut gains = self.curve(2.5, random);
        if random.random_bool(0.15) {
            gains[self.bins.min((random.random_range(3400.0..7000.0) / HERTZ_IN_BIN) as usize)..].fill(0.0);
        }
        gains
    }

    /// Gives `take` the features of `cut`, and then those of so many `copies`.
    pub fn features(
        &self,
        cut: &Cut,
        copies: usize,
        random: &mut Random,
        scratch: &mut Vec<f32>,
        mut take: impl FnMut(&[f32]),
    ) {
        let (bins, first, mut row) = (self.bins, cut.window.start / HOP, [0.0; spectral::DIMS]);
        let (all, frames) = (spectral::frames(cut.samples.len()), spectral::frames(cut.window.len()));
        let pieces =
            [Spectrogram::memory_len(bins, all), Spectrogram::memory_len(bins, frames), spectral::scratch_len()];
        scratch.resize(scratch.len().max(Scratch::needed(&pieces)), 0.0);
        let mut scratch = Scratch::new(scratch);
        let [whole, copy, scratch] = pieces.map(|len| scratch.take(len));
        let (whole, mut copy) =
            (Spectrogram::of(&cut.samples, bins, whole, scratch), Spectrogram::silent(bins, frames, copy));
        let (own, loudest) = outline(&whole, first..first + frames);
        let (silence, flat) = (vec![0.0; bins], vec![1.0; bins]);
        let mut measure = |how: Alteration<'_>, speed| {
            copy.alter(&whole, &how);
            spectral::features(&copy, speed, &mut row, scratch);
            take(&row);
        };
        measure(Alteration { start: first, pitch: 1.0, noise: &silence, speckles: &self.speckles, gains: &flat }, 1.0);
        for _ in 0..copies {
            let start = (first + random.random_range(0..=60)).saturating_sub(30).min(all - frames);
            let [speed, pitch] = [0.3, 0.05].map(|most: f32| random.random_range(-most..=most).exp());
            let noise = random.random_bool(0.5).then(|| self.noise(&own, loudest, random));
            let (gains, speckles) =
                (&self.equaliser(random), &self.speckles[random.random_range(0..SPECKLES - pieces[1])..]);
            measure(Alteration { start, pitch, noise: noise.as_ref().unwrap_or(&silence), speckles, gains }, speed);
        }
    }
}

/// The smoothed spectrum of some `frames`, and the power of a frame in their loudest half second.
fn outline(power: &Spectrogram<'_>, frames: Range<usize>) -> (Vec<f32>, f32) {
    let (mut totals, ones) = (vec![0.0; power.bin(0).len()], vec![1.0; power.bin(0).len()]);
    let of_bin = |bin| {
        totals.iter_mut().zip(power.bin(bin)).for_each(|(total, power)| *total += power);
        dot(power.bin(bin), &ones)
    };
    let sums: Vec<f32> = (0..power.bins()).map(of_bin).collect();
    let smooth =
        (0..sums.len()).map(|bin| sums[bin.saturating_sub(4).min(sums.len() - 9)..][..9].iter().sum()).collect();
    (
        smooth,
        totals[frames.clone()]
            .windows(frames.len().min(15))
            .map(|near| near.iter().sum::<f32>() / 15.0)
            .fold(0.0, f32::max),
    )
}
