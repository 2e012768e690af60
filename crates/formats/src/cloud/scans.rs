//! When scans were taken: from a manifest with `file` and `time`, or from their names.

use std::path::{Path, PathBuf};

use groundsense_data::{Error, Result, key};

use crate::columns::time_column;
use crate::lines::Lines;
use crate::table::Table;
use crate::time_columns::TimeColumns;
use crate::{container, manifest, values};

/// A cloud's file, and its time in seconds where a manifest gives one.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Scan {
    pub path: PathBuf,
    pub time: Option<f64>,
}

/// The rows of a manifest, in its order.
pub fn read(path: &Path) -> Result<Vec<Scan>> {
    let is_file = |cell: &String| key(cell) == "file";
    // A title may hold the word too, among others.
    let is_header = |cells: &[String]| {
        cells.iter().any(is_file) && (cells.len() == 1 || cells.iter().any(|cell| time_column(cell).is_some()))
            || cells.first().is_some_and(is_file)
    };
    let open =
        |path: &Path| Table::open(Lines::open(path)?, "a file column, and it is no PCD, PLY, LAS or LAZ", is_header);
    let part = container::fitting(path, open)?;
    let mut table = open(&part)?;
    let file = table.header.iter().position(is_file).expect("the header has a file column");
    let mut time = TimeColumns::find(&table.header, &table.first_row);
    let (folder, mut scans) = (container::folder_of(&part), Vec::new());
    while let Some(line) = table.next_row()? {
        let cell = |place| table.cells.iter().nth(place).unwrap_or_default();
        let at_line = |cause| Error::at(part.display(), line, cause);
        let name = values::text("file", cell(file)).map_err(at_line)?;
        if name.is_empty() {
            return Err(at_line("file is empty".into()));
        }
        let time = time.as_mut().map(|time| time.of_cells(&table.header, cell).map_err(at_line));
        scans.push(Scan { path: manifest::locate(folder, name), time: time.transpose()? });
    }
    if scans.is_empty() { Err(Error::in_file(path.display(), "the manifest has no rows")) } else { Ok(scans) }
}

/// The time in a name such as `scan_12.5.pcd`, `1700000000123456789.pcd` or `1700000000_123456789.pcd`.
/// A small whole number is a counter, not a time.
pub fn time_in_name(path: &Path) -> Option<f64> {
    let stem = path.file_stem()?.to_str()?;
    let parts = stem.split(|c: char| !c.is_ascii_digit() && c != '.').map(|part| part.trim_matches('.'));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let last: f64 = parts.last()?.parse().ok()?;
    let is_epoch = |seconds: &f64| (1e9..4e9).contains(seconds);
    match parts[..] {
        [.., own] if own.contains('.') => Some(last),
        [.., seconds, own] if own.len() <= 9 => Some(seconds.parse().ok().filter(is_epoch)? + last * 1e-9),
        _ => Some(last * values::seconds_per_tick(last)).filter(is_epoch),
    }
}
