//! A fitted cost model, and the file that `groundsense_core::model::CostModel` reads.

use groundsense_core::ground::Recipe;
use groundsense_core::model::{CostModel, Job, Regression, header};
use groundsense_core::simd::LANES;
use rand::prelude::*;

use super::Samples;
use super::pool::judged;
use crate::regressor::{Aligned, Regressor};
use crate::scaling::Scaling;
use crate::scores::{Spread, quantile};
use crate::{Random, Words};

/// The most poses that a model keeps for its students.
const KEPT: usize = 4000;

/// The parts of a `Regression`, which says what each means.
#[derive(Clone)]
pub struct Fitted {
    pub(super) recipe: Recipe,
    pub(super) scaling: Scaling,
    pub(super) range: [f32; 2],
    pub(super) leaning: Vec<f32>,
    pub(super) networks: Vec<Regressor>,
    /// Each pose's cost from a network that had not learned from its run; NaN where there is none.
    pub held_out: Vec<f32>,
    variance: [f32; 2],
    familiar: f32,
}

/// The costs and their deviations for `rows`. A feature that they lack counts as the mean, and one too many is left out.
pub fn predict<'r>(regression: &Regression<'_>, rows: impl Iterator<Item = &'r [f32]>) -> [Vec<f32>; 2] {
    let (rows, mut out) = (rows.collect::<Vec<_>>(), [Vec::new(), Vec::new()]);
    let (mut features, mut work) = (Aligned::zeros(regression.leaning.len()), Aligned::zeros(regression.work_len()));
    for rows in rows.chunks(LANES) {
        features.fill([f32::NAN; LANES]);
        for (lane, row) in rows.iter().enumerate() {
            features.iter_mut().zip(*row).for_each(|(lanes, &value)| lanes[lane] = value);
        }
        out.iter_mut()
            .zip(regression.predict(&mut features, &mut work))
            .for_each(|(out, lanes)| out.extend(&lanes[..rows.len()]));
    }
    out
}

impl Fitted {
    /// With no leaning or networks yet.
    pub(super) fn new(recipe: Recipe, scaling: Scaling, range: [f32; 2]) -> Self {
        let (leaning, networks, held_out) = (vec![0.0; scaling.gains.len()], Vec::new(), Vec::new());
        Self { recipe, scaling, range, leaning, networks, held_out, variance: [0.0; 2], familiar: 1.0 }
    }

    /// Where `cost` lies in its range, from 0 to 1.
    pub(super) fn place(&self, cost: f32) -> f32 {
        ((cost - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0)
    }

    fn write(&self, words: &mut Words) {
        words.array(&self.scaling.centres).array(&self.scaling.gains).float(self.range[0]).float(self.range[1]);
        words.array(&self.leaning).count(self.networks.len());
        self.networks.iter().for_each(|network| network.write(words));
        words.float(self.variance[0]).float(self.variance[1]).float(self.familiar);
    }

    /// The costs of `rows`, from its own bytes.
    pub fn costs<'r>(&self, rows: impl Iterator<Item = &'r [f32]>) -> Vec<f32> {
        let mut words = Words::default();
        self.write(&mut words);
        let [costs, _] =
            predict(&Regression::read(&mut words.reader(), self.recipe).expect("fitting writes what core reads"), rows);
        costs
    }

    /// Sets the error to expect from its held-out answers, and what ground is familiar.
    pub(super) fn calibrate(&mut self, samples: &Samples) {
        let pairs = self.held_out.iter().zip(&samples.costs).filter(|own| own.0.is_finite());
        let pairs = pairs
            .map(|(answer, cost)| [f64::from((answer - self.range[0]).max(0.0)), f64::from(answer - cost).powi(2)]);
        let mean = |of: fn([f64; 2]) -> f64| Spread::of(pairs.clone().map(of)).unwrap_or_default().mean;
        let (cost, square) = (mean(|own| own[0]), mean(|own| own[1]));
        let slope = (mean(|own| own[0] * own[1]) - cost * square) / (mean(|own| own[0] * own[0]) - cost * cost + 1e-12);
        // Even the easiest ground keeps a tenth of the usual error.
        let slope = slope.clamp(0.0, 0.9 * square / (cost + 1e-12));
        self.variance = [square - slope * cost, slope].map(|value| value as f32);
        let strangeness = |row: &[f32]| {
            let scaled = row
                .iter()
                .zip(&self.scaling.centres)
                .zip(&self.scaling.gains)
                .map(|((value, centre), gain)| (value - centre) * gain);
            scaled.map(|value| value * value).sum::<f32>() / row.len() as f32
        };
        self.familiar =
            quantile(judged(samples).map(|own| strangeness(own.0)).collect(), 0.99).unwrap_or(0.0).max(0.01);
    }
}

/// The parts of a `CostModel`, which says what each means.
#[allow(missing_docs)]
pub struct CostParts<'a> {
    pub kind: &'a str,
    pub limits: [f32; 2],
    pub fitted: &'a Fitted,
    /// Some of these are kept for students.
    pub samples: &'a Samples,
    /// Earlier models of the same robot, whose kept poses are passed on with those.
    pub ancestors: &'a [CostModel<'a>],
    pub fingerprints: &'a [u32],
    pub summary: &'a str,
}

impl CostParts<'_> {
    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut body, recipe) = (Words::default(), self.fitted.recipe);
        body.flag(recipe.is_paper)
            .flag(recipe.has_colour)
            .float(recipe.footprint[0])
            .float(recipe.footprint[1])
            .float(recipe.cell);
        self.fitted.write(body.text(self.kind).float(self.limits[0]).float(self.limits[1]));
        let sources = self.ancestors.iter().map(|own| (own.kept_costs, own.kept_features));
        let sources = sources.chain([(&self.samples.costs[..], &self.samples.rows[..])]).filter(|_| !recipe.is_paper);
        let mut kept: Vec<_> =
            sources.flat_map(|(costs, rows)| costs.iter().zip(rows.chunks_exact(self.samples.dims))).collect();
        // Their order would retrace the drive.
        let (kept, _) = kept.partial_shuffle(&mut Random::seed_from_u64(0), KEPT);
        body.array(&kept.iter().map(|own| *own.0).collect::<Vec<_>>())
            .array(&kept.iter().map(|own| own.1).collect::<Vec<_>>().concat());
        body.array(self.fingerprints).text(self.summary);
        [&header(Job::Cost, body.bytes()), body.bytes()].concat()
    }
}
