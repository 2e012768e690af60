use std::sync::{Mutex, PoisonError};

use groundsense_core::sound::spectral::FRAME;
use groundsense_core::sound::{LONGEST_WINDOW, RATE, Recipe, SHORTEST_WINDOW};
use groundsense_data::{Error, Notice, Result, checkpoint};
use serde::{Deserialize, Serialize};

use super::sealed::{seal, unseal};
use super::{Preset, RowWise, Rows, names};
use crate::Observer;
use crate::vehicle::{Converter, Counter, LOUDEST, loudest};

/// The features of a vehicle model. A row of its input is a clip of one channel, whose loudest seconds are read.
#[derive(Serialize, Deserialize)]
pub struct SoundFeatures {
    rate: u32,
    preset: Preset,
    /// Making a converter takes longer than converting a clip, so they are kept.
    #[serde(skip)]
    idle: Mutex<Vec<Converter>>,
}

impl SoundFeatures {
    /// Checks `clips`, which have `rate` samples a second. There is nothing to learn from them.
    pub fn fit(clips: Rows<'_>, rate: u32, preset: Preset, observer: &dyn Observer) -> Result<Self> {
        let (own, mut samples) = (Self { rate, preset, idle: Mutex::default() }, Vec::new());
        let least = if preset == Preset::Paper { Recipe::Paper.least_rate() } else { Counter::LEAST_RATE };
        if !(least..=Counter::MOST_RATE).contains(&rate) {
            return Err(Error::new(format!(
                "the rate must be from {least} to {} Hz, and is {rate}",
                Counter::MOST_RATE
            )));
        }
        for clip in clips.chunks(1) {
            checkpoint();
            clip.read(&mut samples, LOUDEST)?;
        }
        let seconds = clips.width() as f64 / f64::from(rate);
        if seconds * f64::from(RATE) < SHORTEST_WINDOW as f64 {
            let cause = format!("the clips last {seconds:.3} s, and the features tell little of less than 0.5 s");
            observer.notice(Notice::Note(Error::new(cause)));
        }
        Ok(own)
    }

    fn recipe(&self) -> Recipe {
        match self.preset {
            Preset::Paper => Recipe::Paper,
            Preset::Default => Recipe::Spectral { window: LONGEST_WINDOW, bins: Recipe::bins_at(self.rate) },
        }
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(unseal(bytes)?.0)
    }

    #[allow(missing_docs)]
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(self, &[])
    }

    /// The name of each feature.
    pub fn names(&self) -> Vec<String> {
        names::of_sound(self.recipe())
    }
}

impl RowWise for SoundFeatures {
    fn outputs(&self) -> usize {
        self.recipe().dims()
    }

    fn effort(&self, clips: Rows<'_>) -> usize {
        1_000_000 + 100 * clips.width()
    }

    fn apply(&self, clips: Rows<'_>, out: &mut [f32]) -> Result<()> {
        clips.check_room(self.outputs(), out)?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (recipe, reused) = (self.recipe(), idle().pop());
        let mut converter = reused.unwrap_or_else(|| Converter::new(self.rate, 1));
        let (mut buffer, mut converted, mut scratch) = (Vec::new(), Vec::new(), vec![0.0; recipe.scratch_len()]);
        for (clip, out) in clips.chunks(1).zip(out.chunks_exact_mut(recipe.dims())) {
            checkpoint();
            let mut samples = clip.read(&mut buffer, LOUDEST)?;
            if self.rate != RATE || samples.len() < FRAME {
                converted.clear();
                for block in samples.chunks(1 << 14).map(Some).chain([None]) {
                    checkpoint();
                    converted.extend_from_slice(converter.convert(block)[0]);
                }
                converted.resize(converted.len().max(FRAME), 0.0);
                samples = &converted;
            }
            let (start, _) = loudest(samples, recipe.window());
            recipe.extract(&samples[start..], None, out, &mut scratch);
        }
        idle().push(converter);
        Ok(())
    }
}
