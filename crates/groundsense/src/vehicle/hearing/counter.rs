//! Vehicles from a stream of samples.

use std::collections::VecDeque;

use groundsense_core::sound::{self, Detector, PassBy, RATE, SHORT_GAP};
use groundsense_data::{Error, Result};

use super::converter::Converter;
use super::matcher::Matcher;
use super::tape::Tape;
use crate::vehicle::naming::classifier::check_rate;
use crate::vehicle::{Classifier, Event, Status, Trigger};

/// The samples of a kept clip.
const CLIP: usize = sound::LONGEST_WINDOW;
/// A gap takes the count of frames no further: thousands of years, and far from an overflow.
const MOST_FRAMES: u64 = 1 << 56;

/// Finds vehicles in sound as it arrives, in constant memory. Its events do not depend on how the sound is
/// cut into blocks. Their times count from the first frame.
pub struct Counter<'m> {
    rate: f64,
    channels: usize,
    frames: u64,
    converter: Converter,
    detector: Box<Detector>,
    /// The place of the detector's first sample.
    origin: u64,
    tape: Tape,
    matcher: Matcher,
    /// Settled, and waiting for the rest of their sound.
    waiting: VecDeque<Event>,
    classifier: Option<Classifier<'m>>,
    keeps_clips: bool,
    spare: [Vec<f32>; 2],
}

impl<'m> Counter<'m> {
    /// The slowest rate at which tyres are heard.
    pub const LEAST_RATE: u32 = 4000;
    /// The fastest.
    pub const MOST_RATE: u32 = 768_000;

    pub(crate) fn check(rate: u32, channels: usize, classifier: Option<&Classifier<'_>>) -> Result<()> {
        let (least, most) = (Self::LEAST_RATE, Self::MOST_RATE);
        if !(least..=most).contains(&rate) {
            return Err(Error::new(format!("the rate is {rate} Hz; counting needs {least} Hz or more, up to {most}")));
        }
        if channels == 0 {
            return Err(Error::new("the sound has no channels"));
        }
        classifier.map_or(Ok(()), |classifier| check_rate(classifier.recipe(), rate))
    }

    /// For frames of `channels` samples, `rate` a second. Two channels give directions.
    pub fn new(rate: u32, channels: usize, classifier: Option<Classifier<'m>>) -> Result<Self> {
        Self::check(rate, channels, classifier.as_ref())?;
        Ok(Self {
            rate: rate.into(),
            channels,
            frames: 0,
            converter: Converter::new(rate, channels),
            detector: Box::new(Detector::new(rate as f32 / 2.0)),
            origin: 0,
            tape: Tape::default(),
            matcher: Matcher::default(),
            waiting: VecDeque::new(),
            classifier,
            keeps_clips: false,
            spare: Default::default(),
        })
    }

    /// From now on, each event has its clip.
    pub fn keep_clips(&mut self) {
        self.keeps_clips = true;
    }

    /// Says whether the gaps are the quiet that a triggered recorder left out.
    pub fn set_gated(&mut self, is_gated: bool) {
        self.detector.set_gated(is_gated);
    }

    /// From now on, vehicles are those of triggers. Each must be given before its sound, with the model's values first.
    pub fn expect(&mut self, triggers: impl IntoIterator<Item = Trigger>) {
        self.matcher.expects_triggers = true;
        triggers.into_iter().for_each(|trigger| self.matcher.expect(trigger));
    }

    /// The frames so far, skipped ones included.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The newest smoothed level, after its time.
    pub fn level(&self) -> Option<(f64, f32)> {
        self.detector.level().map(|(place, level)| (self.seconds(self.origin + place), level))
    }

    fn seconds(&self, place: u64) -> f64 {
        place as f64 * self.converter.step() / self.rate
    }

    fn place(&self, seconds: f64) -> u64 {
        (seconds * self.rate / self.converter.step()).round() as u64
    }

    /// Takes whole frames, and gives `found` each vehicle that they settle.
    pub fn push(&mut self, frames: &[f32], mut found: impl FnMut(Event)) {
        // The tape must not run on past what is still to be described.
        for frames in frames.chunks(self.rate as usize * self.channels) {
            self.frames += (frames.len() / self.channels) as u64;
            self.listen(Some(frames));
            self.settle(false, &mut found);
        }
    }

    /// So many frames of time pass with no sound.
    pub fn skip(&mut self, frames: u64, mut found: impl FnMut(Event)) {
        if frames as f64 <= SHORT_GAP * self.rate {
            return self.push(&vec![0.0; frames as usize * self.channels], found);
        }
        self.finish(&mut found);
        self.frames = self.frames.saturating_add(frames).min(MOST_FRAMES);
        self.restart();
        self.settle(true, &mut found);
    }

    /// The sound has ended: gives `found` the rest.
    pub fn finish(&mut self, mut found: impl FnMut(Event)) {
        self.listen(None);
        self.settle(true, &mut found);
        self.restart();
    }

    fn restart(&mut self) {
        self.tape.restart(self.place(self.frames as f64 / self.rate));
        // Keeping the beat lets a counter that starts anywhere find what one from the start would.
        self.origin = self.tape.end.next_multiple_of(Detector::BEAT);
    }

    fn is_taped(&self) -> bool {
        self.classifier.is_some() || self.keeps_clips || self.channels == 2
    }

    fn listen(&mut self, frames: Option<&[f32]>) {
        let (seconds, origin, is_taped) = (self.converter.step() / self.rate, self.origin, self.is_taped());
        let mut hear = |PassBy { time, start, end, level, height, overlaps }| {
            let [time, start, end] = [time, start, end].map(|place| (origin + place) as f64 * seconds);
            let bare = Event::bare(time, if overlaps { Status::Overlap } else { Status::Ok });
            self.matcher.hear(Event { start, end, level: Some(level), height: Some(height), ..bare });
        };
        let samples = self.converter.convert(frames);
        let early = origin.saturating_sub(self.tape.end) as usize;
        self.detector.push(samples[0].get(early..).unwrap_or_default(), &mut hear);
        if frames.is_none() {
            self.detector.finish(hear);
        }
        if is_taped {
            self.tape.record(samples);
        }
        self.tape.end += samples[0].len() as u64;
    }

    fn settle(&mut self, has_ended: bool, found: &mut impl FnMut(Event)) {
        let now = self.seconds(self.tape.end);
        while let Some(event) = self.matcher.next(now, has_ended) {
            self.waiting.push_back(event);
        }
        let window = self.classifier.as_ref().map_or(0, |classifier| classifier.recipe().window());
        let needed = window.max(if self.keeps_clips { CLIP } else { 0 }).max(2 * RATE as usize);
        // Near the start, what a window lacks before its vehicle is taken from after it.
        let is_filled = !self.is_taped() || self.tape.end - self.tape.kept().start >= needed as u64;
        let latest = now - self.seconds(needed as u64 / 2);
        while let Some(mut event) = self.waiting.pop_front_if(|event| has_ended || (is_filled && event.time <= latest))
        {
            self.describe(&mut event);
            found(event);
        }
    }

    fn describe(&mut self, event: &mut Event) {
        let centre = self.place(event.time);
        let [mid, side] = &mut self.spare;
        if !self.tape.kept().contains(&centre) || event.status == Status::NoTrigger {
            return;
        }
        if self.channels == 2 && event.level.is_some() {
            self.tape.copy(1, centre, 2 * RATE as usize, side);
            let time = self.tape.copy(0, centre, 2 * RATE as usize, mid);
            event.direction = sound::direction(mid, side, time);
        }
        if let Some(classifier) = &mut self.classifier {
            self.tape.clip(centre, classifier.recipe().window(), mid, side);
            let mut answer = classifier.answer(mid, event.trigger.as_ref().map_or(&[], |own| &own.values));
            answer.status = event.status.with_sound(answer.status, &mut answer.probabilities);
            event.status = answer.status;
            event.answer = Some(answer);
        }
        if self.keeps_clips {
            self.tape.clip(centre, CLIP, &mut event.clip, side);
        }
    }
}
