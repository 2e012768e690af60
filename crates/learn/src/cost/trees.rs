//! Boosts full trees on the cross-entropy of targets between 0 and 1. Thresholds are drawn at random,
//! which smooths the sum, and suits poses that lie close together better than the best thresholds do.

use groundsense_core::ground::trees::{LEAVES, Tree};
use rand::prelude::*;

use crate::Random;

const TREES: usize = 200;
const RATE: f32 = 0.06;
const FEATURE_SHARE: f32 = 0.3;
const LEAST_IN_LEAF: usize = 40;
/// Added to each sum of curvatures.
const L2: f32 = 5.0;
/// The gains of splits are judged on about so many of a node's rows.
const JUDGED: usize = 1500;

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The feature and threshold of the best of one random split for each of `features`.
fn split(
    rows: &[&[f32]],
    members: &[u32],
    slopes: &[[f32; 2]],
    features: &[usize],
    random: &mut Random,
) -> Option<(usize, f32)> {
    let every = members.len().div_ceil(JUDGED).max(1);
    let thresholds: Vec<f32> =
        features.iter().map(|&feature| members.choose(random).map_or(0.0, |&at| rows[at as usize][feature])).collect();
    let (mut above, mut all) = (vec![[0.0; 4]; features.len()], [0.0; 4]);
    for &at in members.iter().skip(random.random_range(0..every)).step_by(every) {
        let (row, [gradient, curvature]) = (rows[at as usize], slopes[at as usize]);
        let own = [gradient, curvature, 1.0, 0.0].map(|value| value * every as f32);
        all = std::array::from_fn(|part| all[part] + own[part]);
        for ((sums, &feature), &threshold) in above.iter_mut().zip(features).zip(&thresholds) {
            let is_above = f32::from(row[feature] > threshold);
            *sums = std::array::from_fn(|part| sums[part] + is_above * own[part]);
        }
    }
    let worth = |[gradient, curvature, count, _]: [f32; 4]| {
        if count >= LEAST_IN_LEAF as f32 { gradient * gradient / (curvature + L2) } else { f32::MIN }
    };
    let gain = |at: usize| {
        worth(above[at]) + worth(std::array::from_fn(|part| all[part] - above[at][part])) - worth(all).max(0.0)
    };
    (0..features.len())
        .max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
        .filter(|&best| gain(best) > 0.0)
        .map(|best| (features[best], thresholds[best]))
}

pub fn fit(rows: &[&[f32]], targets: &[f32], weights: &[f32], random: &mut Random) -> Vec<Tree> {
    let mean =
        targets.iter().zip(weights).map(|(target, weight)| target * weight).sum::<f32>() / weights.iter().sum::<f32>();
    let start = ((mean + 1e-4) / (1.0 - mean + 1e-4)).ln();
    let (mut scores, mut features) = (vec![start; rows.len()], (0..rows[0].len()).collect::<Vec<_>>());
    let grow = |index: usize| {
        groundsense_data::checkpoint();
        let slope = |((&score, target), weight): ((&f32, &f32), &f32)| {
            let answer = sigmoid(score);
            [weight * (target - answer), weight * answer * (1.0 - answer)]
        };
        let slopes: Vec<[f32; 2]> = scores.iter().zip(targets).zip(weights).map(slope).collect();
        features.shuffle(random);
        let offered = &features[..(features.len() as f32 * FEATURE_SHARE) as usize];
        let (mut tree, mut members) = (<Tree as bytemuck::Zeroable>::zeroed(), vec![Vec::new(); 2 * LEAVES]);
        members[1].extend(0..rows.len() as u32);
        for node in 1..LEAVES {
            let (feature, threshold) = split(rows, &members[node], &slopes, offered, random).unwrap_or((0, f32::MAX));
            (tree.features[node], tree.thresholds[node]) = (feature as u32, threshold);
            (members[2 * node + 1], members[2 * node]) =
                members[node].iter().partition(|&&at| rows[at as usize][feature] > threshold);
        }
        for (leaf, members) in tree.leaves.iter_mut().zip(&members[LEAVES..]) {
            let [gradient, curvature] =
                [0, 1].map(|part| members.iter().map(|&at| slopes[at as usize][part]).sum::<f32>());
            *leaf = RATE * gradient / (curvature + L2);
            members.iter().for_each(|&at| scores[at as usize] += *leaf);
            *leaf += if index == 0 { start } else { 0.0 };
        }
        tree
    };
    (0..TREES).map(grow).collect()
}
