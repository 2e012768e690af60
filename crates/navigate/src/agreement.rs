//! Whether a trail was driven on the map that it is said to lie on.

use groundsense_data::{Footprint, Grid, Pose};
use rayon::prelude::*;

/// A trail must show so many lengths of the robot before its attitude is held against the map.
const LEAST_LENGTHS: f64 = 30.0;
/// About so many of its attitudes are.
const COMPARED: usize = 2000;

/// The height at a point, between the middles of the four nearest cells; `None` on unknown ground.
pub fn height(map: &Grid, point: [f64; 2]) -> Option<f64> {
    let (own_row, own_col) = map.place.cell_at(point)?;
    let (own, [row, col]) = (map.values[own_row * map.place.cols + own_col], map.place.place(point));
    let at = |down: f64, right: f64| {
        let (row, col) = (
            ((row.floor() + down) as usize).min(map.place.rows - 1),
            ((col.floor() + right) as usize).min(map.place.cols - 1),
        );
        f64::from(Some(map.values[row * map.place.cols + col]).filter(|value| value.is_finite()).unwrap_or(own))
    };
    let along = |down| at(down, 0.0) + (col - col.floor()) * (at(down, 1.0) - at(down, 0.0));
    own.is_finite().then(|| along(0.0) + (row - row.floor()) * (along(1.0) - along(0.0)))
}

/// A deviation that a few wild values do not sway.
fn spread(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let [high, low] =
        [values.len() * 5 / 6, values.len() / 6].map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
    (high - low) / 2.0
}

/// The deviations of two series, and their correlation.
fn correlate(pairs: &[[f64; 2]]) -> ([f64; 2], f64) {
    let mean = |of: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
    let means = [0, 1].map(|which| mean(&|pair| pair[which]));
    let [a, b, both] = [(0, 0), (1, 1), (0, 1)].map(|(a, b)| mean(&|pair| (pair[a] - means[a]) * (pair[b] - means[b])));
    ([a.sqrt(), b.sqrt()], both / (a * b).sqrt())
}

fn extent(points: impl Iterator<Item = [f64; 2]> + Clone) -> String {
    let ends = |axis: usize| {
        points.clone().fold([f64::MAX, f64::MIN], |[low, high], own| [low.min(own[axis]), high.max(own[axis])])
    };
    let ([west, east], [south, north]) = (ends(0), ends(1));
    format!("x {west:.1} to {east:.1}, y {south:.1} to {north:.1}")
}

/// Why `poses` cannot have been driven on `map`, if they cannot. A constant offset in height is no reason.
pub fn disagreement(map: &Grid, poses: &[Pose], footprint: Footprint) -> Option<String> {
    let point = |pose: &Pose| [pose.position[0], pose.position[1]];
    let on_map: Vec<(&Pose, f64)> =
        poses.par_iter().filter_map(|pose| Some((pose, height(map, point(pose))?))).collect();
    if poses.is_empty() {
        return None;
    }
    if 2 * on_map.len() < poses.len() {
        let corners = [map.place.centre(0, 0), map.place.centre(map.place.rows - 1, map.place.cols - 1)];
        return Some(format!(
            "misses its map: {} of its {} poses lie on known ground. It spans {}, and the map {}; are they in one frame?",
            on_map.len(),
            poses.len(),
            extent(poses.iter().map(point)),
            extent(corners.into_iter()),
        ));
    }
    let off = spread(on_map.iter().map(|(pose, ground)| pose.position[2] - ground));
    let [own, grounds] = [spread(on_map.iter().map(|own| own.0.position[2])), spread(on_map.iter().map(|own| own.1))];
    // Odometry in the plane has no heights to compare.
    if own > 1e-3 && off > 0.15 + 0.15 * footprint.length && off > 0.5 * own.max(grounds) {
        return Some(format!("lies in another frame than its map: its height above the map varies by ±{off:.2} m"));
    }
    let pitches = |(pose, _): &(&Pose, f64)| {
        let ([east, north, up], reach) = (pose.turn([1.0, 0.0, 0.0]), footprint.length / 2.0);
        let [front, rear] = [reach, -reach]
            .map(|reach| height(map, [pose.position[0] + reach * east, pose.position[1] + reach * north]));
        Some([up.asin(), ((front? - rear?) / footprint.length).atan()].map(f64::to_degrees))
    };
    let (deviations, correlation) =
        correlate(&on_map.iter().step_by(on_map.len().div_ceil(COMPARED)).filter_map(pitches).collect::<Vec<_>>());
    let steps = poses
        .windows(2)
        .map(|pair| (pair[1].position[0] - pair[0].position[0]).hypot(pair[1].position[1] - pair[0].position[1]));
    let is_long = steps.filter(|&step| step < footprint.length).sum::<f64>() > LEAST_LENGTHS * footprint.length;
    (is_long && deviations.iter().all(|&degrees| degrees > 2.0) && correlation < 0.25).then(|| {
        format!("lies in another frame than its map: its pitch does not follow the map's slope (a correlation of {correlation:.2})")
    })
}
