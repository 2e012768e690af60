//! Cells whose lowest points are not the ground, which only the cells around them can show.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::column::Gaps;
use super::surface::Surface;

/// How many cells away the ground is looked for.
const NEAR: isize = 3;
/// How far an overhang is followed over unseen ground, in metres and at most in cells.
const FOLLOWED: (f64, usize) = (3.0, 56);
/// Ground that drops away on both sides is no steeper than this.
const RIDGE_SLOPE: f32 = 0.25;
const TILE: usize = 64;
const LINES: [[isize; 2]; 4] = [[0, 1], [1, 0], [1, 1], [1, -1]];

pub struct Surfaces {
    pub cells: Vec<Surface>,
    pub cols: usize,
    pub cell: f64,
    pub gaps: Gaps,
}

impl Surfaces {
    fn beside(&self, at: usize, [down, right]: [isize; 2], steps: isize) -> Option<usize> {
        let col = (at % self.cols).checked_add_signed(right * steps).filter(|&col| col < self.cols)?;
        Some((at / self.cols).checked_add_signed(down * steps)? * self.cols + col).filter(|&at| at < self.cells.len())
    }

    fn neighbours(&self, at: usize) -> impl Iterator<Item = usize> {
        LINES.iter().flat_map(move |&line| [-1, 1].map(|steps| self.beside(at, line, steps))).flatten()
    }

    /// The lowest and highest confirmed heights, where those are the rule.
    fn confirmed_range<'a>(cells: impl Iterator<Item = &'a Surface>) -> Option<[f32; 2]> {
        let (mut range, mut majority) = ([f32::NAN; 2], 0_i64);
        for cell in cells.filter(|cell| !cell.base.is_nan()) {
            majority += if cell.is_confirmed { 1 } else { -1 };
            if cell.is_confirmed {
                range = [range[0].min(cell.base), range[1].max(cell.top)];
            }
        }
        (majority > 0).then_some(range)
    }

    /// Lone points that lie far above or below all the ground of their tile.
    fn lone(&self) -> Vec<usize> {
        let whole = Self::confirmed_range(self.cells.iter());
        let of_strip = |(strip, cells): (usize, &[Surface])| {
            let mut found = Vec::new();
            for left in (0..self.cols).step_by(TILE) {
                let row = |start: usize| start + left..start + self.cols.min(left + TILE);
                let tile = || (0..cells.len()).step_by(self.cols).flat_map(row);
                let Some([low, high]) = Self::confirmed_range(tile().map(|at| &cells[at])).or(whole) else { continue };
                let is_far = |own: &Surface| (low - own.base).max(own.base - high) > self.gaps.clearance;
                found.extend(tile().filter(|&at| is_far(&cells[at])).map(|at| at + strip * TILE * self.cols));
            }
            found
        };
        self.cells.par_chunks(TILE * self.cols).enumerate().flat_map_iter(of_strip).collect()
    }

    /// Whether a cell hangs above the ground on two opposite sides, with nothing reaching down, as a branch does.
    fn is_floating(&self, at: usize) -> bool {
        let base = self.cells[at].base;
        let drops = |line, sign: isize| {
            (1..=NEAR).any(|steps| {
                let least = self.gaps.clearance + RIDGE_SLOPE * self.cell as f32 * steps as f32;
                self.beside(at, line, sign * steps).is_some_and(|other| base - self.cells[other].top > least)
            })
        };
        !base.is_nan() && LINES.iter().any(|&line| drops(line, 1) && drops(line, -1))
    }

    /// Cells that continue an overhang where the ground below it was not seen.
    fn continued(&self) -> Vec<usize> {
        // A cliff has two layers too, but only along a line.
        let is_covered = |&at: &usize| !self.cells[at].ceiling.is_nan();
        let is_inside = |at: &usize| is_covered(at) && self.neighbours(*at).filter(is_covered).count() >= 5;
        let continues = |at: usize, floor: f32, ceiling: f32| {
            let base = self.cells[at].base;
            base - floor > self.gaps.clearance && (base - ceiling).abs() < self.gaps.upright
        };
        let steps = ((FOLLOWED.0 / self.cell) as usize).min(FOLLOWED.1);
        let seeds: Vec<usize> = (0..self.cells.len()).into_par_iter().filter(is_inside).collect();
        let (mut waiting, mut is_found, mut found) = (VecDeque::new(), vec![false; self.cells.len()], Vec::new());
        let mut seeds = seeds.into_iter().map(|at| (at, self.cells[at].top, self.cells[at].ceiling, steps));
        while let Some((at, floor, ceiling, steps)) = seeds.next().or_else(|| waiting.pop_front()) {
            for next in self.neighbours(at).filter(|&next| continues(next, floor, ceiling)) {
                if !std::mem::replace(&mut is_found[next], true) {
                    found.push(next);
                    waiting.extend((steps > 1).then(|| (next, floor, self.cells[next].base, steps - 1)));
                }
            }
        }
        found
    }

    /// Makes such cells unknown, and returns them.
    pub fn clear_false_ground(&mut self) -> Vec<usize> {
        let lone = self.lone();
        lone.iter().for_each(|&at| self.cells[at] = Surface::UNKNOWN);
        let floating = (0..self.cells.len()).into_par_iter().filter(|&at| self.is_floating(at)).collect();
        let mut all = [lone, floating, self.continued()].concat();
        all.sort_unstable();
        all.dedup();
        all.iter().for_each(|&at| self.cells[at] = Surface::UNKNOWN);
        all
    }
}
