//! A model, ready to name the class of sounds.

use std::path::Path;

use groundsense_core::model::VehicleModel;
use groundsense_core::sound::spectral::{self, FRAME, HOP, MOST_BINS};
use groundsense_core::sound::{LONGEST_WINDOW, RATE, Recipe, Spectrogram, loudest};
use groundsense_data::{Error, Result};
use groundsense_formats::sound::SoundReader;

use crate::Observer;
use crate::vehicle::hearing::converter::to_one_channel;
use crate::vehicle::sounds::cutting;
use crate::vehicle::sounds::recordings::notices;
use crate::vehicle::{Answer, Model, Status};

/// Seconds of a background that are read.
const LONGEST_BACKGROUND: f64 = 600.0;
/// A background is judged in blocks of half a second.
const BLOCK_FRAMES: usize = 16;
const BLOCK: usize = (BLOCK_FRAMES - 1) * HOP + FRAME;

/// Refuses sound at a `rate` that lacks what `recipe` reads.
pub(crate) fn check_rate(recipe: Recipe, rate: u32) -> Result<()> {
    match recipe.least_rate() {
        least if rate >= least => Ok(()),
        least => Err(Error::new(format!(
            "the rate is {rate} Hz, and the model reads frequencies that need {least} Hz{}",
            if recipe == Recipe::Paper { String::new() } else { format!("; train with --model-rate {rate}") }
        ))),
    }
}

/// The shape of the mean spectrum of `clip`, whatever its loudness.
pub(crate) fn spectrum_shape(clip: &[f32], bins: usize) -> Vec<f32> {
    let (recipe, mut row) = (Recipe::Spectral { window: LONGEST_WINDOW, bins }, vec![0.0; spectral::DIMS]);
    recipe.extract(clip, None, &mut row, &mut vec![0.0; recipe.scratch_len()]);
    row[..spectral::BANDS].to_vec()
}

/// A model with its working memory, and perhaps the background of a site.
#[derive(Clone)]
pub struct Classifier<'m> {
    model: &'m Model,
    chain: VehicleModel<'m>,
    background: Option<Vec<f32>>,
    scratch: Vec<f32>,
}

impl<'m> Classifier<'m> {
    #[allow(missing_docs)]
    pub fn new(model: &'m Model) -> Self {
        let chain = model.chain();
        Self { model, chain, background: None, scratch: vec![0.0; chain.scratch_len()] }
    }

    /// From now on, takes the spectrum of the quieter half of the sound at `path` out of each pass-by.
    /// That sound must be of the same site, microphone and gain.
    pub fn with_background(mut self, path: &Path, observer: &dyn Observer) -> Result<Self> {
        let in_file = |error: Error| Error::in_file(path.display(), error);
        if self.chain.recipe == Recipe::Paper {
            return Err(in_file(Error::new("the paper's features take no background")));
        }
        let mut reader = SoundReader::open(path, None)?;
        check_rate(self.chain.recipe, reader.info().rate).map_err(in_file)?;
        let (mut waiting, mut blocks, mut power) =
            (Vec::new(), Vec::new(), vec![0.0; Spectrogram::memory_len(MOST_BINS, BLOCK_FRAMES)]);
        cutting::read(&mut reader, |place, [mid, side]| {
            let before = waiting.len();
            waiting.extend_from_slice(mid);
            to_one_channel(&mut waiting[before..], side);
            while waiting.len() >= BLOCK {
                let power = Spectrogram::of(&waiting[..BLOCK], MOST_BINS, &mut power, &mut self.scratch);
                let mean = |bin| power.bin(bin).iter().sum::<f32>() / BLOCK_FRAMES as f32;
                blocks.push((0..MOST_BINS).map(mean).collect::<Vec<f32>>());
                waiting.drain(..BLOCK_FRAMES * HOP);
            }
            (place as f64) < LONGEST_BACKGROUND * f64::from(RATE)
        })?;
        notices(&mut reader).into_iter().for_each(|notice| observer.notice(notice));
        if blocks.is_empty() {
            return Err(in_file(Error::new("a background needs at least 0.6 s of sound")));
        }
        blocks.sort_by_cached_key(|block| block[32..].iter().sum::<f32>().to_bits());
        let quiet = &blocks[..blocks.len().div_ceil(2)];
        let mean = |bin: usize| quiet.iter().map(|block| block[bin]).sum::<f32>() / quiet.len() as f32;
        Ok(Self { background: Some((0..MOST_BINS).map(mean).collect()), ..self })
    }

    #[allow(missing_docs)]
    pub fn model(&self) -> &'m Model {
        self.model
    }

    pub(crate) fn recipe(&self) -> Recipe {
        self.chain.recipe
    }

    pub(crate) fn background(&self) -> Option<&[f32]> {
        self.background.as_deref()
    }

    /// Differs between classifiers that answer differently.
    pub(crate) fn fingerprint(&self) -> u32 {
        crc32fast::hash(&[self.model.bytes(), bytemuck::cast_slice(self.background().unwrap_or_default())].concat())
    }

    fn judged(probabilities: Vec<f32>, novelty: f32) -> Answer {
        Answer { probabilities, status: Status::of_novelty(novelty) }
    }

    /// The class of the loudest moment of `samples`, which are finite and at 16 kHz. `values` are those of the
    /// model's [columns](Model::columns); any that are missing count as the mean.
    pub fn answer(&mut self, samples: &[f32], values: &[f32]) -> Answer {
        let (start, _) = loudest(samples, self.chain.recipe.window());
        let (mut out, background) = (vec![0.0; self.chain.blend.classes()], self.background.as_deref());
        let novelty = self.chain.observe(&samples[start..], background, values, &mut out, &mut self.scratch);
        Self::judged(out, novelty)
    }

    /// The class of a row of features and values.
    pub(crate) fn answer_row(&mut self, row: &[f32]) -> Answer {
        let mut out = vec![0.0; self.chain.blend.classes()];
        let novelty = self.chain.classify(&mut row.to_vec(), &mut out, &mut self.scratch);
        Self::judged(out, novelty)
    }
}
