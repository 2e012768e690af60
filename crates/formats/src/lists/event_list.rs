//! Lists of vehicles from outside: the triggers of a laser, loop or radar, and what a person counted.
//!
//! Either is a table, an Audacity label file, or bare times, one on each line.

use std::path::Path;

use groundsense_data::{Error, Moment, Result, Span, key};

use crate::lines::{Lines, MOST_TITLE_LINES};
use crate::table::{self, Table, cut, is_comment, quote, units};
use crate::time::dates::Order;
use crate::when::When;
use crate::{audacity, channel_named, columns, container, values};

/// Each row has room for every column, however short it is.
const MOST_CELLS: usize = 100_000_000;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Time,
    Date,
    Start,
    End,
    File,
    Label,
    Count,
}

fn role(header: &str) -> Option<Role> {
    Some(match key(&channel_named(header).name).as_str() {
        "trigger" | "triggertime" | "clock" => Role::Time,
        "date" | "day" => Role::Date,
        "start" | "from" | "begin" | "starttime" => Role::Start,
        "end" | "to" | "until" | "endtime" => Role::End,
        "file" | "filename" | "recording" => Role::File,
        "label" | "class" | "type" | "vehicle" | "vehicletype" | "vehicleclass" | "category" => Role::Label,
        "count" | "sum" | "total" | "vehicles" | "counted" => Role::Count,
        _ => return columns::time_column(header).map(|_| Role::Time),
    })
}

/// One row. What its table lacks, or leaves empty, is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Listed {
    pub line: u64,
    pub file: Option<String>,
    pub time: Option<When>,
    pub start: Option<When>,
    pub end: Option<When>,
    pub label: Option<String>,
    pub count: Option<f64>,
    /// One for each of the list's `columns`.
    pub values: Vec<Option<f64>>,
}

/// The rows of a list, in its order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventList {
    /// The file's name in messages.
    pub name: String,
    /// The other columns that hold numbers, without the units in their headers.
    pub columns: Vec<String>,
    #[allow(missing_docs)]
    pub rows: Vec<Listed>,
}

/// Reads a list of events or totals.
pub fn read(path: &Path) -> Result<EventList> {
    read_part(&container::fitting(path, read_part)?)
}

fn read_part(path: &Path) -> Result<EventList> {
    let mut lines = Lines::open(path)?;
    while lines.look_ahead(MOST_TITLE_LINES)? && (lines.line().trim_ascii().is_empty() || is_comment(lines.line())) {}
    let first = String::from_utf8_lossy(lines.line()).into_owned();
    let (name, mut cells) = (lines.name.clone(), first.split('\t').map(|cell| values::number(cell.as_bytes())));
    if matches!((cells.next(), cells.next()), (Some(Some(_)), Some(Some(_)))) {
        return Ok(EventList { name, columns: Vec::new(), rows: labels(lines)? });
    }
    // A first line that reads as a time may be only the date above a table.
    let header_line = find_header(&mut lines)?;
    lines.rewind(header_line.map_or(0, |number| number - 1));
    let (columns, rows) = match header_line {
        None if first.parse::<When>().is_ok() => (Vec::new(), bare_times(lines)?),
        _ => table(Table::open(lines, "a time, a count, or a start and an end", is_header)?)?,
    };
    Ok(EventList { name, columns, rows })
}

fn is_header(cells: &[String]) -> bool {
    let has = |wanted| cells.iter().any(|cell| role(cell) == Some(wanted));
    has(Role::Time) || has(Role::Count) || (has(Role::Start) && has(Role::End))
}

/// The number of the header's line. A title may hold its words too, among others and between spaces.
fn find_header(lines: &mut Lines) -> Result<Option<u64>> {
    let mut found = None;
    lines.rewind(0);
    while let Some((cells, header)) = table::find_header(lines, is_header)? {
        found = Some(lines.number);
        if cells.separator != b' ' || header.iter().all(|cell| role(cell).is_some()) {
            break;
        }
    }
    Ok(found)
}

fn labels(lines: Lines) -> Result<Vec<Listed>> {
    let seconds = |moment: Option<Moment>| moment.map(|moment| When::Seconds(moment.seconds()));
    let row = |span: Span| Listed {
        line: span.origin.map_or(0, |origin| origin.1),
        start: seconds(span.start),
        end: seconds(span.end),
        label: span.label.filter(|label| !label.is_empty()),
        ..Listed::default()
    };
    let spans = audacity::without_header(lines)?;
    let is_no_label = |span: &&Span| {
        span.end.map(Moment::seconds) < span.start.map(Moment::seconds)
            || span.label.as_ref().is_some_and(|text| text.contains('\t'))
    };
    match spans.iter().find(is_no_label).and_then(|span| span.origin.as_ref()) {
        Some((file, line)) => Err(Error::at(file, *line, "this is no Audacity label, and a table needs a header")),
        None => Ok(spans.into_iter().map(row).collect()),
    }
}

fn bare_times(mut lines: Lines) -> Result<Vec<Listed>> {
    let mut rows = Vec::new();
    while lines.advance_in_list()? {
        let text = String::from_utf8_lossy(lines.line());
        if !text.trim().is_empty() && !is_comment(lines.line()) {
            cut::check(&lines, b'\t')?;
            let time = text.parse().map_err(|cause| lines.error(format!("{cause}; a table needs a header")))?;
            rows.push(Listed { line: lines.number, time: Some(time), ..Listed::default() });
        }
    }
    Ok(rows)
}

/// A column that has no role.
struct Other {
    place: usize,
    numbers: usize,
    /// The first cell that is no number, and how many there are.
    words: Option<(Error, usize)>,
}

fn table(mut table: Table) -> Result<(Vec<String>, Vec<Listed>)> {
    let (header, name) = (table.header.clone(), table.lines.name.clone());
    let roles: Vec<_> = header.iter().map(|header| role(header)).collect();
    let unnamed = (0..header.len()).filter(|&place| roles[place].is_none() && !header[place].is_empty());
    let (mut others, mut rows) =
        (unnamed.map(|place| Other { place, numbers: 0, words: None }).collect::<Vec<_>>(), Vec::new());
    let mut order = header.iter().map(|header| Order::stated_in(header)).max().unwrap_or_default();
    while let Some(line) = table.next_row()? {
        let (cells, at_line) = (table.cells.iter().collect::<Vec<_>>(), |cause| Error::at(&name, line, cause));
        if rows.len() * header.len() >= MOST_CELLS {
            return Err(at_line(format!("a list has at most {MOST_CELLS} cells")));
        }
        let cell = |place: usize| cells.get(place).copied().filter(|cell| !cell.is_empty());
        let mut row = listed(&header, &roles, &mut order, cell).map_err(at_line)?;
        for other in &mut others {
            let cell = cell(other.place).filter(|cell| !values::is_missing(cell));
            let without_unit = |cell: &[u8]| values::number(cell.split(|&byte| byte == b' ').next()?);
            row.values.push(cell.and_then(without_unit));
            match (cell, row.values.last()) {
                (Some(_), Some(Some(_))) => other.numbers += 1,
                (Some(cell), _) => {
                    let cause = || (at_line(format!("{} is {}, not a number", header[other.place], quote(cell))), 0);
                    other.words.get_or_insert_with(cause).1 += 1;
                }
                (None, _) => {}
            }
        }
        rows.push(Listed { line, ..row });
    }
    if let Some((slip, _)) = others.iter().find_map(|own| own.words.clone().filter(|words| words.1 <= own.numbers)) {
        return Err(slip);
    }
    let kept: Vec<usize> =
        (0..others.len()).filter(|&at| others[at].numbers > 0 && others[at].words.is_none()).collect();
    rows.iter_mut().for_each(|row| row.values = kept.iter().map(|&at| row.values[at]).collect());
    Ok((kept.iter().map(|&at| channel_named(&header[others[at].place]).name).collect(), rows))
}

fn listed<'a>(
    header: &[String],
    roles: &[Option<Role>],
    order: &mut Order,
    cell: impl Fn(usize) -> Option<&'a [u8]>,
) -> std::result::Result<Listed, String> {
    let text = |role| {
        let found = roles.iter().position(|&own| own == Some(role)).and_then(|place| Some((place, cell(place)?)));
        found.map(|(place, cell)| values::text(&header[place], cell).map(|text| (&header[place], text))).transpose()
    };
    let mut when = |role| {
        let Some((column, own)) = text(role)? else { return Ok(None) };
        let spelled = match (values::number(own.as_bytes()), own.parse(), text(Role::Date)?) {
            (Some(number), ..) => (number * units::seconds_in(column)).to_string(),
            (_, Ok(When::Colons { .. }), Some((_, date))) => {
                // A spreadsheet's date is its midnight.
                format!("{} {own}", date.split_once("T00:00:00").map_or(date, |parts| parts.0))
            }
            _ => own.to_owned(),
        };
        When::parse(&spelled, order).map(Some).map_err(|cause| format!("{column}: {cause}"))
    };
    let count = text(Role::Count)?.map(|(column, own)| {
        let count = values::number(own.as_bytes()).filter(|&count| count >= 0.0);
        count.ok_or_else(|| format!("{column} is {}, not a number of vehicles", quote(own.as_bytes())))
    });
    let owned = |role| text(role).map(|found| found.map(|(_, text)| text.to_owned()));
    Ok(Listed {
        file: owned(Role::File)?,
        time: when(Role::Time)?,
        start: when(Role::Start)?,
        end: when(Role::End)?,
        label: owned(Role::Label)?,
        count: count.transpose()?,
        ..Listed::default()
    })
}
