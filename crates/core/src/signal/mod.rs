//! From a stream of frames to windows at the model's rate.
//!
//! A frame is one sample of every channel. Each type here keeps its samples in storage that the
//! caller supplies: an array, a slice or a vector.

mod fft;
mod polyphase;
mod portable;
mod resample;
mod window;

pub use fft::{MAX_FFT, real_fft};
pub(crate) use fft::{fill_hann, raised_cosine};
pub use polyphase::Polyphase;
pub(crate) use portable::fft_of_lanes;
pub use portable::portable_fft;
pub use resample::Resampler;
pub use window::Windower;
