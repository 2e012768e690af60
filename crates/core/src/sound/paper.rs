//! The features of Starzacher and Rinner (2009): means over blocks of 256 samples at 8 kHz.
//!
//! As in their equations, a block is not tapered, and frequencies are in bins of 31.25 Hz, from 0 to 127.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::signal::real_fft;
use crate::simd::{dot, level, ln_in_place};

/// Samples a second.
pub const RATE: u32 = 8000;
/// Samples in a block.
pub const BLOCK: usize = 256;
const BINS: usize = BLOCK / 2;
const ROLL_OFF: f32 = 0.85;
/// From 2.5 to 16 ms: the period of a pitch from 400 down to 63 Hz.
const QUEFRENCIES: core::ops::Range<usize> = 20..BINS;
/// Keeps silence finite. The cepstrum also ignores what lies 100 dB below the block's power.
const TINY: f32 = 1e-20;

/// One value for a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The mean square of the samples (equation 1).
    Energy,
    /// The deviation of the power about its centroid (equation 2).
    Bandwidth,
    /// The bin at which the power summed so far reaches 85 % (equation 3).
    RollOff,
    /// The largest value of the real cepstrum (equation 5) between 2.5 and 16 ms.
    Cepstrum,
    /// The share of the power from 1 to 2 kHz (equation 4).
    MiddleBand,
    /// The share from 2 to 4 kHz.
    HighBand,
    /// The share of neighbouring samples whose signs differ.
    ZeroCrossings,
    /// The mean bin, weighted by power.
    Centroid,
    /// The squared distance between the amplitude spectra of successive blocks, each at unit length.
    Flux,
}

impl Feature {
    /// The six that the paper uses, and then the three that it tried.
    pub const ALL: [Self; 9] = {
        use Feature::*;
        [Energy, Bandwidth, RollOff, Cepstrum, MiddleBand, HighBand, ZeroCrossings, Centroid, Flux]
    };
    /// How many of them it uses.
    pub(super) const USED: usize = 6;
}

/// Sums the features block by block, so it can run while the sound is being recorded.
pub struct Extractor<'a> {
    features: &'a [Feature],
    sums: [f32; Feature::ALL.len()],
    blocks: usize,
    amplitudes: [f32; BINS],
}

impl<'a> Extractor<'a> {
    /// Works out only `features`, of which there are at most nine.
    pub fn new(features: &'a [Feature]) -> Self {
        Self { features, sums: [0.0; _], blocks: 0, amplitudes: [0.0; _] }
    }

    /// Takes the next block.
    pub fn push(&mut self, block: &[f32; BLOCK]) {
        dispatch!(level(), simd => add_block(simd, self, block));
        self.blocks += 1;
    }

    /// Writes the mean of each feature over the blocks so far.
    pub fn means(&self, out: &mut [f32]) {
        for ((out, sum), &feature) in out.iter_mut().zip(self.sums).zip(self.features) {
            *out = sum / self.blocks.saturating_sub(usize::from(feature == Feature::Flux)).max(1) as f32;
        }
    }
}

#[inline(always)]
fn cepstral_peak(power: &[f32; BINS], nyquist: f32, total: f32) -> f32 {
    let floor = 1e-10 * total + TINY;
    let mut logs = [0.0; BLOCK];
    logs.iter_mut().zip(power).for_each(|(log, power)| *log = power + floor);
    ln_in_place(&mut logs[..BINS]);
    let (lower, upper) = logs.split_at_mut(BINS);
    upper[0] = libm::logf(nyquist + floor);
    upper[1..].iter_mut().zip(lower.iter().rev()).for_each(|(to, from)| *to = *from);
    // The log spectrum is real and even, so its inverse transform is its forward one over the length.
    real_fft(&mut logs);
    logs.as_chunks::<2>().0[QUEFRENCIES].iter().fold(f32::MIN, |top, bin| top.max(bin[0])) / (2 * BLOCK) as f32
}

#[simd]
fn add_block<S: Simd>(_: S, own: &mut Extractor<'_>, block: &[f32; BLOCK]) {
    let (mut power, mut spectrum) = ([0.0; BINS], *block);
    if own.features.iter().any(|feature| ![Feature::Energy, Feature::ZeroCrossings].contains(feature)) {
        real_fft(&mut spectrum);
        power.iter_mut().zip(spectrum.as_chunks().0).for_each(|(power, [re, im])| *power = re * re + im * im);
    }
    let (ones, bins): ([f32; BINS], [f32; BINS]) = ([1.0; _], core::array::from_fn(|bin| bin as f32));
    let total = dot(&power, &ones) + TINY;
    let centroid = dot(&power, &bins) / total;
    for (sum, feature) in own.sums.iter_mut().zip(own.features) {
        *sum += match feature {
            Feature::Energy => dot(block, block) / BLOCK as f32,
            Feature::Bandwidth => {
                libm::sqrtf(dot(&power, &bins.map(|bin| (bin - centroid) * (bin - centroid))) / total)
            }
            Feature::RollOff => {
                let mut summed = TINY;
                let reaches = |power: &f32| {
                    summed += power;
                    summed >= ROLL_OFF * total
                };
                power.iter().position(reaches).unwrap_or(BINS - 1) as f32
            }
            Feature::Cepstrum => {
                let nyquist = dot(block, &core::array::from_fn::<_, BLOCK, _>(|at| 1.0 - 2.0 * (at % 2) as f32));
                cepstral_peak(&power, nyquist * nyquist, total)
            }
            Feature::MiddleBand => dot(&power[BINS / 4..BINS / 2], &ones[..BINS / 4]) / total,
            Feature::HighBand => dot(&power[BINS / 2..], &ones[..BINS / 2]) / total,
            Feature::ZeroCrossings => {
                block.iter().zip(&block[1..]).filter(|&(a, b)| (*a < 0.0) != (*b < 0.0)).count() as f32
                    / (BLOCK - 1) as f32
            }
            Feature::Centroid => centroid,
            Feature::Flux => {
                let before = core::mem::replace(&mut own.amplitudes, power.map(|power| libm::sqrtf(power / total)));
                let changes: [f32; BINS] = core::array::from_fn(|bin| own.amplitudes[bin] - before[bin]);
                if own.blocks == 0 { 0.0 } else { dot(&changes, &changes) }
            }
        };
    }
}
