//! Picks a classifier's parameters on folds of whole groups.

use groundsense_core::classify::{Activation, Blend};

use crate::fit::{fit_splits, share_work};
use crate::predict::HeldOut;
use crate::scores::Confusion;
use crate::{Examples, Given, Kind, Pace, Settings, calibration};

/// Which candidates are tried, and how they are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    /// A few candidates, on a sample of the rows, by calibrated log-loss, which is less noisy than accuracy.
    Default,
    /// As many candidates as Komma and Zell tried, on all rows, by accuracy. Posteriors stay as they come.
    Paper,
    /// Starzacher and Rinner's few settings, judged in the same way.
    SoundPaper,
}

/// The winner of a search.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    #[allow(missing_docs)]
    pub settings: Settings,
    /// How many candidates were tried.
    pub candidates: usize,
}

/// SVM-KNN fits machines for each query, so its candidates are judged on this many.
const SVM_KNN_QUERIES: usize = 400;

fn each<T>(values: impl IntoIterator<Item = T>, settings: impl Fn(T) -> Settings) -> Vec<Settings> {
    values.into_iter().map(settings).collect()
}

fn svm_grid(gammas: &[f32], cs: &[f32]) -> Vec<Settings> {
    gammas.iter().flat_map(|&gamma| each(cs, |&c| Settings::Svm { c, gamma })).collect()
}

/// The candidates, the simplest first, since the first of equals wins.
fn candidates(kind: Kind, grid: Grid, examples: &Examples) -> Vec<Settings> {
    let dims = examples.dims;
    // Their rule for the hidden layer, with one output, and then one more.
    let hidden = (dims + 1) * 2 / 3;
    // The paper gives only its winners and the grids' sizes, so the grids are laid around the winners.
    let half_octaves = |centre: f32| (-7..7).map(|step| centre * 2_f32.powf(step as f32 / 2.0)).collect::<Vec<_>>();
    match (kind, grid) {
        (Kind::Knn, Grid::SoundPaper) => vec![Settings::Knn { k: examples.len().div_ceil(5) }],
        (Kind::Mlp, Grid::SoundPaper) => each([hidden, hidden + 1], |hidden| Settings::Mlp {
            hidden,
            activation: Activation::Gaussian,
            dropout: 0.0,
            pace: Pace::USUAL,
        }),
        (Kind::Svm, Grid::SoundPaper) => svm_grid(&[0.0, 1.0 / dims as f32], &[1.0]),
        (Kind::NaiveBayes, Grid::SoundPaper) => vec![Settings::NaiveBayes { smoothing: 0.0 }],
        (Kind::Lda, Grid::SoundPaper) => vec![Settings::Lda { shrinkage: 0.0 }],
        (Kind::Qda, Grid::SoundPaper) => vec![Settings::Qda { shrinkage: 0.0 }],
        (Kind::Knn, Grid::Paper) => each(1..=31, |k| Settings::Knn { k }),
        (Kind::Knn, _) => each([41, 25, 15, 9, 5, 3, 1], |k| Settings::Knn { k }),
        (Kind::Pnn, Grid::Paper) => each(1..=64, |step| Settings::Pnn { sigma: step as f32 / 100.0 }),
        (Kind::Pnn, _) => each([0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.07], |sigma| Settings::Pnn { sigma }),
        (Kind::Mlp, Grid::Paper) => each([8, 16, 24, 32, 48, 64, 96, 128], |hidden| Settings::Mlp {
            hidden,
            activation: Activation::Tanh,
            dropout: 0.0,
            pace: Pace::USUAL,
        }),
        // Hiding inputs needs others that can stand in for them.
        (Kind::Mlp, _) => each(if dims < 32 { [0.1, 0.0] } else { [0.4, 0.2] }, |dropout| Settings::Mlp {
            hidden: 128,
            activation: Activation::Relu,
            dropout,
            pace: Pace::USUAL,
        }),
        (Kind::Svm | Kind::SvmKnn, Grid::Paper) => svm_grid(&half_octaves(0.02), &half_octaves(9.05)),
        (Kind::Svm | Kind::SvmKnn, _) => svm_grid(&[0.4, 1.0].map(|width| width / dims as f32), &[1.0, 3.0, 10.0]),
        (Kind::NaiveBayes, _) => each([1.0, 0.1, 0.001], |smoothing| Settings::NaiveBayes { smoothing }),
        (Kind::Lda, _) => each([0.5, 0.2, 0.05, 0.01], |shrinkage| Settings::Lda { shrinkage }),
        (Kind::Qda, _) => each([0.9, 0.6, 0.3, 0.1, 0.01], |shrinkage| Settings::Qda { shrinkage }),
        (Kind::Logistic, _) => each([0.1, 0.02, 0.004, 0.0005], |l2| Settings::Logistic { l2, pace: Pace::USUAL }),
        (Kind::Boosted, _) => each([3, 5], |depth| Settings::Boosted { trees: 250, depth, rate: None }),
    }
}

fn best(candidates: &[Settings], grid: Grid, examples: &Examples, queries: &Examples, seed: u64) -> Found {
    if let [settings] = *candidates {
        return Found { settings, candidates: 1 };
    }
    let splits: Vec<_> = (0..examples.fold_count() as u32).map(Some).collect();
    let held_out = HeldOut::new(queries);
    let loss = |by_fold: Vec<_>| {
        let mut posteriors = held_out.posteriors(&by_fold);
        if grid != Grid::Default {
            return -Confusion::of(&queries.labels, &posteriors, queries.classes).accuracy();
        }
        Blend::to_logs(&mut posteriors);
        calibration::fit(&[&posteriors], &queries.labels).log_loss
    };
    let losses = candidates.chunk_by(share_work).flat_map(|batch| fit_splits(batch, examples, &splits, seed)).map(loss);
    let (_, &settings) = losses.zip(candidates).min_by(|a, b| a.0.total_cmp(&b.0)).expect("every grid has candidates");
    Found { settings, candidates: candidates.len() }
}

/// Finds the parameters of `kind` that do best on the held-out folds of `examples`.
pub fn search(kind: Kind, grid: Grid, examples: &Examples, seed: u64) -> Found {
    search_rest(kind, grid, &Given::default(), examples, seed)
}

/// As [`search`], for the parameters that are not `given`.
pub fn search_rest(kind: Kind, grid: Grid, given: &Given, examples: &Examples, seed: u64) -> Found {
    let open = |candidates| given.narrow(candidates, examples.len());
    if let [settings] = open(candidates(kind, grid, examples))[..]
        && settings.kind() == kind
    {
        return Found { settings, candidates: 1 };
    }
    let most_rows = match (grid, kind) {
        (Grid::Default, Kind::Svm | Kind::SvmKnn) => 800,
        (Grid::Default, Kind::Mlp | Kind::Boosted) => 1500,
        (Grid::Default, _) => 3000,
        (Grid::Paper | Grid::SoundPaper, _) => kind.most_rows(),
    };
    let sample = examples.thinned(most_rows);
    let found = best(&open(candidates(kind, grid, &sample)), grid, &sample, &sample, seed);
    let (Kind::SvmKnn, Settings::Svm { c, gamma }) = (kind, found.settings) else { return found };
    let ks: Vec<usize> =
        if grid == Grid::Paper { (1..=30).map(|step| 32 * step).collect() } else { vec![80, 240, 640] };
    let stored = examples.thinned(kind.most_rows());
    let local = best(
        &open(each(ks, |k| Settings::SvmKnn { k, c, gamma })),
        grid,
        &stored,
        &stored.thinned(SVM_KNN_QUERIES),
        seed,
    );
    Found { candidates: found.candidates + local.candidates, ..local }
}
