//! Answers held-out drives as the model would, with the classifiers that never saw them.

use groundsense_core::classify::Blend;
use groundsense_core::features::{Levels, Norms};
use groundsense_core::track::Watch;
use groundsense_learn::filter::Stream;
use groundsense_learn::novelty::FittedNovelty;
use groundsense_learn::selection::narrowed;
use rayon::prelude::*;

use super::design::CHUNK;
use super::head::{Head, Quick};
use crate::terrain::dataset::drives::{self, Drive};
use crate::terrain::dataset::folds::{self, Window};

pub struct Twins<'a> {
    pub main: &'a Head,
    pub quick: Option<&'a Quick>,
    pub novelty: &'a FittedNovelty,
    pub norms: Norms,
    pub hop: usize,
}

impl Twins<'_> {
    /// What the filter is fitted to, and the [`Watch::signs`] of the moving windows.
    pub fn answer(&self, fold: usize, Drive { frames, labels }: &Drive) -> (Stream, Vec<[f32; 2]>) {
        let (recipe, hop) = (self.main.design.recipe(), self.hop);
        let (layout, window) = (recipe.layout, recipe.samples);
        let windows: Vec<_> = folds::windows(frames, labels, window, hop, 0).collect();
        let of_chunk = |windows: &[Window<'_>]| {
            let rows = self.main.scaled_rows(windows);
            let mut posteriors = self.main.ensemble.posteriors_without(fold, &rows);
            let quick_logs = self.quick.map(|quick| quick.add_without(fold, windows, &mut posteriors));
            let mut logs = posteriors.clone();
            Blend::to_logs(&mut logs);
            let novelty = self.novelty.scores_without(fold, &narrowed(self.main.ensemble.kept(), recipe.dims(), rows));
            let has_stopped =
                |own: &Window<'_>| self.norms.has_stopped(layout, own.frames, &Levels::of(layout, own.frames));
            let stopped: Vec<_> = windows.iter().map(has_stopped).collect();
            let moving = novelty.into_iter().zip(posteriors.chunks(logs.len() / windows.len())).zip(&stopped);
            let signs: Vec<_> =
                moving.filter(|own| !own.1).map(|((novelty, own), _)| Watch::signs(novelty, own)).collect();
            (logs, quick_logs, stopped, signs)
        };
        let truth = (0..windows.len()).map(|at| drives::due_class(labels, at * hop + window, window, hop) as u32);
        let mut stream =
            Stream { truth: truth.collect(), quick_logs: self.quick.map(|_| Vec::new()), ..Stream::default() };
        let mut all_signs = Vec::new();
        for (logs, quick_logs, stopped, signs) in windows.par_chunks(CHUNK).map(of_chunk).collect::<Vec<_>>() {
            stream.logs.extend(logs);
            stream.quick_logs.iter_mut().zip(quick_logs).for_each(|(all, own)| all.extend(own));
            stream.stopped.extend(stopped);
            all_signs.extend(signs);
        }
        (stream, all_signs)
    }
}
