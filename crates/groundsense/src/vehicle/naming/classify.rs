//! Runs a model over clips.

use groundsense_core::sound::{Detector, RATE};
use groundsense_data::Result;

use super::classifier::check_rate;
use crate::rows::{Cell, Rows, unwritable};
use crate::vehicle::sounds::cutting::Cut;
use crate::vehicle::sounds::stretches::{Stretch, Stretches};
use crate::vehicle::{Classifier, Status, TriggerFile};
use crate::{Data, Observer};

/// Whether the pass-by at the middle of `cut` overlaps another.
fn overlaps(cut: &Cut, rate: u32) -> bool {
    let (mut detector, mut overlaps) = (Detector::new(rate as f32 / 2.0), false);
    let middle = cut.window.start.midpoint(cut.window.end) as u64;
    let mut see =
        |own: groundsense_core::sound::PassBy| overlaps |= own.overlaps && own.time.abs_diff(middle) < RATE.into();
    detector.push(&cut.samples, &mut see);
    detector.finish(see);
    overlaps
}

/// Gives `rows` the class of the loudest moment of each clip: a file, or the stretch of a manifest's row.
///
/// A recording that cannot be read is reported to `observer` as damage, and the others are still
/// classified. It is an error only if none could be read.
pub fn classify(
    classifier: &Classifier<'_>,
    data: &Data,
    triggers: Option<&TriggerFile>,
    rows: &mut dyn Rows,
    observer: &dyn Observer,
) -> Result<()> {
    let (recipe, classes) = (classifier.recipe(), classifier.model().classes());
    let stretches = Stretches::open(data, false, triggers, Some(classifier.model()), observer)?;
    let answer = |classifier: &mut Classifier<'_>, recording: usize, _: &Stretch, cut: &Cut, values: &[f32]| {
        let mut answer = classifier.answer(cut.window(), values);
        if overlaps(cut, stretches.timeline.recordings[recording].info.rate) {
            answer.status = Status::Overlap;
        }
        answer
    };
    let heard = crate::cluster::all(stretches.by_recording.len(), observer, |places, observer| {
        let check = |rate| check_rate(recipe, rate);
        stretches.listen(places, recipe.window(), check, || classifier.clone(), answer, observer)
    })?;
    let answers = stretches.gather(heard, observer)?;
    let ends = if answers.iter().any(|own| own.0.is_part()) { &["start", "end"][..] } else { &[] };
    let columns = ["file", "label", "confidence", "status"].into_iter().map(String::from);
    rows.begin(
        columns
            .chain(classes.iter().map(|class| format!("p_{class}")))
            .chain(ends.iter().map(|&end| end.into()))
            .collect(),
    );
    for (stretch, answer) in &answers {
        let (name, label, status) = (&*stretch.name, classes[answer.label()], answer.status.name());
        let number = |value: f32| Cell::Number(value.into(), 6);
        let fixed = [Cell::text(name), Cell::text(label), number(answer.confidence()), Cell::text(status)];
        let times = [stretch.seconds.start, stretch.seconds.end].map(|time| Some(time).filter(|time| time.is_finite()));
        let times = times.into_iter().take(ends.len()).map(|time| Cell::maybe(time, |time| Cell::Number(time, 3)));
        rows.row(&mut fixed.into_iter().chain(answer.probabilities.iter().copied().map(number)).chain(times))
            .map_err(unwritable)?;
    }
    rows.finish().map_err(unwritable)
}
