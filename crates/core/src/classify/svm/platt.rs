//! Platt scaling, fitted by Newton's method with a line search, as Lin, Lin and Weng (2007) advise.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::simd::{LANES, exp, level, ln, load};

/// Turns a decision value into the probability of the positive class.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Sigmoid {
    /// The log-odds are `slope * decision + offset`.
    pub slope: f32,
    #[allow(missing_docs)]
    pub offset: f32,
}

impl Sigmoid {
    /// For when there is nothing to fit to: the margin stands for odds of about 7 to 1.
    const UNFITTED: Self = Self { slope: 2.0, offset: 0.0 };

    /// For a pair of which a class, or both, had no rows to train on.
    pub fn without_contest(has_positives: bool, has_negatives: bool) -> Self {
        Self { slope: 0.0, offset: 16.0 * (f32::from(has_positives) - f32::from(has_negatives)) }
    }

    /// The positive class's probability.
    pub fn probability(&self, decision: f32) -> f32 {
        1.0 / (1.0 + libm::expf(-(self.slope * decision + self.offset)))
    }

    /// Fits to the held-out decision values of the two classes.
    ///
    /// On a handful of rows the fit can slope the wrong way or overrule the machine everywhere,
    /// and so reverse its answers. Such a fit is not used.
    pub fn fit(positives: &[f32], negatives: &[f32]) -> Self {
        if positives.is_empty() || negatives.is_empty() {
            return Self::UNFITTED;
        }
        let (above, below) = (positives.len() as f32, negatives.len() as f32);
        let sides = [(positives, (above + 1.0) / (above + 2.0)), (negatives, 1.0 / (below + 2.0))];
        let measure = |sigmoid| dispatch!(level(), simd => measure(simd, sigmoid, &sides));
        let mut best = Self { slope: 0.0, offset: libm::logf((above + 1.0) / (below + 1.0)) };
        let mut sums = measure(best);
        'newton: for _ in 0..50 {
            let [loss, by_slope, by_offset, slope_slope, slope_offset, offset_offset] = sums;
            let (slope_slope, offset_offset) = (slope_slope * 1.0001 + 1e-6, offset_offset * 1.0001 + 1e-6);
            let determinant = slope_slope * offset_offset - slope_offset * slope_offset;
            let slope_step = (slope_offset * by_offset - offset_offset * by_slope) / determinant;
            let offset_step = (slope_offset * by_slope - slope_slope * by_offset) / determinant;
            let gain = -(slope_step * by_slope + offset_step * by_offset);
            for share in (0..10).map(|halvings| 1.0 / (1 << halvings) as f32) {
                let tried = Self { slope: best.slope + share * slope_step, offset: best.offset + share * offset_step };
                // This close, the step is exact to rounding, which would only confuse the line search.
                if gain < 1e-5 * loss {
                    best = tried;
                    break 'newton;
                }
                sums = measure(tried);
                if sums[0] < loss - 1e-4 * share * gain {
                    best = tried;
                    continue 'newton;
                }
            }
            break;
        }
        let least_slope = if above.min(below) < 30.0 { best.offset.abs() } else { 0.0 };
        if best.slope > least_slope { best } else { Self::UNFITTED }
    }
}

/// The log-loss against the targets, its gradient and its Hessian.
#[simd]
fn measure<S: Simd>(simd: S, sigmoid: Sigmoid, sides: &[(&[f32], f32); 2]) -> [f32; 6] {
    let zero = f32x16::splat(simd, 0.0);
    let lane = f32x16::from_fn(simd, |lane| lane as f32);
    let mut sums = [zero; 6];
    for &(decisions, target) in sides {
        for chunk in decisions.chunks(LANES) {
            let mut values = [0.0; LANES];
            values[..chunk.len()].copy_from_slice(chunk);
            let decision = load(simd, &values);
            let log_odds = decision.mul_add(sigmoid.slope, sigmoid.offset);
            let total = exp(simd, -log_odds.abs()) + 1.0;
            let larger = (zero + 1.0) / total;
            let error = log_odds.simd_gt(0.0).select(larger, -larger + 1.0) - target;
            let curvature = larger * (-larger + 1.0);
            let loss = log_odds.max(0.0) - log_odds * target + ln(simd, total);
            let terms =
                [loss, error * decision, error, curvature * decision * decision, curvature * decision, curvature];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += lane.simd_lt(chunk.len() as f32).select(term, zero);
            }
        }
    }
    let mut totals = [0.0; 6];
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total = sum.reduce_sum();
    }
    totals
}
