//! The default classifiers, which learn from varied copies of the windows.

use groundsense_core::classify::Activation;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::search::Grid;
use groundsense_learn::variation::Strength;
use groundsense_learn::{Ensemble, Examples, Lesson, Pace, Settings};

use super::design::{Copier, Design};
use super::head::Head;
use crate::budget::Diet;
use crate::terrain::Preset;
use crate::terrain::dataset::Dataset;

/// Copies for each window's length of recording: of whole windows, and of halves.
const COPIES: [usize; 2] = [10, 12];
const FEWEST_COPIES: usize = 6000;
const MOST_COPIES: usize = 100_000;
/// About so many half windows, as they were recorded, fit the scaling and the power of their network.
const SCORED_HALVES: usize = 2500;
/// It learns from the recordings as they are, and wins by far where classes differ finely beneath large swings.
const SHARP_LDA: Settings = Settings::Lda { shrinkage: 0.01 };
/// A network's passes over its copies. Its twins make one.
const EPOCHS: usize = 6;

/// The frames between so many `copies`.
fn stride(copier: &Copier<'_>, copies: usize) -> usize {
    (copier.split.frame_count() / copies.clamp(FEWEST_COPIES, MOST_COPIES)).max(1)
}

/// On a diet the twins choose between sizes, so they learn as long as the whole does.
fn network<'a>(hidden: usize, dropout: f32, copies: &'a Examples, diet: Option<&Diet>) -> Lesson<'a> {
    let rate = Some((0.2 / (copies.dims as f32).sqrt()).min(0.03));
    // A few seconds of recording have too few frames for enough copies.
    let repeats = (FEWEST_COPIES / copies.len().max(1)).max(1);
    let with = |epochs: usize| {
        let pace = Pace { epochs: Some(epochs * repeats), rate };
        Settings::Mlp { hidden, activation: Activation::Relu, dropout, pace }
    };
    Lesson { settings: with(EPOCHS), of_twins: with(diet.map_or(1, |_| EPOCHS)), examples: copies }
}

/// The classifiers of whole windows, blended by their answers to `examples`.
pub fn main(
    diet: Option<&Diet>,
    copier: &Copier<'_>,
    (design, scaling): (&Design, &Scaling),
    examples: &Examples,
    seed: u64,
) -> Ensemble {
    let frames = copier.split.frame_count();
    let apart = (frames / design.recipe().samples).max(1);
    let (full, mild) = rayon::join(
        || design.copies(copier, stride(copier, COPIES[0] * apart), Strength::Full, scaling),
        || design.copies(copier, (frames / examples.len()).max(1), Strength::Mild, scaling),
    );
    let few = full.thinned((apart * 2 / 3).clamp(1000, 3000));
    let lesson = |settings| match settings {
        Settings::Mlp { hidden, dropout, .. } => network(hidden, dropout, &full, diet),
        Settings::Svm { .. } => Lesson::new(settings, &few),
        SHARP_LDA => Lesson::new(settings, examples),
        _ => Lesson::new(settings, &mild),
    };
    let usual = [
        Settings::Mlp { hidden: 64, activation: Activation::Relu, dropout: 0.25, pace: Pace::USUAL },
        Settings::Svm { c: 10.0, gamma: 0.5 / examples.dims as f32 },
        Settings::Lda { shrinkage: (70.0 * examples.dims as f32 / apart as f32).clamp(3.0, 50.0).round() / 100.0 },
        SHARP_LDA,
    ];
    let lessons: Vec<_> = diet.map_or(&usual[..], |diet| &diet.main).iter().copied().map(lesson).collect();
    Ensemble::teach(&lessons, Grid::Default, examples, Diet::features(diet), seed)
}

/// The network of half windows.
pub fn quick(diet: Option<&Diet>, dataset: &Dataset, copier: &Copier<'_>, seed: u64) -> Head {
    let (samples, apart) = (dataset.window / 2, copier.split.frame_count() / dataset.window);
    let design = Design::new(dataset, copier.split, samples, Preset::Default);
    let step = (copier.split.frame_count() / SCORED_HALVES).max(1);
    let (examples, scaling) = design.examples(&copier.split.windows(samples, step), dataset.classes.len());
    let copies = design.copies(copier, stride(copier, COPIES[1] * apart), Strength::Full, &scaling);
    let lesson = match diet.and_then(|diet| diet.quick) {
        Some(Settings::Mlp { hidden, dropout, .. }) => network(hidden, dropout, &copies, diet),
        _ => network(128, 0.15, &copies, diet),
    };
    Head { design, scaling, ensemble: Ensemble::teach(&[lesson], Grid::Default, &examples, Diet::features(diet), seed) }
}
