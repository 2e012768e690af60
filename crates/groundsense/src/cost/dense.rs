//! Runs a model over poses, tiles and whole maps.

use std::borrow::Cow;
use std::f64::consts::FRAC_PI_4;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use groundsense_core::simd::LANES;
use groundsense_data::{Error, Footprint, Grid, Notice, Pose, Reading, Result, Tile};
use groundsense_formats::trail;
use groundsense_navigate::limits::{block, fill_small_holes, mark_stood_on};
use rayon::prelude::*;

use super::Model;
use super::surface::{Batch, Surface, heights_for};
use crate::Observer;
use crate::plan::{LimitOptions, Limits, Traversal};
use crate::rows::{Cell, Rows, unwritable};

/// The rows and columns of a tile.
const TILE: [usize; 2] = [64, 512];
/// A footprint may span so many cells. More would be a map in the wrong unit.
const MOST_CELLS_ALONG: f64 = 500.0;

/// What a pose is expected to cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The learned cost, without hard limits.
    pub cost: f32,
    /// The deviation to expect about it. It rises on ground unlike the training ground.
    pub uncertainty: f32,
}

/// Refuses a map that `model` cannot read, and notes what it will miss.
fn check(model: &Model, map: &Grid, observer: &dyn Observer) -> Result<()> {
    let (recipe, cell, length) =
        (model.chain().recipe, map.place.cell, model.footprint().length.max(model.footprint().width));
    if length / cell > MOST_CELLS_ALONG {
        return Err(Error::new(format!(
            "the map's cells are {cell} m, over {MOST_CELLS_ALONG} to the robot's {length} m; is --cell right?"
        )));
    }
    let causes = [
        (recipe.has_colour && map.colours.is_none())
            .then(|| "the model was trained with colour, and the map has none".to_owned()),
        (cell > 2.0 * f64::from(recipe.cell)).then(|| {
            format!("the map's cells are {cell} m, and the model's {} m, so small obstacles are missed", recipe.cell)
        }),
    ];
    causes.into_iter().flatten().for_each(|cause| observer.notice(Notice::Note(Error::new(cause))));
    Ok(())
}

/// Reads a table of `x, y, yaw`.
pub fn read_poses(path: &Path, reading: &Reading) -> Result<Vec<[f64; 3]>> {
    trail::read_poses(path, reading)
}

/// All the poses of these trails.
pub fn read_stood_on(paths: &[PathBuf], reading: &Reading, observer: &dyn Observer) -> Result<Vec<Pose>> {
    let mut poses = Vec::new();
    for path in paths {
        let (trail, notices) = trail::read(path, reading)?;
        notices.into_iter().for_each(|notice| observer.notice(notice));
        poses.extend(trail.runs.into_iter().flat_map(|run| run.poses));
    }
    Ok(poses)
}

/// The cost of driving forward from each pose of x, y and yaw; `None` on unknown ground.
pub fn predict(
    model: &Model,
    map: &Grid,
    poses: &[[f64; 3]],
    observer: &dyn Observer,
) -> Result<Vec<Option<Prediction>>> {
    check(model, map, observer)?;
    let (chain, heights) = (model.chain(), heights_for(model.chain().recipe, map));
    let (surface, mut out) = (Surface { recipe: chain.recipe, map, heights: &heights }, vec![None; poses.len()]);
    let memory = || (Batch::new(chain.recipe), vec![[0.0; LANES]; chain.regression.work_len()]);
    poses.par_chunks(LANES).zip(out.par_chunks_mut(LANES)).for_each_init(memory, |(batch, work), (poses, out)| {
        let is_known = surface.read_poses(poses, batch);
        let [costs, deviations] = chain.regression.predict(&mut batch.features, work);
        for (lane, out) in out.iter_mut().enumerate() {
            *out = is_known[lane].then_some(Prediction { cost: costs[lane], uncertainty: deviations[lane] });
        }
    });
    if !poses.is_empty() && poses.iter().all(|&[x, y, _]| map.place.cell_at([x, y]).is_none()) {
        observer.notice(Notice::Note(Error::new("no pose lies on the map; are they in one frame?")));
    }
    Ok(out)
}

/// Gives `rows` each pose with its prediction.
pub fn write_predictions(poses: &[[f64; 3]], predictions: &[Option<Prediction>], rows: &mut dyn Rows) -> Result<()> {
    rows.begin(["x", "y", "yaw", "cost", "uncertainty"].map(String::from).to_vec());
    for (pose, prediction) in poses.iter().zip(predictions) {
        let values = [prediction.map(|own| own.cost), prediction.map(|own| own.uncertainty)];
        let values = values.map(|value| Cell::maybe(value, |value| Cell::Number(value.into(), 6)));
        rows.row(&mut pose.map(|value| Cell::Number(value, 6)).into_iter().chain(values)).map_err(unwritable)?;
    }
    rows.finish().map_err(unwritable)
}

/// A model at work on one map, as [`plan::route`](crate::plan::route) takes it.
pub struct Robot<'m> {
    model: &'m Model,
    /// The map's heights at the model's cell size, where that is coarser than the map's.
    averaged: OnceLock<Option<Vec<f32>>>,
}

impl<'m> Robot<'m> {
    /// It serves only this `map`.
    pub fn new(model: &'m Model, map: &Grid, observer: &dyn Observer) -> Result<Self> {
        check(model, map, observer).map(|()| Self { model, averaged: OnceLock::new() })
    }

    fn heights<'a>(&'a self, map: &'a Grid) -> &'a [f32] {
        // Threads that wait here would take up each other's work, so no lock is held while it is done.
        if self.averaged.get().is_none() {
            let _ = self.averaged.set(if let Cow::Owned(heights) = heights_for(self.model.chain().recipe, map) {
                Some(heights)
            } else {
                None
            });
        }
        self.averaged.get().and_then(Option::as_deref).unwrap_or(&map.values)
    }

    /// Writes the costs of `tile`, and if there is room for them, their uncertainties.
    fn evaluate(&self, map: &Grid, yaw: f64, tile: &Tile, mut out: [&mut [f32]; 2]) {
        let (chain, heights) = (self.model.chain(), self.heights(map));
        let mut work = vec![[0.0; LANES]; chain.regression.work_len()];
        Surface { recipe: chain.recipe, map, heights }.read_tile(tile, yaw, |cells, batch, is_known| {
            let lanes = if is_known.contains(&true) {
                chain.regression.predict(&mut batch.features, &mut work)
            } else {
                [[0.0; LANES]; 2]
            };
            for (out, lanes) in out.iter_mut().zip(lanes).filter(|own| !own.0.is_empty()) {
                out[cells.clone()]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(lane, out)| *out = if is_known[lane] { lanes[lane] } else { f32::NAN });
            }
        });
    }
}

impl Traversal for Robot<'_> {
    fn footprint(&self) -> Footprint {
        self.model.footprint()
    }

    fn limits(&self) -> Limits {
        self.model.limits()
    }

    fn least_cost(&self) -> f32 {
        self.model.chain().regression.range[0]
    }

    fn costs(&self, map: &Grid, yaw: f64, tile: &Tile, out: &mut [f32]) {
        self.evaluate(map, yaw, tile, [out, &mut []]);
    }
}

/// What a cost map is asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapOptions {
    /// The heading, in radians from east. `None` is the mean over eight headings, each of which must pass the limits.
    pub yaw: Option<f64>,
    #[allow(missing_docs)]
    pub limits: LimitOptions,
    /// Where the robot has been, so that the ground there is known.
    pub stood_on: Vec<Pose>,
    /// Whether the uncertainty is wanted too.
    pub with_uncertainty: bool,
}

/// The outcome of [`map`].
#[derive(Clone, Debug)]
pub struct CostMap {
    /// NaN where the footprint covers unknown ground, and infinite where it covers what is past the limits.
    pub costs: Grid,
    /// The deviation to expect about each cost that is a number.
    pub uncertainty: Option<Grid>,
    /// Those that were applied.
    pub limits: Limits,
}

/// The mean costs and uncertainties of `tile` over `yaws`. A map that is used at any heading must be safe at each.
fn over_headings(robot: &Robot<'_>, map: &Grid, tile: &Tile, yaws: &[f64], limits: Limits) -> [Vec<f32>; 2] {
    let (cells, share) = (tile.rows.len() * tile.cols.len(), 1.0 / yaws.len() as f32);
    let [mut costs, mut deviations, mut mean_costs, mut mean_deviations] = [(); 4].map(|()| vec![0.0_f32; cells]);
    for &yaw in yaws {
        robot.evaluate(map, yaw, tile, [&mut costs, &mut deviations]);
        block(map, robot.footprint(), limits, yaw, tile, &mut costs);
        for (at, (mean, &cost)) in mean_costs.iter_mut().zip(&costs).enumerate() {
            *mean = if mean.is_infinite() || cost.is_infinite() { f32::INFINITY } else { *mean + share * cost };
            mean_deviations[at] += if cost.is_finite() { share * deviations[at] } else { f32::NAN };
        }
    }
    [mean_costs, mean_deviations]
}

/// The cost of every cell of `heights`, whose small holes, and ground that the robot stood on, are filled in.
pub fn map(model: &Model, heights: &mut Grid, options: &MapOptions, observer: &dyn Observer) -> Result<CostMap> {
    let (robot, limits, place) =
        (Robot::new(model, heights, observer)?, options.limits.or(model.limits())?, heights.place);
    mark_stood_on(heights, model.footprint(), &options.stood_on);
    fill_small_holes(heights, model.footprint());
    robot.heights(heights);
    let yaws: Vec<f64> =
        options.yaw.map_or_else(|| (0..8).map(|eighth| f64::from(eighth) * FRAC_PI_4).collect(), |yaw| vec![yaw]);
    let [mut costs, mut deviations] =
        [true, options.with_uncertainty].map(|is_wanted| vec![0.0; if is_wanted { place.cells() } else { 0 }]);
    let mut wanted = deviations.chunks_mut(TILE[0] * place.cols);
    let strips: Vec<_> =
        costs.chunks_mut(TILE[0] * place.cols).map(|costs| [costs, wanted.next().unwrap_or_default()]).collect();
    let (done, all, heights) = (AtomicUsize::new(0), strips.len(), &*heights);
    strips.into_par_iter().with_max_len(1).enumerate().for_each(|(strip, mut out)| {
        observer.progress("mapping", done.fetch_add(1, Ordering::Relaxed), all);
        for left in (0..place.cols).step_by(TILE[1]) {
            let tile = Tile {
                rows: strip * TILE[0]..place.rows.min((strip + 1) * TILE[0]),
                cols: left..place.cols.min(left + TILE[1]),
            };
            for (out, values) in out.iter_mut().zip(over_headings(&robot, heights, &tile, &yaws, limits)) {
                let rows = out.chunks_exact_mut(place.cols).zip(values.chunks_exact(tile.cols.len()));
                rows.for_each(|(out, values)| out[tile.cols.clone()].copy_from_slice(values));
            }
        }
    });
    let grid = |values| Grid { place, values, colours: None };
    Ok(CostMap { costs: grid(costs), uncertainty: options.with_uncertainty.then(|| grid(deviations)), limits })
}
