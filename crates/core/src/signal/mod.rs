//! From a stream of frames to windows at the model's rate.
//!
//! A frame is one sample of every channel. Each type here keeps its samples in storage that the
//! caller supplies: an array, a slice or a vector.

mod fft;
mod polyphase;
mod resample;
mod window;

pub use fft::{MAX_FFT, fill_hann, portable_fft, power_spectrum, real_fft};
pub use polyphase::Polyphase;
pub use resample::Resampler;
pub use window::Windower;
