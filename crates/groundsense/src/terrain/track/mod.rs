//! Surfaces along the track that a recording's GPS fixes or poses give.

mod columns;
mod fixes;
mod geojson;
mod held_out;
mod pen;

use std::io;

use groundsense_data::{Entry, Error, Notice, Result};
use groundsense_formats::recording::RecordingReader;

use super::{Answer, Answers, Model, Status, classify};
use crate::input::is_stream;
use crate::{Data, Observer};
use columns::Columns;
pub(super) use fixes::Track;
pub(super) use held_out::held_out_maps;
use pen::Pen;

/// What the two numbers of a position are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates {
    /// Longitude and latitude.
    Degrees,
    /// `x` and `y`, in the frame of the poses.
    Metres,
}

/// An unbroken stretch of the track, of one class and status.
#[derive(Clone, Debug, PartialEq)]
pub struct TrackLine {
    /// The recording, as it was named.
    pub file: String,
    /// In seconds on the recording's clock.
    pub start: f64,
    #[allow(missing_docs)]
    pub end: f64,
    /// Its place in [`SurfaceMap::classes`].
    pub class: usize,
    #[allow(missing_docs)]
    pub status: Status,
    /// The mean confidence of its answers.
    pub confidence: f32,
    #[allow(missing_docs)]
    pub coordinates: Coordinates,
    /// Two or more, which are equal where the robot stood.
    pub points: Vec<[f64; 2]>,
}

/// Classes along the tracks of recordings.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct SurfaceMap {
    pub classes: Vec<String>,
    pub lines: Vec<TrackLine>,
}

/// The track of each of `entries` that has one. A page can do without, so whatever is amiss is only noted.
pub(super) fn tracks_for_page(entries: &[Entry], data: &Data, observer: &dyn Observer) -> Vec<Option<Track>> {
    let note = |what| observer.notice(Notice::Note(what));
    let track = |entry: &Entry| {
        let found = Columns::find(&RecordingReader::open(&entry.path, data.reading()).ok()?, entry, data).ok()?;
        found.iter().find_map(|columns| Track::read(columns, entry, data, &note).map_err(note).ok())
    };
    entries.iter().map(track).collect()
}

/// The track of every recording that can be read, all in degrees or else all in metres.
fn tracks(data: &Data, observer: &dyn Observer) -> Result<Vec<Option<Track>>> {
    if let Some(live) = data.entries().iter().find(|entry| is_stream(&entry.path)) {
        return Err(Error::in_file(&live.name, "a track is drawn from files, not from a live stream"));
    }
    // Classifying names a recording that cannot be read at all.
    let offer = |entry: &Entry| {
        let reader = RecordingReader::open(&entry.path, data.reading()).ok();
        reader.map(|reader| Columns::find(&reader, entry, data)).transpose()
    };
    let offers = data.entries().iter().map(|entry| Ok((entry, offer(entry)?))).collect::<Result<Vec<_>>>()?;
    // The outer error is a recording that has no such columns.
    let read = |kind| -> std::result::Result<Result<Vec<Option<Track>>>, &Entry> {
        let chosen = offers.iter().map(|(entry, found)| {
            found.as_ref().map(|found| found.iter().find(|own| own.coordinates == kind).ok_or(*entry)).transpose()
        });
        let complain = |what| observer.notice(Notice::Damage(what));
        let chosen = chosen.collect::<std::result::Result<Vec<_>, _>>()?.into_iter().zip(data.entries());
        Ok(chosen.map(|(own, entry)| own.map(|own| Track::read(own, entry, data, &complain)).transpose()).collect())
    };
    match read(Coordinates::Degrees) {
        Ok(Ok(tracks)) => Ok(tracks),
        Ok(Err(error)) => {
            let tracks = read(Coordinates::Metres).ok().and_then(Result::ok).ok_or_else(|| error.clone())?;
            observer.notice(Notice::Note(Error { cause: error.cause + "; the poses are drawn instead", ..error }));
            Ok(tracks)
        }
        Err(posed) => read(Coordinates::Metres).unwrap_or_else(|located| {
            let cause = format!("its positions are metres, and those of {} degrees; draw them apart", located.name);
            Err(Error::in_file(&posed.name, cause))
        }),
    }
}

/// Draws answers, and passes them on.
struct Drawing<'a> {
    pens: Vec<Option<Pen<'a>>>,
    current: usize,
    out: &'a mut dyn Answers,
}

impl Answers for Drawing<'_> {
    fn begin(&mut self, recording: usize) {
        self.current = recording;
        self.out.begin(recording);
    }

    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()> {
        if let Some(pen) = &mut self.pens[self.current] {
            pen.add(answer.start..answer.end, answer.label, answer.status, answer.confidence());
        }
        self.out.answer(file, answer)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.finish()
    }
}

/// As [`classify`], and draws the filtered classes along each recording's track.
///
/// Before anything is classified, it is an error if a recording that can be read has no positions.
pub fn classify_along_track(
    model: &Model,
    data: &Data,
    out: &mut dyn Answers,
    observer: &dyn Observer,
) -> Result<SurfaceMap> {
    let (tracks, chain) = (tracks(data, observer)?, model.chain());
    let hop = chain.hop as f64 / f64::from(chain.rate);
    let pens = tracks
        .iter()
        .zip(data.entries())
        .map(|(track, entry)| Some(Pen::new(track.as_ref()?, &entry.name, hop)))
        .collect();
    let mut drawing = Drawing { pens, current: 0, out };
    classify(model, data, &mut drawing, observer)?;
    let mut lines = Vec::new();
    for (pen, entry) in drawing.pens.into_iter().zip(data.entries()) {
        let Some(pen) = pen else { continue };
        let (answered, drawn) = (pen.seconds(), pen.lines());
        let lost = answered - drawn.iter().map(|line| line.end - line.start).sum::<f64>();
        if drawn.is_empty() && answered > 0.0 {
            let cause = "it has no positions at the times of its samples; the two must be on one clock";
            return Err(Error::in_file(&entry.name, cause));
        } else if lost > 2.0 {
            observer.notice(Notice::Note(Error::in_file(
                &entry.name,
                format!("{lost:.1} s have no position, and are not drawn"),
            )));
        }
        lines.extend(drawn);
    }
    Ok(SurfaceMap { classes: model.classes().into_iter().map(str::to_owned).collect(), lines })
}
