//! The writing side of `groundsense_core::model::Reader`.

use bytemuck::{Pod, Zeroable};
use groundsense_core::classify::Classifier;
use groundsense_core::model::Reader;
use groundsense_core::simd::{LANES, Points, dot, pack_row, padded, vectors_mut};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; LANES]);

/// A model or a part of one: 32-bit words, aligned for vector loads.
#[derive(Clone, Default)]
pub struct Words {
    lines: Vec<CacheLine>,
    len: usize,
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
        self.count(words);
        self.grow::<u32>(padded(self.len) - self.len);
        self.grow(words)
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
        let norms = self.blank_array(places);
        norms.fill(Points::ABSENT);
        for (norm, row) in norms.iter_mut().zip(rows) {
            *norm = row.map_or(Points::ABSENT, |row| dot(row, row));
        }
        let panels = self.blank_array(places * dims);
        let zeros = vec![0.0; dims];
        for (panel, rows) in vectors_mut(panels).chunks_exact_mut(dims).zip(rows.chunks(LANES)) {
            // Four rows at a time share each store.
            for (part, rows) in rows.chunks(4).enumerate() {
                let [a, b, c, d] = [0, 1, 2, 3].map(|at| &rows.get(at).copied().flatten().unwrap_or(&zeros)[..dims]);
                for (dim, lanes) in panel[..dims].iter_mut().enumerate() {
                    lanes.as_chunks_mut().0[part] = [a[dim], b[dim], c[dim], d[dim]];
                }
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
