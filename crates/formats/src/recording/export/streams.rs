//! The tables in a zip, a workbook or an export's folder, and which sensor each is.

use std::path::{Path, PathBuf};

use groundsense_data::{Error, Reading, Result, Sensor, key};

use crate::container::{self, TABLE_EXTENSIONS, TEXT_EXTENSIONS, is_named, short_name};
use crate::recording::{RecordingReader, Row};
use crate::table;

/// What a table holds. Of the accelerometers, the best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    TotalAcceleration,
    Accelerometer,
    RawAccelerometer,
    WithoutGravity,
    Gyroscope,
    RawGyroscope,
    Gravity,
    Location,
    Annotations,
    Metadata,
    /// One of an app's other sensors.
    Other,
    /// A user's own table, such as the wheels'.
    Unknown,
}

const NAMES: [(Role, &str); 11] = [
    (Role::TotalAcceleration, "totalacceleration"),
    (Role::Accelerometer, "accelerometer"),
    (Role::RawAccelerometer, "accelerometeruncalibrated"),
    (Role::WithoutGravity, "linearacceleration linearaccelerometer"),
    (Role::Gyroscope, "gyroscope"),
    (Role::RawGyroscope, "gyroscopeuncalibrated"),
    (Role::Gravity, "gravity"),
    (Role::Location, "location groundtruth stategroundtruthestimate0"),
    (Role::Annotations, "annotation"),
    (Role::Metadata, "metadata metadatadevice metadatatime studymetadata tags rgb depth cam0 cam1"),
    (
        Role::Other,
        "magnetometer magnetometeruncalibrated orientation attitude compass barometer pressure light proximity \
         temperature humidity microphone pedometer activity battery batterytemp brightness network wifi headphone \
         heartrate wristmotion leica0 vicon0",
    ),
];

/// A table inside a file or an export.
#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    /// A short name, such as `Gyroscope`.
    pub name: String,
    /// What [`RecordingReader::open`] takes.
    pub path: PathBuf,
}

impl Stream {
    /// EuRoC calls every table `data.csv`, in a folder named after its sensor.
    fn at(path: PathBuf) -> Self {
        let folder = path.parent().map(short_name).filter(|name| name.ends_with(|c: char| c.is_ascii_digit()));
        Self { name: folder.filter(|_| path.ends_with("data.csv")).unwrap_or_else(|| short_name(&path)), path }
    }

    fn role_by_name(&self) -> Role {
        let name = key(&self.name);
        match NAMES.iter().find(|(_, names)| names.split(' ').any(|own| own == name)) {
            _ if self.path.parent().is_some_and(|folder| folder.ends_with("meta")) => Role::Metadata,
            Some(found) => found.0,
            None if self.path.ends_with("imu0/data.csv") => Role::Accelerometer,
            None if name.starts_with("watch") || name.starts_with("bluetooth") => Role::Other,
            None => Role::Unknown,
        }
    }

    /// phyphox names a table as its experiment likes, in any language. `None` if it has no samples.
    pub(super) fn role(&self, reading: &Reading) -> Option<Role> {
        let named = self.role_by_name();
        if (Role::Annotations..Role::Unknown).contains(&named) {
            return Some(named);
        }
        let reader = match with_samples(&self.path, reading) {
            // A sensor that cannot be read must fail in its turn, and not go missing.
            Err(_) => return Some(named).filter(|&named| named != Role::Unknown),
            Ok(reader) => reader?,
        };
        let of = |sensor| reader.channels().find(|channel| channel.sensor == sensor);
        let lacks_gravity =
            |text: &str| ["linear", "lineal", "linéaire", "without"].iter().any(|word| key(text).contains(word));
        Some(match of(Sensor::Accelerometer) {
            _ if named != Role::Unknown => named,
            Some(axis) if lacks_gravity(&self.name) || (lacks_gravity(&axis.header) && axis.header.contains(' ')) => {
                Role::WithoutGravity
            }
            Some(_) => Role::Accelerometer,
            None if of(Sensor::Gyroscope).is_some() => Role::Gyroscope,
            None if reader.channels().any(|channel| channel.name == "latitude") => Role::Location,
            None => Role::Unknown,
        })
    }
}

/// `None` if the table is empty: the apps write a file for a sensor that gave nothing, too.
fn with_samples(path: &Path, reading: &Reading) -> Result<Option<RecordingReader>> {
    let mut reader = match RecordingReader::open(path, reading) {
        Err(error) if error.cause == table::EMPTY => return Ok(None),
        opened => opened?,
    };
    let first = std::iter::repeat_with(|| reader.next_row(&mut [])).find(|row| *row != Ok(Row::Drained));
    Ok((first != Some(Ok(Row::End))).then_some(reader))
}

fn listed(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|found| found.path()).collect();
    paths.retain(|path| !short_name(path).starts_with('.'));
    paths.sort();
    paths
}

/// The tables of a folder that is an export. One that holds other recordings as well is none, lest they be lost.
fn in_folder(folder: &Path, reading: &Reading) -> Option<Vec<Stream>> {
    if let Some(root) =
        [folder.join("mav0"), folder.into()].into_iter().find(|root| root.join("imu0/data.csv").is_file())
    {
        let tables = listed(&root).into_iter().map(|sensor| sensor.join("data.csv"));
        return Some(tables.filter(|table| table.is_file()).map(Stream::at).collect());
    }
    let (folders, mut files): (Vec<_>, Vec<_>) = listed(folder).into_iter().partition(|path| path.is_dir());
    files
        .retain(|path| is_named(path, TABLE_EXTENSIONS) || is_named(path, TEXT_EXTENSIONS) || is_named(path, &["zip"]));
    let streams: Vec<Stream> = files.into_iter().map(Stream::at).collect();
    let is_phyphoxs = folder.join("meta/device.csv").is_file();
    let is_sensor_loggers = streams.iter().any(|stream| key(&stream.name) == "metadata");
    let is_own = |stream: &Stream| {
        let is_beside = || match stream.role(reading) {
            None | Some(Role::Location) => true,
            Some(role) => role == Role::Unknown && is_sensor_loggers,
        };
        stream.role_by_name() != Role::Unknown || (!is_named(&stream.path, &["zip"]) && is_beside())
    };
    let holds_more = |folder: &PathBuf| {
        !folder.ends_with("meta")
            && listed(folder)
                .iter()
                .any(|path| path.is_dir() || is_named(path, TABLE_EXTENSIONS) || is_named(path, &["zip"]))
    };
    let is_named_so =
        || streams.iter().any(|own| own.role_by_name() <= Role::WithoutGravity) && streams.iter().all(is_own);
    ((is_phyphoxs || is_named_so()) && !folders.iter().any(holds_more)).then_some(streams)
}

/// All tables in a zip, a workbook or an export's folder.
pub fn inside(path: &Path, reading: &Reading) -> Result<Option<Vec<Stream>>> {
    match path.is_dir() {
        true => Ok(in_folder(path, reading)),
        false => Ok(container::parts(path)?.map(|parts| parts.into_iter().map(Stream::at).collect())),
    }
}

/// The recordings' tables at `path`: those of a zip, a workbook or an export's folder that have samples, or else the
/// file itself.
pub fn streams(path: &Path, reading: &Reading) -> Result<Vec<Stream>> {
    let Some(mut streams) = inside(path, reading)? else {
        return match path.is_dir() {
            true => Err(Error::in_file(path.display(), "the folder is no export of one recording; name its files")),
            false => Ok(vec![Stream::at(path.into())]),
        };
    };
    let is_sensor = |stream: &Stream| !matches!(stream.role_by_name(), Role::Annotations | Role::Metadata);
    let is_empty = |stream: &Stream| matches!(with_samples(&stream.path, reading), Ok(None));
    streams.retain(|stream| is_sensor(stream) && !is_empty(stream) && stream.role(reading).is_some());
    if streams.is_empty() {
        RecordingReader::open(path, reading)?;
    }
    Ok(streams)
}
