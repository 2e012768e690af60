//! What all commands do with their inputs and outputs.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use groundsense::report::Table;
use groundsense::rows::{Columns, CsvRows, JsonRows, Rows};
use groundsense::{Data, Error, Observer, OutputFile, Result};
use serde::Serialize;

use crate::caller::Outcome;
use crate::destination::{Destination, Stream};
use crate::options::Outputs;
use crate::terminal::{self, Terminal};

/// Who gets the results.
pub enum Front<'a> {
    Terminal(&'a Terminal),
    Caller(&'a Mutex<Outcome>),
}

pub struct Job<'a> {
    pub observer: &'a dyn Observer,
    pub front: Front<'a>,
    pub json: bool,
    /// A caller wants the results that only an option would ask for.
    pub wants_all: bool,
}

impl Job<'_> {
    /// Gives a caller a part of its outcome.
    pub fn keep(&self, fill: impl FnOnce(&mut Outcome)) {
        if let Front::Caller(outcome) = self.front {
            fill(&mut outcome.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub fn is_on_terminal(&self) -> bool {
        matches!(self.front, Front::Terminal(_))
    }

    fn clear(&self) {
        if let Front::Terminal(terminal) = self.front {
            terminal.clear();
        }
    }

    /// Writes a result to `path`, or else to a terminal's standard output.
    pub fn put(&self, path: Option<&Path>, bytes: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        self.clear();
        if path.is_some() || self.is_on_terminal() { Destination::put(path, &bytes()?) } else { Ok(()) }
    }

    /// Saves a model, and shows what training found.
    pub fn deliver(&self, model: &[u8], path: Option<&Path>, figures: &impl Serialize, tables: &[Table]) -> Result<()> {
        self.keep(|outcome| outcome.model = model.into());
        path.map_or(Ok(()), |path| groundsense::write_file(path, model))?;
        self.show(None, figures, tables)
    }

    /// Makes the page, if anybody wants it.
    pub fn report(&self, path: Option<&Path>, page: impl FnOnce() -> String) -> Result<()> {
        let Some(page) = (path.is_some() || self.wants_all).then(page) else { return Ok(()) };
        path.map_or(Ok(()), |path| Destination::put(Some(path), page.as_bytes()))?;
        self.keep(|outcome| outcome.page = Some(page));
        Ok(())
    }

    /// Checks that each of `outputs` can be written, and is neither part of `data` nor one of the `others` that are read.
    pub fn check(&self, data: Data, others: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<Data> {
        for &output in outputs.iter().flatten() {
            data.check_output(output, &others.iter().flatten().copied().collect::<Vec<_>>())?;
            OutputFile::check(output)?;
        }
        Ok(data)
    }

    /// Gives `work` the rows that go to `output`, as CSV or JSON.
    pub fn write_rows<T>(
        &self,
        output: Option<&Path>,
        stream: Stream,
        work: impl FnOnce(&mut dyn Rows) -> Result<T>,
    ) -> Result<T> {
        let mut destination = Destination::open(output, stream)?;
        if output.is_none() {
            self.clear();
        }
        let done = match self.json {
            _ if !self.is_on_terminal() => {
                let mut file = CsvRows::new(&mut destination);
                let mut kept = Columns { also: output.map(|_| &mut file as &mut dyn Rows), ..Columns::default() };
                work(&mut kept).inspect(|_| self.keep(|outcome| outcome.columns = kept.columns))?
            }
            true => work(&mut JsonRows::new(&mut destination, !stream.is_live))?,
            false => work(&mut CsvRows::new(&mut destination))?,
        };
        destination.finish().map(|()| done)
    }

    pub fn show(&self, path: Option<&Path>, figures: &impl Serialize, tables: &[Table]) -> Result<()> {
        self.keep(|outcome| (outcome.figures, outcome.tables) = (serde_json::json!(figures), tables.into()));
        let json = || serde_json::to_string_pretty(figures).map(|text| text + "\n").map_err(Error::new);
        self.put(path, || Ok(if self.json { json()? } else { terminal::aligned(tables) }.into_bytes()))
    }

    pub fn conclude(
        &self,
        outputs: &Outputs,
        figures: &impl Serialize,
        tables: &[Table],
        page: impl Fn() -> String,
    ) -> Result<()> {
        self.report(outputs.report.as_deref(), page)?;
        self.show(outputs.output.as_deref(), figures, tables)
    }
}
