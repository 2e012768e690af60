//! The last seconds of sound, from which a vehicle is described once it has been found.

use std::collections::VecDeque;
use std::ops::Range;

use groundsense_core::sound::{self, RATE};

use super::converter::to_one_channel;

/// The samples that are kept: enough for a clip around the slowest decision.
const TAPE: usize = 20 * RATE as usize;

/// The newest mid and side samples.
#[derive(Default)]
pub struct Tape {
    channels: [VecDeque<f32>; 2],
    /// The place of the sample that comes next.
    pub end: u64,
}

impl Tape {
    pub fn record(&mut self, samples: [&[f32]; 2]) {
        for (kept, new) in self.channels.iter_mut().zip(samples) {
            kept.drain(..(kept.len() + new.len()).saturating_sub(TAPE).min(kept.len()));
            kept.extend(new);
        }
    }

    /// Forgets all, and goes on at the place `end`.
    pub fn restart(&mut self, end: u64) {
        self.channels.iter_mut().for_each(VecDeque::clear);
        self.end = end;
    }

    pub fn kept(&self) -> Range<u64> {
        self.end - self.channels[0].len() as u64..self.end
    }

    /// Copies `len` samples around `centre` to `out`, as near as they are kept. Returns the centre's index there.
    pub fn copy(&self, channel: usize, centre: u64, len: usize, out: &mut Vec<f32>) -> usize {
        let (samples, centre) = (&self.channels[channel], centre.saturating_sub(self.kept().start) as usize);
        let around = sound::centred(centre, len, samples.len());
        out.clear();
        let (older, newer) = samples.as_slices();
        out.extend_from_slice(&older[around.start.min(older.len())..around.end.min(older.len())]);
        out.extend_from_slice(&newer[around.start.saturating_sub(older.len())..around.end.saturating_sub(older.len())]);
        centre - around.start
    }

    /// Copies the one channel that a class is told from.
    pub fn clip(&self, centre: u64, len: usize, out: &mut Vec<f32>, spare: &mut Vec<f32>) {
        self.copy(0, centre, len, out);
        self.copy(1, centre, len, spare);
        to_one_channel(out, spare);
    }
}
