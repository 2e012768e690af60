//! What is known of each sound before it is listened to.

use std::path::PathBuf;
use std::sync::Mutex;

use groundsense_data::{Entry, Error, Notice, Result};
use groundsense_formats::sound::{Block, RawFormat, SoundInfo, SoundReader};

use crate::input::is_stream;

/// Tells recordings apart by their first sound, however that is cut into blocks.
#[derive(Clone, Default)]
pub struct Fingerprint {
    hasher: crc32fast::Hasher,
    samples: usize,
    last: f32,
}

impl Fingerprint {
    const SAMPLES: usize = 4000;

    pub fn see(&mut self, samples: &[f32]) {
        // Many recordings begin with one value held, so only changes count.
        for &sample in samples {
            if self.samples == Self::SAMPLES {
                break;
            }
            if std::mem::replace(&mut self.last, sample) != sample {
                self.hasher.update(&sample.to_le_bytes());
                self.samples += 1;
            }
        }
    }

    pub fn value(&self) -> u32 {
        self.hasher.clone().finalize()
    }
}

/// What must be found out by reading.
#[derive(Clone, Copy)]
pub struct Needs {
    pub length: bool,
    pub fingerprint: bool,
}

pub struct Recording {
    /// Its place among the job's entries.
    pub entry: usize,
    /// As the user wrote it.
    pub name: String,
    pub path: PathBuf,
    pub raw: Option<RawFormat>,
    pub info: SoundInfo,
    /// The frames of time that it spans, where they are known.
    pub frames: Option<u64>,
    pub can_seek: bool,
    pub fingerprint: u32,
    /// A stream cannot be opened twice.
    stream: Option<Mutex<Option<SoundReader>>>,
}

/// What `reader` has had to say since it was last asked.
pub fn notices(reader: &mut SoundReader) -> Vec<Notice> {
    let damage = reader.damage().into_iter().map(Notice::Damage);
    reader.notes().into_iter().map(Notice::Note).chain(damage).collect()
}

impl Recording {
    pub fn live(place: usize, name: String, path: PathBuf, reader: SoundReader) -> Self {
        let (info, stream) = (reader.info().clone(), Some(Mutex::new(Some(reader))));
        Self { entry: place, name, path, raw: None, info, frames: None, can_seek: false, fingerprint: 0, stream }
    }

    /// Opens the entry at `place`. What is noticed on the way is noticed again when it is read.
    pub fn probe(place: usize, entry: &Entry, raw: Option<RawFormat>, needs: Needs) -> Result<(Self, Vec<Notice>)> {
        let (name, path, mut reader) = (entry.name.clone(), entry.path.clone(), SoundReader::open(&entry.path, raw)?);
        if is_stream(&path) {
            return Ok((Self::live(place, name, path, reader), Vec::new()));
        }
        let (info, can_seek) = (reader.info().clone(), reader.can_seek());
        let (mut fingerprint, mut passed) = (Fingerprint::default(), 0);
        while needs.fingerprint && fingerprint.samples < Fingerprint::SAMPLES {
            passed += match reader.next_block()? {
                Block::Samples(samples) => {
                    fingerprint.see(samples);
                    (samples.len() / info.channels) as u64
                }
                Block::Skipped(frames) => frames,
                Block::End => break,
            };
        }
        let claimed = info.frames.filter(|_| !info.is_triggered);
        let is_measured = can_seek || (needs.length && claimed.is_none());
        let frames = if is_measured { Some(passed + reader.skip(u64::MAX)?) } else { claimed };
        let (fingerprint, said) = (fingerprint.value(), if can_seek { notices(&mut reader) } else { Vec::new() });
        Ok((Self { entry: place, name, path, raw, info, frames, can_seek, fingerprint, stream: None }, said))
    }

    pub fn is_live(&self) -> bool {
        self.stream.is_some()
    }

    pub fn rate(&self) -> f64 {
        self.info.rate.into()
    }

    pub fn seconds(&self) -> Option<f64> {
        self.frames.map(|frames| frames as f64 / self.rate())
    }

    /// The seconds until the next of its series began: of a file that was cut short, those that its header gives.
    pub fn planned_seconds(&self) -> f64 {
        let claimed =
            self.info.stated_frames.map(|frames| frames as f64 / self.rate()).filter(|&seconds| seconds <= 86_400.0);
        self.seconds().unwrap_or(0.0).max(claimed.unwrap_or(0.0))
    }

    pub fn open(&self) -> Result<SoundReader> {
        let Some(stream) = &self.stream else { return SoundReader::open(&self.path, self.raw) };
        stream.lock().ok().and_then(|mut stream| stream.take()).ok_or_else(|| self.error("a stream is read only once"))
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(if self.name == "-" { "standard input" } else { &self.name }, cause)
    }
}
