//! Results that are rows, kept in memory column by column.

use std::collections::HashMap;
use std::io;

use super::{Cell, Rows};

/// One column's cells.
#[derive(Clone, Debug, Default)]
pub struct Column {
    #[allow(missing_docs)]
    pub name: String,
    /// Each cell's number, or its text's place among `words`. NaN is an empty cell.
    pub values: Vec<f64>,
    /// Empty in a column of numbers.
    pub words: Vec<String>,
    /// Whether its numbers are counts.
    pub is_count: bool,
    places: HashMap<String, usize>,
}

impl Column {
    fn place(&mut self, word: &str) -> usize {
        // Most rows repeat the text of the last.
        let last = self.values.last().map(|&last| last as usize);
        let known = last.filter(|&last| self.words.get(last).is_some_and(|own| own == word));
        known.or_else(|| self.places.get(word).copied()).unwrap_or_else(|| {
            self.places.insert(word.into(), self.words.len());
            self.words.push(word.into());
            self.words.len() - 1
        })
    }

    fn push(&mut self, cell: &Cell<'_>) {
        let value = match *cell {
            Cell::Text(ref word) => self.place(word) as f64,
            Cell::Number(value, decimals) => {
                let unit = 10_f64.powi(decimals as i32);
                (value * unit).round() / unit
            }
            Cell::Count(count) => {
                self.is_count = true;
                count as f64
            }
            Cell::Empty => f64::NAN,
        };
        self.values.push(value);
    }
}

/// Keeps rows, and passes them on to `also`.
#[derive(Default)]
pub struct Columns<'a> {
    #[allow(missing_docs)]
    pub columns: Vec<Column>,
    #[allow(missing_docs)]
    pub also: Option<&'a mut dyn Rows>,
}

impl Rows for Columns<'_> {
    fn begin(&mut self, columns: Vec<String>) {
        self.columns = columns.iter().map(|name| Column { name: name.clone(), ..Column::default() }).collect();
        self.also.iter_mut().for_each(|also| also.begin(columns.clone()));
    }

    fn row(&mut self, cells: &mut dyn Iterator<Item = Cell<'_>>) -> io::Result<()> {
        let mut kept = self.columns.iter_mut().map(|column| {
            let cell = cells.next().unwrap_or(Cell::Empty);
            column.push(&cell);
            cell
        });
        let passed = self.also.as_mut().map_or(Ok(()), |also| also.row(&mut kept));
        kept.for_each(drop);
        passed
    }

    fn flush(&mut self) -> io::Result<()> {
        self.also.as_mut().map_or(Ok(()), |also| also.flush())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.also.as_mut().map_or(Ok(()), |also| also.finish())
    }
}
