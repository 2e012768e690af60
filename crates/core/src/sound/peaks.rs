//! Where the bands peak together, and whether two such places are two vehicles.
//!
//! A quiet car beside a loud one is only a shoulder on the total level, but it still peaks in the bands
//! where it is relatively strong. So each band votes for its own peaks, by their prominence.

use core::ops::Range;

use super::history::{BANDS, History, STEP, mean, steps};

/// A pass-by rises and falls within this many steps to either side.
pub const REACH: usize = steps(9.0);
/// Steady noise gives about this much.
const LEAST_VOTE: f32 = 0.4;
const LARGEST_VOTE: f32 = 10.0;
/// A vote counts for this many steps around it.
const POOL: usize = steps(0.75);
/// Seconds. Closer peaks need more to count as two.
const USUAL_HEADWAY: f32 = 2.2;
const MOST_PEAKS: usize = 24;

#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub step: usize,
    /// The mean prominence of the bands that peak there, in decibels.
    pub vote: f32,
}

/// How far `level` falls on its way along `steps`, before it exceeds `ceiling`. Past them it falls by `beyond` more.
fn lowest(
    steps: impl Iterator<Item = usize>,
    level: impl Fn(usize) -> f32,
    ceiling: f32,
    enough: f32,
    beyond: f32,
) -> f32 {
    let mut lowest = f32::MAX;
    for level in steps.map(level) {
        if level > ceiling || lowest < enough {
            return lowest;
        }
        lowest = if level < lowest { level } else { lowest };
    }
    lowest - beyond
}

/// The lesser of the falls to either side of `step`, up to `most`, before `level` is `slack` higher than there.
pub fn prominence(history: &History, step: usize, slack: f32, most: f32, level: impl Fn(usize) -> f32) -> f32 {
    let (own, around) = (level(step), history.around(step, REACH));
    let beyond = |is_at_edge: bool| if is_at_edge { history.unheard() } else { 0.0 };
    let after = lowest(
        step..around.end,
        &level,
        own + slack,
        own - most,
        beyond(history.has_ended && around.end == history.len),
    );
    let before = lowest((around.start..=step).rev(), &level, own + slack, after, beyond(around.start == 0));
    (own - before.max(after)).min(most)
}

/// The peaks of the vote among the steps of `range` that lie above `floor`, the earliest first.
pub fn find(history: &History, range: Range<usize>, floor: f32) -> impl Iterator<Item = Peak> + Clone + use<> {
    let mut votes = [0.0; REACH + 2 * POOL + 2];
    for step in (range.start.max(1)..range.end.saturating_sub(1)).filter(|&step| history.level(step) > floor) {
        let [before, here, after] = [step - 1, step, step + 1].map(|step| history.bands(step));
        let peaking = history.tyres.clone().filter(|&band| here[band] > before[band] && here[band] >= after[band]);
        let sum: f32 =
            peaking.map(|band| prominence(history, step, 0.0, LARGEST_VOTE, |at| history.bands(at)[band])).sum();
        if sum > 0.0 {
            for (at, vote) in votes[step - range.start..][..=2 * POOL].iter_mut().enumerate() {
                let away = (at as f32 - POOL as f32) / (POOL + 1) as f32;
                *vote += sum / history.tyres.len() as f32 * (1.0 - away * away) * (1.0 - away * away);
            }
        }
    }
    let (mut peaks, mut count) = ([Peak::default(); MOST_PEAKS], 0);
    for (step, near) in range.zip(votes[POOL - 1..].windows(3)) {
        if near[1] > near[0] && near[1] >= near[2] && near[1] > LEAST_VOTE && count < MOST_PEAKS {
            peaks[count] = Peak { step, vote: near[1] };
            count += 1;
        }
    }
    peaks.into_iter().take(count)
}

/// How much the spectrum's shape differs between two steps: the deviation of the bands' changes, in decibels.
fn change_of_shape(history: &History, a: usize, b: usize) -> f32 {
    let changes: [f32; BANDS] = core::array::from_fn(|band| history.bands(a)[band] - history.bands(b)[band]);
    let (centre, changes) = (mean(&changes[1..history.tyres.end]), &changes[1..history.tyres.end]);
    libm::sqrtf(changes.iter().map(|change| (change - centre) * (change - centre)).sum::<f32>() / changes.len() as f32)
}

/// The depth of the deepest valley of `level` within `range`.
fn valley(range: Range<usize>, level: impl Fn(usize) -> f32) -> f32 {
    // As water would stand in it: the lower of the two walls moves inward.
    let (mut left, mut right) = (range.start, range.end - 1);
    let (mut walls, mut depth) = ([level(left), level(right)], 0.0_f32);
    while left < right {
        let side = usize::from(walls[0] > walls[1]);
        (left, right) = (left + 1 - side, right - side);
        let here = level([left, right][side]);
        (depth, walls[side]) = (depth.max(walls[side] - here), walls[side].max(here));
    }
    depth
}

/// Above 1, the steps `early` and `late` belong to two vehicles. It grows with the valley between them, with
/// the change of spectrum, and with the time between them.
pub fn separation(history: &History, early: usize, late: usize) -> f32 {
    let near = steps(0.2);
    let between = history.around(early, near).start..history.around(late, near).end;
    let of_band = |band| valley(between.clone(), |at| history.bands(at)[band]);
    let depth = history.tyres.clone().map(of_band).sum::<f32>() / history.tyres.len() as f32;
    let total = valley(between.clone(), |at| history.level(at));
    let change = change_of_shape(history, early, late);
    let apart = ((late - early) as f32 * STEP / USUAL_HEADWAY).min(1.0);
    // One vehicle's own spectrum changes by about 1.5 dB as it passes.
    (0.5 * depth + 0.4 * total + 0.3 * (change - 1.5).max(0.0)) * apart * apart
}
