//! The writing side of `groundsense_core::model::Reader`.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x16, prelude::*};
use groundsense_core::classify::Classifier;
use groundsense_core::model::Reader;
use groundsense_core::simd::{LANES, Points, dot, level, pack_row, padded, turned, vectors_mut};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; LANES]);

/// A model or a part of one: 32-bit words, aligned for vector loads.
#[derive(Clone, Default)]
pub struct Words {
    lines: Vec<CacheLine>,
    len: usize,
}

/// Puts each of `rows` in its lane of `panel`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: [&[f32]; LANES], panel: &mut [[f32; LANES]]) {
    let (whole, (tiles, rest)) = (panel.len() / LANES * LANES, panel.as_chunks_mut::<LANES>());
    for (at, tile) in tiles.iter_mut().enumerate() {
        let mut vectors = [f32x16::splat(simd, 0.0); LANES];
        for (lane, vector) in vectors.iter_mut().enumerate() {
            *vector = f32x16::from_slice(simd, &rows[lane][at * LANES..][..LANES]);
        }
        for (lanes, vector) in tile.iter_mut().zip(&turned(vectors)) {
            vector.store_slice(lanes);
        }
    }
    for (lanes, dim) in rest.iter_mut().zip(whole..) {
        *lanes = rows.map(|row| row[dim]);
    }
}

impl Words {
    /// Copies `bytes`, and adds zeros up to a whole word.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut words = Self::default();
        words.put(bytes);
        words
    }

    /// What has been written.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..4 * self.len]
    }

    /// A reader at the first word.
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self.bytes()).expect("words are aligned")
    }

    /// The classifier that `fit` wrote for rows of `dims` features and this many `classes`.
    pub fn classifier(&self, dims: usize, classes: usize) -> Classifier<'_> {
        Classifier::read(&mut self.reader(), dims, classes).expect("fitting writes what core reads")
    }

    /// Appends zeros, for the caller to fill.
    pub(crate) fn grow<T: Pod>(&mut self, words: usize) -> &mut [T] {
        let start = self.len;
        self.len += words;
        self.lines.resize(self.len.div_ceil(LANES), CacheLine::zeroed());
        bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u32>(&mut self.lines)[start..self.len])
    }

    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.grow(bytes.len().div_ceil(4))[..bytes.len()].copy_from_slice(bytes);
        self
    }

    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.put(&(count as u32).to_le_bytes())
    }

    pub(crate) fn flag(&mut self, flag: bool) -> &mut Self {
        self.count(flag.into())
    }

    pub(crate) fn float(&mut self, value: f32) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).put(text.as_bytes())
    }

    /// Starts an array of zeros, for the caller to fill.
    pub(crate) fn blank_array<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let words = len * size_of::<T>() / 4;
        self.begin_array(words);
        self.grow(words)
    }

    fn begin_array(&mut self, words: usize) {
        self.count(words);
        self.grow::<u32>(padded(self.len) - self.len);
    }

    pub(crate) fn array<T: Pod>(&mut self, values: &[T]) -> &mut Self {
        self.blank_array(values.len()).copy_from_slice(values);
        self
    }

    pub(crate) fn part(&mut self, part: &Self) -> &mut Self {
        self.array(part.bytes())
    }

    /// Rows for `Points`. `None` leaves a place unused.
    pub(crate) fn points(&mut self, dims: usize, rows: &[Option<&[f32]>]) -> &mut Self {
        let places = padded(rows.len().max(1));
        self.lines.reserve(places * (dims + 32) / LANES);
        self.blank_array(places).fill(Points::ABSENT);
        let (norms, zeros) = (self.len - places, vec![0.0; dims]);
        self.begin_array(places * dims);
        // A panel at a time, so that its rows come from memory once.
        for first in (0..places).step_by(LANES) {
            let row = |lane: usize| rows.get(first + lane).copied().flatten();
            let (rows, panel) = (std::array::from_fn(|lane| row(lane).unwrap_or(&zeros)), self.grow(LANES * dims));
            dispatch!(level(), simd => transpose(simd, rows, vectors_mut(panel)));
            for (lane, row) in (0..LANES).filter_map(|lane| Some((lane, row(lane)?))) {
                self.lines[(norms + first) / LANES].0[lane] = dot(row, row).to_bits();
            }
        }
        self
    }

    /// An affine map with one output for each of `biases`.
    pub(crate) fn dense(&mut self, inputs: usize, biases: &[f32], weight: impl Fn(usize, usize) -> f32) -> &mut Self {
        self.blank_array(padded(biases.len()))[..biases.len()].copy_from_slice(biases);
        let panels = self.blank_array(padded(biases.len()) * inputs);
        for output in 0..biases.len() {
            pack_row(panels, output, (0..inputs).map(|input| weight(output, input)));
        }
        self
    }
}

/// Rows laid out for distances, and owned.
pub(crate) struct OwnedPoints {
    words: Words,
    dims: usize,
}

impl OwnedPoints {
    pub fn new(dims: usize, rows: &[Option<&[f32]>]) -> Self {
        let mut words = Words::default();
        words.points(dims, rows);
        Self { words, dims }
    }

    pub fn view(&self) -> Points<'_> {
        Points::read(&mut self.words.reader(), self.dims).expect("the points were just written")
    }
}
