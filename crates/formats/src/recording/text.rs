//! A recording as a table: a time column, channels, and perhaps a label column. It is read a row at a time.

use groundsense_data::{Channel, Error, Moment, Reading, Result, key};

use super::{Row, Samples};
use crate::columns::{channel_named, label_column, time_column};
use crate::lines::Lines;
use crate::table::{Table, quote};
use crate::values;

/// What is done with a column.
#[derive(Clone, Copy)]
enum Use {
    Skip,
    Time,
    Label,
    Value { place: usize, to_si: f32 },
}

/// Reads the rows of one recording.
pub struct TextSamples {
    table: Table,
    channels: Vec<Channel>,
    columns: Vec<usize>,
    label_column: Option<usize>,
    uses: Vec<Use>,
    seconds_per_tick: Option<f64>,
    label: Vec<u8>,
    drained: bool,
}

/// Whether a row of cells is a recording's header.
pub(crate) fn is_header(cells: &[String]) -> bool {
    // A title such as "Time: 10:00" or "time, 3 May" names no other column.
    let is_name = |cell: &&String| cell.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_alphabetic);
    cells.iter().any(|cell| time_column(cell).is_some()) && cells.iter().filter(is_name).count() > 1
}

impl TextSamples {
    pub fn open(lines: Lines, _reading: &Reading) -> Result<Self> {
        let table = Table::open(lines, "a time column (time, t or timestamp) and a channel", is_header)?;
        let columns = || table.header.iter().enumerate();
        let times = columns().filter_map(|(column, header)| Some((column, time_column(header)?)));
        let (time, (_, seconds_per_tick)) =
            times.min_by_key(|(_, (rank, _))| *rank).expect("the header has a time column");
        let label = columns().filter_map(|(column, header)| Some((label_column(header)?, column))).min();
        let is_channel = |(_, header): &(usize, &String)| {
            !key(header).is_empty() && time_column(header).is_none() && label_column(header).is_none()
        };
        let (columns, channels) =
            columns().filter(is_channel).map(|(column, header)| (column, channel_named(header))).unzip();
        let mut uses = vec![Use::Skip; table.header.len()];
        uses[time] = Use::Time;
        let label_column = label.map(|(_, column)| column);
        Ok(Self { table, channels, columns, label_column, uses, seconds_per_tick, label: Vec::new(), drained: false })
    }

    #[inline]
    fn seconds(&mut self, ticks: f64) -> f64 {
        ticks * *self.seconds_per_tick.get_or_insert_with(|| values::seconds_per_tick(ticks))
    }

    /// Reads a row of bare numbers in one pass, without splitting it first.
    #[inline]
    fn plain_row(&mut self, frame: &mut [f32]) -> Option<f64> {
        let (mut rest, separator, mut ticks) = (self.table.lines.line(), self.table.cells.separator, 0.0_f64);
        for (column, &what) in self.uses.iter().enumerate() {
            if column > 0 {
                rest = rest.strip_prefix(&[separator])?;
            }
            let len;
            match what {
                Use::Time => (ticks, len) = fast_float2::parse_partial(rest).ok()?,
                Use::Value { place, to_si } => {
                    let value: f64;
                    (value, len) = fast_float2::parse_partial(rest).ok()?;
                    frame[place] = Some(value as f32 * to_si).filter(|value| value.is_finite())?;
                }
                Use::Skip | Use::Label => {
                    len = memchr::memchr2(separator, b'"', rest).unwrap_or(rest.len());
                    if let Use::Label = what {
                        rest[..len].clone_into(&mut self.label);
                    }
                }
            }
            rest = &rest[len..];
        }
        (rest.is_empty() && ticks.is_finite()).then_some(ticks)
    }

    /// Reads any row. `None` if it is empty or a comment.
    #[cold]
    fn any_row(&mut self, frame: &mut [f32]) -> Result<Option<f64>> {
        let Table { lines, cells, .. } = &mut self.table;
        let is_whole = cells.split(lines.line());
        if lines.line().trim_ascii_start().starts_with(b"#") || (is_whole && cells.filled() == 0) {
            return Ok(None);
        }
        if !is_whole {
            return Err(self.table.lines.error("a quote is not closed"));
        }
        self.table.check_width()?;
        let (mut cells, mut time) = (self.table.cells.iter(), (0.0, false));
        for (&what, name) in self.uses.iter().zip(&self.table.header) {
            let cell = cells.next();
            let filled = || match cell {
                None => Err(self.table.lines.error(format!("the row ends before its {name}"))),
                Some([]) => Err(self.table.lines.error(format!("{name} is empty"))),
                Some(cell) => Ok(cell),
            };
            match what {
                Use::Skip => {}
                Use::Label => cell.unwrap_or_default().clone_into(&mut self.label),
                Use::Time => {
                    let cell = filled()?;
                    let moment =
                        values::moment(cell).ok_or_else(|| self.table.lines.error(values::not_a_time(name, cell)))?;
                    let (Moment::Seconds(value) | Moment::TimeOfDay(value)) = moment;
                    time = (value, values::number(cell).is_some());
                }
                Use::Value { place, to_si } => {
                    let cell = filled()?;
                    let value =
                        values::number(cell).map(|value| value as f32 * to_si).filter(|value| value.is_finite());
                    let complaint =
                        || self.table.lines.error(format!("{name} is {}, not a finite number", quote(cell)));
                    frame[place] = value.ok_or_else(complaint)?;
                }
            }
        }
        drop(cells);
        Ok(Some(if let (ticks, true) = time { self.seconds(ticks) } else { time.0 }))
    }
}

impl Samples for TextSamples {
    fn name(&self) -> &str {
        &self.table.lines.name
    }

    fn error(&self, cause: String) -> Error {
        self.table.lines.error(cause)
    }

    fn channels(&self) -> &[Channel] {
        &self.channels
    }

    fn select(&mut self, channel: usize, place: usize) {
        self.uses[self.columns[channel]] = Use::Value { place, to_si: self.channels[channel].to_si as f32 };
    }

    fn select_label(&mut self) -> bool {
        self.label_column.inspect(|&column| self.uses[column] = Use::Label).is_some()
    }

    fn label(&self) -> &[u8] {
        &self.label
    }

    fn next_row(&mut self, frame: &mut [f32]) -> Result<Row> {
        loop {
            if self.table.lines.advance_without_waiting() {
                let time = match self.plain_row(frame) {
                    Some(ticks) => Ok(Some(self.seconds(ticks))),
                    None => self.any_row(frame),
                };
                match time {
                    Ok(Some(time)) => return Ok(Row::Sample(time)),
                    Ok(None) => {}
                    Err(error) => return Ok(Row::Damaged(error)),
                }
            } else if !std::mem::replace(&mut self.drained, true) {
                return Ok(Row::Drained);
            } else if self.table.lines.refill()? {
                self.drained = false;
            } else {
                return Ok(Row::End);
            }
        }
    }
}
