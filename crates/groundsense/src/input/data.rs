use std::io::Read;
use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Reading, Result, Sensor, Span};
use groundsense_formats::container::{self, file_of};
use groundsense_formats::export::Export;
use groundsense_formats::recording::{RecordingReader, Row};
use groundsense_formats::{audacity, bag, held, manifest, sound};

use super::companions;
use super::folders::{self, Medium};
use crate::Observer;

/// The recordings of a job.
#[derive(Debug, Default)]
pub struct Data {
    entries: Vec<Entry>,
    /// The manifests and folders that listed them.
    lists: Vec<PathBuf>,
    finder: companions::Finder,
    reading: Reading,
}

impl Data {
    /// Lists the recordings that `paths` stand for. Each is a recording, a manifest, a folder with a
    /// subfolder for each class, or `-` for standard input.
    pub fn open(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        Self::open_with(paths, Reading::default(), observer)
    }

    /// As [`Self::open`], for files that need a rate, a topic or their columns named.
    pub fn open_with(paths: &[impl AsRef<Path>], reading: Reading, observer: &dyn Observer) -> Result<Self> {
        Self::list(paths, Medium::Motion, reading, observer)
    }

    /// As [`Self::open`], for the [`vehicle`](crate::vehicle) jobs: what it finds in folders are sounds.
    pub fn open_sounds(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        Self::list(paths, Medium::Sound, Reading::default(), observer)
    }

    /// Has the sound of each bag read from this topic.
    pub fn on_topic(mut self, topic: &str) -> Self {
        for entry in self.entries.iter_mut().filter(|entry| bag::is_bag(&entry.path)) {
            entry.path = bag::join(&entry.path, topic);
        }
        self
    }

    fn list(paths: &[impl AsRef<Path>], medium: Medium, reading: Reading, observer: &dyn Observer) -> Result<Self> {
        let (mut data, mut files) = (Self { reading, ..Self::default() }, Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            // A pipe cannot be looked into twice, and a file that fails to open is reported when its turn comes.
            let is_readable =
                held::get(path).is_some() || (file_of(path).is_file() && std::fs::File::open(file_of(path)).is_ok());
            let listed = match path.is_dir() {
                true if bag::is_rosbag2_folder(path) => None,
                true => Some(folders::list(path, medium, paths.len() > 1, &data.reading, observer)?),
                false if is_readable && !sound::is_sound(path) && !bag::is_bag(file_of(path)) => manifest::read(path)?,
                false => None,
            };
            if let Some(listed) = listed {
                data.entries.extend(medium.join(std::mem::take(&mut files), &data.reading).into_iter().chain(listed));
                data.lists.push(path.into());
            } else {
                files.push(Entry::whole(path));
            }
        }
        data.entries.extend(medium.join(files, &data.reading));
        data.entries.dedup_by(|next, entry| {
            let is_stretch = |entry: &Entry| entry.spans[0].start.is_some() || entry.spans[0].end.is_some();
            let joins = (&next.name, &next.path, &next.with, &next.map)
                == (&entry.name, &entry.path, &entry.with, &entry.map)
                && is_stretch(next);
            entry.spans.extend(next.spans.drain(..if joins { next.spans.len() } else { 0 }));
            joins
        });
        for entry in data.entries.iter_mut().filter(|_| medium == Medium::Motion) {
            if let Some(export) = Export::at(&entry.path, &data.reading) {
                entry.with_is_guessed |= entry.with.is_empty();
                entry.with.extend(export.companions);
            }
        }
        Ok(data)
    }

    /// The recordings, in the order given. Successive stretches of one recording are one entry.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// How its files are read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Each label that a manifest or a folder gives, with its span and its recording's name.
    pub(crate) fn labels(&self) -> impl Iterator<Item = (&String, &Span, &String)> {
        let spans = self.entries.iter().flat_map(|entry| entry.spans.iter().map(move |span| (span, &entry.name)));
        spans.filter_map(|(span, name)| Some((span.label.as_ref()?, span, name)))
    }

    /// Where to look for the channels that `entry`'s own recording lacks.
    pub(crate) fn companions(&self, entry: &Entry) -> Vec<PathBuf> {
        let mut found =
            if entry.with.is_empty() { self.finder.beside(&entry.path, &self.reading) } else { entry.with.clone() };
        if let Some(Export { companions, locations, .. }) = Export::at(file_of(&entry.path), &self.reading) {
            let unlisted =
                companions.into_iter().chain(locations).filter(|own| !found.contains(own) && *own != entry.path);
            found.extend(unlisted.collect::<Vec<_>>());
        }
        found
    }

    /// Whether any recording is a stream, which may never end.
    pub fn is_live(&self) -> bool {
        self.entries.iter().any(|entry| is_stream(&entry.path))
    }

    /// Refuses an `output` that is one of the inputs, one of `others`, or any recording, manifest or label file.
    pub fn check_output(&self, output: &Path, others: &[&Path]) -> Result<()> {
        let recordings = self.entries.iter().flat_map(|entry| entry.with.iter().chain(&entry.map).chain([&entry.path]));
        let inputs = recordings.chain(&self.lists).map(|path| path.as_path()).chain(others.iter().copied());
        refuse_overwriting(output, inputs)?;
        // After `-o`, a wildcard puts the first recording where the output's name was meant to go.
        if output.is_file() && holds_users_data(output, &self.reading) {
            let cause = "is a recording or a manifest, or holds labels, and will not be overwritten";
            return Err(Error::in_file(output.display(), cause));
        }
        Ok(())
    }

    /// Passes on the failures of single recordings as damage, unless nothing else was to be read.
    pub(crate) fn report_failures(mut failures: Vec<Error>, of: usize, observer: &dyn Observer) -> Result<()> {
        let fatal = if failures.len() >= of { failures.pop() } else { None };
        failures.into_iter().for_each(|failure| observer.notice(Notice::Damage(failure)));
        fatal.map_or(Ok(()), Err)
    }
}

pub(crate) fn refuse_overwriting<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let is_output =
        |input: &Path| file_of(input).is_file() && same_file::is_same_file(file_of(input), output).unwrap_or(false);
    if output.is_file() && inputs.any(is_output) {
        return Err(Error::in_file(output.display(), "is an input of this job, and will not be overwritten"));
    }
    if bag::is_part_of_a_bag(output) {
        return Err(Error::in_file(output.display(), "belongs to a bag, and will not be overwritten"));
    }
    Ok(())
}

/// Whether `path` is there, or names a part of a file or a bag that is.
pub(crate) fn exists(path: &Path) -> bool {
    is_stream(path) || held::get(path).is_some() || file_of(path).exists() || bag::split(path).is_some()
}

pub(crate) fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn holds_users_data(path: &Path, reading: &Reading) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    // Earlier answers have a `file` column too.
    let answers = ["file,start,end,label,confidence,", "file,label,confidence,status,", "file,time,start,end,status,"];
    let texts = answers
        .into_iter()
        .chain(["start,end,recorded,", "x,y,yaw,cost", "SQLite format 3", "<!doctype html>", "[", "{"])
        .map(str::as_bytes);
    if texts.chain([&groundsense_core::model::MAGIC[..]]).any(|ours| start.starts_with(ours)) {
        return false;
    }
    if sound::is_sound(path) {
        return true;
    }
    let is_recording = |mut reader: RecordingReader| {
        let is_plain = container::is_named(path, container::TABLE_EXTENSIONS)
            || reader.channels().any(|own| own.sensor < Sensor::Unknown);
        let samples = (0..20).filter(|_| matches!(reader.next_row(&mut []), Ok(Row::Sample(_)))).count();
        // The figures of an earlier run have a few rows under `seconds`, and with a rate any rows of numbers would pass.
        if is_plain { samples > 0 } else { samples > 15 && *reading == Reading::default() }
    };
    RecordingReader::open(path, reading).is_ok_and(is_recording)
        // A manifest with a faulty row is somebody's work too.
        || !matches!(manifest::read(path), Ok(None))
        || audacity::read(path).is_ok_and(|spans| !spans.is_empty())
}
