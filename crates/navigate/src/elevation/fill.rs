//! Heights for cells that no point fell in, where they are known all the same.

use groundsense_data::{Footprint, Georeference, Grid, Pose};

/// Poses further apart say nothing of the ground between them, in metres.
const LONGEST_STRIDE: f64 = 2.0;
/// A robot that leans more than 60° is not standing.
const LEAST_UPRIGHT: f64 = 0.5;
/// Where no cell beneath the robot was seen, its height is measured against the ground in a square of this side.
const SURROUNDINGS: f64 = 8.0;

/// The cells beneath a robot, each with the height there of the plane through its pose.
fn beneath(place: Georeference, pose: Pose, footprint: Footprint) -> impl Iterator<Item = (usize, f64)> {
    let ([x, y, z], [a, b, c], (sine, cosine)) = (pose.position, pose.turn([0.0, 0.0, 1.0]), pose.yaw().sin_cos());
    let [half_length, half_width] = [footprint.length, footprint.width].map(|side| side.max(place.cell) / 2.0);
    let ([row, col], reach) = (place.place([x, y]), half_length.hypot(half_width) / place.cell + 1.0);
    let span = move |middle: f64, count: usize| (middle - reach) as usize..count.min((middle + reach + 1.0) as usize);
    let cells = span(row, place.rows).flat_map(move |row| span(col, place.cols).map(move |col| (row, col)));
    cells.filter(move |_| c > LEAST_UPRIGHT).filter_map(move |(row, col)| {
        let centre = place.centre(row, col);
        let (east, north) = (centre[0] - x, centre[1] - y);
        let (forward, left) = (east * cosine + north * sine, north * cosine - east * sine);
        (forward.abs() <= half_length && left.abs() <= half_width)
            .then(|| (row * place.cols + col, z - (a * east + b * north) / c))
    })
}

/// How far the ground lies above the planes of the poses.
fn ground_offset(grid: &Grid, runs: &[Vec<Pose>], footprint: Footprint) -> Option<f64> {
    let stride = runs.iter().map(Vec::len).sum::<usize>().div_ceil(200).max(1);
    let cells = runs.iter().flatten().step_by(stride).flat_map(|&pose| beneath(grid.place, pose, footprint));
    let offsets = cells.map(|(at, plane)| f64::from(grid.values[at]) - plane);
    let mut offsets: Vec<_> = offsets.filter(|offset| !offset.is_nan()).collect();
    let middle = offsets.len() / 2;
    (middle > 0).then(|| *offsets.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Gives the unknown cells that the robot stood on their height, and returns how many they were. `None` if no ground
/// near the trail was seen, so that the poses' height above it is unknown.
pub fn fill_trail(grid: &mut Grid, runs: &[Vec<Pose>], footprint: Footprint) -> Option<usize> {
    let wider = Footprint { length: SURROUNDINGS, width: SURROUNDINGS };
    let offset = ground_offset(grid, runs, footprint).or_else(|| ground_offset(grid, runs, wider))?;
    let (place, mut filled) = (grid.place, 0);
    for run in runs {
        for (from, to) in run.iter().zip(run.iter().skip(1).chain(run.last())) {
            let stride = (to.position[0] - from.position[0]).hypot(to.position[1] - from.position[1]);
            let steps = if stride > LONGEST_STRIDE { 1 } else { (stride / place.cell) as usize + 1 };
            let poses = (0..steps).map(|step| from.toward(to, step as f64 / steps as f64));
            for (at, plane) in poses.flat_map(|pose| beneath(place, pose, footprint)) {
                if grid.values[at].is_nan() {
                    grid.values[at] = (plane + offset) as f32;
                    filled += 1;
                }
            }
        }
    }
    Some(filled)
}

/// Fills each unknown cell that has at least six known neighbours on even ground, and returns how many.
pub fn fill_pinholes(grid: &mut Grid) -> usize {
    let Georeference { rows, cols, cell, .. } = grid.place;
    let inner = (1..rows.saturating_sub(1)).flat_map(|row| (1..cols - 1).map(move |col| row * cols + col));
    let filling = |at: usize| {
        let around = (0..9).map(|near| at + near / 3 * cols + near % 3 - cols - 1);
        let known = around.filter(|&near| !grid.values[near].is_nan());
        let heights = known.clone().map(|near| grid.values[near]);
        let (low, high) = (heights.clone().fold(f32::NAN, f32::min), heights.clone().fold(f32::NAN, f32::max));
        let count = known.clone().count();
        let is_even = count >= 6 && f64::from(high - low) <= 0.05 + cell;
        Some((at, known.min()?, heights.sum::<f32>() / count as f32)).filter(|_| is_even)
    };
    let fillings: Vec<_> = inner.filter(|&at| grid.values[at].is_nan()).filter_map(filling).collect();
    for &(at, neighbour, height) in &fillings {
        grid.values[at] = height;
        if let Some(colours) = &mut grid.colours {
            colours[at] = colours[neighbour];
        }
    }
    fillings.len()
}
