//! Finds the columns that hold a recording's positions.

use std::path::{Path, PathBuf};

use groundsense_data::{Channel, Entry, Error, Result, Sensor, key};
use groundsense_formats::recording::RecordingReader;

use super::Coordinates;
use crate::Data;

const DEGREES: [&[&str]; 2] = [&["longitude", "lon", "lng", "long"], &["latitude", "lat"]];
const METRES: [&[&str]; 2] = [&["x", "easting", "posx", "positionx"], &["y", "northing", "posy", "positiony"]];
/// Words that may stand before those names, or after them.
const AROUND: [&str; 9] = ["field", "gps", "gnss", "fix", "location", "odom", "pose", "degrees", "deg"];
/// Words, in a file's name or columns, that tell poses from a sensor's three axes.
const OF_POSES: [&str; 10] = ["pos", "odom", "traj", "track", "trail", "yaw", "theta", "heading", "qw", "orientation"];

/// Two columns of a recording, or of a companion.
pub struct Columns {
    pub path: PathBuf,
    pub coordinates: Coordinates,
    names: [String; 2],
}

fn pair(channels: &[Channel], names: [&[&str]; 2]) -> Option<[String; 2]> {
    let bare = |own: &Channel| AROUND.iter().fold(key(&own.name), |rest, word| rest.replace(word, ""));
    let [first, second] = names.map(|names| channels.iter().find(|own| names.contains(&&*bare(own))));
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
            let metres = pair(&channels, METRES).filter(|_| may_hold_poses(&path, &channels, entry));
            for (coordinates, names) in
                [(Coordinates::Degrees, pair(&channels, DEGREES)), (Coordinates::Metres, metres)]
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
