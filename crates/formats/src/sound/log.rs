//! What went wrong while reading a sound, and at which second.

use std::fmt::Display;

use groundsense_data::{Error, Notice, Result};

/// Keeps memory constant when every packet is damaged and nobody collects the reports.
const MOST_REPORTS: usize = 100;
/// In seconds.
const LONGEST_LOSS: u64 = 86_400;

#[derive(Default)]
pub struct Log {
    pub name: String,
    pub rate: u32,
    /// The frames of time before the block being read.
    pub position: u64,
    pub notes: Vec<Error>,
    damage: Vec<Error>,
    unlisted: u64,
    has_met_non_finite: bool,
    later_non_finite: u64,
}

impl Log {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::in_file(&self.name, cause)
    }

    pub fn error_here(&self, cause: impl Display) -> Error {
        self.error(format!("at {}: {cause}", self.seconds(self.position)))
    }

    pub fn seconds(&self, frames: u64) -> String {
        format!("{:.3} s", frames as f64 / f64::from(self.rate))
    }

    pub fn note(&mut self, cause: impl Display) {
        self.notes.push(self.error(cause));
    }

    pub fn damage_here(&mut self, cause: impl Display) {
        self.damage(self.error_here(cause));
    }

    /// Reports lost `frames`, and gives them back if so many can have been lost.
    pub fn undecodable(&mut self, frames: u64) -> Result<u64> {
        let lost = self.seconds(frames);
        if frames > LONGEST_LOSS * u64::from(self.rate) {
            return Err(self.error_here(format!("its times jump by {lost}, and at most a day can be bridged")));
        }
        self.damage_here(format!("{lost} of sound cannot be decoded"));
        Ok(frames)
    }

    pub fn cut_short(&mut self, found: u64, stated: u64) {
        let (found, stated) = (self.seconds(found), self.seconds(stated));
        self.damage(self.error(format!("cut short: the sound ends at {found}, and its header says {stated}")));
    }

    pub fn pass_on(&mut self, notice: Notice) {
        match notice {
            Notice::Note(what) => self.notes.push(what),
            Notice::Damage(what) => self.damage(what),
        }
    }

    fn damage(&mut self, what: Error) {
        if self.damage.len() < MOST_REPORTS {
            self.damage.push(what);
        } else {
            self.unlisted += 1;
        }
    }

    /// The first block with such samples is reported at once, and the others together by [`Self::finish`].
    pub fn zero_non_finite(&mut self, samples: &mut [f32], channels: usize) {
        let count = samples.iter().map(|sample| u32::from(!sample.is_finite())).sum::<u32>();
        if count == 0 {
            return;
        }
        if std::mem::replace(&mut self.has_met_non_finite, true) {
            self.later_non_finite += u64::from(count);
        } else {
            let first = samples.iter().take_while(|sample| sample.is_finite()).count() / channels;
            let at = self.seconds(self.position.saturating_add(first as u64));
            self.damage(self.error(format!("from {at}: samples that are NaN or infinite were read as 0 ({count})")));
        }
        samples.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
    }

    pub fn finish(&mut self) {
        if let count @ 1.. = std::mem::take(&mut self.later_non_finite) {
            self.damage(self.error(format!("later samples that are NaN or infinite were read as 0 too ({count})")));
        }
    }

    pub fn take_damage(&mut self) -> Vec<Error> {
        if let count @ 1.. = std::mem::take(&mut self.unlisted) {
            self.damage.push(self.error(format!("more places are damaged than are listed ({count} more)")));
        }
        std::mem::take(&mut self.damage)
    }
}
