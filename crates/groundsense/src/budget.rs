//! Finds the most accurate model that fits a microcontroller.

use groundsense_core::classify::Activation;
use groundsense_core::simd::padded;
use groundsense_data::{Error, Result};
use groundsense_learn::search::{Grid, search};
use groundsense_learn::{Ensemble, Examples, Kind, Pace, Settings};
use serde::Serialize;

use crate::export::Needs;

/// Past these, accuracy no longer grows.
const MOST_HIDDEN: usize = 128;
const MOST_TREES: usize = 250;
const LEAST_TREES: usize = 20;
const TREE_DEPTH: usize = 4;
const CLUSTERS_OF_CLASS: usize = 6;

/// The bytes that a model may take on a microcontroller, with the library's code and stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub struct Budget {
    pub flash: Option<usize>,
    pub ram: Option<usize>,
}

impl Budget {
    pub(crate) fn is_set(self) -> bool {
        self != Self::default()
    }

    fn holds(self, needs: Needs) -> bool {
        self.flash.is_none_or(|flash| needs.flash() <= flash) && self.ram.is_none_or(|ram| needs.ram() <= ram)
    }
}

/// One model that was trained for a budget.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its classifiers, in words.
    pub classifiers: String,
    /// The number of features that they read.
    pub features: usize,
    #[allow(missing_docs)]
    pub needs: Needs,
    /// On held-out folds: a terrain model's accuracy, or a vehicle model's macro-F1.
    pub score: f64,
}

/// What a budget cost.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fitting {
    #[allow(missing_docs)]
    pub budget: Budget,
    /// The model that training gives without a budget.
    pub unlimited: Candidate,
    /// Those that fit, the best first. That one was chosen.
    pub candidates: Vec<Candidate>,
}

/// How a model is made smaller than usual.
#[derive(Clone)]
pub(crate) struct Diet {
    /// The most that are read.
    pub features: usize,
    /// If empty, the classifier that was asked for is searched as usual.
    pub main: Vec<Settings>,
    /// The classifier that reads half windows.
    pub quick: Option<Settings>,
}

impl Diet {
    pub fn features(diet: Option<&Self>) -> usize {
        diet.map_or(usize::MAX, |diet| diet.features)
    }

    /// The diet's classifiers, or else the best of one `kind`.
    pub fn ensemble(diet: Option<&Self>, kind: Kind, grid: Grid, examples: &Examples, seed: u64) -> Ensemble {
        let settings = match diet {
            Some(diet) if !diet.main.is_empty() => &diet.main[..],
            _ => &[search(kind, grid, examples, seed).settings],
        };
        Ensemble::fit_narrow(settings, grid, examples, Self::features(diet), seed)
    }

    /// The clusters of each class, by which the unfamiliar is told. On a diet, all fill one stored panel.
    pub fn clusters(diet: Option<&Self>, classes: usize) -> usize {
        diet.map_or(usize::MAX, |_| padded(classes) / classes).min(CLUSTERS_OF_CLASS)
    }
}

/// What the search must know of a job.
pub(crate) struct Job<'a, M> {
    pub classes: usize,
    pub classifier: Option<Kind>,
    /// The diets' features, falling. None at all leaves the usual model as it is.
    pub features: &'a [usize],
    pub has_quick_head: bool,
    pub fit: &'a dyn Fn(Option<&Diet>) -> Result<M>,
    pub measure: &'a dyn Fn(&M) -> Candidate,
}

impl<M> Job<'_, M> {
    /// The bytes of a layer with so many inputs and outputs, and a little for its framing.
    fn layer_bytes(inputs: usize, outputs: usize) -> usize {
        4 * (inputs + 1) * padded(outputs) + 128
    }

    fn network(&self, features: usize, room: usize) -> Option<Settings> {
        let fits =
            |&hidden: &usize| Self::layer_bytes(features, hidden) + Self::layer_bytes(hidden, self.classes) <= room;
        let hidden = (padded(1)..=MOST_HIDDEN).rev().step_by(padded(1)).find(fits)?;
        let dropout = if hidden > 32 { 0.2 } else { 0.1 };
        Some(Settings::Mlp { hidden, activation: Activation::Relu, dropout, pace: Pace::USUAL })
    }

    fn trees(&self, room: usize) -> Option<Settings> {
        let trees = (room.saturating_sub(256) / ((16 + 4 * self.classes) << TREE_DEPTH)).min(MOST_TREES);
        (trees >= LEAST_TREES).then_some(Settings::Boosted { trees, depth: TREE_DEPTH, rate: None })
    }

    /// The ways to spend `room` bytes on classifiers of so many `features`.
    fn diets(&self, features: usize, room: usize) -> Vec<Diet> {
        let diet = |main: &[Option<Settings>], quick| {
            Some(Diet { features, main: main.iter().copied().collect::<Option<_>>()?, quick })
        };
        let (network, trees) = (diet(&[self.network(features, room)], None), diet(&[self.trees(room)], None));
        // A second head has its own scaling.
        let half = self.network(features, room.saturating_sub(12 * features + 640) / 2);
        let all = match self.classifier {
            // For their bytes, trees did worse than a network, alone and beside one.
            None => vec![network, diet(&[half], half).filter(|_| self.has_quick_head)],
            Some(Kind::Mlp) => vec![network],
            Some(Kind::Boosted) => vec![trees],
            Some(_) => vec![diet(&[], None)],
        };
        all.into_iter().flatten().collect()
    }

    /// The best model within `budget`. `step` hears how many numbers of features are done, of how many.
    pub fn fit_within(&self, budget: Budget, step: &dyn Fn(usize, usize)) -> Result<(M, Fitting)> {
        let make = |diet: Option<&Diet>| (self.fit)(diet).map(|model| ((self.measure)(&model), model));
        step(0, self.features.len() + 1);
        let mut made = vec![make(None)?];
        let unlimited = made[0].0.clone();
        for (done, &features) in self.features.iter().enumerate().filter(|_| !budget.holds(unlimited.needs)) {
            if done > 0 && features >= unlimited.features {
                continue;
            }
            step(done + 1, self.features.len() + 1);
            // The smallest classifier shows what all else takes.
            let linear = make(Some(&Diet { features, main: vec![Settings::Lda { shrinkage: 0.05 }], quick: None }))?;
            let Candidate { features, needs, .. } = linear.0;
            let rest = needs.flash().saturating_sub(Self::layer_bytes(features, self.classes));
            made.extend(self.classifier.is_none().then_some(linear));
            for diet in self.diets(features, budget.flash.unwrap_or(usize::MAX).saturating_sub(rest + 256)) {
                made.push(make(Some(&diet))?);
            }
        }
        let [flash, ram] =
            [Needs::flash, Needs::ram].map(|of| made.iter().map(|own| of(own.0.needs)).min().unwrap_or(0));
        made.retain(|own| budget.holds(own.0.needs));
        made.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
        let (candidates, models): (Vec<_>, Vec<_>) = made.into_iter().unzip();
        let model = models.into_iter().next().ok_or_else(|| {
            Error::new(format!(
                "no model fits: with the library, the least is {}k of flash and {}k of RAM. \
                 A shorter --window, a lower --model-rate or fewer channels take less",
                flash.div_ceil(1024),
                ram.div_ceil(1024)
            ))
        })?;
        Ok((model, Fitting { budget, unlimited, candidates }))
    }
}

/// The classifiers that count, in words.
pub(crate) fn in_words(tried: &[crate::training::Tried]) -> String {
    let named = tried.iter().filter(|own| own.power > 0.0).map(|own| {
        let size = own.parameters.split(' ').find(|word| word.starts_with("hidden") || word.starts_with("trees"));
        size.map_or(own.classifier.clone(), |size| format!("{} {size}", own.classifier))
    });
    named.collect::<Vec<_>>().join(" + ")
}
