use groundsense_core::signal::MAX_FFT;
use groundsense_data::{Error, Result};
use groundsense_learn::Kind;
use groundsense_learn::search::Grid;

use super::Preset;
use crate::Budget;

impl Preset {
    pub(crate) fn grid(self) -> Grid {
        if self == Self::Paper { Grid::Paper } else { Grid::Default }
    }
}

/// How a model is trained.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainOptions {
    /// `None` is `auto`: a network, an SVM and LDAs, blended where that helps. The paper's is the SVM.
    pub classifier: Option<Kind>,
    #[allow(missing_docs)]
    pub preset: Preset,
    /// Seconds in a window.
    pub window: f64,
    /// Seconds between answers. `None` is 0.1; 0.5 within a budget; or the paper's 1.
    pub hop: Option<f64>,
    /// The channels to read. If empty: the IMU's axes, drive channels, and those of `with` streams.
    pub channels: Vec<String>,
    /// The model's samples a second. `None` is the rate of the slowest recordings, strays aside.
    pub model_rate: Option<f64>,
    /// The model is the most accurate that fits it.
    pub budget: Budget,
    /// The same data and seed give the same model, byte for byte.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            classifier: None,
            preset: Preset::Default,
            window: 1.28,
            hop: None,
            channels: Vec::new(),
            model_rate: None,
            budget: Budget::default(),
            seed: 0,
        }
    }
}

impl TrainOptions {
    /// The longest window or hop.
    pub const MOST_SECONDS: f64 = 600.0;

    pub(crate) fn hop_seconds(&self) -> f64 {
        self.hop.unwrap_or(if self.preset == Preset::Paper {
            1.0
        } else if self.budget.is_set() {
            0.5
        } else {
            0.1
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        let limits = [
            ("window", Some(self.window), Self::MOST_SECONDS),
            ("hop", self.hop, Self::MOST_SECONDS),
            ("model rate", self.model_rate, 1e5),
        ];
        match limits.into_iter().find(|&(_, value, most)| value.is_some_and(|value| !(value > 0.0 && value <= most))) {
            Some((name, _, most)) => Err(Error::new(format!("the {name} must be above 0 and at most {most}"))),
            None if self.model_rate.is_some_and(|rate| rate * self.window + 1e-3 >= MAX_FFT as f64 + 1.0) => {
                Err(Error::new(format!("a window holds at most {MAX_FFT} samples; lower --window or --model-rate")))
            }
            None => Ok(()),
        }
    }
}
