//! Label files: a start, an end and a text on each line, as Audacity saves them or as any table with that header.

use std::path::{Path, PathBuf};

use groundsense_data::{Moment, Result, Span, key};

use crate::lines::Lines;
use crate::table::{self, Cells, Table, cut, formulas, is_comment, quote, units};
use crate::time::dates::Order;
use crate::{channel_named, container, values};

const ENDINGS: [&str; 6] = ["txt", "txt.gz", "labels.csv", "labels.csv.gz", "labels.xlsx", "labels.parquet"];
const HEADERS: [&str; 3] =
    ["start starttime begin from onset", "end endtime stop to offset", "label class text terrain surface"];

/// The label file of the recording at `path`, if it has one.
pub fn beside(path: &Path) -> Option<PathBuf> {
    // A folder's name has no extension to lose.
    let stem = if path.is_dir() { path.with_added_extension("folder") } else { container::unpacked(path) };
    ENDINGS.iter().map(|ending| stem.with_extension(ending)).find(|labels| labels != path && labels.is_file())
}

fn places(header: &[String]) -> Option<[usize; 3]> {
    // A label's text may hold these words too.
    header.first().filter(|first| !first.starts_with(|c: char| c.is_ascii_digit()))?;
    let place =
        |names: &str| header.iter().position(|own| names.split(' ').any(|name| name == key(&channel_named(own).name)));
    let [start, end, label] = HEADERS.map(place);
    Some([start?, end?, label?])
}

fn span(lines: &Lines, [start, end]: [f64; 2], label: &[u8]) -> Result<Span> {
    let label = values::text("the label", label).map_err(|cause| lines.error(cause))?.to_owned();
    let ([start, end], origin) =
        ([start, end].map(Moment::Seconds).map(Some), Some((lines.name.clone(), lines.number)));
    Ok(Span { start, end, label: Some(label), origin, ..Span::default() })
}

/// A number of the `unit`, or `[h:]m:s`, but no date.
fn elapsed(unit: f64, cell: &[u8]) -> Option<f64> {
    let moment = values::moment_in(unit, cell, &mut Order::Unknown)?;
    (matches!(moment, Moment::TimeOfDay(_)) || values::number(cell).is_some()).then_some(moment.seconds())
}

/// The labelled stretches, in seconds from the recording's start.
pub fn read(path: &Path) -> Result<Vec<Span>> {
    read_part(&container::fitting(path, read_part)?)
}

fn read_part(path: &Path) -> Result<Vec<Span>> {
    let (mut lines, is_header) = (Lines::open(path)?, |cells: &[String]| places(cells).is_some());
    if table::find_header(&mut lines, is_header)?.is_none() {
        return without_header(lines);
    }
    lines.rewind(lines.number - 1);
    let mut table = Table::open(lines, "", is_header)?;
    let ([start, end, label], mut spans) = (places(&table.header).expect("the header was found by them"), Vec::new());
    let times = [start, end].map(|place| (place, units::seconds_in(&table.header[place])));
    while table.next_row()?.is_some() {
        let cell = |place| table.cells.iter().nth(place).unwrap_or_default();
        let [start, end] = times.map(|(place, unit)| {
            let complaint = || format!("{} is {}, not seconds or h:m:s", table.header[place], quote(cell(place)));
            elapsed(unit, cell(place)).ok_or_else(|| table.lines.error(complaint()))
        });
        spans.push(span(&table.lines, [start?, end?], cell(label))?);
    }
    Ok(spans)
}

/// Reads from the start of `lines`.
pub(super) fn without_header(mut lines: Lines) -> Result<Vec<Span>> {
    let mut spans = Vec::new();
    lines.rewind(0);
    while lines.advance_in_list()? {
        let line = lines.line().trim_ascii();
        // A line that begins with a backslash gives the frequencies of the label before it.
        if line.iter().all(|byte| b",;".contains(byte))
            || is_comment(line)
            || matches!(line, [b'\\', ..] | [b'"', b'\\', ..])
        {
            continue;
        }
        let split = |&separator: &u8| {
            let mut cells = Cells::new(separator);
            // Audacity quotes nothing, so a quote inside its text is part of it.
            let row: Vec<&[u8]> = match separator {
                b'\t'
                    if !line.starts_with(b"\"")
                        && !line.windows(2).any(|pair| pair == b"\t\"" && line.ends_with(b"\"")) =>
                {
                    line.splitn(3, |&byte| byte == b'\t').map(<[u8]>::trim_ascii).collect()
                }
                _ => cells.split(line).then(|| cells.iter().take(cells.filled()).collect())?,
            };
            let is_whole = row.len() <= 3 || separator == b' ';
            let times = [elapsed(1.0, row.first().filter(|_| is_whole)?)?, elapsed(1.0, row.get(1)?)?];
            Some((separator, times, row[2..].join(&b' ')))
        };
        let Some((separator, times, label)) = b"\t;|, ".iter().find_map(split) else {
            return Err(lines.error(format!("{} is not a start, an end and a label, parted by tabs", quote(line))));
        };
        cut::check(&lines, separator)?;
        spans.push(span(&lines, times, &label)?);
    }
    Ok(spans)
}

/// The line of one label. Whatever would break the line becomes a space.
pub fn line(start: f64, end: f64, label: &str) -> String {
    let label = label.replace(char::is_control, " ");
    let label = [formulas::prefix(label.trim()), label.trim()].concat();
    // A spreadsheet would take its quotes off, and so would `read`.
    let cell = if label.starts_with('"') { format!("\"{}\"", label.replace('"', "\"\"")) } else { label };
    format!("{start:.3}\t{end:.3}\t{cell}\n")
}
