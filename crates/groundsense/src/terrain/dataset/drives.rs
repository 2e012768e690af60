//! Held-out drives on which the terrain changes, for fitting and scoring the filter.

use groundsense_learn::Random;
use rand::prelude::*;

use super::Dataset;
use super::folds::{Slice, Split};

/// Seconds on one terrain, in the spliced drives that the filter is fitted to.
pub const DWELLS: [f64; 4] = [6.0, 10.0, 16.0, 30.0];
/// Recordings need this many changes of terrain to be used as they are.
const LEAST_CHANGES: usize = 20;

/// Frames end to end, with their classes.
#[derive(Default)]
pub struct Drive {
    pub frames: Vec<f32>,
    pub labels: Vec<u8>,
}

impl Drive {
    pub fn of<'a>(slices: impl IntoIterator<Item = Slice<'a>>) -> Self {
        let mut drive = Self::default();
        for slice in slices {
            drive.frames.extend_from_slice(slice.frames());
            drive.labels.extend_from_slice(slice.labels());
        }
        drive
    }
}

/// The class that the filter should name once a window has ended before frame `end`.
///
/// No window can tell what its very last samples are on, so a third of a window's lag is allowed.
/// An answer stands until the next, so it is judged half a hop on.
pub fn due_class(labels: &[u8], end: usize, window: usize, hop: usize) -> usize {
    labels[(end + hop / 2 - window / 3).min(labels.len() - 1)].into()
}

/// Whether the terrain changes within `slices` often enough to learn how it changes.
pub fn has_changes(slices: &[Slice<'_>]) -> bool {
    slices.iter().map(|slice| slice.stretches().count() - 1).sum::<usize>() >= LEAST_CHANGES
}

/// Cuts `slices` into stretches whose lengths in frames are drawn from `dwells`, and orders them at
/// random, each of another class than the last, for as long as one is left.
pub fn splice<'a>(slices: &[Slice<'a>], dwells: &[usize], classes: usize, random: &mut Random) -> Vec<Slice<'a>> {
    let mut pools = vec![Vec::new(); classes];
    for stretch in slices.iter().flat_map(Slice::stretches) {
        let mut start = 0;
        while start < stretch.range.len() {
            let end = (start + dwells[random.random_range(0..dwells.len())]).min(stretch.range.len());
            // A short leftover would lower the dwell, unless the recording has nothing longer.
            if start == 0 || end - start >= dwells[0] {
                pools[usize::from(stretch.labels()[0])].push(stretch.part(start..end));
            }
            start = end;
        }
    }
    pools.iter_mut().for_each(|pool| pool.shuffle(random));
    if pools.iter().filter(|pool| !pool.is_empty()).count() < 2 {
        return pools.concat();
    }
    let (mut order, mut last, all) = (Vec::new(), None, Vec::from_iter(0..classes));
    while let Ok(&class) =
        all.choose_weighted(random, |&class| if Some(class) == last { 0 } else { pools[class].len() })
    {
        order.extend(pools[class].pop());
        last = Some(class);
    }
    order
}

/// Drives that each fold's twin has not seen: the recordings themselves where their terrain changes, else splices.
pub fn held_out(dataset: &Dataset, split: &Split<'_>, most_frames: usize, seed: u64) -> Vec<(usize, Drive)> {
    let share = (most_frames as f64 / split.frame_count() as f64).min(1.0);
    let shortened = |len: usize| ((len as f64 * share) as usize).max(4 * dataset.window).min(len);
    if has_changes(&split.slices) {
        return split
            .slices
            .iter()
            .map(|own| (own.fold as usize, Drive::of([own.part(0..shortened(own.range.len()))])))
            .collect();
    }
    let random = &mut Random::seed_from_u64(seed);
    let dwells =
        DWELLS.map(|seconds| dataset.frames_in(seconds).max((seconds / 1.28 * dataset.window as f64) as usize));
    let spliced = |fold| {
        let order = splice(&split.part(fold).0, &dwells, dataset.classes.len(), random);
        let kept = (order.len() as f64 * share).ceil() as usize;
        (fold, Drive::of(order.into_iter().take(kept)))
    };
    (0..split.fold_count()).map(spliced).collect()
}
