//! Values on a north-up raster of square cells.

use std::ops::Range;

/// Where a raster lies. Coordinates are metres east and north.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Georeference {
    /// From north to south.
    pub rows: usize,
    /// From west to east.
    pub cols: usize,
    /// A cell's side.
    pub cell: f64,
    /// The outer edge of the first column.
    pub west: f64,
    /// The outer edge of the first row.
    pub north: f64,
    /// The code of its projection, where the file gave one.
    pub epsg: Option<u32>,
}

impl Georeference {
    /// The most cells of a raster.
    pub const MOST_CELLS: usize = 1 << 28;

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.rows * self.cols
    }

    /// The middle of a cell.
    pub fn centre(&self, row: usize, col: usize) -> [f64; 2] {
        [self.west + (col as f64 + 0.5) * self.cell, self.north - (row as f64 + 0.5) * self.cell]
    }

    /// The row and column of a point, whole at the middles of cells.
    pub fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [(self.north - y) / self.cell - 0.5, (x - self.west) / self.cell - 0.5]
    }

    /// The row and column of the cell that holds a point.
    pub fn cell_at(&self, point: [f64; 2]) -> Option<(usize, usize)> {
        let [row, col] = self.place(point).map(|place| place + 0.5);
        let holds = (0.0..self.rows as f64).contains(&row) && (0.0..self.cols as f64).contains(&col);
        holds.then_some((row as usize, col as usize))
    }
}

/// A rectangle of a raster's cells.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tile {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

/// Heights in metres, or costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    #[allow(missing_docs)]
    pub place: Georeference,
    /// Row by row. NaN is unknown, and an infinite cost is impassable.
    pub values: Vec<f32>,
    /// Each cell's sRGB colour.
    pub colours: Option<Vec<[u8; 3]>>,
}

/// The ground that a robot covers, in metres, about the point that its poses give.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Footprint {
    pub length: f64,
    pub width: f64,
}
