//! Reads a recording together with its companion streams.

use std::ops::Range;
use std::path::PathBuf;

use groundsense_core::MAX_CLASSES;
use groundsense_data::{Error, Notice, Reading, Result, Sensor, key};
use groundsense_formats::channel_named;
use groundsense_formats::recording::{RecordingReader, Row};

use super::clock::LONGEST_LAG;
use super::pairing::Pairing;
use super::rows::Rows;
use super::{MARKS, REAL, STALE, UNLABELLED};
use crate::Observer;

/// A companion's value is held for this many seconds, or five of its own intervals if that is longer.
pub const LONGEST_HOLD: f64 = 1.0;
/// Of the labels in one file. Several may name one class.
const MOST_SPELLINGS: usize = 4 * MAX_CLASSES;

/// A stream whose latest values are added to each of the recording's samples.
struct Companion<'a> {
    rows: Rows<'a>,
    places: Vec<usize>,
    /// The row after the one that is held, and its time; infinite at the end.
    ahead: Vec<f32>,
    ahead_time: f64,
    held_time: f64,
    hold: f64,
    fresh_samples: u64,
    /// For an IMU's axes. Slow channels hold their latest value.
    pairing: Option<Pairing>,
}

impl Companion<'_> {
    fn step(&mut self, frame: &mut [f32]) -> Result<()> {
        self.places.iter().for_each(|&place| frame[place] = self.ahead[place]);
        self.held_time = self.ahead_time;
        self.ahead_time = loop {
            match self.rows.next(&mut self.ahead)? {
                Row::Sample(time) => break time,
                Row::End => break f64::INFINITY,
                _ => {}
            }
        };
        Ok(())
    }

    /// Puts the values for `time` in `frame`. `false` if they are too old, or yet to come.
    #[inline]
    fn hold_until(&mut self, time: f64, frame: &mut [f32]) -> Result<bool> {
        for steps in 0.. {
            let stamps = [self.held_time, self.ahead_time];
            if !self.pairing.as_mut().map_or(stamps[1] <= time, |pairing| pairing.moves_on(time, stamps, steps)) {
                break;
            }
            self.step(frame)?;
        }
        let is_fresh = (time - self.held_time).abs() <= self.hold;
        self.fresh_samples += u64::from(is_fresh);
        Ok(is_fresh)
    }
}

/// What a [`Source`] has next.
pub enum Next {
    /// A sample with this stamp.
    Sample(f64),
    /// The next call may have to wait for input.
    Drained,
    End,
}

pub struct Source<'a> {
    rows: Rows<'a>,
    companions: Vec<Companion<'a>>,
    /// The channels, the marks, and accelerometer axes that are read only to find gravity.
    frame: Vec<f32>,
    channels: usize,
    gravity_places: [usize; 3],
    /// The least and the greatest stamp so far.
    pub stamps: Range<f64>,
    /// The names behind the frames' label numbers; `None` if labels are not read.
    pub labels: Option<Vec<String>>,
}

impl<'a> Source<'a> {
    /// Finds each of `channels` in the recording, or else in one of its companions.
    pub fn open(
        path: &std::path::Path,
        with: impl FnOnce() -> Vec<PathBuf>,
        channels: &[&str],
        reading: &Reading,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let mut rows = Rows::new(RecordingReader::open(path, reading)?, observer);
        let mut frame = vec![0.0; channels.len() + MARKS + 3];
        frame[channels.len()] = UNLABELLED;
        let mut missing = Vec::new();
        for (place, name) in channels.iter().enumerate() {
            missing.extend((!rows.reader.select(name, place)?).then_some(place));
        }
        let mut companions = Vec::new();
        let paths = if missing.is_empty() { Vec::new() } else { with() };
        let mut others =
            paths.iter().map(|path| rows.reader.open_companion(path, reading)).collect::<Result<Vec<_>>>()?;
        let is_offered =
            |name: &&str| others.iter().flat_map(|other| other.channels()).any(|own| key(&own.name) == key(name));
        let unoffered: Vec<&str> =
            missing.iter().map(|&place| channels[place]).filter(|name| !is_offered(name)).collect();
        others.extend(rows.reader.siblings(&unoffered)?);
        for other in others {
            let (mut rows, mut places) = (Rows::new(other, observer), Vec::new());
            for &place in &missing {
                places.extend(rows.reader.select(channels[place], place)?.then_some(place));
            }
            missing.retain(|place| !places.contains(place));
            if !places.is_empty() {
                let is_imu = places.iter().any(|&place| channel_named(channels[place]).sensor < Sensor::Unknown);
                let (ahead, pairing) = (frame.clone(), is_imu.then(Pairing::default));
                let mut companion = Companion {
                    rows,
                    places,
                    ahead,
                    ahead_time: 0.0,
                    held_time: 0.0,
                    hold: 0.0,
                    fresh_samples: 0,
                    pairing,
                };
                companion.step(&mut frame)?;
                companion.step(&mut frame)?;
                let least = if is_imu { LONGEST_LAG } else { LONGEST_HOLD };
                companion.hold = (5.0 * (companion.ahead_time - companion.held_time)).clamp(least, 60.0);
                companions.push(companion);
            }
        }
        if !missing.is_empty() {
            let wanted = missing.iter().map(|&place| channels[place]).collect::<Vec<_>>().join(", ");
            let found = rows.reader.channels().map(|channel| &*channel.name).collect::<Vec<_>>().join(", ");
            return Err(rows.reader.error(format!(
                "no column for {wanted}, here or in a `with` file; the channels are {found}; \
                 --column NAME=HEADER renames one"
            )));
        }

        let mut gravity_places = [0, 1, 2].map(|axis| channels.len() + MARKS + axis);
        let needs_gravity = channels.iter().any(|name| channel_named(name).sensor == Sensor::Accelerometer);
        for (axis, place) in ["ax", "ay", "az"].into_iter().zip(&mut gravity_places).filter(|_| needs_gravity) {
            match channels.iter().position(|&name| name == axis) {
                Some(own) => *place = own,
                None => drop(rows.reader.select(axis, *place)?),
            }
        }
        Ok(Self {
            rows,
            companions,
            frame,
            channels: channels.len(),
            gravity_places,
            stamps: f64::MAX..f64::MIN,
            labels: None,
        })
    }

    pub fn name(&self) -> &str {
        self.rows.reader.name()
    }

    /// Whether there is a vertical axis. A level axis alone can read 1 on any slope.
    pub fn can_show_gravity(&self) -> bool {
        self.gravity_places[2] < self.channels || self.rows.reader.channels().any(|channel| channel.name == "az")
    }

    /// Has labels read from the recording's label column. `false` if it has none. As a `last_resort`, a bag's
    /// topic of strings counts whatever its name.
    pub fn read_labels(&mut self, last_resort: bool) -> bool {
        let reader = &mut self.rows.reader;
        self.labels = (reader.select_label() || (last_resort && reader.select_any_label())).then(Vec::new);
        self.labels.is_some()
    }

    /// The last sample's channels and marks.
    #[inline]
    pub fn frame(&self) -> &[f32] {
        &self.frame[..self.channels + MARKS]
    }

    /// The last sample's accelerometer axes; zero where there is none.
    #[inline]
    pub fn accelerometer(&self) -> [f32; 3] {
        self.gravity_places.map(|place| self.frame[place])
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Next> {
        let time = match self.rows.next(&mut self.frame)? {
            Row::Sample(time) => time,
            Row::End => return self.finish().map(|()| Next::End),
            _ => return Ok(Next::Drained),
        };
        self.stamps = self.stamps.start.min(time)..self.stamps.end.max(time);
        self.frame[self.channels + 1] = REAL;
        for companion in &mut self.companions {
            if !companion.hold_until(time, &mut self.frame)? {
                self.frame[self.channels + 1] = STALE;
            }
        }
        if let Some(names) = &mut self.labels {
            let label = self.rows.reader.label()?;
            let known = names.iter().position(|name| name == label);
            if known.is_none() && !label.is_empty() {
                if names.len() == MOST_SPELLINGS {
                    return Err(self.rows.reader.error(format!(
                        "the label column holds over {MOST_SPELLINGS} different labels, \
                         and a model has at most {MAX_CLASSES} classes"
                    )));
                }
                names.push(label.to_owned());
            }
            self.frame[self.channels] =
                if label.is_empty() { UNLABELLED } else { known.unwrap_or(names.len() - 1) as f32 };
        }
        Ok(Next::Sample(time))
    }

    fn finish(&mut self) -> Result<()> {
        self.companions.iter_mut().for_each(|companion| companion.rows.report_losses());
        for Companion { rows, fresh_samples, .. } in &self.companions {
            if *fresh_samples == 0 {
                let cause = format!("its times never meet those of {}; the two must be on one clock", self.name());
                return Err(Error::in_file(rows.reader.name(), cause));
            }
            if *fresh_samples < self.rows.sound {
                let cause = format!("has no values for {} samples of {}", self.rows.sound - fresh_samples, self.name());
                self.rows.observer.notice(Notice::Note(Error::in_file(rows.reader.name(), cause)));
            }
        }
        Ok(())
    }
}
