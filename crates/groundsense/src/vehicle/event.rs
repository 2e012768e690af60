//! What is known of one vehicle.

use groundsense_core::simd::argmax;
use groundsense_core::sound::Direction;
pub use groundsense_core::sound::Status;
use serde::{Deserialize, Serialize};

/// What a model makes of a sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// For each class.
    pub probabilities: Vec<f32>,
    #[allow(missing_docs)]
    pub status: Status,
}

impl Answer {
    /// The likeliest class.
    pub fn label(&self) -> usize {
        argmax(&self.probabilities)
    }

    /// Its probability.
    pub fn confidence(&self) -> f32 {
        self.probabilities[self.label()]
    }
}

/// A vehicle that a laser, loop or radar reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    /// Seconds on the sound's clock.
    pub time: f64,
    /// What it measured, such as length and speed; NaN where it did not.
    pub values: Vec<f32>,
}

/// One vehicle. Times are seconds on the sound's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Its loudest moment, or its trigger's time if it has no pass-by of its own.
    pub time: f64,
    /// Where it rose to 6 dB below that, or out of the vehicle before.
    pub start: f64,
    /// Where it fell as far, or into the next.
    pub end: f64,
    #[allow(missing_docs)]
    pub status: Status,
    /// With a model, and sound to give it.
    pub answer: Option<Answer>,
    /// With two channels that show one.
    pub direction: Option<Direction>,
    /// In decibels of no fixed reference.
    pub level: Option<f32>,
    /// Decibels above the background.
    pub height: Option<f32>,
    #[allow(missing_docs)]
    pub trigger: Option<Trigger>,
    /// The sound around `time` at 16 kHz, if clips are kept.
    pub clip: Vec<f32>,
}

impl Event {
    /// Of which only the time is known.
    pub(crate) fn bare(time: f64, status: Status) -> Self {
        let (answer, direction, level, height, trigger) = (None, None, None, None, None);
        Self { time, start: time, end: time, status, answer, direction, level, height, trigger, clip: Vec::new() }
    }

    /// The time by which events are in order.
    pub(crate) fn key(&self) -> f64 {
        self.trigger.as_ref().map_or(self.time, |trigger| trigger.time)
    }

    /// Its class, where the sound is its own.
    pub(crate) fn class(&self) -> Option<usize> {
        self.answer.as_ref().filter(|_| matches!(self.status, Status::Ok | Status::Unfamiliar)).map(Answer::label)
    }

    pub(crate) fn shift(&mut self, seconds: f64) {
        let times = [&mut self.time, &mut self.start, &mut self.end];
        times.into_iter().chain(self.trigger.as_mut().map(|own| &mut own.time)).for_each(|time| *time += seconds);
    }
}
