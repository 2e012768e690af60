//! Runs a model over a whole map, under the hard limits.

use std::f64::consts::FRAC_PI_4;
use std::sync::atomic::{AtomicUsize, Ordering};

use groundsense_data::{Grid, Pose, Result, Tile};
use groundsense_navigate::limits::{block, fill_small_holes, mark_stood_on};
use rayon::prelude::*;

use super::{Model, Robot};
use crate::Observer;
use crate::plan::{LimitOptions, Limits, Traversal};

/// The rows and columns of a tile.
const TILE: [usize; 2] = [64, 512];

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

/// The mean costs of `tile` over `yaws`, and if they are wanted the mean uncertainties. A map that is used at any
/// heading must be safe at each.
fn over_headings(
    robot: &Robot<'_>,
    map: &Grid,
    tile: &Tile,
    yaws: &[f64],
    limits: Limits,
    with_uncertainty: bool,
) -> [Vec<f32>; 2] {
    // Zero where the robot may go, so that the model is run only there.
    let mut mask = vec![0.0_f32; tile.rows.len() * tile.cols.len()];
    for &yaw in yaws {
        let mut own = vec![0.0; mask.len()];
        block(map, robot.footprint(), limits, yaw, tile, &mut own);
        for (all, own) in mask.iter_mut().zip(own) {
            *all = if all.is_infinite() || own.is_infinite() { f32::INFINITY } else { *all + own };
        }
    }
    let (mut costs, mut deviations) = (vec![0.0; mask.len()], vec![0.0; if with_uncertainty { mask.len() } else { 0 }]);
    // The paper's cost is the same at each heading.
    let yaws = if robot.model.chain().recipe.is_paper { &yaws[..1] } else { yaws };
    for &yaw in yaws {
        robot.add(map, yaw, tile, &mask, 1.0 / yaws.len() as f32, [&mut costs, &mut deviations]);
    }
    costs.iter_mut().zip(&mask).for_each(|(cost, &mask)| *cost = if mask.is_finite() { *cost } else { mask });
    deviations.iter_mut().zip(&mask).for_each(|(own, mask)| *own = if mask.is_finite() { *own } else { f32::NAN });
    [costs, deviations]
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
            let means = over_headings(&robot, heights, &tile, &yaws, limits, options.with_uncertainty);
            for (out, values) in out.iter_mut().zip(means) {
                let rows = out.chunks_exact_mut(place.cols).zip(values.chunks_exact(tile.cols.len()));
                rows.for_each(|(out, values)| out[tile.cols.clone()].copy_from_slice(values));
            }
        }
    });
    let grid = |values| Grid { place, values, colours: None };
    Ok(CostMap { costs: grid(costs), uncertainty: options.with_uncertainty.then(|| grid(deviations)), limits })
}
