use std::path::Path;

use groundsense_core::model::{HEADER_BYTES, Job, ModelError, VehicleModel};
use groundsense_data::{Error, Result};
use groundsense_learn::Words;
use groundsense_learn::scores::Confusion;
use serde::{Deserialize, Serialize};

use crate::model_file;
use crate::training::Tried;

/// A trained vehicle model: the whole chain from the sound of a pass-by to its class.
#[derive(Clone)]
pub struct Model {
    file: Words,
    summary: Summary,
    pub(crate) fitting: Option<crate::Fitting>,
}

/// What training chose, and how that did on its own held-out folds.
///
/// The same folds chose the parameters. [`evaluate`](crate::vehicle::evaluate()) holds out groups that had no say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The classifiers. Their accuracies include the altered copies of the clips.
    pub tried: Vec<Tried>,
    /// The number of clips trained on.
    pub clips: usize,
    /// The number of groups that they came from.
    pub groups: usize,
    /// The classes that lay in one group only, which had to be split into blocks.
    pub lone_classes: Vec<String>,
    /// The clips' mean F1 over the classes.
    pub macro_f1: f64,
    /// The share that were classified rightly.
    pub accuracy: f64,
    /// Their expected calibration error.
    pub calibration_error: f64,
    /// Their answers by true class, from which a count takes its uncertainty.
    pub confusion: Confusion,
}

impl Model {
    /// Checks and copies the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = model_file::aligned(bytes, Job::Vehicle)?;
        let view = VehicleModel::from_body(&file.bytes()[HEADER_BYTES..]).map_err(Error::new)?;
        let (summary, classes): (Summary, _) = (model_file::summary(view.summary)?, view.blend.classes());
        if summary.confusion.counts.len() != classes || summary.confusion.counts.iter().any(|row| row.len() != classes)
        {
            return Err(Error::new(ModelError::Malformed("summary")));
        }
        Ok(Self { file, fitting: None, summary })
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

    /// The chain itself: its recipe and parts.
    pub fn chain(&self) -> VehicleModel<'_> {
        VehicleModel::from_body(&self.bytes()[HEADER_BYTES..]).expect("the model was checked when it was made")
    }

    /// The classes, in the order of the probabilities.
    pub fn classes(&self) -> Vec<&str> {
        self.chain().classes().collect()
    }

    /// What it reads from a trigger beside the sound, in order.
    pub fn columns(&self) -> Vec<&str> {
        self.chain().columns().collect()
    }

    /// What its budget cost. It is not saved, to spare flash.
    pub fn fitting(&self) -> Option<&crate::Fitting> {
        self.fitting.as_ref()
    }

    /// What training chose and scored.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }
}
