//! Fits the shift and scale of each feature.

use groundsense_core::classify::Scaler;

use crate::Examples;

/// What a [`Scaler`] borrows.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Scaling {
    pub centres: Vec<f32>,
    pub gains: Vec<f32>,
}

impl Scaling {
    /// Z-scores. A feature that never varies gets no weight.
    pub fn standard(examples: &Examples) -> Self {
        let (mut sums, mut squares) = (vec![0.0; examples.dims], vec![0.0; examples.dims]);
        for (row, _) in examples.iter() {
            for ((sum, square), &value) in sums.iter_mut().zip(&mut squares).zip(row) {
                *sum += f64::from(value);
                *square += f64::from(value) * f64::from(value);
            }
        }
        let count = examples.len() as f64;
        let gain = |(sum, squares): (&f64, &f64)| {
            let variance = squares / count - (sum / count).powi(2);
            if variance > 1e-10 * squares / count + 1e-24 { variance.sqrt().recip() as f32 } else { 0.0 }
        };
        Self {
            centres: sums.iter().map(|sum| (sum / count) as f32).collect(),
            gains: sums.iter().zip(&squares).map(gain).collect(),
        }
    }

    /// Z-scores, stretched a little where the classes' means differ, so that distances heed the features
    /// that matter. The last `favoured` features count more, lest a few be drowned by the many.
    /// The mean variance stays 1.
    pub fn weighted(examples: &Examples, favoured: usize) -> Self {
        let (mut scaling, dims) = (Self::standard(examples), examples.dims);
        let (means, counts) = (examples.class_means(), examples.counts());
        let weight = |feature: usize| {
            let present = (0..examples.classes).filter(|&class| counts[class] > 0);
            let scores = present.map(|class| means[class * dims + feature] as f32 * scaling.gains[feature]);
            let (count, sum) = (scores.clone().count() as f32, scores.clone().sum::<f32>());
            let spread = scores.map(|score| (score - sum / count).powi(2)).sum::<f32>() / count;
            (spread + 1e-3).powf(0.2) * if feature >= dims - favoured { 1.6 } else { 1.0 }
        };
        let weights: Vec<f32> = (0..dims).map(weight).collect();
        let typical = (weights.iter().map(|weight| weight * weight).sum::<f32>() / dims as f32).sqrt();
        scaling.gains.iter_mut().zip(weights).for_each(|(gain, weight)| *gain *= weight / typical);
        scaling
    }

    /// The scaler that applies it.
    pub fn scaler(&self) -> Scaler<'_> {
        Scaler { centres: &self.centres, gains: &self.gains }
    }
}
