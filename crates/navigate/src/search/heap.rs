//! The A* search, for costs that are found on the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use groundsense_data::{Georeference, Result};

use super::{Cell, Corners, Found, HEADINGS, Step, length_of, nearest, neighbour};

/// The cheapest route, where `cost` gives a cell's cost at a heading: above zero, or NaN or infinite if impassable.
/// No cost may be below `least`. The higher that is, the fewer cells are asked about.
pub fn by_heading(
    place: &Georeference,
    start: Cell,
    goal: Cell,
    corners: Corners,
    least: f32,
    mut cost: impl FnMut(Cell, usize) -> Result<f32>,
) -> Result<Found> {
    let index = |(row, col): Cell| row * place.cols + col;
    let still_to_pay = |(row, col): Cell| {
        let (down, across) = (row.abs_diff(goal.0), col.abs_diff(goal.1));
        (down.abs_diff(across) as f64 + down.min(across) as f64 * length_of(1)) * place.cell * f64::from(least)
    };
    // Zeroed memory is not touched until it is used, so a short route on a huge map takes little.
    let mut totals = vec![0f64; place.cells()];
    // One more than the heading by which each cell was reached.
    let mut arrivals = vec![0u8; place.cells()];
    arrivals[index(start)] = 1;
    // The bits of numbers above zero sort as the numbers do.
    let mut queue = BinaryHeap::from([Reverse((0u64, index(start)))]);
    while let Some(Reverse((bits, at))) = queue.pop() {
        groundsense_data::checkpoint();
        let (total, mut cell) = (totals[at], (at / place.cols, at % place.cols));
        if cell == goal {
            let mut steps = Vec::new();
            while cell != start {
                let heading = usize::from(arrivals[index(cell)] - 1);
                steps.push(Step { heading, to: cell, cost: totals[index(cell)] });
                cell = neighbour(place, cell, heading + HEADINGS / 2).unwrap_or(start);
            }
            steps.reverse();
            return Ok(Found::Route(steps));
        }
        if f64::from_bits(bits) > total + still_to_pay(cell) {
            continue;
        }
        for heading in 0..HEADINGS {
            let Some(next) = neighbour(place, cell, heading) else { continue };
            let best = if arrivals[index(next)] == 0 { f64::INFINITY } else { totals[index(next)] };
            if best <= total {
                continue;
            }
            let mean = (f64::from(cost(cell, heading)?) + f64::from(cost(next, heading)?)) / 2.0;
            let offer = total + mean * length_of(heading) * place.cell;
            if offer < best
                && (heading % 2 == 0 || {
                    let [one, other] =
                        [cost((cell.0, next.1), heading)?, cost((next.0, cell.1), heading)?].map(f32::is_finite);
                    if corners == Corners::Graze { one || other } else { one && other }
                })
            {
                (totals[index(next)], arrivals[index(next)]) = (offer, heading as u8 + 1);
                queue.push(Reverse(((offer + still_to_pay(next)).to_bits(), index(next))));
            }
        }
    }
    let reached = (0..place.cells()).filter(|&at| arrivals[at] > 0).map(|at| (at / place.cols, at % place.cols));
    Ok(Found::CutOff(nearest(reached, goal).unwrap_or(start)))
}
