//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Result};
use tempfile::TempPath;

/// A file being written. Until [`OutputFile::finish`], whatever was at its path stays as it was.
pub struct OutputFile {
    file: File,
    /// `None` for a device or a pipe, which cannot be replaced and is written directly.
    temporary: Option<TempPath>,
    path: PathBuf,
}

impl OutputFile {
    /// Fails at once if the file's folder cannot be written to.
    pub fn create(path: &Path) -> Result<Self> {
        Self::start(path).map_err(|error| {
            Error::in_file(
                path.display(),
                match error.kind() {
                    io::ErrorKind::NotFound => "cannot be written: its folder does not exist".to_owned(),
                    kind => format!("cannot be written: {kind}"),
                },
            )
        })
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self { file: File::create(path)?, temporary: None, path: path.into() });
        }
        // Through a link, it is the target that is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let create = |temporary: &Path| File::create_new(temporary);
        let (file, temporary) = tempfile::Builder::new().prefix(".groundsense-").make_in(folder, create)?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, temporary: Some(temporary), path })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let placed = self.file.sync_all().and_then(|()| Ok(temporary.persist(&self.path)?));
        placed.map_err(|error| Error::in_file(self.path.display(), error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| Error::in_file(path.display(), error))?;
    file.finish()
}
