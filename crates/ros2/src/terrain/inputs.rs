//! The terrain node's subscriptions.

use std::time::{Duration, Instant};

use groundsense::terrain::{Answer, LiveTracker, Model};
use groundsense::{Error, Notice, Observer, Reading, Result};

use crate::sensor::{Sensor, Troubles, Turn};
use crate::{Level, Node, Qos, Status, Subscription};

/// Five seconds of a fast IMU.
const QOS: Qos = Qos::BestEffort(2048);
const SEARCH_PERIOD: Duration = Duration::from_millis(250);
/// Where the channels that an IMU lacks usually are.
const USUAL: [&str; 2] = ["joint_states", "cmd_vel"];

pub struct Inputs<'a> {
    tracker: LiveTracker<'a>,
    /// Each with its feed in the tracker. The IMU's is the first.
    subscriptions: Vec<(usize, Subscription)>,
    /// Topics whose type will be known once somebody publishes them. A column's header has a field after its topic.
    awaited: Vec<String>,
    odometry: String,
    /// The topics that have been looked at.
    known: Vec<String>,
    next_search: Instant,
    pub imu: Sensor,
    pub troubles: Troubles<'a>,
}

/// Whether `header` is `topic`, or one of its fields.
fn names(header: &str, topic: &str) -> bool {
    header.strip_prefix(topic).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':', '/']))
}

impl<'a> Inputs<'a> {
    pub fn new(node: &mut Node, model: &'a Model, mut reading: Reading, observer: &'a dyn Observer) -> Result<Self> {
        let imu = node.subscribe("imu", "sensor_msgs/Imu", QOS)?;
        reading.topics = reading.topics.iter().map(|topic| node.resolve(topic)).collect::<Result<_>>()?;
        // A header may begin with a topic, which is then remapped, or be a bare field.
        let remapped = reading.columns.iter().filter_map(|(name, header)| {
            let (topic, field) = header.split_once(['.', ':']).unwrap_or((header, ""));
            Some((name.clone(), format!("{}.{field}", node.resolve(topic).ok()?)))
        });
        let remapped: Vec<_> = remapped.collect();
        reading.columns.retain(|own| !own.1.starts_with('/'));
        reading.columns.extend(remapped);
        let mut awaited = reading.topics.clone();
        awaited.extend(reading.columns.iter().map(|own| format!("/{}", own.1.trim_start_matches('/'))));
        let others = model.channels().into_iter().filter(|name| !["ax", "ay", "az", "wx", "wy", "wz"].contains(name));
        for channel in others {
            // A bare number's channel is named after its topic.
            awaited.push(format!("/{channel}"));
            awaited.extend(USUAL.into_iter().chain([channel]).filter_map(|topic| node.resolve(topic).ok()));
        }
        Ok(Self {
            tracker: LiveTracker::new(model, &imu.topic, &reading)?,
            awaited,
            odometry: node.resolve("odom")?,
            known: vec![imu.topic.clone()],
            subscriptions: vec![(LiveTracker::IMU, imu)],
            next_search: Instant::now(),
            imu: Sensor::new(),
            troubles: Troubles::new(observer),
        })
    }

    /// Subscribes to the awaited topics that have appeared.
    pub fn find_companions(&mut self, node: &mut Node) -> Result<()> {
        if Instant::now() < self.next_search || (self.awaited.is_empty() && self.known.contains(&self.odometry)) {
            return Ok(());
        }
        self.next_search = Instant::now() + SEARCH_PERIOD;
        for (topic, kind) in node.published() {
            let is_awaited = topic == self.odometry || self.awaited.iter().any(|header| names(header, &topic));
            if !is_awaited || self.known.contains(&topic) {
                continue;
            }
            let add = if topic == self.odometry { LiveTracker::add_odometry } else { LiveTracker::add_companion };
            match add(&mut self.tracker, &topic, &kind) {
                Ok(feed) => self.subscriptions.push((feed, node.subscribe_to(topic.clone(), &kind, QOS)?)),
                Err(error) => self.troubles.tell(Notice::Note(error)),
            }
            self.known.push(topic);
        }
        Ok(())
    }

    /// Takes the messages that wait, in the order of their arrival, and shows `visit` each answer at once.
    pub fn take(&mut self, node: &Node, mut visit: impl FnMut(&Answer<'_>)) {
        let waiting =
            self.subscriptions.iter().flat_map(|(feed, own)| own.drain().map(move |message| (*feed, message)));
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|own| own.1.arrived);
        let topic = &self.subscriptions[0].1.topic;
        let located = |error: Error| Error { file: error.file.or_else(|| Some(topic.clone())), ..error };
        for (feed, message) in waiting {
            match (feed == LiveTracker::IMU).then(|| self.imu.hear(&message)) {
                Some(Turn::Rival) => {
                    self.troubles.reject(Turn::rivalry(topic));
                    continue;
                }
                Some(Turn::New) => self.tracker.restart(),
                _ => {}
            }
            if let Err(error) = self.tracker.push(feed, &message.bytes, node.arrival(&message)) {
                self.troubles.reject(located(error));
            }
            self.tracker.answer(&mut visit);
        }
        self.tracker.notices().for_each(|notice| self.troubles.tell(notice.map(located)));
    }

    pub fn silent(&self, node: &Node) -> Status {
        Status::silent(node, &self.subscriptions[0].1)
    }

    /// Why the IMU's messages give no answers, if it is not just too early.
    pub fn hindrance(&self) -> Option<Status> {
        let missing = self.tracker.missing().collect::<Vec<_>>().join(", ");
        let lack = format!("no topic has {missing}; name one with --topic, or its field with --column");
        let lack = (!missing.is_empty() && self.imu.messages > 0).then(|| Status::new(Level::Error, lack));
        self.troubles.status(Level::Error).or(lack)
    }

    /// Says what was repaired and lost.
    pub fn conclude(&mut self) {
        let topic = &self.subscriptions[0].1.topic;
        self.tracker.restart();
        for notice in self.tracker.notices() {
            self.troubles.tell(notice.map(|error| Error::in_file(topic, error.cause)));
        }
        self.troubles.conclude(topic, &self.imu);
    }
}
