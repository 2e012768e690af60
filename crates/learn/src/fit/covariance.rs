//! The covariance of rows about their classes' means, from sums that folds can share.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use groundsense_core::Scratch;
use groundsense_core::simd::{LANES, level, padded, panel_dots, transpose, vectors, vectors_mut};
use groundsense_data::checkpoint;
use nalgebra::{Cholesky, DMatrix, Dyn};

use crate::Examples;

/// Keeps a class whose rows are all equal from having no width.
pub const LEAST_VARIANCE: f64 = 1e-6;
/// Each variance grows by this share, which is more than rounding takes from a matrix that is just singular.
const ROUNDING: f64 = 2e-5;
/// Rows that are added at once.
const BLOCK: usize = 256;
/// Features whose products with all later ones are taken at once.
const STRIP: usize = 2 * LANES;

/// Sums over some rows, each less a given centre of its class.
pub struct Scatter {
    counts: Vec<usize>,
    /// `[class][feature]`
    sums: Vec<f64>,
    /// `[feature][feature]`, in rows of whole vectors; only from the diagonal on.
    products: Vec<f32>,
}

impl Scatter {
    /// Of the rows for whose index `include` holds. `centres` has a row for each class.
    pub fn of(examples: &Examples, centres: &[f64], include: impl Fn(usize) -> bool) -> Self {
        let (dims, width) = (examples.dims, padded(examples.dims));
        let (mut counts, mut sums) = (vec![0; examples.classes], vec![0.0; centres.len()]);
        let pieces = [BLOCK * width, BLOCK * width, BLOCK * width, STRIP * width];
        let (mut products, mut memory) = (vec![0.0; dims * width], vec![0.0; Scratch::needed(&pieces)]);
        let mut scratch = Scratch::new(&mut memory);
        let [centred, turned, panels, strip] = pieces.map(|len| scratch.take::<f32>(len));
        for block in (0..examples.len()).filter(|&row| include(row)).collect::<Vec<_>>().chunks(BLOCK) {
            checkpoint();
            let (len, centred) = (block.len(), &mut centred[..block.len() * width]);
            for (place, (&row, centred)) in block.iter().zip(centred.chunks_exact_mut(width)).enumerate() {
                let class = examples.labels[row] as usize;
                counts[class] += 1;
                let own = examples.row(row).iter().zip(&centres[class * dims..]).zip(&mut sums[class * dims..]);
                for (to, ((&value, centre), sum)) in centred.iter_mut().zip(own) {
                    *to = (f64::from(value) - centre) as f32;
                    *sum += f64::from(*to);
                }
                let in_panels = vectors_mut(panels)[place..].iter_mut().step_by(len);
                in_panels.zip(vectors(centred)).for_each(|(to, from)| *to = *from);
            }
            transpose(centred, len, &mut turned[..dims * len]);
            for (features, first) in turned[..dims * len].chunks(STRIP * len).zip((0..).step_by(STRIP)) {
                let strip = &mut strip[..features.len() / len * (width - first)];
                panel_dots(features, len, &panels[first * len..width * len], strip);
                for (own, added) in products[first * width..].chunks_mut(width).zip(strip.chunks(width - first)) {
                    own[first..].iter_mut().zip(added).for_each(|(own, added)| *own += added);
                }
            }
        }
        Self { counts, sums, products }
    }
}

/// What several [`Scatter`]s of one set of centres say together.
pub struct Pooled {
    pub counts: Vec<usize>,
    /// A column for each class.
    pub means: DMatrix<f64>,
    /// About those means; only on and below the diagonal.
    pub covariance: DMatrix<f64>,
}

impl Pooled {
    pub fn of<'a>(parts: impl Iterator<Item = &'a Scatter>, centres: &[f64], dims: usize) -> Self {
        let (mut counts, mut shifts) = (vec![0; centres.len() / dims], vec![0.0; centres.len()]);
        let mut covariance = DMatrix::zeros(dims, dims);
        for part in parts {
            counts.iter_mut().zip(&part.counts).for_each(|(all, own)| *all += own);
            shifts.iter_mut().zip(&part.sums).for_each(|(all, own)| *all += own);
            let columns = covariance.as_mut_slice().chunks_mut(dims).zip(part.products.chunks(padded(dims)));
            for (at, (all, own)) in columns.enumerate() {
                all[at..].iter_mut().zip(&own[at..]).for_each(|(all, &own)| *all += f64::from(own));
            }
        }
        for (shift, &count) in shifts.chunks_mut(dims).zip(&counts) {
            shift.iter_mut().for_each(|sum| *sum /= count.max(1) as f64);
            for (at, column) in covariance.as_mut_slice().chunks_mut(dims).enumerate() {
                let own = count as f64 * shift[at];
                column[at..].iter_mut().zip(&shift[at..]).for_each(|(entry, other)| *entry -= own * other);
            }
        }
        covariance /= counts.iter().sum::<usize>().max(1) as f64;
        let means = DMatrix::from_iterator(dims, counts.len(), centres.iter().zip(shifts).map(|(a, b)| a + b));
        Self { counts, means, covariance }
    }
}

/// The factor of `covariance`, once it is moved toward a sphere by `shrinkage`.
pub fn shrunk_factor(mut covariance: DMatrix<f64>, shrinkage: f64) -> Cholesky<f64, Dyn> {
    let dims = covariance.nrows();
    let ridge = (shrinkage + 1e-9) * covariance.trace().max(0.0) / dims as f64 + LEAST_VARIANCE;
    covariance *= 1.0 - shrinkage;
    for at in 0..dims {
        covariance[(at, at)] = covariance[(at, at)] * (1.0 + ROUNDING) + ridge;
    }
    // nalgebra's own method could not be interrupted, and takes seconds for thousands of features.
    for at in 0..dims {
        checkpoint();
        let (done, rest) = covariance.as_mut_slice().split_at_mut(at * dims);
        dispatch!(level(), simd => next_column(simd, done, dims, &mut rest[at..dims], ridge));
    }
    Cholesky::pack_dirty(covariance)
}

/// One step of Cholesky's method. No pivot is truly below `ridge`.
#[simd]
fn next_column<S: Simd>(_: S, done: &[f64], dims: usize, column: &mut [f64], ridge: f64) {
    let (at, least) = (dims - column.len(), ridge.max(ROUNDING / 2.0 * column[0]));
    for earlier in done.chunks_exact(dims) {
        let factor = earlier[at];
        for (own, other) in column.iter_mut().zip(&earlier[at..]) {
            *own -= factor * other;
        }
    }
    column[0] = column[0].max(least);
    let scale = column[0].sqrt().recip();
    for own in column {
        *own *= scale;
    }
}
