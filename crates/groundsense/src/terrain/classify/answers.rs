//! Where the answers of `classify` go.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use crate::rows::{Cell, CsvRows, JsonRows, Rows};
use crate::terrain::{Answer, Model, Status};

const COLUMNS: [&str; 7] = ["file", "start", "end", "label", "confidence", "raw_label", "status"];
const DECIMALS: usize = 6;

/// Takes the answers of [`classify`](crate::terrain::classify). Any closure of a file's name and an answer is one.
pub trait Answers {
    /// The answers that follow are about this one of [`Data::entries`](crate::Data::entries).
    fn begin(&mut self, _recording: usize) {}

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

/// One recording's answers, on their way from another thread or process.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    heads: Vec<(f64, f64, usize, usize, Status, f32)>,
    /// Each answer's filtered ones, and then its raw ones.
    probabilities: Vec<f32>,
}

impl Answers for Kept {
    fn answer(&mut self, _file: &str, answer: &Answer<'_>) -> io::Result<()> {
        self.heads.push((answer.start, answer.end, answer.label, answer.raw_label, answer.status, answer.novelty));
        self.probabilities.extend(answer.probabilities.iter().chain(answer.raw_probabilities));
        Ok(())
    }
}

impl Kept {
    pub fn replay(&self, file: &str, out: &mut dyn Answers) -> io::Result<()> {
        let both = self.probabilities.chunks(self.probabilities.len().checked_div(self.heads.len()).unwrap_or(1));
        self.heads.iter().zip(both).try_for_each(|(&(start, end, label, raw_label, status, novelty), both)| {
            let (probabilities, raw_probabilities) = both.split_at(both.len() / 2);
            out.answer(
                file,
                &Answer { start, end, label, probabilities, raw_label, raw_probabilities, status, novelty },
            )
        })
    }
}

fn columns(model: &Model) -> Vec<String> {
    let classes = model.classes().into_iter().map(|class| format!("p_{class}"));
    COLUMNS.into_iter().map(str::to_owned).chain(classes).chain(["novelty".to_owned()]).collect()
}

fn write(rows: &mut dyn Rows, file: &str, answer: &Answer<'_>, classes: &[&str]) -> io::Result<()> {
    let (text, number) = (Cell::text, |value: f64| Cell::Number(value, DECIMALS));
    let fixed = [
        text(file),
        number(answer.start),
        number(answer.end),
        text(classes[answer.label]),
        number(answer.confidence().into()),
        text(classes[answer.raw_label]),
        text(answer.status.name()),
    ];
    let probabilities = answer.probabilities.iter().map(|&probability| number(probability.into()));
    rows.row(&mut fixed.into_iter().chain(probabilities).chain([Cell::Number(answer.novelty.into(), 3)]))
}

/// Writes answers as [`Rows`].
pub struct AnswerRows<'m, R> {
    rows: R,
    classes: Vec<&'m str>,
}

/// Writes answers as CSV.
pub type CsvAnswers<'m, W> = AnswerRows<'m, CsvRows<W>>;
/// Writes answers as JSON objects, one on each line, with the CSV's columns as keys.
pub type JsonAnswers<'m, W> = AnswerRows<'m, JsonRows<W>>;

impl<'m, R: Rows> AnswerRows<'m, R> {
    /// Writes to any kind of rows.
    pub fn to(model: &'m Model, mut rows: R) -> Self {
        rows.begin(columns(model));
        Self { rows, classes: model.classes() }
    }
}

impl<'m, W: Write> CsvAnswers<'m, W> {
    #[allow(missing_docs)]
    pub fn new(model: &'m Model, out: W) -> Self {
        Self::to(model, CsvRows::new(out))
    }
}

impl<'m, W: Write> JsonAnswers<'m, W> {
    /// `as_array` makes one document of them.
    pub fn new(model: &'m Model, out: W, as_array: bool) -> Self {
        Self::to(model, JsonRows::new(out, as_array))
    }
}

impl<R: Rows> Answers for AnswerRows<'_, R> {
    fn answer(&mut self, file: &str, answer: &Answer<'_>) -> io::Result<()> {
        write(&mut self.rows, file, answer, &self.classes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.rows.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.rows.finish()
    }
}
