//! Accounts for a recording's damaged rows.

use groundsense_data::{Error, Notice, Result};
use groundsense_formats::recording::{RecordingReader, Row};

use crate::Observer;

/// Damaged rows of one file are named up to this many, and counted beyond it.
const MOST_NAMED: u64 = 20;

/// A reader that reports the rows that it skips.
pub struct Rows<'a> {
    pub reader: RecordingReader,
    pub observer: &'a dyn Observer,
    pub sound: u64,
    damaged: u64,
    /// Damage before the first sound row. If none comes, it is the file's error.
    unreported: Vec<Error>,
}

impl<'a> Rows<'a> {
    pub fn new(reader: RecordingReader, observer: &'a dyn Observer) -> Self {
        Self { reader, observer, sound: 0, damaged: 0, unreported: Vec::new() }
    }

    pub fn report_losses(&mut self) {
        self.reader.take_notices().into_iter().for_each(|notice| self.observer.notice(notice));
    }

    /// Never gives [`Row::Damaged`].
    #[inline(always)]
    pub fn next(&mut self, frame: &mut [f32]) -> Result<Row> {
        match self.reader.next_row(frame) {
            Ok(Row::Sample(time)) if self.unreported.is_empty() => {
                self.sound += 1;
                Ok(Row::Sample(time))
            }
            row => self.account(row?, frame),
        }
    }

    #[cold]
    fn account(&mut self, mut row: Row, frame: &mut [f32]) -> Result<Row> {
        loop {
            match &row {
                Row::Sample(_) => self.sound += 1,
                Row::Damaged(error) => {
                    self.damaged += 1;
                    self.unreported.extend((self.damaged <= MOST_NAMED).then(|| error.clone()));
                }
                Row::End => self.finish()?,
                Row::Drained => {}
            }
            if self.sound > 0 && !self.unreported.is_empty() {
                for error in self.unreported.drain(..) {
                    self.observer
                        .notice(Notice::Damage(Error { cause: error.cause + "; the row was left out", ..error }));
                }
            }
            if !matches!(row, Row::Damaged(_)) {
                return Ok(row);
            }
            row = self.reader.next_row(frame)?;
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.report_losses();
        if self.sound == 0 {
            let first = self.unreported.first().cloned();
            let unusable =
                first.map(|first| Error { cause: first.cause + ", and no other row is usable either", ..first });
            return Err(unusable.unwrap_or_else(|| self.reader.error("there are no rows after the header")));
        }
        if self.damaged > MOST_NAMED {
            let cause = format!("{} more damaged rows were left out", self.damaged - MOST_NAMED);
            self.observer.notice(Notice::Damage(Error::in_file(self.reader.name(), cause)));
        }
        Ok(())
    }
}
