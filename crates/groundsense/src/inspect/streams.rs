//! Reads tables, topics and sounds to their ends.

use std::path::Path;

use groundsense_data::{Channel, Error, Notice, Reading, Result, Sensor};
use groundsense_formats::bag::{Bag, TopicRows};
use groundsense_formats::recording::{RecordingReader, Row};
use groundsense_formats::sound::{Block, SoundReader};
use groundsense_formats::{export, trail};

use super::pace::Stamps;
use super::signal::Signal;
use super::{ChannelSummary, Pace, Stream};
use crate::observer::Once;
use crate::{Notices, Observer};

/// Of full scale.
const CLIPPED: f32 = 0.999;

fn about<'a>(name: &'a str, warnings: &'a mut Vec<String>) -> impl FnMut(String) + 'a {
    move |what| warnings.push(format!("{name}: {what}"))
}

/// What the rows of a recording have shown.
struct Seen {
    signal: Signal,
    frame: Vec<f32>,
    first_damage: Option<Error>,
    damaged: u64,
}

impl Seen {
    fn new(channels: &[Channel]) -> Self {
        Self { signal: Signal::new(channels), frame: vec![0.0; channels.len()], first_damage: None, damaged: 0 }
    }

    #[inline]
    fn see(&mut self, row: Row) {
        match row {
            Row::Sample(time) => self.signal.see(time, &self.frame),
            Row::Damaged(error) => {
                self.first_damage.get_or_insert(error);
                self.damaged += 1;
            }
            Row::Drained | Row::End => {}
        }
    }

    fn finish(self, name: &str, warnings: &mut Vec<String>, observer: &dyn Observer) -> Stream {
        if let Some(first) = self.first_damage {
            let others = self.damaged - 1;
            let more = if others > 0 { format!("; {others} more rows are damaged") } else { String::new() };
            observer.notice(Notice::Damage(Error { cause: first.cause + &more, ..first }));
        }
        self.signal.finish(name.into(), about(name, warnings))
    }
}

fn of_recording(
    name: &str,
    mut reader: RecordingReader,
    warnings: &mut Vec<String>,
    observer: &dyn Observer,
) -> Result<Stream> {
    let mut seen = Seen::new(&reader.select_all());
    reader.allow_missing();
    loop {
        match reader.next_row(&mut seen.frame)? {
            Row::End => return Ok(seen.finish(name, warnings, observer)),
            row => seen.see(row),
        }
    }
}

/// For a TUM file, which has no header.
fn of_trail(
    name: &str,
    path: &Path,
    reading: &Reading,
    warnings: &mut Vec<String>,
    observer: &dyn Observer,
) -> Result<Stream> {
    let ((trail, notices), mut stamps) = (trail::read(path, reading)?, Stamps::new());
    notices.into_iter().for_each(|notice| observer.notice(notice));
    let samples = trail.runs.iter().flat_map(|run| &run.poses).inspect(|pose| stamps.see(pose.time)).count() as u64;
    let channels = ["x", "y", "z", "qx", "qy", "qz", "qw"].map(String::from).into();
    Ok(Stream { name: name.into(), samples, pace: stamps.pace(about(name, warnings)), channels, ..Stream::default() })
}

pub fn of_tables(
    path: &Path,
    reading: &Reading,
    warnings: &mut Vec<String>,
    observer: &dyn Observer,
) -> Result<Vec<Stream>> {
    let read = |export::Stream { name, path }| match RecordingReader::open(&path, reading) {
        Ok(reader) => of_recording(&name, reader, warnings, observer),
        Err(error) if path.is_file() => of_trail(&name, &path, reading, warnings, observer).map_err(|_| error),
        Err(error) => Err(error),
    };
    export::streams(path, reading)?.into_iter().map(read).collect()
}

/// Every topic's pace comes from its log times, but an IMU's from its stamps.
pub fn of_bag(
    bag: &Bag,
    reading: &Reading,
    warnings: &mut Vec<String>,
    observer: &dyn Observer,
) -> Result<Vec<Stream>> {
    let (all, observer) = (Vec::from_iter(0..bag.topics().len()), &Once(observer, Notices::default()));
    let begin = |&topic: &usize| {
        let rows = TopicRows::new(bag, topic, reading).ok();
        let imu = rows.as_ref().filter(|rows| rows.channels.iter().any(|own| own.sensor < Sensor::Unknown));
        (0, Stamps::new(), imu.map(|rows| Seen::new(&rows.channels)), rows)
    };
    let (mut reader, mut logs) = (bag.read(&all), Vec::from_iter(all.iter().map(begin)));
    while let Some(message) = reader.next_message() {
        let (samples, stamps, seen, rows) = &mut logs[message.topic];
        *samples += 1;
        match (seen, rows) {
            (Some(seen), Some(rows)) => rows.read(&message, &mut seen.frame)?.into_iter().for_each(|row| seen.see(row)),
            _ => stamps.see(message.time),
        }
    }
    bag.notices().iter().cloned().chain(reader.take_notices()).for_each(|notice| observer.notice(notice));
    let mut streams = Vec::new();
    for (topic, (samples, stamps, seen, rows)) in bag.topics().iter().zip(logs) {
        let stream = match seen {
            Some(seen) => seen.finish(&topic.name, warnings, observer),
            // Most other topics speak only now and then, and their pauses hurt nothing.
            None => Stream {
                pace: stamps.pace(drop),
                channels: rows.into_iter().flat_map(|rows| rows.channels).map(|own| own.name).collect(),
                ..Stream::default()
            },
        };
        streams.push(Stream { name: topic.name.clone(), kind: Some(topic.kind.clone()), samples, ..stream });
    }
    streams.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(streams)
}

pub fn of_sound(path: &Path, warnings: &mut Vec<String>, observer: &dyn Observer) -> Result<Stream> {
    let mut reader = SoundReader::open(path, None)?;
    let (rate, width) = (f64::from(reader.info().rate), reader.info().channels);
    let channel = |at: usize| {
        let name = if width == 2 { ["left", "right"][at].into() } else { (at + 1).to_string() };
        ChannelSummary {
            header: name.clone(),
            name,
            unit: None,
            min: 0.0,
            max: 0.0,
            missing: 0,
            clipped: 0,
            frozen_s: 0.0,
        }
    };
    let (mut values, mut samples, mut pace) = (Vec::from_iter((0..width).map(channel)), 0, Pace::default());
    let (mut held, mut differs) = (vec![(f32::NAN, 0); width], width != 2);
    loop {
        match reader.next_block()? {
            Block::Samples(block) => {
                samples += (block.len() / width) as u64;
                differs = differs || block.chunks_exact(2).any(|frame| frame[0] != frame[1]);
                for (at, (own, held)) in values.iter_mut().zip(&mut held).enumerate() {
                    let mut longest = 0;
                    for &value in block[at..].iter().step_by(width) {
                        (own.min, own.max) = (own.min.min(value), own.max.max(value));
                        own.clipped += u64::from(value.abs() >= CLIPPED);
                        *held = (value, if value == held.0 { held.1 + 1 } else { 0_u64 });
                        longest = longest.max(held.1);
                    }
                    own.frozen_s = own.frozen_s.max(longest as f64 / rate);
                }
            }
            Block::Skipped(frames) => (pace.gaps, pace.gap_s) = (pace.gaps + 1, pace.gap_s + frames as f64 / rate),
            Block::End => break,
        }
    }
    crate::vehicle::sound_notices(&mut reader).into_iter().for_each(|notice| observer.notice(notice));
    for ChannelSummary { name, clipped, frozen_s, .. } in &values {
        warnings.extend((*clipped > 2).then(|| format!("channel {name} is clipped in {clipped} samples")));
        warnings.extend((*frozen_s >= 1.0).then(|| format!("channel {name} is frozen for as long as {frozen_s:.1} s")));
    }
    warnings.extend((!differs).then(|| "its two channels are the same, so they give no direction".into()));
    let pace = Pace { rate_hz: Some(rate), start: Some(0.0), end: Some(samples as f64 / rate + pace.gap_s), ..pace };
    let (name, channels) = (
        path.file_stem().unwrap_or_default().to_string_lossy().into(),
        values.iter().map(|own| own.name.clone()).collect(),
    );
    Ok(Stream { name, samples, pace, channels, values, ..Stream::default() })
}
