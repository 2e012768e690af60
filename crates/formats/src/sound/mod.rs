//! Sound from files, pipes and microphones, block by block and in constant memory.
//!
//! A [`SoundReader`] finds the container that its input begins as. Each has a module, which opens a source of blocks.

mod began;
mod compressed;
mod container;
mod encoding;
mod input;
mod log;
#[cfg(feature = "microphone")]
mod microphone;
mod ogg;
mod pcm;
mod reader;
mod ros;
mod wav;

pub use began::Began;
pub use container::{EXTENSIONS, is_sound};
pub use encoding::{Encoding, RawFormat};
#[cfg(feature = "microphone")]
pub use microphone::microphone;
pub use reader::{Block, SoundInfo, SoundReader};
pub use ros::bag::is_in_bag;
pub use ros::live;
pub use wav::write::wav_bytes;
