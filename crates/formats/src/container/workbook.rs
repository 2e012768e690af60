//! The sheets of an Excel workbook as CSV, a line for each row.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Xls, XlsOptions, Xlsx, open_workbook};

use super::limits::{check_growth, most_unpacked};
use super::spelling::{push_clock, push_number, push_text};
use super::{Kind, archive, guarded};

/// Excel's own limits.
const MOST_CELLS: (u32, u32) = (1 << 20, 1 << 14);

pub enum Workbook {
    New(Box<Xlsx<BufReader<File>>>),
    /// As phyphox wrote for years.
    Old(Box<Xls<BufReader<File>>>),
}

fn unreadable(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the workbook is cut short or corrupt, and cannot be read ({cause})"))
}

impl Workbook {
    pub fn open(path: &Path, kind: Kind) -> io::Result<Self> {
        let packed = path.metadata()?.len();
        if kind == Kind::Xls {
            // Each sheet is held as a rectangle, however few cells span it.
            let mut options = XlsOptions::default();
            options.max_cells = (most_unpacked(packed) / size_of::<Data>() as u64) as usize;
            let file = BufReader::new(File::open(path)?);
            return guarded(|| Ok(Self::Old(Box::new(Xls::new_with_options(file, options).map_err(unreadable)?))));
        }
        // Its texts and styles are held whole.
        let mut zip = archive(path)?;
        let sizes = (0..zip.len()).map(|index| zip.by_index_raw(index).map_or(0, |member| member.size()));
        check_growth(packed, sizes.fold(0, u64::saturating_add))?;
        guarded(|| Ok(Self::New(Box::new(open_workbook(path).map_err(unreadable)?))))
    }

    /// The names of the sheets that a user sees.
    pub fn sheets(&self) -> Vec<PathBuf> {
        let sheets = match self {
            Self::New(workbook) => workbook.sheets_metadata(),
            Self::Old(workbook) => workbook.sheets_metadata(),
        };
        let shown = sheets.iter().filter(|own| own.typ == SheetType::WorkSheet && own.visible == SheetVisible::Visible);
        shown.map(|sheet| sheet.name.trim_start_matches('/').into()).collect()
    }

    pub fn write(self, sheet: &str, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Text { out, at: (0, 0), cell: Vec::new() };
        match self {
            Self::New(mut workbook) => {
                let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
                while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                    text.put(cell.get_position(), &cell.get_value().clone().into())?;
                }
            }
            Self::Old(mut workbook) => {
                let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    text.put((top + row as u32, left + column as u32), value)?;
                }
            }
        }
        text.out.write_all(b"\n")
    }
}

struct Text<'a> {
    out: &'a mut dyn Write,
    /// The row and column that `out` has reached.
    at: (u32, u32),
    cell: Vec<u8>,
}

impl Text<'_> {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> io::Result<()> {
        if row >= MOST_CELLS.0 || column >= MOST_CELLS.1 {
            return Err(unreadable("a cell lies past Excel's last row or column"));
        }
        if (row, column) < self.at {
            return Err(unreadable("its cells are out of order"));
        }
        if *value == Data::Empty {
            return Ok(());
        }
        let cell = &mut self.cell;
        if row > self.at.0 {
            cell.resize(cell.len() + (row - self.at.0) as usize, b'\n');
            self.at.1 = 0;
        }
        cell.resize(cell.len() + (column - self.at.1) as usize, b',');
        self.at = (row, column);
        match value {
            Data::Float(number) => push_number(*number, cell),
            Data::DateTime(time) => push_time(time, cell),
            other => push_text(other.to_string().as_bytes(), cell),
        }
        self.out.write_all(cell)?;
        cell.clear();
        Ok(())
    }
}

/// Excel counts days, and keeps milliseconds.
fn push_time(time: &ExcelDateTime, line: &mut Vec<u8>) {
    if time.as_f64() < 0.0 {
        return push_text(b"a negative time", line);
    }
    if time.is_duration() || time.as_f64() < 1.0 {
        return push_clock((time.as_f64() * 86_400e3).round() / 1e3, line);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    line.extend(format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}").as_bytes());
}
