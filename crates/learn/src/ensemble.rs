//! Fits the winners of searches, and keeps those that help on held-out folds.

use groundsense_core::classify::{Blend, MAX_MEMBERS};
use rayon::prelude::*;

use crate::filter::log_priors;
use crate::fit::{fit_splits, fit_without};
use crate::predict::{HeldOut, in_order_of_rows};
use crate::scores::Confusion;
use crate::search::{Grid, search};
use crate::selection::{self, narrowed, narrowed_examples};
use crate::{Examples, Kind, Settings, Words, calibration, posteriors};

/// A member must lower the held-out log-loss by this share to be worth its size and time.
const LEAST_GAIN: f64 = 0.003;

/// A classifier, and what it learns from.
#[derive(Clone, Copy)]
pub struct Lesson<'a> {
    #[allow(missing_docs)]
    pub settings: Settings,
    /// Those of its twins, which only calibrate, and so may learn for a shorter time.
    pub of_twins: Settings,
    /// In the folds of the examples that it is scored on.
    pub examples: &'a Examples,
}

impl<'a> Lesson<'a> {
    /// With twins like itself.
    pub fn new(settings: Settings, examples: &'a Examples) -> Self {
        Self { settings, of_twins: settings, examples }
    }

    fn settings_of(&self, is_twin: bool) -> Settings {
        if is_twin { self.of_twins } else { self.settings }
    }
}

/// One classifier that was tried.
pub struct Member {
    #[allow(missing_docs)]
    pub settings: Settings,
    /// Its accuracy alone, on held-out folds.
    pub accuracy: f64,
    /// Its power in the blend; zero if it was left out.
    pub power: f32,
    whole: Words,
    by_fold: Vec<Words>,
    held_out_logs: Vec<f32>,
}

impl Member {
    fn fit(lesson: Lesson<'_>, examples: &Examples, held_out: &HeldOut<'_>, seed: u64) -> Self {
        let splits: Vec<_> = (0..examples.fold_count() as u32).map(Some).chain([None]).collect();
        let mut by_fold = if lesson.of_twins == lesson.settings {
            fit_splits(&[lesson.settings], lesson.examples, &splits, seed).remove(0)
        } else {
            let fit = |&split| fit_without(split, lesson.settings_of(split.is_some()), lesson.examples, seed);
            // The whole takes longest, and goes first.
            let (whole, twins): (_, Vec<_>) =
                rayon::join(|| fit(&None), || splits[..splits.len() - 1].par_iter().with_max_len(1).map(fit).collect());
            twins.into_iter().chain([whole]).collect()
        };
        let whole = by_fold.pop().expect("the last split holds nothing out");
        let posteriors = held_out.posteriors(&by_fold);
        Self::of(lesson.settings, examples, whole, by_fold, posteriors)
    }

    /// Each twin, and last the whole, reads the features that `kept` has for it.
    fn fit_narrow(lesson: Lesson<'_>, examples: &Examples, kept: &[Vec<u32>], seed: u64) -> Self {
        let part = |all: &Examples, fold: usize, is_in: bool| {
            narrowed_examples(&kept[fold], all.subset(|row| (all.folds[row] as usize == fold) == is_in))
        };
        let without = |fold| {
            let (settings, rest) = (lesson.settings_of(fold + 1 < kept.len()), part(lesson.examples, fold, false));
            crate::fit::fit(settings, &rest.thinned(settings.kind().most_rows()), seed)
        };
        let mut by_fold: Vec<Words> = (0..kept.len()).into_par_iter().map(without).collect();
        let (whole, classes) = (by_fold.pop().expect("the last holds nothing out"), examples.classes);
        let ask = |(fold, twin)| posteriors(twin, kept[0].len(), classes, &part(examples, fold, true).rows);
        let held_out = in_order_of_rows(examples, by_fold.iter().enumerate().map(ask).collect());
        Self::of(lesson.settings, examples, whole, by_fold, held_out)
    }

    fn of(settings: Settings, examples: &Examples, whole: Words, by_fold: Vec<Words>, held_out: Vec<f32>) -> Self {
        let mut held_out_logs = held_out;
        let accuracy = Confusion::of(&examples.labels, &held_out_logs, examples.classes).accuracy();
        Blend::to_logs(&mut held_out_logs);
        Self { settings, accuracy, power: 0.0, whole, by_fold, held_out_logs }
    }
}

/// A calibrated blend of classifiers, with its twins that were each fitted without one fold.
pub struct Ensemble {
    /// Every classifier that was tried.
    pub members: Vec<Member>,
    dims: usize,
    counts: Vec<usize>,
    /// The features of each twin, and last the whole's. Empty if all are read.
    kept: Vec<Vec<u32>>,
}

impl Ensemble {
    /// Searches for the parameters of each of `kinds`, then does as [`Self::fit`].
    pub fn search(kinds: &[Kind], grid: Grid, examples: &Examples, seed: u64) -> Self {
        let winners: Vec<_> = kinds.par_iter().map(|&kind| search(kind, grid, examples, seed).settings).collect();
        Self::fit(&winners, grid, examples, seed)
    }

    /// Fits each of `settings`, takes the best, and adds others while they help.
    pub fn fit(settings: &[Settings], grid: Grid, examples: &Examples, seed: u64) -> Self {
        Self::fit_to_most(settings, grid, examples, Kind::most_rows, seed)
    }

    /// As [`Self::fit`], with another limit on the rows that each kind is trained on.
    pub fn fit_to_most(
        settings: &[Settings],
        grid: Grid,
        examples: &Examples,
        most_rows: fn(Kind) -> usize,
        seed: u64,
    ) -> Self {
        let thinned: Vec<_> = settings.iter().map(|own| examples.thinned(most_rows(own.kind()))).collect();
        let lessons: Vec<_> = settings.iter().zip(&thinned).map(|(&own, rows)| Lesson::new(own, rows)).collect();
        Self::teach(&lessons, grid, examples, examples.dims, seed)
    }

    /// As [`Self::fit`], on the `most` features that tell the classes apart best.
    pub fn fit_narrow(settings: &[Settings], grid: Grid, examples: &Examples, most: usize, seed: u64) -> Self {
        if most >= examples.dims {
            return Self::fit(settings, grid, examples, seed);
        }
        let lessons: Vec<_> = settings.iter().map(|&settings| Lesson::new(settings, examples)).collect();
        Self::teach(&lessons, grid, examples, most, seed)
    }

    /// Fits each of `lessons` on at `most` so many features, and blends them by their answers to `examples`.
    /// Each twin picks its own features, or the fold that it is scored on would have had a say.
    pub fn teach(lessons: &[Lesson<'_>], grid: Grid, examples: &Examples, most: usize, seed: u64) -> Self {
        if most >= examples.dims {
            let held_out = HeldOut::new(examples);
            let members = lessons.par_iter().map(|&lesson| Member::fit(lesson, examples, &held_out, seed));
            return Self::of(members.collect(), grid, examples);
        }
        let pick = |fold: u32| selection::best(&examples.subset(|row| examples.folds[row] != fold), most);
        let kept: Vec<_> = (0..=examples.fold_count() as u32).into_par_iter().map(pick).collect();
        let members = lessons.iter().map(|&lesson| Member::fit_narrow(lesson, examples, &kept, seed)).collect();
        Self { kept, ..Self::of(members, grid, examples) }
    }

    /// The only features that its classifiers read. If empty, they read all.
    pub fn kept(&self) -> &[u32] {
        self.kept.last().map_or(&[], Vec::as_slice)
    }

    fn of(mut members: Vec<Member>, grid: Grid, examples: &Examples) -> Self {
        let (mut chosen, mut powers, mut loss) = (Vec::new(), Vec::new(), f64::INFINITY);
        while chosen.len() < MAX_MEMBERS {
            let with = |added| {
                let logs: Vec<_> =
                    chosen.iter().chain([&added]).map(|&at: &usize| &*members[at].held_out_logs).collect();
                (added, calibration::fit(&logs, &examples.labels))
            };
            let unused = (0..members.len()).filter(|member| !chosen.contains(member));
            match unused.map(with).min_by(|a, b| a.1.log_loss.total_cmp(&b.1.log_loss)) {
                Some((added, fitted)) if chosen.is_empty() || fitted.log_loss < loss * (1.0 - LEAST_GAIN) - 1e-3 => {
                    chosen.push(added);
                    (powers, loss) = (fitted.powers, fitted.log_loss);
                }
                _ => break,
            }
        }
        for (&member, &power) in chosen.iter().zip(&powers) {
            members[member].power = if grid != Grid::Default { 1.0 / chosen.len() as f32 } else { power };
        }
        Self { members, dims: examples.dims, counts: examples.counts(), kept: Vec::new() }
    }

    /// Fits the chosen members anew, to other `examples` of all the features. Their twins and powers stay.
    pub fn refit(&mut self, examples: &Examples, seed: u64) {
        let chosen = self.members.par_iter_mut().filter(|member| member.power > 0.0);
        chosen.for_each(|member| member.whole = crate::fit::fit(member.settings, examples, seed));
    }

    fn chosen(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.power > 0.0)
    }

    fn blend(&self, logs: &[&[f32]]) -> Vec<f32> {
        calibration::blend(logs, &self.chosen().map(|member| member.power).collect::<Vec<_>>(), self.counts.len())
    }

    /// Each training row's posteriors, from the twin that never saw its fold.
    pub fn held_out(&self) -> Vec<f32> {
        self.blend(&self.chosen().map(|member| &*member.held_out_logs).collect::<Vec<_>>())
    }

    /// The posteriors of `rows`, from the twin that never saw `fold`.
    pub fn posteriors_without(&self, fold: usize, rows: &[f32]) -> Vec<f32> {
        let narrow = self.kept.get(fold).map(|kept| (kept.len(), narrowed(kept, self.dims, rows.into())));
        let (dims, rows) = narrow.as_ref().map_or((self.dims, rows), |own| (own.0, &own.1));
        let ask = |member: &Member| posteriors(&member.by_fold[fold], dims, self.counts.len(), rows);
        let mut logs: Vec<Vec<f32>> = self.chosen().map(ask).collect();
        logs.iter_mut().for_each(|logs| Blend::to_logs(logs));
        self.blend(&logs.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// The logarithm of each class's prior in the posteriors.
    pub fn log_priors(&self) -> Vec<f32> {
        // The PNN divides by the classes' sizes itself.
        let is_flat = self.chosen().all(|member| member.settings.kind() == Kind::Pnn);
        log_priors(&self.counts.iter().map(|&count| if is_flat { 0 } else { count }).collect::<Vec<_>>())
    }

    /// What `Blend::read` reads: the chosen members, fitted to all rows.
    pub fn words(&self) -> Words {
        let mut words = Words::default();
        self.write(&mut words);
        words
    }

    pub(crate) fn write(&self, words: &mut Words) {
        words.count(self.chosen().count());
        for member in self.chosen() {
            words.float(member.power).part(&member.whole);
        }
    }
}
