//! A model's costs, worked out only where the search goes.

use std::collections::VecDeque;

use groundsense_data::{Grid, Result, Tile};
use groundsense_navigate::limits::{Limits, block};
use groundsense_navigate::search::{Cell, HEADINGS, bad_cost, yaw_of};
use rayon::prelude::*;

use super::Traversal;

const SIDE: usize = 64;
/// 256 MB. The search's front passes a tile once, so the oldest are the ones to forget.
const MOST_KEPT: usize = 2048;

pub struct Tiles<'a> {
    map: &'a Grid,
    model: &'a dyn Traversal,
    limits: Limits,
    /// Each tile's costs, heading after heading; empty until needed.
    costs: Vec<Vec<f32>>,
    kept: VecDeque<usize>,
}

impl<'a> Tiles<'a> {
    pub fn new(map: &'a Grid, model: &'a dyn Traversal, limits: Limits) -> Self {
        let costs = vec![Vec::new(); map.place.rows.div_ceil(SIDE) * map.place.cols.div_ceil(SIDE)];
        Self { map, model, limits, costs, kept: VecDeque::new() }
    }

    fn evaluate(&self, tile: &Tile) -> Vec<f32> {
        let cells = tile.rows.len() * tile.cols.len();
        let mut costs = vec![0.0; HEADINGS * cells];
        costs.par_chunks_mut(cells).enumerate().for_each(|(heading, costs)| {
            self.model.costs(self.map, yaw_of(heading), tile, costs);
            block(self.map, self.model.footprint(), self.limits, yaw_of(heading), tile, costs);
        });
        costs
    }

    pub fn cost(&mut self, (row, col): Cell, heading: usize) -> Result<f32> {
        let place = &self.map.place;
        let around = |at: usize, cells: usize| at / SIDE * SIDE..(at / SIDE * SIDE + SIDE).min(cells);
        let tile = Tile { rows: around(row, place.rows), cols: around(col, place.cols) };
        let index = row / SIDE * place.cols.div_ceil(SIDE) + col / SIDE;
        if self.costs[index].is_empty() {
            if self.kept.len() == MOST_KEPT
                && let Some(oldest) = self.kept.pop_front()
            {
                self.costs[oldest] = Vec::new();
            }
            self.costs[index] = self.evaluate(&tile);
            self.kept.push_back(index);
        }
        let cost = self.costs[index][(heading * tile.rows.len() + row % SIDE) * tile.cols.len() + col % SIDE];
        if cost <= 0.0 { Err(bad_cost(place, (row, col), cost)) } else { Ok(cost) }
    }
}
