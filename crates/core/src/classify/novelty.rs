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
    /// Where nothing else can tell a sensor's unit: the clusters as they would be in a wrong one, and
    /// how many times nearer to those a row must be to score 1.
    pub decoys: Option<(Points<'a>, f32)>,
}

impl<'a> Novelty<'a> {
    /// No squared distance that is divided by counts as less.
    pub const LEAST_DISTANCE: f32 = 1e-3;

    pub(crate) fn read(reader: &mut Reader<'a>, dims: usize) -> Result<Self, ModelError> {
        let (limit, prototypes) = (reader.float()?, Points::read(reader, dims)?);
        let decoys = if reader.flag()? { Some((Points::read(reader, dims)?, reader.float()?)) } else { None };
        Ok(Self { prototypes, limit, decoys })
    }

    fn places(&self) -> usize {
        self.prototypes.places().max(self.decoys.map_or(0, |(decoys, _)| decoys.places()))
    }

    /// The scratch that [`Self::scores`] needs for this many rows at once.
    pub fn scratch_len(&self, rows: usize) -> usize {
        Scratch::needed(&[rows * self.places()])
    }

    /// Writes a score for each row. Above 1, the row is unfamiliar.
    pub fn scores(&self, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let distances = Scratch::new(scratch).take(out.len() * self.places());
        let least = |distances: &[f32]| distances.iter().fold(f32::MAX, |least, &distance| least.min(distance));
        self.prototypes.distances(rows, distances);
        out.iter_mut().zip(distances.chunks_exact(self.prototypes.places())).for_each(|(own, all)| *own = least(all));
        let Some((decoys, margin)) = self.decoys else {
            return out.iter_mut().for_each(|own| *own /= self.limit);
        };
        decoys.distances(rows, distances);
        for (own, all) in out.iter_mut().zip(distances.chunks_exact(decoys.places())) {
            *own /= self.limit.min(margin * least(all).max(Self::LEAST_DISTANCE));
        }
    }
}
