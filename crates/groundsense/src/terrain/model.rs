use std::path::Path;

use groundsense_core::model::{HEADER_BYTES, Job, TerrainModel};
use groundsense_data::{Error, Result};
use groundsense_learn::Words;
use serde::{Deserialize, Serialize};

use super::{Suspect, Tried};
use crate::model_file;

/// A trained terrain model: the whole chain from samples to a filtered class.
#[derive(Clone)]
pub struct Model {
    file: Words,
    summary: Summary,
    pub(super) gravity: Option<[f32; 2]>,
    pub(super) fitting: Option<crate::Fitting>,
    pub(super) suspects: Vec<Suspect>,
}

/// What training chose, and how that did on its own held-out folds.
///
/// The same folds chose the parameters. [`evaluate`](super::evaluate) holds out groups that had no say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The classifiers of the whole window.
    pub tried: Vec<Tried>,
    /// The number of windows trained on.
    pub windows: usize,
    /// The number of groups that they came from.
    pub groups: usize,
    /// The classes that lay in one group only, which had to be split into blocks.
    pub lone_classes: Vec<String>,
    /// The share of single windows that were classified rightly.
    pub accuracy: f64,
    /// Their mean F1 over the classes.
    pub macro_f1: f64,
    /// Their recall, for each class.
    pub recall: Vec<Option<f64>>,
    /// Their expected calibration error.
    pub calibration_error: f64,
}

/// The JSON of a model file.
#[derive(Serialize, Deserialize)]
pub(super) struct Notes {
    #[serde(flatten)]
    pub summary: Summary,
    /// The range of gravity's size in training, in m/s², by which another gain is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gravity: Option<[f32; 2]>,
}

impl Model {
    /// Checks and copies the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = model_file::aligned(bytes, Job::Terrain)?;
        let view = TerrainModel::from_body(&file.bytes()[HEADER_BYTES..]).map_err(Error::new)?;
        let Notes { summary, gravity } = model_file::summary(view.summary)?;
        Ok(Self { file, fitting: None, summary, gravity, suspects: Vec::new() })
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        model_file::load(path.as_ref(), Self::from_bytes)
    }

    /// Writes the model file. Whatever was at `path` stays until the new file is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        groundsense_formats::output::write(path.as_ref(), self.bytes())
    }

    /// The bytes of the model file.
    pub fn bytes(&self) -> &[u8] {
        self.file.bytes()
    }

    /// The chain itself: its rate, window, hop and parts.
    pub fn chain(&self) -> TerrainModel<'_> {
        TerrainModel::from_body(&self.bytes()[HEADER_BYTES..]).expect("the model was checked when it was made")
    }

    /// The classes, in the order of the probabilities.
    pub fn classes(&self) -> Vec<&str> {
        self.chain().classes().collect()
    }

    /// The channels, in the order in which a [`Tracker`](super::Tracker) takes them.
    pub fn channels(&self) -> Vec<&str> {
        self.chain().channels().collect()
    }

    /// What its budget cost. It is not saved, to spare flash.
    pub fn fitting(&self) -> Option<&crate::Fitting> {
        self.fitting.as_ref()
    }

    /// What training chose and scored.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The stretches whose label training's held-out predictions contradict, the surest first. They name
    /// files, so they are not saved: a model that was loaded has none.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }
}
