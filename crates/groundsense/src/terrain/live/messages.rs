//! Runs a model on the messages of a robot's topics, in the order of their arrival.

use std::collections::VecDeque;

use groundsense_data::{Error, Notice, Reading, Result, Sensor};
use groundsense_formats::bag::{Decoded, LiveTopic};
use groundsense_formats::channel_named;

use crate::input::clock::LONGEST_LAG;
use crate::input::pairing::Pairing;
use crate::input::source::LONGEST_HOLD;
use crate::input::{MARKS, REAL, STALE};
use crate::terrain::{Answer, Model, Tracker};

/// Read beside a model's channels: gravity, and then motion.
const EXTRA: [&str; 6] = ["ax", "ay", "az", "speed", "linear.y", "yaw_rate"];
/// Below this many m/s and rad/s, a robot stands.
const CREEP: f32 = 0.02;
/// A stamp further than this many seconds from the IMU's is of another clock.
const MOST_LATENCY: f64 = 0.5;
const MOST_WAITING: usize = 4096;

struct Feed {
    topic: LiveTopic,
    /// Of the topics that have a channel, that of the highest rank supplies it.
    rank: u8,
    supplies: Vec<usize>,
    /// Rows that the IMU has not reached yet.
    ahead: VecDeque<(f64, Vec<f32>)>,
    held: (f64, Vec<f32>),
    interval: f64,
    /// For an IMU's axes.
    pairing: Option<Pairing>,
}

impl Feed {
    /// Moves on to the row for `time`, and tells whether that is fresh.
    fn hold_until(&mut self, time: f64) -> bool {
        for steps in 0.. {
            let Some(stamps) = self.ahead.front().map(|row| [self.held.0, row.0]) else { break };
            // What lies far ahead is from before time jumped back.
            let is_due = stamps.iter().any(|stamp| (stamp - time).abs() > 2.0 * MOST_LATENCY)
                || self.pairing.as_mut().map_or(stamps[1] <= time, |pairing| pairing.moves_on(time, stamps, steps));
            let Some(row) = self.ahead.pop_front_if(|_| is_due) else { break };
            self.interval = if row.0 > self.held.0 { self.interval.min(row.0 - self.held.0) } else { self.interval };
            self.held = row;
        }
        let least = if self.pairing.is_some() { LONGEST_LAG } else { LONGEST_HOLD };
        let hold = if self.interval < 60.0 { (5.0 * self.interval).clamp(least, 60.0) } else { least };
        (time - self.held.0).abs() <= hold
    }
}

/// A [`Tracker`] for ROS 2 messages. The IMU's set the pace, and other topics add their latest values.
pub struct LiveTracker<'m> {
    model: &'m Model,
    reading: Reading,
    tracker: Tracker<'m>,
    /// The model's channels, and the [`EXTRA`] ones.
    wanted: Vec<&'m str>,
    /// The IMU's first.
    feeds: Vec<Feed>,
    odometry: Option<usize>,
    /// The stamp of the IMU's latest message, and its time.
    latest: (f64, f64),
    frame: Vec<f32>,
    notices: Vec<Notice>,
}

impl<'m> LiveTracker<'m> {
    /// The feed of the topic `imu`.
    pub const IMU: usize = 0;

    /// `reading` names topics and their fields as it would in a bag.
    pub fn new(model: &'m Model, imu: &str, reading: &Reading) -> Result<Self> {
        let wanted = [model.channels(), EXTRA.into()].concat();
        let (frame, tracker) = (vec![REAL; model.channels().len() + MARKS], Tracker::new(model));
        let (reading, latest, (feeds, notices)) = (reading.clone(), (f64::NAN, f64::NAN), Default::default());
        let mut own = Self { model, reading, tracker, wanted, feeds, odometry: None, latest, frame, notices };
        own.add(imu, "sensor_msgs/Imu", 2)?;
        Ok(own)
    }

    fn add(&mut self, name: &str, kind: &str, rank: u8) -> Result<usize> {
        let topic = LiveTopic::new(name, kind, &self.wanted, &self.reading)?;
        let (rank, held) = (rank.max(topic.is_named().into()), (f64::MIN, vec![0.0; self.wanted.len()]));
        let (supplies, ahead, pairing) = Default::default();
        self.feeds.push(Feed { topic, rank, supplies, ahead, held, interval: f64::MAX, pairing });
        Ok(self.feeds.len() - 1)
    }

    /// Adds a topic that may have channels of the model, and gives the number of its feed.
    pub fn add_companion(&mut self, name: &str, kind: &str) -> Result<usize> {
        self.add(name, kind, 0)
    }

    /// Adds a companion that also says, while it is heard, whether the robot stands.
    pub fn add_odometry(&mut self, name: &str, kind: &str) -> Result<usize> {
        self.add_companion(name, kind).inspect(|&feed| self.odometry = Some(feed))
    }

    fn width(&self) -> usize {
        self.wanted.len() - EXTRA.len()
    }

    /// The model's channels that no topic has shown yet. While there are any, there are no answers.
    pub fn missing(&self) -> impl Iterator<Item = &'m str> {
        let is_missing = |place: &usize| self.feeds.iter().all(|feed| !feed.supplies.contains(place));
        (0..self.width()).filter(is_missing).map(|place| self.wanted[place])
    }

    fn share_out(&mut self) {
        self.feeds.iter_mut().for_each(|feed| feed.supplies.clear());
        for place in 0..self.width() {
            // A channel that the user placed on a topic is taken from no other.
            let is_placed = self.reading.columns.iter().any(|own| channel_named(&own.0).name == self.wanted[place]);
            let has_it = |feed: &&mut Feed| feed.topic.found().iter().any(|own| own.0 == place && own.1 >= is_placed);
            if let Some(feed) = self.feeds.iter_mut().rev().filter(has_it).max_by_key(|feed| feed.rank) {
                feed.supplies.push(place);
            }
        }
        let is_axis = |&place: &usize| channel_named(self.wanted[place]).sensor < Sensor::Unknown;
        for feed in &mut self.feeds[1..] {
            feed.pairing = feed.supplies.iter().any(is_axis).then(Pairing::default);
        }
    }

    /// Takes a message of `feed`, with its CDR header. Its `arrival`, in seconds, stands in for a stamp left at 0.
    /// After an error, the stream goes on without that message.
    pub fn push(&mut self, feed: usize, message: &[u8], arrival: f64) -> Result<()> {
        let (own, mut values) = (&mut self.feeds[feed], vec![0.0; self.wanted.len()]);
        let before = own.topic.found().len();
        let decoded = own.topic.decode(message, &mut values);
        if own.topic.found().len() != before {
            self.share_out();
        }
        let Decoded::Sample(stamp) = decoded? else { return Ok(()) };
        let time = if feed == Self::IMU {
            let stamp = stamp.unwrap_or_default();
            self.latest = (stamp, if stamp == 0.0 && self.latest.0 == 0.0 { arrival } else { stamp });
            self.latest.1
        } else {
            let near = |stamp: &f64| self.latest.1.is_nan() || (stamp - self.latest.1).abs() <= MOST_LATENCY;
            stamp.filter(near).unwrap_or(self.latest.1)
        };
        let ahead = &mut self.feeds[feed].ahead;
        if ahead.len() == MOST_WAITING {
            ahead.pop_front();
        }
        ahead.extend((!time.is_nan()).then_some((time, values)));
        while let Some(time) = self.next_due() {
            self.advance(time)?;
        }
        Ok(())
    }

    /// The time of the IMU's next row, unless that must still wait for a gyroscope on another topic.
    fn next_due(&self) -> Option<f64> {
        let time = self.feeds[Self::IMU].ahead.front()?.0;
        let is_ready = |feed: &Feed| feed.pairing.is_none() || feed.ahead.back().is_some_and(|row| row.0 > time);
        (self.feeds.iter().all(is_ready) || (self.latest.1 - time).abs() > LONGEST_LAG).then_some(time)
    }

    fn advance(&mut self, time: f64) -> Result<()> {
        let (width, imu) = (self.width(), &mut self.feeds[Self::IMU]);
        imu.held = imu.ahead.pop_front().unwrap_or_default();
        self.frame[width + 1] = REAL;
        for (number, feed) in self.feeds.iter_mut().enumerate() {
            let is_fresh = number == Self::IMU || feed.hold_until(time);
            feed.supplies.iter().for_each(|&place| self.frame[place] = feed.held.1[place]);
            if !is_fresh && !feed.supplies.is_empty() {
                self.frame[width + 1] = STALE;
            }
            if Some(number) == self.odometry {
                let knows = is_fresh && feed.topic.found().iter().any(|own| own.0 == width + 3);
                let stands = feed.held.1[width + 3..].iter().all(|speed| speed.abs() < CREEP);
                self.tracker.see_odometry(time, knows.then_some(stands));
            }
        }
        if self.missing().next().is_some() {
            return Ok(());
        }
        let gravity = [0, 1, 2].map(|axis| self.feeds[Self::IMU].held.1[width + axis]);
        self.tracker.push_marked(time, &self.frame, gravity).inspect_err(|_: &Error| self.restart())
    }

    /// As [`Tracker::answer`].
    pub fn answer(&mut self, visit: impl FnMut(&Answer<'_>)) {
        self.tracker.answer(visit);
    }

    /// Ends the stream, and forgets its clock, its units and the ground: what follows may be another sensor's.
    pub fn restart(&mut self) {
        // A fault of the stamps has shown already, in the lack of answers.
        let _ = self.tracker.finish();
        self.notices.extend(self.tracker.notices());
        self.tracker = Tracker::new(self.model);
    }

    /// What has been converted or left out since the last call.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> {
        self.notices.drain(..).chain(self.tracker.notices())
    }
}
