//! Whole jobs on a stream of samples, in memory that the caller owns. The C library is a thin layer over these.
//!
//! `push` takes samples until a result is due, and says how many it took. `poll` works that result out.
//! So nothing is queued, and nothing is lost.

mod footprint;
mod terrain;
mod vehicle;

pub use footprint::Footprint;
pub use terrain::{TerrainAnswer, TerrainStream};
pub use vehicle::{VehicleAnswer, VehicleEvent, VehicleStream};

/// Why a stream refused a call. It is then as it was before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum StreamError {
    #[error("the memory is too small for the model")]
    Memory,
    #[error("a sample is not a finite number")]
    NotFinite,
    #[error("the samples end within a frame")]
    PartFrame,
    #[error("a clip must be at least half a second long")]
    ShortClip,
    #[error("the stream has no model")]
    NoModel,
    #[error("poll for the results before the gap first")]
    Pending,
}

/// Splits the first `len` values off `memory`.
fn take<'a>(memory: &mut &'a mut [f32], len: usize) -> Result<&'a mut [f32], StreamError> {
    memory.split_off_mut(..len).ok_or(StreamError::Memory)
}
