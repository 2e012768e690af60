//! Notices sound in which few vehicles or none can be found, lest it pass for an empty road.

use groundsense_data::Notice;

use crate::vehicle::sounds::recordings::Recording;

/// Seconds. Less than this shows no pass-by's rise and fall.
const SHORT: f64 = 1.5;
/// So many seconds of zeros in a row are a dead signal.
const DEAD: f64 = 60.0;

pub struct Health<'a> {
    recording: &'a Recording,
    /// The samples since the last gap, and since the last that was not zero.
    burst: usize,
    zeros: usize,
    is_dead: bool,
    /// The bursts that were too short, and all of them.
    bursts: [usize; 2],
}

impl<'a> Health<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, burst: 0, zeros: 0, is_dead: false, bursts: [0; 2] }
    }

    fn seconds(&self, samples: usize) -> f64 {
        (samples / self.recording.info.channels) as f64 / self.recording.rate()
    }

    pub fn see(&mut self, samples: &[f32]) {
        self.burst += samples.len();
        self.zeros = if samples.iter().all(|&sample| sample == 0.0) { self.zeros + samples.len() } else { 0 };
        self.is_dead |= self.seconds(self.zeros) >= DEAD;
    }

    pub fn see_gap(&mut self) {
        if let burst @ 1.. = std::mem::take(&mut self.burst) {
            self.bursts = [self.bursts[0] + usize::from(self.seconds(burst) < SHORT), self.bursts[1] + 1];
        }
    }

    pub fn notices(&self) -> Vec<Notice> {
        let ([short, all], own) = (self.bursts, self.recording);
        let causes = [
            self.is_dead.then(|| "a minute or more is exactly zero; was the microphone connected?".to_owned()),
            (own.seconds().is_some_and(|seconds| seconds < SHORT)).then(|| format!("too short for a pass-by, which needs {SHORT} s")),
            (own.info.is_triggered && short > 0).then(|| {
                format!("{short} of its {all} bursts are under {SHORT} s, too short to tell a vehicle by; lengthen the recorder's minimum trigger duration")
            }),
        ];
        causes.into_iter().flatten().map(|cause| Notice::Note(own.error(cause))).collect()
    }
}
