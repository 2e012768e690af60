//! Turns stamps that jitter, repeat or jump into unbroken runs of evenly spaced samples.
//!
//! A sensor samples evenly, whatever its stamps say. So the clock is estimated from a run's first
//! stamps, and then follows them slowly. A stamp far from it ends the run.

mod estimate;
mod late;
mod repairs;

use groundsense_data::{Error, Result};

use super::FILLED;
use estimate::{Estimate, LEAST_STEPS, estimate, fresh_rows, suffice};
pub use estimate::{LONGEST_LAG, longest_bridge};
use late::LateRows;
use repairs::Repairs;

const MOST_WAITING_ROWS: usize = 1 << 20;

/// Takes what a [`Clock`] puts out.
pub trait Runs {
    /// A run begins, with this many seconds between samples.
    fn begin(&mut self, period: f64) -> Result<()>;
    fn frame(&mut self, time: f64, frame: &[f32]);
}

struct Lock {
    estimate: Estimate,
    /// When the next sample is due.
    due: f64,
    period: f64,
    /// The share of a stamp's error by which the clock moves.
    gain: f64,
    skips_repeats: bool,
    last_stamp: Option<f64>,
}

impl Lock {
    /// How far a stamp may lie from the clock within one run.
    fn slack(&self) -> f64 {
        longest_bridge(self.estimate.period) + 2.0 * self.estimate.jitter
    }

    /// Whether `stamp` is so late that samples seem to be missing before it.
    fn is_late(&self, stamp: f64) -> bool {
        let limit = if self.estimate.is_regular { 0.7 * self.estimate.period } else { self.slack() };
        self.last_stamp.is_some() && stamp - self.due > limit
    }
}

pub struct Clock {
    vibration: usize,
    /// The seconds of stamps from which a run's clock is estimated.
    lookahead: f64,
    waiting_stamps: Vec<f64>,
    waiting_frames: Vec<f32>,
    waiting_steps: usize,
    /// The number of waiting rows at which they are next looked at.
    next_look: usize,
    late: LateRows,
    lock: Option<Lock>,
    last: Vec<f32>,
    between: Vec<f32>,
    repairs: Repairs,
}

impl Clock {
    /// For frames of `width` values, of which the first `vibration` may be interpolated. The estimate is
    /// ready before the first `window` (in seconds) is, and so delays no answer.
    pub fn new(width: usize, vibration: usize, window: f64) -> Self {
        Self {
            vibration,
            lookahead: 0.85 * window,
            waiting_stamps: Vec::new(),
            waiting_frames: Vec::new(),
            waiting_steps: 0,
            next_look: 0,
            late: LateRows::default(),
            lock: None,
            last: vec![0.0; width],
            between: vec![0.0; width],
            repairs: Repairs::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, stamp: f64, frame: &[f32], runs: &mut impl Runs) -> Result<()> {
        if self.late.count > 0 && !self.lock.as_ref().is_some_and(|lock| self.late.go_on(stamp, lock.due, lock.period))
        {
            self.settle_late_rows(runs)?;
        }
        if self.late.count > 0 || self.lock.as_ref().is_some_and(|lock| lock.is_late(stamp)) {
            self.late.push(stamp, frame);
            return Ok(());
        }
        self.take(stamp, frame, runs)
    }

    #[inline]
    fn take(&mut self, stamp: f64, frame: &[f32], runs: &mut impl Runs) -> Result<()> {
        if self.follow(stamp, frame, runs) { Ok(()) } else { self.wait(stamp, frame, runs) }
    }

    #[cold]
    fn settle_late_rows(&mut self, runs: &mut impl Runs) -> Result<()> {
        let (mut late, period) = (std::mem::take(&mut self.late), self.lock.as_ref().map_or(0.0, |lock| lock.period));
        for (stamp, frame) in late.spread(period) {
            // A run that begins among these rows may hold some back itself.
            if self.late.count > 0 { self.push(stamp, frame, runs)? } else { self.take(stamp, frame, runs)? }
        }
        if self.late.count == 0 {
            late.frames.clear();
            self.late.frames = late.frames;
        }
        Ok(())
    }

    /// Takes a sample into the current run. `false` if there is none, or the sample ends it.
    #[inline]
    fn follow(&mut self, stamp: f64, frame: &[f32], runs: &mut impl Runs) -> bool {
        let Some(lock) = &mut self.lock else { return false };
        let Estimate { period, is_regular, .. } = lock.estimate;
        let mut error = stamp - lock.due;
        if let Some(last_stamp) = lock.last_stamp {
            let may_repeat = if lock.skips_repeats { error < 0.5 * period } else { is_regular && stamp == last_stamp };
            if may_repeat && error > -LONGEST_LAG - period && frame[..self.vibration] == self.last[..self.vibration] {
                self.repairs.repeated += u64::from(!lock.skips_repeats);
                return true;
            }
            let slack = lock.slack();
            let has_new_rate = (lock.period - period).abs() > 0.05 * period;
            if error > slack || error < -slack - LONGEST_LAG || has_new_rate {
                self.lock = None;
                self.repairs.note_break(last_stamp);
                return false;
            }
            if lock.is_late(stamp) {
                let lost = (error / lock.period).round();
                self.between.copy_from_slice(&self.last);
                self.between[frame.len() - 1] = self.last[frame.len() - 1].max(FILLED);
                for sample in 1..=lost as u32 {
                    let share = sample as f32 / (lost as f32 + 1.0);
                    for ((between, last), next) in self.between[..self.vibration].iter_mut().zip(&self.last).zip(frame)
                    {
                        *between = last + share * (next - last);
                    }
                    runs.frame(lock.due, &self.between);
                    lock.due += lock.period;
                }
                self.repairs.filled += lost as u64;
                error = stamp - lock.due;
            }
        }
        // A critically damped loop. One step never exceeds half a period, so times keep rising.
        let time = lock.due + (lock.gain * error).max(-period / 2.0);
        lock.period += lock.gain * lock.gain / 4.0 * error;
        (lock.due, lock.last_stamp) = (time + lock.period, Some(stamp));
        self.last.copy_from_slice(frame);
        runs.frame(time, frame);
        true
    }

    /// Holds a sample back until there are enough to estimate a clock from.
    #[cold]
    fn wait(&mut self, stamp: f64, frame: &[f32], runs: &mut impl Runs) -> Result<()> {
        self.waiting_steps += usize::from(self.waiting_stamps.last().is_some_and(|&last| stamp > last));
        self.waiting_stamps.push(stamp);
        self.waiting_frames.extend_from_slice(frame);
        if self.waiting_stamps.len() > MOST_WAITING_ROWS {
            return Err(self.stuck());
        }
        let (rows, span) = (self.waiting_stamps.len(), (stamp - self.waiting_stamps[0]).abs());
        if self.waiting_steps < LEAST_STEPS || span < self.lookahead || rows < self.next_look {
            return Ok(());
        }
        if !suffice(&self.waiting_stamps, self.lookahead) {
            self.next_look = rows + rows / 16;
            return Ok(());
        }
        let (stamps, frames) = (std::mem::take(&mut self.waiting_stamps), std::mem::take(&mut self.waiting_frames));
        (self.waiting_steps, self.next_look) = (0, 0);
        let row = |at: usize| &frames[at * frame.len()..][..frame.len()];
        let fresh = fresh_rows(stamps.len(), |at| row(at)[..self.vibration] == row(at - 1)[..self.vibration]);
        let found = estimate(&stamps).and_then(|of_all| match &fresh {
            Some(fresh) => estimate(&fresh.iter().map(|&at| stamps[at]).collect::<Vec<_>>()).map_err(|at| fresh[at]),
            None => Ok(of_all),
        });
        let first = match found {
            Ok(mut estimate) => {
                runs.begin(estimate.period)?;
                if fresh.is_some() {
                    // The logger's own period shows as jitter, and must not be taken for loss.
                    estimate.is_regular &= estimate.jitter < 0.1 * estimate.period;
                    self.repairs.effective_rate = Some(1.0 / estimate.period);
                }
                let Estimate { period, start: due, jitter, .. } = estimate;
                let gain = (0.05 * period / jitter).min(0.02);
                self.lock =
                    Some(Lock { estimate, due, period, gain, skips_repeats: fresh.is_some(), last_stamp: None });
                fresh.map_or(0, |fresh| fresh[0])
            }
            Err(after_break) => {
                self.repairs.note_break(stamps[after_break - 1]);
                self.repairs.unused += after_break as u64;
                after_break
            }
        };
        (first..stamps.len()).try_for_each(|at| self.push(stamps[at], row(at), runs))
    }

    fn stuck(&self) -> Error {
        let (first, rows, steps) = (self.waiting_stamps[0], self.waiting_stamps.len(), self.waiting_steps);
        Error::new(match steps {
            0 if self.waiting_stamps[rows - 1] < first => {
                format!("the time runs backwards from {first}; sort the rows with the oldest first")
            }
            0 => format!("the time does not advance from {first} over {rows} rows"),
            _ => format!(
                "the time takes only {} values over {rows} rows, too few to tell the rate; save more digits",
                steps + 1
            ),
        })
    }

    /// Ends the stream, and says what was repaired.
    pub fn finish(&mut self, runs: &mut impl Runs) -> Result<Vec<String>> {
        while self.late.count > 0 {
            self.settle_late_rows(runs)?;
        }
        let waiting = self.waiting_stamps.len();
        if waiting > 200 && self.waiting_steps < LEAST_STEPS && self.repairs.breaks == 0 {
            return Err(self.stuck());
        }
        self.repairs.unused += waiting as u64;
        Ok(std::mem::take(&mut self.repairs).in_words())
    }
}
