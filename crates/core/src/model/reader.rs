use super::ModelError;
use crate::simd::padded;

const _: () = assert!(cfg!(target_endian = "little"), "models are read in place, and are little-endian");

/// A cursor over the 32-bit words of a model's body, or of a part of it.
#[derive(Clone)]
pub struct Reader<'a> {
    words: &'a [u32],
    at: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Result<Self, ModelError> {
        Ok(Self { words: bytemuck::try_cast_slice(bytes).map_err(|_| ModelError::Misaligned)?, at: 0 })
    }

    fn take(&mut self, len: usize) -> Result<&'a [u32], ModelError> {
        let words = self.words.get(self.at..).and_then(|rest| rest.get(..len));
        let words = words.ok_or(ModelError::Malformed("lengths"))?;
        self.at += len;
        Ok(words)
    }

    pub(crate) fn count(&mut self) -> Result<usize, ModelError> {
        Ok(self.take(1)?[0] as usize)
    }

    pub(crate) fn count_in(
        &mut self,
        range: core::ops::RangeInclusive<usize>,
        part: &'static str,
    ) -> Result<usize, ModelError> {
        let count = self.count()?;
        ModelError::check(range.contains(&count), part).map(|()| count)
    }

    /// Moves past the next word if it is zero.
    pub(crate) fn take_zero(&mut self) -> bool {
        let is_zero = self.words.get(self.at) == Some(&0);
        self.at += usize::from(is_zero);
        is_zero
    }

    pub(crate) fn flag(&mut self) -> Result<bool, ModelError> {
        Ok(self.count_in(0..=1, "flags")? == 1)
    }

    pub(crate) fn float(&mut self) -> Result<f32, ModelError> {
        let value = f32::from_bits(self.take(1)?[0]);
        ModelError::check(value.is_finite(), "numbers").map(|()| value)
    }

    /// A length in words, zeros up to the next whole vector, and the values.
    pub(crate) fn array<T: bytemuck::Pod>(&mut self) -> Result<&'a [T], ModelError> {
        let len = self.count()?;
        self.at = padded(self.at);
        bytemuck::try_cast_slice(self.take(len)?).map_err(|_| ModelError::Malformed("arrays"))
    }

    pub(crate) fn matrix<T: bytemuck::Pod>(&mut self, rows: usize, columns: usize) -> Result<&'a [T], ModelError> {
        let values = self.array()?;
        ModelError::check(rows.checked_mul(columns) == Some(values.len()), "array sizes").map(|()| values)
    }

    /// A part that was written by itself.
    pub(crate) fn part(&mut self) -> Result<Self, ModelError> {
        Ok(Self { words: self.array()?, at: 0 })
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, ModelError> {
        let len = self.count()?;
        let bytes: &[u8] = bytemuck::cast_slice(self.take(len.div_ceil(4))?);
        core::str::from_utf8(&bytes[..len]).map_err(|_| ModelError::Malformed("text"))
    }
}
