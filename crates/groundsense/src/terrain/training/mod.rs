//! From labelled recordings to a model.
//!
//! A `Design` turns windows into features, and a `Head` adds the classifiers that read them. Each classifier has a twin
//! for each fold, which never saw it. The twins' answers fit the calibration, the filter and the watch for new ground.

mod auto;
pub(super) mod design;
mod head;
pub(super) mod suspects;
mod twins;

use groundsense_core::features::{Levels, MIN_WINDOW, Norms};
use groundsense_data::{Error, GRAVITY, Notice, Result, checkpoint};
use groundsense_learn::filter::{FittedFilter, Tuning};
use groundsense_learn::novelty::{FittedNovelty, fit_watch};
use groundsense_learn::scores::{Confusion, Reliability, judged, quantile};
use groundsense_learn::terrain_model::TerrainParts;
use groundsense_learn::{Examples, Kind, Random, selection};
use rand::SeedableRng;
use rayon::prelude::*;

use crate::budget::{self, Candidate, Diet, Job};
use crate::export::Needs;
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::drives::{self, Drive};
use crate::terrain::dataset::folds::{Split, Window};
use crate::terrain::{Model, Preset, Summary, TrainOptions, Tried};
use crate::{Data, Observer};
use design::{Copier, Design};
use head::{Head, Quick};
use twins::Twins;

/// Seconds on one terrain, in the spliced drives that the filter is fitted to.
pub(crate) const DWELLS: [f64; 4] = [6.0, 10.0, 16.0, 30.0];
/// The numbers of features that are tried within a budget.
const FEATURES: [usize; 5] = [usize::MAX, 160, 96, 56, 32];
/// About this many windows are clustered, to tell unfamiliar ground.
const NOVELTY_WINDOWS: usize = 2000;
/// The lengths of a window over which signs of unfamiliar ground are averaged.
const WATCHED_WINDOWS: f32 = 2.25;
/// A robot is still below this share of the shaking of the smoothest terrain.
const STILL_SHARE: f32 = 0.3;

/// Trains a model on `data`.
///
/// Parameters, calibration and the filter are all fitted on folds of whole groups.
pub fn train(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Model> {
    let dataset = Dataset::load(data, options, observer)?.without_unread_channels(options.preset);
    let split = Split::of(&dataset)?;
    note_lone_classes(&dataset, &split, observer);
    fit(&dataset, &split, options, &|done, total| observer.progress("training", done, total))
}

pub(crate) fn note_lone_classes(dataset: &Dataset, split: &Split<'_>, observer: &dyn Observer) {
    if !split.lone_classes.is_empty() {
        observer.notice(Notice::Note(Error::new(format!(
            "only one recording or group holds {}; it was held out in blocks, \
             which scores higher than another drive will",
            split.lone_class_names(dataset).join(", ")
        ))));
    }
}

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

fn fit_novelty(
    dataset: &Dataset,
    main: &Head,
    windows: &[Window<'_>],
    examples: &Examples,
    is_moving: &[bool],
    diet: Option<&Diet>,
) -> FittedNovelty {
    let (step, none_move) = (windows.len().div_ceil(NOVELTY_WINDOWS), !is_moving.contains(&true));
    let counts = examples.counts();
    let is_used = |row: usize| {
        (is_moving[row] || none_move) && (row.is_multiple_of(step) || counts[windows[row].label as usize] < 40 * step)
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

/// Drives that each fold's twin has not seen: the recordings themselves where their terrain changes, else splices.
fn held_out_drives(dataset: &Dataset, split: &Split<'_>, most_frames: usize, seed: u64) -> Vec<(usize, Drive)> {
    let share = (most_frames as f64 / split.frame_count() as f64).min(1.0);
    let shortened = |len: usize| ((len as f64 * share) as usize).max(4 * dataset.window).min(len);
    if drives::has_changes(&split.slices) {
        return split
            .slices
            .iter()
            .map(|own| (own.fold as usize, Drive::of([own.part(0..shortened(own.range.len()))])))
            .collect();
    }
    let random = &mut Random::seed_from_u64(seed);
    let dwells =
        DWELLS.map(|seconds| dataset.frames_in(seconds).max((seconds / 1.28 * dataset.window as f64) as usize));
    let spliced = |fold| {
        let order = drives::splice(&split.part(fold).0, &dwells, dataset.classes.len(), random);
        let kept = (order.len() as f64 * share).ceil() as usize;
        (fold, Drive::of(order.into_iter().take(kept)))
    };
    (0..split.fold_count()).map(spliced).collect()
}

/// Trains on the slices of `split`. `step` hears how many steps are done, of how many.
pub(crate) fn fit(
    dataset: &Dataset,
    split: &Split<'_>,
    options: &TrainOptions,
    step: &dyn Fn(usize, usize),
) -> Result<Model> {
    if !options.budget.is_set() {
        return fit_on(None, dataset, split, options, step);
    }
    let measure = |model: &Model| Candidate {
        classifiers: budget::in_words(&model.summary().tried) + model.chain().quick.map_or("", |_| ", half windows"),
        features: model.chain().main.dims(),
        needs: Needs::of_terrain(model),
        score: model.summary().accuracy,
    };
    let job = Job {
        classes: dataset.classes.len(),
        classifier: options.classifier,
        features: if options.preset == Preset::Paper { &[] } else { &FEATURES },
        has_quick_head: dataset.window / 2 >= 2 * MIN_WINDOW,
        fit: &|diet| fit_on(diet, dataset, split, options, &|_, _| checkpoint()),
        measure: &measure,
    };
    let (mut model, fitting) = job.fit_within(options.budget, step)?;
    model.fitting = Some(fitting);
    Ok(model)
}

fn fit_on(
    diet: Option<&Diet>,
    dataset: &Dataset,
    split: &Split<'_>,
    options: &TrainOptions,
    step: &dyn Fn(usize, usize),
) -> Result<Model> {
    let (layout, window, classes) = (dataset.channels.layout, dataset.window, dataset.classes.len());
    let (grid, seed, hop) = (options.preset.grid(), options.seed, dataset.frames_in(options.hop_seconds()));
    let is_auto = options.classifier.is_none() && options.preset == Preset::Default;
    let kind = options.classifier.unwrap_or(Kind::Svm);
    let stride = match options.preset {
        Preset::Paper => (window * 100).div_ceil(128),
        Preset::Default if is_auto => stride(split, window, 2, 2000, 20_000),
        Preset::Default if kind.most_rows() <= Kind::Svm.most_rows() => stride(split, window, 1, 600, kind.most_rows()),
        Preset::Default => stride(split, window, 4, 5000, 40_000),
    };
    let windows = split.windows(window, stride);
    if windows.is_empty() {
        return Err(Error::new("too little data is left to train on once a fold is held out"));
    }
    step(0, 3);

    let design = Design::new(dataset, split, window, options.preset);
    let has_quick_head = diet.map_or(is_auto && window / 2 >= 2 * MIN_WINDOW, |diet| diet.quick.is_some());
    let (examples, scaling) = design.examples(&windows, classes);
    let (ensemble, quick) = if is_auto {
        let copier = Copier::new(dataset, split, &design, seed);
        rayon::join(
            || auto::main(diet, &copier, (&design, &scaling), &examples, seed),
            || has_quick_head.then(|| auto::quick(diet, dataset, &copier, seed)),
        )
    } else {
        (Diet::ensemble(diet, &[kind], grid, &examples, seed), None)
    };
    let main = Head { design, scaling, ensemble };
    step(2, 3);

    let levels: Vec<Levels> = windows.par_iter().map(|own| Levels::of(layout, own.frames)).collect();
    let norms = norms(dataset, &windows, &levels);
    let is_moving: Vec<bool> = levels.iter().map(|levels| !norms.is_still(levels)).collect();
    let novelty = fit_novelty(dataset, &main, &windows, &examples, &is_moving, diet);

    let mut held_out = main.ensemble.held_out();
    let quick = quick.map(|head| Quick::join(head, &windows, &mut held_out));
    let confusion = Confusion::of(&examples.labels, &held_out, classes);
    let most_windows = if kind == Kind::SvmKnn { 3000 } else { 30_000.min(3000 * window / hop.min(window)) };
    let twins = Twins { main: &main, quick: quick.as_ref(), novelty: &novelty, norms, hop };
    let drives = held_out_drives(dataset, split, most_windows * hop, seed);
    let (streams, signs): (Vec<_>, Vec<_>) = drives.par_iter().map(|(fold, drive)| twins.answer(*fold, drive)).unzip();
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
    let mut fingerprints: Vec<u32> = split.slices.iter().flat_map(|slice| &slice.piece.fingerprints).copied().collect();
    fingerprints.sort_unstable();
    fingerprints.dedup();
    let parts = TerrainParts {
        rate: dataset.rate as f32,
        hop,
        channels: &dataset.channels.names,
        classes: &dataset.classes,
        norms,
        main: main.parts(),
        quick: quick.as_ref().map(Quick::parts),
        novelty: &novelty,
        watch,
        filter: &filter,
        fingerprints: &fingerprints,
        summary: &serde_json::to_string(&summary).map_err(Error::new)?,
    };
    step(3, 3);
    let mut model = Model::from_bytes(&parts.to_bytes())?;
    model.suspects = suspects::find(dataset, split, stride, &held_out, &is_moving);
    Ok(model)
}
