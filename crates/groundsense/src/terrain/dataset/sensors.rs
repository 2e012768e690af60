//! Brings recordings to one set of units.

use groundsense_data::{Error, Notice, Result};
use groundsense_learn::scores::quantile;
use rayon::prelude::*;

use super::channels::Channels;
use super::recording::Recording;
use crate::Observer;
use crate::input::units::{self, GyroGauge, LOG_DEGREES, NOTED_GAIN};

/// No fall or blow makes gravity look like another unit's for so many seconds.
const LASTING: usize = 5;

/// All but the strays of `sizes`, to two decimals.
fn range(sizes: &[f32]) -> Option<[f32; 2]> {
    let edge = |share| quantile(sizes.to_vec(), share).map(|size| (size * 100.0).round() / 100.0);
    Some([edge(0.01)?, edge(0.99)?])
}

/// Converts the accelerometers to m/s², and gives the range of gravity's size where three axes show it.
///
/// A recording is noted if its gain is not that of the `usual` range, or without one, of most recordings.
pub fn convert_accelerometers(
    recordings: &mut [Recording],
    channels: &Channels,
    usual: Option<[f32; 2]>,
    observer: &dyn Observer,
) -> Result<Option<[f32; 2]>> {
    let (mut readings, mut sizes, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
    for recording in recordings.iter_mut().filter(|recording| !recording.runs.is_empty()) {
        let (Some(gauge), file) = (&recording.gravity, recording.file().to_string()) else { continue };
        let unit =
            gauge.unit().ok_or_else(|| Error::in_file(&file, units::no_gravity(gauge.size(), "most recordings")))?;
        let found = gauge.readings.iter().filter_map(|&size| Some((size, units::accel_unit(size)?)));
        if let Some((_, (other, _))) = found.clone().filter(|own| own.1 != unit).nth(LASTING) {
            let cause = format!("its accelerometer reads partly in {} and partly in {other}; split the file", unit.0);
            return Err(Error::in_file(file, cause));
        }
        if gauge.meter.shows_gain() {
            let own: Vec<f32> = found.map(|(size, unit)| size * unit.1).collect();
            ranges.extend(range(&own));
            readings.extend(own);
            sizes.push((file.clone(), gauge.size() * unit.1));
        }
        if unit.1 != 1.0 {
            observer.notice(Notice::Note(Error::in_file(file, units::accel_note(unit))));
            recording.rescale(channels, 0..channels.layout.accel, unit.1);
        }
    }
    let typical = [0, 1].map(|edge| quantile(ranges.iter().map(|own| own[edge]).collect(), 0.5).unwrap_or(0.0));
    let (usual, others) = usual.map_or((typical, "most recordings"), |usual| (usual, "the training data"));
    for (file, size) in sizes.into_iter().filter(|own| units::is_other_gain(own.1, usual, NOTED_GAIN)) {
        observer.notice(Notice::Note(Error::in_file(file, units::gain_note(size, usual, others))));
    }
    Ok(range(&readings))
}

/// Converts the gyroscopes that are 57 times off: from the `usual` ratios, or without them, from most recordings'.
pub fn convert_gyroscopes(
    recordings: &mut [Recording],
    channels: &Channels,
    window: usize,
    usual: Option<[f32; 2]>,
    observer: &dyn Observer,
) {
    let levels: Vec<_> = recordings.par_iter().map(|recording| recording.gyro_levels(channels, window)).collect();
    let typical = [0, 1]
        .map(|which| quantile(levels.iter().flatten().map(|levels| levels[which]).collect(), 0.49).unwrap_or(0.0));
    for (recording, [ratio, angular]) in
        recordings.iter_mut().zip(levels).filter_map(|(own, levels)| Some((own, levels?)))
    {
        let mut gauge = GyroGauge::default();
        gauge.see(ratio);
        let log_gain = gauge.log_gain(usual.unwrap_or([typical[0] - 0.6, typical[0] + 0.6])).unwrap_or(0.0);
        // A terrain that shakes only the accelerometer moves the ratio too, but leaves the gyroscope's level.
        let is_gyro_off = usual.is_some() || (angular + log_gain - typical[1]).abs() < LOG_DEGREES / 2.0;
        if log_gain != 0.0 && is_gyro_off {
            observer.notice(Notice::Note(Error::in_file(recording.file(), units::gyro_note(log_gain))));
            recording.rescale(channels, channels.layout.gyro_axes(), log_gain.exp());
        }
    }
}
