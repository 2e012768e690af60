//! Vehicles from blocks of sound and triggers that are stamped by a robot's clock.

use std::collections::VecDeque;

use groundsense_data::{Error, Result};
use groundsense_formats::sound::live::Frames;

use crate::vehicle::{Classifier, Counter, Event, Trigger};

/// A block that is stamped so many seconds from its place follows a gap, or a jump back.
const JUMP: f64 = 1.0;
/// The seconds over which the sound card's clock is drawn to the stamps.
const SETTLING: f64 = 5.0;
/// Sound is held back for so many seconds, for its triggers to arrive.
const TRIGGER_LATENCY: f64 = 2.0;
/// A trigger further than so many seconds from the sound is of another clock.
const FURTHEST: f64 = 60.0;
/// Seconds between a trigger and its sound, at most. Sound is held for as long as its trigger comes after it.
const LONGEST_OFFSET: f64 = 600.0;

/// When a block of sound began.
#[derive(Clone, Copy, Debug)]
pub enum Stamp {
    /// As its sender says, in seconds.
    Given(f64),
    /// It has no stamp, and its end arrived at this time.
    Arrival(f64),
}

struct Stretch<'m> {
    counter: Counter<'m>,
    rate: u32,
    channels: usize,
    /// The clock's time at the counter's first frame.
    origin: f64,
    held: VecDeque<f32>,
}

impl Stretch<'_> {
    /// The clock's time at the end of the sound so far.
    fn end(&self) -> f64 {
        self.origin + (self.counter.frames() + (self.held.len() / self.channels) as u64) as f64 / f64::from(self.rate)
    }

    /// Listens to all but the last `kept` seconds, or with `None` to the end.
    fn release(&mut self, kept: Option<f64>, found: &mut impl FnMut(Event)) {
        let mut found = |mut event: Event| {
            event.shift(self.origin);
            found(event);
        };
        let due = self.held.len().saturating_sub((kept.unwrap_or(0.0) * f64::from(self.rate)) as usize * self.channels);
        self.counter.push(&self.held.drain(..due).collect::<Vec<_>>(), &mut found);
        if kept.is_none() {
            self.counter.finish(found);
        }
    }
}

/// A [`Counter`] whose events are timed by the clock of its input, through gaps, jumps and drift.
pub struct LiveCounter<'m> {
    classifier: Option<Classifier<'m>>,
    /// Seconds from a trigger until its vehicle passes the microphone, if there are triggers.
    trigger_offset: Option<f64>,
    stretch: Option<Stretch<'m>>,
}

impl<'m> LiveCounter<'m> {
    /// With a `trigger_offset`, in seconds from a trigger to the microphone, vehicles are those of triggers.
    pub fn new(classifier: Option<Classifier<'m>>, trigger_offset: Option<f64>) -> Self {
        Self { classifier, trigger_offset, stretch: None }
    }

    /// The time at the end of the sound so far, unless that has been [finished](Self::finish).
    pub fn heard_until(&self) -> Option<f64> {
        self.stretch.as_ref().map(Stretch::end)
    }

    /// Takes a block, after `lost` blocks like it that never came. It gives `found` each vehicle that is settled.
    pub fn push(&mut self, stamp: Stamp, block: &Frames, lost: u64, mut found: impl FnMut(Event)) -> Result<()> {
        let Frames { rate, channels, ref samples } = *block;
        Counter::check(rate, channels, None)?;
        if self.trigger_offset.is_some_and(|offset| !(-LONGEST_OFFSET..=LONGEST_OFFSET).contains(&offset)) {
            return Err(Error::new(format!("a live trigger's offset must be within {LONGEST_OFFSET} s")));
        }
        let seconds = (samples.len() / channels) as f64 / f64::from(rate);
        let (began, is_given) = match stamp {
            Stamp::Given(time) => (time, true),
            Stamp::Arrival(time) => (time - seconds, false),
        };
        let missed = lost as f64 * seconds;
        // Arrivals run early when sound is replayed fast, which breaks nothing.
        let goes_on = |own: &Stretch<'_>| {
            let late = began - own.end();
            (own.rate, own.channels) == (rate, channels)
                && late.max(missed) < JUMP + seconds
                && (late > -JUMP || !is_given)
        };
        if !self.stretch.as_ref().is_some_and(goes_on) {
            self.finish(&mut found);
        }
        let own = match &mut self.stretch {
            Some(own) => {
                own.held.extend(std::iter::repeat_n(0.0, lost as usize * samples.len()));
                own
            }
            none => {
                let mut counter = Counter::new(rate, channels, self.classifier.clone())?;
                self.trigger_offset.inspect(|_| counter.expect([]));
                none.insert(Stretch { counter, rate, channels, origin: began, held: VecDeque::new() })
            }
        };
        own.origin += (began - own.end()) * (seconds / SETTLING).min(1.0);
        own.held.extend(samples);
        own.release(Some(self.trigger_offset.map_or(0.0, |offset| TRIGGER_LATENCY - offset.min(0.0))), &mut found);
        Ok(())
    }

    /// Takes a trigger, with the model's values first. One that has no sound to go with is given to `found` at once.
    pub fn expect(&mut self, mut trigger: Trigger, mut found: impl FnMut(Event)) -> Result<()> {
        let Some(own) = &mut self.stretch else {
            trigger.time += self.trigger_offset.unwrap_or(0.0);
            found(Event {
                trigger: Some(trigger.clone()),
                ..Event::bare(trigger.time, crate::vehicle::Status::NoSound)
            });
            return Ok(());
        };
        if !(trigger.time - own.end()).abs().le(&FURTHEST) {
            return Err(Error::new("a trigger was left out: it is over a minute from the sound; both need one clock"));
        }
        trigger.time += self.trigger_offset.unwrap_or(0.0) - own.origin;
        own.counter.expect([trigger]);
        Ok(())
    }

    /// The sound has stopped: gives `found` the rest, and the triggers that lie beyond it.
    pub fn finish(&mut self, mut found: impl FnMut(Event)) {
        let Some(mut own) = self.stretch.take() else { return };
        own.release(None, &mut found);
        let beyond = (FURTHEST + self.trigger_offset.unwrap_or(0.0).max(0.0) + 1.0) * f64::from(own.rate);
        own.counter.skip(beyond as u64, |mut event| {
            event.shift(own.origin);
            found(event);
        });
    }
}
