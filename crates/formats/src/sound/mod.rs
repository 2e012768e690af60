//! Sound from files, pipes and microphones, block by block and in constant memory.

mod bag;
mod began;
mod compressed;
mod container;
mod encoding;
mod input;
pub mod live;
mod log;
#[cfg(feature = "microphone")]
mod microphone;
mod mp3;
mod ogg;
mod pcm;
mod reader;
mod scan;
mod track;
mod triggered;
mod vorbis;
mod wav;
mod wav_format;
mod wav_tags;
mod write;

pub use bag::is_in_bag;
pub use began::Began;
pub use container::{EXTENSIONS, is_sound};
pub use encoding::{Encoding, RawFormat};
#[cfg(feature = "microphone")]
pub use microphone::microphone;
pub use reader::{Block, SoundInfo, SoundReader};
pub use write::wav_bytes;
