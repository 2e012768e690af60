//! Joins small clusters into groups, by average linkage.

use crate::Examples;

/// Clusters whose means lie within this many deviations are alike, as the two halves of one even spread are.
const ALIKE: f64 = 3.5;
/// A cluster's variance starts from 1, with the weight of this many rows.
const PRIOR_ROWS: f64 = 10.0;

/// For each pair of classes, the distance between their means, in their deviations along the line between them.
fn separations(rows: &Examples, sizes: &[f64]) -> Vec<Vec<f64>> {
    let (dims, count, means) = (rows.dims, rows.classes, rows.class_means());
    let step = |from: usize, to: usize| {
        means[to * dims..][..dims].iter().zip(&means[from * dims..]).map(|(to, from)| to - from)
    };
    let mut squares = vec![vec![0.0; count]; count];
    for (row, own) in rows.iter() {
        let offsets: Vec<f64> = row.iter().zip(&means[own * dims..]).map(|(&at, mean)| f64::from(at) - mean).collect();
        for (other, square) in squares[own].iter_mut().enumerate() {
            *square += step(own, other).zip(&offsets).map(|(step, offset)| step * offset).sum::<f64>().powi(2);
        }
    }
    let separation = |a: usize, b: usize| {
        let square = step(a, b).map(|step| step * step).sum::<f64>() + 1e-9;
        let variance =
            |own: usize, other: usize| (squares[own][other] / square + PRIOR_ROWS) / (sizes[own] + PRIOR_ROWS);
        // So far apart lie the means of two samples of one cluster, whose windows overlap by half.
        let chance = 2.0 * dims as f64 * (sizes[a].recip() + sizes[b].recip());
        (2.0 * (square - chance).max(0.0) / (variance(a, b) + variance(b, a))).sqrt()
    };
    (0..count).map(|a| (0..count).map(|b| separation(a, b)).collect()).collect()
}

/// The group of each class of `rows`. Those that are alike are joined while over `groups.start()` are left, and
/// then others while over `groups.end()` are.
pub fn join(rows: &Examples, groups: std::ops::RangeInclusive<usize>) -> Vec<u32> {
    let mut sizes: Vec<f64> = rows.counts().into_iter().map(|count| count as f64).collect();
    let mut apart = separations(rows, &sizes);
    let mut left: Vec<usize> = (0..rows.classes).filter(|&class| sizes[class] > 0.0).collect();
    let mut group_of: Vec<u32> = (0..rows.classes as u32).collect();
    while left.len() > *groups.start() {
        let cheapest = |cost: &dyn Fn(usize, usize) -> f64| {
            let pairs = left.iter().enumerate().flat_map(|(at, &b)| left[..at].iter().map(move |&a| (a, b)));
            pairs.min_by(|x, y| cost(x.0, x.1).total_cmp(&cost(y.0, y.1)))
        };
        // Where unlike groups must be joined, Ward's cost mixes the fewest rows.
        let forced = || cheapest(&|a, b| apart[a][b].powi(2) * sizes[a] * sizes[b] / (sizes[a] + sizes[b]));
        let alike = cheapest(&|a, b| apart[a][b]).filter(|&(a, b)| apart[a][b] < ALIKE);
        let Some((kept, gone)) = alike.or_else(|| forced().filter(|_| left.len() > *groups.end())) else { break };
        for &other in &left {
            let sum = sizes[kept] * apart[kept][other] + sizes[gone] * apart[gone][other];
            apart[kept][other] = sum / (sizes[kept] + sizes[gone]);
            apart[other][kept] = apart[kept][other];
        }
        sizes[kept] += sizes[gone];
        left.retain(|&group| group != gone);
        group_of.iter_mut().filter(|group| **group == gone as u32).for_each(|group| *group = kept as u32);
    }
    group_of
}
