//! Sorts rows into clusters.

use crate::Examples;
use crate::scaling::Scaling;
use crate::words::OwnedPoints;

const MOST_GROUPS: usize = 8;

pub(crate) fn places(centres: &[Vec<f32>]) -> Vec<Option<&[f32]>> {
    centres.iter().map(|centre| Some(&centre[..])).collect()
}

/// Each row's squared distance from each of `centres`.
pub(crate) fn distances(rows: &Examples, centres: &[Vec<f32>]) -> Vec<f32> {
    let stored = OwnedPoints::new(rows.dims, &places(centres));
    let mut distances = vec![0.0; rows.len() * stored.view().places()];
    stored.view().distances(&rows.rows, &mut distances);
    distances.chunks_exact(stored.view().places()).map(|own| &own[..centres.len()]).collect::<Vec<_>>().concat()
}

/// Each row's nearest of `centres`, and its squared distance.
pub(crate) fn nearest(rows: &Examples, centres: &[Vec<f32>]) -> Vec<(usize, f32)> {
    let least = |own: &[f32]| own.iter().copied().enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    distances(rows, centres).chunks_exact(centres.len()).filter_map(least).collect()
}

/// Lloyd's k-means, started from rows at even steps, which lie in different recordings.
pub(crate) fn cluster(rows: &Examples, count: usize, rounds: usize) -> Vec<Vec<f32>> {
    let mut centres: Vec<Vec<f32>> = (0..count).map(|at| rows.row(at * rows.len() / count).to_vec()).collect();
    for _ in 0..rounds {
        let mut sizes = vec![0.0; count];
        for ((row, _), (own, _)) in rows.iter().zip(nearest(rows, &centres)) {
            sizes[own] += 1.0;
            let share = 1.0 / sizes[own];
            centres[own].iter_mut().zip(row).for_each(|(mean, value)| *mean += share * (value - *mean));
        }
    }
    centres
}

/// Each row's group of like rows, counted from the largest, and its squared distance from that group's centre.
pub fn group_by_likeness(rows: &[&[f32]]) -> Vec<(usize, f32)> {
    let Some(first) = rows.first() else { return Vec::new() };
    let mut rows = Examples::unlabelled(first.len(), rows.concat());
    Scaling::standard(&rows).scaler().apply(&mut rows.rows);
    let count = (rows.len() / 2).isqrt().clamp(1, MOST_GROUPS);
    let found = nearest(&rows, &cluster(&rows, count, 20));
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&group| std::cmp::Reverse(found.iter().filter(|own| own.0 == group).count()));
    found.iter().map(|&(group, distance)| (order.iter().position(|&own| own == group).unwrap_or(0), distance)).collect()
}
