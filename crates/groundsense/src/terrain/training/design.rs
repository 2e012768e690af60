//! Designs the features for a data set, and takes them from its windows and their varied copies.

use groundsense_core::features::{Features, Layout, Recipe, USED_BANDWIDTH};
use groundsense_data::checkpoint;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::variation::{Strength, Variation};
use groundsense_learn::{Examples, Random};
use rand::SeedableRng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::terrain::Preset;
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::{Slice, Split, Window};

/// Windows whose features one task extracts.
pub const CHUNK: usize = 128;
/// About so many frames show where gravity points, and how large the slow channels are.
const SAMPLED_FRAMES: usize = 1 << 14;
/// About so many windows show how the body rings.
const RINGING_WINDOWS: usize = 150;

/// What the copies of a data set's windows are made from.
pub struct Copier<'a> {
    pub split: &'a Split<'a>,
    variation: Variation,
    classes: usize,
    seed: u64,
}

impl<'a> Copier<'a> {
    pub fn new(dataset: &Dataset, split: &'a Split<'a>, design: &Design, seed: u64) -> Self {
        let stride = (split.frame_count() / RINGING_WINDOWS).max(1);
        let windows: Vec<_> = split.windows(dataset.window, stride).iter().map(|own| own.frames).collect();
        let channels = &dataset.channels;
        let variation = Variation::new(
            channels.layout,
            dataset.rate as f32,
            &channels.names,
            channels.speed(),
            &design.up,
            &windows,
        );
        Self { split, variation, classes: dataset.classes.len(), seed }
    }
}

/// The scaled features of a data set's windows, and how they were made.
pub struct Course {
    pub design: Design,
    pub scaling: Scaling,
    pub examples: Examples,
}

/// What a [`Recipe`] borrows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Design {
    preset: Preset,
    #[serde(with = "StoredLayout")]
    layout: Layout,
    samples: usize,
    energy_edges: Vec<u32>,
    coherence_edges: Vec<u32>,
    up: Vec<f32>,
    held_floors: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Layout")]
struct StoredLayout {
    accel: usize,
    gyro: usize,
    other: usize,
    held: usize,
    pairs: usize,
}

fn energy_bands(bins: usize) -> usize {
    (2.25 * (bins as f32).sqrt()).min(28.0) as usize
}

/// Bands that widen with frequency, from the first bin above 0 Hz.
fn edges(bins: usize, bands: usize) -> Vec<u32> {
    let top = (bins as f32 * USED_BANDWIDTH).round();
    // At high rates they widen faster, so that the lowest energy bands still resolve the body's modes.
    let power = (top / 2.0).log(energy_bands(bins) as f32).max(1.25);
    let edge = |band| (1.0 + (top - 1.0) * (band as f32 / bands as f32).powf(power)).round() as u32;
    let mut edges: Vec<u32> = (0..=bands).map(edge).collect();
    edges.dedup();
    edges
}

impl Design {
    pub fn new(dataset: &Dataset, split: &Split<'_>, samples: usize, preset: Preset) -> Self {
        let layout = dataset.channels.layout;
        let step = (split.frame_count() / SAMPLED_FRAMES).max(1);
        let frames = split.slices.iter().flat_map(|slice| slice.frames().chunks_exact(layout.width()).step_by(step));
        Self::for_frames(layout, frames, dataset.senses_gravity, samples, preset)
    }

    /// The design for windows of `samples` frames that are like `frames`.
    pub fn for_frames<'f>(
        layout: Layout,
        frames: impl Iterator<Item = &'f [f32]>,
        senses_gravity: bool,
        samples: usize,
        preset: Preset,
    ) -> Self {
        let bins = Recipe::bins(samples);
        let (mut sums, mut sizes, mut count) = (vec![0.0; layout.width()], vec![0.0; layout.width()], 0.0);
        for frame in frames {
            for ((sum, size), &value) in sums.iter_mut().zip(&mut sizes).zip(frame) {
                (*sum, *size) = (*sum + f64::from(value), *size + f64::from(value.abs()));
            }
            count += 1.0;
        }
        let axes = &sums[..if senses_gravity && layout.accel == 3 { 3 } else { 0 }];
        let length = axes.iter().map(|sum| sum * sum).sum::<f64>().sqrt().max(1e-9);
        Self {
            preset,
            layout,
            samples,
            energy_edges: edges(bins, energy_bands(bins)),
            coherence_edges: edges(bins, ((bins + 6) / 12).clamp(1, 7)),
            up: axes.iter().map(|sum| (sum / length) as f32).collect(),
            held_floors: sizes[layout.vibration()..].iter().map(|size| (0.05 * size / count) as f32).collect(),
        }
    }

    pub fn recipe(&self) -> Recipe<'_> {
        let Self { energy_edges, coherence_edges, up, held_floors, .. } = self;
        let bands = Features::Bands { energy_edges, coherence_edges, up, held_floors };
        let features = if self.preset == Preset::Paper { Features::Amplitudes } else { bands };
        Recipe { layout: self.layout, samples: self.samples, features }
    }

    pub fn rows(&self, windows: &[Window<'_>]) -> Vec<f32> {
        let recipe = self.recipe();
        let mut rows = vec![0.0; windows.len() * recipe.dims()];
        let chunks = windows.par_chunks(CHUNK).zip(rows.par_chunks_mut(CHUNK * recipe.dims()));
        chunks.for_each_init(
            || vec![0.0; recipe.scratch_len(CHUNK)],
            |scratch, (windows, rows)| recipe.extract(windows.iter().map(|window| window.frames), rows, scratch),
        );
        rows
    }

    /// The scaled examples of one copy of a window every `stride` frames.
    pub fn copies(&self, copier: &Copier<'_>, stride: usize, strength: Strength, scaling: &Scaling) -> Examples {
        let (recipe, slices) = (self.recipe(), &copier.split.slices);
        let of_slice =
            |slice| Slice::windows_of_every_class(slice, self.samples, stride).into_iter().map(move |own| (slice, own));
        let (slices, windows): (Vec<_>, Vec<_>) = slices.iter().flat_map(of_slice).unzip();
        let mut rows = vec![0.0; windows.len() * recipe.dims()];
        let chunks =
            slices.par_chunks(CHUNK).zip(windows.par_chunks(CHUNK)).zip(rows.par_chunks_mut(CHUNK * recipe.dims()));
        let memory = || (Vec::new(), vec![0.0; recipe.scratch_len(CHUNK)]);
        chunks.enumerate().for_each_init(memory, |(frames, scratch), (chunk, ((slices, windows), rows))| {
            checkpoint();
            let random = &mut Random::seed_from_u64(copier.seed << 32 ^ chunk as u64);
            frames.clear();
            for (slice, window) in slices.iter().zip(windows) {
                copier.variation.copy(slice.frames(), window.start, self.samples, strength, random, frames);
            }
            recipe.extract(frames.chunks_exact(self.samples * self.layout.width()), rows, scratch);
            scaling.scaler().apply(rows);
        });
        self.labelled(rows, &windows, copier.classes)
    }

    pub(super) fn labelled(&self, rows: Vec<f32>, windows: &[Window<'_>], classes: usize) -> Examples {
        let (labels, folds) = windows.iter().map(|window| (window.label, window.fold)).unzip();
        Examples { dims: self.recipe().dims(), classes, rows, labels, folds }
    }

    /// The features of `windows`, with a scaling that is fitted to them.
    pub fn course(self, windows: &[Window<'_>], classes: usize) -> Course {
        let mut examples = self.labelled(self.rows(windows), windows, classes);
        let scaling = match self.preset {
            Preset::Paper => Scaling::standard(&examples),
            Preset::Default => Scaling::weighted(&examples, self.recipe().held_dims()),
        };
        scaling.scaler().apply(&mut examples.rows);
        Course { design: self, scaling, examples }
    }
}
