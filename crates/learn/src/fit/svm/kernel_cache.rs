//! Kernel rows, worked out once and shared by all folds, pairs of classes, values of C and threads.

use std::ops::Range;
use std::sync::OnceLock;

use groundsense_core::classify::svm::{KernelRows, place_in_pair};
use groundsense_core::simd::LANES;
use groundsense_data::checkpoint;
use rayon::prelude::*;

use super::places::Places;
use crate::Examples;
use crate::words::{OwnedPoints, Words};

/// Holds the whole kernel of 10,000 rows.
pub const BUDGET_BYTES: usize = 400 << 20;
/// Rows that are worked out together, in one pass over the stored points.
const BLOCK: usize = 4 * LANES;
/// Rows beyond the budget that each solver keeps for itself.
const PRIVATE_ROWS: usize = 256;

pub struct KernelCache<'a> {
    examples: &'a Examples,
    gamma: f32,
    pub places: &'a Places,
    points: OwnedPoints,
    /// As many blocks as the budget allows, each filled when first asked for.
    blocks: Vec<OnceLock<Words>>,
}

impl<'a> KernelCache<'a> {
    pub fn new(examples: &'a Examples, places: &'a Places, gamma: f32, budget_bytes: usize) -> Self {
        let sources = &places.sources;
        let rows: Vec<_> = sources.iter().map(|source| source.map(|row| examples.row(row))).collect();
        let blocks = sources.len().div_ceil(BLOCK).min(budget_bytes / (BLOCK * sources.len() * size_of::<f32>()));
        let (points, blocks) = (OwnedPoints::new(examples.dims, &rows), vec![OnceLock::new(); blocks]);
        Self { examples, gamma, places, points, blocks }
    }

    /// The features at `place`. Padding stands in with the first row's, since its kernel row is never read.
    fn features(&self, place: usize) -> &'a [f32] {
        self.examples.row(self.places.sources[place].unwrap_or(0))
    }

    #[inline]
    fn shared_row(&self, place: usize) -> Option<&[f32]> {
        let (width, first) = (self.places.sources.len(), place / BLOCK * BLOCK);
        let block = self.blocks.get(place / BLOCK)?.get_or_init(|| {
            let places = first..(first + BLOCK).min(width);
            let queries = places.clone().map(|place| self.features(place)).collect::<Vec<_>>().concat();
            let mut block = Words::default();
            self.points.view().gaussians(&queries, self.gamma, block.grow(places.len() * width));
            block
        });
        Some(&bytemuck::cast_slice(block.bytes())[(place - first) * width..][..width])
    }

    /// Works out every block that it may hold, on all threads.
    pub fn fill(&self) {
        (0..self.blocks.len()).into_par_iter().for_each(|block| {
            checkpoint();
            self.shared_row(block * BLOCK);
        });
    }

    pub fn pair(&self, first: usize, second: usize) -> PairRows<'_> {
        let sides = [first, second].map(|class| self.places.of_class(class));
        PairRows { cache: self, sides, private: Vec::new(), last_slot: 0 }
    }
}

/// One solver's view of the cache.
pub struct PairRows<'a> {
    cache: &'a KernelCache<'a>,
    pub sides: [Range<usize>; 2],
    private: Vec<(usize, Vec<f32>)>,
    last_slot: usize,
}

impl PairRows<'_> {
    /// The place in the cache of the pair's `row`.
    #[inline]
    pub fn place(&self, row: usize) -> usize {
        place_in_pair(&self.sides, row)
    }

    /// A row may lie in either of two slots, so that fetching one never evicts the one before.
    fn slots(row: usize) -> [usize; 2] {
        [2 * row % PRIVATE_ROWS, 2 * row % PRIVATE_ROWS + 1]
    }

    fn slot_of(&self, row: usize) -> Option<usize> {
        Self::slots(row).into_iter().find(|&slot| self.private[slot].0 == row)
    }

    #[cold]
    fn fetch_private(&mut self, row: usize) {
        self.private.resize(PRIVATE_ROWS, (usize::MAX, Vec::new()));
        self.last_slot = self.slot_of(row).unwrap_or_else(|| {
            let [first, second] = Self::slots(row);
            let (slot, query) =
                (if first == self.last_slot { second } else { first }, self.cache.features(self.place(row)));
            let (owner, values) = &mut self.private[slot];
            *owner = row;
            values.resize(self.sides[0].len() + self.sides[1].len(), 0.0);
            let (positive, negative) = values.split_at_mut(self.sides[0].len());
            for (side, out) in self.sides.iter().zip([positive, negative]) {
                self.cache.points.view().part(side.clone()).gaussians(query, self.cache.gamma, out);
            }
            slot
        });
    }
}

impl KernelRows for PairRows<'_> {
    #[inline]
    fn fetch(&mut self, row: usize) {
        checkpoint();
        if self.place(row) / BLOCK >= self.cache.blocks.len() {
            self.fetch_private(row);
        }
    }

    #[inline]
    fn get(&self, row: usize) -> [&[f32]; 2] {
        match self.cache.shared_row(self.place(row)) {
            Some(values) => [&values[self.sides[0].clone()], &values[self.sides[1].clone()]],
            None => {
                self.private[self.slot_of(row).expect("the row was fetched")].1.split_at(self.sides[0].len()).into()
            }
        }
    }
}
