//! Trails and their maps, as samples of features and costs.

use std::collections::HashMap;

use groundsense_core::ground::Recipe;
use groundsense_core::simd::LANES;
use groundsense_data::{Error, Notice, Result};
use groundsense_learn::cost::Samples;
use groundsense_navigate::experience::Felt;
use rayon::prelude::*;

use super::experience::{Drive, Experience};
use crate::Observer;
use crate::cost::surface::{Batch, Surface, heights_for};

/// More samples are thinned to about so many.
const MOST_SAMPLES: usize = 200_000;
/// Poses a tenth of a second apart tell little that is new. While so many are left, up to so many are passed over.
const ENOUGH_SAMPLES: usize = 6000;
const MOST_PASSED_OVER: usize = 2;
/// The samples that a thread takes at once.
const PIECE: usize = 1024;
/// With fewer groups, runs are held out in blocks of at most so many seconds.
const LEAST_GROUPS: usize = 3;
const BLOCK_SECONDS: f64 = 20.0;

/// Writes the features of those of `felt` that lie on known ground, from the start of `rows`. Returns those,
/// each with its tag.
pub fn write_rows<'f, T: Copy>(surface: Surface<'_>, felt: &[(T, &'f Felt)], rows: &mut [f32]) -> Vec<(T, &'f Felt)> {
    let (mut known, mut batch) = (Vec::with_capacity(felt.len()), Batch::new(surface.recipe));
    let mut rows = rows.chunks_exact_mut(batch.features.len());
    for felt in felt.chunks(LANES) {
        let poses: Vec<_> =
            felt.iter().map(|(_, own)| [own.pose.position[0], own.pose.position[1], own.heading]).collect();
        let is_known = surface.read_poses(&poses, &mut batch);
        for (lane, row) in (0..felt.len()).filter(|&lane| is_known[lane]).zip(&mut rows) {
            row.iter_mut().zip(batch.features.iter()).for_each(|(value, lanes)| *value = lanes[lane]);
            known.push(felt[lane]);
        }
    }
    known
}

/// The samples of an [`Experience`] under one recipe.
pub struct Dataset<'e> {
    pub experience: &'e Experience,
    pub recipe: Recipe,
    pub samples: Samples,
    /// Each sample's drive, and what was felt.
    pub sources: Vec<(usize, &'e Felt)>,
}

impl<'e> Dataset<'e> {
    /// The paper's recipe takes a sample a second, and the default three to ten.
    pub fn new(experience: &'e Experience, recipe: Recipe, observer: &dyn Observer) -> Result<Self> {
        let all: usize = experience.drives.iter().map(|drive| drive.felt.len()).sum();
        let step = |pair: &[Felt]| (pair[1].pose.time - pair[0].pose.time) as f32;
        let steps = experience.drives.iter().flat_map(|drive| drive.felt.windows(2).map(step)).collect();
        let usual = f64::from(groundsense_learn::scores::quantile(steps, 0.5).unwrap_or(1.0));
        let plenty = (all / ENOUGH_SAMPLES).min(MOST_PASSED_OVER + 1).min((0.35 / usual) as usize);
        let every =
            all.div_ceil(MOST_SAMPLES).max(if recipe.is_paper { (1.0 / usual).round() as usize } else { plenty });
        let heights: Vec<_> = experience.maps.iter().map(|map| heights_for(recipe, map)).collect();
        let chosen =
            |(index, drive): (usize, &'e Drive)| drive.felt.iter().step_by(every).map(move |felt| (index, felt));
        let felt: Vec<_> = experience.drives.iter().enumerate().flat_map(chosen).collect();
        let (dims, tried) = (recipe.shape().values(), felt.len());
        let mut rows = vec![0.0; tried * dims];
        let of_piece = |(felt, rows): (&[(usize, &'e Felt)], &mut [f32])| {
            let (mut known, map_of) = (Vec::new(), |own: &(usize, &Felt)| experience.drives[own.0].map);
            for felt in felt.chunk_by(|a, b| map_of(a) == map_of(b)) {
                let map = map_of(&felt[0]);
                let surface = Surface { recipe, map: &experience.maps[map], heights: &heights[map] };
                known.extend(write_rows(surface, felt, &mut rows[known.len() * dims..]));
            }
            known
        };
        let pieces = felt.par_chunks(PIECE).zip(rows.par_chunks_mut(PIECE * dims));
        let mut sources = Vec::new();
        for (piece, known) in pieces.map(of_piece).collect::<Vec<_>>().into_iter().enumerate() {
            rows.copy_within(piece * PIECE * dims..(piece * PIECE + known.len()) * dims, sources.len() * dims);
            sources.extend(known);
        }
        rows.truncate(sources.len() * dims);
        if sources.len() < tried {
            observer.notice(Notice::Note(Error::new(format!(
                "{} of {tried} samples lie on unknown ground, and were left out",
                tried - sources.len()
            ))));
        }
        let costs = sources.iter().map(|own| own.1.cost as f32).collect();
        let seconds_in_sample = usual * every as f64;
        let samples =
            Samples { dims, seconds_in_sample, rows, costs, runs: runs_of(experience, &sources, seconds_in_sample) };
        if sources.len() < LEAST_GROUPS {
            return Err(Error::new("too little driving on known ground: it takes at least a few seconds"));
        }
        Ok(Self { experience, recipe, samples, sources })
    }
}

/// What each sample is held out with: its group or run, or where those are too few, its block of time.
fn runs_of(experience: &Experience, sources: &[(usize, &Felt)], seconds_in_sample: f64) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let mut number = |drive: usize| {
        let next = numbers.len() as u32;
        *numbers.entry(&experience.drives[drive].group).or_insert(next)
    };
    let runs: Vec<u32> = sources.iter().map(|own| number(own.0)).collect();
    if numbers.len() >= LEAST_GROUPS {
        return runs;
    }
    let seconds: f64 =
        sources.chunk_by(|a, b| a.0 == b.0).map(|own| own[own.len() - 1].1.pose.time - own[0].1.pose.time).sum();
    // Counted as driving, a night's pause would shrink the blocks until each sample's neighbours were trained on.
    let steps =
        sources.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].1.pose.time - pair[0].1.pose.time);
    let seconds = seconds - steps.filter(|&step| step > BLOCK_SECONDS + seconds_in_sample).sum::<f64>();
    let blocks = ((seconds / BLOCK_SECONDS).ceil() as usize).max(LEAST_GROUPS).min(sources.len());
    (0..sources.len()).map(|at| (at * blocks / sources.len()) as u32).collect()
}
