//! Keeps a live stream's wall clock to the computer's.
//!
//! A sound card that is 50 ppm off is two minutes off after a month, and sound that a driver drops, or a sleeping
//! computer misses, is never made up. Sound cannot arrive before it is made, so the least delay in a minute of it
//! is how far its own clock has fallen behind.

use std::ops::Range;

use crate::vehicle::sounds::timeline::Timeline;

/// The seconds of sound over which the least delay is taken. A stream that began so near to now is of the present.
const WINDOW: f64 = 60.0;
/// Where two windows' delays differ by more seconds, sound is not coming at the pace that it is made:
/// it is a replay, or a backlog.
const STEADY: f64 = 3.0;
/// A correction of fewer seconds is drift, and no gap in the sound.
const LEAST_GAP: f64 = 1.0;

/// Seconds since 1970, by this computer's clock.
pub fn now() -> f64 {
    jiff::Timestamp::now().as_duration().as_secs_f64()
}

pub struct Drift {
    /// When the stream began.
    origin: f64,
    /// The seconds to add to a time of the stream.
    pub lag: f64,
    window_end: f64,
    /// The least delay in the last window, and in this one so far.
    delays: [f64; 2],
}

impl Drift {
    fn new(origin: f64) -> Self {
        Self { origin, lag: 0.0, window_end: WINDOW, delays: [f64::INFINITY; 2] }
    }

    /// `None` unless the sound is a stream that begins now.
    pub fn of(timeline: &Timeline) -> Option<Self> {
        let is_now = |origin: &f64| timeline.recordings[0].is_live() && (origin - now()).abs() < WINDOW;
        timeline.origin().filter(is_now).map(Self::new)
    }

    /// Takes the `times` of the stream that have just arrived, at `now`, and returns them corrected.
    pub fn correct(&mut self, times: Range<f64>, now: f64) -> Range<f64> {
        let (before, [last, least]) = (self.lag, &mut self.delays);
        *least = least.min(now - self.origin - times.end);
        if times.end >= self.window_end {
            self.lag = if (*least - *last).abs() < STEADY { *least } else { before };
            (self.delays, self.window_end) = ([*least, f64::INFINITY], times.end + WINDOW);
        }
        times.start + if (self.lag - before).abs() < LEAST_GAP { before } else { self.lag }..times.end + self.lag
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lag after so many seconds of sound, each of which has `arrived` at some time, and the gaps in it.
    fn follow(seconds: u32, arrived: impl Fn(f64) -> f64) -> (f64, Vec<f64>) {
        let (mut drift, mut end, mut gaps) = (Drift::new(1.8e9), 0.0, Vec::new());
        for time in (1..=seconds).map(f64::from) {
            let own = drift.correct(time - 1.0..time, 1.8e9 + arrived(time));
            gaps.extend((own.start != end).then(|| (own.start - end).round()));
            end = own.end;
        }
        (drift.lag, gaps)
    }

    #[test]
    fn a_month_of_a_card_that_is_50_ppm_off_keeps_to_the_computers_clock() {
        for error in [50e-6, -50e-6] {
            let (lag, gaps) = follow(30 * 86_400, |time| time * (1.0 + error) + 0.1 * (time % 7.0));
            assert!((lag - 30.0 * 86_400.0 * error).abs() < 0.01 && gaps.is_empty(), "{lag} {gaps:?}");
        }
    }

    #[test]
    fn lost_sound_is_a_gap_and_a_replay_or_a_backlog_is_not() {
        assert_eq!(follow(600, |time| if time > 200.0 { time + 3600.0 } else { time }), (3600.0, vec![3600.0]));
        assert_eq!(follow(600, |time| time / 100.0), (0.0, vec![]));
        assert_eq!(follow(500, |time| if time > 200.0 { time.max(500.0) } else { time }), (0.0, vec![]));
    }
}
