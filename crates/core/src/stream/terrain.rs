use super::{StreamError, take};
use crate::model::{Observation, TerrainModel};
use crate::signal::Windower;
use crate::simd::argmax;
use crate::track::units::{AccelGauge, GyroGauge, rescale};
use crate::track::{Judge, Signs, Status};

/// What is known when a window ends. Classes are places in [`TerrainModel::classes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainAnswer<'a> {
    /// The frames from the stream's start to the window's end, lost ones included.
    pub end: u64,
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
}

/// Terrain from evenly spaced frames at the model's rate, in SI units.
pub struct TerrainStream<'a> {
    model: TerrainModel<'a>,
    windower: Windower<&'a mut [f32]>,
    judge: Judge<&'a mut [f32]>,
    /// The filtered probabilities, the raw ones, and the evidence.
    rows: &'a mut [f32],
    scratch: &'a mut [f32],
    accel: AccelGauge,
    gyro: GyroGauge,
    frames: u64,
    is_due: bool,
    follows_gap: bool,
}

impl<'a> TerrainStream<'a> {
    fn pieces(model: &TerrainModel<'_>) -> [usize; 4] {
        let (window, filter) = (model.window() * model.layout.width(), model.filter);
        [window, filter.storage_len(), 3 * filter.classes(), model.scratch_len(1)]
    }

    /// The values of memory that [`Self::new`] needs.
    pub fn memory_len(model: &TerrainModel<'_>) -> usize {
        Self::pieces(model).iter().sum()
    }

    /// Starts with a uniform belief. `memory` may hold anything.
    pub fn new(model: &TerrainModel<'a>, mut memory: &'a mut [f32]) -> Result<Self, StreamError> {
        let [window, belief, rows, scratch] = Self::pieces(model).map(|len| take(&mut memory, len));
        let mut stream = Self {
            model: *model,
            windower: Windower::new(window?, model.layout.width(), model.window(), model.hop),
            judge: Judge::new(model, belief?),
            rows: rows?,
            scratch: scratch?,
            accel: AccelGauge::default(),
            gyro: GyroGauge::default(),
            frames: 0,
            is_due: false,
            follows_gap: false,
        };
        stream.model.norms.senses_gravity &= model.channels().any(|name| name == "az");
        stream.accel.gain = (!stream.model.norms.senses_gravity).then_some(1.0);
        Ok(stream)
    }

    #[allow(missing_docs)]
    pub fn model(&self) -> &TerrainModel<'a> {
        &self.model
    }

    /// Takes frames of [`TerrainModel::channels`] until an answer is due, and returns how many it took.
    ///
    /// It stops before a frame that is not finite, and refuses one that comes first.
    pub fn push(&mut self, frames: &[f32]) -> Result<usize, StreamError> {
        let (frames, mut taken) = (frames.chunks_exact(self.model.layout.width()), 0);
        if !frames.remainder().is_empty() {
            return Err(StreamError::PartFrame);
        }
        for frame in frames {
            let is_finite = frame.iter().all(|value| value.is_finite());
            if !is_finite && taken == 0 {
                return Err(StreamError::NotFinite);
            } else if !is_finite || self.is_due {
                break;
            }
            self.is_due = self.windower.push(frame).is_some();
            taken += 1;
        }
        self.frames = self.frames.wrapping_add(taken as u64);
        Ok(taken)
    }

    /// So many frames were lost. No window spans the gap, and the belief starts afresh after it.
    pub fn gap(&mut self, lost: u64) -> Result<(), StreamError> {
        if self.is_due {
            return Err(StreamError::Pending);
        }
        self.windower.restart();
        (self.follows_gap, self.frames) = (self.frames > 0, self.frames.wrapping_add(lost));
        Ok(())
    }

    /// Works out the answer that is due, if one is.
    pub fn poll(&mut self) -> Option<TerrainAnswer<'_>> {
        if !core::mem::take(&mut self.is_due) {
            return None;
        }
        let (model, layout, window) = (&self.model, self.model.layout, self.windower.newest());
        let mut is_silent = false;
        if model.norms.senses_gravity {
            let mean = |axis| window[axis..].iter().step_by(layout.width()).sum::<f32>() / model.window() as f32;
            let size = libm::sqrtf((0..layout.accel).map(mean).map(|mean| mean * mean).sum());
            if self.accel.see(size) {
                // It was judged against the accelerometer.
                self.gyro = GyroGauge::default();
            }
            is_silent = self.accel.gain.is_none() && size == 0.0;
        }
        let (mut signs, log_gain) = Signs::read(model, window, self.accel.gain, is_silent, &mut self.gyro);
        signs.follows_gap = core::mem::take(&mut self.follows_gap);
        let (probabilities, rest) = self.rows.split_at_mut(model.filter.classes());
        let ((posteriors, evidence), mut novelty) = (rest.split_at_mut(model.filter.classes()), [0.0]);
        model.observe(window, Observation { posteriors, evidence, novelty: &mut novelty }, self.scratch);
        // The next window shares these frames, and there is no room for a copy.
        rescale(window, layout.width(), 0..layout.accel, 1.0 / self.accel.gain.unwrap_or(1.0));
        rescale(window, layout.width(), layout.gyro_axes(), libm::expf(-log_gain.unwrap_or(0.0)));
        let status = self.judge.see(model, signs, [posteriors, evidence], novelty[0], probabilities);
        let (label, raw_label) = (self.judge.label(), argmax(posteriors));
        Some(TerrainAnswer { end: self.frames, label, probabilities, raw_label, raw_probabilities: posteriors, status })
    }
}
