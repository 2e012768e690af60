//! Reading the model file of any job.

use std::io::{self, Read};
use std::path::Path;

use groundsense_core::model::{self, Claim, HEADER_BYTES, Job, ModelError};
use groundsense_data::{Error, Result};
use groundsense_formats::held::{self, Held};
use groundsense_learn::Words;

/// Checks the header and checksum of `bytes`, and copies them to where they can be read in place.
pub fn aligned(bytes: &[u8], job: Job) -> Result<Words> {
    let body = model::open(bytes, job).map_err(Error::new)?;
    Ok(Words::from_bytes(&bytes[..HEADER_BYTES + body.len()]))
}

pub fn summary<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|_| Error::new(ModelError::Malformed("summary")))
}

/// The file's header, and a reader of the rest.
fn open(path: &Path) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut file: Box<dyn Read> = match held::get(path) {
        Some(Held::Model(bytes)) => Box::new(io::Cursor::new(bytes)),
        _ => Box::new(std::fs::File::open(path)?),
    };
    let mut header = Vec::new();
    file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    Ok((header, file))
}

/// The job that the file's header names, if it is a model's. One that names none is refused when it is loaded.
pub fn job_of(path: &Path) -> Option<Job> {
    let is_held = matches!(held::get(path), Some(Held::Model(_)));
    let (header, _) = open((is_held || path.is_file()).then_some(path)?).ok()?;
    let named = Claim::of(&header).ok().and_then(|claim| claim.job);
    (is_held || header.starts_with(&model::MAGIC)).then(|| named.unwrap_or(Job::Terrain))
}

pub fn load<T>(path: &Path, from_bytes: fn(&[u8]) -> Result<T>) -> Result<T> {
    let unreadable = |error| Error::in_file(path.display(), error);
    let (mut bytes, rest) = open(path).map_err(unreadable)?;
    // A recording given by mistake may be huge, and is refused by its first bytes.
    let claim = Claim::of(&bytes).map_err(|error| Error::in_file(path.display(), error))?;
    rest.take((claim.len - HEADER_BYTES) as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    from_bytes(&bytes).map_err(|error| Error::in_file(path.display(), error))
}

/// The bytes of a model file of any job. Only its header is checked.
pub fn read_model(path: &Path) -> Result<Vec<u8>> {
    load(path, |bytes| Ok(bytes.into()))
}
