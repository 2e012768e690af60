//! Starzacher and Rinner's comparison of features and classifiers, on the user's data.

use groundsense_core::sound::Recipe;
use groundsense_core::sound::paper::Feature;
use groundsense_data::Result;
use groundsense_learn::scores::paired_t_test;
use groundsense_learn::search::search;
use groundsense_learn::{Ensemble, Examples, Kind};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::folds::Split;
use super::train;
use crate::scores::{Confusion, Spread};
use crate::training::{Cost, seconds_of};
use crate::vehicle::{Preset, TrainOptions};
use crate::{Data, Observer};

/// The rows of the paper's Table I, under its names, and then the features that it tried and left.
const TIMED: [(&str, &[Feature]); 8] = [
    ("ste", &[Feature::Energy]),
    ("ber", &[Feature::MiddleBand, Feature::HighBand]),
    ("spbw", &[Feature::Bandwidth]),
    ("spro", &[Feature::RollOff]),
    ("cep", &[Feature::Cepstrum]),
    ("zcr", &[Feature::ZeroCrossings]),
    ("centroid", &[Feature::Centroid]),
    ("flux", &[Feature::Flux]),
];

/// The wall-clock seconds that a feature takes for one clip.
#[derive(Clone, Debug, Serialize)]
pub struct FeatureTime {
    #[allow(missing_docs)]
    pub feature: &'static str,
    /// For each class.
    pub seconds: Vec<Spread>,
}

/// One classifier's figures. Times are wall-clock seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contender {
    #[allow(missing_docs)]
    #[serde(skip_deserializing)]
    pub classifier: &'static str,
    /// The parameters that won the search.
    pub parameters: String,
    /// One fit with them, without the first fold.
    pub training_seconds: f64,
    /// One query at a time, without its features.
    pub query_seconds: Spread,
    /// For each class: all features of a clip, and its query.
    pub total_seconds: Vec<f64>,
    /// The longest of those, as a share of [`Comparison::DEADLINE`].
    pub deadline_share: f64,
    /// The size of that fit in a model file.
    pub bytes: usize,
    /// Over the folds.
    pub accuracy: Spread,
    /// Of all held-out clips.
    pub macro_f1: f64,
    #[allow(missing_docs)]
    pub fold_macro_f1: Vec<f64>,
    #[allow(missing_docs)]
    pub confusion: Confusion,
    /// Against the best, the two-tailed p-value of a t-test on the folds' macro-F1.
    pub p_value: Option<f64>,
}

/// The outcome of [`compare`].
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    #[allow(missing_docs)]
    pub classes: Vec<String>,
    /// What was held out, in words.
    pub method: String,
    /// The number of clips.
    pub clips: usize,
    /// The number of features.
    pub features: usize,
    /// The last is of all that the classifiers read, worked out together.
    pub feature_times: Vec<FeatureTime>,
    /// The best in macro-F1 first.
    pub contenders: Vec<Contender>,
}

impl Comparison {
    /// The seconds that the paper allows for a vehicle's features and class.
    pub const DEADLINE: f64 = 1.0;
    /// The paper's classifiers.
    pub const PAPER_KINDS: [Kind; 6] = [Kind::Svm, Kind::Mlp, Kind::Qda, Kind::Lda, Kind::NaiveBayes, Kind::Knn];
}

fn feature_times(dataset: &Dataset) -> Vec<FeatureTime> {
    let (recipe, mut row) = (dataset.recipe, vec![0.0; dataset.recipe.dims()]);
    let mut scratch = vec![0.0; recipe.scratch_len()];
    let mut time = |feature, only: Option<&[Feature]>| {
        let mut run = |sound: &[f32]| match only {
            Some(features) => Recipe::extract_papers(features, sound, std::hint::black_box(&mut row), &mut scratch),
            None => recipe.extract(sound, None, std::hint::black_box(&mut row), &mut scratch),
        };
        let of_class = |class| {
            let sounds = dataset.clips.iter().filter(|clip| clip.label == class && !clip.sound.is_empty());
            Spread::of(sounds.map(|clip| seconds_of(|| run(&clip.sound)))).unwrap_or_default()
        };
        FeatureTime { feature, seconds: (0..dataset.classes.len() as u32).map(of_class).collect() }
    };
    let singly = TIMED.into_iter().filter(|_| recipe == Recipe::Paper).map(|(name, features)| (name, Some(features)));
    singly
        .chain([(if recipe == Recipe::Paper { "all six" } else { "all" }, None)])
        .map(|own| time(own.0, own.1))
        .collect()
}

fn contend(
    kind: Kind,
    split: &Split<'_>,
    examples: &Examples,
    extraction: &[Spread],
    options: &TrainOptions,
) -> Contender {
    let settings = search(kind, options.grid(), examples, options.seed).settings;
    let Cost { training_seconds, query_seconds, bytes } = Cost::of(settings, examples, options.seed);
    let ensemble = Ensemble::fit(&[settings], options.grid(), examples, options.seed);
    let (_, held_out) = train::weigh(&ensemble, examples, split.clips.len(), options.preset);
    let mut by_fold = vec![Confusion::new(examples.classes); split.fold_count() as usize];
    for ((clip, fold), row) in split.clips.iter().zip(held_out.chunks_exact(examples.classes)) {
        by_fold[*fold as usize].add(clip.label as usize, groundsense_core::simd::argmax(row));
    }
    let confusion = Confusion::of(&examples.labels, &held_out, examples.classes);
    let total_seconds: Vec<f64> = extraction.iter().map(|features| features.mean + query_seconds.mean).collect();
    Contender {
        classifier: kind.name(),
        parameters: settings.to_string(),
        training_seconds,
        query_seconds,
        deadline_share: total_seconds.iter().copied().fold(0.0, f64::max) / Comparison::DEADLINE,
        total_seconds,
        bytes,
        accuracy: Spread::of(by_fold.iter().map(Confusion::accuracy)).unwrap_or_default(),
        macro_f1: confusion.macro_f1(),
        fold_macro_f1: by_fold.iter().map(Confusion::macro_f1).collect(),
        confusion,
        p_value: None,
    }
}

/// Searches, times and scores each of `kinds` on the same clips and folds of whole groups. No `kinds` means
/// all ten, or the paper's six. The folds that choose the parameters also score them.
pub fn compare(data: &Data, kinds: &[Kind], options: &TrainOptions, observer: &dyn Observer) -> Result<Comparison> {
    let usual = if options.preset == Preset::Paper { &Comparison::PAPER_KINDS[..] } else { &Kind::ALL };
    let (dataset, kinds) = (Dataset::load(data, options, observer)?, if kinds.is_empty() { usual } else { kinds });
    let split = Split::of(&dataset, true, observer)?;
    let ((examples, _), feature_times) = (split.examples(), feature_times(&dataset));
    let run = |kind| contend(kind, &split, &examples, &feature_times[feature_times.len() - 1].seconds, options);
    let found = crate::training::contend(kinds, observer, run)?;
    let mut contenders: Vec<_> = found.map(|(classifier, own)| Contender { classifier, ..own }).collect();
    contenders.sort_by(|a, b| b.macro_f1.total_cmp(&a.macro_f1));
    if let [best, rest @ ..] = &mut contenders[..] {
        rest.iter_mut().for_each(|own| own.p_value = paired_t_test(&own.fold_macro_f1, &best.fold_macro_f1));
    }
    let (method, clips, features) = (split.describe(), split.clips.len(), examples.dims);
    Ok(Comparison { classes: dataset.classes.clone(), method, clips, features, feature_times, contenders })
}
