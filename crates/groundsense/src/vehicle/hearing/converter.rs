//! From interleaved frames at any rate to one or two channels at the rate that is looked at.

use groundsense_core::signal::Polyphase;
use groundsense_core::simd::dot;
use groundsense_core::sound::RATE;

/// Floats that keep the scale of 32-bit integers stay below this, and the power of much more would overflow.
pub const LOUDEST: f32 = 1e10;

struct Channel {
    resampler: Option<Polyphase<Vec<f32>>>,
    mixed: Vec<f32>,
    out: Vec<f32>,
}

impl Channel {
    fn new(rate: u32) -> Self {
        let step = f64::from(rate) / f64::from(RATE);
        let resampler = (rate != RATE).then(|| Polyphase::new(vec![0.0; Polyphase::storage_len(step)], step));
        Self { resampler, mixed: Vec::new(), out: Vec::new() }
    }

    /// `frames` are mixed by `mix`, unless they have one channel. `None` is their end.
    fn convert(&mut self, frames: Option<&[f32]>, channels: usize, mix: impl Fn(&[f32]) -> f32) -> &[f32] {
        let Self { resampler, mixed, out } = self;
        mixed.clear();
        out.clear();
        match (frames, channels) {
            (Some(frames), 2) => mixed.extend(frames.as_chunks::<2>().0.iter().map(|frame| mix(frame))),
            (Some(frames), 3..) => mixed.extend(frames.chunks_exact(channels).map(mix)),
            _ => {}
        }
        // NaN fails the comparison too.
        let bounded = |&sample: &f32| if sample.abs() < LOUDEST { sample } else { 0.0 };
        let mut keep = |samples: &[f32]| out.extend(samples.iter().map(bounded));
        match (resampler, frames.map(|frames| if channels == 1 { frames } else { mixed })) {
            (Some(resampler), Some(samples)) => resampler.push(samples, keep),
            (Some(resampler), None) => resampler.finish(keep),
            (None, samples) => keep(samples.unwrap_or_default()),
        }
        out
    }
}

/// Turns `mid` into the channel whose spectrum is the vehicle's own.
///
/// That is the mean where the channels move together. Spaced microphones do not, and their mean has the
/// notches of a comb, so then it is the first channel, or the other if the first is much the fainter.
pub fn to_one_channel(mid: &mut [f32], side: &[f32]) {
    let (mut together, mut most, mut powers) = (0.0, 0.0, [0.0; 2]);
    for (mid, side) in mid.as_chunks::<512>().0.iter().zip(side.as_chunks::<512>().0) {
        // Differences bring out the high frequencies, which are the first to fall apart.
        let [first, other] = [1.0, -1.0].map(|sign| -> [f32; 511] {
            std::array::from_fn(|at| mid[at + 1] - mid[at] + sign * (side[at + 1] - side[at]))
        });
        let own = [dot(&first, &first), dot(&other, &other)];
        (together, most) = (together + dot(&first, &other), most + own[0].sqrt() * own[1].sqrt());
        powers = [powers[0] + own[0], powers[1] + own[1]];
    }
    if together < 0.8 * most {
        let sign = if powers[0] < 0.25 * powers[1] { -1.0 } else { 1.0 };
        mid.iter_mut().zip(side).for_each(|(mid, side)| *mid += sign * side);
    }
}

/// Finds out whether one channel of a pair is wired backward, so that their mean would be silence. It holds the
/// first second of sound back to judge by, so the verdict does not depend on how that is cut into blocks.
#[derive(Default)]
struct Wiring {
    is_reversed: Option<bool>,
    held: [Vec<f32>; 2],
    /// So many of those have been given out.
    given: usize,
}

/// The energy about the mean, since the channels' offsets say nothing of the wiring.
fn swing(samples: &[f32]) -> f64 {
    let values = samples.iter().copied().map(f64::from);
    let mean = values.clone().sum::<f64>() / samples.len() as f64;
    values.map(|value| (value - mean).powi(2)).sum()
}

impl Wiring {
    fn mend<'a>(&'a mut self, mut pair: [&'a [f32]; 2], has_ended: bool) -> [&'a [f32]; 2] {
        if self.is_reversed.is_none() {
            for (held, new) in self.held.iter_mut().zip(pair) {
                held.drain(..self.given);
                held.extend_from_slice(new);
            }
            let [mid, side] = &self.held;
            let silent = mid.iter().zip(side).take_while(|&(&mid, &side)| mid == 0.0 && side == 0.0).count();
            let judged = silent..mid.len().min(silent + RATE as usize);
            if judged.len() == RATE as usize || (has_ended && !judged.is_empty()) {
                self.is_reversed = Some(swing(&side[judged.clone()]) > 10.0 * swing(&mid[judged]));
            }
            self.given = if self.is_reversed.is_some() { mid.len() } else { silent };
            pair = [&mid[..self.given], &side[..self.given]];
        }
        if self.is_reversed == Some(true) { [pair[1], pair[0]] } else { pair }
    }
}

/// Gives the mid, which is the mean of the channels, and of several also the side: the first less the mid.
pub struct Converter {
    channels: usize,
    mid: Channel,
    side: Option<Channel>,
    wiring: Wiring,
}

impl Converter {
    pub fn new(rate: u32, channels: usize) -> Self {
        Self {
            channels,
            mid: Channel::new(rate),
            side: (channels > 1).then(|| Channel::new(rate)),
            wiring: Wiring::default(),
        }
    }

    /// The frames for each sample that comes out.
    pub fn step(&self) -> f64 {
        self.mid.resampler.as_ref().map_or(1.0, Polyphase::step)
    }

    /// The mid and side samples that `frames` complete. `None` ends the sound, and gives the last of them.
    pub fn convert(&mut self, frames: Option<&[f32]>) -> [&[f32]; 2] {
        let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
        let side = self.side.as_mut().map(|side| side.convert(frames, self.channels, |frame| frame[0] - mean(frame)));
        let pair = [self.mid.convert(frames, self.channels, mean), side.unwrap_or_default()];
        if self.channels == 2 { self.wiring.mend(pair, frames.is_none()) } else { pair }
    }
}
