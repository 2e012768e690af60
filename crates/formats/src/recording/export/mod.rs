//! One recording in several tables, one a sensor: what phyphox and Sensor Logger export as a folder, a zip or a
//! workbook, and the folders of the EuRoC and TUM data sets.

mod streams;

use std::path::{Path, PathBuf};

use groundsense_data::{Moment, Reading, Result, Sensor, Span, key};

use crate::container::short_name;
use crate::lines::Lines;
use crate::recording::RecordingReader;
use crate::table::Table;
use crate::time_columns::TimeColumns;
use crate::values;
use streams::{Role, inside};
pub use streams::{Stream, streams};

/// The tables of one recording, by what they are for.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    /// The main stream.
    pub accelerometer: PathBuf,
    /// The gyroscope, and tables of wheels and the like.
    pub companions: Vec<PathBuf>,
    /// Tables of GPS fixes or poses. Their speeds are too slow and patchy to be read unasked.
    pub locations: Vec<PathBuf>,
    /// What must be added to an accelerometer that lacks it.
    pub(crate) gravity: Option<PathBuf>,
    /// Whether the accelerometer has an iPhone's signs.
    pub(crate) is_inverted: bool,
    annotations: Option<PathBuf>,
}

impl Export {
    /// `None` unless `path` is a folder, zip or workbook with just one accelerometer of its best kind.
    pub fn at(path: &Path, reading: &Reading) -> Option<Self> {
        let streams = inside(path, reading).ok()??;
        if streams.len() == 1 && !path.is_dir() {
            return None;
        }
        let mut roles: Vec<_> = streams.into_iter().filter_map(|own| Some((own.role(reading)?, own.path))).collect();
        roles.sort();
        let all = |role| roles.iter().filter(move |own| own.0 == role).map(|own| own.1.clone());
        let (mut best, mut accelerometer) = roles.first().filter(|own| own.0 <= Role::WithoutGravity)?.clone();
        let has = |path: &Path, is_it: &dyn Fn(&groundsense_data::Channel) -> bool| {
            RecordingReader::open(path, reading).is_ok_and(|reader| reader.channels().any(is_it))
        };
        let is_elsewhere = |own: &(Role, PathBuf)| own.0 <= Role::Gravity && own.1.parent() != accelerometer.parent();
        if all(best).count() > 1 || roles.iter().any(is_elsewhere) {
            return None;
        }
        // Sensor Logger's Accelerometer.csv, known by its bare axes, is without gravity.
        let is_bare = |path: &Path| has(path, &|channel| channel.header == "z");
        let metadata = all(Role::Metadata).find(|path| key(&short_name(path)) == "metadata");
        let gravity =
            all(Role::Gravity).find(|own| best == Role::Accelerometer && is_bare(own) && is_bare(&accelerometer));
        if let (Role::Accelerometer, None, Some(raw)) = (best, &gravity, all(Role::RawAccelerometer).next()) {
            (best, accelerometer) = (Role::RawAccelerometer, raw);
        }
        let lacks_gyroscope =
            best != Role::Accelerometer || !has(&accelerometer, &|own| own.sensor == Sensor::Gyroscope);
        let gyroscope = all(Role::Gyroscope).chain(all(Role::RawGyroscope)).next().filter(|_| lacks_gyroscope);
        let is_apps = all(Role::Metadata).next().is_some() || path.join("meta").is_dir();
        Some(Self {
            companions: gyroscope.into_iter().chain(all(Role::Unknown).filter(|_| !is_apps)).collect(),
            locations: all(Role::Location).collect(),
            is_inverted: metadata.is_some_and(|path| has_ios_signs(&path) == Ok(true)),
            annotations: all(Role::Annotations).next(),
            accelerometer,
            gravity,
        })
    }

    /// Sensor Logger's annotations, each with the time on the recording's clock at which it was made.
    pub fn annotations(&self) -> Result<Vec<Span>> {
        let is_header = |cells: &[String]| ["time", "text"].iter().all(|name| cells.iter().any(|cell| cell == name));
        let table =
            self.annotations.as_deref().map(Lines::open).transpose()?.map(|lines| Table::open(lines, "", is_header));
        // Without annotations, the file is empty.
        let (Some(Ok(mut table)), mut spans) = (table, Vec::new()) else { return Ok(Vec::new()) };
        let text = table.header.iter().position(|cell| cell == "text").expect("the header has a text");
        let mut time = TimeColumns::find(&table.header, &[]).expect("the header has a time");
        while let Some(line) = table.next_row()? {
            let cell = |place| table.cells.iter().nth(place).unwrap_or_default();
            let start = time.of_cells(&table.header, cell).map_err(|cause| table.lines.error(cause))?;
            let label = values::text("text", cell(text)).map_err(|cause| table.lines.error(cause))?;
            let (label, origin) = (Some(label.to_owned()), Some((table.lines.name.clone(), line)));
            spans.push(Span { start: Some(Moment::Seconds(start)), label, origin, ..Span::default() });
        }
        Ok(spans)
    }
}

/// On iOS, Sensor Logger negates all three axes unless it is told to standardise them.
fn has_ios_signs(metadata: &Path) -> Result<bool> {
    let mut table = Table::open(Lines::open(metadata)?, "", |cells| cells.iter().any(|cell| cell == "platform"))?;
    table.next_row()?;
    let says = |name: &str, value: &[u8]| {
        table.header.iter().zip(table.cells.iter()).any(|(own, cell)| own == name && cell.eq_ignore_ascii_case(value))
    };
    Ok(says("platform", b"ios") && !says("standardisation", b"true"))
}
