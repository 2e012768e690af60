//! The levels of the last 20 seconds, in twelve bands: frame by frame, and smoothed.

use core::f32::consts::LOG10_E;
use core::ops::Range;

use super::RATE;
use super::frames::{AT_ONCE, band_powers};
pub use super::tracks::mean;
use crate::signal::fill_hann;
use crate::simd::{LANES, ln_in_place};

pub const FRAME: usize = 512;
pub const FRAMES_IN_STEP: usize = 2;
/// Seconds from one smoothed level to the next.
pub const STEP: f32 = (FRAMES_IN_STEP * FRAME) as f32 / RATE as f32;
pub const BANDS: usize = 12;
/// In bins of 31.25 Hz.
pub const EDGES: [usize; BANDS + 1] = [1, 3, 6, 12, 18, 26, 36, 48, 64, 88, 120, 168, 224];
/// From 560 Hz up, where tyres are loud and wind is not.
const FIRST_TYRE_BAND: usize = 4;
/// From 375 Hz to 2 kHz, where every vehicle is heard and birds are not.
pub const MIDDLE: Range<usize> = 3..8;
/// The steps that are kept.
pub const STEPS: usize = 320;
/// The frames that the smoothing reads to either side.
const REACH: usize = 23;
const RECENT: usize = 64;
/// A rise of so many decibels within two frames is a bang, which lasts so many frames at most.
const BANG: f32 = 9.0;
const LONGEST_BANG: usize = 60;
/// Before and after a gated burst, it is taken to be so many decibels quieter.
const GATE: f32 = 6.0;
/// About the rounding noise of 20 bits.
const SILENCE: f32 = 1e-11;
const DECIBELS: f32 = 10.0 * LOG10_E;

/// A value for each band, and padding.
pub type Bands = [f32; LANES];

/// The whole steps in `seconds`.
pub const fn steps(seconds: f32) -> usize {
    (seconds / STEP + 0.5) as usize
}

/// The value that this `share` of `values` does not exceed.
pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    *values.select_nth_unstable_by(((values.len() - 1) as f32 * share + 0.5) as usize, f32::total_cmp).1
}

fn hann<const LEN: usize>() -> [f32; LEN] {
    let mut window = [0.0; LEN];
    fill_hann(&mut window);
    window
}

fn median_of_five([a, b, c, d, e]: [f32; 5]) -> f32 {
    let (low, high) = (|x: f32, y: f32| if x < y { x } else { y }, |x: f32, y: f32| if x < y { y } else { x });
    let (f, g) = (high(low(a, b), low(c, d)), low(high(a, b), high(c, d)));
    high(low(e, f), low(high(e, f), g))
}

/// A slam or a clank that is still dying away.
#[derive(Clone, Copy)]
struct Bang {
    /// The frame in which it began.
    frame: usize,
    /// The level of the middle bands before it, and at its loudest.
    levels: [f32; 2],
    /// The powers before it.
    before: Bands,
}

pub struct History {
    /// The tyre bands that the recording holds.
    pub tyres: Range<usize>,
    /// Whether the sound comes in bursts, of a recorder that keeps only what is loud.
    pub is_gated: bool,
    pub has_ended: bool,
    /// The steps that [`Self::shift`] has taken off the two counts below.
    shifted: u64,
    /// The frames so far.
    pub frames: usize,
    /// The steps so far.
    pub len: usize,
    taper: [f32; FRAME],
    /// Room for a frame's transform, which on the stack would be cleared for each frame.
    work: [f32; FRAME],
    smoothing: [f32; 2 * REACH + 2],
    bang: Option<Bang>,
    powers: [Bands; 5],
    /// Powers without what lasts under a tenth of a second.
    calm: [Bands; RECENT],
    middle: [f32; STEPS * FRAMES_IN_STEP],
    smooth: [Bands; STEPS],
    level: [f32; STEPS],
}

impl History {
    pub fn new(bandwidth: f32) -> Self {
        let holds =
            |&band: &usize| (EDGES[band] + EDGES[band + 1]) as f32 * RATE as f32 <= 2.0 * FRAME as f32 * bandwidth;
        Self {
            tyres: FIRST_TYRE_BAND..(0..BANDS).take_while(holds).count().max(MIDDLE.end),
            is_gated: false,
            has_ended: false,
            shifted: 0,
            frames: 0,
            len: 0,
            taper: hann(),
            work: [0.0; _],
            smoothing: hann(),
            bang: None,
            powers: [[0.0; _]; _],
            calm: [[0.0; _]; _],
            middle: [0.0; _],
            smooth: [[0.0; _]; _],
            level: [0.0; _],
        }
    }

    /// Forgets all sound so far.
    pub fn restart(&mut self) {
        (self.has_ended, self.shifted, self.frames, self.len) = (false, 0, 0, 0);
    }

    /// Lowers the number of every step by [`STEPS`], if they have grown enough, so that none overflows on a 32-bit
    /// processor. Returns whether it did.
    pub fn shift(&mut self) -> bool {
        const FRAMES: usize = STEPS * FRAMES_IN_STEP;
        const { assert!(FRAMES.is_multiple_of(RECENT) && FRAMES.is_multiple_of(5), "no ring may turn") };
        let is_due = self.len >= 3 * STEPS;
        if is_due {
            (self.shifted, self.frames, self.len) =
                (self.shifted + STEPS as u64, self.frames - FRAMES, self.len - STEPS);
            self.bang.iter_mut().for_each(|bang| bang.frame -= FRAMES);
        }
        is_due
    }

    /// The time of `step`, in samples.
    pub fn sample_of(&self, step: usize) -> u64 {
        (self.shifted + step as u64) * (FRAMES_IN_STEP * FRAME) as u64 + FRAME as u64 / 2
    }

    /// The smoothed level of each band at `step`, in decibels.
    pub fn bands(&self, step: usize) -> &Bands {
        &self.smooth[step % STEPS]
    }

    /// The mean of those over the tyre bands.
    pub fn level(&self, step: usize) -> f32 {
        self.level[step % STEPS]
    }

    /// The level of the middle bands in one frame, unsmoothed.
    pub fn middle(&self, frame: usize) -> f32 {
        self.middle[frame % self.middle.len()]
    }

    /// The steps within `reach` of `step` that are kept.
    pub fn around(&self, step: usize, reach: usize) -> Range<usize> {
        step.saturating_sub(reach).max(self.len.saturating_sub(STEPS - REACH))..(step + reach + 1).min(self.len)
    }

    /// The step of `range` with the least level.
    pub fn quietest(&self, range: Range<usize>) -> usize {
        let start = range.start;
        range.min_by(|&a, &b| self.level(a).total_cmp(&self.level(b))).unwrap_or(start)
    }

    /// How much quieter than anything kept it is known to have been.
    pub fn unheard(&self) -> f32 {
        if self.is_gated && self.len <= STEPS { GATE } else { 0.0 }
    }

    /// The least level of the time that is kept.
    pub fn floor(&self) -> f32 {
        self.level[..self.len.min(STEPS)].iter().fold(f32::MAX, |least, &level| least.min(level)) - self.unheard()
    }

    /// Holds `power` down for as long as a bang dies away, so that a vehicle is heard through it.
    fn muffle(&mut self, power: &mut Bands) {
        let (frame, level) = (self.frames, self.middle(self.frames));
        if let Some(Bang { frame: first, levels: [before, top], .. }) = &mut self.bang {
            *top = if frame - *first <= 2 { top.max(level) } else { *top };
            // A bang only falls, and by 10 dB a second or more.
            if level > *top - 0.3 * (frame - *first).saturating_sub(4) as f32
                || level < *before + 1.0
                || frame - *first > LONGEST_BANG
            {
                self.bang = None;
            }
        } else if frame >= 5 && level > self.middle(frame - 2).max(self.middle(frame - 4)) + BANG {
            self.bang =
                Some(Bang { frame, levels: [self.middle(frame - 2), level], before: self.calm[(frame - 1) % RECENT] });
        }
        self.bang
            .iter()
            .for_each(|bang| power.iter_mut().zip(bang.before).for_each(|(own, before)| *own = own.min(1.25 * before)));
    }

    /// The power in each band of each of `frames`.
    pub fn powers(&mut self, frames: [&[f32]; AT_ONCE]) -> [Bands; AT_ONCE] {
        let mut powers = [[0.0; LANES]; AT_ONCE];
        band_powers(
            frames,
            &self.taper,
            &mut self.work,
            EDGES.windows(2).map(|edges| edges[0]..edges[1]),
            |band, sums| {
                let share = 1.0 / (EDGES[band + 1] - EDGES[band]) as f32;
                powers.iter_mut().zip(sums).for_each(|(power, sum)| power[band] = sum * share);
            },
        );
        powers
    }

    pub fn add_frame(&mut self, mut power: Bands) {
        // A codec switches bands that are this faint on and off.
        let faint = SILENCE + 1e-5 * mean(&power[MIDDLE]);
        power.iter_mut().for_each(|power| *power += faint);
        let mut logs = power;
        ln_in_place(&mut logs);
        self.middle[self.frames % self.middle.len()] = DECIBELS * mean(&logs[MIDDLE]);
        if self.frames == 0 {
            (self.powers, self.bang) = ([power; _], None);
        }
        self.muffle(&mut power);
        self.powers[self.frames % 5] = power;
        self.calm[self.frames % RECENT] =
            core::array::from_fn(|band| median_of_five(core::array::from_fn(|frame| self.powers[frame][band])));
        self.frames += 1;
    }

    /// Adds the next step if its frames are there. Once the sound has ended, it does with fewer.
    pub fn add_step(&mut self) -> bool {
        // The median lags by two frames.
        let centre = self.len * FRAMES_IN_STEP + 2;
        if centre + if self.has_ended { 0 } else { REACH } >= self.frames {
            return false;
        }
        let (mut sums, mut total) = ([0.0; LANES], 0.0);
        for frame in centre.saturating_sub(REACH).max(2)..(centre + REACH + 1).min(self.frames) {
            let weight = self.smoothing[frame + REACH + 1 - centre];
            sums.iter_mut().zip(&self.calm[frame % RECENT]).for_each(|(sum, power)| *sum += weight * power);
            total += weight;
        }
        sums.iter_mut().for_each(|sum| *sum /= total);
        ln_in_place(&mut sums);
        sums.iter_mut().for_each(|log| *log *= DECIBELS);
        (self.smooth[self.len % STEPS], self.level[self.len % STEPS]) = (sums, mean(&sums[self.tyres.clone()]));
        self.len += 1;
        true
    }
}
