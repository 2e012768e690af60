use crate::model::{ModelError, Reader};
use crate::simd::limited;

/// Shifts and scales each feature.
#[derive(Clone, Copy)]
pub struct Scaler<'a> {
    /// Subtracted first.
    pub centres: &'a [f32],
    /// Then multiplied by.
    pub gains: &'a [f32],
}

impl<'a> Scaler<'a> {
    /// No result lies further from zero, so that distances stay finite.
    const LIMIT: f32 = 100.0;

    pub(crate) fn read(reader: &mut Reader<'a>, dims: usize) -> Result<Self, ModelError> {
        Ok(Self { centres: reader.matrix(1, dims)?, gains: reader.matrix(1, dims)? })
    }

    /// Scales whole rows in place.
    pub fn apply(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.centres.len()) {
            for (value, (centre, gain)) in row.iter_mut().zip(self.centres.iter().zip(self.gains)) {
                *value = limited((*value - centre) * gain, Self::LIMIT);
            }
        }
    }
}
