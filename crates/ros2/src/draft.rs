//! Writes a message field by field, as little-endian CDR.

/// A message being written. Each method adds the next field.
#[derive(Clone, Debug, Default)]
pub struct Draft(pub(crate) Vec<u8>);

impl Draft {
    pub fn new() -> Self {
        Self::default()
    }

    /// Numbers without a count before them, each given by its `to_le_bytes`.
    pub fn array<const N: usize>(mut self, numbers: impl IntoIterator<Item = [u8; N]>) -> Self {
        let mut numbers = numbers.into_iter().peekable();
        if numbers.peek().is_some() {
            self.0.resize(self.0.len().next_multiple_of(N), 0);
        }
        self.0.extend(numbers.flatten());
        self
    }

    /// A sequence of numbers: `draft.numbers(values.iter().map(|value| value.to_le_bytes()))`.
    pub fn numbers<const N: usize>(self, numbers: impl ExactSizeIterator<Item = [u8; N]>) -> Self {
        self.count(numbers.len()).array(numbers)
    }

    /// A sequence of anything, each of whose `items` is added by `write`.
    pub fn each<T>(self, items: impl ExactSizeIterator<Item = T>, write: impl FnMut(Self, T) -> Self) -> Self {
        let counted = self.count(items.len());
        items.fold(counted, write)
    }

    /// A `uint8`, a `byte` or a `bool`.
    pub fn u8(self, value: u8) -> Self {
        self.array([[value]])
    }

    /// A `uint32`, or the length of a sequence.
    pub fn count(self, value: usize) -> Self {
        self.array([(value as u32).to_le_bytes()])
    }

    pub fn f32(self, value: f32) -> Self {
        self.array([value.to_le_bytes()])
    }

    pub fn f64s(self, values: &[f64]) -> Self {
        self.array(values.iter().map(|value| value.to_le_bytes()))
    }

    pub fn string(self, text: &str) -> Self {
        let mut draft = self.count(text.len() + 1);
        // A zero would end the string early.
        draft.0.extend(text.bytes().map(|byte| if byte == 0 { b' ' } else { byte }));
        draft.u8(0)
    }

    pub fn time(self, seconds: f64) -> Self {
        let nanoseconds = (((seconds - seconds.floor()) * 1e9).round() as u32).min(999_999_999);
        self.array([(seconds.floor() as i32).to_le_bytes(), nanoseconds.to_le_bytes()])
    }

    /// A `std_msgs/Header`.
    pub fn header(self, seconds: f64, frame: &str) -> Self {
        self.time(seconds).string(frame)
    }
}
