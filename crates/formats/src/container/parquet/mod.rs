//! A Parquet file, read in batches of rows from one row group after another; or columns in memory.

mod column;
mod pages;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parquet::column::reader::get_column_reader;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::guarded;
use super::limits::check_growth;
use super::spelling::push_text;
use crate::held::{self, Cells, Held};
use crate::lines::check_columns;
use column::Column;
use pages::{CheckedFile, CheckedPages};

const BATCH_ROWS: usize = 4096;
/// A wide table's batches have fewer rows.
const BATCH_CELLS: usize = 1 << 22;

enum Store {
    File(SerializedFileReader<CheckedFile>),
    Held(Arc<[(String, Cells)]>),
}

pub struct Parquet {
    store: Store,
    /// A struct's fields are named by their path, as in `linear_acceleration.x`.
    pub header: Vec<String>,
    pub columns: Vec<Column>,
    next_group: usize,
    pub left_in_group: usize,
}

fn unreadable(cause: ParquetError) -> io::Error {
    io::Error::other(format!("the file is cut short, corrupt or of a kind of Parquet that is not read ({cause})"))
}

impl Parquet {
    pub fn open(path: &Path) -> io::Result<Self> {
        if let Some(Held::Table(table)) = held::get(path) {
            let (header, columns) = table.iter().map(|(name, cells)| (name.clone(), Column::of_cells(cells))).unzip();
            let left_in_group = table.first().map_or(0, |own| own.1.len());
            return Ok(Self { store: Store::Held(table), header, columns, next_group: 0, left_in_group });
        }
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        let file = guarded(|| SerializedFileReader::new(CheckedFile { file, len }).map_err(unreadable))?;
        // One column of numbers shows it: the others may be empty, or not be read.
        let rows = file.metadata().row_groups().iter().map(|group| group.num_rows().unsigned_abs());
        check_growth(len, rows.fold(0, u64::saturating_add).saturating_mul(size_of::<f64>() as u64))?;
        let described = file.metadata().file_metadata().schema_descr().columns().iter().enumerate();
        let named = described.filter_map(|(index, own)| match (own.path().string(), Column::new(index, own)?) {
            // This is how pandas saves an index that has no name.
            (name, column) if name == "__index_level_0__" => column.is_instant().then(|| ("datetime".into(), column)),
            named => Some(named),
        });
        let (header, columns): (Vec<_>, _) = named.unzip();
        check_columns(header.len()).map_err(io::Error::other)?;
        Ok(Self { store: Store::File(file), header, columns, next_group: 0, left_in_group: 0 })
    }

    /// Reads a batch of the columns at the places that `is_wanted`. It returns the number of rows, 0 at the end.
    pub fn next_batch(&mut self, is_wanted: impl Fn(usize) -> bool) -> io::Result<usize> {
        groundsense_data::checkpoint();
        guarded(|| self.read(&is_wanted).map_err(unreadable))
    }

    fn read(&mut self, is_wanted: &dyn Fn(usize) -> bool) -> Result<usize, ParquetError> {
        let most_rows = (BATCH_CELLS / self.columns.len().max(1)).clamp(1, BATCH_ROWS);
        let file = match &self.store {
            Store::File(file) => file,
            Store::Held(table) => {
                let rows = self.left_in_group.min(most_rows);
                for (place, (column, (_, cells))) in self.columns.iter_mut().zip(&**table).enumerate() {
                    let first = cells.len() - self.left_in_group;
                    column.copy(cells, first..first + if is_wanted(place) { rows } else { 0 });
                }
                self.left_in_group -= rows;
                return Ok(rows);
            }
        };
        while self.left_in_group == 0 {
            if self.next_group == file.num_row_groups() {
                return Ok(0);
            }
            let group = file.get_row_group(self.next_group)?;
            (self.next_group, self.left_in_group) = (self.next_group + 1, group.metadata().num_rows().try_into()?);
            for (place, column) in self.columns.iter_mut().enumerate() {
                let pages = is_wanted(place).then(|| group.get_column_page_reader(column.index)).transpose()?;
                let pages = pages.map(|pages| Box::new(CheckedPages { pages, rows: self.left_in_group }));
                column.reader =
                    pages.map(|pages| get_column_reader(group.metadata().schema_descr().column(column.index), pages));
            }
        }
        let rows = self.left_in_group.min(most_rows);
        self.left_in_group -= rows;
        self.columns.iter_mut().try_for_each(|column| column.read(rows)).map(|()| rows)
    }

    /// Writes the whole table as CSV.
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        let (mut line, mut cell) = (Vec::new(), Vec::new());
        for name in &self.header {
            push_text(name.as_bytes(), &mut line);
            line.push(b',');
        }
        while let rows @ 1.. = self.next_batch(|_| true)? {
            for row in 0..rows {
                line.pop();
                line.push(b'\n');
                out.write_all(&line)?;
                line.clear();
                for column in &self.columns {
                    cell.clear();
                    column.spell(row, &mut cell);
                    match cell.iter().all(|byte| byte.is_ascii_digit() || b"-.e".contains(byte)) {
                        true => line.extend(&cell),
                        false => push_text(&cell, &mut line),
                    }
                    line.push(b',');
                }
            }
        }
        line.pop();
        line.push(b'\n');
        out.write_all(&line)
    }
}
