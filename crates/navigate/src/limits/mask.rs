//! The limits over a whole tile at once.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_data::{Footprint, Grid, Tile};

use super::Limits;
use super::cover::{Cover, Plane, Span};
use super::ground::{self, Window};

/// Sets `costs`, which are those of `tile` row by row, to NaN where the footprint at heading `yaw` covers ground that is
/// unknown or off the map, and to infinity where it covers a step or slope past the limits.
pub fn block(map: &Grid, footprint: Footprint, limits: Limits, yaw: f64, tile: &Tile, costs: &mut [f32]) {
    assert_eq!(costs.len(), tile.rows.len() * tile.cols.len(), "a cost for each cell of the tile");
    let Some(cover) = Cover::new(&map.place, footprint, yaw).filter(|_| !costs.is_empty()) else {
        return costs.fill(f32::NAN);
    };
    let window = Window::around(map, tile, cover.margin);
    let mask = Mask { window: &window, costs, rows: tile.rows.len() as isize, cols: tile.cols.len() };
    let most_rise = (limits.slope.min(90.0).to_radians().tan() * map.place.cell).powi(2);
    dispatch!(Level::new(), simd => apply(simd, mask, &cover, most_rise, limits.step as f32));
}

/// All that it calls is inlined, so that the loops take the widest vectors.
#[simd]
fn apply<S: Simd>(_: S, mask: Mask<'_>, cover: &Cover, most_rise: f64, most_step: f32) {
    let (window, mut mask) = (mask.window, mask);
    match cover.plane {
        Some(plane) => mask.block_slopes(&cover.spans, plane, most_rise),
        None => mask.spread(&cover.spans, f32::INFINITY, |first, faults| {
            (first..).zip(faults).for_each(|(at, fault)| *fault = f64::from(window.squared_rise(at)) > most_rise);
        }),
    }
    for pairs in &cover.pairs {
        let stride = window.stride(pairs.apart);
        mask.spread(
            &pairs.spans,
            f32::INFINITY,
            #[inline(always)]
            |first, faults| {
                let [before, from, to, after] = window.in_line(first, stride, faults.len());
                for (at, fault) in faults.iter_mut().enumerate() {
                    *fault = ground::step([before[at], from[at], to[at], after[at]]) > most_step;
                }
            },
        );
    }
    mask.spread(&cover.spans, f32::NAN, |first, faults| {
        faults.iter_mut().zip(&window.heights[first..]).for_each(|(fault, height)| *fault = height.is_nan());
    });
}

struct Mask<'a> {
    window: &'a Window,
    costs: &'a mut [f32],
    rows: isize,
    cols: usize,
}

impl Mask<'_> {
    /// Gives `cost` to each pose whose `spans` hold a fault. `find` marks the faults of a row, from a window index on.
    #[inline(always)]
    fn spread(&mut self, spans: &[Span], cost: f32, find: impl Fn(usize, &mut [bool])) {
        let (Some(top), Some(bottom)) = (spans.first(), spans.last()) else { return };
        let reach = spans.iter().map(|span| span.last.max(-span.first)).max().unwrap_or(0);
        let mut faults = vec![false; self.cols + 2 * reach as usize];
        // With a running count, a span of any length takes one comparison.
        let mut counts = vec![0u32; faults.len() + 1];
        for row in top.row..self.rows + bottom.row {
            find(self.window.index(row, -reach), &mut faults);
            if !faults.iter().fold(false, |any, fault| any | fault) {
                continue;
            }
            let mut count = 0;
            for (so_far, &fault) in counts[1..].iter_mut().zip(&faults) {
                count += u32::from(fault);
                *so_far = count;
            }
            for span in spans.iter().filter(|span| (0..self.rows).contains(&(row - span.row))) {
                let ends =
                    counts[(reach + span.first) as usize..].iter().zip(&counts[(reach + span.last + 1) as usize..]);
                let costs = &mut self.costs[(row - span.row) as usize * self.cols..][..self.cols];
                costs
                    .iter_mut()
                    .zip(ends)
                    .for_each(|(own, (before, after))| *own = if before == after { *own } else { cost });
            }
        }
    }

    #[inline(always)]
    fn block_slopes(&mut self, spans: &[Span], plane: Plane, most_rise: f64) {
        let window = self.window;
        // Running sums along each row, of height and of height times column, before each cell.
        let (mut sums, mut moments) = (vec![0.0; window.heights.len()], vec![0.0; window.heights.len()]);
        for first in (0..window.heights.len()).step_by(window.width) {
            let (mut sum, mut moment) = (0.0, 0.0);
            for (col, &height) in window.heights[first..][..window.width].iter().enumerate() {
                (sums[first + col], moments[first + col]) = (sum, moment);
                let height = if height.is_nan() { 0.0 } else { f64::from(height) };
                sum += height;
                moment += height * col as f64;
            }
        }
        let cols = self.cols;
        let mut totals = [(); 3].map(|()| vec![0.0; cols]);
        let first_col = window.index(0, 0) % window.width;
        for (row, costs) in self.costs.chunks_mut(cols).enumerate() {
            totals.iter_mut().for_each(|total| total.fill(0.0));
            let [plain, by_row, by_col] = totals.each_mut().map(|total| &mut total[..cols]);
            for span in spans {
                let ends = [span.first, span.last + 1].map(|col| window.index(row as isize + span.row, col));
                let (sums, moments) = (ends.map(|end| &sums[end..][..cols]), ends.map(|end| &moments[end..][..cols]));
                for col in 0..cols {
                    let sum = sums[1][col] - sums[0][col];
                    plain[col] += sum;
                    by_row[col] += sum * span.row as f64;
                    by_col[col] += moments[1][col] - moments[0][col];
                }
            }
            for (col, cost) in costs.iter_mut().enumerate() {
                if plane.squared_rise(by_row[col], by_col[col] - plain[col] * (first_col + col) as f64) > most_rise {
                    *cost = f32::INFINITY;
                }
            }
        }
    }
}
