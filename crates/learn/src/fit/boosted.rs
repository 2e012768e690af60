//! Gradient boosting on the softmax loss, with histograms.
//!
//! Each round grows one tree whose leaves score every class. One vector addition then serves all
//! classes in a histogram, which is several times faster than a tree for each class.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use groundsense_core::classify::{LEAF, Node, Tag};
use groundsense_core::simd::{level, softmax_rows};
use groundsense_data::checkpoint;
use rand::prelude::*;

use crate::{Examples, Random, Words};

const BINS: usize = 32;
/// The learning rate times the number of trees.
const TOTAL_RATE: f32 = 30.0;
const ROW_SHARE: f64 = 0.5;
const FEATURE_SHARE: f32 = 0.15;
/// Added to each sum of curvatures.
const L2: f32 = 1.0;
const WIDTH: usize = 8;

/// A row's curvature summed over the classes, then its gradients, in as many of these as they need.
type Sums = [f32; WIDTH];

/// Features as the numbers of their quantile bins, a feature at a time.
struct Binned {
    rows: usize,
    bins: Vec<u8>,
    thresholds: Vec<[f32; BINS - 1]>,
}

impl Binned {
    fn new(examples: &Examples) -> Self {
        let rows = examples.len();
        let (mut bins, mut thresholds) = (vec![0; examples.rows.len()], Vec::new());
        for (feature, bins) in bins.chunks_exact_mut(rows).enumerate() {
            checkpoint();
            let column: Vec<f32> = examples.rows[feature..].iter().step_by(examples.dims).copied().collect();
            let mut sample: Vec<f32> = column.iter().step_by(rows.div_ceil(1000)).copied().collect();
            sample.sort_unstable_by(f32::total_cmp);
            let cuts = std::array::from_fn(|cut| {
                let above = (cut + 1) * sample.len() / BINS;
                (sample[above.saturating_sub(1)] + sample[above]) / 2.0
            });
            for (bin, value) in bins.iter_mut().zip(column) {
                *bin = cuts.iter().map(|&cut| u8::from(value > cut)).sum();
            }
            thresholds.push(cuts);
        }
        Self { rows, bins, thresholds }
    }

    fn column(&self, feature: usize) -> &[u8] {
        &self.bins[feature * self.rows..][..self.rows]
    }
}

/// The feature and the last bin of its lower side that lower the loss most, if any does.
#[simd]
fn best_split<S: Simd>(
    simd: S,
    binned: &Binned,
    features: &[usize],
    rows: &[u32],
    sums: &[Vec<Sums>],
) -> Option<(usize, usize)> {
    let zero = f32x8::splat(simd, 0.0);
    let (mut best, mut best_gain) = (None, 1e-3);
    for &feature in features {
        let column = binned.column(feature);
        // By cut and side: the squared length of the summed gradients, and the summed curvature.
        let (mut squares, mut curvatures) = ([[0.0; BINS]; 2], [[0.0; BINS]; 2]);
        for (part, sums) in sums.iter().enumerate() {
            let mut histogram = [zero; BINS];
            for (&row, own) in rows.iter().zip(sums) {
                histogram[usize::from(column[row as usize]) % BINS] += f32x8::load_array_ref(simd, own);
            }
            let is_gradient = f32x8::from_fn(simd, |lane| f32::from(part > 0 || lane > 0));
            let (mut total, mut lower) = (zero, zero);
            for bin in histogram {
                total += bin;
            }
            for (cut, &bin) in histogram.iter().enumerate() {
                lower += bin;
                for (side, sum) in [lower, total - lower].into_iter().enumerate() {
                    squares[side][cut] += (sum * sum * is_gradient).reduce_sum();
                    curvatures[side][cut] += if part == 0 { sum[0] } else { 0.0 };
                }
            }
        }
        let worth =
            |cut: usize| squares[0][cut] / (curvatures[0][cut] + L2) + squares[1][cut] / (curvatures[1][cut] + L2);
        // The last cut leaves everything on the lower side.
        let unsplit = worth(BINS - 1);
        for cut in 0..BINS - 1 {
            if worth(cut) - unsplit > best_gain {
                (best, best_gain) = (Some((feature, cut)), worth(cut) - unsplit);
            }
        }
    }
    best
}

struct Forest<'a> {
    examples: &'a Examples,
    binned: Binned,
    rate: f32,
    scores: Vec<f32>,
    probabilities: Vec<f32>,
    nodes: Vec<Node>,
    leaves: Vec<f32>,
}

impl Forest<'_> {
    /// Calls `visit` with each class's gradient and curvature at `row`.
    fn derivatives(&self, row: u32, mut visit: impl FnMut(usize, f32, f32)) {
        let classes = self.examples.classes;
        for (class, &p) in self.probabilities[row as usize * classes..][..classes].iter().enumerate() {
            visit(class, f32::from(self.examples.labels[row as usize] as usize == class) - p, p * (1.0 - p));
        }
    }

    /// Grows a subtree from the `sampled` rows, adds its scores to `all` its rows, and returns its link.
    fn grow(&mut self, features: &[usize], sampled: &[u32], all: &[u32], depth: usize) -> u32 {
        let classes = self.examples.classes;
        let mut split = None;
        if depth > 0 && sampled.len() > 1 {
            let mut sums = vec![vec![Sums::default(); sampled.len()]; (classes + 1).div_ceil(WIDTH)];
            for (place, &row) in sampled.iter().enumerate() {
                self.derivatives(row, |class, gradient, curvature| {
                    sums[(class + 1) / WIDTH][place][(class + 1) % WIDTH] = gradient;
                    sums[0][place][0] += curvature;
                });
            }
            split = dispatch!(level(), simd => best_split(simd, &self.binned, features, sampled, &sums));
        }
        let Some((feature, cut)) = split else {
            let mut sums = vec![(0.0, L2); classes];
            for &row in sampled {
                self.derivatives(row, |class, g, h| sums[class] = (sums[class].0 + g, sums[class].1 + h));
            }
            let leaf: Vec<f32> = sums.iter().map(|(gradient, curvature)| self.rate * gradient / curvature).collect();
            return self.add_leaf(&leaf, all);
        };
        let column = self.binned.column(feature);
        let divide =
            |rows: &[u32]| rows.iter().partition::<Vec<u32>, _>(|&&row| usize::from(column[row as usize]) <= cut);
        let (sampled, all, index) = (divide(sampled), divide(all), self.nodes.len());
        self.nodes.push(Node {
            feature: feature as u32,
            threshold: self.binned.thresholds[feature][cut],
            links: [0; 2],
        });
        self.nodes[index].links =
            [self.grow(features, &sampled.0, &all.0, depth - 1), self.grow(features, &sampled.1, &all.1, depth - 1)];
        index as u32
    }

    fn add_leaf(&mut self, leaf: &[f32], rows: &[u32]) -> u32 {
        for &row in rows {
            self.scores[row as usize * leaf.len()..].iter_mut().zip(leaf).for_each(|(score, part)| *score += part);
        }
        self.leaves.extend(leaf);
        LEAF | (self.leaves.len() / leaf.len() - 1) as u32
    }
}

pub fn fit(examples: &Examples, trees: usize, depth: usize, rate: Option<f32>, seed: u64) -> Words {
    let random = &mut Random::seed_from_u64(seed);
    let mut forest = Forest {
        examples,
        binned: Binned::new(examples),
        rate: rate.unwrap_or((TOTAL_RATE / trees as f32).min(0.3)),
        scores: vec![0.0; examples.len() * examples.classes],
        probabilities: Vec::new(),
        nodes: Vec::new(),
        leaves: Vec::new(),
    };
    let all: Vec<u32> = (0..examples.len() as u32).collect();
    let log_counts: Vec<f32> = examples.counts().iter().map(|&count| (count as f32 + 1e-6).ln()).collect();
    let mut roots = vec![forest.add_leaf(&log_counts, &all)];
    let mut features: Vec<usize> = (0..examples.dims).collect();
    let offered = ((examples.dims as f32 * FEATURE_SHARE) as usize).max(8).min(examples.dims);
    let row_share = if examples.len() < 100 { 1.0 } else { ROW_SHARE };
    for _ in 0..trees {
        checkpoint();
        forest.probabilities.clone_from(&forest.scores);
        softmax_rows(&mut forest.probabilities, examples.classes);
        features.shuffle(random);
        let sampled: Vec<u32> = all.iter().copied().filter(|_| random.random_bool(row_share)).collect();
        roots.push(forest.grow(&features[..offered], &sampled, &all, depth));
    }
    let mut words = Words::default();
    words.count(Tag::Boosted as usize).array(&roots).array(&forest.nodes).array(&forest.leaves);
    words
}
