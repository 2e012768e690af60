//! A streaming resampler for any ratio: a windowed sinc, interpolated between tabulated phases.

use core::f32::consts::PI;

use crate::simd::{dot, normalise, padded};

/// The filter's reach to either side, in periods of the slower rate. It is also about the delay.
const REACH: f64 = 12.0;
const PHASES: usize = 32;

/// Changes the rate of a stream of frames, removing what would alias.
///
/// Like a sensor's own filter it is causal: it delays the signal by about 12 periods of the slower rate.
/// The first `filtered` channels are filtered. The others (labels, wheel speeds) are only delayed.
pub struct Resampler<B> {
    storage: B,
    width: usize,
    filtered: usize,
    taps: usize,
    step: f64,
    /// The next output's place, in input periods after the newest frame.
    next: f64,
    /// Where the next frame goes in each channel's ring; `None` before the first.
    cursor: Option<usize>,
}

pub(super) fn taps(step: f64) -> usize {
    2 * libm::ceil(REACH * step.max(1.0)) as usize
}

/// The filter's weight, before normalising, for a sample that lies `offset` input periods from the output.
pub(super) fn weight(offset: f32, step: f64) -> f32 {
    let (half, angle) = (taps(step) as f32 / 2.0, PI * offset * (1.0 / step.max(1.0) as f32));
    let sinc = if angle == 0.0 { 1.0 } else { libm::sinf(angle) / angle };
    sinc * (0.5 + 0.5 * libm::cosf(PI * offset.clamp(-half, half) / half))
}

impl Resampler<()> {
    /// The storage for `width` channels, where `step` is the input rate over the output rate.
    pub fn storage_len(width: usize, step: f64) -> usize {
        padded(width) + taps(step) * (PHASES + 2 + 2 * width)
    }
}

impl<B: AsMut<[f32]>> Resampler<B> {
    /// `storage` must hold [`Resampler::storage_len`] values.
    pub fn new(mut storage: B, width: usize, filtered: usize, step: f64) -> Self {
        let taps = taps(step);
        let half = taps as f32 / 2.0;
        let table = &mut storage.as_mut()[padded(width)..][..taps * (PHASES + 1)];
        for (phase, weights) in table.chunks_exact_mut(taps).enumerate() {
            for (tap, own) in weights.iter_mut().enumerate() {
                *own = weight(tap as f32 - half + phase as f32 / PHASES as f32, step);
            }
            // Gravity must come through exactly, or the phases would turn it into vibration.
            normalise(weights);
        }
        Self { storage, width, filtered, taps, step, next: half as f64, cursor: None }
    }

    /// Takes a frame. `emit` gets each finished frame, and by how many input periods (0 to 1) its
    /// time precedes this one's.
    pub fn push(&mut self, frame: &[f32], mut emit: impl FnMut(f64, &[f32])) {
        let taps = self.taps;
        let (out, rest) = self.storage.as_mut().split_at_mut(padded(self.width));
        let (table, rest) = rest.split_at_mut(taps * (PHASES + 1));
        let (weights, rings) = rest.split_at_mut(taps);
        // Each ring is kept twice over, so that the newest `taps` samples always lie side by side.
        for (ring, &value) in rings.chunks_exact_mut(2 * taps).zip(frame) {
            match self.cursor {
                Some(cursor) => (ring[cursor], ring[cursor + taps]) = (value, value),
                None => ring.fill(value),
            }
        }
        let oldest = (self.cursor.unwrap_or(0) + 1) % taps;
        self.cursor = Some(oldest);
        self.next -= 1.0;
        while self.next <= 0.0 {
            let phase = (-self.next * PHASES as f64) as f32;
            let lower = (phase as usize).min(PHASES - 1);
            let (below, above) = table[lower * taps..].split_at(taps);
            for (weight, (below, above)) in weights.iter_mut().zip(below.iter().zip(above)) {
                *weight = below + (phase - lower as f32) * (above - below);
            }
            for (channel, (out, ring)) in out[..self.width].iter_mut().zip(rings.chunks_exact(2 * taps)).enumerate() {
                let history = &ring[oldest..][..taps];
                *out = if channel < self.filtered { dot(weights, history) } else { history[taps / 2] };
            }
            emit(-self.next, &out[..self.width]);
            self.next += self.step;
        }
    }
}
