//! The whole chain of a cost model, from the features of a patch to a cost and its uncertainty.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{Job, ModelError, Reader};
use crate::classify::Scaler;
use crate::ground::network::Network;
use crate::ground::{Lanes, Recipe};
use crate::simd::{Lanewise, exp, level, load};

/// The most networks of a model.
const MOST_NETWORKS: usize = 8;

/// What turns features into costs.
#[derive(Clone, Copy)]
pub struct Regression<'a> {
    #[allow(missing_docs)]
    pub scaler: Scaler<'a>,
    /// The least cost and the greatest. But for the paper's, networks give the log-odds of a place between.
    pub range: [f32; 2],
    /// Added to each network's answer, for each scaled feature: what is assumed until the robot has driven more.
    pub leaning: &'a [f32],
    /// Averaged.
    pub networks: [Option<Network<'a>>; MOST_NETWORKS],
    /// The held-out squared error at the least cost, and its growth with the cost.
    pub variance: [f32; 2],
    /// The mean square of the scaled features that few training poses exceeded.
    pub familiar: f32,
    is_paper: bool,
}

impl<'a> Regression<'a> {
    /// Checks and reads what `recipe`'s features are given to.
    pub fn read(reader: &mut Reader<'a>, recipe: Recipe) -> Result<Self, ModelError> {
        let (dims, mut networks) = (recipe.shape().values(), [None; MOST_NETWORKS]);
        let (scaler, range, leaning) =
            (Scaler::read(reader, dims)?, [reader.float()?, reader.float()?], reader.matrix(1, dims)?);
        for network in &mut networks[..reader.count_in(1..=MOST_NETWORKS, "networks")?] {
            *network = Some(Network::read(reader, recipe.shape())?);
        }
        let (variance, familiar) = ([reader.float()?, reader.float()?], reader.float()?);
        ModelError::check(range[0] > 0.0 && range[1] >= range[0] && familiar > 0.0, "range of costs")?;
        Ok(Self { scaler, range, leaning, networks, variance, familiar, is_paper: recipe.is_paper })
    }

    /// The vectors that [`Self::predict`] works in.
    pub fn work_len(&self) -> usize {
        self.networks.iter().flatten().map(Network::work_len).max().unwrap_or(0)
    }

    /// The cost of each lane of `features`, which it scales in place, and the deviation to expect about that.
    /// A feature that is NaN counts as the mean.
    pub fn predict(&self, features: &mut [Lanes], work: &mut [Lanes]) -> [Lanes; 2] {
        dispatch!(level(), simd => predict(simd, self, features, work))
    }
}

#[inline(always)]
fn cost_of<S: Simd>(simd: S, own: &Regression<'_>, answer: f32x16<S>) -> f32x16<S> {
    let [least, most] = own.range;
    if own.is_paper { answer } else { f32x16::splat(simd, most - least) / (exp(simd, -answer) + 1.0) + least }
}

#[simd]
fn predict<S: Simd>(simd: S, own: &Regression<'_>, features: &mut [Lanes], work: &mut [Lanes]) -> [Lanes; 2] {
    let zero = f32x16::splat(simd, 0.0);
    let (mut strangeness, mut lean) = (zero, zero);
    for (at, feature) in features.iter_mut().enumerate() {
        let scaled = (load(simd, feature) - own.scaler.centres[at]) * own.scaler.gains[at];
        let scaled = scaled.simd_eq(scaled).select(scaled, zero).max(-1e3).min(1e3);
        (strangeness, lean) = (scaled.mul_add(scaled, strangeness), scaled.mul_add(own.leaning[at], lean));
        scaled.store_array(feature);
    }
    let (mut sum, mut squares, mut count) = (zero, zero, 0.0);
    for network in own.networks.iter().flatten() {
        let cost = cost_of(simd, own, load(simd, &network.run(features, work)) + lean);
        (sum, squares, count) = (sum + cost, cost.mul_add(cost, squares), count + 1.0);
    }
    let mean = sum / count;
    // Where the sums have overflowed, the ground counts as the dearest, and the cost as unknown.
    let cost = mean.at_most(zero + own.range[1]).max(own.range[0]);
    let disagreement = (squares / count - mean * mean).at_most(zero + f32::MAX).max(0.0);
    let usual = (cost - own.range[0]).mul_add(own.variance[1], own.variance[0]).max(0.0);
    // Off the known ground, an error as large as the whole range of costs becomes likely.
    let excess = (strangeness * (1.0 / (features.len() as f32 * own.familiar))).max(1.0);
    let unknown = ((excess - 1.0) / excess) * ((own.range[1] - own.range[0]) / 2.0).max(own.range[0]);
    [cost.into(), (usual + disagreement + unknown * unknown).at_most(zero + f32::MAX).sqrt().into()]
}

/// A cost model, read in place.
#[derive(Clone, Copy)]
pub struct CostModel<'a> {
    #[allow(missing_docs)]
    pub recipe: Recipe,
    /// The kind of cost, as the command line names it.
    pub kind: &'a str,
    /// The highest step in metres, and the steepest slope in degrees, that a route may cross.
    pub limits: [f32; 2],
    #[allow(missing_docs)]
    pub regression: Regression<'a>,
    /// For a student: the costs of some training poses.
    pub kept_costs: &'a [f32],
    /// The features of each of those.
    pub kept_features: &'a [f32],
    /// Sorted hashes of the runs trained on, which let an evaluation leave them out.
    pub fingerprints: &'a [u32],
    /// What training chose and scored, as JSON.
    pub summary: &'a str,
}

impl<'a> CostModel<'a> {
    /// Checks `file` and returns a view of it. `file` must start at a multiple of 4; 64 is faster.
    pub fn open(file: &'a [u8]) -> Result<Self, ModelError> {
        Self::from_body(super::open(file, Job::Cost)?)
    }

    /// Like [`Self::open`], for a body whose checksum has been checked.
    pub fn from_body(body: &'a [u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(body)?;
        let (recipe, kind, limits) = (Recipe::read(reader)?, reader.text()?, [reader.float()?, reader.float()?]);
        let (regression, kept_costs) = (Regression::read(reader, recipe)?, reader.array::<f32>()?);
        let kept_features = reader.matrix(kept_costs.len(), recipe.shape().values())?;
        let (fingerprints, summary) = (reader.array()?, reader.text()?);
        Ok(Self { recipe, kind, limits, regression, kept_costs, kept_features, fingerprints, summary })
    }
}
