//! The power of each bin in each frame. A bin's frames lie together, so that every sum over bins runs on vectors.

use fearless_simd::{dispatch, prelude::*};

use super::Samples;
use super::frames::{AT_ONCE, band_powers};
use super::spectral::{FRAME, HOP, MOST_BINS, frames};
use super::tracks::moving_mean;
use crate::Scratch;
use crate::signal::fill_hann;
use crate::simd::{LANES, level, load, padded, vectors, vectors_mut};

/// What fills the lanes after the last frame.
const SILENCE: &[f32] = if AT_ONCE > 1 { &[0.0; FRAME] } else { &[] };

/// How a copy for training differs from its spectrogram.
pub struct Alteration<'a> {
    /// Its first frame.
    pub start: usize,
    /// Each bin is taken from so many times its frequency.
    pub pitch: f32,
    /// The mean power that is added to each bin.
    pub noise: &'a [f32],
    /// How that varies from place to place: as many values as the copy's memory.
    pub speckles: &'a [f32],
    /// What each bin is then multiplied by.
    pub gains: &'a [f32],
}

/// A spectrogram, in memory that the caller owns.
pub struct Spectrogram<'a> {
    /// One vector longer than its bins, so that a load may start at any frame.
    power: &'a mut [f32],
    bins: usize,
    frames: usize,
}

impl<'a> Spectrogram<'a> {
    /// The memory that one takes.
    pub const fn memory_len(bins: usize, frames: usize) -> usize {
        bins * padded(if frames == 0 { 1 } else { frames }) + LANES
    }

    /// The scratch that [`Self::of`] needs.
    pub fn scratch_len() -> usize {
        Scratch::needed(&[FRAME, FRAME, (LANES + 1) * HOP])
    }

    /// It has at least one frame.
    pub fn silent(bins: usize, frames: usize, memory: &'a mut [f32]) -> Self {
        let power = &mut memory[..Self::memory_len(bins, frames)];
        power.fill(0.0);
        Self { power, bins, frames: frames.max(1) }
    }

    /// The first `bins` bins of each frame of `samples`.
    pub fn of<'s>(samples: impl Into<Samples<'s>>, bins: usize, memory: &'a mut [f32], scratch: &mut [f32]) -> Self {
        let (samples, mut scratch) = (samples.into(), Scratch::new(scratch));
        let (count, [taper, work]) = (frames(samples.len()), [FRAME; 2].map(|len| scratch.take(len)));
        let (spare, own) = (scratch.take((AT_ONCE + 1) * HOP), Self::silent(bins, count, memory));
        fill_hann(taper);
        let Some(taper) = taper.as_array::<FRAME>() else { return own };
        for first in (0..count).step_by(AT_ONCE) {
            let samples = samples.read(first * HOP, spare);
            let frames = core::array::from_fn(|at| samples.get(at * HOP..at * HOP + FRAME).unwrap_or(SILENCE));
            let put = |bin, powers: [f32; AT_ONCE]| {
                own.power[bin * padded(count) + first..][..AT_ONCE].copy_from_slice(&powers)
            };
            band_powers(frames, taper, work, (0..bins).map(|bin| bin..bin + 1), put);
        }
        own
    }

    #[allow(missing_docs)]
    pub fn frames(&self) -> usize {
        self.frames
    }

    #[allow(missing_docs)]
    pub fn bins(&self) -> usize {
        self.bins
    }

    /// The frames of `bin`, and then zeros up to a whole number of vectors.
    #[inline(always)]
    pub fn bin(&self, bin: usize) -> &[f32] {
        &self.power[bin * padded(self.frames)..][..padded(self.frames)]
    }

    /// Each [`Self::bin`]. The zeros must stay.
    #[inline(always)]
    pub fn bins_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.power.chunks_exact_mut(padded(self.frames)).take(self.bins)
    }

    /// Becomes an altered part of `whole`.
    pub fn alter(&mut self, whole: &Spectrogram<'_>, how: &Alteration<'_>) {
        let Alteration { start, pitch, noise, speckles, gains } = *how;
        let (frames, width) = (self.frames, padded(self.frames));
        let last: [f32; LANES] = core::array::from_fn(|lane| f32::from(width - LANES + lane < frames));
        dispatch!(level(), simd => {
            for (bin, (own, speckles)) in self.bins_mut().zip(speckles.chunks_exact(width)).enumerate() {
                let source = ((bin as f32 * pitch + 0.5) as usize).min(whole.bins - 1);
                let (own, from) = (vectors_mut(own), vectors(&whole.power[source * padded(whole.frames) + start..]));
                for (own, (from, speckles)) in own.iter_mut().zip(from.iter().zip(vectors(speckles))) {
                    (load(simd, speckles).mul_add(noise[bin], load(simd, from)) * gains[bin]).store_array(own);
                }
                let end = &mut own[width / LANES - 1];
                (load(simd, end) * load(simd, &last)).store_array(end);
            }
        });
    }

    /// Takes out `background`, the power in each bin of a site's quiet.
    pub fn subtract(&mut self, background: &[f32]) {
        let (bins, frames) = (self.bins(), self.frames as f32);
        let [mut sums, mut heard, mut quiet] = [[0.0; MOST_BINS]; 3];
        sums[..bins].iter_mut().enumerate().for_each(|(bin, own)| *own = self.bin(bin).iter().sum());
        moving_mean(&sums[..bins], 4, &mut heard);
        moving_mean(&background[..bins], 4, &mut quiet);
        for (bin, (quiet, heard)) in self.bins_mut().zip(quiet.iter().zip(&heard)) {
            let gain = (1.0 - quiet * frames / (heard + 1e-30)).max(0.1);
            bin.iter_mut().for_each(|power| *power *= gain);
        }
    }
}
