//! Cuts recordings into labelled pieces, and settles their classes and groups.

use std::collections::{BTreeMap, HashMap};

use groundsense_core::MAX_CLASSES;
use groundsense_data::{Error, Notice, Result, Span};

use super::dataset::Dataset;
use super::recording::{Recording, Run};
use crate::input::{MARKS, STALE, UNLABELLED, spans};
use crate::{Data, Observer};

/// Changing frames at the start of a piece by which it is recognised.
const FINGERPRINT_FRAMES: usize = 48;

/// An unbroken, labelled stretch of one recording and one group, at least a window long.
pub struct Piece {
    /// The recording, as the user named it.
    pub name: String,
    /// The first frame's time.
    pub start: f64,
    pub frames: Vec<f32>,
    /// Each frame's class.
    pub labels: Vec<u8>,
    pub group: usize,
    /// The row that put it in its group and fold.
    pub span: Span,
    /// `None` if its values hardly change.
    pub fingerprint: Option<u32>,
}

/// The classes, where labels that differ only in letter case are one.
struct Classes(BTreeMap<String, String>);

impl Classes {
    fn gather(known: &[String], data: &Data, recordings: &[Recording]) -> Result<Self> {
        let mut classes = Self(known.iter().map(|name| (name.to_lowercase(), name.clone())).collect());
        // Rows of unreadable files count too, so that a class cannot vanish with its files.
        let listed = data.entries().iter().flat_map(|entry| entry.spans.iter().map(move |span| (span, &entry.name)));
        let listed = listed.filter_map(|(span, name)| Some((span.label.as_ref()?, span, name)));
        let own = recordings
            .iter()
            .flat_map(|own| own.labels.iter().flatten().map(|label| (label, &own.entry.spans[0], &own.entry.name)));
        for (label, span, name) in listed.chain(own).filter(|(label, ..)| !label.is_empty()) {
            if !known.is_empty() && !classes.0.contains_key(&label.to_lowercase()) {
                return Err(spans::error(
                    span,
                    name,
                    format!("the model has no class {label:?}; it knows {}", known.join(", ")),
                ));
            }
            classes.0.entry(label.to_lowercase()).or_insert_with(|| label.clone());
            if classes.0.len() > MAX_CLASSES {
                return Err(spans::error(
                    span,
                    name,
                    format!("{label:?} is one class too many: a model has at most {MAX_CLASSES}"),
                ));
            }
        }
        Ok(classes)
    }

    fn number(&self, label: &str) -> Option<u8> {
        let label = label.to_lowercase();
        self.0.keys().position(|known| *known == label).map(|place| place as u8)
    }
}

fn fingerprint(frames: &[f32], width: usize, vibration: usize) -> Option<u32> {
    let (mut hasher, mut count) = (crc32fast::Hasher::new(), 0);
    let frames = frames.chunks_exact(width).map(|frame| &frame[..vibration]);
    for (_, frame) in frames.clone().zip(frames.skip(1)).filter(|(last, frame)| last != frame).take(FINGERPRINT_FRAMES)
    {
        hasher.update(bytemuck::cast_slice(frame));
        count += 1;
    }
    (count == FINGERPRINT_FRAMES).then(|| hasher.finalize())
}

/// For each frame of each run, the row that it belongs to.
fn claim(recording: &Recording) -> Result<Vec<Vec<Option<u32>>>> {
    let Recording { entry, runs, stamps, .. } = recording;
    let mut claims: Vec<Vec<Option<u32>>> = runs.iter().map(|run| vec![None; run.times.len()]).collect();
    for (row, (span, times)) in entry.spans.iter().zip(spans::resolve(&entry.spans, recording.first_stamp)).enumerate()
    {
        if span.label.is_none() && recording.labels.is_none() {
            let ways = "give it a label in a manifest, a label column, or a folder named for its class";
            return Err(spans::error(span, &entry.name, format!("{} has no label; {ways}", entry.name)));
        }
        let mut selected = 0;
        for (run, claims) in runs.iter().zip(&mut claims) {
            let frames = run.within(&times);
            selected += frames.len();
            let said = |span: &Span| {
                (span.label.as_ref().map(|label| label.to_lowercase()), span.group.clone(), span.fold.clone())
            };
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
    let classes = Classes::gather(&dataset.classes, data, &recordings)?;
    let (width, mut groups) = (dataset.width(), HashMap::new());
    for recording in recordings {
        let (entry, pieces_before) = (&recording.entry, dataset.pieces.len());
        let own_classes: Vec<_> = recording.labels.iter().flatten().map(|label| classes.number(label)).collect();
        let row_classes: Vec<_> = entry.spans.iter().map(|span| classes.number(span.label.as_ref()?)).collect();
        let mut unlabelled = 0;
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
                    let group_key =
                        span.group.as_ref().map(|group| group.to_lowercase()).ok_or_else(|| entry.path.clone());
                    let group_count = groups.len();
                    dataset.pieces.push(Piece {
                        name: entry.name.clone(),
                        start: times[start],
                        fingerprint: fingerprint(&values, width, dataset.channels.layout.vibration()),
                        frames: values,
                        labels: own.iter().flatten().map(|&(_, class)| class).collect(),
                        group: *groups.entry(group_key).or_insert(group_count),
                        span,
                    });
                }
                start += own.len();
            }
        }
        let note = |cause| observer.notice(Notice::Note(Error::in_file(recording.file(), cause)));
        if unlabelled > 0 {
            note(format!("{:.1} s without a label were left out", unlabelled as f64 / dataset.rate));
        }
        if dataset.pieces.len() == pieces_before {
            note(format!("too short for one labelled window of {:.2} s", dataset.window as f64 / dataset.rate));
        }
    }
    if dataset.classes.is_empty() {
        dataset.classes = classes.0.into_values().collect();
    }
    Ok(())
}

/// Puts pieces that begin with the same samples in one group, lest a copy be tested against its original.
pub fn join_copies(pieces: &mut [Piece], observer: &dyn Observer) {
    let mut firsts = HashMap::new();
    for index in 0..pieces.len() {
        let Some(fingerprint) = pieces[index].fingerprint else { continue };
        let first = &pieces[*firsts.entry(fingerprint).or_insert(index)];
        let (group, fold, from) = (first.group, first.span.fold.clone(), pieces[index].group);
        if group != from {
            let cause = format!("begins with the same samples as {}, so the two count as one group", first.name);
            observer.notice(Notice::Note(Error::in_file(&pieces[index].name, cause)));
            for piece in pieces.iter_mut().filter(|piece| piece.group == from) {
                (piece.group, piece.span.fold) = (group, fold.clone());
            }
        }
    }
}
