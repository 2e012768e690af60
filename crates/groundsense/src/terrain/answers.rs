//! Where the answers of `classify` go.

use std::io::{self, BufWriter, Write};

use groundsense_formats::rows::RowWriter;

use super::{Answer, Model};

const COLUMNS: [&str; 7] = ["file", "start", "end", "label", "confidence", "raw_label", "status"];
const DECIMALS: usize = 6;

/// Takes the answers of [`classify`](super::classify). Any closure of a file's name and an answer is one.
pub trait Answers {
    /// Takes an answer about the recording `file`, named as the user wrote it.
    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()>;

    /// A live stream has nothing more for now, so whatever is buffered should go out.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// There are no more answers.
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }
}

impl<F: FnMut(&str, &Answer<'_>)> Answers for F {
    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()> {
        self(file, answer);
        Ok(())
    }
}

fn columns(model: &Model) -> Vec<String> {
    COLUMNS.into_iter().map(str::to_owned).chain(model.classes().iter().map(|class| format!("p_{class}"))).collect()
}

/// A cell of a row of results.
enum Cell<'a> {
    Text(&'a str),
    Number(f64),
}

fn cells<'a>(file: &'a str, answer: &'a Answer<'_>, classes: &'a [&str]) -> impl Iterator<Item = Cell<'a>> {
    use Cell::{Number, Text};
    let (label, confidence, raw_label) = (classes[answer.label], answer.confidence().into(), classes[answer.raw_label]);
    let fixed = [
        Text(file),
        Number(answer.start),
        Number(answer.end),
        Text(label),
        Number(confidence),
        Text(raw_label),
        Text(answer.status.name()),
    ];
    fixed.into_iter().chain(answer.probabilities.iter().map(|&probability| Number(probability.into())))
}

/// Writes answers as CSV. The header goes out with the first of them, so a job that fails writes nothing.
pub struct CsvAnswers<'m, W: Write> {
    rows: RowWriter<W>,
    header: Option<Vec<String>>,
    classes: Vec<&'m str>,
}

impl<'m, W: Write> CsvAnswers<'m, W> {
    #[allow(missing_docs)]
    pub fn new(model: &'m Model, out: W) -> Self {
        Self { rows: RowWriter::new(out), header: Some(columns(model)), classes: model.classes() }
    }

    fn begin(&mut self) -> io::Result<()> {
        let Some(header) = self.header.take() else { return Ok(()) };
        header.iter().try_for_each(|name| self.rows.text(name))?;
        self.rows.end_row()
    }
}

impl<W: Write> Answers for CsvAnswers<'_, W> {
    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()> {
        self.begin()?;
        for cell in cells(file, answer, &self.classes) {
            match cell {
                Cell::Text(text) => self.rows.text(text)?,
                Cell::Number(value) => self.rows.number(value, DECIMALS)?,
            }
        }
        self.rows.end_row()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.rows.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.begin()?;
        self.flush()
    }
}

/// Writes answers as JSON objects, one on each line, with the CSV's columns as keys.
pub struct JsonAnswers<'m, W: Write> {
    out: BufWriter<W>,
    keys: Vec<String>,
    classes: Vec<&'m str>,
    as_array: bool,
    has_begun: bool,
}

impl<'m, W: Write> JsonAnswers<'m, W> {
    /// `as_array` makes one document of them, which a reader of a live stream could not wait for.
    pub fn new(model: &'m Model, out: W, as_array: bool) -> Self {
        Self { out: BufWriter::new(out), keys: columns(model), classes: model.classes(), as_array, has_begun: false }
    }
}

impl<W: Write> Answers for JsonAnswers<'_, W> {
    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()> {
        if self.as_array {
            self.out.write_all(if std::mem::replace(&mut self.has_begun, true) { b",\n" } else { b"[\n" })?;
        }
        for (index, (key, cell)) in self.keys.iter().zip(cells(file, answer, &self.classes)).enumerate() {
            self.out.write_all(if index == 0 { b"{" } else { b"," })?;
            serde_json::to_writer(&mut self.out, key)?;
            self.out.write_all(b":")?;
            match cell {
                Cell::Text(text) => serde_json::to_writer(&mut self.out, text)?,
                Cell::Number(value) => write!(self.out, "{value:.DECIMALS$}")?,
            }
        }
        self.out.write_all(if self.as_array { b"}" } else { b"}\n" })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.as_array {
            self.out.write_all(if self.has_begun { b"\n]\n" } else { b"[]\n" })?;
        }
        self.flush()
    }
}
