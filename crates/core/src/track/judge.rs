//! From what a window shows, and what the classifiers made of it, to a belief and a status.

use super::units::{GyroGauge, rescale};
use super::{Belief, Watch};
use crate::features::Levels;
use crate::model::TerrainModel;

/// One window alone is unfamiliar at so many times its limit.
const FAR: f32 = 1.5;

/// How far an answer can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    #[allow(missing_docs)]
    Ok,
    /// The robot is not moving. The filter keeps its belief.
    Still,
    /// The window, or the last few seconds, are unlike anything trained on.
    Unfamiliar,
    /// The window is the first after a gap, or over a tenth of its samples are stand-ins.
    Gap,
}

impl Status {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        ["ok", "still", "unfamiliar", "gap"][self as usize]
    }
}

/// What is known of a window before it is classified.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Signs {
    pub follows_gap: bool,
    /// Over a tenth of its samples are stand-ins.
    pub is_patched: bool,
    pub is_still: bool,
    pub has_stopped: bool,
    pub has_strange_units: bool,
}

impl Signs {
    /// Brings `window` to the model's units, and measures it. `accel_gain` is `None` if the accelerometer's
    /// unit fits nothing. Also returns the logarithm of the gyroscope's gain, or likewise `None`.
    pub fn read(
        &TerrainModel { layout, norms, .. }: &TerrainModel<'_>,
        window: &mut [f32],
        accel_gain: Option<f32>,
        is_silent: bool,
        gyro: &mut GyroGauge,
    ) -> (Self, Option<f32>) {
        rescale(window, layout.width(), 0..layout.accel, accel_gain.unwrap_or(1.0));
        let mut levels = Levels::of(layout, window);
        let is_telling = levels.linear > norms.still_linear && accel_gain.is_some();
        if let Some((ratio, usual)) = levels.gyro_ratio.zip(norms.gyro_ratios).filter(|_| is_telling) {
            gyro.see_unless_wild(ratio, usual);
        }
        let log_gain = norms.gyro_ratios.map_or(Some(0.0), |usual| gyro.log_gain(usual));
        rescale(window, layout.width(), layout.gyro_axes(), libm::expf(log_gain.unwrap_or(0.0)));
        levels.angular += log_gain.unwrap_or(0.0);
        let signs = Self {
            is_still: norms.is_still(&levels),
            has_stopped: norms.has_stopped(layout, window, &levels),
            has_strange_units: accel_gain.and(log_gain).is_none() && !is_silent,
            ..Self::default()
        };
        (signs, log_gain)
    }
}

/// What one stream carries from a window to the next.
pub struct Judge<B> {
    belief: Belief<B>,
    /// The share of recent windows that were unfamiliar, where nothing else can check the accelerometer's unit.
    unfamiliar_share: f32,
    /// That of the [`Watch`].
    level: f32,
    novelty: f32,
}

impl<B: AsRef<[f32]> + AsMut<[f32]>> Judge<B> {
    /// Starts with a uniform belief, in [`Filter::storage_len`](super::Filter::storage_len) values.
    pub fn new(model: &TerrainModel<'_>, storage: B) -> Self {
        Self { belief: model.filter.start(storage), unfamiliar_share: 0.0, level: 0.0, novelty: 0.0 }
    }

    /// The likeliest class.
    pub fn label(&self) -> usize {
        self.belief.class()
    }

    /// How unlike the training data the ground is: about 0 where it is familiar, and above 1 where it is not.
    pub fn novelty(&self) -> f32 {
        self.novelty
    }

    /// Whether so much is unfamiliar that an accelerometer without gravity may read in another unit.
    pub fn doubts_unit(&self) -> bool {
        self.unfamiliar_share > 0.15
    }

    /// Takes a window's [observation](TerrainModel::observe), and writes each class's probability.
    pub fn see(
        &mut self,
        model: &TerrainModel<'_>,
        signs: Signs,
        [posteriors, evidence]: [&[f32]; 2],
        novelty: f32,
        probabilities: &mut [f32],
    ) -> Status {
        if signs.follows_gap {
            model.filter.restart(&mut self.belief);
            self.level = 0.0;
        }
        if signs.has_stopped {
            model.filter.rest(&mut self.belief);
        } else {
            model.filter.advance(&mut self.belief, evidence);
            self.level = model.watch.next(self.level, Watch::signs(novelty, posteriors));
        }
        // Where nothing else can check the unit, each window must.
        let alone = if model.novelty.decoys.is_some() { novelty } else { novelty / FAR };
        self.novelty = if alone > 1.0 && alone > self.level { alone } else { self.level };
        model.filter.report(&self.belief, probabilities);
        if model.novelty.decoys.is_some() && !model.norms.senses_gravity && !signs.is_still {
            let weight = (model.hop as f32 / model.window() as f32 / 15.0).min(0.1);
            self.unfamiliar_share += weight * (f32::from(novelty > 1.0) - self.unfamiliar_share);
        }
        match signs {
            Signs { has_strange_units: true, .. } => Status::Unfamiliar,
            Signs { follows_gap: true, .. } | Signs { is_patched: true, .. } => Status::Gap,
            Signs { is_still: true, .. } => Status::Still,
            _ if self.novelty > 1.0 || self.doubts_unit() => Status::Unfamiliar,
            _ => Status::Ok,
        }
    }
}
