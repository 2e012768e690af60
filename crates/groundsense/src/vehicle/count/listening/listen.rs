//! Listens to one task's recordings.

use std::ops::Range;

use groundsense_data::{Notice, Result};
use groundsense_formats::sound::Block;
use serde::{Deserialize, Serialize};

use super::feed::Feed;
use super::health::Health;
use super::tasks::{Place, TRAIL, Task};
use crate::vehicle::count::Setup;
use crate::vehicle::count::results::clips::Written;
use crate::vehicle::sounds::recordings::Fingerprint;
use crate::vehicle::{Counter, Event, Status, Trigger};

/// Seconds between the levels that are kept for a report, and between a stream's signs of life.
const TICK: f64 = 0.25;

/// What a task has to say. Each names a recording, and times are in its seconds.
#[derive(Serialize, Deserialize)]
pub enum Finding {
    /// With its clip's name and likeness, if one was written.
    Vehicle(usize, Event, Option<Written>),
    /// This stretch was recorded.
    Recorded(usize, Range<f64>),
    Level(usize, f64, f32),
    /// All has been said of the recording that listening this far can settle.
    Heard(usize, f64),
    /// A stream's fingerprint, before its first vehicle.
    Fingerprint(usize, u32),
    Notice(Notice),
}

struct Listener<'a> {
    setup: &'a Setup<'a>,
    task: &'a Task,
    counter: Counter<'a>,
    /// The counter's frames at the start of each recording, from the task's first on.
    starts: Vec<u64>,
    events: Vec<Event>,
    fingerprint: Option<Fingerprint>,
    /// The recordings that must be read again by a later run.
    damaged: Vec<usize>,
    say: &'a mut dyn FnMut(Finding) -> Result<()>,
}

impl Listener<'_> {
    fn rate(&self) -> f64 {
        self.setup.timeline.recordings[self.task.first.0].rate()
    }

    /// Where the counter's `seconds` lie, and the counter's seconds at the start of that recording.
    fn locate(&self, seconds: f64) -> (Place, f64) {
        let frame = (seconds * self.rate()).round() as u64;
        let at = self.starts.partition_point(|&start| start <= frame).saturating_sub(1);
        ((self.task.first.0 + at, frame.saturating_sub(self.starts[at])), self.starts[at] as f64 / self.rate())
    }

    /// The counter's frames at which it has heard enough, once that is known.
    fn limit(&self) -> u64 {
        let (recording, frame) = self.task.own.end;
        let start = self.starts.get(recording - self.task.first.0);
        start.map_or(u64::MAX, |start| start + frame + (TRAIL * self.rate()).ceil() as u64)
    }

    fn pass_events_on(&mut self) -> Result<()> {
        for mut event in std::mem::take(&mut self.events) {
            let (place @ (recording, _), start) = self.locate(event.key());
            if !self.task.own.contains(&place) {
                continue;
            }
            event.shift(-start);
            if let Some(fingerprint) = self.fingerprint.take() {
                (self.say)(Finding::Fingerprint(recording, fingerprint.value()))?;
            }
            let clip = std::mem::take(&mut event.clip);
            let folder = self.setup.clips.as_ref().filter(|_| !clip.is_empty() && event.status != Status::NoTrigger);
            let written = folder.map(|folder| folder.write(self.setup.timeline, recording, event.key(), clip));
            (self.say)(Finding::Vehicle(recording, event, written.transpose()?))?;
        }
        Ok(())
    }

    /// Says that what the task owns of these `frames` of `recording` was recorded.
    fn say_recorded(&mut self, recording: usize, frames: Range<u64>) -> Result<()> {
        let (start, end) =
            ((recording, frames.start).max(self.task.own.start), (recording, frames.end).min(self.task.own.end));
        let seconds = start.1 as f64 / self.rate()..end.1 as f64 / self.rate();
        if start < end { (self.say)(Finding::Recorded(recording, seconds)) } else { Ok(()) }
    }

    fn say_notices(&mut self, recording: usize, notices: Vec<Notice>) -> Result<()> {
        if notices.iter().any(|notice| matches!(notice, Notice::Damage(_))) && self.damaged.last() != Some(&recording) {
            self.damaged.push(recording);
        }
        notices.into_iter().try_for_each(|notice| (self.say)(Finding::Notice(notice)))
    }

    fn hear(&mut self, samples: &[f32], channels: usize) -> Result<()> {
        self.fingerprint.iter_mut().for_each(|fingerprint| fingerprint.see(samples));
        let tick = if self.setup.is_for_report { (TICK * self.rate()) as usize * channels } else { usize::MAX };
        for samples in samples.chunks(tick) {
            self.counter.push(samples, |event| self.events.push(event));
            if let Some((seconds, level)) = self.counter.level().filter(|_| self.setup.is_for_report)
                && let (place, start) = self.locate(seconds)
                && self.task.own.contains(&place)
            {
                (self.say)(Finding::Level(place.0, seconds - start, level))?;
            }
        }
        Ok(())
    }

    /// Reads `recording` from `frame` on. The outer error stops the job; the inner one is the recording's.
    fn read(&mut self, recording: usize, mut feed: Feed, mut frame: u64) -> Result<Result<()>> {
        let own = &self.setup.timeline.recordings[recording];
        let (channels, mut unsaid, mut health) = (own.info.channels, frame, Health::new(own));
        let outcome = loop {
            if self.counter.frames() >= self.limit() || (own.is_live() && self.setup.observer.should_stop()) {
                break Ok(());
            }
            match feed.next_block() {
                Ok(Block::Samples(samples)) => {
                    health.see(samples);
                    self.hear(samples, channels)?;
                    frame += (samples.len() / channels) as u64;
                }
                Ok(Block::Skipped(frames)) => {
                    health.see_gap();
                    self.counter.skip(frames, |event| self.events.push(event));
                    // A triggered recorder listened to the silence that it left out.
                    if !own.info.is_triggered {
                        self.say_recorded(recording, unsaid..frame)?;
                        unsaid = frame + frames;
                    }
                    frame += frames;
                }
                Ok(Block::End) => break Ok(()),
                Err(error) => break Err(error),
            }
            self.pass_events_on()?;
            if own.is_live() && (frame - unsaid) as f64 >= TICK * own.rate() {
                self.say_recorded(recording, std::mem::replace(&mut unsaid, frame)..frame)?;
                self.say_notices(recording, feed.notices())?;
                self.say_notices(recording, health.death().into_iter().collect())?;
            }
        };
        self.say_recorded(recording, unsaid..frame)?;
        self.say_notices(recording, feed.notices())?;
        self.say_notices(recording, health.notices())?;
        Ok(outcome)
    }

    fn listen_to(&mut self, recording: usize) -> Result<()> {
        let (own, first) = (&self.setup.timeline.recordings[recording], self.task.first);
        let frame = if recording == first.0 { first.1 } else { 0 };
        let start = self.counter.frames() - frame;
        self.starts.push(start);
        self.counter.set_gated(own.info.is_triggered);
        if let Some(triggers) = &self.setup.triggers {
            let (from, shift) = (frame as f64 / own.rate(), start as f64 / own.rate());
            let triggers = &triggers.by_recording[recording];
            let ahead = triggers[triggers.partition_point(|trigger| trigger.time < from)..].iter();
            let limit = self.limit() as f64 / own.rate();
            let shifted = ahead.map(|trigger| Trigger { time: trigger.time + shift, values: trigger.values.clone() });
            self.counter.expect(shifted.take_while(|trigger| trigger.time < limit));
        }
        let outcome = match own.open().and_then(|mut reader| reader.skip(frame).map(|_| reader)) {
            Ok(reader) => self.read(recording, Feed::new(reader, own.is_live()), frame)?,
            Err(error) => Err(error),
        };
        // What is missing at its end must not pull the next recording forward.
        let missing = (start + own.frames.unwrap_or(0)).min(self.limit()).saturating_sub(self.counter.frames());
        self.counter.skip(missing, |event| self.events.push(event));
        self.say_notices(recording, outcome.err().map(Notice::Damage).into_iter().collect())
    }
}

pub fn listen(setup: &Setup<'_>, task: &Task, say: &mut dyn FnMut(Finding) -> Result<()>) -> Result<()> {
    let first = &setup.timeline.recordings[task.first.0];
    let mut counter = Counter::new(first.info.rate, first.info.channels, setup.classifier.clone())?;
    if setup.clips.is_some() {
        counter.keep_clips();
    }
    counter.skip(task.position, drop);
    let fingerprint = first.is_live().then(Fingerprint::default);
    let mut listener = Listener {
        setup,
        task,
        counter,
        starts: Vec::new(),
        events: Vec::new(),
        fingerprint,
        damaged: Vec::new(),
        say,
    };
    for recording in task.first.0..task.run_end {
        if listener.counter.frames() < listener.limit() {
            listener.listen_to(recording)?;
        }
    }
    listener.counter.finish(|event| listener.events.push(event));
    listener.pass_events_on()?;
    for recording in task.recordings().filter(|recording| !listener.damaged.contains(recording)) {
        let heard = (listener.counter.frames() - listener.starts[recording - task.first.0]) as f64 / first.rate();
        (listener.say)(Finding::Heard(recording, heard.min(task.must_hear(recording, setup.timeline))))?;
    }
    Ok(())
}
