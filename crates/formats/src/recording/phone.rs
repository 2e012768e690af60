//! A phone's accelerometer as a robot's IMU would read: with gravity, and pointing up at rest.

use groundsense_data::{Channel, Error, Reading, Result, Sensor};

use super::export::Export;
use super::{RecordingReader, Row, Samples};

/// Gravity's direction changes slowly, but not over this many seconds.
const LONGEST_HOLD: f64 = 0.5;

struct Gravity {
    reader: RecordingReader,
    /// The row in use and the one after it, each with its time.
    held: (f64, [f32; 3]),
    ahead: (f64, [f32; 3]),
}

impl Gravity {
    /// The row nearest to `time`. A damaged row counts as missing.
    fn at(&mut self, time: f64) -> Result<Option<[f32; 3]>> {
        while self.ahead.0 == f64::MIN || self.ahead.0 - time <= time - self.held.0 {
            let mut axes = [0.0; 3];
            let next = match self.reader.next_row(&mut axes)? {
                Row::Sample(time) => time,
                Row::End => f64::INFINITY,
                Row::Damaged(_) | Row::Drained => continue,
            };
            self.held = std::mem::replace(&mut self.ahead, (next, axes));
        }
        Ok(((self.held.0 - time).abs() <= LONGEST_HOLD).then_some(self.held.1))
    }
}

struct Phone {
    accelerometer: Box<dyn Samples>,
    gravity: Option<Gravity>,
    sign: f32,
    /// The place in a frame of each axis that is selected.
    places: [Option<usize>; 3],
}

pub fn open(export: &Export, reading: &Reading) -> Result<RecordingReader> {
    let accelerometer = RecordingReader::open(&export.accelerometer, reading)?;
    if export.gravity.is_none() && !export.is_inverted {
        return Ok(accelerometer);
    }
    let gravity = export.gravity.as_ref().map(|path| {
        let mut reader = RecordingReader::open(path, &Reading::default())?;
        for (place, axis) in ["x", "y", "z"].into_iter().enumerate() {
            if !reader.select(axis, place)? {
                return Err(reader.error(format!("no column for {axis}")));
            }
        }
        Ok(Gravity { reader, held: (f64::MIN, [0.0; 3]), ahead: (f64::MIN, [0.0; 3]) })
    });
    let sign = if export.is_inverted { -1.0 } else { 1.0 };
    let (accelerometer, gravity) = (accelerometer.0, gravity.transpose()?);
    Ok(RecordingReader::of(Phone { accelerometer, gravity, sign, places: [None; 3] }))
}

impl Samples for Phone {
    fn name(&self) -> &str {
        self.accelerometer.name()
    }

    fn error(&self, cause: String) -> Error {
        self.accelerometer.error(cause)
    }

    fn channels(&self) -> &[Channel] {
        self.accelerometer.channels()
    }

    fn select(&mut self, channel: usize, place: usize) {
        let own = &self.accelerometer.channels()[channel];
        let axis = ["x", "y", "z"].iter().position(|axis| own.sensor == Sensor::Accelerometer && own.header == *axis);
        axis.into_iter().for_each(|axis| self.places[axis] = Some(place));
        self.accelerometer.select(channel, place);
    }

    fn select_label(&mut self) -> bool {
        self.accelerometer.select_label()
    }

    fn allow_missing(&mut self) {
        self.accelerometer.allow_missing();
    }

    fn exact(&self) -> [f64; 2] {
        self.accelerometer.exact()
    }

    fn label(&self) -> &[u8] {
        self.accelerometer.label()
    }

    fn next_row(&mut self, frame: &mut [f32]) -> Result<Row> {
        let row = self.accelerometer.next_row(frame)?;
        let Row::Sample(time) = row else { return Ok(row) };
        let Some(gravity) = self.gravity.as_mut().map_or(Ok(Some([0.0; 3])), |gravity| gravity.at(time))? else {
            return Ok(Row::Damaged(self.error("Gravity.csv has no row for this time".into())));
        };
        for (place, gravity) in self.places.iter().zip(gravity).filter_map(|(place, own)| Some(((*place)?, own))) {
            frame[place] = self.sign * (frame[place] + gravity).clamp(f32::MIN, f32::MAX);
        }
        Ok(row)
    }
}
