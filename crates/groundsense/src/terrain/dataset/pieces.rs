//! Cuts recordings into labelled pieces, and settles their classes and groups.

use std::collections::HashMap;
use std::ops::Range;

use groundsense_data::{Error, Notice, Result, Span, label_key};
use groundsense_learn::path::stretches;

use super::fingerprints;
use super::recording::{Recording, Run};
use super::{Dataset, NAMELESS};
use crate::input::classes::Classes;
use crate::input::{MARKS, STALE, UNLABELLED, spans};
use crate::plan::rounded;
use crate::{Data, Observer};

/// An unbroken, labelled stretch of one recording and one group, at least a window long.
pub struct Piece {
    /// The recording, as the user named it.
    pub name: String,
    /// Its place in [`Dataset::entries`].
    pub entry: usize,
    /// Each frame's time.
    pub times: Vec<f64>,
    pub frames: Vec<f32>,
    /// Each frame's class.
    pub labels: Vec<u8>,
    pub group: usize,
    /// The row that put it in its group and fold.
    pub span: Span,
    /// Each frame at which the row or the class changes, and the row's place among the entry's spans.
    pub rows: Vec<(usize, usize)>,
    /// By which a copy of it, or of a part of it, is recognised.
    pub fingerprints: Vec<u32>,
}

impl Piece {
    /// The times that `frames` span, to one period after the last.
    pub fn seconds(&self, frames: Range<usize>, rate: f64) -> Range<f64> {
        self.times[frames.start]..self.times.get(frames.end).copied().unwrap_or(self.times[frames.end - 1] + 1.0 / rate)
    }

    /// As [`Self::seconds`], to the microsecond and never -0, for results.
    pub fn edges(&self, frames: Range<usize>, rate: f64) -> [f64; 2] {
        let Range { start, end } = self.seconds(frames, rate);
        [start, end].map(|time| rounded(time, 6))
    }
}

/// Rows of unreadable files count too, so that a class cannot vanish with its files.
fn gather_classes(known: &[String], data: &Data, recordings: &[Recording]) -> Result<Classes> {
    let own = recordings
        .iter()
        .flat_map(|own| own.labels.iter().flatten().map(|label| (label, &own.entry.spans[0], &own.entry.name)));
    Classes::gather(known, data.labels().chain(own))
}

/// For each frame of each run, the row that it belongs to.
fn claim(recording: &Recording) -> Result<Vec<Vec<Option<u32>>>> {
    let Recording { entry, runs, stamps, .. } = recording;
    let mut claims: Vec<Vec<Option<u32>>> = runs.iter().map(|run| vec![None; run.times.len()]).collect();
    for (row, (span, times)) in entry.spans.iter().zip(spans::resolve(&entry.spans, recording.first_stamp)).enumerate()
    {
        if span.label.is_none() && recording.labels.is_none() {
            let ways = "give it a label in a manifest or a label column, \
                        or put it in a folder for its class and name the folder above";
            return Err(spans::error(span, &entry.name, format!("the recording has no label; {ways}")));
        }
        let mut selected = 0;
        for (run, claims) in runs.iter().zip(&mut claims) {
            let frames = run.within(&times);
            selected += frames.len();
            let said = |span: &Span| (span.label.as_deref().map(label_key), span.group.clone(), span.fold.clone());
            let mut rivals: Vec<u32> = claims[frames.clone()].iter().flatten().copied().collect();
            rivals.dedup();
            if let Some(rival) =
                rivals.iter().map(|&rival| &entry.spans[rival as usize]).find(|rival| said(rival) != said(span))
            {
                let other = rival.origin.as_ref().map_or("another row".to_owned(), |(_, line)| format!("line {line}"));
                return Err(spans::error(
                    span,
                    &entry.name,
                    format!("overlaps {other} in {}, with another label, group or fold", entry.name),
                ));
            }
            claims[frames].fill(Some(row as u32));
        }
        if selected == 0 && (span.start.is_some() || span.end.is_some()) {
            return Err(spans::selects_nothing(span, &entry.name, stamps));
        }
    }
    Ok(claims)
}

/// Adds the pieces of `recordings` to `dataset`, and sets its classes if it has none.
pub fn cut(dataset: &mut Dataset, data: &Data, recordings: Vec<Recording>, observer: &dyn Observer) -> Result<()> {
    let classes = match dataset.classes == [NAMELESS] {
        true => Classes::gather(&dataset.classes, std::iter::empty())?,
        false => gather_classes(&dataset.classes, data, &recordings)?,
    };
    let (width, mut groups) = (dataset.width(), HashMap::new());
    for recording in recordings {
        let (entry, pieces_before) = (&recording.entry, dataset.pieces.len());
        let own_classes: Vec<_> = recording.labels.iter().flatten().map(|label| classes.number(label)).collect();
        let row_classes: Vec<_> = entry.spans.iter().map(|span| classes.number(span.label.as_ref()?)).collect();
        let (mut unlabelled, mut too_short) = (0, Vec::new());
        for (Run { times, frames, .. }, claims) in recording.runs.iter().zip(claim(&recording)?) {
            let class_of = |(frame, row): (&[f32], Option<u32>)| {
                let row = row.filter(|_| frame[width + 1] != STALE)? as usize;
                let class = row_classes[row]
                    .or_else(|| own_classes[(frame[width] != UNLABELLED).then_some(frame[width] as usize)?]);
                unlabelled += usize::from(class.is_none());
                Some((row, class?))
            };
            let labelled: Vec<_> = frames.chunks_exact(width + MARKS).zip(claims).map(class_of).collect();
            let side = |row: usize| (&entry.spans[row].group, &entry.spans[row].fold);
            let mut start = 0;
            for own in labelled.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a.0 == b.0 || side(a.0) == side(b.0))) {
                if let Some((row, _)) = own[0].filter(|_| own.len() >= dataset.window) {
                    let mut values = Vec::with_capacity(own.len() * width);
                    frames
                        .chunks_exact(width + MARKS)
                        .skip(start)
                        .take(own.len())
                        .for_each(|frame| values.extend_from_slice(&frame[..width]));
                    let span = entry.spans[row].clone();
                    let group_key = span.group.as_deref().map(label_key).ok_or_else(|| entry.path.clone());
                    let group_count = groups.len();
                    dataset.pieces.push(Piece {
                        name: entry.name.clone(),
                        entry: dataset.entries.len(),
                        times: times[start..][..own.len()].to_vec(),
                        rows: stretches(own).filter_map(|row| Some((row.start, own[row.start]?.0))).collect(),
                        fingerprints: fingerprints::of(&values, dataset.channels.layout),
                        frames: values,
                        labels: own.iter().flatten().map(|&(_, class)| class).collect(),
                        group: *groups.entry(group_key).or_insert(group_count),
                        span,
                    });
                } else if let Some((row, _)) = own[0] {
                    too_short.push(&entry.spans[row]);
                }
                start += own.len();
            }
        }
        let note = |cause| observer.notice(Notice::Note(Error::in_file(recording.file(), cause)));
        if unlabelled > 0 {
            note(format!("{:.1} s without a label were left out", unlabelled as f64 / dataset.rate));
        }
        if dataset.pieces.len() == pieces_before {
            let kind = if dataset.classes == [NAMELESS] { "" } else { "labelled " };
            note(format!("too short for one {kind}window of {:.2} s", dataset.window as f64 / dataset.rate));
        } else if let Some(first) = too_short.first() {
            let cause = format!(
                "labelled stretches of {} that are shorter than a window were left out: {}",
                entry.name,
                too_short.len()
            );
            observer.notice(Notice::Note(spans::error(first, &entry.name, cause)));
        }
        dataset.entries.push(recording.entry);
    }
    if dataset.classes.is_empty() {
        dataset.classes = classes.names();
    }
    Ok(())
}
