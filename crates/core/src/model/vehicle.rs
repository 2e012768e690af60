//! The whole chain of a vehicle model, from the sound of a pass-by to each class's probability.

use super::{Job, ModelError, Reader};
use crate::classify::{Blend, Novelty, Scaler};
use crate::simd::normalise;
use crate::sound::{Recipe, Samples};
use crate::{MAX_CLASSES, Scratch};

/// The most values of a trigger that a model reads.
pub const MAX_COLUMNS: usize = 32;

/// A vehicle model, read in place.
#[derive(Clone, Copy)]
pub struct VehicleModel<'a> {
    /// The features of the sound. A trigger's values follow them in a row.
    pub recipe: Recipe,
    #[allow(missing_docs)]
    pub scaler: Scaler<'a>,
    #[allow(missing_docs)]
    pub blend: Blend<'a>,
    /// Multiplies each class's posterior, so that a rare class is not always outvoted.
    pub class_weights: &'a [f32],
    /// Tells sounds unlike any trained on.
    pub novelty: Novelty<'a>,
    /// Sorted hashes of the clips trained on, which let an evaluation leave them out.
    pub fingerprints: &'a [u32],
    /// What training chose and scored, as JSON.
    pub summary: &'a str,
    class_names: &'a str,
    column_names: &'a str,
}

impl<'a> VehicleModel<'a> {
    /// Checks `file` and returns a view of it. `file` must start at a multiple of 4; 64 is faster.
    pub fn open(file: &'a [u8]) -> Result<Self, ModelError> {
        Self::from_body(super::open(file, Job::Vehicle)?)
    }

    /// Like [`Self::open`], for a body whose checksum has been checked.
    pub fn from_body(body: &'a [u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(body)?;
        let (recipe, class_names, column_names) = (Recipe::read(reader)?, reader.text()?, reader.text()?);
        let (classes, columns) = (class_names.split('\0').count(), column_names.split_terminator('\0').count());
        ModelError::check((2..=MAX_CLASSES).contains(&classes), "classes")?;
        ModelError::check(columns <= MAX_COLUMNS, "columns")?;
        let dims = recipe.dims() + columns;
        let (scaler, blend) = (Scaler::read(reader, dims)?, Blend::read(reader, dims, classes)?);
        let (class_weights, novelty) = (reader.matrix::<f32>(1, classes)?, Novelty::read(reader, dims)?);
        ModelError::check(class_weights.iter().all(|&weight| weight >= 0.0), "weights of classes")?;
        let (fingerprints, summary) = (reader.array()?, reader.text()?);
        Ok(Self { recipe, scaler, blend, class_weights, novelty, fingerprints, summary, class_names, column_names })
    }

    /// The classes, in the order of the probabilities.
    pub fn classes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.class_names.split('\0')
    }

    /// The values that it reads from a trigger, in order.
    pub fn columns(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.column_names.split_terminator('\0')
    }

    /// The scratch that [`Self::observe`] and [`Self::classify`] need.
    pub fn scratch_len(&self) -> usize {
        let step = self.recipe.scratch_len().max(self.blend.scratch_len(1)).max(self.novelty.scratch_len(1));
        Scratch::needed(&[self.scaler.centres.len(), step])
    }

    /// Writes the probabilities of the pass-by in `samples`, and returns its novelty: above 1, it is unfamiliar.
    /// `values` are its trigger's, and may be missing or NaN.
    pub fn observe<'s>(
        &self,
        samples: impl Into<Samples<'s>>,
        background: Option<&[f32]>,
        values: &[f32],
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> f32 {
        let mut scratch = Scratch::new(scratch);
        let row = scratch.take::<f32>(self.scaler.centres.len());
        let (features, measures) = row.split_at_mut(self.recipe.dims());
        self.recipe.extract(samples, background, features, scratch.rest());
        measures.fill(f32::NAN);
        measures.iter_mut().zip(values).for_each(|(measure, value)| *measure = *value);
        self.classify(row, out, scratch.rest())
    }

    /// The second half of [`Self::observe`]. It scales `row` in place; what is not finite counts as the mean.
    pub fn classify(&self, row: &mut [f32], out: &mut [f32], scratch: &mut [f32]) -> f32 {
        row.iter_mut()
            .zip(self.scaler.centres)
            .filter(|own| !own.0.is_finite())
            .for_each(|(value, mean)| *value = *mean);
        self.scaler.apply(row);
        self.blend.posteriors(row, out, scratch);
        out.iter_mut().zip(self.class_weights).for_each(|(probability, weight)| *probability *= weight);
        normalise(out);
        let mut novelty = [0.0];
        self.novelty.scores(row, &mut novelty, scratch);
        novelty[0]
    }
}
