//! The paper's network over a tile at once. Where the map's cells are the patch's and the network reads only
//! differences, neighbouring poses share nearly all of their sums.

use std::cell::RefCell;

use groundsense_core::ground::Recipe;
use groundsense_core::ground::network::RASTER_SLACK;
use groundsense_core::ground::sweep::blur;
use groundsense_core::model::Regression;
use groundsense_data::Tile;

use super::surface::Surface;

/// So many columns are done at once, so that the layers stay in the cache.
const BAND: usize = 128;
/// Metres from a band's first height. Further off, rounding would show in the differences.
const MOST_RELIEF: f32 = 50.0;

thread_local! {
    /// Kept, since fresh pages would cost as much as the sums.
    static WORK: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// The points of all the patches of `tile`, turned as a patch is: the last pose's first point comes first. Each lies
/// between four cells. Past the map's edge the last one is repeated, as [`Recipe::fill_unknown`] would.
fn points(surface: Surface<'_>, tile: &Tile, side: usize) -> Vec<f32> {
    let (rows, cols) = (surface.map.place.rows, surface.map.place.cols);
    let first = |at: usize, len: usize| at.saturating_sub(side / 2).min(len - 2);
    let (wide, high) = (tile.cols.len() + side - 1, tile.rows.len() + side - 1);
    let (west, east) = (first(tile.cols.start, cols), first(tile.cols.start + wide - 1, cols));
    let past_east = (tile.cols.start + wide - 1).saturating_sub(side / 2) - east;
    let (mut points, mut zero) = (Vec::with_capacity(wide * high + RASTER_SLACK), f32::NAN);
    let mut line = Vec::with_capacity(wide);
    for row in (tile.rows.start..tile.rows.start + high).rev().map(|at| first(at, rows)) {
        let [upper, lower] = [row, row + 1].map(|row| &surface.heights[row * cols + west..][..east - west + 2]);
        if zero.is_nan() {
            zero = upper.iter().copied().find(|height| height.is_finite()).unwrap_or(zero);
        }
        line.clear();
        line.extend(upper.iter().zip(&upper[1..]).zip(lower.iter().zip(&lower[1..])).map(|((a, b), (c, d))| {
            let height = ((a - zero) + (b - zero) + (c - zero) + (d - zero)) / 4.0;
            if height.abs() <= MOST_RELIEF { height * Recipe::PAPER_HEIGHT_GAIN } else { f32::NAN }
        }));
        line.resize(line.len() + past_east, line[east - west]);
        line.reverse();
        line.resize(wide, line[line.len() - 1]);
        points.extend_from_slice(&line);
    }
    points.resize(points.len() + RASTER_SLACK, 0.0);
    points
}

/// Writes those `costs` of `tile` that can be had so: none for another model or cell, nor near unknown ground.
pub fn write_costs(surface: Surface<'_>, regression: &Regression<'_>, tile: &Tile, costs: &mut [f32]) {
    let (recipe, place) = (surface.recipe, surface.map.place);
    let side = recipe.size()[0];
    let fits = recipe.is_paper
        && (f64::from(recipe.spacing()[0]) / place.cell - 1.0).abs() < 1e-6
        && place.rows.min(place.cols) >= side;
    let Some(network) = regression.networks[0].filter(|network| fits && network.reads_only_differences()) else {
        return;
    };
    for left in tile.cols.clone().step_by(BAND) {
        let band = Tile { rows: tile.rows.clone(), cols: left..tile.cols.end.min(left + BAND) };
        let (points, wide, [least, most]) =
            (points(surface, &band, side), band.cols.len() + side - 1, regression.range);
        // A ReLU hides a NaN, and a mean does not.
        let mut means = points.clone();
        if points.iter().fold(false, |any, point| any | point.is_nan()) {
            blur(&mut means, wide, side);
        }
        WORK.with_borrow_mut(|work| {
            work.resize(network.raster_work_len(points.len(), wide).max(work.len()), 0.0);
            network.run_over(&points, wide, work, |row, answers| {
                let first = (tile.rows.len() - 1 - row) * tile.cols.len() + left - tile.cols.start;
                let costs = &mut costs[first..][..answers.len()];
                for ((cost, answer), mean) in costs.iter_mut().zip(answers).zip(&means[row * wide..]) {
                    *cost = if mean.is_nan() { f32::NAN } else { answer.clamp(least, most) };
                }
                costs.reverse();
            });
        });
    }
}
