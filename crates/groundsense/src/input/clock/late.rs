//! Rows that were stamped late, and bunched while the logger caught up.

/// Stamps closer than this share of a period were written in one go.
pub const BUNCHED: f64 = 0.5;

/// A late row and those bunched after it. Only the stamp at their end shows whether any were lost.
#[derive(Default)]
pub struct LateRows {
    pub frames: Vec<f32>,
    pub count: usize,
    pub last_stamp: f64,
}

impl LateRows {
    pub fn push(&mut self, stamp: f64, frame: &[f32]) {
        self.frames.extend_from_slice(frame);
        (self.count, self.last_stamp) = (self.count + 1, stamp);
    }

    /// Whether the row at `stamp` is one more of the bunch, which was `due` to begin then.
    pub fn go_on(&self, stamp: f64, due: f64, period: f64) -> bool {
        let is_behind = self.last_stamp > due + (self.count as f64 - BUNCHED) * period;
        is_behind && self.count < 1 << 16 && (stamp - self.last_stamp).abs() < BUNCHED * period
    }

    /// The rows, stamped a period apart up to the last.
    pub fn spread(&self, period: f64) -> impl Iterator<Item = (f64, &[f32])> {
        let stamps = (0..self.count).rev().map(move |before| self.last_stamp - before as f64 * period);
        stamps.zip(self.frames.chunks_exact(self.frames.len() / self.count.max(1)))
    }
}

/// Spreads each bunch that follows a pause in `stamps` back over that pause.
pub fn spread_bunches(stamps: &mut [f64], period: f64) {
    for first in 1..stamps.len() {
        let room = ((stamps[first] - stamps[first - 1]) / period - 1.0).round().max(0.0) as usize;
        let bunched =
            stamps[first..].windows(2).take(room).take_while(|pair| (pair[1] - pair[0]).abs() < BUNCHED * period);
        for at in (first..first + bunched.count()).rev() {
            stamps[at] = stamps[at + 1] - period;
        }
    }
}
