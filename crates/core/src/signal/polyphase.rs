//! The filter of [`Resampler`](super::Resampler) for one fast channel, a block at a time.
//!
//! The pattern of weights repeats after a period of whole inputs and outputs. Each lane sums one
//! output, and several periods share each load of the weights.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::resample::{taps, weight};
use crate::Scratch;
use crate::simd::{LANES, level, load, vectors, vectors_mut};

/// Enough for an exact ratio between any of the usual rates of sound.
const LONGEST_PERIOD: usize = 1280;
const PERIODS_AT_ONCE: usize = 8;

#[derive(Clone, Copy)]
struct Pattern {
    inputs: usize,
    outputs: usize,
    taps: usize,
    /// The inputs that one vector of outputs reads.
    span: usize,
    /// The periods that the buffers hold.
    periods: usize,
}

impl Pattern {
    fn new(step: f64) -> Self {
        let inputs = |outputs: usize| libm::round(outputs as f64 * step).max(1.0);
        let error = |outputs: &usize| ((inputs(*outputs) / (*outputs as f64 * step) - 1.0).abs() * 1e12) as u64;
        let outputs = (LANES..=LONGEST_PERIOD).step_by(LANES).min_by_key(error).unwrap_or(LANES);
        let (inputs, taps) = (inputs(outputs) as usize, taps(step));
        let span = taps + ((LANES - 1) * inputs).div_ceil(outputs) + 1;
        Self { inputs, outputs, taps, span, periods: (1024 / outputs).max(1).next_multiple_of(PERIODS_AT_ONCE) }
    }

    /// The table, the waiting inputs and the outputs.
    fn pieces(&self) -> [usize; 3] {
        [self.outputs * self.span, self.periods * self.inputs + self.span, self.periods * self.outputs]
    }

    /// Where the inputs of a period's `vector` begin.
    fn first_input(&self, vector: usize) -> usize {
        vector * LANES * self.inputs / self.outputs
    }
}

/// Changes the rate of sound, without shifting it in time. The outputs do not depend on how the input is cut up.
///
/// Its storage must not move once it is made, so it is a slice or a vector.
pub struct Polyphase<B> {
    storage: B,
    pattern: Pattern,
    waiting: usize,
}

impl Polyphase<()> {
    /// The storage, where `step` is the input rate over the output rate.
    pub fn storage_len(step: f64) -> usize {
        Scratch::needed(&Pattern::new(step).pieces())
    }
}

impl<B: AsMut<[f32]>> Polyphase<B> {
    /// `storage` must hold [`Polyphase::storage_len`] values.
    pub fn new(mut storage: B, step: f64) -> Self {
        let pattern = Pattern::new(step);
        let table = vectors_mut(Scratch::new(storage.as_mut()).take(pattern.pieces()[0]));
        for (vector, rows) in table.chunks_exact_mut(pattern.span).enumerate() {
            for lane in 0..LANES {
                let place = ((vector * LANES + lane) * pattern.inputs) as f64 / pattern.outputs as f64;
                let centre = (place - pattern.first_input(vector) as f64) as f32 + (pattern.taps / 2) as f32;
                rows.iter_mut().enumerate().for_each(|(tap, row)| row[lane] = weight(tap as f32 - centre, step));
                let sum: f32 = rows.iter().map(|row| row[lane]).sum();
                rows.iter_mut().for_each(|row| row[lane] /= sum);
            }
        }
        let mut made = Self { storage, pattern, waiting: 0 };
        made.restart();
        made
    }

    fn restart(&mut self) {
        let mut scratch = Scratch::new(self.storage.as_mut());
        let [_, inputs, _] = self.pattern.pieces().map(|len| scratch.take::<f32>(len));
        self.waiting = self.pattern.taps / 2;
        inputs[..self.waiting].fill(0.0);
    }

    /// The inputs for each output. For an unusual rate it is a little off the step that was asked for.
    pub fn step(&self) -> f64 {
        self.pattern.inputs as f64 / self.pattern.outputs as f64
    }

    /// Takes samples, and gives `emit` the outputs that they complete.
    pub fn push(&mut self, mut samples: &[f32], mut emit: impl FnMut(&[f32])) {
        let (pattern, mut scratch) = (self.pattern, Scratch::new(self.storage.as_mut()));
        let [table, inputs, outputs] = pattern.pieces().map(|len| scratch.take::<f32>(len));
        while !samples.is_empty() {
            let (taken, rest) = samples.split_at(samples.len().min(inputs.len() - self.waiting));
            inputs[self.waiting..][..taken.len()].copy_from_slice(taken);
            (self.waiting, samples) = (self.waiting + taken.len(), rest);
            let periods = self.waiting.saturating_sub(pattern.span) / pattern.inputs;
            let outputs = &mut outputs[..periods * pattern.outputs];
            dispatch!(level(), simd => filter(simd, &pattern, table, inputs, outputs));
            inputs.copy_within(periods * pattern.inputs..self.waiting, 0);
            self.waiting -= periods * pattern.inputs;
            emit(outputs);
        }
    }

    /// Gives `emit` the outputs up to the last input's time, and starts afresh.
    pub fn finish(&mut self, mut emit: impl FnMut(&[f32])) {
        let Pattern { inputs, outputs, taps, .. } = self.pattern;
        let mut owed = (self.waiting.saturating_sub(taps / 2) * outputs).div_ceil(inputs);
        while owed > 0 {
            self.push(&[0.0; 64], |outputs| {
                emit(&outputs[..outputs.len().min(owed)]);
                owed -= outputs.len().min(owed);
            });
        }
        self.restart();
    }
}

#[simd]
fn filter<S: Simd>(simd: S, pattern: &Pattern, table: &[f32], inputs: &[f32], outputs: &mut [f32]) {
    // The sums must stay in registers.
    if S::f32s::LEN >= LANES {
        sweep::<S, PERIODS_AT_ONCE>(simd, pattern, table, inputs, outputs);
    } else if S::f32s::LEN >= LANES / 2 {
        sweep::<S, 4>(simd, pattern, table, inputs, outputs);
    } else {
        sweep::<S, 2>(simd, pattern, table, inputs, outputs);
    }
}

#[inline(always)]
fn sweep<S: Simd, const PERIODS: usize>(simd: S, pattern: &Pattern, table: &[f32], inputs: &[f32], out: &mut [f32]) {
    let (periods, width, out) = (out.len() / pattern.outputs, pattern.outputs / LANES, vectors_mut(out));
    for (vector, weights) in vectors(table).chunks_exact(pattern.span).enumerate() {
        let inputs = &inputs[pattern.first_input(vector)..];
        for first in (0..periods).step_by(PERIODS) {
            // Past the last period, that one is worked out again.
            let period = |at: usize| (first + at).min(periods - 1);
            let mut rows = [&inputs[..weights.len()]; PERIODS];
            for at in 0..PERIODS {
                rows[at] = &inputs[period(at) * pattern.inputs..][..weights.len()];
            }
            let mut sums = [f32x16::splat(simd, 0.0); PERIODS];
            for tap in 0..weights.len() {
                let weights = load(simd, &weights[tap]);
                for at in 0..PERIODS {
                    sums[at] = weights.mul_add(rows[at][tap], sums[at]);
                }
            }
            for at in 0..PERIODS {
                sums[at].store_array(&mut out[period(at) * width + vector]);
            }
        }
    }
}
