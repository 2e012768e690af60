//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use groundsense_data::{Error, Result};

enum Target {
    /// On Linux it has no name until it is whole, so not even `kill -9` leaves a part behind.
    Staged(AtomicWriteFile),
    /// A device or a pipe, which cannot be replaced.
    Direct(File),
}

/// A file being written. Until [`OutputFile::finish`], whatever was at its path stays as it was.
pub struct OutputFile {
    target: Target,
    path: PathBuf,
}

impl OutputFile {
    /// Fails at once if the file's folder cannot be written to.
    pub fn create(path: &Path) -> Result<Self> {
        let target = if path.exists() && !path.is_file() {
            File::create(path).map(Target::Direct)
        } else {
            // Through a link, it is the target that is replaced.
            AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path)).map(Target::Staged)
        };
        let target = target.map_err(|error| {
            let hint = if error.kind() == io::ErrorKind::NotFound { ", since its folder does not exist" } else { "" };
            Error::in_file(path.display(), format!("cannot be written{hint}: {error}"))
        })?;
        Ok(Self { target, path: path.into() })
    }

    /// Whether `path` can be written, so that a job fails before its work and not after.
    pub fn check(path: &Path) -> Result<()> {
        // Opening a pipe twice would end its reader's input.
        if path.is_file() || path.is_dir() || !path.exists() { Self::create(path).map(drop) } else { Ok(()) }
    }

    /// Waits until the disk has the file, so that [`OutputFile::finish`] is quick and will hardly fail.
    pub(crate) fn sync(&self) -> io::Result<()> {
        if let Target::Staged(file) = &self.target { file.sync_all() } else { Ok(()) }
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        let Target::Staged(file) = self.target else { return Ok(()) };
        file.commit().map_err(|error| Error::in_file(self.path.display(), error))
    }

    fn file(&mut self) -> &mut File {
        match &mut self.target {
            Target::Staged(file) => file.as_file_mut(),
            Target::Direct(file) => file,
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file().seek(to)
    }
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes).map_err(|error| Error::in_file(path.display(), error))?;
    file.finish()
}
