//! Labelled recordings in memory, at one rate and in one set of units.
//!
//! Each is read as a `Recording` of the chosen `Channels`, and cut into labelled pieces. A `Split` deals those into
//! folds, whose slices give windows and drives.

pub(super) mod channels;
pub(super) mod drives;
mod fingerprints;
pub(super) mod folds;
pub(super) mod pieces;
mod rate;
mod recording;
pub(super) mod room;
mod sensors;

use std::collections::HashMap;

use groundsense_data::{Entry, Error, Result};
use rayon::prelude::*;

use crate::input::is_stream;
use crate::terrain::{Model, Preset, TrainOptions};
use crate::{Data, Notices, Observer};
use channels::{Channels, Offer};
use pieces::Piece;
use recording::Recording;
use room::Room;

/// The one class of a data set whose labels are not read. No user's label is empty.
pub const NAMELESS: &str = "";

#[derive(Default)]
pub struct Dataset {
    pub rate: f64,
    /// Frames in a window.
    pub window: usize,
    pub channels: Channels,
    pub classes: Vec<String>,
    pub senses_gravity: bool,
    /// The range of its size, in m/s².
    pub gravity: Option<[f32; 2]>,
    /// The recordings that could be read.
    pub entries: Vec<Entry>,
    /// The number that could not.
    pub unread: usize,
    pub pieces: Vec<Piece>,
}

/// Joins the rows that name one recording, however far apart they stand.
fn merged(data: &Data) -> Result<Vec<Entry>> {
    let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
    for entry in data.entries() {
        if is_stream(&entry.path) {
            return Err(Error::in_file(&entry.name, "this job reads files, not a live stream"));
        }
        let file = std::fs::canonicalize(&entry.path).unwrap_or_else(|_| entry.path.clone());
        match *places.entry((file, &entry.with)).or_insert(entries.len()) {
            place if place < entries.len() => entries[place].spans.extend_from_slice(&entry.spans),
            _ => entries.push(entry.clone()),
        }
    }
    if entries.is_empty() { Err(Error::new("no recordings were given")) } else { Ok(entries) }
}

/// Reads each entry on its own thread, and passes on the notices in order. Those that fail are left out.
fn read_each<T: Send>(
    entries: &mut Vec<Entry>,
    observer: &dyn Observer,
    read: impl Fn(&Entry, &dyn Observer) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let read_one = |entry| {
        let notices = Notices::default();
        (read(entry, &notices), notices.take())
    };
    let outcomes: Vec<_> = entries.par_iter().with_max_len(1).map(read_one).collect();
    let (mut found, mut failures, total) = (Vec::new(), Vec::new(), entries.len());
    for (entry, (outcome, notices)) in std::mem::take(entries).into_iter().zip(outcomes) {
        notices.into_iter().for_each(|notice| observer.notice(notice));
        match outcome {
            Ok(value) => {
                found.push(value);
                entries.push(entry);
            }
            Err(error) => failures.push(error),
        }
    }
    Data::report_failures(failures, total, observer).map(|()| found)
}

/// As [`read_each`], for whole recordings. Running out of room is no one file's fault, and ends the job.
fn read_recordings(
    data: &Data,
    mut entries: Vec<Entry>,
    channels: &Channels,
    window: f64,
    observer: &dyn Observer,
) -> Result<Vec<Recording>> {
    let room = Room::default();
    let read = |entry: &Entry, observer: &dyn Observer| {
        let read = room.check().and_then(|()| Recording::read(data, entry, channels, window, &room, observer));
        if room.check().is_ok() { read.map(Some) } else { Ok(None) }
    };
    let recordings = read_each(&mut entries, observer, read)?;
    room.check().map(|()| recordings.into_iter().flatten().collect())
}

impl Dataset {
    /// Reads `data` for a new model.
    pub fn load(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Self> {
        let mut dataset = Self::read(data, merged(data)?, Vec::new(), options, observer)?;
        fingerprints::join(&mut dataset.pieces, observer);
        Ok(dataset)
    }

    /// Reads `data` as one class, whatever labels it has.
    pub fn load_unlabelled(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Self> {
        let mut entries = merged(data)?;
        for span in entries.iter_mut().flat_map(|entry| &mut entry.spans) {
            (span.label, span.fold) = (Some(NAMELESS.into()), None);
        }
        Self::read(data, entries, vec![NAMELESS.into()], options, observer)
    }

    fn read(
        data: &Data,
        mut entries: Vec<Entry>,
        classes: Vec<String>,
        options: &TrainOptions,
        observer: &dyn Observer,
    ) -> Result<Self> {
        options.check()?;
        observer.progress("reading", 0, 1);
        let given = entries.len();
        let offers =
            read_each(&mut entries, observer, |entry, _| Offer::read(entry, data.reading(), &options.channels))?;
        let mut channels = Channels::choose(&offers, &options.channels, observer)?;
        if options.preset == Preset::Paper && options.channels.is_empty() {
            channels = channels.lateral_only().map_err(|cause| Error::in_file(&entries[0].name, cause))?;
        }
        let recordings = read_recordings(data, entries, &channels, options.window, observer)?;
        let rate = rate::common(&recordings, options, observer)?;
        let window = (rate * options.window + 1e-3) as usize;
        let shows_gravity =
            |recording: &&Recording| recording.gravity.as_ref().is_some_and(|gauge| gauge.unit().is_some());
        let senses_gravity = 2 * recordings.iter().filter(shows_gravity).count() >= recordings.len();
        let empty = Self {
            rate,
            window,
            channels,
            classes,
            senses_gravity,
            unread: given - recordings.len(),
            ..Self::default()
        };
        empty.fill(data, recordings, None, observer)
    }

    /// Reads `data` as `model` would.
    pub fn load_for(model: &Model, data: &Data, observer: &dyn Observer) -> Result<Self> {
        let (chain, owned) = (model.chain(), |names: Vec<&str>| names.into_iter().map(str::to_owned).collect());
        let channels = Channels { names: owned(model.channels()), layout: chain.layout };
        let (rate, window) = (f64::from(chain.rate), chain.window());
        let entries = merged(data)?;
        let given = entries.len();
        let recordings = read_recordings(data, entries, &channels, window as f64 / rate, observer)?;
        let (classes, senses_gravity) = (owned(model.classes()), chain.norms.senses_gravity);
        let empty = Self {
            rate,
            window,
            channels,
            classes,
            senses_gravity,
            unread: given - recordings.len(),
            ..Self::default()
        };
        empty.fill(data, recordings, Some(model), observer)
    }

    fn fill(
        mut self,
        data: &Data,
        mut recordings: Vec<Recording>,
        model: Option<&Model>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let notices: Vec<Notices> = recordings.iter().map(|_| Notices::default()).collect();
        let resample =
            |(recording, notices): (&mut Recording, &Notices)| recording.resample(self.rate, &self.channels, notices);
        let outcomes: Vec<_> = recordings.par_iter_mut().zip(&notices).map(resample).collect();
        notices.iter().flat_map(Notices::take).for_each(|notice| observer.notice(notice));
        outcomes.into_iter().collect::<Result<()>>()?;
        if self.senses_gravity {
            let usual = model.and_then(|model| model.gravity);
            self.gravity = sensors::convert_accelerometers(&mut recordings, &self.channels, usual, observer)?;
        }
        let gyro_ratios = model.and_then(|model| model.chain().norms.gyro_ratios);
        sensors::convert_gyroscopes(&mut recordings, &self.channels, self.window, gyro_ratios, observer);
        pieces::cut(&mut self, data, recordings, observer)?;
        Ok(self)
    }

    /// Drops the slow channels if `preset` reads none, so that its model does not ask for them.
    pub fn without_unread_channels(mut self, preset: Preset) -> Self {
        let (width, layout) = (self.width(), &mut self.channels.layout);
        if preset == Preset::Paper {
            (layout.held, layout.pairs) = (0, 0);
            self.channels.names.truncate(layout.width());
            for piece in &mut self.pieces {
                piece.frames =
                    piece.frames.chunks_exact(width).flat_map(|frame| &frame[..layout.width()]).copied().collect();
            }
        }
        self
    }

    /// What a result must say of itself if it lacks recordings; else nothing.
    pub fn unread_in_words(&self) -> String {
        match self.unread {
            0 => String::new(),
            unread => format!("; {unread} of {} recordings could not be read", unread + self.entries.len()),
        }
    }

    /// Values in a frame.
    pub fn width(&self) -> usize {
        self.channels.layout.width()
    }

    /// The frames in `seconds`, and at least one.
    pub fn frames_in(&self, seconds: f64) -> usize {
        ((seconds * self.rate).round() as usize).max(1)
    }
}
