/// Cuts a stream of frames into windows, one every `hop` frames.
pub struct Windower<B> {
    storage: B,
    width: usize,
    frames: usize,
    hop: usize,
    filled: usize,
    due_in: usize,
}

impl<B: AsMut<[f32]>> Windower<B> {
    /// `storage` must hold at least `frames * width` values. Twice that makes for less copying.
    pub fn new(mut storage: B, width: usize, frames: usize, hop: usize) -> Self {
        assert!(storage.as_mut().len() >= frames * width && hop > 0, "storage must hold one window");
        Self { storage, width, frames, hop, filled: 0, due_in: frames }
    }

    /// Forgets the frames so far, so that no window spans a gap.
    pub fn restart(&mut self) {
        (self.filled, self.due_in) = (0, self.frames);
    }

    /// Takes a frame, and returns the window that it completes, if any.
    #[inline]
    pub fn push(&mut self, frame: &[f32]) -> Option<&[f32]> {
        let (storage, len) = (self.storage.as_mut(), self.frames * self.width);
        if self.filled + self.width > storage.len() {
            let needed = self.frames.saturating_sub(self.due_in) * self.width;
            storage.copy_within(self.filled - needed..self.filled, 0);
            self.filled = needed;
        }
        storage[self.filled..][..self.width].copy_from_slice(frame);
        self.filled += self.width;
        self.due_in -= 1;
        if self.due_in > 0 {
            return None;
        }
        self.due_in = self.hop;
        Some(&storage[self.filled - len..self.filled])
    }

    /// The window that [`Self::push`] has just returned.
    pub(crate) fn newest(&mut self) -> &mut [f32] {
        &mut self.storage.as_mut()[self.filled - self.frames * self.width..self.filled]
    }
}
