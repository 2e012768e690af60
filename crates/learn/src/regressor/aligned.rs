//! Memory for vectors. A load that straddles two cache lines takes twice as long.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A slice of whole cache lines, which starts at one.
#[derive(Clone, Default)]
pub struct Aligned<T>(Vec<Line>, PhantomData<T>);

impl<T: Pod> Aligned<T> {
    /// So many zeros.
    pub fn zeros(len: usize) -> Self {
        Self(vec![Line::zeroed(); len * size_of::<T>() / size_of::<Line>()], PhantomData)
    }

    /// Its first `len` values, for which it grows as needed.
    pub fn room(&mut self, len: usize) -> &mut [T] {
        self.0.resize((len * size_of::<T>()).div_ceil(size_of::<Line>()).max(self.0.len()), Line::zeroed());
        &mut self[..len]
    }

    /// Makes it so long, and keeps what fits.
    pub fn resize(&mut self, len: usize) {
        self.0.resize(len * size_of::<T>() / size_of::<Line>(), Line::zeroed());
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
