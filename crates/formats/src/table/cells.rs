//! One line, split at its separator.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

/// The cells of one row. Its memory is reused for the next.
pub struct Cells {
    pub separator: u8,
    parser: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

impl Cells {
    pub fn new(separator: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).build();
        Self { separator, parser, bytes: Vec::new(), ends: Vec::new(), count: 0 }
    }

    /// Splits `text`. `false` if it ends inside quotes.
    pub fn split(&mut self, text: &[u8]) -> bool {
        self.bytes.resize(self.bytes.len().max(text.len() + 2), 0);
        self.ends.resize(self.bytes.len(), 0);
        self.parser.reset();
        let text = if text.is_empty() { b" " } else { text };
        let (_, _, written, ended) = self.parser.read_record(text, &mut self.bytes, &mut self.ends);
        let (state, _, _, last) = self.parser.read_record(b"\n", &mut self.bytes[written..], &mut self.ends[ended..]);
        self.count = ended + last;
        state == ReadRecordResult::Record
    }

    /// The cells, trimmed. Spaces that align columns count as one separator.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let cells = starts.zip(&self.ends[..self.count]).map(|(&start, &end)| self.bytes[start..end].trim_ascii());
        cells.filter(|cell| self.separator != b' ' || !cell.is_empty())
    }

    /// The cells of `line` as text. The mark that makes a header a comment is no cell of its own.
    pub fn words(&mut self, line: &[u8]) -> Vec<String> {
        self.split(line);
        let mut words: Vec<String> = self.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect();
        if self.separator == b' ' && words.len() > 1 && ["#", "%", "//"].contains(&&*words[0]) {
            words.remove(0);
            words[0].insert(0, '#');
        }
        words
    }

    /// The number of cells, up to the last that holds anything.
    pub fn filled(&self) -> usize {
        self.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(index, _)| index + 1)
    }
}
