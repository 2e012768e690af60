//! Which topic is a bag's recording, and which hold the channels that it lacks.

use groundsense_data::{Error, Reading, Result, Sensor, key};

use super::stream::{FIX, IMU, Stream, locate};
use crate::bag::Bag;
use crate::channel_named;

/// Pictures, scans, maps and text. They are not looked into unless they are named.
const NO_SIGNALS: [&str; 12] = [
    "Image",
    "CompressedImage",
    "CameraInfo",
    "PointCloud2",
    "LaserScan",
    "OccupancyGrid",
    "GridMap",
    "Path",
    "TFMessage",
    "Log",
    "MarkerArray",
    "String",
];

/// The topics that may hold signals, and are among those `wanted`. One that cannot be decoded is an error only if
/// the user named it.
fn streams(bag: &Bag, reading: &Reading, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Stream>> {
    let mut streams = Vec::new();
    for (topic, own) in bag.topics().iter().enumerate().filter(|&(topic, own)| own.count > 0 && is_wanted(topic)) {
        if is_named(bag, reading, topic) {
            streams.push(Stream::probe(bag, topic, reading)?);
        } else if !NO_SIGNALS.contains(&own.kind.rsplit('/').next().unwrap_or_default()) {
            streams.extend(Stream::probe(bag, topic, reading));
        }
    }
    streams.retain(|stream| !stream.channels.is_empty());
    Ok(streams)
}

/// Whether the user named it, alone or before a field.
pub fn is_named(bag: &Bag, reading: &Reading, topic: usize) -> bool {
    bag.topics()[topic].is_among(&reading.topics)
        || reading.columns.iter().any(|(_, header)| locate(bag, header).0 == Some(topic))
}

/// The one stream that ranks best, where `None` does not fit at all.
fn best<R: Ord>(
    bag: &Bag,
    streams: &[Stream],
    what: &str,
    rank: impl Fn(&Stream) -> Option<R>,
) -> Result<Option<Stream>> {
    let Some(best) = streams.iter().filter_map(&rank).max() else { return Ok(None) };
    let fitting = streams.iter().filter(|stream| rank(stream).as_ref() == Some(&best)).map(|stream| stream.topic);
    let topic = bag.pick_among(fitting, &[], what)?;
    Ok(streams.iter().find(|stream| Some(stream.topic) == topic).cloned())
}

/// The IMU: an accelerometer's topic before a gyroscope's, a named one before others, and a standard one before a
/// vendor's. Of its fields, only the axes and those that the user named are channels. Without an IMU, any numbers do.
pub fn main(bag: &Bag, reading: &Reading) -> Result<Stream> {
    if let Some(first) = reading.topics.first().filter(|_| reading.topics.iter().all(|name| bag.topic(name).is_err())) {
        bag.topic(first)?;
    }
    let is_standard = |topic: usize| bag.topics()[topic].kind == IMU;
    let is_chosen = |topic: usize| bag.topics()[topic].is_among(&reading.topics);
    let rank = |stream: &Stream| {
        let sensor = [Sensor::Gyroscope, Sensor::Accelerometer].iter().rposition(|&sensor| stream.has(sensor))?;
        let has_named_axes = stream.named.iter().any(|name| channel_named(name).sensor < Sensor::Unknown);
        Some((sensor, has_named_axes, is_chosen(stream.topic), is_standard(stream.topic)))
    };
    let is_likely = |topic| is_standard(topic) || is_named(bag, reading, topic);
    let mut found = streams(bag, reading, is_likely)?;
    if !reading.columns.is_empty() || !found.iter().any(|stream| stream.has(Sensor::Accelerometer)) {
        found.extend(streams(bag, reading, |topic| !is_likely(topic))?);
    }
    if let Some(mut imu) = best(bag, &found, "an IMU", rank)? {
        let named = imu.named.clone();
        imu.keep(|_, channel| channel.sensor < Sensor::Unknown || named.contains(&channel.name));
        return Ok(imu);
    }
    // Poses and wheels are no stand-in for an IMU that was not recorded, so nothing is picked unasked.
    let asked =
        best(bag, &found, "numbers", |stream| (is_chosen(stream.topic) || !stream.named.is_empty()).then_some(()))?;
    asked.ok_or_else(|| {
        let topics = bag.list((0..bag.topics().len()).filter(|&topic| bag.topics()[topic].count > 0));
        let remedy = "choose one with --topic, or name the axes as in --column ax=/topic.field";
        let lost: String = bag.notices().iter().take(1).map(|notice| format!(" ({notice})")).collect();
        Error::in_file(bag.name(), format!("has no messages of an IMU{lost}; its topics are {topics}; {remedy}"))
    })
}

/// For each of `names` that some topic has, that topic, with no other channels than those that it was picked for.
pub fn companions(bag: &Bag, reading: &Reading, main: usize, names: &[&str]) -> Result<Vec<Stream>> {
    let (all, mut picked) = (streams(bag, reading, |_| true)?, Vec::<(Stream, Vec<String>)>::new());
    for name in names {
        let (usual, is_axis) = (key(&channel_named(name).name), channel_named(name).sensor < Sensor::Unknown);
        let own = |stream: &Stream| {
            let mut names = stream.channels.iter().map(|channel| &channel.name);
            names.find(|own| key(own) == key(name) || (is_axis && key(own) == usual)).cloned()
        };
        let rank = |stream: &Stream| {
            let topic = &bag.topics()[stream.topic];
            let is_standard = [IMU, FIX, "nav_msgs/Odometry"].contains(&&*topic.kind);
            let is_chosen = topic.is_among(&reading.topics);
            Some((stream.named.contains(&own(stream)?), stream.topic == main, is_chosen, is_standard))
        };
        let Some(stream) = best(bag, &all, name, rank)? else { continue };
        match (own(&stream), picked.iter_mut().find(|(known, _)| known.topic == stream.topic)) {
            (own, Some((_, names))) => names.extend(own),
            (own, None) => picked.push((stream, own.into_iter().collect())),
        }
    }
    let narrow = |(mut stream, names): (Stream, Vec<String>)| {
        stream.keep(|_, channel| names.contains(&channel.name));
        stream
    };
    Ok(picked.into_iter().map(narrow).collect())
}
