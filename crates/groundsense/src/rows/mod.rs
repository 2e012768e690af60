//! Results that are rows, as CSV, JSON or columns in memory.

mod columns;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use groundsense_data::Error;
use groundsense_formats::rows::RowWriter;

pub use columns::{Column, Columns};

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    #[allow(missing_docs)]
    Text(Cow<'a, str>),
    /// With the decimals that mean anything, which are one or more.
    Number(f64, usize),
    #[allow(missing_docs)]
    Count(u64),
    /// Not known.
    Empty,
}

impl<'a> Cell<'a> {
    pub(crate) fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn maybe<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Empty, cell)
    }
}

/// Takes a job's rows. A header goes out with the first row, so a job that fails writes nothing.
pub trait Rows {
    /// Names the columns, before any row.
    fn begin(&mut self, columns: Vec<String>);

    /// Takes a cell for each column.
    fn row(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()>;

    /// A live stream has nothing more for now, so whatever is buffered should go out.
    fn flush(&mut self) -> io::Result<()>;

    /// There are no more rows.
    fn finish(&mut self) -> io::Result<()>;
}

impl<R: Rows + ?Sized> Rows for &mut R {
    fn begin(&mut self, columns: Vec<String>) {
        (**self).begin(columns);
    }

    fn row(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()> {
        (**self).row(cells)
    }

    fn flush(&mut self) -> io::Result<()> {
        (**self).flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        (**self).finish()
    }
}

pub(crate) fn unwritable(error: io::Error) -> Error {
    Error::new(format!("cannot write the results: {error}"))
}

/// Writes rows as CSV.
pub struct CsvRows<W: Write> {
    out: RowWriter<W>,
    header: Option<Vec<String>>,
}

impl<W: Write> CsvRows<W> {
    #[allow(missing_docs)]
    pub fn new(out: W) -> Self {
        Self { out: RowWriter::new(out), header: None }
    }

    fn write_header(&mut self) -> io::Result<()> {
        let Some(header) = self.header.take() else { return Ok(()) };
        header.iter().try_for_each(|name| self.out.text(name))?;
        self.out.end_row()
    }
}

impl<W: Write> Rows for CsvRows<W> {
    fn begin(&mut self, columns: Vec<String>) {
        self.header = Some(columns);
    }

    fn row(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()> {
        self.write_header()?;
        for cell in cells {
            match cell {
                Cell::Text(text) => self.out.text(&text)?,
                Cell::Number(value, decimals) => self.out.number(value, decimals)?,
                Cell::Count(count) => self.out.text(&count.to_string())?,
                Cell::Empty => self.out.text("")?,
            }
        }
        self.out.end_row()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.write_header()?;
        self.flush()
    }
}

/// Writes rows as JSON objects, one on each line, with the columns as keys.
pub struct JsonRows<W: Write> {
    out: BufWriter<W>,
    keys: Vec<String>,
    as_array: bool,
    has_rows: bool,
}

impl<W: Write> JsonRows<W> {
    /// `as_array` makes one document of them, which a reader of a live stream could not wait for.
    pub fn new(out: W, as_array: bool) -> Self {
        Self { out: BufWriter::new(out), keys: Vec::new(), as_array, has_rows: false }
    }
}

impl<W: Write> Rows for JsonRows<W> {
    fn begin(&mut self, columns: Vec<String>) {
        self.keys = columns;
    }

    fn row(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()> {
        if self.as_array {
            self.out.write_all(if std::mem::replace(&mut self.has_rows, true) { b",\n" } else { b"[\n" })?;
        }
        for (index, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            self.out.write_all(if index == 0 { b"{" } else { b"," })?;
            serde_json::to_writer(&mut self.out, key)?;
            self.out.write_all(b":")?;
            match cell {
                Cell::Text(text) => serde_json::to_writer(&mut self.out, &text)?,
                Cell::Number(value, decimals) => write!(self.out, "{value:.decimals$}")?,
                Cell::Count(count) => write!(self.out, "{count}")?,
                Cell::Empty => self.out.write_all(b"null")?,
            }
        }
        self.out.write_all(if self.as_array { b"}" } else { b"}\n" })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.as_array {
            self.out.write_all(if self.has_rows { b"\n]\n" } else { b"[]\n" })?;
        }
        self.flush()
    }
}
