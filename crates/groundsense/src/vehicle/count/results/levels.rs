//! The level over a job of any length, in bounded memory.

use std::collections::BTreeMap;

const MOST_BINS: usize = 1000;
/// Seconds that are kept in full.
const DETAIL: f64 = 120.0;

/// The detector's level, in decibels of no fixed reference. Times are seconds since the first recording began.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    /// Each time and level of two minutes: those from the first vehicle on, or else the last.
    pub detail: Vec<(f64, f32)>,
    bins: BTreeMap<i64, [f32; 2]>,
    /// A bin is a quarter of a second, doubled so many times.
    doublings: i32,
    first_vehicle: Option<f64>,
    last: Option<(f64, f32)>,
}

impl Levels {
    /// The seconds in each step of the [`Self::outline`].
    pub fn step(&self) -> f64 {
        0.25 * 2_f64.powi(self.doublings)
    }

    /// The middle of each step, with its least and its greatest level.
    pub fn outline(&self) -> impl Iterator<Item = (f64, [f32; 2])> + Clone {
        self.bins.iter().map(|(&bin, &range)| ((bin as f64 + 0.5) * self.step(), range))
    }

    fn widen(&mut self, bin: i64, [low, high]: [f32; 2]) {
        let own = self.bins.entry(bin).or_insert([low, high]);
        *own = [own[0].min(low), own[1].max(high)];
    }

    pub(crate) fn note_vehicle(&mut self, moment: f64) {
        self.first_vehicle.get_or_insert(moment);
    }

    pub(crate) fn add(&mut self, moment: f64, level: f32) {
        if self.first_vehicle.is_none_or(|first| moment < first + DETAIL - 10.0) {
            self.detail.drain(..self.detail.partition_point(|own| own.0 < moment - DETAIL));
            self.detail.push((moment, level));
        }
        let before =
            self.last.replace((moment, level)).filter(|last| moment - last.0 < 1.0).map_or(level, |last| last.1);
        self.widen((moment / self.step()).floor() as i64, [level.min(before), level.max(before)]);
        if self.bins.len() > MOST_BINS {
            self.doublings += 1;
            std::mem::take(&mut self.bins).into_iter().for_each(|(bin, range)| self.widen(bin >> 1, range));
        }
    }
}
