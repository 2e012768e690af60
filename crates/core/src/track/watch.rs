use crate::simd::{Lanewise, larger};

/// Tells unfamiliar ground by its last few seconds.
///
/// A new surface lies far from the known ones or between them. So both the distance from the training data and the
/// classifiers' doubt count, and since one window says little, they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Watch {
    /// The weight of each of [`Self::signs`].
    pub gains: [f32; 2],
    /// Brings the level on familiar ground to 0. At 1, ground is unfamiliar.
    pub offset: f32,
    /// The newest window's share in the average.
    pub weight: f32,
}

impl Watch {
    /// The logarithms of a window's [`Novelty`](crate::classify::Novelty) score, and of the chance that its likeliest
    /// class is wrong.
    pub fn signs(novelty: f32, posteriors: &[f32]) -> [f32; 2] {
        let top = posteriors.iter().fold(0.0, |top, &own| larger(own, top));
        [larger(novelty, 1e-3).natural_log(), (larger(1.0 - top, 0.0) + 1e-4).natural_log()]
    }

    /// The `level` after one more window.
    pub fn next(&self, level: f32, signs: [f32; 2]) -> f32 {
        level + self.weight * (self.gains[0] * signs[0] + self.gains[1] * signs[1] + self.offset - level)
    }
}
