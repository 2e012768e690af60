//! The rate and the gaps of a stream's stamps, in constant memory.

use serde::Serialize;

use crate::input::clock::{LONGEST_LAG, longest_bridge};

/// Steps are counted in so many bins to each doubling, from a nanosecond up.
const BINS_TO_DOUBLE: f64 = 8.0;
const BINS: usize = 512;

/// When a stream's samples came. Times are seconds on its own clock.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs)]
pub struct Pace {
    /// Samples a second, outside the gaps.
    pub rate_hz: Option<f64>,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub gaps: u64,
    /// All the gaps together.
    pub gap_s: f64,
}

pub struct Stamps {
    /// The number of steps in each bin, and their sum.
    bins: Vec<(u64, f64)>,
    first: Option<f64>,
    last: f64,
    /// The longest step, and where it began.
    longest: (f64, f64),
    jumps_back: u64,
}

impl Stamps {
    pub fn new() -> Self {
        Self { bins: vec![(0, 0.0); BINS], first: None, last: f64::NAN, longest: (0.0, 0.0), jumps_back: 0 }
    }

    pub fn see(&mut self, time: f64) {
        let step = time - std::mem::replace(&mut self.last, time);
        self.first.get_or_insert(time);
        if step < -LONGEST_LAG {
            self.jumps_back += 1;
        } else if step.is_finite() {
            let bin = &mut self.bins[((BINS_TO_DOUBLE * (step * 1e9).log2()) as usize).min(BINS - 1)];
            *bin = (bin.0 + 1, bin.1 + step);
            self.longest = if step > self.longest.0 { (step, time - step) } else { self.longest };
        }
    }

    /// The step that this `share` of them do not exceed.
    fn quantile(&self, share: f64) -> f64 {
        let mut left = share * self.bins.iter().map(|bin| bin.0).sum::<u64>() as f64;
        let found = self.bins.iter().find(|bin| {
            left -= bin.0 as f64;
            bin.0 > 0 && left <= 0.0
        });
        found.map_or(0.0, |bin| bin.1 / bin.0 as f64)
    }

    /// `say` hears what would hurt.
    pub fn pace(&self, mut say: impl FnMut(String)) -> Pace {
        // A driver that delivers in bursts pauses often, and such a pause is no gap.
        let longest = longest_bridge(self.quantile(0.5)).max(2.5 * self.quantile(0.98));
        let total = |are_gaps: bool| {
            let bins = self.bins.iter().filter(|bin| (bin.1 > longest * bin.0 as f64) == are_gaps);
            bins.fold((0, 0.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1))
        };
        let ((steps, seconds), (gaps, gap_s)) = (total(false), total(true));
        if gaps > 0 {
            let (longest, at) = (self.longest.0, self.longest.1 - self.first.unwrap_or(0.0));
            say(format!("gaps: {gaps}, of {gap_s:.2} s in all; the longest, of {longest:.2} s, begins {at:.2} s in"));
        }
        if self.jumps_back > 0 {
            say(format!("times that jump back: {}", self.jumps_back));
        }
        let rate_hz = (seconds > 0.0).then(|| steps as f64 / seconds);
        Pace { rate_hz, start: self.first, end: self.first.map(|_| self.last), gaps, gap_s }
    }
}
