//! The only unknown cells that are given a height.

use std::collections::HashSet;
use std::ops::Range;

use groundsense_data::{Footprint, Georeference, Grid, Pose};
use rayon::prelude::*;

use super::{cover, shorter_side};
use crate::search::{Cell, HEADINGS, neighbour, yaw_of};

/// The body's usual height is taken from about so many poses.
const MEASURED: usize = 500;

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

/// The rows and columns of the map that a footprint may reach at some heading.
fn square(place: Georeference, footprint: Footprint, point: [f64; 2]) -> [Range<usize>; 2] {
    let ([row, col], reach) = (place.place(point), cover::reach(&place, footprint).map_or(f64::NAN, |own| own as f64));
    let near = |middle: f64, cells: usize| (middle - reach) as usize..((middle + reach + 1.0) as usize).min(cells);
    [near(row, place.rows), near(col, place.cols)]
}

/// The known cells that a footprint overlaps, or else the unknown ones.
fn under(map: &Grid, footprint: Footprint, point: [f64; 2], yaw: f64, is_known: bool) -> Vec<Cell> {
    let ([south, east], overlaps) = (map.place.place(point), cover::overlap(footprint, map.place.cell, yaw));
    let ([rows, cols], mut cells) = (square(map.place, footprint, point), Vec::new());
    for row in rows {
        let wanted = cols.clone().zip(heights_in(map, row, &cols)).filter(|own| own.1.is_finite() == is_known);
        cells.extend(wanted.filter(|own| overlaps(row as f64 - south, own.0 as f64 - east)).map(|own| (row, own.0)));
    }
    cells
}

fn heights_in<'m>(map: &'m Grid, row: usize, cols: &Range<usize>) -> &'m [f32] {
    map.values[row * map.place.cols..].get(cols.clone()).unwrap_or_default()
}

/// Fills the unknown cells under a robot that stands at `point`, at any heading, from the ground around them.
pub fn mark_start(map: &mut Grid, footprint: Footprint, point: [f64; 2]) {
    let place = map.place;
    let Some((row, col)) = place.cell_at(point) else { return };
    let covered =
        (0..HEADINGS).flat_map(|heading| under(map, footprint, place.centre(row, col), yaw_of(heading), false));
    let mut cells: Vec<_> = covered.filter(|&cell| map.values[index(&place, cell)].is_nan()).collect();
    cells.sort_unstable();
    cells.dedup();
    interpolate(map, &cells);
}

/// Each known or unknown cell under a pose, with the height there of the plane through the body.
fn body_heights(
    map: &Grid,
    footprint: Footprint,
    pose: &Pose,
    is_known: bool,
) -> impl Iterator<Item = (usize, f64)> + use<> {
    let ([x, y, z], [east, north, up], place) = (pose.position, pose.turn([0.0, 0.0, 1.0]), map.place);
    // A robot on its side says nothing of the ground.
    let cells =
        under(map, footprint, [x, y], pose.yaw(), is_known).into_iter().filter(move |_| up > 0.5 && z.is_finite());
    cells.map(move |cell| {
        let centre = place.centre(cell.0, cell.1);
        (index(&place, cell), z - (east * (centre[0] - x) + north * (centre[1] - y)) / up)
    })
}

/// Fills the unknown cells under each pose, from its attitude and the body's usual height over known ground. Nothing is
/// filled if no pose lies over known ground.
pub fn mark_stood_on(map: &mut Grid, footprint: Footprint, poses: &[Pose]) {
    // Most of the ground that was driven is known, and a look at the square around a pose shows that.
    let has_gap = |row: &[f32]| row.iter().fold(false, |any, height| any | !height.is_finite());
    let is_near_unknown = |pose: &&Pose| {
        let [rows, cols] = square(map.place, footprint, [pose.position[0], pose.position[1]]);
        rows.into_iter().any(|row| has_gap(heights_in(map, row, &cols)))
    };
    let unknown: Vec<&Pose> = poses.par_iter().filter(is_near_unknown).collect();
    if unknown.is_empty() {
        return;
    }
    let clearance = |pose: &Pose| {
        let gaps = body_heights(map, footprint, pose, true).map(|(at, body)| body - f64::from(map.values[at]));
        let (sum, count) = gaps.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
        (count > 0.0).then_some(sum / count)
    };
    let stretches = poses.par_chunks(poses.len().div_ceil(MEASURED));
    let mut clearances: Vec<f64> = stretches.filter_map(|poses| poses.iter().find_map(clearance)).collect();
    clearances.sort_unstable_by(f64::total_cmp);
    let Some(usual) = clearances.get(clearances.len() / 2) else { return };
    for pose in unknown {
        body_heights(map, footprint, pose, false).for_each(|(at, body)| map.values[at] = (body - usual) as f32);
    }
}
