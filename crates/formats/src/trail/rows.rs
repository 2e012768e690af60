//! The rows of a table of poses, as numbers.

use std::path::Path;

use groundsense_data::{Error, Reading, Result};

use super::layout::{self, Column, Names};
use crate::lines::Lines;
use crate::table::{Table, quote};
use crate::{container, values};

pub struct Rows {
    pub table: Table,
    pub names: Names,
    /// One for each column; NaN where the cell holds none.
    pub numbers: Vec<f64>,
    /// The columns of this row that hold words, in their order.
    words: Vec<usize>,
    /// How many cells the row has.
    pub width: usize,
    /// The column whose text is kept, and that text.
    pub text_column: Option<usize>,
    pub text: Vec<u8>,
}

impl Rows {
    pub fn open(path: &Path, reading: &Reading) -> Result<Self> {
        let open = |path: &Path| layout::open(Lines::open(path)?, reading);
        let table = open(&container::fitting(path, open)?)?;
        let (names, numbers) = (Names::of(&table.header), vec![f64::NAN; table.header.len()]);
        Ok(Self { table, names, numbers, words: Vec::new(), width: 0, text_column: None, text: Vec::new() })
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.table.lines.error(cause)
    }

    /// Refuses a header that gives one of `columns` twice.
    pub fn check_single(&self, columns: &[Column]) -> Result<()> {
        let twice = columns.iter().find_map(|column| Some([column.place, self.names.twin(column.place)?]));
        let Some([first, second]) = twice.map(|places| places.map(|place| &self.table.header[place])) else {
            return Ok(());
        };
        Err(self.error(format!("two columns, {first:?} and {second:?}, mean the same; rename one")))
    }

    /// Moves to the next row that is neither empty nor a comment. The inner error is a fault of that row alone.
    pub fn next(&mut self) -> Result<Option<Result<()>>> {
        loop {
            match self.table.lines.advance() {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(cut) if self.table.lines.accept_cut() => return Ok(Some(Err(cut))),
                Err(error) => return Err(error),
            }
            self.words.clear();
            if !self.table.lines.is_unended() && self.plain_row().is_some() {
                return Ok(Some(Ok(())));
            }
            if let Some(outcome) = self.any_row() {
                return Ok(Some(outcome));
            }
        }
    }

    /// Reads a row of bare numbers in one pass, without splitting it first.
    fn plain_row(&mut self) -> Option<()> {
        let (mut rest, separator) = (self.table.lines.line(), self.table.cells.separator);
        for (place, number) in self.numbers.iter_mut().enumerate() {
            if place > 0 {
                rest = rest.strip_prefix(&[separator])?;
            }
            let len;
            (*number, len) = values::leading_number(rest, separator).filter(|parsed| parsed.0.is_finite())?;
            if Some(place) == self.text_column {
                rest[..len].clone_into(&mut self.text);
            }
            rest = &rest[len..];
        }
        self.width = self.numbers.len();
        rest.is_empty().then_some(())
    }

    fn any_row(&mut self) -> Option<Result<()>> {
        let split = self.table.split_line()?;
        self.numbers.fill(f64::NAN);
        self.text.clear();
        self.width = 0;
        for (place, (cell, number)) in self.table.cells.iter().zip(&mut self.numbers).enumerate() {
            self.width += 1;
            if Some(place) == self.text_column {
                cell.clone_into(&mut self.text);
            }
            match values::number(cell) {
                Some(value) => *number = value,
                None if values::is_missing(cell) => {}
                None => self.words.push(place),
            }
        }
        Some(split)
    }

    pub fn has_words(&self, place: usize) -> bool {
        self.words.binary_search(&place).is_ok()
    }

    /// The cell of a column that [`Self::has_words`].
    pub fn word(&self, place: usize) -> &[u8] {
        self.table.cells.iter().nth(place).unwrap_or_default()
    }

    pub fn not_a_number(&self, place: usize) -> Error {
        self.error(format!("{} is {}, not a number", self.table.header[place], quote(self.word(place))))
    }

    /// The header of the first of `columns` that is empty or NaN. Words there, or a row that ends early, are an error.
    pub fn missing(&self, columns: &[Column]) -> Result<Option<&str>> {
        let mut lacking = columns.iter().map(|column| column.place).filter(|&place| self.numbers[place].is_nan());
        match lacking.clone().find(|place| self.has_words(*place) || *place >= self.width) {
            Some(place) if place < self.width => Err(self.not_a_number(place)),
            Some(place) => Err(self.error(format!("the row ends before its {}", self.table.header[place]))),
            None => Ok(lacking.next().map(|place| &*self.table.header[place])),
        }
    }
}
