//! Points gathered into the columns of some of a map's rows.

use std::ops::Range;

use groundsense_data::{Georeference, Grid, Point};
use rayon::prelude::*;

use super::column::{Column, Gaps};
use super::overhangs::Surfaces;
use super::surface::Surface;

/// A tile's side in cells. Only tiles that points fall in take memory.
const TILE: usize = 32;
/// Rows above and below a band that its cells are judged by.
const MARGIN: usize = 64;
const NOWHERE: u32 = u32::MAX;

type Tile = Option<Box<[Column]>>;

#[derive(Clone, Copy)]
struct Sample {
    /// The tile, then the cell in it.
    place: u32,
    height: f32,
    colour: [u8; 3],
    shard: u8,
}

/// What was not taken for ground.
#[derive(Clone, Copy, Debug, Default)]
pub struct Removed {
    /// Points that too few others agree with.
    pub strays: u64,
    /// Points outside the map.
    pub remote: u64,
    /// Cells with something above the clearance.
    pub overhung: u64,
}

/// Some rows of a map that is being built.
pub struct Band {
    place: Georeference,
    own: Range<usize>,
    /// With the margins.
    held: Range<usize>,
    gaps: Gaps,
    /// Tiles are dealt out in turn, so that each thread fills its own in the points' order.
    shards: Vec<Vec<Tile>>,
    samples: Vec<Sample>,
    remote: u64,
}

impl Band {
    /// The cells of a band that takes 1 GB at most.
    pub const CELLS: usize = 12_000_000;

    /// Cuts a map into bands of about `cells` each.
    pub fn split(place: Georeference, clearance: f64, cells: usize) -> impl ExactSizeIterator<Item = Self> {
        let fitting = (cells / place.cols).saturating_sub(2 * MARGIN).max(MARGIN) / MARGIN * MARGIN;
        let rows = if place.cells() <= cells { place.rows } else { fitting };
        (0..place.rows).step_by(rows).map(move |first| {
            let own = first..place.rows.min(first + rows);
            let held = first.saturating_sub(MARGIN)..place.rows.min(own.end + MARGIN);
            let (tiles, shards) =
                (held.len().div_ceil(TILE) * place.cols.div_ceil(TILE), rayon::current_num_threads().min(32));
            let shards = vec![vec![None; tiles.div_ceil(shards)]; shards];
            Self { place, own, held, gaps: Gaps::new(place.cell, clearance), shards, samples: Vec::new(), remote: 0 }
        })
    }

    /// The map's rows whose points it needs.
    pub fn rows(&self) -> Range<usize> {
        self.held.clone()
    }

    /// The tile of a held row and a column, and the cell in it.
    #[inline]
    fn locate(&self, row: usize, col: usize) -> (u32, u32) {
        ((row / TILE * self.place.cols.div_ceil(TILE) + col / TILE) as u32, (row % TILE * TILE + col % TILE) as u32)
    }

    fn tile(&self, tile: u32) -> Option<&[Column]> {
        let shards = self.shards.len() as u32;
        self.shards[(tile % shards) as usize][(tile / shards) as usize].as_deref()
    }

    /// Adds those of `points` that fall in it.
    pub fn add(&mut self, points: &[Point]) {
        const AREA: u32 = (TILE * TILE) as u32;
        const REMOTE: u8 = u8::MAX;
        let (mut samples, shards, gaps) = (std::mem::take(&mut self.samples), self.shards.len() as u32, self.gaps);
        let sample = |point: &Point| {
            let ([x, y, z], skipped) =
                (point.position, Sample { place: NOWHERE, height: 0.0, colour: [0; 3], shard: REMOTE });
            let Some((row, col)) = self.place.cell_at([x, y]).filter(|_| z.abs() < 1e8) else { return skipped };
            if !self.held.contains(&row) {
                return Sample { shard: REMOTE - 1, ..skipped };
            }
            let (tile, cell) = self.locate(row - self.held.start, col);
            let colour = point.colour.map_or([0; 3], |colour| if colour == [0; 3] { [1; 3] } else { colour });
            Sample { place: tile / shards * AREA + cell, height: z as f32, colour, shard: (tile % shards) as u8 }
        };
        points.par_iter().with_min_len(4096).map(sample).collect_into_vec(&mut samples);
        self.remote += samples.iter().filter(|sample| sample.shard == REMOTE).count() as u64;
        self.shards.par_iter_mut().enumerate().for_each(|(shard, tiles)| {
            for sample in samples.iter().filter(|sample| usize::from(sample.shard) == shard) {
                let empty = || vec![Column::default(); TILE * TILE].into();
                let tile = tiles[(sample.place / AREA) as usize].get_or_insert_with(empty);
                tile[(sample.place % AREA) as usize].add(sample.height, sample.colour, gaps);
            }
        });
        self.samples = samples;
    }

    /// Fills a held row's surfaces, and returns how many points were strays.
    fn resolve(&self, row: usize, surfaces: &mut [Surface]) -> u64 {
        let column = |row: usize, col: usize| {
            let (tile, cell) = self.locate(row, col);
            Some(&self.tile(tile)?[cell as usize]).filter(|column| !column.layers().is_empty())
        };
        let (mut around, mut strays) = (Vec::with_capacity(9), 0);
        for (col, surface) in surfaces.iter_mut().enumerate() {
            let Some(own) = column(row, col) else { continue };
            around.clear();
            for row in row.saturating_sub(1)..self.held.len().min(row + 2) {
                around.extend((col.saturating_sub(1)..self.place.cols.min(col + 2)).filter_map(|col| column(row, col)));
            }
            let found = Surface::of(own, &around, self.gaps);
            (*surface, strays) = (found.0, strays + found.1);
        }
        strays
    }

    /// Appends its rows to `grid`, and adds to what was `removed`.
    pub fn finish(mut self, grid: &mut Grid, removed: &mut Removed) {
        let (cols, own) = (self.place.cols, self.own.start - self.held.start..self.own.end - self.held.start);
        let mut cells = vec![Surface::UNKNOWN; self.held.len() * cols];
        let strays: Vec<_> = cells.par_chunks_mut(cols).enumerate().map(|(row, out)| self.resolve(row, out)).collect();
        self.shards.clear();
        let mut surfaces = Surfaces { cells, cols, cell: self.place.cell, gaps: self.gaps };
        let (cleared, range) = (surfaces.clear_false_ground(), own.start * cols..own.end * cols);
        let cells = &surfaces.cells[range.clone()];
        removed.strays += strays[own].iter().sum::<u64>();
        removed.remote = removed.remote.max(self.remote);
        removed.overhung += cleared.iter().filter(|at| range.contains(at)).count() as u64;
        removed.overhung += cells.iter().filter(|cell| !cell.ceiling.is_nan()).count() as u64;
        grid.values.extend(cells.iter().map(|cell| cell.top));
        if let Some(colours) = &mut grid.colours {
            colours.extend(cells.iter().map(|cell| cell.colour));
        }
    }
}
