//! The default classifiers, which learn from varied copies of the windows.

use std::sync::OnceLock;

use groundsense_core::classify::Activation;
use groundsense_learn::search::Grid;
use groundsense_learn::variation::Strength;
use groundsense_learn::{Ensemble, Examples, Lesson, Pace, Settings};

use super::design::{Copier, Course, Design};
use super::head::Head;
use crate::budget::Diet;
use crate::terrain::Preset;
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::Split;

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

/// The varied copies of whole windows.
struct Wholes {
    full: Examples,
    mild: Examples,
}

/// What the network of half windows learns from.
struct Halves {
    course: Course,
    copies: Examples,
}

/// Teaches the default classifiers.
pub struct Auto<'a> {
    dataset: &'a Dataset,
    copier: Copier<'a>,
    seed: u64,
    wholes: OnceLock<Wholes>,
    halves: OnceLock<Halves>,
}

/// A budget tries many diets on the same copies, so they are `kept`. Otherwise their memory is given back at once.
fn with<C, T>(diet: Option<&Diet>, kept: &OnceLock<C>, make: impl FnOnce() -> C, teach: impl FnOnce(&C) -> T) -> T {
    if diet.is_some() { teach(kept.get_or_init(make)) } else { teach(&make()) }
}

impl<'a> Auto<'a> {
    pub fn new(dataset: &'a Dataset, split: &'a Split<'a>, design: &Design, seed: u64) -> Self {
        let copier = Copier::new(dataset, split, design, seed);
        Self { dataset, copier, seed, wholes: OnceLock::new(), halves: OnceLock::new() }
    }

    /// The classifiers of whole windows, blended by their answers to the `course`, which is the same in every call.
    pub fn main(&self, diet: Option<&Diet>, course: &Course) -> Head {
        let (Course { design, scaling, examples }, copier) = (course, &self.copier);
        let frames = copier.split.frame_count();
        let apart = (frames / self.dataset.window).max(1);
        let copy = || {
            let (full, mild) = rayon::join(
                || design.copies(copier, stride(copier, COPIES[0] * apart), Strength::Full, scaling),
                || design.copies(copier, (frames / examples.len()).max(1), Strength::Mild, scaling),
            );
            Wholes { full, mild }
        };
        with(diet, &self.wholes, copy, |Wholes { full, mild }| {
            if let Some(Diet { main, .. }) = diet {
                let lesson = |&settings| match settings {
                    Settings::Mlp { hidden, dropout, .. } => network(hidden, dropout, full, diet),
                    _ => Lesson::new(settings, mild),
                };
                return self.teach(&main.iter().map(lesson).collect::<Vec<_>>(), diet, course);
            }
            let (dims, few) = (examples.dims as f32, full.thinned((apart * 2 / 3).clamp(1000, 3000)));
            let shrinkage = (70.0 * dims / apart as f32).clamp(3.0, 50.0).round() / 100.0;
            let lessons = [
                network(64, 0.25, full, None),
                Lesson::new(Settings::Svm { c: 10.0, gamma: 0.5 / dims }, &few),
                Lesson::new(Settings::Lda { shrinkage }, mild),
                Lesson::new(SHARP_LDA, examples),
            ];
            self.teach(&lessons, None, course)
        })
    }

    /// The network of half windows.
    pub fn quick(&self, diet: Option<&Diet>) -> Head {
        let (Self { dataset, copier, .. }, split) = (self, self.copier.split);
        let copy = || {
            let (samples, apart) = (dataset.window / 2, split.frame_count() / dataset.window);
            let windows = split.windows(samples, (split.frame_count() / SCORED_HALVES).max(1));
            let course = Design::new(dataset, split, samples, Preset::Default).course(&windows, dataset.classes.len());
            let stride = stride(copier, COPIES[1] * apart);
            Halves { copies: course.design.copies(copier, stride, Strength::Full, &course.scaling), course }
        };
        let (hidden, dropout) = match diet.and_then(|diet| diet.quick) {
            Some(Settings::Mlp { hidden, dropout, .. }) => (hidden, dropout),
            _ => (128, 0.15),
        };
        with(diet, &self.halves, copy, |own| {
            self.teach(&[network(hidden, dropout, &own.copies, diet)], diet, &own.course)
        })
    }

    fn teach(&self, lessons: &[Lesson<'_>], diet: Option<&Diet>, course: &Course) -> Head {
        Head::new(course, Ensemble::teach(lessons, Grid::Default, &course.examples, Diet::features(diet), self.seed))
    }
}
