//! The files beside the clips that a person fills in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Notice, Result};
use groundsense_formats::output;

use crate::Observer;
use crate::rows::{Cell, CsvRows, Rows, unwritable};

/// Bytes. It leaves room for a number and an extension on any file system.
const LONGEST_STEM: usize = 200;

/// None of them takes the place of another file, and unless the last is written, none stays.
pub struct LabelFiles<'a> {
    folder: &'a Path,
    observer: &'a dyn Observer,
    /// In lower case, since some file systems tell no cases apart.
    stems: HashSet<String>,
    written: Vec<PathBuf>,
}

impl<'a> LabelFiles<'a> {
    pub fn new(folder: &'a Path, observer: &'a dyn Observer) -> Self {
        Self { folder, observer, stems: HashSet::new(), written: Vec::new() }
    }

    /// The folder was empty when the count began, but that may be weeks ago, and labelling may have begun since.
    fn add(&mut self, stem: &str, extension: &str, bytes: &[u8]) -> Result<()> {
        let (wanted, mut number) = (self.folder.join(format!("{stem}.{extension}")), 1);
        let mut path = wanted.clone();
        while path.symlink_metadata().is_ok() {
            number += 1;
            path = self.folder.join(format!("{stem}-{number}.{extension}"));
        }
        output::write(&path, bytes)?;
        if path != wanted {
            let cause = format!("was there already and is kept; this count's is {}", path.display());
            self.observer.notice(Notice::Note(Error::in_file(wanted.display(), cause)));
        }
        self.written.push(path);
        Ok(())
    }

    /// Adds the Audacity labels of a `recording`, whose number tells it from others of the same `stem`.
    pub fn add_labels(&mut self, stem: &str, recording: usize, text: &str) -> Result<()> {
        let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
        let number =
            if self.stems.insert(stem.to_lowercase()) { String::new() } else { format!("-{:03}", recording + 1) };
        self.add(&format!("{stem}{number}"), "txt", text.as_bytes())
    }

    pub fn add_table<'c>(
        &mut self,
        stem: &str,
        columns: &[&str],
        mut rows: impl Iterator<Item = Vec<Cell<'c>>>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        let mut table = CsvRows::new(&mut bytes);
        table.begin(columns.iter().map(|&name| name.into()).collect());
        rows.try_for_each(|row| table.row(&mut row.into_iter())).and_then(|()| table.finish()).map_err(unwritable)?;
        drop(table);
        self.add(stem, "csv", &bytes)
    }

    /// Keeps them.
    pub fn finish(mut self) {
        self.written.clear();
    }
}

/// Some without the rest would pass for a whole result, and keep the same command from being run again.
impl Drop for LabelFiles<'_> {
    fn drop(&mut self) {
        self.written.iter().for_each(|path| drop(std::fs::remove_file(path)));
    }
}
