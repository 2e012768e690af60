//! From interleaved frames at any rate to one or two channels at the rate that is looked at.

use groundsense_core::signal::Polyphase;
use groundsense_core::sound::RATE;

/// No microphone gives more, and squares of more would overflow.
const LOUDEST: f32 = 1e6;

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
        // This order of comparisons also turns NaN into a number.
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

/// Gives the mean of the channels, and for a stereo pair also half their difference.
pub struct Converter {
    channels: usize,
    mid: Channel,
    side: Option<Channel>,
}

impl Converter {
    pub fn new(rate: u32, channels: usize, wants_side: bool) -> Self {
        Self { channels, mid: Channel::new(rate), side: (wants_side && channels == 2).then(|| Channel::new(rate)) }
    }

    /// The frames for each sample that comes out.
    pub fn step(&self) -> f64 {
        self.mid.resampler.as_ref().map_or(1.0, Polyphase::step)
    }

    /// The mid and side samples that `frames` complete. `None` ends the sound, and gives the last of them.
    pub fn convert(&mut self, frames: Option<&[f32]>) -> [&[f32]; 2] {
        let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
        let side = self.side.as_mut().map(|side| side.convert(frames, 2, |frame| (frame[0] - frame[1]) / 2.0));
        [self.mid.convert(frames, self.channels, mean), side.unwrap_or_default()]
    }
}
