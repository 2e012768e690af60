//! Sees that a FLAC or MP3 file which states no length ends inside a frame. symphonia drops that without a word.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::sound::input::Input;

/// More than two frames of the usual encoders.
const KEPT_BYTES: usize = 256 << 10;

/// The last bytes that were read.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<VecDeque<u8>>>);

struct Watched(Input, Tail);

impl Read for Watched {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(bytes)?;
        let mut tail = self.1.bytes();
        let gone = (tail.len() + read).saturating_sub(KEPT_BYTES).min(tail.len());
        tail.drain(..gone);
        tail.extend(&bytes[..read]);
        Ok(read)
    }
}

impl Tail {
    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, input: Input) -> Input {
        Input::stream(Watched(input, self.clone()))
    }

    /// Whether a frame's sync bits follow the last `packet`.
    pub fn has_frame_after(&self, packet: &[u8]) -> bool {
        let mut tail = self.bytes();
        let tail = tail.make_contiguous();
        let end = memchr::memmem::rfind(tail, packet).map_or(tail.len(), |start| start + packet.len());
        // An erased card reads as all ones, which no header is.
        matches!(tail[end..], [0xFF] | [0xFF, 0xE0..=0xFE, ..])
    }
}
