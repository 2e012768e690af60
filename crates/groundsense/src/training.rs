//! What the training of every job has in common.

use std::time::Instant;

use groundsense_learn::scores::Spread;
use groundsense_learn::{Examples, Member, Settings, fit};
use serde::{Deserialize, Serialize};

const TIMED_QUERIES: usize = 100;

/// Whose recipe is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preset {
    /// Whatever measures best.
    #[default]
    Default,
    /// The features, classifiers and parameters of the job's paper: Komma and Zell's for terrain, and
    /// Starzacher and Rinner's for vehicles. Posteriors stay as the classifiers give them.
    Paper,
}

/// One classifier that training tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tried {
    /// Its name, as `--classifier` takes it.
    pub classifier: String,
    /// The parameters that the search found.
    pub parameters: String,
    /// Its accuracy alone, on held-out folds.
    pub accuracy: f64,
    /// Its power in the blend; zero if it was left out.
    pub power: f32,
}

impl Tried {
    pub(crate) fn of(member: &Member) -> Self {
        let (classifier, parameters) = (member.settings.kind().name().into(), member.settings.to_string());
        Self { classifier, parameters, accuracy: member.accuracy, power: member.power }
    }
}

/// The wall-clock seconds that `work` takes.
pub(crate) fn seconds_of(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// What a classifier costs, fitted without the first fold and asked about that one.
pub(crate) struct Cost {
    pub training_seconds: f64,
    /// One query at a time.
    pub query_seconds: Spread,
    pub bytes: usize,
}

impl Cost {
    pub fn of(settings: Settings, examples: &Examples, seed: u64) -> Self {
        let [rest, queries] =
            [false, true].map(|is_first| examples.subset(|row| (examples.folds[row] == 0) == is_first));
        let started = Instant::now();
        let fitted = fit::fit(settings, &rest.thinned(settings.kind().most_rows()), seed);
        let training_seconds = started.elapsed().as_secs_f64();
        let classifier = fitted.classifier(examples.dims, examples.classes);
        let (mut out, mut scratch) = (vec![0.0; examples.classes], vec![0.0; classifier.scratch_len(1)]);
        let ask = |(row, _)| seconds_of(|| classifier.posteriors(row, std::hint::black_box(&mut out), &mut scratch));
        let query_seconds = Spread::of(queries.thinned(TIMED_QUERIES).iter().map(ask)).unwrap_or_default();
        Self { training_seconds, query_seconds, bytes: fitted.bytes().len() }
    }
}

/// The name of each of `kinds`, and what `run` makes of it. A process runs one at a time, so that none disturbs
/// another's timing.
pub(crate) fn contend<T: Serialize + serde::de::DeserializeOwned>(
    kinds: &[groundsense_learn::Kind],
    observer: &dyn crate::Observer,
    run: impl Fn(groundsense_learn::Kind) -> T,
) -> crate::Result<impl Iterator<Item = (&'static str, T)>> {
    let made = crate::cluster::all(kinds.len(), observer, |places, observer| {
        let begun = places.iter().inspect(|&&done| observer.progress(kinds[done].name(), done, kinds.len()));
        begun.map(|&place| run(kinds[place])).collect()
    })?;
    Ok(kinds.iter().map(|kind| kind.name()).zip(made))
}
