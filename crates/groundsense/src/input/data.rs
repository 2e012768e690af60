use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Reading, Result, Span};
use groundsense_formats::container::file_of;
use groundsense_formats::export::Export;
use groundsense_formats::{bag, held, manifest, sound};

use super::companions;
use super::folders::{self, Medium};
use super::overwriting::{refuse_overwriting, refuse_users_data};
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
        refuse_users_data(output, &self.reading)
    }

    /// Passes on the failures of single recordings as damage, unless nothing else was to be read.
    pub(crate) fn report_failures(mut failures: Vec<Error>, of: usize, observer: &dyn Observer) -> Result<()> {
        let fatal = if failures.len() >= of { failures.pop() } else { None };
        failures.into_iter().for_each(|failure| observer.notice(Notice::Damage(failure)));
        fatal.map_or(Ok(()), Err)
    }
}

/// Whether `path` is there, or names a part of a file or a bag that is.
pub(crate) fn exists(path: &Path) -> bool {
    is_stream(path) || held::get(path).is_some() || file_of(path).exists() || bag::split(path).is_some()
}

pub(crate) fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}
