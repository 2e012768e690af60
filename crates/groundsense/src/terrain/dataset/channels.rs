//! Chooses the channels of a new model, and their order.

use std::collections::HashSet;

use groundsense_core::features::{Layout, MAX_HELD, MAX_VIBRATION};
use groundsense_data::{Channel, Entry, Error, Notice, Reading, Result, Sensor, key};
use groundsense_formats::channel_named;
use groundsense_formats::recording::RecordingReader;

use crate::{Data, Notices, Observer};

/// The channels of a frame.
#[derive(Clone, Debug, Default)]
pub struct Channels {
    pub names: Vec<String>,
    pub layout: Layout,
}

/// The channels that a recording offers.
pub struct Offer {
    file: String,
    own: Vec<Channel>,
    companions: Vec<Channel>,
    companions_are_guessed: bool,
    keys: HashSet<String>,
}

impl Offer {
    /// A bag's other topics offer only an IMU's axes, the `wanted` channels, and those that the user named.
    pub fn read(entry: &Entry, reading: &Reading, wanted: &[String]) -> Result<Self> {
        let reader = RecordingReader::open(&entry.path, reading)?;
        let channels = |reader: &RecordingReader| reader.channels().cloned().collect::<Vec<_>>();
        let with = entry.with.iter().map(|path| reader.open_companion(path, reading).map(|other| channels(&other)));
        let (own, mut companions) = (channels(&reader), with.collect::<Result<Vec<_>>>()?.concat());
        let usual = ["ax", "ay", "az", "wx", "wy", "wz"].into_iter().chain(reading.columns.iter().map(|own| &*own.0));
        let asked = wanted.iter().map(String::as_str).chain(usual.filter(|_| wanted.is_empty()));
        let mut asked: Vec<String> = asked.map(|name| channel_named(name).name).collect();
        asked.retain(|name| own.iter().chain(&companions).all(|own| key(&own.name) != key(name)));
        companions
            .extend(reader.siblings(&asked.iter().map(String::as_str).collect::<Vec<_>>())?.iter().flat_map(channels));
        Ok(Self {
            file: entry.path.display().to_string(),
            keys: own.iter().chain(&companions).map(|channel| key(&channel.name)).collect(),
            own,
            companions,
            companions_are_guessed: entry.with_is_guessed,
        })
    }

    fn has(&self, channel: &Channel) -> bool {
        self.keys.contains(&key(&channel.name))
    }
}

/// What a model of `data` would read, if no channels were asked for.
pub fn usual_channels(data: &Data) -> Result<Vec<String>> {
    let offers =
        data.entries().iter().map(|entry| Offer::read(entry, data.reading(), &[])).collect::<Result<Vec<_>>>()?;
    Ok(Channels::choose(&offers, &[], &Notices::default())?.names)
}

/// The name of the right-hand twin of a left-hand channel, as a key.
fn right_of(name: &str) -> Option<String> {
    let name = key(name);
    if name.contains("left") {
        Some(name.replace("left", "right"))
    } else {
        Some(name.strip_suffix('l')?.to_owned() + "r")
    }
}

/// Row numbers, places and the weather, from which a model would learn the recording and not the terrain.
fn tells_recordings_apart(channel: &Channel) -> bool {
    let names = "seq index id row sample unnamed0 frameid lat latitude lon lng longitude alt altitude easting northing \
                 temp temperature";
    names.split(' ').any(|name| name == key(&channel.name))
}

/// In a companion, these are a pose.
fn is_place(channel: &Channel) -> bool {
    ["x", "y", "z", "yaw", "qw", "qx", "qy", "qz"].contains(&&*key(&channel.name))
}

impl Channels {
    /// The `wanted` channels; by default the IMU's axes, drive channels, and all that a manifest's companions hold.
    /// Recordings without an IMU's axes offer all their columns.
    pub fn choose(offers: &[Offer], wanted: &[String], observer: &dyn Observer) -> Result<Self> {
        let has_imu = offers.iter().flat_map(|offer| &offer.own).any(|channel| channel.sensor < Sensor::Unknown);
        let are_named = offers.iter().all(|offer| !offer.companions_are_guessed);
        let own = offers.iter().flat_map(|offer| &offer.own).map(|channel| (channel, true));
        let wanted: Vec<Channel> = wanted.iter().map(|name| channel_named(name)).collect();
        let companions = offers.iter().flat_map(|offer| &offer.companions).map(|channel| (channel, false));
        let (all, mut seen) = (own.chain(companions).chain(wanted.iter().map(|own| (own, true))), HashSet::new());
        let offered = all.filter(|own| seen.insert(key(&own.0.name))).map(|(own, is_own)| (own.clone(), is_own));

        let (mut chosen, mut left_out) = (Vec::new(), Vec::new());
        for (mut channel, is_own) in offered {
            let is_asked_for = wanted.iter().any(|wanted| key(&wanted.name) == key(&channel.name));
            let is_usual = !tells_recordings_apart(&channel)
                && (channel.sensor != Sensor::Unknown
                    || if is_own { !has_imu } else { are_named && !is_place(&channel) });
            let lacking = offers.iter().find(|offer| !offer.has(&channel));
            if !is_asked_for && !wanted.is_empty() {
                continue;
            } else if let Some(Offer { file, .. }) =
                lacking.filter(|_| is_asked_for || channel.sensor < Sensor::Unknown)
            {
                let cause = format!(
                    "no column for {}; every recording must have it, itself or in a `with` file, \
                     unless --channels leaves it out",
                    channel.name
                );
                return Err(Error::in_file(file, cause));
            } else if let Some(Offer { file, .. }) = lacking.filter(|_| is_usual) {
                left_out.push(format!("{} (not in {file})", channel.name));
            } else if is_asked_for || is_usual {
                channel.sensor =
                    if channel.sensor == Sensor::Unknown && !is_own { Sensor::Drive } else { channel.sensor };
                chosen.push(channel);
            } else {
                left_out.push(channel.name);
            }
        }
        if !left_out.is_empty() {
            observer.notice(Notice::Note(Error::new(format!(
                "columns not used: {}; --channels chooses",
                left_out.join(", ")
            ))));
        }
        Self::arrange(chosen).map_err(|cause| Error::in_file(&offers[0].file, cause))
    }

    /// Sorts by sensor and name, so that the columns' order does not matter. Left and right lie side by side.
    pub(crate) fn arrange(mut channels: Vec<Channel>) -> std::result::Result<Self, String> {
        channels.sort_by_key(|channel| (channel.sensor, key(&channel.name)));
        let count = |sensor| channels.iter().filter(|channel| channel.sensor == sensor).count();
        let [accel, gyro, other, held] =
            [Sensor::Accelerometer, Sensor::Gyroscope, Sensor::Unknown, Sensor::Drive].map(count);
        let mut layout = Layout { accel, gyro, other, held, pairs: 0 };
        if !(1..=MAX_VIBRATION).contains(&layout.vibration()) || held > MAX_HELD {
            let vibration = layout.vibration();
            return Err(format!(
                "found {vibration} vibration channels and {held} slow ones, and a model takes 1 to {MAX_VIBRATION} \
                 and up to {MAX_HELD}; name the axes ax, ay, az, wx, wy, wz, or choose with --channels"
            ));
        }
        let mut names: Vec<String> = channels.into_iter().map(|channel| channel.name.replace('\0', "")).collect();
        let mut single = names.split_off(layout.vibration());
        let pair_in = |single: &[String]| {
            let twin = |left: usize| single.iter().position(|name| Some(key(name)) == right_of(&single[left]));
            (0..single.len()).find_map(|left| Some([single[left].clone(), single[twin(left)?].clone()]))
        };
        while let Some(pair) = pair_in(&single) {
            single.retain(|name| !pair.contains(name));
            names.extend(pair);
            layout.pairs += 1;
        }
        names.extend(single);
        Ok(Self { names, layout })
    }

    /// The paper's one channel: the lateral acceleration, or a lone vibration channel of any name.
    /// Slow channels stay, since they may tell the distance driven.
    pub fn lateral_only(mut self) -> std::result::Result<Self, &'static str> {
        if self.layout.vibration() > 1 {
            let lateral = self.names.iter().find(|name| *name == "ay").cloned();
            let lateral =
                lateral.ok_or("the paper's recipe reads the lateral acceleration, ay; name another with --channels")?;
            self.names.splice(..self.layout.vibration(), [lateral]);
            self.layout = Layout { accel: 1, gyro: 0, other: 0, ..self.layout };
        }
        Ok(self)
    }

    /// The places of the channels whose mean size is the robot's speed in m/s, if there are any.
    pub fn speed(&self) -> Vec<usize> {
        let named =
            |wanted: &[&str]| (0..self.names.len()).filter(|&at| wanted.contains(&&*key(&self.names[at]))).collect();
        [named(&["speed"]), named(&["vell", "velr"])]
            .into_iter()
            .find(|found: &Vec<usize>| !found.is_empty())
            .unwrap_or_default()
    }
}
