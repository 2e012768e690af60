use super::{StreamError, take};
use crate::model::VehicleModel;
use crate::simd::argmax;
use crate::sound::{Detector, PassBy, RATE, SHORT_GAP, SHORTEST_WINDOW, Samples, Status, centred, loudest};

/// The samples that are heard at a time.
const BLOCK: usize = 256;
/// The samples by which a pass-by has been found.
const DELAY: usize = (Detector::LONGEST_DELAY * RATE as f64) as usize + BLOCK;
/// One look of the detector's covers ten seconds, and it tells no more vehicles apart in them than this.
const MOST_WAITING: usize = 24;

/// What a model makes of a sound. Without a model, it has no probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VehicleAnswer<'a> {
    /// For each of [`VehicleModel::classes`].
    pub probabilities: &'a [f32],
    #[allow(missing_docs)]
    pub status: Status,
}

impl VehicleAnswer<'_> {
    /// The likeliest class.
    pub fn label(&self) -> Option<usize> {
        (!self.probabilities.is_empty()).then(|| argmax(self.probabilities))
    }
}

/// One vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct VehicleEvent<'a> {
    /// Its times are samples since the stream's start, lost ones included.
    pub pass_by: PassBy,
    pub answer: VehicleAnswer<'a>,
}

/// Vehicles from one channel of 16-bit sound at [`RATE`].
pub struct VehicleStream<'a> {
    model: Option<VehicleModel<'a>>,
    detector: &'a mut Detector,
    /// A ring of the newest samples, with the place of the next and how many are kept.
    tape: &'a mut [i16],
    cursor: usize,
    kept: usize,
    /// A block as floats.
    floats: &'a mut [f32],
    probabilities: &'a mut [f32],
    scratch: &'a mut [f32],
    /// Settled, and waiting for the rest of their sound: the first `count`, oldest first.
    waiting: [PassBy; MOST_WAITING],
    count: usize,
    /// The places of the detector's first sample, and of the sample that comes next.
    origin: u64,
    now: u64,
    /// The samples lost in a gap, while the vehicles before it are still to be polled.
    lost: Option<u64>,
}

impl<'a> VehicleStream<'a> {
    fn pieces(model: Option<&VehicleModel<'_>>) -> [usize; 4] {
        model.map_or([0, BLOCK, 0, 0], |model| {
            [(DELAY + model.recipe.window()).div_ceil(2), BLOCK, model.blend.classes(), model.scratch_len()]
        })
    }

    /// The values of memory that [`Self::new`] needs.
    pub fn memory_len(model: Option<&VehicleModel<'_>>) -> usize {
        Self::pieces(model).iter().sum()
    }

    /// Without a model, vehicles have no class. `detector` must be new, and `memory` may hold anything.
    pub fn new(
        model: Option<VehicleModel<'a>>,
        detector: &'a mut Detector,
        mut memory: &'a mut [f32],
    ) -> Result<Self, StreamError> {
        let [tape, floats, probabilities, scratch] = Self::pieces(model.as_ref()).map(|len| take(&mut memory, len));
        Ok(Self {
            model,
            detector,
            tape: bytemuck::cast_slice_mut(tape?),
            cursor: 0,
            kept: 0,
            floats: floats?,
            probabilities: probabilities?,
            scratch: scratch?,
            waiting: [PassBy::default(); _],
            count: 0,
            origin: 0,
            now: 0,
            lost: None,
        })
    }

    #[allow(missing_docs)]
    pub fn model(&self) -> Option<&VehicleModel<'a>> {
        self.model.as_ref()
    }

    /// Takes samples until an event is due, and returns how many it took.
    pub fn push(&mut self, samples: &[i16]) -> usize {
        let mut taken = 0;
        while taken < samples.len() && self.due().is_none() {
            let block = &samples[taken..samples.len().min(taken + BLOCK)];
            self.hear(block);
            taken += block.len();
        }
        taken
    }

    /// So many samples were lost. Up to a tenth of a second is heard as silence, and more ends the sound so far.
    pub fn gap(&mut self, lost: u64) -> Result<(), StreamError> {
        if self.due().is_some() {
            return Err(StreamError::Pending);
        } else if lost > (SHORT_GAP * RATE as f64) as u64 {
            self.end(lost);
        } else {
            (0..lost as usize).step_by(BLOCK).for_each(|at| self.hear(&[0; BLOCK][..BLOCK.min(lost as usize - at)]));
        }
        Ok(())
    }

    /// The sound has ended, so the rest of its events are due.
    pub fn finish(&mut self) {
        self.end(0);
    }

    /// Works out the event that is due, if one is.
    pub fn poll(&mut self) -> Option<VehicleEvent<'_>> {
        let pass_by = self.due()?;
        self.waiting.copy_within(1.., 0);
        self.count -= 1;
        let mut status = if pass_by.overlaps { Status::Overlap } else { Status::Ok };
        if let Some(model) = &self.model {
            let (newer, older) = self.tape.split_at(self.cursor);
            let tape = Samples::Pcm([older, newer]).part(self.tape.len() - self.kept..self.tape.len());
            let centre = self.kept.saturating_sub(self.now.saturating_sub(pass_by.time) as usize);
            let sound = tape.part(centred(centre, model.recipe.window(), self.kept));
            let novelty = model.observe(sound, None, &[], self.probabilities, self.scratch);
            status = status.with_sound(Status::of_novelty(novelty), self.probabilities);
        }
        self.resume();
        Some(VehicleEvent { pass_by, answer: VehicleAnswer { probabilities: self.probabilities, status } })
    }

    /// The class of the loudest moment of `clip`, which has no part in the stream. `values` are those of the
    /// model's [columns](VehicleModel::columns); any that are missing or NaN count as the mean.
    pub fn classify(&mut self, clip: &[i16], values: &[f32]) -> Result<VehicleAnswer<'_>, StreamError> {
        let model = self.model.as_ref().ok_or(StreamError::NoModel)?;
        if clip.len() < SHORTEST_WINDOW {
            return Err(StreamError::ShortClip);
        }
        let (start, _) = loudest(Samples::Pcm([clip, &[]]), model.recipe.window());
        let novelty =
            model.observe(Samples::Pcm([&clip[start..], &[]]), None, values, self.probabilities, self.scratch);
        Ok(VehicleAnswer { probabilities: self.probabilities, status: Status::of_novelty(novelty) })
    }

    fn due(&self) -> Option<PassBy> {
        let pass_by = self.waiting[0];
        let window = self.model.as_ref().map_or(0, |model| model.recipe.window());
        let is_whole = || self.kept >= window && pass_by.time.saturating_add(window.div_ceil(2) as u64) <= self.now;
        (self.count > 0 && (self.lost.is_some() || is_whole())).then_some(pass_by)
    }

    /// Runs `listen` with somewhere to put its pass-bys.
    fn collect(&mut self, listen: impl FnOnce(&mut Detector, &mut dyn FnMut(PassBy))) {
        listen(self.detector, &mut |own| {
            let [time, start, end] = [own.time, own.start, own.end].map(|place| self.origin.saturating_add(place));
            if let Some(place) = self.waiting.get_mut(self.count) {
                (*place, self.count) = (PassBy { time, start, end, ..own }, self.count + 1);
            }
        });
    }

    fn hear(&mut self, block: &[i16]) {
        let (floats, early) = (core::mem::take(&mut self.floats), self.origin.saturating_sub(self.now) as usize);
        self.collect(|detector, found| detector.push(Samples::Pcm([block, &[]]).read(early, floats), found));
        self.floats = floats;
        self.now = self.now.saturating_add(block.len() as u64);
        if !self.tape.is_empty() {
            let (first, second) = block.split_at(block.len().min(self.tape.len() - self.cursor));
            self.tape[self.cursor..][..first.len()].copy_from_slice(first);
            self.tape[..second.len()].copy_from_slice(second);
            self.cursor = (self.cursor + block.len()) % self.tape.len();
            self.kept = self.tape.len().min(self.kept + block.len());
        }
    }

    fn end(&mut self, lost: u64) {
        self.collect(|detector, found| detector.finish(found));
        self.lost = Some(lost.saturating_add(self.lost.unwrap_or(0)));
        self.resume();
    }

    /// Goes on after a gap, once the vehicles before it have been polled.
    fn resume(&mut self) {
        if let Some(lost) = self.lost.take_if(|_| self.count == 0) {
            (self.now, self.kept) = (self.now.saturating_add(lost), 0);
            self.origin = self.now.checked_next_multiple_of(Detector::BEAT).unwrap_or(self.now);
        }
    }
}
