//! The only unknown cells that are given a height.

use std::collections::HashSet;

use groundsense_data::{Footprint, Georeference, Grid, Pose};

use super::{cover, shorter_side};
use crate::search::{Cell, HEADINGS, neighbour, yaw_of};

fn index(place: &Georeference, (row, col): Cell) -> usize {
    row * place.cols + col
}

/// Gives `cells` heights that run smoothly into the known ground that they touch. Those that touch none stay unknown.
fn interpolate(map: &mut Grid, cells: &[Cell]) {
    // Each pass sets a cell to the mean of its known neighbours, which converges on a plane where the rim is one.
    for _ in 0..(4 * cells.len()).min(2000) {
        let mut is_settled = true;
        for &cell in cells {
            let around = (0..HEADINGS).filter_map(|heading| neighbour(&map.place, cell, heading));
            let known = around.map(|next| map.values[index(&map.place, next)]).filter(|height| height.is_finite());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), height| (sum + f64::from(height), count + 1.0));
            let (own, mean) = (&mut map.values[index(&map.place, cell)], (sum / count) as f32);
            is_settled &= mean.is_nan() || (mean - *own).abs() < 1e-5;
            *own = mean;
        }
        if is_settled {
            break;
        }
    }
}

/// The unknown cells joined to `first`, if known ground encloses them within `most` cells each way.
fn small_hole(map: &Grid, first: Cell, most: usize) -> Option<Vec<Cell>> {
    let (mut hole, mut seen) = (vec![first], HashSet::from([first]));
    let (mut west, mut east, mut done) = (first.1, first.1, 0);
    while let Some(&cell) = hole.get(done) {
        done += 1;
        (west, east) = (west.min(cell.1), east.max(cell.1));
        if east - west >= most || !(first.0..first.0 + most).contains(&cell.0) {
            return None;
        }
        for heading in 0..HEADINGS {
            let next = neighbour(&map.place, cell, heading)?;
            if map.values[index(&map.place, next)].is_nan() && seen.insert(next) {
                hole.push(next);
            }
        }
    }
    Some(hole)
}

/// Fills holes that known ground encloses and that are at most a third of the robot's width across.
pub fn fill_small_holes(map: &mut Grid, footprint: Footprint) {
    let (most, cols) = ((shorter_side(footprint) / 3.0 / map.place.cell + 1e-6) as usize, map.place.cols);
    for at in cols + 1..map.values.len() {
        // Only a hole's first cell starts a search, so wide unknown ground costs little.
        let is_unknown = |at: usize| map.values[at].is_nan();
        if most > 0
            && is_unknown(at)
            && !is_unknown(at - 1)
            && !is_unknown(at - cols)
            && let Some(hole) = small_hole(map, (at / cols, at % cols), most)
        {
            interpolate(map, &hole);
        }
    }
}

/// The cells of the map that a footprint overlaps.
fn under(place: Georeference, footprint: Footprint, point: [f64; 2], yaw: f64) -> impl Iterator<Item = Cell> {
    let ([row, col], overlaps) = (place.place(point), cover::overlap(footprint, place.cell, yaw));
    let reach = cover::reach(&place, footprint).map_or(f64::NAN, |reach| reach as f64);
    let near = move |middle: f64, cells: usize| (middle - reach) as usize..((middle + reach + 1.0) as usize).min(cells);
    let cells = near(row, place.rows).flat_map(move |row| near(col, place.cols).map(move |col| (row, col)));
    cells.filter(move |cell| overlaps(cell.0 as f64 - row, cell.1 as f64 - col))
}

/// Fills the unknown cells under a robot that stands at `point`, at any heading, from the ground around them.
pub fn mark_start(map: &mut Grid, footprint: Footprint, point: [f64; 2]) {
    let place = map.place;
    let Some((row, col)) = place.cell_at(point) else { return };
    let covered = (0..HEADINGS).flat_map(|heading| under(place, footprint, place.centre(row, col), yaw_of(heading)));
    let mut cells: Vec<_> = covered.filter(|&cell| map.values[index(&place, cell)].is_nan()).collect();
    cells.sort_unstable();
    cells.dedup();
    interpolate(map, &cells);
}

/// Each cell under a pose, with the height there of the plane through the body.
fn body_heights(place: Georeference, footprint: Footprint, pose: &Pose) -> impl Iterator<Item = (usize, f64)> {
    let ([x, y, z], [east, north, up]) = (pose.position, pose.turn([0.0, 0.0, 1.0]));
    // A robot on its side says nothing of the ground.
    let cells = under(place, footprint, [x, y], pose.yaw()).filter(move |_| up > 0.5 && z.is_finite());
    cells.map(move |cell| {
        let centre = place.centre(cell.0, cell.1);
        (index(&place, cell), z - (east * (centre[0] - x) + north * (centre[1] - y)) / up)
    })
}

/// Fills the unknown cells under each pose, from its attitude and the body's usual height over known ground. Nothing is
/// filled if no pose lies over known ground.
pub fn mark_stood_on(map: &mut Grid, footprint: Footprint, poses: &[Pose]) {
    let (mut clearances, mut unknown) = (Vec::new(), Vec::new());
    for pose in poses {
        let (mut sum, mut count, before) = (0.0, 0.0, unknown.len());
        for (at, body) in body_heights(map.place, footprint, pose) {
            match map.values[at] {
                ground if ground.is_finite() => (sum, count) = (sum + body - f64::from(ground), count + 1.0),
                _ if unknown.len() == before => unknown.push(pose),
                _ => {}
            }
        }
        clearances.extend((count > 0.0).then_some(sum / count));
    }
    clearances.sort_unstable_by(f64::total_cmp);
    let Some(usual) = clearances.get(clearances.len() / 2) else { return };
    for (at, body) in unknown.into_iter().flat_map(|pose| body_heights(map.place, footprint, pose)) {
        if !map.values[at].is_finite() {
            map.values[at] = (body - usual) as f32;
        }
    }
}
