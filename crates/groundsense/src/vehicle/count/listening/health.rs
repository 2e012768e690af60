//! Notices sound in which few vehicles or none can be found, lest it pass for an empty road.

use groundsense_data::Notice;

use crate::vehicle::sounds::recordings::Recording;

/// Seconds. Less than this shows no pass-by's rise and fall.
const SHORT: f64 = 1.5;
/// So many seconds in a row with no sample above [`FAINT`] are a dead signal.
const DEAD: f64 = 60.0;
/// 100 dB below full scale. Vehicles that are fainter begin to be missed.
const FAINT: f32 = 1e-5;

pub struct Health<'a> {
    recording: &'a Recording,
    /// The samples since the last gap, and since the last that was not faint.
    burst: u64,
    faint: u64,
    /// Whether it has gone dead since that was last said.
    has_died: bool,
    /// The bursts that were too short, and all of them.
    bursts: [usize; 2],
}

impl<'a> Health<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, burst: 0, faint: 0, has_died: false, bursts: [0; 2] }
    }

    fn seconds(&self, samples: u64) -> f64 {
        (samples / self.recording.info.channels as u64) as f64 / self.recording.rate()
    }

    pub fn see(&mut self, samples: &[f32]) {
        self.burst += samples.len() as u64;
        let was_dead = self.seconds(self.faint) >= DEAD;
        self.faint =
            if samples.iter().all(|sample| sample.abs() < FAINT) { self.faint + samples.len() as u64 } else { 0 };
        self.has_died |= !was_dead && self.seconds(self.faint) >= DEAD;
    }

    pub fn see_gap(&mut self) {
        if let burst @ 1.. = std::mem::take(&mut self.burst) {
            self.bursts = [self.bursts[0] + usize::from(self.seconds(burst) < SHORT), self.bursts[1] + 1];
        }
    }

    /// Says once that the signal has gone dead. A stream is asked as it goes, since it may not end for weeks.
    pub fn death(&mut self) -> Option<Notice> {
        let cause = "a minute or more is exactly zero, or 100 dB below full scale; was the microphone connected?";
        std::mem::take(&mut self.has_died).then(|| Notice::Note(self.recording.error(cause)))
    }

    pub fn notices(mut self) -> Vec<Notice> {
        let ([short, all], own) = (self.bursts, self.recording);
        let causes = [
            (own.seconds().is_some_and(|seconds| seconds < SHORT)).then(|| format!("too short for a pass-by, which needs {SHORT} s")),
            (own.info.is_triggered && short > 0).then(|| {
                format!("{short} of its {all} bursts are under {SHORT} s, too short to tell a vehicle by; lengthen the recorder's minimum trigger duration")
            }),
        ];
        self.death()
            .into_iter()
            .chain(causes.into_iter().flatten().map(|cause| Notice::Note(own.error(cause))))
            .collect()
    }
}
