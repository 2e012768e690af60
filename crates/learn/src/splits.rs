//! Deals whole groups into folds.

/// How many folds are used, where there are enough groups.
pub const FOLDS: usize = 5;

/// The fold of each group, where `amounts[group][class]` says how much of a class the group holds.
///
/// Groups are dealt, weightiest first, to the fold that has least of their classes. A class that lies
/// in two or more groups so comes to lie in two or more folds, unless its groups are tied to others.
pub fn deal(amounts: &[Vec<f64>], folds: usize) -> Vec<u32> {
    let classes = amounts.first().map_or(0, Vec::len);
    let totals: Vec<f64> = (0..classes).map(|class| amounts.iter().map(|own| own[class]).sum()).collect();
    let shares = |group: usize| amounts[group].iter().zip(&totals).map(|(amount, total)| amount / total.max(1e-300));
    let mut order: Vec<usize> = (0..amounts.len()).collect();
    order.sort_by(|&a, &b| shares(b).fold(0.0, f64::max).total_cmp(&shares(a).fold(0.0, f64::max)));
    let mut loads = vec![vec![0.0; classes]; folds];
    let mut dealt = vec![0; amounts.len()];
    for group in order {
        let crowding = |load: &[f64]| shares(group).zip(load).map(|(own, there)| (own + 1e-9) * there).sum::<f64>();
        let fold = (0..folds).min_by(|&a, &b| crowding(&loads[a]).total_cmp(&crowding(&loads[b]))).unwrap_or(0);
        loads[fold].iter_mut().zip(shares(group)).for_each(|(load, share)| *load += share);
        dealt[group] = fold as u32;
    }
    dealt
}
