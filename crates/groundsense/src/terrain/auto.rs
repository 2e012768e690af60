//! The default classifiers: networks that learn from varied copies of the windows, and an LDA.

use groundsense_core::classify::Activation;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::search::Grid;
use groundsense_learn::variation::{Strength, knob};
use groundsense_learn::{Ensemble, Examples, Kind, Lesson, Pace, Settings};

use super::Preset;
use super::dataset::Dataset;
use super::head::{Copier, Design, Head};
use crate::budget::Diet;

/// The frames between copies of windows of `len`, so that there are about `each` for a window's length.
fn stride(copier: &Copier<'_>, len: usize, each: f32) -> usize {
    let frames = copier.split.frame_count();
    let count = (each * (frames / len) as f32).clamp(knob("least", 6000.0), knob("most", 60_000.0));
    (frames / count as usize).max(1)
}

fn network(hidden: usize, dropout: f32, copies: &Examples) -> Lesson<'_> {
    let rate = Some((knob("lr", 0.2) / (copies.dims as f32).sqrt()).min(0.03));
    let with = |epochs: f32| {
        let epochs = Some((epochs as usize).max((knob("steps", 5000.0) * epochs) as usize / copies.len()));
        Settings::Mlp { hidden, activation: Activation::Relu, dropout, pace: Pace { epochs, rate } }
    };
    Lesson { settings: with(knob("E", 3.0)), of_twins: with(knob("T", 1.0)), examples: copies }
}

/// The classifiers of whole windows.
pub fn main(
    diet: Option<&Diet>,
    copier: &Copier<'_>,
    (design, scaling): (&Design, &Scaling),
    examples: &Examples,
    seed: u64,
) -> Ensemble {
    let len = design.recipe().samples;
    let full = design.copies(copier, stride(copier, len, knob("each", 10.0)), Strength::Full, scaling);
    let mild = design.copies(copier, (copier.split.frame_count() / examples.len()).max(1), Strength::Mild, scaling);
    let apart = (copier.split.frame_count() / len).max(1);
    let shrinkage = (knob("sh", 0.7) * examples.dims as f32 / apart as f32).clamp(0.03, 0.5);
    let lesson = |&settings: &Settings| match settings {
        Settings::Mlp { hidden, dropout, .. } => network(hidden, dropout, &full),
        _ => Lesson::new(settings, &mild),
    };
    let few = full.thinned(knob("svm", 1.0) as usize);
    let lessons = match diet {
        Some(diet) => diet.main.iter().map(lesson).collect(),
        None => {
            let mut all = vec![
                network(knob("hid", 64.0) as usize, knob("do", 0.25), &full),
                Lesson::new(Settings::Lda { shrinkage }, &mild),
            ];
            if knob("svm", 0.0) > 0.0 {
                all.push(Lesson::new(Settings::Svm { c: 3.0, gamma: 0.5 / full.dims as f32 }, &few));
            }
            all
        }
    };
    let _ = Kind::Svm;
    Ensemble::teach(&lessons, Grid::Default, examples, Diet::features(diet), seed)
}

/// The network of half windows.
pub fn quick(diet: Option<&Diet>, dataset: &Dataset, copier: &Copier<'_>, seed: u64) -> Head {
    let samples = dataset.window / 2;
    let design = Design::new(dataset, copier.split, samples, Preset::Default);
    let windows = copier.split.windows(samples, stride(copier, dataset.window, 1.0));
    let (examples, scaling) = design.examples(&windows, dataset.classes.len());
    let copies = design.copies(copier, stride(copier, dataset.window, knob("qeach", 12.0)), Strength::Full, &scaling);
    let lesson = match diet.and_then(|diet| diet.quick) {
        Some(Settings::Mlp { hidden, dropout, .. }) => network(hidden, dropout, &copies),
        _ => network(knob("qhid", 128.0) as usize, knob("qdo", 0.15), &copies),
    };
    Head { design, scaling, ensemble: Ensemble::teach(&[lesson], Grid::Default, &examples, Diet::features(diet), seed) }
}
