//! The messages of one sensor, and whether it is still heard.

use std::time::{Duration, Instant};

use groundsense::{Error, Notice, Observer};

use crate::{Level, Received, Status};

/// A publisher that has been quiet for this long may be replaced by another.
const HANDOVER: Duration = Duration::from_millis(250);
/// A trouble shows in the status for this long.
pub const SHOWN: Duration = Duration::from_secs(3);
const MOST_TOLD: usize = 100;

/// How a message follows on from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// From the same publisher, after so many that were lost.
    Next(u64),
    /// The first from its publisher.
    New,
    /// From a second publisher. Mixed in, it would spoil the signal.
    Rival,
}

impl Turn {
    pub fn rivalry(topic: &str) -> Error {
        Error::in_file(topic, "has a second publisher, whose messages are left out")
    }
}

/// Follows one publisher of a topic.
pub struct Sensor {
    started: Instant,
    last: Option<([u8; 16], i64, Instant)>,
    pub messages: u64,
    pub lost: u64,
}

impl Sensor {
    pub fn new() -> Self {
        Self { started: Instant::now(), last: None, messages: 0, lost: 0 }
    }

    /// The time since its last message, or since the start.
    pub fn silence(&self) -> Duration {
        self.last.map_or(self.started, |last| last.2).elapsed()
    }

    pub fn hear(&mut self, message: &Received) -> Turn {
        let turn = match self.last {
            Some((publisher, number, _)) if publisher == message.publisher => {
                let lost = (message.number.saturating_sub(number).max(1) - 1) as u64;
                self.lost = self.lost.saturating_add(lost);
                Turn::Next(lost)
            }
            Some(_) if self.silence() < HANDOVER => return Turn::Rival,
            _ => Turn::New,
        };
        (self.last, self.messages) = (Some((message.publisher, message.number, Instant::now())), self.messages + 1);
        turn
    }
}

/// Tells each trouble with the input once, however often it comes back, and counts them.
pub struct Troubles<'a> {
    observer: &'a dyn Observer,
    told: Vec<Notice>,
    latest: Option<(Instant, String)>,
    pub count: u64,
}

impl<'a> Troubles<'a> {
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, told: Vec::new(), latest: None, count: 0 }
    }

    pub fn tell(&mut self, notice: Notice) {
        if self.told.len() < MOST_TOLD && !self.told.contains(&notice) {
            self.told.push(notice.clone());
            self.observer.notice(notice);
        }
    }

    /// A message could not be used.
    pub fn reject(&mut self, error: Error) {
        (self.latest, self.count) = (Some((Instant::now(), error.to_string())), self.count + 1);
        self.tell(Notice::Damage(error));
    }

    /// The latest, while it is recent.
    pub fn status(&self, level: Level) -> Option<Status> {
        self.latest.as_ref().filter(|own| own.0.elapsed() < SHOWN).map(|own| Status::new(level, &own.1))
    }

    /// Says how many messages never counted.
    pub fn conclude(&self, topic: &str, sensor: &Sensor) {
        if sensor.lost + self.count > 0 {
            let Sensor { messages, lost, .. } = sensor;
            let cause =
                format!("{messages} messages came and {lost} were lost; of all topics, {} were left out", self.count);
            self.observer.notice(Notice::Note(Error::in_file(topic, cause)));
        }
    }
}
