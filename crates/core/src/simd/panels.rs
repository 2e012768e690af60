//! Inner products of query rows with stored rows: distances, kernel rows and dense layers.
//!
//! Stored rows lie in panels of 16, as `[panel][dimension][row]`, so that each lane sums one
//! inner product from the first dimension to the last, whatever the blocking.

use core::ops::Range;

use fearless_simd::dispatch;
use fearless_simd_macros::simd;

use super::step::{STEP, at_least, at_most, get, methods::*, put, same};
use super::{LANES, dot, elementwise::exp, level, padded, steps, vectors, vectors_mut};
use crate::model::{ModelError, Reader};

/// Puts `row` at place `index` of `panels`.
pub fn pack_row(panels: &mut [f32], index: usize, row: impl ExactSizeIterator<Item = f32>) {
    let panel = &mut vectors_mut(panels)[index / LANES * row.len()..];
    for (lanes, value) in panel.iter_mut().zip(row) {
        lanes[index % LANES] = value;
    }
}

/// `out[query][row]` = the inner product of each query with each row of `panels`.
pub fn panel_dots(queries: &[f32], dims: usize, panels: &[f32], out: &mut [f32]) {
    #[simd]
    fn run<S: Simd>(simd: S, queries: &[f32], dims: usize, panels: &[f32], out: &mut [f32]) {
        // The sums of one block must stay in registers.
        if STEP == 1 {
            one_by_one(queries, dims, vectors(panels), vectors_mut(out));
        } else if size_of::<S::f32s>() / 4 >= LANES {
            blocked::<S, 8, 2>(simd, queries, dims, vectors(panels), vectors_mut(out));
        } else if size_of::<S::f32s>() / 4 >= LANES / 2 {
            blocked::<S, 4, 1>(simd, queries, dims, vectors(panels), vectors_mut(out));
        } else {
            blocked::<S, 2, 1>(simd, queries, dims, vectors(panels), vectors_mut(out));
        }
    }
    dispatch!(level(), simd => run(simd, queries, dims, panels, out));
}

/// Without vectors. The sums are spelled out, since a build for size unrolls no loop.
#[inline(always)]
fn one_by_one(queries: &[f32], dims: usize, panels: &[[f32; LANES]], out: &mut [[f32; LANES]]) {
    let pairs = queries.chunks_exact(dims).flat_map(|query| panels.chunks_exact(dims).map(move |panel| (query, panel)));
    for ((query, panel), out) in pairs.zip(out) {
        let mut sums = [0.0; LANES];
        for (value, lanes) in query.iter().zip(panel) {
            macro_rules! add {
                ($($lane:literal)*) => { $(sums[$lane] += value * lanes[$lane];)* };
            }
            add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
        *out = sums;
    }
}

#[inline(always)]
fn blocked<S: Simd, const QUERIES: usize, const PANELS: usize>(
    simd: S,
    queries: &[f32],
    dims: usize,
    panels: &[[f32; LANES]],
    out: &mut [[f32; LANES]],
) {
    let (count, width) = (queries.len() / dims, panels.len() / dims);
    let whole = count - count % QUERIES;
    sweep::<S, QUERIES, PANELS>(simd, &queries[..whole * dims], dims, panels, out);
    sweep::<S, 1, QUERIES>(simd, &queries[whole * dims..], dims, panels, &mut out[whole * width..]);
}

/// Panels are the outer loop, so that each is read from memory once for all queries.
#[inline(always)]
fn sweep<S: Simd, const QUERIES: usize, const PANELS: usize>(
    simd: S,
    queries: &[f32],
    dims: usize,
    panels: &[[f32; LANES]],
    out: &mut [[f32; LANES]],
) {
    let width = panels.len() / dims;
    let mut panel = 0;
    while panel < width {
        let wide = panel + PANELS <= width;
        for (group, queries) in queries.chunks_exact(QUERIES * dims).enumerate() {
            let (panels, out) = (&panels[panel * dims..], &mut out[group * QUERIES * width + panel..]);
            if wide {
                block::<S, QUERIES, PANELS>(simd, queries, dims, panels, out, width);
            } else {
                block::<S, QUERIES, 1>(simd, queries, dims, panels, out, width);
            }
        }
        panel += if wide { PANELS } else { 1 };
    }
}

#[inline(always)]
fn block<S: Simd, const QUERIES: usize, const PANELS: usize>(
    simd: S,
    queries: &[f32],
    dims: usize,
    panels: &[[f32; LANES]],
    out: &mut [[f32; LANES]],
    width: usize,
) {
    let mut query_rows = [&queries[..dims]; QUERIES];
    let mut panel_rows = [&panels[..dims]; PANELS];
    for q in 0..QUERIES {
        query_rows[q] = &queries[q * dims..][..dims];
    }
    for p in 0..PANELS {
        panel_rows[p] = &panels[p * dims..][..dims];
    }
    let mut sums = [[same(simd, 0.0); PANELS]; QUERIES];
    for dim in 0..dims {
        for q in 0..QUERIES {
            let value = same(simd, query_rows[q][dim]);
            for p in 0..PANELS {
                sums[q][p] = get(simd, &panel_rows[p][dim]).mul_add(value, sums[q][p]);
            }
        }
    }
    for q in 0..QUERIES {
        for p in 0..PANELS {
            put(sums[q][p], &mut out[q * width + p]);
        }
    }
}

/// Stored rows with their squared lengths, ready for distances. Unused places are [`Points::ABSENT`].
#[derive(Clone, Copy)]
pub struct Points<'a> {
    /// Values in a row.
    pub dims: usize,
    /// The rows, as [`pack_row`] lays them out.
    pub panels: &'a [f32],
    /// The squared length of each row; a whole number of vectors.
    pub norms: &'a [f32],
}

impl<'a> Points<'a> {
    /// The squared length that puts an unused place out of every query's reach.
    pub const ABSENT: f32 = 1e30;

    /// Checks and reads stored rows of `dims` values.
    pub fn read(reader: &mut Reader<'a>, dims: usize) -> Result<Self, ModelError> {
        let norms = reader.array::<f32>()?;
        ModelError::check(!norms.is_empty() && norms.len() == padded(norms.len()), "stored points")?;
        Ok(Self { dims, norms, panels: reader.matrix(norms.len(), dims)? })
    }

    /// The number of places, unused ones included.
    pub fn places(&self) -> usize {
        self.norms.len()
    }

    /// The values of the row at `index`.
    pub fn row(&self, index: usize) -> impl ExactSizeIterator<Item = f32> + 'a {
        vectors(self.panels)[index / LANES * self.dims..][..self.dims].iter().map(move |lanes| lanes[index % LANES])
    }

    /// The places in `range`, whose ends are whole numbers of vectors.
    pub fn part(&self, range: Range<usize>) -> Self {
        let panels = &self.panels[range.start * self.dims..range.end * self.dims];
        Self { dims: self.dims, panels, norms: &self.norms[range] }
    }

    /// `out[query][place]` = the squared distance.
    pub fn distances(&self, queries: &[f32], out: &mut [f32]) {
        self.measure(queries, None, out);
    }

    /// `out[query][place]` = exp(-`gamma` * squared distance).
    ///
    /// A `gamma` of zero gives 1 - squared distance / 2. To an SVM, whose weights sum to zero, that is the
    /// linear kernel, and it keeps the ones on the diagonal that the solver counts on.
    pub fn gaussians(&self, queries: &[f32], gamma: f32, out: &mut [f32]) {
        self.measure(queries, Some(gamma), out);
    }

    fn measure(&self, queries: &[f32], gamma: Option<f32>, out: &mut [f32]) {
        #[simd]
        fn finish<S: Simd>(simd: S, query_norm: f32, norms: &[f32], gamma: Option<f32>, dots: &mut [f32]) {
            for (dots, norms) in dots.as_chunks_mut::<STEP>().0.iter_mut().zip(steps(norms)) {
                let distance = at_least(get(simd, dots).mul_add(-2.0, get(simd, norms) + query_norm), same(simd, 0.0));
                match gamma {
                    Some(0.0) => put(at_most(distance, same(simd, 1e9)).mul_add(-0.5, 1.0), dots),
                    Some(gamma) => put(exp(simd, distance * -gamma), dots),
                    None => put(distance, dots),
                }
            }
        }
        panel_dots(queries, self.dims, self.panels, out);
        for (query, dots) in queries.chunks_exact(self.dims).zip(out.chunks_exact_mut(self.places())) {
            let query_norm = dot(query, query);
            dispatch!(level(), simd => finish(simd, query_norm, self.norms, gamma, dots));
        }
    }
}
