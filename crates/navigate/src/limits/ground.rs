//! Steps and rises on a piece of a map.

use groundsense_data::{Grid, Tile};

/// Metres. No ground is so high or low, and in a row's running sums such a value would drown all the others.
const HIGHEST: f32 = 1e6;

/// A tile's heights with a margin all round, NaN where unknown or off the map, so that no look-up needs a test.
pub struct Window {
    pub heights: Vec<f32>,
    pub width: usize,
    margin: usize,
}

/// What of the rise from `from` to `to` neither neighbouring rise explains. Unknown ground explains nothing.
#[inline]
pub fn step([before, from, to, after]: [f32; 4]) -> f32 {
    let (rise, sides) = (to - from, [from - before, after - to]);
    let most = |a: f32, b: f32| if b > a { b } else { a };
    let up = rise - most(most(0.0, sides[0]), sides[1]);
    let down = -rise - most(most(0.0, -sides[0]), -sides[1]);
    most(most(0.0, up), down)
}

impl Window {
    pub fn around(map: &Grid, tile: &Tile, margin: usize) -> Self {
        let (rows, cols) = (map.place.rows, map.place.cols);
        let width = tile.cols.len() + 2 * margin;
        let mut heights = vec![f32::NAN; width * (tile.rows.len() + 2 * margin)];
        let within = tile.cols.start.saturating_sub(margin).min(cols)..(tile.cols.end + margin).min(cols);
        for row in tile.rows.start.saturating_sub(margin)..(tile.rows.end + margin).min(rows) {
            let first = (row + margin - tile.rows.start) * width + margin.saturating_sub(tile.cols.start);
            for (own, &height) in heights[first..].iter_mut().zip(&map.values[row * cols..][within.clone()]) {
                *own = if height.abs() < HIGHEST { height } else { f32::NAN };
            }
        }
        Self { heights, width, margin }
    }

    /// `row` and `col` count from the tile's first cell.
    pub fn index(&self, row: isize, col: isize) -> usize {
        self.margin.wrapping_add_signed(row) * self.width + self.margin.wrapping_add_signed(col)
    }

    pub fn stride(&self, (rows, cols): (isize, isize)) -> usize {
        rows as usize * self.width + cols as usize
    }

    /// What [`step`] takes for so many cells from `first` on, and for those `stride` after them.
    #[inline(always)]
    pub fn in_line(&self, first: usize, stride: usize, len: usize) -> [&[f32]; 4] {
        let line = |start: usize| &self.heights[start..][..len];
        [line(first - stride), line(first), line(first + stride), line(first + 2 * stride)]
    }

    /// The square of the steepest rise from a cell over the width of one.
    pub fn squared_rise(&self, at: usize) -> f32 {
        let rise = |to: usize| (self.heights[to] - self.heights[at]).abs();
        [1, self.width].map(|stride| rise(at - stride).max(rise(at + stride)).max(0.0).powi(2)).iter().sum()
    }
}
