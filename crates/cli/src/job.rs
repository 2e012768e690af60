//! What all commands do with their inputs and outputs.

use std::path::Path;

use groundsense::report::Table;
use groundsense::rows::{CsvRows, JsonRows, Rows};
use groundsense::{Data, Error, OutputFile, Result};
use serde::Serialize;

use crate::arguments::Outputs;
use crate::destination::Destination;
use crate::terminal::{self, Terminal};

pub struct Job<'a> {
    pub terminal: &'a Terminal,
    pub json: bool,
}

impl Job<'_> {
    /// Checks that each of `outputs` can be written, and is neither part of `data` nor one of the `others` that are read.
    pub fn check(&self, data: Data, others: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<Data> {
        for &output in outputs.iter().flatten() {
            data.check_output(output, &others.iter().flatten().copied().collect::<Vec<_>>())?;
            // Opening a pipe twice would end its reader's input.
            if output.is_file() || output.is_dir() || !output.exists() {
                OutputFile::create(output)?;
            }
        }
        Ok(data)
    }

    /// Gives `work` the rows that go to `output`, as CSV or JSON.
    pub fn write_rows<T>(
        &self,
        output: Option<&Path>,
        is_live: bool,
        work: impl FnOnce(&mut dyn Rows) -> Result<T>,
    ) -> Result<T> {
        let mut destination = Destination::open(output, is_live)?;
        if output.is_none() {
            self.terminal.clear();
        }
        let done = match self.json {
            true => work(&mut JsonRows::new(destination.writer(), !is_live))?,
            false => work(&mut CsvRows::new(destination.writer()))?,
        };
        destination.finish().map(|()| done)
    }

    pub fn show(&self, path: Option<&Path>, figures: &impl Serialize, tables: &[Table]) -> Result<()> {
        self.terminal.clear();
        let json = || serde_json::to_string_pretty(figures).map(|text| text + "\n").map_err(Error::new);
        let text = if self.json { json()? } else { terminal::aligned(tables) };
        Destination::open(path, false)?.put(text.as_bytes())
    }

    pub fn conclude(
        &self,
        outputs: &Outputs,
        figures: &impl Serialize,
        tables: &[Table],
        page: impl Fn() -> String,
    ) -> Result<()> {
        if let Some(path) = &outputs.report {
            Destination::open(Some(path), false)?.put(page().as_bytes())?;
        }
        self.show(outputs.output.as_deref(), figures, tables)
    }
}
