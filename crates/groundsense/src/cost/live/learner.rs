//! Retrains on what the robot has driven, and keeps a new model only if it is better.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use groundsense_data::{Error, Result};
use groundsense_formats::output::OutputFile;
use groundsense_learn::cost::{Samples, predict};
use groundsense_learn::scores::Spread;

use super::memory::{BLOCK_SECONDS, Memory, SAMPLES_A_SECOND};
use super::{Gathered, offers};
use crate::cost::training::train::{Driving, fit_driving};
use crate::cost::{Model, Preset, Taught, TrainOptions};

/// The first round waits for so many blocks, of which three are held out.
const LEAST_BLOCKS: usize = 12;
/// A later one waits for so many new blocks, and for a tenth of the memory.
const NEW_BLOCKS: usize = 4;
const MOST_TEACHERS: usize = 4;
/// A new model's held-out RMSE must be below this share of the old one's.
const GAIN: f64 = 0.98;

/// Where the robot called `name` keeps what it learns from the `model` at `path`: beside that, or in `folder`. The name
/// holds a hash of both, so a model that is trained anew, or shared by several robots, starts afresh.
pub fn learned_path(path: &Path, model: &Model, name: &str, folder: Option<&Path>) -> PathBuf {
    let hash = crc32fast::hash(&[model.bytes(), name.as_bytes()].concat());
    let mut file = path.file_stem().unwrap_or_default().to_owned();
    file.push(format!(".learned-{hash:08x}.model"));
    folder.map_or_else(|| path.with_file_name(&file), |folder| folder.join(&file))
}

/// A robot's model, its recent driving, and the models that others have offered.
pub struct Learner {
    /// It teaches every round, so that what it knew is not worn away by one round after another.
    first: Arc<Model>,
    model: Arc<Model>,
    path: PathBuf,
    memory: Memory,
    /// The latest offer last.
    teachers: Vec<(String, Arc<Model>)>,
    /// The checksums of its own models, which come back to it as offers.
    own: Vec<u32>,
    /// The blocks that had been filled at the last round, and whether a teacher has come since.
    last_round: (usize, bool),
}

/// One retraining, which holds all that it needs and may run on any thread.
pub struct Round {
    first: Arc<Model>,
    model: Arc<Model>,
    memory: Memory,
    teachers: Vec<(String, Arc<Model>)>,
}

/// What came of a [`Round`].
pub struct Outcome {
    /// The new model, if it is better.
    pub better: Option<Model>,
    /// The seconds of driving that were trained on, and those that were held out.
    pub seconds: [usize; 2],
    /// The held-out RMSE of the old model, and of the new.
    pub rmse: [f64; 2],
    /// The other robots that taught, by name.
    pub teachers: Vec<(String, Taught)>,
}

impl Learner {
    /// Starts from the model that it saved at `path`, or else from `original`. Fails at once if it cannot save there.
    pub fn open(original: Model, path: PathBuf) -> Result<Self> {
        let afresh = |error: Error| Error { cause: format!("{}; remove it to learn afresh", error.cause), ..error };
        let first = Arc::new(if path.exists() { Model::load(&path).map_err(afresh)? } else { original });
        OutputFile::check(&path)?;
        let (memory, own) = (Memory::new(first.chain().recipe.shape().values()), vec![crc32fast::hash(first.bytes())]);
        Ok(Self { model: first.clone(), first, path, memory, teachers: Vec::new(), own, last_round: (0, false) })
    }

    /// The best model so far.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Where it is saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The seconds of driving that it holds.
    pub fn seconds(&self) -> usize {
        self.memory.blocks() * BLOCK_SECONDS
    }

    /// Adds samples from a [`Recorder`](super::Recorder) for its model.
    pub fn add(&mut self, mut gathered: Gathered) {
        // Where the map has no colour, it counts as the mean, as it does when costs are predicted.
        let features = gathered.rows.iter_mut().zip(self.first.chain().regression.scaler.centres.iter().cycle());
        features.filter(|own| !own.0.is_finite()).for_each(|(feature, centre)| *feature = *centre);
        self.memory.add(&gathered);
    }

    /// Takes the `bytes` that the robot called `name` offers. Returns the teacher, unless it is known already.
    pub fn offer(&mut self, name: &str, bytes: &[u8]) -> Result<Option<&Model>> {
        if self.own.contains(&crc32fast::hash(bytes)) || self.teachers.iter().any(|own| own.1.bytes() == bytes) {
            return Ok(None);
        }
        let teacher = Arc::new(offers::teacher(bytes, &self.first)?);
        self.teachers.retain(|own| own.0 != name);
        self.teachers.drain(..self.teachers.len().saturating_sub(MOST_TEACHERS - 1));
        self.teachers.push((name.into(), teacher));
        self.last_round.1 = true;
        Ok(self.teachers.last().map(|own| &*own.1))
    }

    /// The next round, once there is enough new driving, or a new teacher. Ask only while none is running.
    pub fn round(&mut self) -> Option<Round> {
        let (blocks, new) = (self.memory.blocks(), self.memory.filled - self.last_round.0);
        (blocks >= LEAST_BLOCKS && (self.last_round.1 || new >= NEW_BLOCKS.max(blocks / 10))).then(|| {
            self.last_round = (self.memory.filled, false);
            let (first, model) = (self.first.clone(), self.model.clone());
            Round { first, model, memory: self.memory.clone(), teachers: self.teachers.clone() }
        })
    }

    /// Forgets the other robots' models, after a round has failed with them.
    pub fn dismiss_teachers(&mut self) {
        self.teachers.clear();
    }

    /// Uses `model` from now on, and saves it. It is used even if saving fails.
    pub fn adopt(&mut self, model: Model) -> Result<()> {
        self.own.drain(..self.own.len().saturating_sub(15));
        self.own.push(crc32fast::hash(model.bytes()));
        self.model = Arc::new(model);
        self.model.save(&self.path)
    }
}

/// The mean squared error of `model` in each run.
fn errors(model: &Model, samples: &Samples) -> Vec<f64> {
    let ([answers, _], size) =
        (predict(&model.chain().regression, samples.plain()), samples.costs.len() / samples.run_count());
    let squares: Vec<f64> =
        answers.iter().zip(&samples.costs).map(|(answer, cost)| f64::from(answer - cost).powi(2)).collect();
    squares.chunks(size).map(|run| run.iter().sum::<f64>() / size as f64).collect()
}

impl Round {
    fn train(&self, samples: &Samples, teachers: Vec<&Model>) -> Result<Model> {
        let (first, chain) = (&*self.first, self.first.chain());
        let preset = if chain.recipe.is_paper { Preset::Paper } else { Preset::Default };
        let seed = self.memory.filled as u64;
        let options =
            TrainOptions { preset, teachers, seed, ..TrainOptions::new(first.kind().clone(), first.footprint()) };
        // The hard limits stay the user's: neither one lucky crossing nor a stranger's model raises them.
        let (limits, fingerprints) = (&|| first.limits(), chain.fingerprints.to_vec());
        let driving = Driving { recipe: chain.recipe, samples, limits, fingerprints };
        fit_driving(driving, &options, &[first])
    }

    /// Trains, and scores the old model and the new on driving that neither was trained on. The new one is better if
    /// it gains 2 %, and more than the standard error over the held-out blocks.
    pub fn run(self) -> Result<Outcome> {
        let is_paper = self.first.chain().recipe.is_paper;
        let every = if is_paper { SAMPLES_A_SECOND } else { 1 };
        let (samples, held_out) = (self.memory.samples(false, every), self.memory.samples(true, 1));
        let all: Vec<_> =
            [(None, &*self.first)].into_iter().chain(self.teachers.iter().map(|own| (Some(&own.0), &*own.1))).collect();
        let rmse = |errors: &[f64]| (errors.iter().sum::<f64>() / errors.len() as f64).sqrt();
        let mut tried = Vec::new();
        // The paper's recipe takes one teacher, so each has a turn.
        for teachers in all.chunks(if is_paper { 1 } else { all.len() }) {
            let model = self.train(&samples, teachers.iter().map(|own| own.1).collect())?;
            tried.extend(offers::is_sound(&model).then(|| (errors(&model, &held_out), model, teachers)));
        }
        let best = tried.into_iter().min_by(|a, b| rmse(&a.0).total_cmp(&rmse(&b.0)));
        let ((new, model, teachers), old) =
            (best.ok_or_else(|| Error::new("training diverged"))?, errors(&self.model, &held_out));
        let gains = Spread::of(old.iter().zip(&new).map(|(old, new)| old - new)).unwrap_or_default();
        let is_better = rmse(&new) < GAIN * rmse(&old) && gains.mean > gains.deviation / (new.len() as f64).sqrt();
        let taught = teachers.iter().zip(&model.summary().teachers);
        Ok(Outcome {
            teachers: taught.filter_map(|(own, taught)| Some((own.0?.clone(), taught.clone()))).collect(),
            seconds: [&samples, &held_out].map(|own| own.run_count() * BLOCK_SECONDS),
            rmse: [rmse(&old), rmse(&new)],
            better: is_better.then_some(model),
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([trained, held_out], [old, new]) = (self.seconds, self.rmse);
        let verdict = if self.better.is_some() { "adopted a new model" } else { "kept the model" };
        write!(
            f,
            "{verdict}: on {held_out} s held out, the RMSE is {old:.3}, and {new:.3} after training on {trained} s"
        )?;
        self.teachers.iter().try_for_each(|(name, taught)| write!(f, "; teacher {name:?} has weight {}", taught.weight))
    }
}
