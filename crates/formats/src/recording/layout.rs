//! What each column of a recording's table is for, and how a row of cells becomes a sample.

use groundsense_data::{Channel, Reading, Sensor, key};

use super::Exact;
use super::header::WANTED;
use crate::columns::{channel_named, label_column, renamed, sensor_named, time_column};
use crate::table::quote;
use crate::time_columns::{Clock, is_sparse};
use crate::values;

/// In a sparse table, another topic's value stands for this many seconds.
const LONGEST_HOLD: f64 = 1.0;

/// What is done with a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Skip,
    Time,
    /// The nanoseconds beside whole seconds.
    Fraction,
    Date,
    Label,
    Value {
        place: usize,
        to_si: f32,
    },
}

pub struct Layout {
    pub header: Vec<String>,
    pub channels: Vec<Channel>,
    pub uses: Vec<Use>,
    pub clock: Clock,
    pub label: Vec<u8>,
    pub exact: Exact,
    /// Whether a cell without a number gives NaN, and not a damaged row.
    pub allows_missing: bool,
    /// The column of each channel.
    columns: Vec<usize>,
    label_column: Option<usize>,
    /// For each column of a sparse table, its last value and that value's time.
    pub held: Option<Vec<(f32, f64)>>,
    /// The column that was selected first, whose rows are a sparse table's samples.
    leader: Option<usize>,
}

/// The sensor of bare `x`, `y` and `z` columns, which Sensor Logger leaves to the file's name.
fn sensor_of(file: &str, names: &[String]) -> Option<Sensor> {
    let is_sensor_loggers = names.iter().any(|name| name == "seconds_elapsed");
    let words = file.split(|c: char| !c.is_alphabetic()).filter(|_| is_sensor_loggers);
    let word = |word: &str| sensor_named(key(word).trim_start_matches("watch").trim_end_matches("uncalibrated"));
    std::iter::once(file).chain(words).filter(|own| own.len() > 2).find_map(word)
}

impl Layout {
    /// `file` is the table's short name.
    pub fn new(file: &str, header: Vec<String>, first_row: &[String], reading: &Reading) -> Result<Self, String> {
        let (names, mut uses) = (renamed(&header, reading), vec![Use::Skip; header.len()]);
        let no_time = || format!("found no header with {WANTED}; the columns are {}", header.join(", "));
        let clock = Clock::find(&names, first_row, reading).ok_or_else(no_time)?;
        if let Clock::Columns(time) = &clock {
            uses[time.main] = Use::Time;
            time.fraction.inspect(|&(column, _)| uses[column] = Use::Fraction);
            time.date.inspect(|&column| uses[column] = Use::Date);
        }
        let is_channel = |&column: &usize| {
            let name = &names[column];
            uses[column] == Use::Skip
                && !key(name).is_empty()
                && time_column(name).is_none()
                && label_column(name).is_none()
        };
        let sensor = sensor_of(file, &names);
        let channel = |&column: &usize| {
            let name = match (sensor, &*key(&names[column])) {
                (Some(Sensor::Accelerometer), axis @ ("x" | "y" | "z")) => format!("a{axis}"),
                (Some(Sensor::Gyroscope), axis @ ("x" | "y" | "z")) => format!("w{axis}"),
                _ => names[column].clone(),
            };
            Channel { header: header[column].clone(), ..channel_named(&name) }
        };
        let columns: Vec<usize> = (0..names.len()).filter(is_channel).collect();
        let channels = columns.iter().map(channel).collect();
        let label = names.iter().enumerate().filter_map(|(column, name)| Some((label_column(name)?, column))).min();
        Ok(Self {
            held: is_sparse(&header).then(|| vec![(f32::NAN, f64::NAN); header.len()]),
            header,
            channels,
            uses,
            clock,
            label: Vec::new(),
            exact: Exact::default(),
            allows_missing: false,
            columns,
            label_column: label.map(|(_, column)| column),
            leader: None,
        })
    }

    pub fn select(&mut self, channel: usize, place: usize) {
        self.leader.get_or_insert(self.columns[channel]);
        self.uses[self.columns[channel]] = Use::Value { place, to_si: self.channels[channel].to_si as f32 };
    }

    pub fn select_label(&mut self) -> bool {
        self.label_column.inspect(|&column| self.uses[column] = Use::Label).is_some()
    }

    /// Reads any row, and gives its time. `None` if it is another topic's.
    #[cold]
    pub fn read(&mut self, cells: &[&[u8]], frame: &mut [f32]) -> Result<Option<f64>, String> {
        let header = &self.header;
        let filled = |column: usize| match cells.get(column) {
            None => Err(format!("the row ends before its {}", header[column])),
            Some([]) => Err(format!("{} is empty", header[column])),
            Some(&cell) => Ok(cell),
        };
        let time = match &mut self.clock {
            Clock::Columns(time) => {
                time.places()
                    .filter(|&column| Some(column) != time.date)
                    .try_for_each(|column| filled(column).map(drop))?;
                time.of_cells(header, |column| cells.get(column).copied().unwrap_or_default())?
            }
            rate => rate.tick(0.0, 0.0),
        };
        let is_sample = self.held.is_none() || self.leader.is_none_or(|leader| filled(leader).is_ok());
        let mut is_whole = true;
        for (column, &what) in self.uses.iter().enumerate() {
            if what == Use::Label && (self.held.is_none() || filled(column).is_ok()) {
                filled(column).unwrap_or_default().clone_into(&mut self.label);
            }
            let Use::Value { place, to_si } = what else { continue };
            let value = filled(column).and_then(|cell| {
                values::number(cell)
                    .and_then(|number| self.exact.value(place, number, to_si))
                    .ok_or_else(|| format!("{} is {}, not a finite number", header[column], quote(cell)))
            });
            frame[place] = match (value, self.held.as_mut().map(|held| &mut held[column])) {
                (Ok(value), held) => {
                    held.into_iter().for_each(|held| *held = (value, time));
                    value
                }
                (Err(_), _) if self.allows_missing => f32::NAN,
                (Err(cause), Some((value, since))) if filled(column).is_err() => {
                    *since = if since.is_nan() { time } else { *since };
                    if is_sample && (time - *since).abs() > LONGEST_HOLD {
                        return Err(format!("{cause}, and has been for over a second"));
                    }
                    is_whole &= !value.is_nan();
                    *value
                }
                (Err(cause), _) => return Err(cause),
            };
        }
        Ok((is_sample && is_whole).then_some(time))
    }
}
