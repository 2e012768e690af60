//! Where a result goes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use groundsense::{Error, Notice, OutputFile, Result};

use crate::terminal;

/// What kind of job makes the rows.
#[derive(Clone, Copy, Default)]
pub struct Stream {
    /// It may never end, so its rows go straight to their file.
    pub is_live: bool,
    /// It goes on when the reader of its rows has left, as `head` does.
    pub has_other_outputs: bool,
}

/// The file of a live job. It is created once there is something to write.
pub struct LiveFile {
    file: Option<File>,
    written: u64,
    /// The bytes up to the end of the last row.
    whole: u64,
}

/// Renames `counts.csv` to `counts.1.csv`, or a later number, so that a restart does not cost the last run's rows.
fn set_aside(path: &Path) -> io::Result<()> {
    if !path.metadata().is_ok_and(|earlier| earlier.is_file() && earlier.len() > 0) {
        return Ok(());
    }
    let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.into() };
    let numbered = |number: u32| -> PathBuf {
        path.with_extension(number.to_string()).with_added_extension(path.extension().unwrap_or_default())
    };
    let free = (1..).map(numbered).find(|own| own.symlink_metadata().is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(&path, &free)?;
    terminal::say(Notice::Note(Error::in_file(
        path.display(),
        format!("its earlier rows are now in {}", free.display()),
    )));
    Ok(())
}

impl LiveFile {
    fn write(&mut self, path: &Path, bytes: &[u8]) -> io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(set_aside(path).and_then(|()| File::create(path))?),
        };
        // A full disk must not leave half a row.
        file.write_all(bytes).inspect_err(|_| drop(file.set_len(self.whole)))?;
        if let Some(last) = bytes.iter().rposition(|&byte| byte == b'\n') {
            self.whole = self.written + last as u64 + 1;
        }
        self.written += bytes.len() as u64;
        Ok(bytes.len())
    }
}

pub enum Destination<'a> {
    Stdout {
        has_other_outputs: bool,
    },
    Live(&'a Path, LiveFile),
    /// Appears whole or not at all.
    Whole(&'a Path, OutputFile),
}

impl<'a> Destination<'a> {
    /// No path, or `-`, is standard output.
    pub fn open(path: Option<&'a Path>, Stream { is_live, has_other_outputs }: Stream) -> Result<Self> {
        Ok(match path.filter(|&path| path != Path::new("-")) {
            None => Self::Stdout { has_other_outputs },
            Some(path) if is_live => Self::Live(path, LiveFile { file: None, written: 0, whole: 0 }),
            Some(path) => Self::Whole(path, OutputFile::create(path)?),
        })
    }

    pub fn finish(self) -> Result<()> {
        if let Self::Whole(_, file) = self { file.finish() } else { Ok(()) }
    }

    /// Writes all of a result.
    pub fn put(path: Option<&'a Path>, bytes: &[u8]) -> Result<()> {
        let mut destination = Self::open(path, Stream { is_live: false, has_other_outputs: true })?;
        destination.write_all(bytes).and_then(|()| destination.flush()).map_err(Error::new)?;
        destination.finish()
    }

    /// Names the file in an error. A reader that has left is none: `unread` is then the outcome.
    fn judge<T>(&self, outcome: io::Result<T>, unread: T) -> io::Result<T> {
        let Err(error) = outcome else { return outcome };
        let name = match *self {
            Self::Stdout { has_other_outputs } if error.kind() == io::ErrorKind::BrokenPipe => {
                return if has_other_outputs { Ok(unread) } else { std::process::exit(0) };
            }
            Self::Stdout { .. } => Path::new("standard output"),
            Self::Live(path, _) | Self::Whole(path, _) => path,
        };
        Err(io::Error::new(error.kind(), Error::in_file(name.display(), error)))
    }
}

impl Write for Destination<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outcome = match self {
            Self::Stdout { .. } => io::stdout().write(bytes),
            Self::Live(path, file) => file.write(path, bytes),
            Self::Whole(_, file) => file.write(bytes),
        };
        self.judge(outcome, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Self::Stdout { .. } = self { self.judge(io::stdout().flush(), ()) } else { Ok(()) }
    }
}
