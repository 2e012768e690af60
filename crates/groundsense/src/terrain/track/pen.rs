//! Joins the answers of successive windows into lines along a track.

use std::ops::Range;

use super::{Track, TrackLine};
use crate::terrain::Status;

/// Successive answers that agree.
struct Stroke {
    times: Range<f64>,
    verdict: (usize, Status),
    confidences: f64,
    answers: f64,
}

pub struct Pen<'a> {
    track: &'a Track,
    file: &'a str,
    /// Seconds between answers.
    hop: f64,
    strokes: Vec<Stroke>,
}

impl<'a> Pen<'a> {
    pub fn new(track: &'a Track, file: &'a str, hop: f64) -> Self {
        Self { track, file, hop, strokes: Vec::new() }
    }

    /// Takes the filtered answer of the window at these `times`.
    pub fn add(&mut self, mut times: Range<f64>, class: usize, status: Status, confidence: f32) {
        match self.strokes.last_mut() {
            // A track does not follow a clock that jumps back either.
            Some(last) if times.end <= last.times.end => return,
            Some(last) if times.end - last.times.end < 1.5 * self.hop => {
                if last.verdict == (class, status) {
                    last.times.end = times.end;
                    last.confidences += f64::from(confidence);
                    last.answers += 1.0;
                    return;
                }
                // The filter tells the ground of a third of a window ago.
                times.start = last.times.end.midpoint(times.end) - (times.end - times.start) / 3.0;
                last.times.end = times.start;
            }
            _ => {}
        }
        self.strokes.push(Stroke { times, verdict: (class, status), confidences: confidence.into(), answers: 1.0 });
    }

    /// The seconds that the answers cover.
    pub fn seconds(&self) -> f64 {
        self.strokes.iter().map(|stroke| stroke.times.end - stroke.times.start).sum()
    }

    pub fn lines(self) -> Vec<TrackLine> {
        let lines = |Stroke { times, verdict, confidences, answers }| {
            self.track.lines(self.file, times, verdict, (confidences / answers) as f32)
        };
        self.strokes.into_iter().flat_map(lines).collect()
    }
}
