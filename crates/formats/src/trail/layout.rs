//! Which columns of a table hold a pose, and in what units.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use groundsense_data::{Pose, Reading, Result, key};

use crate::columns::renamed;
use crate::lines::Lines;
use crate::table::Table;
use crate::values;

const TUM: [&str; 8] = ["timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"];
/// What ROS's exporters put before a field's own name.
const PREFIXES: [&str; 4] = ["field", "pose", "transform", "header"];
const POSITIONS: [&str; 8] = ["", "p", "t", "pos", "position", "translation", "prsr", "odom"];
const QUATERNIONS: [&str; 7] = ["q", "quat", "quaternion", "orientation", "ori", "rotation", "qrs"];
const COMPASS: [[&str; 2]; 3] = [["east", "easting"], ["north", "northing"], ["up", "height"]];
const UNITS: [(&[&str], f64); 6] = [
    (&["m", "metres", "meters"], 1.0),
    (&["cm"], 0.01),
    (&["mm"], 0.001),
    (&["ft", "feet"], 0.3048),
    (&["rad", "radians"], 1.0),
    (&["deg", "degree", "degrees"], PI / 180.0),
];
/// Rounding to two decimals stays well inside this.
const UNIT_TOLERANCE: f64 = 0.05;

/// A column, and the factor to SI where its header gives a unit.
#[derive(Clone, Copy)]
pub struct Column {
    pub place: usize,
    pub to_si: Option<f64>,
}

impl Column {
    pub fn value(self, numbers: &[f64]) -> f64 {
        numbers[self.place] * self.to_si.unwrap_or(1.0)
    }
}

/// A header's key without prefixes and unit, and that unit's factor.
fn parted(header: &str) -> (String, Option<f64>) {
    let header = header.replace('°', " deg");
    let factor = |unit: &str| UNITS.iter().find(|(names, _)| names.contains(&&*key(unit))).map(|unit| unit.1);
    let bracketed = header.split_once(['(', '[']).map(|(name, unit)| (name, factor(unit)));
    let suffixed = || header.rsplit_once(['_', ' ', '/']).and_then(|(name, unit)| Some((name, Some(factor(unit)?))));
    let (name, to_si) = bracketed.or_else(suffixed).unwrap_or((&header, None));
    // PlotJuggler puts the topic before the field.
    let field = ["/pose/", "/transform/"].iter().find_map(|step| name.rfind(step)).map_or(name, |at| &name[at..]);
    let whole = key(field);
    let mut name = whole.as_str();
    while let Some(rest) = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        name = rest;
    }
    (name.to_owned(), to_si)
}

/// The columns of a header, by what they mean.
pub struct Names(Vec<(String, Option<f64>)>);

impl Names {
    pub fn of(header: &[String]) -> Self {
        Self(header.iter().map(|header| parted(header)).collect())
    }

    /// The column of the first of `names` that there is.
    pub fn find(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Column> {
        let place = names.into_iter().find_map(|name| self.0.iter().position(|own| own.0 == name.as_ref()))?;
        Some(Column { place, to_si: self.0[place].1 })
    }

    /// Another column that has the name of the one at `place`.
    pub fn twin(&self, place: usize) -> Option<usize> {
        (0..self.0.len()).find(|&other| other != place && self.0[other].0 == self.0[place].0)
    }

    pub fn position(&self, axis: usize) -> Option<Column> {
        let letter = ['x', 'y', 'z'][axis];
        let spellings = POSITIONS.iter().flat_map(|stem| [format!("{stem}{letter}"), format!("{letter}{stem}")]);
        self.find(spellings).or_else(|| self.find(COMPASS[axis]))
    }

    pub fn quaternion(&self) -> Option<Attitude> {
        QUATERNIONS.iter().find_map(|stem| {
            let [w, x, y, z] = ['w', 'x', 'y', 'z'].map(|letter| self.find([format!("{stem}{letter}")]));
            Some(Attitude::Quaternion([w?, x?, y?, z?]))
        })
    }

    pub fn angles(&self) -> Option<Attitude> {
        Some(Attitude::Angles([self.find(["roll"])?, self.find(["pitch"])?, self.find(["yaw"])?]))
    }
}

pub enum Attitude {
    Quaternion([Column; 4]),
    /// Roll, pitch and yaw.
    Angles([Column; 3]),
}

impl Attitude {
    pub fn columns(&self) -> &[Column] {
        match self {
            Self::Quaternion(columns) => columns,
            Self::Angles(columns) => columns,
        }
    }

    /// A row's unit quaternion.
    pub fn of(&self, numbers: &[f64], last_yaw: &mut f64) -> std::result::Result<[f64; 4], String> {
        match self {
            Self::Quaternion(columns) => {
                let parts = columns.map(|column| numbers[column.place]);
                match parts.iter().map(|part| part * part).sum::<f64>().sqrt() {
                    length if (length - 1.0).abs() <= UNIT_TOLERANCE => Ok(parts.map(|part| part / length)),
                    length => Err(format!("the quaternion's length is {length:.3}, and must be 1")),
                }
            }
            &Self::Angles([roll, pitch, yaw]) => Ok(Pose::attitude_of([
                radians("roll", roll, numbers, &mut 0.0)?,
                radians("pitch", pitch, numbers, &mut 0.0)?,
                radians("yaw", yaw, numbers, last_yaw)?,
            ])),
        }
    }
}

/// An angle may wind up past a full turn, but in radians it cannot leap by more than one from the `last`.
pub fn radians(name: &str, column: Column, numbers: &[f64], last: &mut f64) -> std::result::Result<f64, String> {
    let angle = column.value(numbers);
    if column.to_si.is_none() && angle.abs() > TAU + 0.01 && (angle - *last).abs() > TAU + 0.01 {
        return Err(format!(
            "{name} is {angle}, which looks like degrees; name the column \"{name} (deg)\", or \"{name} (rad)\""
        ));
    }
    *last = angle;
    Ok(angle)
}

/// Finds a header with an x and a y, or the first row of a TUM file.
pub fn open(lines: Lines, reading: &Reading) -> Result<Table> {
    // Eight numbers below somebody's own header are not known to be in TUM's order.
    let saw_words = Cell::new(false);
    let is_tum = |cells: &[String]| {
        cells.len() == TUM.len() && cells.iter().all(|cell| values::number(cell.as_bytes()).is_some())
    };
    let named = |cells: &[String]| {
        let is_bare = !reading.columns.is_empty() && cells.iter().all(|cell| values::number(cell.as_bytes()).is_some());
        let numbered: Vec<String> = (1..=cells.len()).map(|number| format!("column {number}")).collect();
        let header = renamed(if is_bare { &numbered } else { cells }, reading);
        let names = Names::of(&header);
        (names.position(0).is_some() && names.position(1).is_some()).then_some((header, is_bare))
    };
    let is_header = |cells: &[String]| {
        saw_words.set(saw_words.get() || cells.first().is_some_and(|cell| cell.starts_with(char::is_alphabetic)));
        named(cells).is_some() || (!saw_words.get() && is_tum(cells))
    };
    let mut table =
        Table::open(lines, "x and y, nor TUM's eight numbers; --column NAME=HEADER names columns", is_header)?;
    let (header, is_a_row) = match named(&table.header) {
        Some(named) => named,
        None if b" \t".contains(&table.cells.separator) => (TUM.map(String::from).into(), true),
        None => return Err(table.lines.error("the table needs a header, such as t,x,y,z,qw,qx,qy,qz")),
    };
    if is_a_row {
        table.lines.rewind(table.lines.number - 1);
    }
    table.header = header;
    Ok(table)
}
