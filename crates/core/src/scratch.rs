use crate::simd::{LANES, padded};

/// Working memory that the caller owns, handed out in pieces.
pub struct Scratch<'a>(&'a mut [f32]);

impl<'a> Scratch<'a> {
    /// Wraps `memory`, which must hold what [`Scratch::needed`] gives for the pieces taken from it.
    pub fn new(memory: &'a mut [f32]) -> Self {
        // A vector that straddles two cache lines costs two loads.
        let skip = memory.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES).min(memory.len());
        Self(&mut memory[skip..])
    }

    /// The memory, in `f32` values, that pieces of these lengths take.
    pub fn needed(pieces: &[usize]) -> usize {
        LANES + pieces.iter().map(|&len| padded(len)).sum::<usize>()
    }

    /// Takes `len` values of four bytes each. They hold whatever was there before.
    pub fn take<T: bytemuck::Pod>(&mut self, len: usize) -> &'a mut [T] {
        let (piece, rest) = core::mem::take(&mut self.0).split_at_mut(padded(len));
        self.0 = rest;
        bytemuck::cast_slice_mut(&mut piece[..len])
    }

    /// What has not been taken, for a step that divides it up itself.
    pub fn rest(&mut self) -> &mut [f32] {
        self.0
    }
}
