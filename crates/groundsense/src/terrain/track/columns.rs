//! Finds the columns that hold a recording's positions.

use std::path::{Path, PathBuf};

use groundsense_data::{Channel, Entry, Error, Result, Sensor, key};
use groundsense_formats::recording::RecordingReader;

use super::Coordinates;
use crate::Data;

/// What the names of `x` and `y` may begin with, as keys. `prsr` is EuRoC's, and `t` is TUM's.
const BEFORE_AXIS: [&str; 8] = ["", "pos", "pose", "position", "poseposition", "poseposeposition", "prsr", "t"];
/// Words, in a file's name or columns, that tell poses from a sensor's three axes.
const OF_POSES: [&str; 11] =
    ["pos", "odom", "traj", "track", "trail", "yaw", "theta", "heading", "qw", "orientation", "qrsw"];

/// Two columns of a recording, or of a companion.
pub struct Columns {
    pub path: PathBuf,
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
    /// All that `entry` and its companions have, degrees first.
    pub fn find(entry: &Entry, data: &Data) -> Vec<Self> {
        let mut found = Vec::new();
        for path in [entry.path.clone()].into_iter().chain(data.companions(entry)) {
            let Ok(reader) = RecordingReader::open(&path, data.reading()) else { continue };
            let channels: Vec<Channel> = reader.channels().cloned().collect();
            let named = |keys: [&str; 2]| pair(&channels, keys.map(String::from));
            let axes =
                BEFORE_AXIS.iter().find_map(|before| pair(&channels, ["x", "y"].map(|axis| format!("{before}{axis}"))));
            let metres = named(["easting", "northing"]).or(axes.filter(|_| may_hold_poses(&path, &channels, entry)));
            for (coordinates, names) in
                [(Coordinates::Degrees, named(["longitude", "latitude"])), (Coordinates::Metres, metres)]
            {
                found.extend(names.map(|names| Self { path: path.clone(), coordinates, names }));
            }
        }
        found.sort_by_key(|own| own.coordinates == Coordinates::Metres);
        found
    }

    /// Why [`Self::find`] found none.
    pub fn lacking(entry: &Entry, data: &Data) -> Error {
        let mut files = [&entry.path].into_iter().chain(&entry.with);
        files.find_map(|path| RecordingReader::open(path, data.reading()).err()).unwrap_or_else(|| {
            let cause = "no positions to draw a track by; it needs latitude and longitude, or x and y, \
                         itself or in a `with` file";
            Error::in_file(&entry.name, cause)
        })
    }

    /// A reader of the two, whose empty cells are NaN.
    pub fn open(&self, data: &Data) -> Result<RecordingReader> {
        let mut reader = RecordingReader::open(&self.path, data.reading())?;
        reader.allow_missing();
        for (place, name) in self.names.iter().enumerate() {
            reader.select(name, place)?;
        }
        Ok(reader)
    }
}
