//! Runs a model on a stream of samples. Files, live input and evaluation all go through it.

use groundsense_core::model::Observation;
use groundsense_core::simd::argmax;
use groundsense_core::track::Judge;
pub use groundsense_core::track::Status;
use groundsense_data::{Error, Notice, Result};
use rayon::prelude::*;

use super::cutter::Cutter;
use super::sensors::Sensors;
use crate::input::clock::{Clock, LONGEST_LAG};
use crate::input::units::UNIT_DOUBT;
use crate::input::{MARKS, REAL};
use crate::terrain::Model;

/// Windows that share one pass over the model's weights.
const BATCH: usize = 64;

/// What is known when a window ends. Classes are places in [`Model::classes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer<'a> {
    /// The window's start, in seconds on the recording's clock.
    pub start: f64,
    /// Its end: one period after its last sample.
    pub end: f64,
    /// The likeliest class, given this window and all before it.
    pub label: usize,
    /// Each class's probability, given the same.
    pub probabilities: &'a [f32],
    /// The likeliest class, given this window alone.
    pub raw_label: usize,
    /// Each class's probability, given this window alone.
    pub raw_probabilities: &'a [f32],
    #[allow(missing_docs)]
    pub status: Status,
    /// How unlike the training data the last few seconds are: about 0 on familiar ground, and above 1 on unfamiliar.
    pub novelty: f32,
}

impl Answer<'_> {
    /// The probability of [`Self::label`].
    pub fn confidence(&self) -> f32 {
        self.probabilities[self.label]
    }
}

/// Answers "what am I driving on?" for one stream of samples.
///
/// [`Tracker::push`] takes samples, and [`Tracker::answer`] classifies the windows that they have
/// completed. The answers do not depend on how often it is called; calling it rarely is faster.
/// Once running, neither allocates.
pub struct Tracker<'m> {
    clock: Clock,
    cutter: Cutter<'m>,
    judge: Judge<Vec<f32>>,
    reported_doubt: bool,
    /// The places of `ax`, `ay` and `az` in a frame.
    axes: [Option<usize>; 3],
    frame: Vec<f32>,
    posteriors: Vec<f32>,
    evidence: Vec<f32>,
    novelty: Vec<f32>,
    probabilities: Vec<f32>,
    scratch: Vec<f32>,
}

impl<'m> Tracker<'m> {
    /// Starts with a uniform belief.
    pub fn new(model: &'m Model) -> Self {
        let chain = model.chain();
        let (width, window, classes) = (chain.layout.width(), chain.window(), chain.filter.classes());
        Self {
            clock: Clock::new(width + MARKS, chain.layout.vibration(), window as f64 / f64::from(chain.rate)),
            cutter: Cutter::new(chain, Sensors::new(model.gravity)),
            judge: Judge::new(&chain, vec![0.0; chain.filter.storage_len()]),
            reported_doubt: false,
            axes: ["ax", "ay", "az"].map(|axis| chain.channels().position(|name| name == axis)),
            frame: vec![REAL; width + MARKS],
            posteriors: Vec::new(),
            evidence: Vec::new(),
            novelty: Vec::new(),
            probabilities: vec![0.0; classes],
            scratch: Vec::new(),
        }
    }

    /// Takes the sample stamped `time`, with a value for each of [`Model::channels`].
    ///
    /// A sample that is not finite is refused, and the stream goes on as if it had been lost.
    /// Any other error is about the stream's rate.
    pub fn push(&mut self, time: f64, values: &[f32]) -> Result<()> {
        if values.len() + MARKS != self.frame.len()
            || !time.is_finite()
            || !values.iter().all(|value| value.is_finite())
        {
            return Err(Error::new(format!("a sample must be a time and {} finite values", self.frame.len() - MARKS)));
        }
        self.frame[..values.len()].copy_from_slice(values);
        if self.axes[2].is_none() {
            self.trust_accelerometer();
        }
        self.cutter.sensors.gravity.see(time, self.axes.map(|place| place.map_or(0.0, |place| values[place])));
        self.clock.push(time, &self.frame, &mut self.cutter)
    }

    /// Takes a frame with its marks. `accelerometer` may hold axes that the model does not read.
    #[inline]
    pub(crate) fn push_marked(&mut self, time: f64, frame: &[f32], accelerometer: [f32; 3]) -> Result<()> {
        self.cutter.sensors.gravity.see(time, accelerometer);
        self.clock.push(time, frame, &mut self.cutter)
    }

    /// Says, before the sample stamped `time`, whether odometry shows the robot standing. That then decides
    /// [`Status::Still`], whatever an engine shakes. With `None`, vibration decides again.
    pub fn see_odometry(&mut self, time: f64, stands: Option<bool>) {
        let before = self.cutter.stood_at.filter(|&stood| stood <= time + LONGEST_LAG).unwrap_or(f64::MIN);
        self.cutter.stood_at = stands.map(|stands| if stands { time } else { before });
    }

    /// Takes the accelerometer to be in m/s² without looking for gravity.
    pub(crate) fn trust_accelerometer(&mut self) {
        self.cutter.chain.norms.senses_gravity = false;
    }

    /// Answers for one whole run of frames that are already in the model's units and at its rate.
    pub(crate) fn answer_run(mut self, frames: &[f32], mut visit: impl FnMut(&Answer<'_>)) {
        let (width, period) = (self.frame.len() - MARKS, 1.0 / f64::from(self.cutter.chain.rate));
        self.trust_accelerometer();
        for (index, values) in frames.chunks_exact(width).enumerate() {
            self.frame[..width].copy_from_slice(values);
            self.cutter.take(index as f64 * period, period, &self.frame);
            if self.has_full_batch() {
                self.answer(&mut visit);
            }
        }
        self.answer(visit);
    }

    /// Whether enough windows are waiting for [`Self::answer`] to run at its best speed.
    #[inline]
    pub fn has_full_batch(&self) -> bool {
        let waiting = self.cutter.cuts.len();
        waiting >= 2 * BATCH && waiting >= 2 * BATCH * rayon::current_num_threads().min(16)
    }

    /// Classifies the windows that are complete, and shows `visit` their answers in order.
    pub fn answer(&mut self, mut visit: impl FnMut(&Answer<'_>)) {
        let Cutter { chain, windows, cuts, notices, .. } = &mut self.cutter;
        if cuts.is_empty() {
            return;
        }
        let (classes, window_len) = (chain.filter.classes(), windows.len() / cuts.len());
        let threads = if cuts.len() > BATCH { rayon::current_num_threads().min(cuts.len().div_ceil(BATCH)) } else { 1 };
        let share = cuts.len().div_ceil(threads);
        let scratch_len = chain.scratch_len(share.min(BATCH)).max(1);
        self.scratch.resize(self.scratch.len().max(threads * scratch_len), 0.0);
        self.posteriors.resize(cuts.len() * classes, 0.0);
        self.evidence.resize(cuts.len() * classes, 0.0);
        self.novelty.resize(cuts.len(), 0.0);
        let observe = |windows: &[f32], out: Observation<'_>, scratch: &mut [f32]| {
            let rows = out.posteriors.chunks_mut(BATCH * classes).zip(out.evidence.chunks_mut(BATCH * classes));
            for ((windows, novelty), (posteriors, evidence)) in
                windows.chunks(BATCH * window_len).zip(out.novelty.chunks_mut(BATCH)).zip(rows)
            {
                chain.observe(windows, Observation { posteriors, evidence, novelty }, scratch);
            }
        };
        let (posteriors, evidence, novelty) = (&mut self.posteriors[..], &mut self.evidence[..], &mut self.novelty[..]);
        if threads == 1 {
            observe(windows, Observation { posteriors, evidence, novelty }, &mut self.scratch);
        } else {
            let rows = (posteriors.par_chunks_mut(share * classes), evidence.par_chunks_mut(share * classes));
            let shares = (windows.par_chunks(share * window_len), rows.0, rows.1, novelty.par_chunks_mut(share));
            shares.into_par_iter().zip(self.scratch.par_chunks_mut(scratch_len)).for_each(
                |((windows, posteriors, evidence, novelty), scratch)| {
                    observe(windows, Observation { posteriors, evidence, novelty }, scratch);
                },
            );
        }

        let rows = self.posteriors.chunks_exact(classes).zip(self.evidence.chunks_exact(classes));
        for ((cut, &novelty), (raw_probabilities, evidence)) in cuts.drain(..).zip(&self.novelty).zip(rows) {
            let status =
                self.judge.see(chain, cut.signs, [raw_probabilities, evidence], novelty, &mut self.probabilities);
            if self.judge.doubts_unit() && !std::mem::replace(&mut self.reported_doubt, true) {
                notices.push(Notice::Note(Error::new(UNIT_DOUBT)));
            }
            let (label, raw_label, probabilities) =
                (self.judge.label(), argmax(raw_probabilities), &self.probabilities);
            visit(&Answer {
                start: cut.start,
                end: cut.end,
                label,
                probabilities,
                raw_label,
                raw_probabilities,
                status,
                novelty: self.judge.novelty(),
            });
        }
        windows.clear();
    }

    /// What has been converted or left out since the last call.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> {
        self.cutter.notices.drain(..)
    }

    /// Ends the stream. [`Self::notices`] then also says what was repaired in its stamps.
    pub fn finish(&mut self) -> Result<()> {
        let repairs = self.clock.finish(&mut self.cutter)?;
        self.cutter.notices.extend(repairs.into_iter().map(|cause| Notice::Note(Error::new(cause))));
        Ok(())
    }
}
