//! The adaptive Bayes filter of Komma and Zell.
//!
//! belief(i) ∝ evidence(i) · Σj T(i|j) belief(j), from a uniform start. T(j|j) is the chance of
//! staying on a terrain. It rises by a constant factor when a window agrees with the last filtered
//! class, and falls by it when not, so the filter is steady on one terrain and quick to leave it.

use crate::model::{ModelError, Reader};
use crate::simd::{argmax, exp_in_place, ln_in_place, normalise, softmax_rows};

/// The filter's fitted numbers.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct FilterSettings {
    /// The lower bound on the chance of staying.
    pub least_stay: f32,
    /// Its upper bound, below 1.
    pub most_stay: f32,
    /// The factor that moves it.
    pub factor: f32,
    /// The power of the whole window's posterior. Overlapping windows repeat each other, and get less than 1.
    pub main_power: f32,
    /// The power of the posterior of the window's end.
    pub quick_power: f32,
    /// How much of the training priors is divided out: 1 is all.
    pub prior_power: f32,
    /// The power that calibrates the reported belief. It changes no answer.
    pub report_power: f32,
    /// How many windows may have held part of a stop before it is noticed. See [`Filter::rest`].
    pub rewind: u32,
}

/// A fitted filter.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    #[allow(missing_docs)]
    pub settings: FilterSettings,
    /// The logarithm of each class's prior in the posteriors.
    pub log_priors: &'a [f32],
    /// `[from][to]`: where a change of terrain leads. Rows sum to one, and the diagonal is zero.
    pub changes: &'a [f32],
}

/// The filter's state for one stream. `B` holds [`Filter::storage_len`] values.
pub struct Belief<B> {
    storage: B,
    stay: f32,
    class: usize,
    /// Windows since the robot last stood.
    moved: u32,
}

impl<B> Belief<B> {
    /// The likeliest class. Before any evidence it is the commonest one.
    pub fn class(&self) -> usize {
        self.class
    }

    /// Its storage and its chance of staying, from which [`Filter::resume`] goes on.
    pub fn into_parts(self) -> (B, f32) {
        (self.storage, self.stay)
    }
}

impl<'a> Filter<'a> {
    /// Checks and reads a filter of so many `classes`.
    pub fn read(reader: &mut Reader<'a>, classes: usize) -> Result<Self, ModelError> {
        let settings = reader.matrix::<FilterSettings>(1, 1)?[0];
        ModelError::check((0.0..=settings.most_stay).contains(&settings.least_stay), "filter")?;
        Ok(Self { settings, log_priors: reader.matrix(1, classes)?, changes: reader.matrix(classes, classes)? })
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.log_priors.len()
    }

    /// Turns rows of the main head's log-posteriors into evidence, in place.
    pub fn weigh(&self, logs: &mut [f32], quick_logs: Option<&[f32]>) {
        let FilterSettings { main_power, quick_power, prior_power, .. } = self.settings;
        logs.iter_mut().for_each(|log| *log *= main_power);
        let mut prior_weight = prior_power * main_power;
        if let Some(quick_logs) = quick_logs {
            logs.iter_mut().zip(quick_logs).for_each(|(log, quick)| *log += quick_power * quick);
            prior_weight += prior_power * quick_power;
        }
        for row in logs.chunks_exact_mut(self.classes()) {
            row.iter_mut().zip(self.log_priors).for_each(|(log, prior)| *log -= prior_weight * prior);
        }
        softmax_rows(logs, self.classes());
    }

    /// The storage of a [`Belief`]: the belief, room to work, and two earlier beliefs.
    pub fn storage_len(&self) -> usize {
        4 * self.classes()
    }

    /// A uniform belief.
    pub fn start<B: AsMut<[f32]>>(&self, storage: B) -> Belief<B> {
        let mut belief = Belief { storage, stay: 0.0, class: 0, moved: 0 };
        self.restart(&mut belief);
        belief
    }

    /// The belief that was [taken apart](Belief::into_parts) after a window.
    pub fn resume<B: AsRef<[f32]>>(&self, storage: B, stay: f32) -> Belief<B> {
        Belief { class: argmax(&storage.as_ref()[..self.classes()]), storage, stay, moved: 0 }
    }

    /// Makes `belief` uniform again.
    pub fn restart<B: AsMut<[f32]>>(&self, belief: &mut Belief<B>) {
        belief.storage.as_mut().fill(1.0 / self.classes() as f32);
        (belief.stay, belief.class, belief.moved) = (self.settings.least_stay, argmax(self.log_priors), 0);
    }

    /// Takes one window's evidence, from [`Self::weigh`].
    #[inline]
    pub fn advance<B: AsMut<[f32]>>(&self, belief: &mut Belief<B>, evidence: &[f32]) {
        let FilterSettings { least_stay, most_stay, factor, rewind, .. } = self.settings;
        if rewind > 0 && belief.moved.is_multiple_of(rewind) {
            let (storage, classes) = (belief.storage.as_mut(), self.classes());
            storage.copy_within(2 * classes..3 * classes, 3 * classes);
            storage.copy_within(..classes, 2 * classes);
        }
        belief.moved = belief.moved.wrapping_add(1);
        let stay = if argmax(evidence) == belief.class { belief.stay * factor } else { belief.stay / factor };
        belief.stay = stay.max(least_stay).min(most_stay);
        let (now, arriving) = belief.storage.as_mut()[..2 * self.classes()].split_at_mut(self.classes());
        arriving.fill(0.0);
        for (from, shares) in now.iter().zip(self.changes.chunks_exact(self.classes())) {
            arriving.iter_mut().zip(shares).for_each(|(to, share)| *to += from * share);
        }
        for ((now, arriving), evidence) in now.iter_mut().zip(arriving).zip(evidence) {
            // The floor keeps a class that was long ruled out clear of subnormal numbers.
            *now = (evidence * (belief.stay * *now + (1.0 - belief.stay) * *arriving)).max(1e-20);
        }
        normalise(now);
        belief.class = argmax(now);
    }

    /// Takes a window in which the robot has stopped, which is no evidence.
    ///
    /// Neither were the last few, since any ground feels smooth as the robot stops. So the first such
    /// window after a drive brings back the belief from just before them.
    #[inline]
    pub fn rest<B: AsMut<[f32]>>(&self, belief: &mut Belief<B>) {
        // A foot that stands at every step has not been on a drive.
        if self.settings.rewind > 0 && belief.moved / 5 >= self.settings.rewind {
            let (storage, classes) = (belief.storage.as_mut(), self.classes());
            storage.copy_within(3 * classes..4 * classes, 0);
            belief.class = argmax(&storage[..classes]);
        }
        belief.moved = 0;
    }

    /// Writes each class's calibrated probability.
    pub fn report<B: AsRef<[f32]>>(&self, belief: &Belief<B>, out: &mut [f32]) {
        out.copy_from_slice(&belief.storage.as_ref()[..self.classes()]);
        if self.settings.report_power != 1.0 {
            ln_in_place(out);
            out.iter_mut().for_each(|log| *log *= self.settings.report_power);
            exp_in_place(out);
            normalise(out);
        }
    }
}
