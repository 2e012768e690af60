//! Parameters that the caller fixes, so that the search leaves them alone.

use groundsense_data::{Error, Result};
use serde::Deserialize;

use crate::{Kind, Pace, Settings};

/// Named as scikit-learn names them. `None` is searched for, and a classifier ignores those that it does not have.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Given {
    /// An SVM's cost of a mistake; of logistic regression, the inverse of its penalty.
    #[serde(rename = "C")]
    pub c: Option<f32>,
    /// An SVM's kernel is exp(-`gamma` * squared distance); with zero, it is linear.
    pub gamma: Option<f32>,
    /// Of KNN and SVM-KNN.
    pub n_neighbors: Option<usize>,
    /// The width of the PNN's kernel.
    pub sigma: Option<f32>,
    /// The units in the MLP's one hidden layer.
    pub hidden_layer_sizes: Option<usize>,
    /// The share of its inputs that each of the MLP's steps hides.
    pub dropout: Option<f32>,
    /// The epochs of the MLP and logistic regression.
    pub max_iter: Option<usize>,
    /// Their peak rate, and the rate of boosting.
    pub learning_rate: Option<f32>,
    /// The number of boosted trees.
    pub n_estimators: Option<usize>,
    /// Their depth.
    pub max_depth: Option<usize>,
    /// Of LDA's and QDA's covariances, and the smoothing of naive Bayes' variances.
    pub shrinkage: Option<f32>,
}

impl Given {
    /// Refuses values that make no sense for `kind`, or would take all memory.
    pub fn check(&self, kind: Option<Kind>) -> Result<()> {
        let is_local = kind == Some(Kind::SvmKnn);
        let count = |value: Option<usize>| value.map(|value| value as f32);
        let limits = [
            ("C", self.c, 1e-9, 1e9),
            ("gamma", self.gamma, if is_local { 1e-12 } else { 0.0 }, 1e9),
            ("n_neighbors", count(self.n_neighbors), 1.0, if is_local { 4096.0 } else { 1e9 }),
            ("sigma", self.sigma, 1e-6, 1e6),
            ("hidden_layer_sizes", count(self.hidden_layer_sizes), 1.0, 4096.0),
            ("dropout", self.dropout, 0.0, 0.95),
            ("max_iter", count(self.max_iter), 1.0, 1e6),
            ("learning_rate", self.learning_rate, 1e-9, 10.0),
            ("n_estimators", count(self.n_estimators), 1.0, 20_000.0),
            ("max_depth", count(self.max_depth), 1.0, 16.0),
            ("shrinkage", self.shrinkage, 0.0, 1.0),
        ];
        limits.into_iter().try_for_each(|(name, value, least, most)| match value {
            Some(value) if !(least..=most).contains(&value) => {
                Err(Error::new(format!("{name} must be from {least} to {most}, and is {value}")))
            }
            _ => Ok(()),
        })
    }

    fn impose(&self, settings: Settings, rows: usize) -> Settings {
        use Settings::*;
        let pace = Pace { epochs: self.max_iter, rate: self.learning_rate };
        match settings {
            Knn { k } => Knn { k: self.n_neighbors.unwrap_or(k) },
            Pnn { sigma } => Pnn { sigma: self.sigma.unwrap_or(sigma) },
            Mlp { hidden, activation, dropout, .. } => {
                let (hidden, dropout) = (self.hidden_layer_sizes.unwrap_or(hidden), self.dropout.unwrap_or(dropout));
                Mlp { hidden, activation, dropout, pace }
            }
            Svm { c, gamma } => Svm { c: self.c.unwrap_or(c), gamma: self.gamma.unwrap_or(gamma) },
            // Its other parameters are those of the SVM that was searched for first.
            SvmKnn { k, c, gamma } => SvmKnn { k: self.n_neighbors.unwrap_or(k), c, gamma },
            NaiveBayes { smoothing } => NaiveBayes { smoothing: self.shrinkage.unwrap_or(smoothing) },
            Lda { shrinkage } => Lda { shrinkage: self.shrinkage.unwrap_or(shrinkage) },
            Qda { shrinkage } => Qda { shrinkage: self.shrinkage.unwrap_or(shrinkage) },
            Logistic { l2, .. } => Logistic { l2: self.c.map_or(l2, |c| 1.0 / (c * rows as f32)), pace },
            Boosted { trees, depth, .. } => {
                let (trees, depth) = (self.n_estimators.unwrap_or(trees), self.max_depth.unwrap_or(depth));
                Boosted { trees, depth, rate: self.learning_rate }
            }
        }
    }

    /// What is left of `candidates`, for training on so many `rows`.
    pub(crate) fn narrow(&self, candidates: Vec<Settings>, rows: usize) -> Vec<Settings> {
        let mut left = Vec::new();
        for settings in candidates.into_iter().map(|settings| self.impose(settings, rows)) {
            if !left.contains(&settings) {
                left.push(settings);
            }
        }
        left
    }
}
