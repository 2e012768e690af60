//! Sorts unlabelled windows into groups that are alike, and that last.
//!
//! Ground changes slowly, while bumps and manoeuvres come and go, so rows are compared along the directions that
//! change most slowly. There they are cut into many small clusters, and those that run into each other are joined.

mod merge;
mod slow;

use std::ops::Range;

use crate::scaling::Scaling;
use crate::{Examples, likeness, path};

/// More groups than this are made only if asked for.
const MOST_GROUPS: usize = 20;
/// The small clusters, where each can have [`LEAST_ROWS`].
const CLUSTERS: usize = 2 * MOST_GROUPS;
const LEAST_ROWS: usize = 12;
/// What a change of group costs, in log-likelihood.
const CHANGE: f32 = 8.0;

/// Each row as the mean of those within `reach` of it in its run.
fn smoothed(rows: &Examples, runs: impl Iterator<Item = Range<usize>>, reach: usize) -> Examples {
    let mut means = rows.clone();
    for (run, row) in runs.flat_map(|run| run.clone().map(move |row| (run.clone(), row))) {
        let near = row.saturating_sub(reach).max(run.start)..run.end.min(row + reach + 1);
        for (dim, mean) in means.rows[row * rows.dims..][..rows.dims].iter_mut().enumerate() {
            *mean = near.clone().map(|other| rows.row(other)[dim]).sum::<f32>() / near.len() as f32;
        }
    }
    means
}

/// K-means in which a change of class costs something. Classes of under `least` rows are given up.
fn settle(rows: &mut Examples, runs: &[Range<usize>], least: usize, rounds: usize) {
    for _ in 0..rounds {
        let (means, counts) = (rows.class_means(), rows.counts());
        let least = counts.iter().copied().max().unwrap_or(0).min(least);
        let kept = means.chunks_exact(rows.dims).zip(counts).filter(|own| own.1 >= least);
        let centres: Vec<Vec<f32>> = kept.map(|(mean, _)| mean.iter().map(|&at| at as f32).collect()).collect();
        let (costs, classes) = (likeness::distances(rows, &centres), centres.len());
        // A squared distance is twice the negative log-likelihood.
        let path =
            |run: &Range<usize>| path::cheapest(&costs[run.start * classes..run.end * classes], classes, 2.0 * CHANGE);
        (rows.labels, rows.classes) = (runs.iter().flat_map(path).collect(), classes);
    }
}

/// The group of each of `rows`, whose windows overlap by half within each of `runs`, which cover them in order.
///
/// Each row of `nuisances` is a change of the features that says little. `groups` is their number, if it is known.
pub fn group(mut rows: Examples, runs: &[Range<usize>], nuisances: &[f32], groups: Option<usize>) -> Vec<u32> {
    if rows.is_empty() {
        return Vec::new();
    }
    let scaling = Scaling::standard(&rows);
    scaling.scaler().apply(&mut rows.rows);
    let nuisances: Vec<f32> =
        nuisances.iter().zip(scaling.gains.iter().cycle()).map(|(step, gain)| step * gain).collect();
    let mut rows = slow::project(&rows, runs, &nuisances);

    let means = smoothed(&rows, runs.iter().cloned(), 2);
    rows.classes = (rows.len() / LEAST_ROWS).clamp(1, CLUSTERS).max(2 * groups.unwrap_or(0));
    let centres = likeness::cluster(&means.thinned(20_000), rows.classes, 20);
    rows.labels = likeness::nearest(&means, &centres).into_iter().map(|(own, _)| own as u32).collect();
    settle(&mut rows, runs, 1, 4);

    // Stretches tell apart what single windows cannot.
    let stretches = runs.iter().flat_map(|run| {
        path::stretches(&rows.labels[run.clone()]).map(|own| run.start + own.start..run.start + own.end)
    });
    let group_of = merge::join(&smoothed(&rows, stretches, 3), groups.map_or(1..=MOST_GROUPS, |count| count..=count));
    rows.labels.iter_mut().for_each(|label| *label = group_of[*label as usize]);
    settle(&mut rows, runs, if groups.is_some() { 1 } else { LEAST_ROWS }, 3);
    rows.labels
}
