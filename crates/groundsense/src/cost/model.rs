use std::path::Path;

use groundsense_core::model::{CostModel, HEADER_BYTES, Job, ModelError};
use groundsense_data::{Error, Footprint, Result};
use groundsense_learn::Words;
use serde::{Deserialize, Serialize};

use super::CostKind;
use crate::model_file;
use crate::plan::Limits;

/// A trained cost model. It holds no positions: only weights, and a sample of features with their costs.
#[derive(Clone)]
pub struct Model {
    file: Words,
    summary: Summary,
    kind: CostKind,
}

/// What became of one teacher.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taught {
    /// Its kind of cost and its footprint, in words.
    pub teacher: String,
    /// From 1, for a teacher that is trusted, to 0 for one that was dropped.
    pub weight: f32,
    /// The rank correlation of its own answers with what this robot felt.
    pub agreement: Option<f64>,
    /// The held-out RMSE with it, where there were runs enough to tell.
    pub rmse: Option<f64>,
}

/// What training saw, and how it did on its own held-out runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The seconds of driving that gave samples.
    pub seconds: f64,
    /// The runs, groups or blocks that they were held out in.
    pub runs: usize,
    /// The mean cost.
    pub mean: f64,
    /// The RMSE of always answering that.
    pub mean_rmse: f64,
    /// The held-out RMSE.
    pub rmse: Option<f64>,
    /// The same with no teacher, where the teachers were checked.
    pub direct_rmse: Option<f64>,
    /// In the order given.
    pub teachers: Vec<Taught>,
}

impl Model {
    /// Checks and copies the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = model_file::aligned(bytes, Job::Cost)?;
        let view = CostModel::from_body(&file.bytes()[HEADER_BYTES..]).map_err(Error::new)?;
        let kind = view.kind.parse().map_err(|_| Error::new(ModelError::Malformed("kind of cost")))?;
        Ok(Self { summary: model_file::summary(view.summary)?, kind, file })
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
    pub fn chain(&self) -> CostModel<'_> {
        CostModel::from_body(&self.bytes()[HEADER_BYTES..]).expect("the model was checked when it was made")
    }

    /// What its costs measure.
    pub fn kind(&self) -> &CostKind {
        &self.kind
    }

    /// The ground that its robot covers.
    pub fn footprint(&self) -> Footprint {
        // To the micrometre, so that 0.67 does not come back as 0.6700000166.
        let [length, width] = self.chain().recipe.footprint.map(|size| (f64::from(size) * 1e6).round() / 1e6);
        Footprint { length, width }
    }

    /// The most that a route may cross: cautious for the footprint, or what the robot has driven over.
    pub fn limits(&self) -> Limits {
        let [step, slope] = self.chain().limits.map(f64::from);
        Limits { step, slope }
    }

    /// What training saw and scored.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Its kind of cost and its footprint, in words.
    pub fn describe(&self) -> String {
        let Footprint { length, width } = self.footprint();
        format!(
            "{}, {length} x {width} m{}",
            self.kind,
            if self.chain().recipe.has_colour { ", with colour" } else { "" }
        )
    }
}
