//! Altered copies of a clip, so that a model learns the vehicle, not the speed, the site or the microphone.

use std::f32::consts::{LN_10, PI};

use groundsense_core::simd::{dot, exp_in_place};
use groundsense_core::sound::RATE;
use groundsense_core::sound::spectral::{self, FRAME, HOP};
use groundsense_learn::Random;
use rand::prelude::*;
use rand_distr::{Exp1, StandardNormal};

use super::cutting::Cut;

const HERTZ_IN_BIN: f32 = RATE as f32 / FRAME as f32;
const SPECKLES: usize = 1 << 16;

/// What all copies share.
pub struct Augmenter {
    bins: usize,
    /// Cosines over the logarithm of frequency, of which an equaliser is a random sum.
    curves: [Vec<f32>; 4],
    /// How the power of noise varies from bin to bin and frame to frame.
    speckles: Vec<f32>,
}

impl Augmenter {
    pub fn new(bins: usize) -> Self {
        let place = |bin: usize| (bin as f32 * HERTZ_IN_BIN / 60.0).ln_1p() / (7000.0_f32 / 60.0).ln_1p();
        let curves =
            [1.0, 2.0, 3.0, 4.0].map(|k: f32| (0..bins).map(|bin| (PI * k * place(bin)).cos() / k.sqrt()).collect());
        Self { bins, curves, speckles: Random::seed_from_u64(0).sample_iter(Exp1).take(SPECKLES).collect() }
    }

    /// Low-pass noise, 5 to 25 dB below the loudest half second.
    fn add_noise(&self, power: &mut [f32], random: &mut Random) {
        let corner = 50.0 * 20_f32.powf(random.random()) / HERTZ_IN_BIN;
        let shape: Vec<f32> = (0..self.bins).map(|bin| 1.0 / (1.0 + (bin as f32 / corner).powi(2))).collect();
        let ones = vec![1.0; self.bins];
        let totals: Vec<f32> = power.chunks_exact(self.bins).map(|frame| dot(frame, &ones)).collect();
        let loudest =
            totals.windows(totals.len().min(15)).map(|near| near.iter().sum::<f32>() / 15.0).fold(0.0, f32::max);
        let gain = loudest / dot(&shape, &ones) * 10_f32.powf(-random.random_range(0.5..2.5));
        for frame in power.chunks_exact_mut(self.bins) {
            let speckles = &self.speckles[random.random_range(0..SPECKLES - self.bins)..];
            frame
                .iter_mut()
                .zip(shape.iter().zip(speckles))
                .for_each(|(power, (shape, speckle))| *power += gain * shape * speckle);
        }
    }

    /// A smooth curve of about ±4 dB, and now and then the cut-off of a poor codec.
    fn equalise(&self, power: &mut [f32], random: &mut Random) {
        let mut gains = vec![0.0; self.bins];
        for curve in &self.curves {
            let depth = 2.5 * LN_10 / 10.0 * random.sample::<f32, _>(StandardNormal);
            gains.iter_mut().zip(curve).for_each(|(gain, curve)| *gain += depth * curve);
        }
        exp_in_place(&mut gains);
        if random.random_bool(0.15) {
            gains
                .iter_mut()
                .skip((random.random_range(3400.0..7000.0) / HERTZ_IN_BIN) as usize)
                .for_each(|gain| *gain = 0.0);
        }
        power
            .chunks_exact_mut(self.bins)
            .for_each(|frame| frame.iter_mut().zip(&gains).for_each(|(power, gain)| *power *= gain));
    }

    /// Gives `take` the features of `cut`, and then those of so many `copies`.
    pub fn features(&self, cut: &Cut, copies: usize, random: &mut Random, mut take: impl FnMut(&[f32])) {
        let (bins, first) = (self.bins, cut.window.start / HOP);
        let (all, frames) = (spectral::frames(cut.samples.len()), spectral::frames(cut.window.len()));
        let (mut whole, mut power) = (vec![0.0; all * bins], vec![0.0; frames * bins]);
        let (mut row, mut scratch) = ([0.0; spectral::DIMS], vec![0.0; spectral::scratch_len()]);
        spectral::spectrogram(&cut.samples, bins, &mut whole, &mut scratch);
        spectral::features(&whole[first * bins..][..frames * bins], bins, &mut row, &mut scratch);
        take(&row);
        for _ in 0..copies {
            let start = (first + random.random_range(0..=60)).saturating_sub(30).min(all - frames);
            let [speed, pitch] = [0.2, 0.08].map(|most: f32| random.random_range(-most..most).exp());
            let sources: Vec<usize> =
                (0..bins).map(|bin| ((bin as f32 * pitch + 0.5) as usize).min(bins - 1)).collect();
            for (frame, power) in power.chunks_exact_mut(bins).enumerate() {
                // Past the window's ends, time is mirrored.
                let source =
                    ((frame as f32 - frames as f32 / 2.0) * speed + frames as f32 / 2.0).round().abs() as usize;
                let source = &whole[(start + source.min((2 * frames).saturating_sub(2 + source))) * bins..][..bins];
                power.iter_mut().zip(&sources).for_each(|(power, &bin)| *power = source[bin]);
            }
            if random.random_bool(0.5) {
                self.add_noise(&mut power, random);
            }
            self.equalise(&mut power, random);
            spectral::features(&power, bins, &mut row, &mut scratch);
            take(&row);
        }
    }
}
