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
    let firsts = |poses: &std::ops::Range<usize>, len: usize| {
        (poses.start..poses.end + side - 1).rev().map(move |at| at.saturating_sub(side / 2).min(len - 2))
    };
    let (mut points, mut zero) = (Vec::new(), f32::NAN);
    for row in firsts(&tile.rows, rows) {
        let (upper, lower) = surface.heights[row * cols..][..2 * cols].split_at(cols);
        if !zero.is_finite() {
            zero = upper[tile.cols.clone()].iter().copied().find(|height| height.is_finite()).unwrap_or(zero);
        }
        points.extend(firsts(&tile.cols, cols).map(|col| {
            let height =
                ((upper[col] - zero) + (upper[col + 1] - zero) + (lower[col] - zero) + (lower[col + 1] - zero)) / 4.0;
            if height.abs() <= MOST_RELIEF { height * Recipe::PAPER_HEIGHT_GAIN } else { f32::NAN }
        }));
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
        let (mut points, wide) = (points(surface, &band, side), band.cols.len() + side - 1);
        WORK.with_borrow_mut(|work| {
            work.resize(network.raster_work_len(points.len()).max(work.len()), 0.0);
            let answers = network.run_over(&points, wide, work);
            // A ReLU hides a NaN, and a mean does not.
            blur(&mut points, wide, side);
            let found = answers.chunks(wide).zip(points.chunks(wide));
            for (costs, (answers, means)) in costs.chunks_exact_mut(tile.cols.len()).rev().zip(found) {
                let costs = costs[left - tile.cols.start..][..band.cols.len()].iter_mut().rev();
                for (cost, (answer, mean)) in costs.zip(answers.iter().zip(means)) {
                    *cost =
                        if mean.is_nan() { f32::NAN } else { answer.clamp(regression.range[0], regression.range[1]) };
                }
            }
        });
    }
}
