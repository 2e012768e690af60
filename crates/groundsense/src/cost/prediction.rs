//! Runs a model over poses and tiles.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use groundsense_core::simd::LANES;
use groundsense_data::{Error, Footprint, Grid, Notice, Pose, Reading, Result, Tile, checkpoint};
use groundsense_formats::trail;
use groundsense_learn::cost::Aligned;
use groundsense_navigate::limits::check_footprint;
use rayon::prelude::*;

use super::Model;
use super::surface::{Batch, Surface, heights_for};
use crate::Observer;
use crate::plan::{Limits, Traversal};
use crate::rows::{Cell, Rows, unwritable};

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
    let (recipe, cell) = (model.chain().recipe, map.place.cell);
    check_footprint(model.footprint(), cell)?;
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
    let memory = || (Batch::new(chain.recipe), Aligned::zeros(chain.regression.work_len()));
    poses.par_chunks(LANES).zip(out.par_chunks_mut(LANES)).for_each_init(memory, |(batch, work), (poses, out)| {
        checkpoint();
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
    pub(super) model: &'m Model,
    /// The map's heights at the model's cell size, where that is coarser than the map's.
    averaged: OnceLock<Option<Vec<f32>>>,
}

impl<'m> Robot<'m> {
    /// It serves only this `map`.
    pub fn new(model: &'m Model, map: &Grid, observer: &dyn Observer) -> Result<Self> {
        check(model, map, observer).map(|()| Self { model, averaged: OnceLock::new() })
    }

    pub(super) fn heights<'a>(&'a self, map: &'a Grid) -> &'a [f32] {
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

    /// Adds a `share` of the costs of `tile` to `out`, and of their uncertainties if there is room for them. Where the
    /// `mask` is not finite, it may add nothing.
    pub(super) fn add(&self, map: &Grid, yaw: f64, tile: &Tile, mask: &[f32], share: f32, mut out: [&mut [f32]; 2]) {
        checkpoint();
        let (chain, heights) = (self.model.chain(), self.heights(map));
        let mut work = Aligned::zeros(chain.regression.work_len());
        Surface { recipe: chain.recipe, map, heights }.read_tile(tile, yaw, mask, |cells, batch, is_known| {
            let lanes = match is_known.contains(&true) {
                true => chain.regression.predict(&mut batch.features, &mut work),
                false => [[0.0; LANES]; 2],
            };
            for (out, lanes) in out.iter_mut().zip(lanes).filter(|own| !own.0.is_empty()) {
                for ((out, value), is_known) in out[cells.clone()].iter_mut().zip(lanes).zip(is_known) {
                    *out += if is_known { share * value } else { f32::NAN };
                }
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
        out.fill(0.0);
        self.add(map, yaw, tile, &vec![0.0; out.len()], 1.0, [out, &mut []]);
    }
}
