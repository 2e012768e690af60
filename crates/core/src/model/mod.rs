//! Checked views of a model file's bytes, which are read in place, from flash if need be.
//!
//! `docs/formats/model-file.md` gives the layout.

mod cost;
mod reader;
mod terrain;
mod vehicle;

pub use cost::{CostModel, Regression};
pub use reader::Reader;
pub use terrain::{Head, Observation, QuickHead, TerrainModel};
pub use vehicle::{MAX_COLUMNS, VehicleModel};

/// The first bytes of every model file.
pub const MAGIC: [u8; 8] = *b"GSMODEL\0";
/// The format version that this release writes.
pub const VERSION: u32 = 2;
/// Bytes before the body: magic, version, job, the body's length, its CRC-32, and zeros.
pub const HEADER_BYTES: usize = 64;
/// The largest model file: 1 GiB.
pub const MOST_BYTES: usize = 1 << 30;

/// What a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Job {
    /// Terrain from vibration.
    Terrain = 1,
    /// Vehicles from sound.
    Vehicle = 2,
    /// Traversal cost from a map.
    Cost = 3,
}

/// Why bytes are not a usable model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ModelError {
    #[error("not a groundsense model file")]
    NotAModel,
    #[error(
        "the model has format version {0}, and this release reads {VERSION}; use the release that made it, or train it again"
    )]
    Version(u32),
    #[error("the model was trained for another job")]
    OtherJob,
    #[error("the model file is cut short: it ends at byte {found}, and needs {expected}")]
    Cut { found: usize, expected: usize },
    #[error("the model's header claims more than the 1 GiB that a model may have")]
    TooLarge,
    #[error("the model file is damaged: its checksum does not match")]
    Checksum,
    #[error("the model's bytes must start at a multiple of 4 in memory")]
    Misaligned,
    #[error("the model has a knn, pnn or svm-knn classifier; build with the feature `neighbours`")]
    LeftOut,
    #[error("the model file is malformed in its {0}")]
    Malformed(&'static str),
}

impl ModelError {
    pub(crate) fn check(holds: bool, part: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Malformed(part)) }
    }
}

#[cfg(feature = "std")]
use crc32fast::hash as checksum;

/// CRC-32, half a byte at a time. crc32fast's tables would take 16 KB of flash.
#[cfg(not(feature = "std"))]
fn checksum(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let table: [u32; 16] = core::array::from_fn(|nibble| (0..4).fold(nibble as u32, shift));
    let step = |crc: u32| (crc >> 4) ^ table[crc as usize % 16];
    !bytes.iter().fold(!0, |crc, &byte| step(step(crc ^ u32::from(byte))))
}

/// The header that belongs before `body`.
pub fn header(job: Job, body: &[u8]) -> [u8; HEADER_BYTES] {
    let mut header = [0; HEADER_BYTES];
    header[..8].copy_from_slice(&MAGIC);
    let fields = [VERSION, job as u32, body.len() as u32, checksum(body)];
    for (place, field) in header[8..].chunks_exact_mut(4).zip(fields) {
        place.copy_from_slice(&field.to_le_bytes());
    }
    header
}

/// What the first bytes of a model file claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// `None` if this release knows no such job.
    pub job: Option<Job>,
    /// The file's length, which is at most [`MOST_BYTES`].
    pub len: usize,
}

impl Claim {
    /// Checks the header, for which the first [`HEADER_BYTES`] of `file` are enough.
    pub fn of(file: &[u8]) -> Result<Self, ModelError> {
        if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
            return Err(ModelError::NotAModel);
        }
        let cut = ModelError::Cut { found: file.len(), expected: HEADER_BYTES };
        let head = file.first_chunk::<HEADER_BYTES>().ok_or(cut)?;
        let [version, job, body_len] = [2, 3, 4].map(|word| u32::from_le_bytes(head.as_chunks().0[word]));
        if version != VERSION {
            return Err(ModelError::Version(version));
        } else if body_len as usize > MOST_BYTES - HEADER_BYTES {
            return Err(ModelError::TooLarge);
        }
        let job = [Job::Terrain, Job::Vehicle, Job::Cost].into_iter().find(|&known| known as u32 == job);
        Ok(Self { job, len: HEADER_BYTES + body_len as usize })
    }
}

/// Checks the header and checksum of `file`, and returns its body. Bytes after the body are ignored.
pub fn open(file: &[u8], job: Job) -> Result<&[u8], ModelError> {
    let claim = Claim::of(file)?;
    if claim.job != Some(job) {
        return Err(ModelError::OtherJob);
    }
    let body = file.get(HEADER_BYTES..claim.len).ok_or(ModelError::Cut { found: file.len(), expected: claim.len })?;
    if file.starts_with(&header(job, body)) { Ok(body) } else { Err(ModelError::Checksum) }
}
