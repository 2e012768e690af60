//! Reading the model file of any job.

use std::io::{self, Read};
use std::path::Path;

use groundsense_core::model::{self, HEADER_BYTES, Job, ModelError};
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

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(match held::get(path) {
        Some(Held::Model(bytes)) => Box::new(io::Cursor::new(bytes)),
        _ => Box::new(std::fs::File::open(path)?),
    })
}

/// The job that the file's header names, if it is a model's. One that names none is refused when it is loaded.
pub fn job_of(path: &Path) -> Option<Job> {
    let (mut header, is_held) = ([0; 16], matches!(held::get(path), Some(Held::Model(_))));
    let _ = open((is_held || path.is_file()).then_some(path)?).and_then(|mut file| file.read_exact(&mut header));
    let named = [Job::Vehicle, Job::Cost].into_iter().find(|&job| header[12..] == (job as u32).to_le_bytes());
    (is_held || header.starts_with(&model::MAGIC)).then(|| named.unwrap_or(Job::Terrain))
}

pub fn load<T>(path: &Path, from_bytes: fn(&[u8]) -> Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    let mut read = || {
        let mut file = open(path)?;
        // A recording given by mistake may be huge, and is refused by its first bytes.
        file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
        if bytes.starts_with(&model::MAGIC) { file.read_to_end(&mut bytes) } else { Ok(0) }
    };
    read().map_err(|error| Error::in_file(path.display(), error))?;
    from_bytes(&bytes).map_err(|error| Error::in_file(path.display(), error))
}
