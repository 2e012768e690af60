//! Finds the stretches whose label the held-out predictions contradict.

use std::collections::BTreeMap;

use groundsense_learn::path::{cheapest, stretches};
use serde::Serialize;

use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::Split;
use crate::terrain::dataset::pieces::Piece;

/// Keeps one wild window from deciding.
const LEAST_PROBABILITY: f32 = 0.02;
/// What a change of class within one labelled stretch costs, in the log-likelihood of windows that do not overlap.
const CHANGE: f32 = 4.0;
/// The least length of a suspect that is most of its labelled stretch, and of one that is less, in windows.
const LEAST_WHOLE: f32 = 2.0;
const LEAST_PART: f32 = 12.0;
/// How many times likelier than its label the other class must be.
const LEAST_ODDS: f32 = 3.0;

/// A stretch that feels like another class than its label, to classifiers that were trained without it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// The recording, as it was named.
    pub file: String,
    /// In seconds on the recording's clock.
    pub start: f64,
    #[allow(missing_docs)]
    pub end: f64,
    #[allow(missing_docs)]
    pub label: String,
    #[allow(missing_docs)]
    pub feels_like: String,
    /// The mean probability of `feels_like`, over its windows.
    pub confidence: f32,
    /// The manifest that lists it, if one does.
    pub manifest: Option<String>,
    /// Its line there.
    pub line: Option<u64>,
}

/// A moving window's middle frame in its piece, and its held-out posterior.
type Opinion<'a> = (usize, &'a [f32]);

/// The suspects among the `frames` of one row and label.
fn in_stretch(
    dataset: &Dataset,
    piece: &Piece,
    (frames, row): (std::ops::Range<usize>, usize),
    opinions: &[Opinion<'_>],
    stride: usize,
) -> Vec<Suspect> {
    let (classes, label) = (dataset.classes.len(), usize::from(piece.labels[frames.start]));
    let weight = (stride as f32 / dataset.window as f32).min(1.0);
    let cost = |probability: &f32| -weight * (probability + LEAST_PROBABILITY).ln();
    let path = cheapest(&opinions.iter().flat_map(|own| own.1).map(cost).collect::<Vec<_>>(), classes, CHANGE);
    let origin = dataset.entries[piece.entry].spans[row].origin.clone();
    let suspect = |part: std::ops::Range<usize>| {
        let (other, own) = (path[part.start] as usize, &opinions[part.clone()]);
        let mean = |class: usize| own.iter().map(|own| own.1[class]).sum::<f32>() / own.len() as f32;
        let start = if part.start == 0 { frames.start } else { own[0].0 };
        let end = opinions.get(part.end).map_or(frames.end, |next| next.0);
        let least = if 2 * part.len() >= path.len() { LEAST_WHOLE } else { LEAST_PART };
        let is_long = 1.0 + weight * (own.len() - 1) as f32 >= least;
        let [start, end] = piece.edges(start..end.max(start + 1), dataset.rate);
        (other != label && is_long && mean(other) >= LEAST_ODDS * mean(label)).then(|| Suspect {
            file: piece.name.clone(),
            start,
            end,
            label: dataset.classes[label].clone(),
            feels_like: dataset.classes[other].clone(),
            confidence: mean(other),
            manifest: origin.as_ref().map(|(file, _)| file.clone()),
            line: origin.as_ref().map(|&(_, line)| line),
        })
    };
    stretches(&path).filter_map(suspect).collect()
}

/// `posteriors` and `is_moving` are those of the windows of `split` at this `stride`.
pub fn find(
    dataset: &Dataset,
    split: &Split<'_>,
    stride: usize,
    posteriors: &[f32],
    is_moving: &[bool],
) -> Vec<Suspect> {
    let mut answers = posteriors.chunks_exact(dataset.classes.len()).zip(is_moving);
    // A piece that was held out in blocks lies in several slices.
    let mut by_piece = BTreeMap::<_, Vec<Opinion<'_>>>::new();
    for slice in &split.slices {
        let windows = slice.windows_of_every_class(dataset.window, stride);
        let moving = windows.iter().zip(&mut answers).filter(|(_, (_, is_moving))| **is_moving);
        let opinions = moving.map(|(window, (own, _))| (slice.range.start + window.start + dataset.window / 2, own));
        by_piece.entry(dataset.pieces.element_offset(slice.piece)).or_default().extend(opinions);
    }
    let mut suspects = Vec::new();
    for (piece, mut opinions) in by_piece.into_iter().filter_map(|(at, own)| Some((&dataset.pieces[at?], own))) {
        opinions.sort_by_key(|own| own.0);
        let ends = piece.rows.iter().skip(1).map(|next| next.0).chain([piece.labels.len()]);
        for (&(start, row), end) in piece.rows.iter().zip(ends) {
            let [first, last] = [start, end].map(|frame| opinions.partition_point(|own| own.0 < frame));
            suspects.extend(in_stretch(dataset, piece, (start..end, row), &opinions[first..last], stride));
        }
    }
    suspects.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    suspects
}
