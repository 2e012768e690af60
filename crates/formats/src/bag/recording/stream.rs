//! The channels of a topic, and the clock of its stamps, as its first messages show them.

use groundsense_data::{Channel, Error, Reading, Result, Sensor, key};

use super::joints;
use crate::bag::{Bag, Cursor, Plan, Schema};
use crate::channel_named;
use crate::columns::{label_column, time_column};
use crate::values::seconds_per_tick;

/// The messages that are looked at.
pub const PROBED: usize = 32;
pub const IMU: &str = "sensor_msgs/Imu";
pub const FIX: &str = "sensor_msgs/NavSatFix";

/// A number in a message.
#[derive(Clone)]
pub struct Field {
    pub path: String,
    /// The path of a number that is negative in messages which lack this one.
    pub gate: Option<&'static str>,
}

#[derive(Clone)]
pub struct Stream {
    pub topic: usize,
    pub schema: Schema,
    /// One for each channel.
    pub fields: Vec<Field>,
    pub channels: Vec<Channel>,
    /// The channels that `--column` named.
    pub named: Vec<String>,
    /// The path of its stamps and the seconds in their unit; `None` if log times serve.
    pub stamp: Option<(String, f64)>,
    /// By how many seconds the log time is later than the stamp.
    pub lag: f64,
}

fn gate(kind: &str, path: &str) -> Option<&'static str> {
    match (kind, path.split('.').next()?) {
        (IMU, "orientation") => Some("orientation_covariance[0]"),
        (IMU, "angular_velocity") => Some("angular_velocity_covariance[0]"),
        (IMU, "linear_acceleration") => Some("linear_acceleration_covariance[0]"),
        (FIX, _) => Some("status.status"),
        _ => None,
    }
}

/// What a field is called as a channel.
fn header(topic: &str, kind: &str, path: &str) -> String {
    let is_standard = kind.starts_with("geometry_msgs/") || kind == "nav_msgs/Odometry";
    let commanded = if ["cmd", "command"].iter().any(|word| topic.contains(word)) { "commanded_" } else { "" };
    let inner = path.trim_start_matches("twist.").trim_start_matches("pose.");
    match inner {
        "linear.x" if is_standard && !kind.contains("Accel") => format!("{commanded}speed"),
        "angular.z" if is_standard && !kind.contains("Accel") => format!("{commanded}yaw_rate"),
        "position.x" | "position.y" | "position.z" if is_standard => inner["position.".len()..].into(),
        // A bare value has no name but its topic's.
        _ => match ["data", "vector"].iter().find_map(|wrapper| path.strip_prefix(wrapper)) {
            Some(rest) if is_standard || kind.starts_with("std_msgs/") => format!("{}{rest}", topic.trim_matches('/')),
            _ => path.into(),
        },
    }
}

/// The topic that a column's header begins with, if any, and the path after it.
pub fn locate(bag: &Bag, header: &str) -> (Option<usize>, String) {
    let after = |topic: usize| {
        let rest = header.trim_start_matches('/').strip_prefix(bag.topics()[topic].name.trim_matches('/'))?;
        let is_whole = rest.is_empty() || rest.starts_with(['.', '/', ':']);
        (is_whole && bag.topics()[topic].count > 0).then_some((Some(topic), rest))
    };
    let (topic, rest) =
        (0..bag.topics().len()).filter_map(after).min_by_key(|own| own.1.len()).unwrap_or((None, header));
    (topic, rest.trim_start_matches(['.', '/', ':']).replace('/', "."))
}

/// The number at `path` in each message; NaN where there is none.
fn values<'a>(schema: &Schema, path: &str, messages: impl Iterator<Item = Cursor<'a>>) -> Vec<f64> {
    let (plan, mut value) = (Plan::new(schema, &[path]), [0.0]);
    let read =
        |cursor| plan.as_ref().ok().and_then(|plan| plan.read(cursor, &mut value)).map_or(f64::NAN, |()| value[0]);
    messages.map(read).collect()
}

impl Stream {
    pub fn probe(bag: &Bag, topic: usize, reading: &Reading) -> Result<Self> {
        let (mut reader, mut probed, mut bytes) = (bag.read(&[topic]), Vec::new(), 0);
        // One camera frame is enough to tell its fields.
        while let Some(message) = reader.next_message().filter(|_| bytes < 1 << 18) {
            bytes += message.bytes.len();
            probed.push((message.time, message.bytes.to_vec()));
            if probed.len() == PROBED {
                break;
            }
        }
        let messages = probed.iter().map(|(_, bytes)| bytes.as_slice());
        let mut stream = Self::of(bag, topic, reading, messages.clone())?;
        if let Some((path, unit)) = &stream.stamp {
            let cursors = messages.map(|bytes| Cursor::new(bytes, bag.topics()[topic].encoding));
            let stamps = values(&stream.schema, path, cursors).into_iter().map(|stamp| stamp * unit);
            match lag(probed.iter().map(|probed| probed.0).zip(stamps).collect()) {
                Some(lag) => stream.lag = lag,
                None => stream.stamp = None,
            }
        }
        Ok(stream)
    }

    /// As these `messages` show it, with its stamps taken on trust.
    pub fn of<'a>(
        bag: &Bag,
        topic: usize,
        reading: &Reading,
        messages: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> Result<Self> {
        let (own, said) = (&bag.topics()[topic], |cause| Error::in_file(bag.name(), cause));
        let schema = own.schema().map_err(|error| said(error.cause))?;
        let stamp = schema.stamp().map(|path| (path.to_owned(), 1.0));
        let mut stream = Self { topic, schema, fields: vec![], channels: vec![], named: vec![], stamp, lag: 0.0 };
        let cursors = || messages.clone().map(|bytes| Cursor::new(bytes, own.encoding));
        let read = |schema: &Schema, path: &str| values(schema, path, cursors());
        let paths = match own.kind == joints::KIND {
            true => Some(joints::paths(cursors())),
            false => cursors().find_map(|cursor| stream.schema.numbers(cursor)),
        };
        let unreadable =
            if cursors().next().is_none() { "has no whole message" } else { "has messages that do not fit their type" };
        let is_measure = |path: &String| {
            !path.contains("covariance") && !path.starts_with("header.") && !path.starts_with("layout.")
        };
        for path in paths.ok_or_else(|| said(format!("{} {unreadable}", own.name)))?.into_iter().filter(is_measure) {
            let gate = gate(&own.kind, &path);
            // A receiver may find its fix later; an IMU's missing sensor stays so.
            if own.kind != IMU || gate.is_none_or(|gate| read(&stream.schema, gate).iter().any(|&value| value >= 0.0)) {
                let channel = channel_named(&header(&own.name, &own.kind, &path));
                stream.channels.push(Channel { header: format!("{}.{path}", own.name), ..channel });
                stream.fields.push(Field { path, gate });
            }
        }
        for (name, header) in &reading.columns {
            let (named, path) = locate(bag, header);
            if named.is_some_and(|named| named != topic) || label_column(name).is_some() {
                continue;
            }
            match (stream.find(&path), time_column(name)) {
                (Some(field), Some((_, unit))) => {
                    let guess = || read(&stream.schema, &field.path).first().copied().map_or(1.0, seconds_per_tick);
                    stream.stamp = Some((field.path.clone(), unit.unwrap_or_else(guess)));
                }
                (Some(field), None) => stream.rename(field, name, header),
                (None, _) if named.is_none() => {}
                (None, _) => {
                    let some: Vec<&str> = stream.fields.iter().take(40).map(|field| &*field.path).collect();
                    return Err(said(format!("{} has no number at {path:?}; it has {}", own.name, some.join(", "))));
                }
            }
        }
        Ok(stream)
    }

    /// The field at this path, or with this name.
    fn find(&self, path: &str) -> Option<Field> {
        let is_it = |(field, channel): &(&Field, &Channel)| {
            field.path == path || key(&channel.name) == key(path) || (path.is_empty() && self.fields.len() == 1)
        };
        let listed = self.fields.iter().zip(&self.channels).find(is_it).map(|(field, _)| field.clone());
        listed.or_else(|| Plan::new(&self.schema, &[path]).ok().map(|_| Field { path: path.into(), gate: None }))
    }

    fn rename(&mut self, field: Field, name: &str, header: &str) {
        let channel = Channel { header: header.into(), ..channel_named(name) };
        let named = std::mem::take(&mut self.named);
        self.keep(|own, other| {
            key(&other.name) != key(&channel.name) && (own.path != field.path || named.contains(&other.name))
        });
        self.named = named.into_iter().chain([channel.name.clone()]).collect();
        self.fields.push(field);
        self.channels.push(channel);
    }

    pub fn keep(&mut self, is_kept: impl Fn(&Field, &Channel) -> bool) {
        let both = self.fields.drain(..).zip(self.channels.drain(..));
        (self.fields, self.channels) = both.filter(|(field, channel)| is_kept(field, channel)).unzip();
    }

    pub fn has(&self, sensor: Sensor) -> bool {
        self.channels.iter().any(|channel| channel.sensor == sensor)
    }
}

/// The usual lag of log times behind stamps. `None` if the stamps were left at 0, stand still, or count whole seconds.
fn lag(mut times: Vec<(f64, f64)>) -> Option<f64> {
    times.retain(|&(_, stamp)| stamp > 0.0 && stamp.is_finite());
    let steps = times.windows(2).filter(|pair| pair[1].1 > pair[0].1).count();
    let mut lags: Vec<f64> = times.iter().map(|(logged, stamp)| logged - stamp).collect();
    lags.sort_by(f64::total_cmp);
    lags.get(lags.len() / 2).copied().filter(|_| steps * 10 >= times.len() - 1)
}
