//! Where a result goes.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use groundsense::{Error, OutputFile, Result};

/// Standard output, which ends the program quietly when its reader has left, as `head` does.
struct Stdout;

fn leave_if_closed<T>(outcome: io::Result<T>) -> io::Result<T> {
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        std::process::exit(0);
    }
    outcome
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        leave_if_closed(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        leave_if_closed(io::stdout().flush())
    }
}

/// A file that is created, and an earlier one emptied, only once there is something to write.
struct LiveFile<'a>(&'a Path, Option<File>);

impl Write for LiveFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.1 {
            Some(file) => file.write(bytes),
            None => self.1.insert(File::create(self.0)?).write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub enum Destination<'a> {
    /// Takes each byte as it comes.
    Stream(Box<dyn Write + 'a>),
    /// Appears whole or not at all.
    File(&'a Path, OutputFile),
}

impl<'a> Destination<'a> {
    /// No path, or `-`, is standard output. The rows of a live job go straight to their file, since it may
    /// never end. A path that cannot be written fails now, not after the work.
    pub fn open(path: Option<&'a Path>, is_live: bool) -> Result<Self> {
        Ok(match path.filter(|&path| path != Path::new("-")) {
            None => Self::Stream(Box::new(Stdout)),
            Some(path) if is_live => Self::Stream(Box::new(LiveFile(path, None))),
            Some(path) => Self::File(path, OutputFile::create(path)?),
        })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::File(_, file) => file,
        }
    }

    pub fn finish(self) -> Result<()> {
        if let Self::File(_, file) = self { file.finish() } else { Ok(()) }
    }

    /// Writes all of the result.
    pub fn put(mut self, bytes: &[u8]) -> Result<()> {
        let written = self.writer().write_all(bytes).and_then(|()| self.writer().flush());
        let name = if let Self::File(path, _) = self { path } else { Path::new("standard output") };
        written.map_err(|error| Error::in_file(name.display(), error))?;
        self.finish()
    }
}
