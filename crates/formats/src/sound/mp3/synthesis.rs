//! From spectral lines to samples. Both transforms are plain matrix products over all 32 subbands at once, which
//! on vectors beats their fast forms.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use fearless_simd::{f32x16, prelude::*};

use super::granule::{Granule, SHORT};
use super::tables::{ALIAS, WINDOW};
use super::{LINES, SLOTS, SUBBANDS};

/// A value for each subband.
type Row = [f32; SUBBANDS];
/// The earlier slots that the window reaches.
const PAST: usize = 15;

#[repr(C, align(64))]
struct Matrices {
    /// From the subbands to the values 0 to 15 and 33 to 48 of the standard's vector V, which give the others.
    cosines: [Row; SUBBANDS],
    window: [Row; PAST + 1],
    /// The inverse MDCT with each shape of window: the weight of each line in each of the 36 slots.
    blocks: [[[f32; SLOTS]; 2 * SLOTS]; 4],
    /// The cosine and sine of each butterfly.
    butterflies: [[f32; 2]; 8],
}

fn block_weight(shape: usize, slot: usize, line: usize) -> f64 {
    let sine = |at: usize, len: f64| (PI / len * (at as f64 + 0.5)).sin();
    let cosine = |at: usize, line: usize, len: usize| {
        (PI * ((2 * at + 1 + len / 2) * (2 * line + 1)) as f64 / (2 * len) as f64).cos()
    };
    let start = |at: usize| match at {
        ..18 => sine(at, 36.0),
        18..24 => 1.0,
        24..30 => sine(at - 18, 12.0),
        _ => 0.0,
    };
    if shape == SHORT {
        let within = slot.checked_sub(6 + 6 * (line % 3)).filter(|&at| at < 12);
        return within.map_or(0.0, |at| sine(at, 12.0) * cosine(at, line / 3, 12));
    }
    cosine(slot, line, 36) * [sine(slot, 36.0), start(slot), 0.0, start(35 - slot)][shape]
}

static MATRICES: LazyLock<Matrices> = LazyLock::new(|| {
    let cosine = |subband: usize, at: usize| (PI / 64.0 * ((16 + at + at / 16 * 17) * (2 * subband + 1)) as f64).cos();
    let weight = |at: usize| match at {
        ..=256 => WINDOW[at],
        _ => WINDOW[512 - at] * if at.is_multiple_of(64) { 1 } else { -1 },
    };
    Matrices {
        cosines: from_fn(|subband| from_fn(|at| cosine(subband, at) as f32)),
        window: from_fn(|row| from_fn(|at| weight(row * SUBBANDS + at) as f32 / 65_536.0)),
        blocks: from_fn(|shape| from_fn(|slot| from_fn(|line| block_weight(shape, slot, line) as f32))),
        butterflies: ALIAS.map(|slope| [1.0, slope].map(|side| side / slope.hypot(1.0))),
    }
});

#[inline(always)]
fn halves<S: Simd>(simd: S, row: &[f32]) -> [f32x16<S>; 2] {
    [f32x16::from_slice(simd, &row[..16]), f32x16::from_slice(simd, &row[16..32])]
}

#[inline(always)]
fn store<S: Simd>([low, high]: [f32x16<S>; 2], row: &mut Row) {
    low.store_slice(&mut row[..16]);
    high.store_slice(&mut row[16..]);
}

/// Writes `left` times `right`.
#[inline(always)]
fn multiply<S: Simd, const INNER: usize>(simd: S, left: &[[f32; INNER]], right: &[Row; INNER], out: &mut [Row]) {
    // The sums must stay in registers.
    match S::f32s::LEN {
        16.. => multiply_by::<S, INNER, 6>(simd, left, right, out),
        8.. => multiply_by::<S, INNER, 2>(simd, left, right, out),
        _ => multiply_by::<S, INNER, 1>(simd, left, right, out),
    }
}

#[inline(always)]
fn multiply_by<S: Simd, const INNER: usize, const ROWS: usize>(
    simd: S,
    left: &[[f32; INNER]],
    right: &[Row; INNER],
    out: &mut [Row],
) {
    for (left, out) in left.as_chunks::<ROWS>().0.iter().zip(out.as_chunks_mut::<ROWS>().0) {
        let mut sums = [[f32x16::splat(simd, 0.0); 2]; ROWS];
        for (inner, right) in right.iter().enumerate() {
            let [low, high] = halves(simd, right);
            for (sums, left) in sums.iter_mut().zip(left) {
                *sums = [low.mul_add(left[inner], sums[0]), high.mul_add(left[inner], sums[1])];
            }
        }
        for (sums, out) in sums.into_iter().zip(out) {
            store(sums, out);
        }
    }
}

/// What one channel carries from granule to granule, and room to work in.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Synthesis {
    overlap: [Row; SLOTS],
    vectors: [[f32; 2 * SUBBANDS]; PAST + SLOTS],
    rows: [Row; SLOTS],
    blocks: [Row; 2 * SLOTS],
}

impl Synthesis {
    pub const SILENT: Self =
        Self { overlap: [[0.0; _]; _], vectors: [[0.0; _]; _], rows: [[0.0; _]; _], blocks: [[0.0; _]; _] };

    /// The samples of `lines`.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, granule: &Granule, lines: &[f32; LINES]) -> &[f32] {
        let (Self { overlap, vectors, rows, blocks }, matrices) = (self, &*MATRICES);
        for (to, &place) in rows.as_flattened_mut().iter_mut().zip(granule.layout.places.as_flattened()) {
            *to = lines[usize::from(place)];
        }
        let (long, (lower, upper)) = (granule.layout.long_subbands, rows.split_at_mut(SLOTS / 2));
        for ((above, below), [cosine, sine]) in lower.iter_mut().zip(upper.iter_mut().rev()).zip(matrices.butterflies) {
            for (above, below) in above[1..long.max(1)].iter_mut().zip(below) {
                (*below, *above) = (*below * cosine - *above * sine, *above * cosine + *below * sine);
            }
        }
        multiply(simd, &matrices.blocks[granule.shape], rows, blocks);
        for subband in 0..if granule.shape == SHORT { long } else { 0 } {
            for (slot, weights) in blocks.iter_mut().zip(&matrices.blocks[0]) {
                slot[subband] = weights.iter().zip(&*rows).map(|(weight, row)| weight * row[subband]).sum();
            }
        }
        // The odd subbands lie upside down, which turning over every other sample undoes.
        let signs: [Row; 2] = const { [[1.0; _], *[[1.0, -1.0]; SUBBANDS / 2].as_flattened().first_chunk().unwrap()] };
        for slot in 0..SLOTS {
            for at in 0..SUBBANDS {
                rows[slot][at] = (blocks[slot][at] + overlap[slot][at]) * signs[slot % 2][at];
            }
        }
        overlap.copy_from_slice(&blocks[SLOTS..]);

        multiply(simd, rows, &matrices.cosines, blocks);
        vectors.copy_within(SLOTS.., 0);
        for (vector, known) in vectors[PAST..].iter_mut().zip(&*blocks) {
            let [low, high] = halves(simd, known);
            for (start, values) in [(0, low), (17, -low.reverse()), (33, high), (48, high.reverse())] {
                values.store_slice(&mut vector[start..][..16]);
            }
        }
        for (samples, vectors) in rows.iter_mut().zip(vectors.windows(PAST + 1)) {
            let mut sums = [f32x16::splat(simd, 0.0); 2];
            for (age, weights) in matrices.window.iter().enumerate() {
                let (values, weights) =
                    (halves(simd, &vectors[PAST - age][age % 2 * SUBBANDS..]), halves(simd, weights));
                sums = [values[0].mul_add(weights[0], sums[0]), values[1].mul_add(weights[1], sums[1])];
            }
            store(sums, samples);
        }
        rows.as_flattened()
    }
}
