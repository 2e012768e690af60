use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::Points;

/// Tells rows that are unlike the training data, by their distance from its nearest cluster.
#[derive(Clone, Copy)]
pub struct Novelty<'a> {
    /// The centres of the clusters.
    pub prototypes: Points<'a>,
    /// The squared distance that scores 1.
    pub limit: f32,
}

impl<'a> Novelty<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>, dims: usize) -> Result<Self, ModelError> {
        Ok(Self { limit: reader.float()?, prototypes: Points::read(reader, dims)? })
    }

    /// The scratch that [`Self::scores`] needs for this many rows at once.
    pub fn scratch_len(&self, rows: usize) -> usize {
        Scratch::needed(&[rows * self.prototypes.places()])
    }

    /// Writes a score for each row. Above 1, the row is unfamiliar.
    pub fn scores(&self, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let distances = Scratch::new(scratch).take(out.len() * self.prototypes.places());
        self.prototypes.distances(rows, distances);
        for (score, distances) in out.iter_mut().zip(distances.chunks_exact(self.prototypes.places())) {
            *score = distances.iter().fold(f32::MAX, |nearest, &distance| nearest.min(distance)) / self.limit;
        }
    }
}
