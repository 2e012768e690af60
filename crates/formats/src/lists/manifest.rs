//! A manifest: a table with a `file` column, and perhaps `label`, `start`, `end`, `group`, `fold`, `with` and `map`.

use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Result, Sensor, Span, key};

use crate::lines::Lines;
use crate::table::{Table, units};
use crate::time::dates::Order;
use crate::{channel_named, container, recording, values};

const COLUMNS: [&str; 8] = ["file", "label", "start", "end", "group", "fold", "with", "map"];
const WITH_SEPARATORS: [char; 2] = [';', '|'];

fn column_key(header: &str) -> String {
    key(&channel_named(header).name)
}

fn is_header(cells: &[String]) -> bool {
    let names_motion = cells.iter().any(|cell| channel_named(cell).sensor < Sensor::Unknown);
    cells.iter().any(|cell| key(cell) == "file") && !names_motion
}

/// A title may hold the word "file" too, so a header split at spaces must hold nothing unknown.
fn is_convincing(table: &Table) -> bool {
    table.cells.separator != b' ' || table.header.iter().all(|header| COLUMNS.contains(&&*column_key(header)))
}

/// The table at `path`, if it is a manifest.
fn open(path: &Path) -> Result<Table> {
    let mut lines = Lines::open(path)?;
    loop {
        match Table::open(lines, "a file column", |cells| is_header(cells) || recording::is_header(cells))? {
            table if !is_header(&table.header) && table.cells.separator != b' ' => {
                return Err(table.lines.error("this is a recording"));
            }
            table if is_header(&table.header) && is_convincing(&table) => return Ok(table),
            table => lines = table.lines,
        }
    }
}

/// The manifest's rows, each as an entry of one span. `None` if the file is a recording or has no header.
pub fn read(path: &Path) -> Result<Option<Vec<Entry>>> {
    let parts = container::parts(path).ok().flatten().unwrap_or_else(|| vec![path.into()]);
    if parts.iter().all(|part| open(part).is_err()) {
        return Ok(None);
    }
    let part = container::fitting(path, open)?;
    let mut table = open(&part)?;
    let mut order = table.header.iter().map(|header| Order::stated_in(header)).max().unwrap_or_default();
    let keys: Vec<String> = table.header.iter().map(|header| column_key(header)).collect();
    if let Some(twice) = COLUMNS.iter().find(|&column| keys.iter().filter(|key| key == column).count() > 1) {
        return Err(table.lines.error(format!("there are two {twice} columns")));
    }
    let places = COLUMNS.map(|name| keys.iter().position(|key| key == name));
    let units = places.map(|place| place.map_or(1.0, |place| units::seconds_in(&table.header[place])));
    let (folder, mut entries) = (container::folder_of(&part), Vec::new());
    while let Some(line) = table.next_row()? {
        let cells = places.map(|place| place.and_then(|place| table.cells.iter().nth(place)).unwrap_or_default());
        let entry = entry(cells, units, folder, (table.lines.name.clone(), line), &mut order);
        entries.push(entry.map_err(|cause| Error::at(&table.lines.name, line, cause))?);
    }
    if entries.is_empty() { Err(Error::in_file(path.display(), "the manifest has no rows")) } else { Ok(Some(entries)) }
}

/// A manifest written on Windows must work elsewhere, where a backslash may also be part of a name.
pub(crate) fn locate(folder: &Path, name: &str) -> PathBuf {
    let as_written = folder.join(name.trim());
    if !name.contains('\\') || as_written.exists() { as_written } else { folder.join(name.trim().replace('\\', "/")) }
}

fn entry(
    cells: [&[u8]; 8],
    units: [f64; 8],
    folder: &Path,
    origin: (String, u64),
    order: &mut Order,
) -> std::result::Result<Entry, String> {
    let text = |at: usize| values::text(COLUMNS[at], cells[at]).map(|text| (!text.is_empty()).then(|| text.to_owned()));
    let mut time = |at: usize| match cells[at] {
        [] => Ok(None),
        cell => {
            values::moment_in(units[at], cell, order).map(Some).ok_or_else(|| values::not_a_time(COLUMNS[at], cell))
        }
    };
    let locate = |name: &str| locate(folder, name);
    let name = text(0)?.ok_or("file is empty")?;
    let span =
        Span { label: text(1)?, start: time(2)?, end: time(3)?, group: text(4)?, fold: text(5)?, origin: Some(origin) };
    let with = match text(6)?.unwrap_or_default() {
        one if one.contains(WITH_SEPARATORS) && locate(&one).exists() => vec![locate(&one)],
        several => several.split(WITH_SEPARATORS).filter(|name| !name.trim().is_empty()).map(locate).collect(),
    };
    Ok(Entry {
        path: locate(&name),
        name,
        with,
        with_is_guessed: false,
        map: text(7)?.as_deref().map(locate),
        spans: vec![span],
    })
}
