//! What is done to rows before a classifier sees them.

use groundsense_core::classify::Scaler;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::{Examples, Kind};
use serde::{Deserialize, Serialize};

/// The rows that show whether the features lie far from zero.
const SAMPLED_ROWS: usize = 32;

#[derive(Serialize, Deserialize)]
pub enum Preparation {
    Nothing,
    /// Single precision loses the distances between rows that lie far from the origin.
    Shift(Vec<f32>),
    Scale {
        centres: Vec<f32>,
        gains: Vec<f32>,
    },
}

impl Preparation {
    pub fn fit(examples: &Examples, scale: bool, kind: Option<Kind>) -> Self {
        if scale {
            let Scaling { centres, gains } = Scaling::weighted(examples, 0);
            return Self::Scale { centres, gains };
        }
        let step = examples.len().div_ceil(SAMPLED_ROWS);
        let sample = examples.rows.chunks_exact(examples.dims).step_by(step).collect::<Vec<_>>().concat();
        let Scaling { centres, gains } = Scaling::standard(&Examples::unlabelled(examples.dims, sample));
        let is_far =
            centres.iter().zip(gains).any(|(&centre, gain)| centre.abs() * gain > 4.0 || gain == 0.0 && centre != 0.0);
        // The PNN goes by angles, which a shift would change.
        if is_far && kind != Some(Kind::Pnn) { Self::Shift(centres) } else { Self::Nothing }
    }

    /// The size that values must stay below. Unless they are scaled, their squares must sum in single precision.
    pub fn limit(is_scaled: bool) -> f32 {
        if is_scaled { f32::INFINITY } else { 1e9 }
    }

    pub fn apply(&self, rows: &mut [f32]) {
        match self {
            Self::Nothing => {}
            Self::Shift(centres) => {
                for row in rows.chunks_exact_mut(centres.len()) {
                    row.iter_mut().zip(centres).for_each(|(value, centre)| *value -= centre);
                }
            }
            Self::Scale { centres, gains } => Scaler { centres, gains }.apply(rows),
        }
    }
}
