//! The labels and the held-out answers of an evaluation, along the track.

use super::{Pen, SurfaceMap, tracks_for_page};
use crate::terrain::Status;
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::Slice;
use crate::terrain::evaluation::trace::Trace;
use crate::{Data, Observer};

/// The labels, and then the filtered answers, of the recordings that have positions.
pub fn held_out_maps(
    dataset: &Dataset,
    traces: &[(Slice<'_>, Trace)],
    data: &Data,
    observer: &dyn Observer,
) -> [SurfaceMap; 2] {
    let tracks = tracks_for_page(&dataset.entries, data, observer);
    let (mut labelled, mut answered) = (Vec::new(), Vec::new());
    for (slice, Trace { steps, .. }) in traces {
        let Some(track) = &tracks[slice.piece.entry] else { continue };
        let (file, times) = (&slice.piece.name, |part: Slice<'_>| slice.piece.seconds(part.range, dataset.rate));
        for own in slice.stretches() {
            labelled.extend(track.lines(file, times(own.clone()), (own.labels()[0].into(), Status::Ok), 1.0));
        }
        let hop = steps.get(1).map_or(0, |second| second.end - dataset.window);
        let mut pen = Pen::new(track, file, hop as f64 / dataset.rate);
        for step in steps {
            let window = times(slice.part(step.end - dataset.window..step.end));
            pen.add(window, step.filtered.answer, step.status, step.filtered.confidence);
        }
        answered.extend(pen.lines());
    }
    [labelled, answered].map(|lines| SurfaceMap { classes: dataset.classes.clone(), lines })
}
