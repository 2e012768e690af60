//! A recording's samples as they are, for a user's own analysis.

use std::path::Path;

use groundsense_data::{Reading, Result, Sensor};
use groundsense_formats::recording::{Frames, RecordingReader, Row};

use super::rows::Rows;
use crate::Observer;

/// The outcome of [`read`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    #[allow(missing_docs)]
    pub channels: Vec<String>,
    /// Seconds on the recording's clock, as they were stamped.
    pub times: Vec<f64>,
    /// A value for each channel at each time, in SI units as far as the header gives them.
    pub values: Vec<f32>,
}

/// Reads these `channels` of a table, an export or a bag's topic; or, if none are named, its IMU's axes.
pub fn read(path: &Path, channels: &[String], reading: &Reading, observer: &dyn Observer) -> Result<Samples> {
    let (mut reader, mut channels) = (RecordingReader::open(path, reading)?, channels.to_vec());
    if channels.is_empty() {
        channels.extend(reader.channels().filter(|own| own.sensor < Sensor::Unknown).map(|own| own.name.clone()));
        channels.sort();
    }
    let known = reader.channels().map(|own| &*own.name).collect::<Vec<_>>().join(", ");
    if channels.is_empty() {
        return Err(reader.error(format!("no axis of an IMU; choose with --channels among {known}")));
    }
    for (place, name) in channels.iter().enumerate() {
        if !reader.select(name, place)? || channels[..place].contains(name) {
            return Err(reader.error(format!("no column is left for {name}; it has {known}")));
        }
    }
    let (mut rows, mut frame) = (Rows::new(reader, observer), vec![0.0; channels.len()]);
    let mut frames = Frames { width: channels.len(), ..Frames::default() };
    loop {
        match rows.next(&mut frame)? {
            Row::Sample(time) => {
                frames.times.push(time);
                frames.values.extend_from_slice(&frame);
                rows.sound += rows.reader.append(&mut frames) as u64;
            }
            Row::End => return Ok(Samples { channels, times: frames.times, values: frames.values }),
            _ => {}
        }
    }
}
