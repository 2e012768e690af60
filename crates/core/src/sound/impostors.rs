//! Sounds that rise and fall, and are no vehicles. All thresholds are in decibels.

use super::history::{BANDS, EDGES, FRAMES_IN_STEP, History, MIDDLE, mean, quantile, steps};
use super::peaks::{REACH, prominence};

/// The frames to either side of a peak that are looked at closely.
const CLOSE: usize = 20;

/// Whether the peak at `step` is something else than a vehicle.
pub fn is_impostor(history: &History, step: usize) -> bool {
    let around = history.around(step, REACH);
    let before = history.quietest(around.start..step + 1);
    let base = history.quietest(around);
    is_narrow(history, step, base)
        || is_unsteady(history, step, base)
        || is_sudden(history, before, step)
        || is_wind(history, step, base)
}

/// Birds and insects leave the middle bands as they were, or on a vehicle's flank, drown them without a peak there.
fn is_narrow(history: &History, step: usize, base: usize) -> bool {
    let bands = history.bands(step);
    let mut rises: [f32; BANDS] = core::array::from_fn(|band| bands[band] - history.bands(base)[band]);
    let loudest = |bands: &[f32]| bands.iter().copied().fold(f32::MIN, f32::max);
    let is_shrill = loudest(&bands[MIDDLE.end..BANDS]) > loudest(&bands[MIDDLE]) + 1.0;
    // Of a gated burst, only the top is heard.
    quantile(&mut rises[MIDDLE], 0.5) < if history.unheard() > 0.0 { 0.7 } else { 2.0 }
        || (is_shrill && prominence(history, step, 0.5, 2.0, |at| mean(&history.bands(at)[MIDDLE])) < 1.5)
}

fn close_frames(history: &History, step: usize) -> core::ops::Range<usize> {
    let centre = step * FRAMES_IN_STEP;
    centre.saturating_sub(CLOSE)..(centre + CLOSE + 1).min(history.frames)
}

/// Speech, barking and hammering come in bursts. A vehicle's level is smooth, and never drops back.
fn is_unsteady(history: &History, step: usize, base: usize) -> bool {
    let (mut levels, mut wobbles) = ([0.0; 2 * CLOSE + 1], [0.0; 2 * CLOSE + 1]);
    let frames = close_frames(history, step);
    levels.iter_mut().zip(frames.clone()).for_each(|(level, frame)| *level = history.middle(frame));
    let levels = &mut levels[..frames.len()];
    if levels.len() < CLOSE {
        return true;
    }
    for (wobble, near) in wobbles.iter_mut().zip(levels.windows(8)) {
        *wobble = (mean(&near[3..5]) - mean(near)).abs();
    }
    let wobble = quantile(&mut wobbles[..levels.len() - 7], 0.5);
    let floor = mean(&history.bands(base)[MIDDLE]) - history.unheard();
    wobble > 1.5 || quantile(levels, 0.15) < floor + 1.0
}

/// A slam, or a machine that is switched on, jumps from the quiet before it to its full level.
fn is_sudden(history: &History, before: usize, step: usize) -> bool {
    let [quiet, top] = [before, step].map(|step| mean(&history.bands(step)[MIDDLE]));
    let rise = (before..step).rev().find(|&at| mean(&history.bands(at)[MIDDLE]) < top - 6.0).unwrap_or(before);
    let mut frames = (rise * FRAMES_IN_STEP).max(3)..close_frames(history, step).end;
    frames.find(|&frame| history.middle(frame) > top - 4.0).is_some_and(|frame| {
        let earlier = history.middle(frame - 3);
        earlier < quiet + 3.0 && history.middle(frame) > earlier + 8.0
    })
}

/// Wind's spectrum falls steeply and smoothly from the lowest bands on. A vehicle's levels out where its tyres
/// are loud, or has the humps and hollows of an engine.
fn is_wind(history: &History, step: usize, base: usize) -> bool {
    let (near, bands) = (history.around(step, steps(0.4)), history.tyres.end.min(10));
    let power = |step: usize, band: usize| libm::exp10f(history.bands(step)[band] / 10.0);
    let heard: [f32; BANDS] = core::array::from_fn(|band| (power(near.start, band) + power(near.end - 1, band)) / 2.0);
    // Where this share is small, the sound's own shape is not known.
    let own_share =
        |band: usize| (1.0 - power(base, band) * libm::exp10f(-history.unheard() / 10.0) / heard[band]).max(0.03);
    let levels: [f32; BANDS] = core::array::from_fn(|band| 10.0 * libm::log10f(heard[band] * own_share(band)));
    let octaves: [f32; BANDS] = core::array::from_fn(|band| libm::log2f((EDGES[band] * EDGES[band + 1]) as f32) / 2.0);
    let slope = |low: usize, high: usize| (levels[high] - levels[low]) / (octaves[high] - octaves[low]);
    let levels_out = (MIDDLE.start..bands - 2).any(|band| {
        own_share(band + 2) > 0.45 && slope(band, band + 2) > if band == MIDDLE.start { -3.0 } else { -4.0 }
    });

    let known = 2..2 + (2..bands).take_while(|&band| own_share(band) > 0.6).count();
    let lies_below_line = |low: usize, band: usize, high: usize| {
        levels[low] + slope(low, high) * (octaves[band] - octaves[low]) - levels[band] > 1.7
    };
    let is_hollow =
        |band| (known.start..band).any(|low| (band + 1..known.end).any(|high| lies_below_line(low, band, high)));
    levels[1] > levels[2] - 2.0 && !levels_out && !known.clone().any(is_hollow)
}
