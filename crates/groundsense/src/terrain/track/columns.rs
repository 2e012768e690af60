//! Finds the columns that hold a recording's positions.

use std::path::{Path, PathBuf};

use groundsense_data::{Channel, Entry, Error, Result, Sensor, key};
use groundsense_formats::recording::RecordingReader;

use super::Coordinates;
use crate::Data;

const DEGREES: [&str; 2] = ["longitude", "latitude"];
/// What the names of `x` and `y` may begin with, as keys. `prsr` is EuRoC's, and `t` is TUM's.
const BEFORE_AXIS: [&str; 8] = ["", "pos", "pose", "position", "poseposition", "poseposeposition", "prsr", "t"];
/// Words, in a file's name or columns, that tell poses from a sensor's three axes.
const OF_POSES: [&str; 11] =
    ["pos", "odom", "traj", "track", "trail", "yaw", "theta", "heading", "qw", "orientation", "qrsw"];

#[derive(Clone, PartialEq)]
enum Holder {
    Recording,
    Companion(PathBuf),
    /// Another topic of its bag.
    Topic,
}

/// Two columns that hold positions.
pub struct Columns {
    holder: Holder,
    pub coordinates: Coordinates,
    names: [String; 2],
}

/// The names of the two `channels` that have these keys, unless a unit shows them to be something else.
fn pair(channels: &[Channel], keys: [String; 2]) -> Option<[String; 2]> {
    let has_other_unit = |own: &Channel| {
        let unit = own.header.split_once(['(', '[']).map(|(_, unit)| key(unit));
        unit.is_some_and(|unit| !["", "m", "metres", "meters"].contains(&&*unit) && !unit.starts_with("deg"))
    };
    let [first, second] = keys.map(|name| channels.iter().find(|own| key(&own.name) == name && !has_other_unit(own)));
    Some([first?.name.clone(), second?.name.clone()])
}

/// Bare `x`, `y` and `z` may as well be an accelerometer's or a compass's, unless the user or a word says otherwise.
fn may_hold_poses(path: &Path, channels: &[Channel], entry: &Entry) -> bool {
    let has_imu = channels.iter().any(|own| own.sensor < Sensor::Unknown);
    let is_named = entry.with.iter().any(|other| other == path) && !entry.with_is_guessed;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut words = channels.iter().map(|own| key(&own.name)).chain([key(&name)]);
    let is_flat = path != entry.path && !channels.iter().any(|own| key(&own.name) == "z");
    has_imu || is_named || is_flat || words.any(|word| OF_POSES.iter().any(|sign| word.contains(sign)))
}

impl Columns {
    fn in_table(
        holder: Holder,
        path: &Path,
        reader: &RecordingReader,
        entry: &Entry,
    ) -> impl Iterator<Item = Self> + use<> {
        let channels: Vec<Channel> = reader.channels().cloned().collect();
        let named = |keys: [&str; 2]| pair(&channels, keys.map(String::from));
        let axes =
            BEFORE_AXIS.iter().find_map(|before| pair(&channels, ["x", "y"].map(|axis| format!("{before}{axis}"))));
        let metres = named(["easting", "northing"]).or(axes.filter(|_| may_hold_poses(path, &channels, entry)));
        let found = [(Coordinates::Degrees, named(DEGREES)), (Coordinates::Metres, metres)];
        found
            .into_iter()
            .filter_map(move |(coordinates, names)| Some(Self { holder: holder.clone(), coordinates, names: names? }))
    }

    /// All that `entry`, its companions and its bag have, degrees first. It is an error if there are none.
    /// `main` reads the recording itself.
    pub fn find(main: &RecordingReader, entry: &Entry, data: &Data) -> Result<Vec<Self>> {
        let mut found: Vec<Self> = Self::in_table(Holder::Recording, &entry.path, main, entry).collect();
        let mut unreadable = None;
        for path in data.companions(entry) {
            match main.open_companion(&path, data.reading()) {
                Ok(reader) => found.extend(Self::in_table(Holder::Companion(path.clone()), &path, &reader, entry)),
                Err(error) => unreadable = Some(error),
            }
        }
        for (coordinates, names) in [(Coordinates::Degrees, DEGREES), (Coordinates::Metres, ["x", "y"])] {
            // A bare vector has an `x` too. If several topics fit, opening them says so.
            let is_place = |own: &Channel| coordinates == Coordinates::Degrees || own.header.contains("position");
            let fits = |topics: Vec<RecordingReader>| matches!(&topics[..], [only] if only.channels().all(is_place));
            if main.siblings(&names).map_or(true, fits) {
                found.push(Self { holder: Holder::Topic, coordinates, names: names.map(String::from) });
            }
        }
        found.sort_by_key(|own| own.coordinates == Coordinates::Metres);
        let cause =
            "no positions to draw a track by; it needs latitude and longitude, or x and y, itself or in a `with` file";
        if found.is_empty() { Err(unreadable.unwrap_or_else(|| Error::in_file(&entry.name, cause))) } else { Ok(found) }
    }

    /// Whether they lie in the rows of the samples.
    pub fn are_own(&self) -> bool {
        self.holder == Holder::Recording
    }

    /// A reader of the two, whose empty cells are NaN.
    pub fn open(&self, entry: &Entry, data: &Data) -> Result<RecordingReader> {
        let main = RecordingReader::open(&entry.path, data.reading())?;
        let mut reader = match &self.holder {
            Holder::Recording => main,
            Holder::Companion(path) => main.open_companion(path, data.reading())?,
            Holder::Topic => main.siblings(&self.names.each_ref().map(String::as_str))?.pop().unwrap_or(main),
        };
        reader.allow_missing();
        for (place, name) in self.names.iter().enumerate() {
            reader.select(name, place)?;
        }
        Ok(reader)
    }
}
