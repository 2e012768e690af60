//! From trails and maps to a model.

use std::path::PathBuf;

use groundsense_core::ground::Recipe;
use groundsense_data::{Error, Footprint, Result};
use groundsense_learn::cost::{self, CostParts, Lesson, Samples, Teacher, Verdict};
use groundsense_learn::scores::{Spread, quantile};
use groundsense_navigate::experience::MOST_COST;
use groundsense_navigate::limits::measure;
use rayon::prelude::*;

use super::dataset::Dataset;
use super::experience::Experience;
use crate::cost::{CostKind, Model, Preset, Summary, Taught};
use crate::plan::{Limits, ReadOptions};
use crate::{Data, Observer};

/// The limits are what this share of the poses that the robot drove on from did not exceed.
const DRIVEN_SHARE: f64 = 0.98;
const MEASURED_POSES: usize = 1500;

/// How the trails' maps are found and read.
#[derive(Clone, Debug, Default)]
pub struct Maps {
    /// The map of the trails that no manifest gives one for.
    pub shared: Option<PathBuf>,
    #[allow(missing_docs)]
    pub reading: ReadOptions,
}

/// How a model is trained.
#[derive(Clone)]
pub struct TrainOptions<'m> {
    #[allow(missing_docs)]
    pub kind: CostKind,
    #[allow(missing_docs)]
    pub footprint: Footprint,
    #[allow(missing_docs)]
    pub preset: Preset,
    /// Models of any robot, cost and cell size, and of the same preset. The paper's recipe takes one.
    pub teachers: Vec<&'m Model>,
    /// So many of the teacher's first layers stay as they are.
    pub freeze: usize,
    /// Passes over the samples. `None` is the paper's 300, or by default a fixed number of steps.
    pub epochs: Option<usize>,
    /// Colour is read where every map has it, unless this is set.
    pub ignores_colour: bool,
    #[allow(missing_docs)]
    pub maps: Maps,
    /// The same data and seed give the same model, byte for byte.
    pub seed: u64,
}

impl<'m> TrainOptions<'m> {
    /// The default recipe, with no teacher.
    pub fn new(kind: CostKind, footprint: Footprint) -> Self {
        let (preset, maps) = (Preset::Default, Maps::default());
        Self {
            kind,
            footprint,
            preset,
            teachers: Vec::new(),
            freeze: 0,
            epochs: None,
            ignores_colour: false,
            maps,
            seed: 0,
        }
    }

    fn check(&self) -> Result<()> {
        let is_paper = self.preset == Preset::Paper;
        let hidden_layers = if is_paper { 3 } else { 2 };
        let fault: String =
            if ![self.footprint.length, self.footprint.width].iter().all(|size| (0.01..=50.0).contains(size)) {
                "the footprint's length and width must be from 0.01 to 50 m".into()
            } else if self.teachers.iter().any(|own| own.chain().recipe.is_paper != is_paper) {
                "a teacher and its student must both have --preset paper, or neither".into()
            } else if is_paper && self.teachers.len() > 1 {
                "the paper's recipe takes one teacher".into()
            } else if self.freeze > if self.teachers.is_empty() { 0 } else { hidden_layers } {
                format!("--freeze needs a teacher, and can keep at most its {hidden_layers} hidden layers")
            } else {
                return Ok(());
            };
        Err(Error::new(fault))
    }

    pub(crate) fn load(&self, data: &Data, observer: &dyn Observer) -> Result<(Experience, Recipe)> {
        self.check()?;
        let experience = Experience::load(data, &self.maps, &self.kind, self.footprint, observer)?;
        let has_colour = !self.ignores_colour && experience.maps.iter().all(|map| map.colours.is_some());
        let footprint = [self.footprint.length as f32, self.footprint.width as f32];
        let recipe = Recipe { is_paper: self.preset == Preset::Paper, footprint, cell: 0.0, has_colour };
        // Detail much finer than the patch's own raster would only alias.
        let finest = recipe.spacing()[0].min(recipe.spacing()[1]) * if recipe.is_paper { 1.0 } else { 0.75 };
        let cell = experience.maps.iter().map(|map| map.place.cell as f32).fold(finest, f32::max);
        Ok((experience, Recipe { cell, ..recipe }))
    }

    pub(crate) fn lesson<'a>(&'a self, recipe: Recipe, kind: &'a str) -> Lesson<'a> {
        let is_squashed = matches!(self.kind, CostKind::Velocity | CostKind::Slope | CostKind::Difference);
        let teacher = |own: &&'a Model| Teacher { model: own.chain(), weight: 1.0, is_alike: *own.kind() == self.kind };
        let teachers = self.teachers.iter().map(teacher).collect();
        let (freeze, epochs, seed) = (self.freeze, self.epochs, self.seed);
        let (is_slowness, ceiling) = (self.kind == CostKind::Velocity, is_squashed.then_some(MOST_COST as f32));
        Lesson { recipe, kind, is_slowness, ceiling, teachers, freeze, epochs, seed }
    }
}

/// Cautious limits, raised to what the robot drove over without getting stuck.
fn limits(dataset: &Dataset<'_>, footprint: Footprint) -> Limits {
    let usual = quantile(dataset.sources.iter().map(|own| own.1.progress as f32).collect(), 0.75).unwrap_or(0.0);
    let moving: Vec<_> = dataset.sources.iter().filter(|own| own.1.progress >= 0.5 * f64::from(usual)).collect();
    let under = |&&(drive, felt): &&(usize, &groundsense_navigate::experience::Felt)| {
        let (map, [x, y, _]) = (&dataset.experience.maps[dataset.experience.drives[drive].map], felt.pose.position);
        measure(map, footprint, [x, y], felt.pose.yaw())
    };
    let measured: Vec<Limits> =
        moving.par_iter().step_by(moving.len().div_ceil(MEASURED_POSES).max(1)).filter_map(under).collect();
    let most = |of: fn(&Limits) -> f64| {
        quantile(measured.iter().map(|own| of(own) as f32).collect(), DRIVEN_SHARE).map_or(0.0, f64::from)
    };
    Limits::of_footprint(footprint).widened(Limits { step: most(|own| own.step), slope: most(|own| own.slope) })
}

pub(crate) fn fit(dataset: &Dataset<'_>, options: &TrainOptions<'_>) -> Result<Model> {
    let Dataset { recipe, ref samples, .. } = *dataset;
    let fingerprints = dataset.experience.drives.iter().map(|drive| drive.fingerprint).collect();
    let limits = &|| limits(dataset, options.footprint);
    fit_driving(Driving { recipe, samples, limits, fingerprints }, options, &options.teachers)
}

/// What a model is made of, beside its teachers.
pub(crate) struct Driving<'a> {
    pub recipe: Recipe,
    pub samples: &'a Samples,
    /// Worked out beside the training.
    pub limits: &'a (dyn Fn() -> Limits + Sync),
    pub fingerprints: Vec<u32>,
}

/// Only the `trusted` among the teachers can count as the robot's own earlier models.
pub(crate) fn fit_driving(driving: Driving<'_>, options: &TrainOptions<'_>, trusted: &[&Model]) -> Result<Model> {
    let Driving { recipe, samples, limits, mut fingerprints } = driving;
    let kind = options.kind.to_string();
    let (trained, limits) = rayon::join(|| cost::train(&options.lesson(recipe, &kind), samples), limits);
    let weighed = options.teachers.iter().zip(&trained.verdicts);
    // A robot's own last model hands on its limits, and the poses that it kept.
    let is_ancestor = |model: &&Model| {
        trusted.iter().any(|own| std::ptr::eq(*own, *model))
            && *model.kind() == options.kind
            && Recipe { cell: recipe.cell, ..model.chain().recipe } == recipe
    };
    let ancestors: Vec<&Model> =
        weighed.clone().filter(|own| own.1.weight > 0.0).map(|own| *own.0).filter(is_ancestor).collect();
    let limits = ancestors.iter().fold(limits, |own, model| own.widened(model.limits()));
    let Spread { mean, deviation } = Spread::of(samples.costs.iter().map(|&cost| cost.into())).unwrap_or_default();
    let summary = Summary {
        seconds: samples.seconds(),
        runs: samples.run_count(),
        mean,
        mean_rmse: deviation,
        rmse: cost::rmse(&trained.fitted.held_out, &samples.costs),
        direct_rmse: trained.direct_rmse,
        teachers: weighed
            .map(|(teacher, &Verdict { weight, agreement, rmse })| Taught {
                teacher: teacher.describe(),
                weight,
                agreement,
                rmse,
            })
            .collect(),
    };
    fingerprints.extend(ancestors.iter().flat_map(|model| model.chain().fingerprints));
    fingerprints.sort_unstable();
    fingerprints.dedup();
    let parts = CostParts {
        kind: &kind,
        limits: [limits.step as f32, limits.slope as f32],
        fitted: &trained.fitted,
        samples,
        ancestors: &ancestors.iter().map(|model| model.chain()).collect::<Vec<_>>(),
        fingerprints: &fingerprints,
        summary: &serde_json::to_string(&summary).map_err(Error::new)?,
    };
    Model::from_bytes(&parts.to_bytes())
}

/// Trains a model on the trails of `data`. Each teacher is checked on held-out runs, once there are enough.
pub fn train(data: &Data, options: &TrainOptions<'_>, observer: &dyn Observer) -> Result<Model> {
    let (experience, recipe) = options.load(data, observer)?;
    let dataset = Dataset::new(&experience, recipe, observer)?;
    observer.progress("training", 0, 1);
    fit(&dataset, options)
}
