//! Divides the recordings into tasks that can be listened to side by side.
//!
//! A task hears a little before and after the stretch that it owns. The detector's memory is shorter than
//! that, so tasks find what one pass would. The division depends on the recordings alone.

use std::ops::Range;

use groundsense_core::sound::Detector;

use crate::vehicle::sounds::timeline::{SEAM, Timeline};

/// Seconds that a task hears before its stretch, and after it.
const LEAD: f64 = 2.0 * Detector::MEMORY;
pub const TRAIL: f64 = Detector::LONGEST_DELAY + 4.0;
/// The seconds of a usual task.
const USUAL: f64 = 1800.0;
/// A lead in a file that cannot be sought in costs that whole file, so so many of them share one.
const UNSEEKABLE_FILES: usize = 8;
/// Shorter files that have no start are taken for unrelated clips.
const CLIP_SECONDS: f64 = 10.0;

/// A recording, and a frame of it.
pub type Place = (usize, u64);

pub struct Task {
    /// Where it starts to listen.
    pub first: Place,
    /// The frames from the start of the run to there.
    pub position: u64,
    pub own: Range<Place>,
    /// The recording after the run: the recordings that go on from one another.
    pub run_end: usize,
}

/// Whether the recording `later` goes on from the one before it.
fn goes_on(timeline: &Timeline, later: usize) -> bool {
    let [before, own] = [later - 1, later].map(|at| &timeline.recordings[at]);
    let has_clock = timeline.has_begun(later - 1) && timeline.has_begun(later);
    let is_alike = (before.info.rate, before.info.channels) == (own.info.rate, own.info.channels) && !own.is_live();
    let may_follow = before.path.parent() == own.path.parent() && before.seconds() >= Some(CLIP_SECONDS);
    let gap = (timeline.moments[later] - timeline.end(later - 1)).abs();
    is_alike && gap <= SEAM && if has_clock { timeline.origin().is_some() } else { may_follow }
}

fn divide_run(timeline: &Timeline, run: Range<usize>, tasks: &mut Vec<Task>) {
    let (recordings, rate) = (&timeline.recordings, timeline.recordings[run.start].rate());
    let (usual, lead) = ((USUAL * rate) as u64, (LEAD * rate) as u64);
    let mut starts = vec![0];
    run.clone().for_each(|at| starts.push(starts[at - run.start] + recordings[at].frames.unwrap_or(0)));
    let position_of = |(at, frame): Place| starts[at - run.start] + frame;
    let mut cuts: Vec<Place> = vec![(run.start, 0)];
    for at in run.clone() {
        let (last, frames) = (cuts[cuts.len() - 1], recordings[at].frames.unwrap_or(0));
        let is_cheap = at > last.0 && (recordings[at - 1].can_seek || at - last.0 >= UNSEEKABLE_FILES);
        if is_cheap && position_of((at, 0)) - position_of(last) >= usual / 2 {
            cuts.push((at, 0));
        }
        let parts = if recordings[at].can_seek { frames / usual } else { 0 };
        cuts.extend((1..parts).map(|part| (at, part * (frames / parts))));
    }
    cuts.push((run.end, 0));
    for own in cuts.windows(2) {
        let position = position_of(own[0]).saturating_sub(lead);
        let at = (starts.partition_point(|&start| start <= position) - 1).min(own[0].0 - run.start);
        tasks.push(Task {
            first: (run.start + at, position - starts[at]),
            position,
            own: own[0]..own[1],
            run_end: run.end,
        });
    }
}

pub fn divide(timeline: &Timeline) -> Vec<Task> {
    let (mut tasks, mut start, all) = (Vec::new(), 0, timeline.recordings.len());
    for end in (1..=all).filter(|&end| end == all || !goes_on(timeline, end)) {
        divide_run(timeline, start..end, &mut tasks);
        start = end;
    }
    tasks
}

impl Task {
    /// The recordings that it owns any of.
    pub fn recordings(&self) -> Range<usize> {
        self.own.start.0..self.own.end.0 + usize::from(self.own.end.1 > 0)
    }

    /// The seconds that it owns.
    pub fn seconds(&self, timeline: &Timeline) -> f64 {
        let whole: u64 = (self.own.start.0..self.own.end.0).filter_map(|at| timeline.recordings[at].frames).sum();
        (whole + self.own.end.1 - self.own.start.1) as f64 / timeline.recordings[self.first.0].rate()
    }

    /// The seconds from the start of `recording` that must be heard to settle what it owns there.
    pub fn must_hear(&self, recording: usize, timeline: &Timeline) -> f64 {
        let own = &timeline.recordings[recording];
        let seconds = |at: usize| timeline.recordings[at].seconds().unwrap_or(f64::INFINITY);
        let end = if recording == self.own.end.0 { self.own.end.1 as f64 / own.rate() } else { seconds(recording) };
        let mut available = 0.0;
        for at in recording..self.run_end {
            available += seconds(at);
            if available >= end + TRAIL {
                return end + TRAIL;
            }
        }
        available
    }
}
