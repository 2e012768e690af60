//! Chooses a new model's rate.

use groundsense_core::features::MIN_WINDOW;
use groundsense_core::signal::MAX_FFT;
use groundsense_data::{Error, Notice, Result};

use super::recording::Recording;
use crate::Observer;
use crate::input::rate::{SAME_RATE, TIME_UNIT_HINT};
use crate::terrain::{Preset, TrainOptions};

const PAPER_RATE: f64 = 100.0;

/// The rate of the slowest recordings, which all others can be brought to.
pub fn common(recordings: &[Recording], options: &TrainOptions, observer: &dyn Observer) -> Result<f64> {
    let mut rates: Vec<(f64, &Recording)> = recordings.iter().filter_map(|own| Some((own.rate()?, own))).collect();
    rates.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A stray slow recording must not cost all the others their bandwidth. It is refused later, by name.
    let total: f64 = rates.iter().map(|(_, own)| own.seconds()).sum();
    let mut slower = 0.0;
    rates.retain(|(_, own)| {
        slower += own.seconds();
        slower >= 0.1 * total
    });
    let Some(&(least, slowest)) = rates.first() else {
        return Err(Error::in_file(recordings[0].file(), format!("too short for one window of {} s", options.window)));
    };
    let alike = rates.partition_point(|&(rate, _)| rate <= least * (1.0 + 1.5 * SAME_RATE));
    let typical = rates[alike / 2].0;
    let most = if options.preset == Preset::Paper { PAPER_RATE } else { f64::MAX }
        .min((MAX_FFT as f64 / options.window).floor());
    let own = if (typical / typical.round() - 1.0).abs() < 0.003 { typical.round() } else { typical };
    let rate = options.model_rate.unwrap_or(own.min(most));
    if rate < 1.0 || rate * options.window < MIN_WINDOW as f64 {
        let cause = format!(
            "at {rate:.4} Hz a window of {} s holds under {MIN_WINDOW} samples; raise --window, or, {TIME_UNIT_HINT}",
            options.window
        );
        return Err(Error::in_file(slowest.file(), cause));
    }
    let resampled = rates.iter().filter(|(own, _)| (own / rate - 1.0).abs() > SAME_RATE).count();
    if resampled > 0 {
        let why =
            if rate == own { format!(", the rate of {}; --model-rate chooses", slowest.file()) } else { String::new() };
        observer.notice(Notice::Note(Error::new(format!(
            "{resampled} of the recordings were resampled to {rate:.1} Hz{why}"
        ))));
    }
    Ok(f64::from(rate as f32))
}
