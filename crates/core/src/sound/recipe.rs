//! From the sound of one pass-by to a row of features.

use super::paper::{self, Extractor, Feature};
use super::{RATE, Samples, Spectrogram, spectral};
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::signal::Polyphase;

/// The most samples that the default features read: three seconds.
pub const LONGEST_WINDOW: usize = (spectral::MOST_FRAMES - 1) * spectral::HOP + spectral::FRAME;
/// The fewest that a class is worth giving for: half a second.
pub const SHORTEST_WINDOW: usize = RATE as usize / 2;
const PAPER_STEP: f64 = (RATE / paper::RATE) as f64;

/// Which features are taken, of how much sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// The [`spectral`] ones.
    Spectral {
        /// Samples around the loudest moment.
        window: usize,
        /// The bins of the spectrum that all training sounds had.
        bins: usize,
    },
    /// The [`paper`]'s six, of at most four seconds.
    Paper,
}

impl Recipe {
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, ModelError> {
        if reader.flag()? {
            return Ok(Self::Paper);
        }
        let window = reader.count_in(SHORTEST_WINDOW..=LONGEST_WINDOW, "window")?;
        Ok(Self::Spectral { window, bins: reader.count_in(spectral::LEAST_BINS..=spectral::MOST_BINS, "bandwidth")? })
    }

    /// The bins that a recording at `rate` holds, clear of its own filter's edge.
    pub fn bins_at(rate: u32) -> usize {
        spectral::MOST_BINS * rate.min(RATE) as usize / RATE as usize
    }

    /// The slowest rate of a recording that holds what it reads.
    pub fn least_rate(&self) -> u32 {
        match *self {
            Self::Spectral { bins, .. } => (bins * RATE as usize).div_ceil(spectral::MOST_BINS) as u32,
            Self::Paper => paper::RATE,
        }
    }

    /// The most samples that it reads.
    pub fn window(&self) -> usize {
        if let Self::Spectral { window, .. } = *self { window } else { 4 * RATE as usize }
    }

    /// Features in a row.
    pub fn dims(&self) -> usize {
        if *self == Self::Paper { Feature::USED } else { spectral::DIMS }
    }

    /// The scratch that [`Self::extract`] needs.
    pub fn scratch_len(&self) -> usize {
        match *self {
            Self::Spectral { window, bins } => {
                Scratch::needed(&[Spectrogram::memory_len(bins, spectral::frames(window)), spectral::scratch_len()])
            }
            Self::Paper => Polyphase::storage_len(PAPER_STEP),
        }
    }

    /// Writes the features of `samples`, of which it reads [`Self::window`] at most. The default ones are
    /// of what is left once any `background` is [subtracted](Spectrogram::subtract).
    pub fn extract<'a>(
        &self,
        samples: impl Into<Samples<'a>>,
        background: Option<&[f32]>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) {
        let samples = samples.into().part(0..self.window());
        let Self::Spectral { bins, .. } = *self else {
            return Self::extract_papers(&Feature::ALL[..Feature::USED], samples, out, scratch);
        };
        let mut scratch = Scratch::new(scratch);
        let memory = scratch.take(Spectrogram::memory_len(bins, spectral::frames(samples.len())));
        let mut power = Spectrogram::of(samples, bins, memory, scratch.rest());
        background.into_iter().for_each(|background| power.subtract(background));
        spectral::features(&power, 1.0, out, scratch.rest());
    }

    /// Brings `samples` to the paper's rate, and writes any of its `features`. The scratch is [`Self::Paper`]'s.
    pub fn extract_papers<'a>(
        features: &[Feature],
        samples: impl Into<Samples<'a>>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) {
        let (mut extractor, mut block, mut filled) = (Extractor::new(features), [0.0; paper::BLOCK], 0);
        let mut take = |mut samples: &[f32]| {
            while !samples.is_empty() {
                let (taken, rest) = samples.split_at(samples.len().min(paper::BLOCK - filled));
                block[filled..][..taken.len()].copy_from_slice(taken);
                (filled, samples) = ((filled + taken.len()) % paper::BLOCK, rest);
                if filled == 0 {
                    extractor.push(&block);
                }
            }
        };
        let mut resampler = Polyphase::new(scratch, PAPER_STEP);
        let (samples, mut spare) = (samples.into(), [0.0; 2 * spectral::FRAME]);
        for start in (0..samples.len()).step_by(spare.len()) {
            resampler.push(samples.read(start, &mut spare), &mut take);
        }
        resampler.finish(take);
        extractor.means(out);
    }
}
