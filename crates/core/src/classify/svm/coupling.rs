//! Class probabilities from pairwise ones: the second method of Wu, Lin and Weng (2004).
//!
//! It minimises Σ (r_ji p_i - r_ij p_j)² = pᵀQp with Σ p = 1. There Qp is a multiple of the vector
//! of ones, so p is proportional to the solution of (Q + 11ᵀ) p = 1, whose matrix is positive definite.

use super::pairs;
use crate::simd::normalise;

/// `pairwise` has the first class's probability for each of [`pairs`]. `system` is scratch for a
/// square matrix with a row for each class.
pub fn couple(pairwise: &[f32], system: &mut [f32], out: &mut [f32]) {
    let classes = out.len();
    system.fill(1.0);
    for ((first, second), &won) in pairs(classes).zip(pairwise) {
        let lost = 1.0 - won;
        system[first * classes + first] += lost * lost;
        system[second * classes + second] += won * won;
        system[first * classes + second] -= won * lost;
        system[second * classes + first] -= won * lost;
    }
    out.fill(1.0);
    for pivot in 0..classes {
        for row in (0..classes).filter(|&row| row != pivot) {
            let factor = system[row * classes + pivot] / system[pivot * classes + pivot];
            for column in pivot..classes {
                system[row * classes + column] -= factor * system[pivot * classes + column];
            }
            out[row] -= factor * out[pivot];
        }
    }
    for (class, probability) in out.iter_mut().enumerate() {
        *probability = (*probability / system[class * classes + class]).max(0.0);
    }
    normalise(out);
}
