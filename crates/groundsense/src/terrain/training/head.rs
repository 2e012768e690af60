//! The classifiers of a model, with the features that they read.

use groundsense_core::classify::Blend;
use groundsense_core::features::Recipe;
use groundsense_core::model::QuickHead;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::terrain_model::HeadParts;
use groundsense_learn::{Ensemble, Examples, calibration};
use rayon::prelude::*;

use super::design::{CHUNK, Course, Design};
use crate::input::units::rescale;
use crate::terrain::dataset::folds::Window;

pub struct Head {
    pub design: Design,
    pub scaling: Scaling,
    pub ensemble: Ensemble,
}

impl Head {
    pub fn new(course: &Course, ensemble: Ensemble) -> Self {
        Self { design: course.design.clone(), scaling: course.scaling.clone(), ensemble }
    }

    pub fn scaled_rows(&self, windows: &[Window<'_>]) -> Vec<f32> {
        let mut rows = self.design.rows(windows);
        self.scaling.scaler().apply(&mut rows);
        rows
    }

    /// The examples that `windows` would give if the accelerometer read `gain` times as much.
    pub fn examples_with_gain(&self, windows: &[Window<'_>], gain: f32, classes: usize) -> Examples {
        let Recipe { layout, samples, .. } = self.design.recipe();
        let mut frames = windows.iter().map(|own| own.frames).collect::<Vec<_>>().concat();
        rescale(&mut frames, layout.width(), 0..layout.accel, gain);
        let changed = windows.iter().zip(frames.chunks_exact(samples * layout.width()));
        let rows = self.scaled_rows(&changed.map(|(own, frames)| Window { frames, ..*own }).collect::<Vec<_>>());
        self.design.labelled(rows, windows, classes)
    }

    /// The log-posteriors of scaled `rows`, from the classifiers that never saw `fold`.
    fn logs_without(&self, fold: usize, rows: &[f32]) -> Vec<f32> {
        let mut logs = self.ensemble.posteriors_without(fold, rows);
        Blend::to_logs(&mut logs);
        logs
    }

    pub fn parts(&self) -> HeadParts<'_> {
        HeadParts { recipe: self.design.recipe(), scaling: &self.scaling, ensemble: &self.ensemble }
    }
}

/// A head that reads half a window, and how its looks join the main head's answer.
pub struct Quick {
    head: Head,
    /// Of the main head's posterior, and of each look's.
    powers: [f32; 2],
}

impl Quick {
    /// The sum of the looks' log-posteriors, and the last look's.
    fn look(head: &Head, fold: usize, windows: &[Window<'_>]) -> [Vec<f32>; 2] {
        let width = head.design.recipe().layout.width();
        let [first, middle, last] =
            QuickHead::looks(windows.first().map_or(0, |own| own.frames.len() / width)).map(|frames| {
                let starts: Vec<_> =
                    windows.iter().map(|own| Window { frames: &own.frames[..frames * width], ..*own }).collect();
                head.logs_without(fold, &head.scaled_rows(&starts))
            });
        [first.iter().zip(middle).zip(&last).map(|((first, middle), last)| first + middle + last).collect(), last]
    }

    /// Fits the powers. `posteriors` are the main head's held-out ones of `windows`, and become the joint ones.
    pub fn join(head: Head, windows: &[Window<'_>], posteriors: &mut Vec<f32>) -> Self {
        let runs: Vec<_> = windows.chunk_by(|a, b| a.fold == b.fold).flat_map(|own| own.chunks(CHUNK)).collect();
        let looks: Vec<[Vec<f32>; 2]> =
            runs.par_iter().map(|own| Self::look(&head, own[0].fold as usize, own)).collect();
        let sums: Vec<f32> = looks.into_iter().flat_map(|[sum, _]| sum).collect();
        let labels: Vec<u32> = windows.iter().map(|own| own.label).collect();
        Blend::to_logs(posteriors);
        let powers = calibration::fit(&[posteriors, &sums], &labels).powers;
        *posteriors = calibration::blend(&[posteriors, &sums], &powers, sums.len() / labels.len());
        Self { head, powers: [powers[0], powers[1]] }
    }

    /// Turns the main head's `posteriors` of `windows` into the joint ones, and returns the logs of the last look.
    pub fn add_without(&self, fold: usize, windows: &[Window<'_>], posteriors: &mut Vec<f32>) -> Vec<f32> {
        let [sums, last] = Self::look(&self.head, fold, windows);
        Blend::to_logs(posteriors);
        *posteriors = calibration::blend(&[posteriors, &sums], &self.powers, sums.len() / windows.len());
        last
    }

    pub fn parts(&self) -> (HeadParts<'_>, [f32; 2]) {
        (self.head.parts(), self.powers)
    }
}
