use groundsense_core::classify::{self, Blend};
use groundsense_data::{Error, Result, checkpoint};
use groundsense_learn::search::{Grid, search_rest};
use groundsense_learn::{Ensemble, Examples, Given, Kind, Settings, Words, fit};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::{count_classes, folds};
use super::preparation::Preparation;
use super::sealed::{seal, unseal};
use super::{RowWise, Rows};

/// What `auto` tries. LDA wins on very little data; the others win, and blend well, on more.
const LIKELY_WINNERS: [Kind; 4] = [Kind::Svm, Kind::Mlp, Kind::Boosted, Kind::Lda];
/// Rows that share one pass over a model's weights.
const BATCH: usize = 64;

/// How a [`Classifier`] is trained.
#[derive(Clone, Debug)]
pub struct ClassifierOptions {
    /// `None` is `auto`: the likely winners are tried, each on its [most rows](Kind::most_rows), and blended.
    pub kind: Option<Kind>,
    /// The parameters that are not searched for.
    pub given: Given,
    /// Whether the posteriors are calibrated on held-out folds. `auto` always does so, since that weighs its blend.
    pub calibrate: bool,
    /// Whether the features are standardised and weighted first.
    pub scale: bool,
    /// The same rows and seed give the same classifier.
    pub seed: u64,
}

impl Default for ClassifierOptions {
    fn default() -> Self {
        Self { kind: None, given: Given::default(), calibrate: true, scale: true, seed: 0 }
    }
}

#[derive(Serialize, Deserialize)]
struct Description {
    dims: usize,
    classes: usize,
    preparation: Preparation,
    is_blend: bool,
    effort: usize,
    iterations: usize,
    /// The name and parameters of each classifier that has a say.
    chosen: Vec<(String, String)>,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each classifier")]
enum View<'a> {
    Plain(classify::Classifier<'a>),
    Blend(Blend<'a>),
}

// Checking the words takes longer than a query, so the view of them is kept.
self_cell::self_cell!(
    struct Fitted {
        owner: Words,
        #[covariant]
        dependent: View,
    }
);

/// A fitted classifier. Its outputs are each class's probability.
pub struct Classifier {
    description: Description,
    fitted: Fitted,
}

/// A covariance grows with the square of the features.
fn most_features(kind: Kind) -> usize {
    match kind {
        Kind::Qda => 2048,
        Kind::Lda => 4096,
        _ => 65_536,
    }
}

fn iterations(settings: Settings, rows: usize) -> usize {
    match settings {
        Settings::Mlp { activation, pace, .. } => fit::epochs(Some(activation), pace, rows),
        Settings::Logistic { pace, .. } => fit::epochs(None, pace, rows),
        Settings::Boosted { trees, .. } => trees,
        _ => 1,
    }
}

impl Classifier {
    /// `labels` and `groups` are counted from zero. Parameters and calibration are fitted on their [`folds`].
    pub fn fit(rows: Rows<'_>, labels: &[u32], groups: Option<&[u32]>, options: &ClassifierOptions) -> Result<Self> {
        let ClassifierOptions { kind, given, calibrate, scale, seed } = *options;
        given.check(kind)?;
        let (dims, classes) = (rows.width(), count_classes(labels, rows.count())?);
        let kinds = kind.map_or(LIKELY_WINNERS.to_vec(), |kind| vec![kind]);
        if let Some(&kind) = kinds.iter().find(|&&kind| dims > most_features(kind)) {
            return Err(Error::new(format!(
                "X has {dims} features, and {} takes {} at most",
                kind.name(),
                most_features(kind)
            )));
        }
        let (rows, folds) = (rows.to_vec(Preparation::limit(scale))?, folds(labels, groups)?);
        if classes < 2 {
            return Err(Error::new("y has only one class, and a classifier needs two or more"));
        }
        let mut examples = Examples { dims, classes, rows, labels: labels.to_vec(), folds };
        let preparation = Preparation::fit(&examples, scale, kind);
        preparation.apply(&mut examples.rows);
        let winner = |&kind| search_rest(kind, Grid::Default, &given, &examples, seed).settings;
        let mut chosen: Vec<Settings> = kinds.par_iter().map(winner).collect();
        let is_blend = calibrate || kind.is_none();
        let words = if is_blend {
            let most_rows = if kind.is_none() { Kind::most_rows } else { |_| usize::MAX };
            let ensemble = Ensemble::fit_to_most(&chosen, Grid::Default, &examples, most_rows, seed);
            chosen = ensemble.members.iter().filter(|own| own.power > 0.0).map(|own| own.settings).collect();
            ensemble.words()
        } else {
            fit::fit(chosen[0], &examples, seed)
        };
        let local = if let Settings::SvmKnn { k, .. } = chosen[0] { k.min(labels.len()) } else { 0 };
        let description = Description {
            dims,
            classes,
            preparation,
            is_blend,
            effort: words.bytes().len() / 4 + 100 * classes * classes + local * local * (dims + 500),
            iterations: chosen.iter().map(|&own| iterations(own, labels.len())).max().unwrap_or(1),
            chosen: chosen.iter().map(|own| (own.kind().name().into(), own.to_string())).collect(),
        };
        Self::open(description, words)
    }

    fn open(description: Description, words: Words) -> Result<Self> {
        let Description { dims, classes, is_blend, .. } = description;
        let fitted = Fitted::try_new(words, |words| match is_blend {
            true => Blend::read(&mut words.reader(), dims, classes).map(View::Blend),
            false => classify::Classifier::read(&mut words.reader(), dims, classes).map(View::Plain),
        });
        Ok(Self { description, fitted: fitted.map_err(Error::new)? })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unseal(bytes).and_then(|(description, words)| Self::open(description, words))
    }

    #[allow(missing_docs)]
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(&self.description, self.fitted.borrow_owner().bytes())
    }

    /// The name and parameters of each classifier that has a say.
    pub fn chosen(&self) -> &[(String, String)] {
        &self.description.chosen
    }

    /// The epochs or the rounds of boosting that it was trained for; else 1.
    pub fn iterations(&self) -> usize {
        self.description.iterations
    }
}

impl RowWise for Classifier {
    fn outputs(&self) -> usize {
        self.description.classes
    }

    fn effort(&self, _: Rows<'_>) -> usize {
        self.description.effort
    }

    fn apply(&self, rows: Rows<'_>, out: &mut [f32]) -> Result<()> {
        let Description { dims, classes, ref preparation, effort, .. } = self.description;
        rows.check_width(dims)?;
        rows.check_room(classes, out)?;
        // Slow queries go in smaller batches, so that checkpoints stay close.
        let (view, batch) = (self.fitted.borrow_dependent(), ((1 << 30) / effort).min(rows.count()).clamp(1, BATCH));
        let scratch_len = match view {
            View::Plain(own) => own.scratch_len(batch),
            View::Blend(own) => own.scratch_len(batch),
        };
        let (mut buffer, mut scaled, mut scratch) = (Vec::new(), Vec::new(), vec![0.0; scratch_len]);
        for (rows, out) in rows.chunks(batch).zip(out.chunks_mut(batch * classes)) {
            checkpoint();
            let mut rows =
                rows.read(&mut buffer, Preparation::limit(matches!(preparation, Preparation::Scale { .. })))?;
            if !matches!(preparation, Preparation::Nothing) {
                rows.clone_into(&mut scaled);
                preparation.apply(&mut scaled);
                rows = &scaled;
            }
            match view {
                View::Plain(own) => own.posteriors(rows, out, &mut scratch),
                View::Blend(own) => own.posteriors(rows, out, &mut scratch),
            }
        }
        Ok(())
    }
}
