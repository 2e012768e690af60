use groundsense_core::MAX_CLASSES;
use groundsense_data::{Error, Result};
use groundsense_learn::splits::{FOLDS, deal};

/// The number of classes, where `labels` name one of them for each of so many `rows`.
pub(super) fn count_classes(labels: &[u32], rows: usize) -> Result<usize> {
    match labels.iter().max().map_or(0, |&last| last as usize + 1) {
        _ if labels.len() != rows => Err(Error::new(format!("X has {rows} rows, and y has {}", labels.len()))),
        classes @ ..=MAX_CLASSES => Ok(classes),
        classes => Err(Error::new(format!("y has {classes} classes, and the most is {MAX_CLASSES}"))),
    }
}

/// Each row's fold. `labels` and `groups` are counted from zero.
///
/// A group lies in one fold. Without groups, and for a class that only one group holds, the class's rows are cut into
/// blocks, so that overlapping neighbours stay together.
pub fn folds(labels: &[u32], groups: Option<&[u32]>) -> Result<Vec<u32>> {
    let is_misfit = groups.is_some_and(|groups| groups.len() != labels.len());
    let (classes, groups) = (count_classes(labels, labels.len())?, groups.unwrap_or_default());
    let group_count = groups.iter().max().map_or(0, |&last| last as usize + 1);
    if is_misfit || group_count > labels.len() {
        return Err(Error::new(format!("y has {} rows, and groups has {}", labels.len(), groups.len())));
    }
    let (mut amounts, mut counts) = (vec![vec![0.0; classes]; group_count], vec![0; classes]);
    labels.iter().zip(groups).for_each(|(&label, &group)| amounts[group as usize][label as usize] += 1.0);
    labels.iter().for_each(|&label| counts[label as usize] += 1);
    let is_spread: Vec<bool> =
        (0..classes).map(|class| amounts.iter().filter(|own| own[class] > 0.0).count() > 1).collect();
    let (dealt, mut seen) = (deal(&amounts, FOLDS), vec![0; classes]);
    let fold = |(row, &label): (usize, &u32)| {
        let (class, count) = (label as usize, counts[label as usize]);
        seen[class] += 1;
        if is_spread[class] {
            dealt[groups[row] as usize]
        } else {
            ((seen[class] - 1) * FOLDS.min(count) / count) as u32
        }
    };
    Ok(labels.iter().enumerate().map(fold).collect())
}
