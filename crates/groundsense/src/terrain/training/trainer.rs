//! Fits each part of a model in turn.

use groundsense_core::features::{Levels, MIN_WINDOW, Norms};
use groundsense_data::{Error, GRAVITY, Result};
use groundsense_learn::filter::{FittedFilter, Tuning};
use groundsense_learn::novelty::{FittedNovelty, fit_watch};
use groundsense_learn::scores::{Confusion, Reliability, judged, quantile};
use groundsense_learn::terrain_model::TerrainParts;
use groundsense_learn::{Kind, selection};
use rayon::prelude::*;

use super::auto::Auto;
use super::design::{Course, Design};
use super::head::{Head, Quick};
use super::suspects;
use super::twins::Twins;
use crate::budget::Diet;
use crate::terrain::dataset::folds::{Split, Window};
use crate::terrain::dataset::{Dataset, drives};
use crate::terrain::model::Notes;
use crate::terrain::{Model, Preset, Summary, TrainOptions, Tried};

/// About this many windows are clustered, to tell unfamiliar ground.
const NOVELTY_WINDOWS: usize = 2000;
/// The lengths of a window over which signs of unfamiliar ground are averaged.
const WATCHED_WINDOWS: f32 = 2.25;
/// A robot is still below this share of the shaking of the smoothest terrain.
const STILL_SHARE: f32 = 0.3;

/// The frames between training windows: `overlap` of them to a sample, more if that gives fewer than `scarce`, and at
/// `most` so many. Overlap helps the classifiers whose time grows only in proportion.
fn stride(split: &Split<'_>, window: usize, overlap: usize, scarce: usize, most: usize) -> usize {
    let frames = split.frame_count();
    (frames / scarce).min(window / overlap).max(window.div_ceil(8)).max(frames / most)
}

fn norms(dataset: &Dataset, windows: &[Window<'_>], levels: &[Levels]) -> Norms {
    // The upper quartile is a class's moving level even if the robot stood for half of its recordings.
    let still = |level: fn(&Levels) -> f32| {
        let of_class =
            |class| windows.iter().zip(levels).filter(|own| own.0.label == class).map(|own| level(own.1)).collect();
        let moving = (0..dataset.classes.len() as u32).filter_map(|class| quantile(of_class(class), 0.75));
        // A sensor that is missing or frozen has the level of zero, and stays within this floor.
        (moving.fold(f32::MAX, f32::min) + STILL_SHARE.ln()).clamp(-30.0, 30.0)
    };
    let (still_linear, still_angular) = (still(|levels| levels.linear), still(|levels| levels.angular));
    let ratios: Vec<f32> =
        levels.iter().filter(|own| own.linear > still_linear).filter_map(|own| own.gyro_ratio).collect();
    let gyro_ratios = quantile(ratios.clone(), 0.01).zip(quantile(ratios, 0.99)).map(<[f32; 2]>::from);
    Norms { still_linear, still_angular, gyro_ratios, senses_gravity: dataset.senses_gravity }
}

/// What all models of one split have in common, whatever their diet.
pub struct Trainer<'a> {
    dataset: &'a Dataset,
    split: &'a Split<'a>,
    options: &'a TrainOptions,
    stride: usize,
    windows: Vec<Window<'a>>,
    is_moving: Vec<bool>,
    norms: Norms,
    course: Course,
    /// `None` if one classifier is searched.
    auto: Option<Auto<'a>>,
}

impl<'a> Trainer<'a> {
    pub fn new(dataset: &'a Dataset, split: &'a Split<'a>, options: &'a TrainOptions) -> Result<Self> {
        let window = dataset.window;
        let stride = match (options.preset, options.classifier.map(Kind::most_rows)) {
            (Preset::Paper, _) => (window * 100).div_ceil(128),
            (_, None) => stride(split, window, 2, 2000, 20_000),
            (_, Some(most)) if most <= Kind::Svm.most_rows() => stride(split, window, 1, 600, most),
            _ => stride(split, window, 4, 5000, 40_000),
        };
        let windows = split.windows(window, stride);
        if windows.is_empty() {
            return Err(Error::new("too little data is left to train on once a fold is held out"));
        }
        let levels: Vec<_> = windows.par_iter().map(|own| Levels::of(dataset.channels.layout, own.frames)).collect();
        let norms = norms(dataset, &windows, &levels);
        let is_moving = levels.iter().map(|levels| !norms.is_still(levels)).collect();
        let course = Design::new(dataset, split, window, options.preset).course(&windows, dataset.classes.len());
        let is_auto = options.classifier.is_none() && options.preset == Preset::Default;
        let auto = is_auto.then(|| Auto::new(dataset, split, &course.design, options.seed));
        Ok(Self { dataset, split, options, stride, windows, is_moving, norms, course, auto })
    }

    /// Whether half a window is long enough for a head of its own.
    pub fn has_halves(&self) -> bool {
        self.dataset.window / 2 >= 2 * MIN_WINDOW
    }

    /// The head of whole windows, and that of halves.
    fn heads(&self, diet: Option<&Diet>) -> (Head, Option<Head>) {
        let (TrainOptions { classifier, preset, seed, .. }, course) = (self.options, &self.course);
        let Some(auto) = &self.auto else {
            let kind = classifier.unwrap_or(Kind::Svm);
            return (Head::new(course, Diet::ensemble(diet, kind, preset.grid(), &course.examples, *seed)), None);
        };
        let has_quick_head = diet.map_or(self.has_halves(), |diet| diet.quick.is_some());
        rayon::join(|| auto.main(diet, course), || has_quick_head.then(|| auto.quick(diet)))
    }

    fn novelty(&self, main: &Head, diet: Option<&Diet>) -> FittedNovelty {
        let Self { dataset, windows, is_moving, course: Course { examples, .. }, .. } = self;
        let (step, none_move) = (windows.len().div_ceil(NOVELTY_WINDOWS), !is_moving.contains(&true));
        let counts = examples.counts();
        let is_used = |row: usize| {
            (is_moving[row] || none_move)
                && (row.is_multiple_of(step) || counts[windows[row].label as usize] < 40 * step)
        };
        // Without gravity, only the shape of the shaking can tell g on rough ground from m/s² on smooth.
        // A model that does not read `az` may meet recordings that lack it, whatever it was trained on.
        let always_sees_gravity = dataset.senses_gravity && dataset.channels.names.iter().any(|name| name == "az");
        let is_blind = !always_sees_gravity && dataset.channels.layout.accel > 0;
        let used: Vec<_> = (0..windows.len()).filter(|&row| is_used(row)).map(|row| windows[row]).collect();
        let wrong_gains = [GRAVITY, 1.0 / GRAVITY].into_iter().filter(|_| is_blind);
        let narrow = |own| selection::narrowed_examples(main.ensemble.kept(), own);
        let in_wrong_units: Vec<_> =
            wrong_gains.map(|gain| narrow(main.examples_with_gain(&used, gain as f32, examples.classes))).collect();
        FittedNovelty::fit(&narrow(examples.subset(is_used)), &in_wrong_units, Diet::clusters(diet, examples.classes))
    }

    /// `step` hears how many steps are done, of how many.
    pub fn fit(&self, diet: Option<&Diet>, step: &dyn Fn(usize, usize)) -> Result<Model> {
        let Self { dataset, split, options, windows, norms, course: Course { examples, .. }, .. } = self;
        let (window, classes, seed) = (dataset.window, dataset.classes.len(), options.seed);
        let hop = dataset.frames_in(options.hop_seconds());
        step(0, 3);
        let (main, quick) = self.heads(diet);
        step(2, 3);
        let novelty = self.novelty(&main, diet);

        let mut held_out = main.ensemble.held_out();
        let quick = quick.map(|head| Quick::join(head, windows, &mut held_out));
        let confusion = Confusion::of(&examples.labels, &held_out, classes);
        let most_windows =
            if options.classifier == Some(Kind::SvmKnn) { 3000 } else { 30_000.min(3000 * window / hop.min(window)) };
        let twins = Twins { main: &main, quick: quick.as_ref(), novelty: &novelty, norms: *norms, hop };
        let drives = drives::held_out(dataset, split, most_windows * hop, seed);
        let (streams, signs): (Vec<_>, Vec<_>) =
            drives.par_iter().map(|(fold, drive)| twins.answer(*fold, drive)).unzip();
        let watch = fit_watch(&signs, (hop as f32 / (WATCHED_WINDOWS * window as f32)).min(1.0));
        let overlap = (window as f32 / hop as f32).max(1.0);
        let tuning = if options.preset == Preset::Paper { Tuning::Paper } else { Tuning::Field { overlap } };
        let filter = FittedFilter::fit(&streams, &confusion, main.ensemble.log_priors(), tuning);

        let summary = Summary {
            tried: main.ensemble.members.iter().map(Tried::of).collect(),
            windows: windows.len(),
            groups: split.group_count(),
            lone_classes: split.lone_class_names(dataset),
            accuracy: confusion.accuracy(),
            macro_f1: confusion.macro_f1(),
            recall: (0..classes).map(|class| confusion.recall(class)).collect(),
            calibration_error: Reliability::of(judged(&examples.labels, &held_out, classes)).expected_error,
        };
        let mut fingerprints: Vec<u32> =
            split.slices.iter().flat_map(|slice| &slice.piece.fingerprints).copied().collect();
        fingerprints.sort_unstable();
        fingerprints.dedup();
        let parts = TerrainParts {
            rate: dataset.rate as f32,
            hop,
            channels: &dataset.channels.names,
            classes: &dataset.classes,
            norms: *norms,
            main: main.parts(),
            quick: quick.as_ref().map(Quick::parts),
            novelty: &novelty,
            watch,
            filter: &filter,
            fingerprints: &fingerprints,
            summary: &serde_json::to_string(&Notes { summary, gravity: dataset.gravity }).map_err(Error::new)?,
        };
        step(3, 3);
        let mut model = Model::from_bytes(&parts.to_bytes())?;
        model.suspects = suspects::find(dataset, split, self.stride, &held_out, &self.is_moving);
        Ok(model)
    }
}
