//! How fast a robot may drive on the ground that it feels.

use groundsense_data::{Error, Result, label_key};

use crate::terrain::{Answer, Status};

/// The most that the wait before a rise grows to, in multiples of its setting.
const MOST_PATIENCE: f64 = 32.0;

/// A speed for each class of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Speeds {
    by_class: Vec<f64>,
    /// Whether they are percentages of the robot's top speed, and not m/s.
    pub are_percentages: bool,
}

impl Speeds {
    /// From pairs such as `("ice", "0.2")` or `("ice", "15%")`. Each of `classes` must have exactly one.
    pub fn new(classes: &[&str], table: &[(String, String)]) -> Result<Self> {
        let are_percentages = table.iter().any(|(_, speed)| speed.ends_with('%'));
        let mut by_class = vec![None; classes.len()];
        for (name, text) in table {
            let refused = |cause: &str| Err(Error::new(format!("the speed {name}={text} {cause}")));
            let Some(class) = classes.iter().position(|class| label_key(class) == label_key(name)) else {
                return refused(&format!("is for no class of the model, which has {}", classes.join(", ")));
            };
            match text.trim_end_matches('%').trim_end_matches("m/s").trim().parse::<f64>() {
                _ if text.ends_with('%') != are_percentages => return refused("is in m/s, and others are in %"),
                _ if by_class[class].is_some() => return refused("is the second for its class"),
                Ok(0.0) => {
                    return refused("would lift the limit, as Nav2 takes 0 for none; give a crawl, such as 0.05");
                }
                Ok(speed) if are_percentages && speed > 100.0 => return refused("is over 100%"),
                Ok(speed) if speed > 0.0 && speed.is_finite() => by_class[class] = Some(speed),
                _ => return refused("is not a number above 0"),
            }
        }
        let missed: Vec<&str> = classes.iter().zip(&by_class).filter(|own| own.1.is_none()).map(|own| *own.0).collect();
        if !missed.is_empty() {
            return Err(Error::new(format!("the speeds miss {}; every class needs one", missed.join(", "))));
        }
        Ok(Self { by_class: by_class.into_iter().flatten().collect(), are_percentages })
    }

    /// That of the slowest class.
    pub fn lowest(&self) -> f64 {
        self.by_class.iter().copied().fold(f64::MAX, f64::min)
    }

    /// That of the fastest.
    pub fn highest(&self) -> f64 {
        self.by_class.iter().copied().fold(0.0, f64::max)
    }
}

/// How wary a [`Governor`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Caution {
    /// A class at least this probable may be the ground.
    pub plausible: f64,
    /// Seconds of driving on faster ground before the limit begins to rise.
    pub hold: f64,
    /// Seconds in which it then rises from the lowest speed to the highest.
    pub recovery: f64,
}

impl Caution {
    #[allow(missing_docs)]
    pub const USUAL: Self = Self { plausible: 0.1, hold: 2.0, recovery: 5.0 };
}

/// Sets a speed limit by a tracker's answers. It starts at the lowest, drops at once, and recovers slowly.
///
/// Slowly driven, rough ground can feel like smooth, so a rise may only bring back the class that ended it. Each rise
/// that is taken back doubles the wait before the next, and one that lasts restores it.
#[derive(Clone, Debug)]
pub struct Governor {
    speeds: Speeds,
    caution: Caution,
    limit: f64,
    /// Seconds for which the ground has allowed more than the limit, and how many it must.
    waited: f64,
    patience: f64,
    /// Seconds of driving since the limit last rose, until that rise has lasted or was taken back.
    trial: Option<f64>,
    last_end: f64,
}

impl Governor {
    #[allow(missing_docs)]
    pub fn new(speeds: Speeds, caution: Caution) -> Self {
        let (limit, patience) = (speeds.lowest(), caution.hold);
        Self { speeds, caution, limit, waited: 0.0, patience, trial: None, last_end: f64::INFINITY }
    }

    /// In the unit of its speeds. It is never 0.
    pub fn limit(&self) -> f64 {
        self.limit
    }

    #[allow(missing_docs)]
    pub fn speeds(&self) -> &Speeds {
        &self.speeds
    }

    /// Nothing is known of the ground, as when the IMU is silent.
    pub fn lose_track(&mut self) {
        (self.limit, self.waited, self.trial, self.last_end) = (self.speeds.lowest(), 0.0, None, f64::INFINITY);
    }

    /// Takes the next answer.
    pub fn see(&mut self, answer: &Answer<'_>) {
        if matches!(answer.status, Status::Unfamiliar | Status::Gap) {
            return self.lose_track();
        }
        let passed = (answer.end - std::mem::replace(&mut self.last_end, answer.end)).max(0.0);
        // Standing shows nothing of the ground, so it earns no speed.
        let driven = if answer.status == Status::Still { 0.0 } else { passed };
        let Caution { plausible, hold, recovery } = self.caution;
        let may_be = |&class: &usize| class == answer.label || f64::from(answer.probabilities[class]) >= plausible;
        let by_class = &self.speeds.by_class;
        let allowed = (0..by_class.len()).filter(may_be).map(|class| by_class[class]).fold(f64::MAX, f64::min);
        self.waited = if allowed > self.limit { self.waited + driven } else { 0.0 };
        if allowed < self.limit {
            self.limit = allowed;
            if self.trial.take().is_some() {
                self.patience = (2.0 * self.patience).min(MOST_PATIENCE * hold);
            }
        } else if self.waited > self.patience {
            let rise = (self.speeds.highest() - self.speeds.lowest()) * driven / recovery;
            (self.limit, self.trial) = (allowed.min(self.limit + rise), Some(0.0));
        } else if let Some(lasted) = self.trial.take().map(|lasted| lasted + driven) {
            // The robot needs a while to reach the limit, and a window to feel the ground at that speed.
            if lasted < recovery + answer.end - answer.start {
                self.trial = Some(lasted);
            } else {
                self.patience = hold;
            }
        }
    }
}
