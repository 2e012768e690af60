//! Finds pass-bys in sound as it arrives. `docs/methods/vehicle.md` gives the reasoning.

use super::RATE;
use super::frames::AT_ONCE;
use super::history::{FRAME, FRAMES_IN_STEP, History, STEPS, steps};
use super::impostors::is_impostor;
use super::peaks::{self, Peak, REACH, prominence, separation};

// Levels are in decibels.
/// A pass-by lies at least this far above the floor, and one on the flank of another twice as far.
const FAINTEST: f32 = 3.0;
/// A peak stands by itself with this vote, or where the total level falls this far to both sides.
const CLEAR_VOTE: f32 = 3.0;
const CLEAR_FALL: f32 = 2.5;
/// Two close peaks with this separation are too alike to count twice, and too unlike to trust.
const SUSPECTED: f32 = 0.25;
/// A pass-by begins and ends this far below its peak.
const EDGE: f32 = 6.0;
/// A peak that has not fallen to its edge is decided after this many steps, if it can be.
const PATIENCE: usize = steps(2.4);
/// Vehicles within this many steps are neighbours.
const NEIGHBOURLY: usize = steps(5.0);

/// One vehicle. Its times are in samples since the detector started.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PassBy {
    /// Its loudest moment.
    pub time: u64,
    /// Where it rose to 6 dB below that, or out of the vehicle before.
    pub start: u64,
    /// Where it fell as far, or into the next; at the latest, where it was decided.
    pub end: u64,
    /// Its level, as [`Detector::level`] gives it.
    pub level: f32,
    /// How far that lies above the background.
    pub height: f32,
    /// Whether another vehicle is heard about as loudly at the same time.
    pub overlaps: bool,
}

/// Finds pass-bys in sound at [`RATE`], with no training. It remembers [`Detector::MEMORY`] seconds and
/// nothing older, and its findings do not depend on how the sound is cut into blocks.
pub struct Detector {
    history: History,
    frame: [f32; FRAME],
    filled: usize,
    /// The last pass-by's step.
    last: Option<usize>,
    /// The first step that is still to be decided.
    open: usize,
}

enum Verdict {
    Vehicle,
    Impostor,
    /// Too faint so far, or a part of another pass-by.
    Nothing,
    Wait,
}

impl Detector {
    /// Seconds of sound that a finding may depend on.
    pub const MEMORY: f64 = (STEPS * FRAMES_IN_STEP * FRAME) as f64 / RATE as f64;
    /// Seconds after its time by which a pass-by has been found, however slow it is.
    pub const LONGEST_DELAY: f64 = 10.5;

    /// Detectors that start a multiple of this many samples apart come to agree.
    pub const BEAT: u64 = (2 * FRAMES_IN_STEP * FRAME) as u64;

    /// `bandwidth` is half the rate at which the sound was recorded.
    pub fn new(bandwidth: f32) -> Self {
        Self { history: History::new(bandwidth), frame: [0.0; FRAME], filled: 0, last: None, open: 0 }
    }

    /// Says whether a recorder has left out what was quiet, so that a pass-by may lack its flanks.
    pub fn set_gated(&mut self, is_gated: bool) {
        self.history.is_gated = is_gated;
    }

    /// Takes samples, which must be finite, and gives `found` each pass-by that they settle.
    pub fn push(&mut self, mut samples: &[f32], mut found: impl FnMut(PassBy)) {
        loop {
            let taken = samples.split_off(..samples.len().min(FRAME - self.filled)).unwrap_or_default();
            self.frame[self.filled..][..taken.len()].copy_from_slice(taken);
            self.filled += taken.len();
            if self.filled < FRAME {
                return;
            }
            // The whole frames that follow are transformed with it, where they lie.
            let (mut frames, count) = ([&self.frame[..]; AT_ONCE], AT_ONCE.min(1 + samples.len() / FRAME));
            frames[1..count].fill_with(|| samples.split_off(..FRAME).unwrap_or_default());
            self.filled = 0;
            for &power in &self.history.powers(frames)[..count] {
                self.history.add_frame(power);
                if self.history.add_step() && self.history.len.is_multiple_of(2) {
                    self.look(&mut found);
                    if self.history.shift() {
                        (self.last, self.open) =
                            (self.last.and_then(|last| last.checked_sub(STEPS)), self.open - STEPS);
                    }
                }
            }
        }
    }

    /// The sound has ended: gives `found` the rest, and starts afresh.
    pub fn finish(&mut self, mut found: impl FnMut(PassBy)) {
        self.history.has_ended = true;
        while self.history.add_step() {}
        self.look(&mut found);
        self.history.restart();
        (self.filled, self.last, self.open) = (0, None, 0);
    }

    /// The newest smoothed level of the tyre bands, in decibels of no fixed reference, and its time.
    pub fn level(&self) -> Option<(u64, f32)> {
        self.history.len.checked_sub(1).map(|step| (self.history.sample_of(step), self.history.level(step)))
    }

    fn look(&mut self, found: &mut impl FnMut(PassBy)) {
        let Some(now) = self.history.len.checked_sub(1) else { return };
        let floor = self.history.floor();
        self.open = self.open.max((now + 1).saturating_sub(REACH));
        let peaks = peaks::find(&self.history, self.open..now + 1, floor + FAINTEST);
        for peak in peaks.clone() {
            match self.judge(peak, peaks.clone().filter(|other| other.step > peak.step), floor) {
                Verdict::Vehicle => found(self.accept(peak, peaks.clone(), floor)),
                Verdict::Wait => break,
                _ if now - peak.step < PATIENCE => {}
                Verdict::Nothing if self.fall_since(peak.step) <= EDGE => {}
                Verdict::Impostor | Verdict::Nothing => self.open = peak.step + 1,
            }
        }
    }

    fn fall_since(&self, step: usize) -> f32 {
        self.history.level(step) - self.history.level(self.history.quietest(step..self.history.len))
    }

    /// Whether `peak` is a pass-by even with no other vehicle near.
    fn stands_out(&self, peak: Peak) -> bool {
        let level = |step| self.history.level(step);
        peak.vote > CLEAR_VOTE || prominence(&self.history, peak.step, 1.5, EDGE, level) > CLEAR_FALL
    }

    fn judge(&self, peak: Peak, later: impl Iterator<Item = Peak>, floor: f32) -> Verdict {
        let (history, now, has_ended) = (&self.history, self.history.len - 1, self.history.has_ended);
        let level = history.level(peak.step);
        let dip = self.fall_since(peak.step);
        if !(has_ended || dip > EDGE || now - peak.step >= PATIENCE) {
            return Verdict::Wait;
        }
        let last = self.last.filter(|&last| last + REACH > peak.step);
        if last.is_some_and(|last| last >= peak.step || separation(history, last, peak.step) < 1.0) {
            return Verdict::Nothing;
        }
        // A level that rose like a vehicle's, and stays up with another sound, is that of one close behind.
        let has_risen = history.level(history.around(peak.step, PATIENCE).start) < level - EDGE;
        let is_followed = has_risen && now - peak.step >= PATIENCE && separation(history, peak.step, now) > 1.0;
        let mut has_neighbour = is_followed || last.is_some_and(|last| last + NEIGHBOURLY > peak.step);
        // What is still rising will be a peak.
        let rising = (!has_ended && history.level(now) > level - 1.0).then_some(Peak { step: now, vote: f32::MAX });
        for rival in later.chain(rising).filter(|rival| rival.vote > peak.vote) {
            if separation(history, peak.step, rival.step) < 1.0 && !is_impostor(history, rival.step) {
                return Verdict::Nothing;
            }
            let is_loud = if rival.step == now { history.level(now) > level + 3.0 } else { self.stands_out(rival) };
            has_neighbour |= is_loud && peak.step + NEIGHBOURLY > rival.step;
        }
        let is_shoulder = has_neighbour && level > floor + 2.0 * FAINTEST;
        match is_shoulder || self.stands_out(peak) {
            true if is_impostor(history, peak.step) => Verdict::Impostor,
            true => Verdict::Vehicle,
            false => Verdict::Nothing,
        }
    }

    /// The step near `step` where the level peaks, if it does.
    fn summit(&self, step: usize) -> usize {
        let (history, near) = (&self.history, self.history.around(step, steps(0.5)));
        let loudest = near.clone().max_by(|&a, &b| history.level(a).total_cmp(&history.level(b)));
        loudest.filter(|&loudest| loudest > near.start && loudest + 1 < near.end).unwrap_or(step)
    }

    /// Whether what peaks at `other` is probably a second vehicle, and is loud around `step`.
    fn intrudes(&self, other: usize, step: usize) -> bool {
        let (history, early, late) = (&self.history, other.min(step), other.max(step));
        let (level, between) = (history.level(step), history.level(history.quietest(early..late + 1)));
        let is_close = late - early <= steps(2.0);
        let is_loud = history.level(other) > level - EDGE && between > level - if is_close { EDGE } else { 2.0 };
        is_loud
            && late - early <= steps(3.5)
            && separation(history, early, late) > if is_close { SUSPECTED } else { 1.0 }
    }

    fn accept(&mut self, peak: Peak, all: impl Iterator<Item = Peak>, floor: f32) -> PassBy {
        let (history, step) = (&self.history, self.summit(peak.step));
        let (level, around) = (history.level(step), history.around(step, REACH));
        let last = self.last.filter(|&last| last >= around.start);
        let earliest = history.quietest(last.unwrap_or(around.start).min(step)..step + 1);
        let latest = history.quietest(step..around.end);
        let is_edge = |at: &usize| history.level(*at) < level - EDGE.min((level - floor) / 2.0 + 1.0);
        let start = (earliest..step).rev().find(is_edge).unwrap_or(earliest);
        let end = (step..latest).find(is_edge).unwrap_or(latest);
        let now = history.len - 1;
        let others = all.map(|other| other.step).chain(last).chain((history.level(now) > level).then_some(now));
        let overlaps = others.filter(|&other| other != peak.step).any(|other| self.intrudes(other, peak.step));
        (self.last, self.open) = (Some(peak.step), peak.step + 1);
        let [time, start, end] = [step, start, end].map(|step| history.sample_of(step));
        PassBy { time, start, end, level, height: level - floor, overlaps }
    }
}
