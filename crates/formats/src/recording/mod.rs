//! A recording: times, channels, and perhaps labels. It is read a row at a time.

mod block;
mod decimal;
pub mod export;
mod header;
mod layout;
mod parquet;
mod phone;
mod plain;
mod table;
mod text;

use std::io::Read;
use std::path::Path;

use groundsense_data::{Channel, Error, Notice, Reading, Result, key};

use crate::container::{self, Kind};
use crate::lines::Lines;
use crate::{channel_named, values};
use export::Export;
pub(crate) use header::is_header;
pub use plain::Frames;

/// What the next row turned out to be.
#[derive(Debug, PartialEq)]
pub enum Row {
    /// A sample at this time, in seconds. Its values are in the caller's frame.
    Sample(f64),
    /// A row that cannot be used.
    Damaged(Error),
    /// All that has arrived has been read, and the next call may wait.
    Drained,
    /// The end of the recording.
    End,
}

/// What [`Samples::exact`] gives.
#[derive(Default)]
pub(crate) struct Exact(pub [f64; 2]);

impl Exact {
    /// The `value` for `place` in a frame.
    #[inline]
    pub fn narrow(&mut self, place: usize, value: f64) -> f32 {
        self.0.get_mut(place).into_iter().for_each(|exact| *exact = value);
        value as f32
    }

    /// The same times `to_si`, if a 32-bit float can hold that.
    #[inline]
    pub fn value(&mut self, place: usize, number: f64, to_si: f32) -> Option<f32> {
        Some(self.narrow(place, number) * to_si).filter(|value| value.is_finite())
    }
}

/// One format's side of a [`RecordingReader`].
pub trait Samples: Send {
    /// The recording's name in messages.
    fn name(&self) -> &str;
    /// An error at the row that was read last.
    fn error(&self, cause: String) -> Error;
    /// All that can be selected.
    fn channels(&self) -> &[Channel];
    /// Has the channel at this index of [`Self::channels`] read, in SI units, into `place` of each frame.
    fn select(&mut self, channel: usize, place: usize);
    /// Has labels read too. `false` if there are none.
    fn select_label(&mut self) -> bool;
    /// Has a cell without a number read as NaN, where it would damage its row.
    fn allow_missing(&mut self) {}
    /// The last sample's values at places 0 and 1 as the file has them, before they were narrowed.
    fn exact(&self) -> [f64; 2];
    /// The last sample's label; empty if it has none.
    fn label(&self) -> &[u8];
    /// Reads a row, and puts its selected values in `frame`.
    fn next_row(&mut self, frame: &mut [f32]) -> Result<Row>;
    /// Appends some of the next samples, if that is faster than [`Self::next_row`], and returns their number.
    fn append(&mut self, _frames: &mut Frames) -> usize {
        0
    }
    /// As [`Self::select_label`], from any text that might be labels.
    fn select_any_label(&mut self) -> bool {
        false
    }
    /// What was found to be lost beyond single rows, since the last call.
    fn take_notices(&mut self) -> Vec<Notice> {
        Vec::new()
    }
    /// The other streams in its file that hold these channels, on its clock.
    fn siblings(&self, _names: &[&str]) -> Result<Vec<RecordingReader>> {
        Ok(Vec::new())
    }
    /// The stream at `path`, on its clock, if that is in its file.
    fn sibling_at(&self, _path: &Path) -> Option<Result<RecordingReader>> {
        None
    }
}

/// Reads the rows of one recording.
pub struct RecordingReader(Box<dyn Samples>);

impl RecordingReader {
    /// Reads the header of a file, of a bag's topic, of an [`Export`]'s accelerometer, or of standard input (`-`).
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        if let Some(topic) = crate::bag::recording::open(path, reading) {
            return topic;
        }
        if let Some(export) = Export::at(path, reading) {
            return phone::open(&export, reading);
        }
        match Kind::of(path) {
            Kind::Parquet => Ok(Self::of(parquet::open(path, reading)?)),
            _ if container::is_named(path, &[crate::sound::EXTENSIONS, &["tif", "tiff", "png"]].concat()) => {
                Err(Error::in_file(path.display(), "is a sound, a map or a picture, and a table or a bag is needed"))
            }
            _ => {
                let open = |path: &Path| text::open(Lines::open(path)?, reading);
                Ok(Self::of(open(&container::fitting(path, open)?)?))
            }
        }
    }

    /// Reads the header of any text, which messages call `name`.
    pub fn new(name: &str, source: impl Read + Send + 'static, reading: &Reading) -> Result<Self> {
        Ok(Self::of(text::open(Lines::new(name.into(), source), reading)?))
    }

    /// Reads from any format.
    pub fn of(samples: impl Samples + 'static) -> Self {
        Self(Box::new(samples))
    }

    /// The recording's name in messages.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// An error at the row that was read last.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.0.error(cause.to_string())
    }

    /// The channels that the header names.
    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.0.channels().iter()
    }

    /// Has the channel of this `name` read, in SI units, into `place` of each frame. `false` if there is none.
    pub fn select(&mut self, name: &str, place: usize) -> Result<bool> {
        // Bare axes that a file's name has made a sensor's still answer to their own names.
        let (usual, is_bare) = (key(&channel_named(name).name), ["x", "y", "z"].contains(&&*key(name)));
        let is_it =
            |own: &Channel| [&key(name), &usual].contains(&&key(&own.name)) || (is_bare && key(&own.header) == usual);
        let mut found = self.0.channels().iter().enumerate().filter(|(_, channel)| is_it(channel));
        let Some((index, channel)) = found.next() else { return Ok(false) };
        if let Some((_, other)) = found.next() {
            let (first, second) = (&channel.header, &other.header);
            return Err(self.error(format!(
                "two columns, {first:?} and {second:?}, both stand for {name}; choose one with --column {name}=HEADER"
            )));
        }
        self.0.select(index, place);
        Ok(true)
    }

    /// Has every channel read, in its order.
    pub fn select_all(&mut self) -> Vec<Channel> {
        (0..self.0.channels().len()).for_each(|channel| self.0.select(channel, channel));
        self.0.channels().to_vec()
    }

    /// Has the label column read too. `false` if there is none.
    pub fn select_label(&mut self) -> bool {
        self.0.select_label()
    }

    /// Where nothing else gives labels, has them read from a bag's topic of strings, whatever its name.
    pub fn select_any_label(&mut self) -> bool {
        self.0.select_any_label()
    }

    /// What was found to be lost beyond single rows, since the last call: a bag's end, or a chunk of it.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.0.take_notices()
    }

    /// The other topics of its bag that hold these channels, on its clock. Each offers only those it was picked for.
    pub fn siblings(&self, names: &[&str]) -> Result<Vec<Self>> {
        if names.is_empty() { Ok(Vec::new()) } else { self.0.siblings(names) }
    }

    /// Opens a companion. A topic of the same bag is put on this recording's clock.
    pub fn open_companion(&self, path: &Path, reading: &Reading) -> Result<Self> {
        self.0.sibling_at(path).unwrap_or_else(|| Self::open(path, reading))
    }

    /// Has a cell without a number read as NaN, where it would damage its row.
    pub fn allow_missing(&mut self) {
        self.0.allow_missing();
    }

    /// The last sample's label; empty if it has none.
    pub fn label(&self) -> Result<&str> {
        values::text("the label", self.0.label()).map_err(|cause| self.error(cause))
    }

    /// Reads a row, and puts its selected values in `frame`.
    #[inline]
    pub fn next_row(&mut self, frame: &mut [f32]) -> Result<Row> {
        self.0.next_row(frame)
    }

    /// Appends some of the next samples, if that is faster than [`Self::next_row`], and returns their number.
    /// It reads no labels, and never waits.
    #[inline]
    pub fn append(&mut self, frames: &mut Frames) -> usize {
        self.0.append(frames)
    }

    /// As [`Self::next_row`], for two coordinates, which need all their digits. No unit is converted.
    pub fn next_exact_row(&mut self, point: &mut [f64; 2]) -> Result<Row> {
        let mut frame = [f32::NAN; 2];
        let row = self.0.next_row(&mut frame)?;
        *point = if frame.iter().any(|value| value.is_nan()) { [f64::NAN; 2] } else { self.0.exact() };
        Ok(row)
    }
}
