use std::fmt;

use serde::{Deserialize, Serialize};

/// A cause, and as much as is known of where it lies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Error {
    pub file: Option<String>,
    pub line: Option<u64>,
    pub cause: String,
}

#[allow(missing_docs)]
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A cause that lies in no one file.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    /// A cause in `file`.
    pub fn in_file(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: Some(file.to_string()), ..Self::new(cause) }
    }

    /// A cause at a line of `file`.
    pub fn at(file: impl fmt::Display, line: u64, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::in_file(file, cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: {}", self.cause),
            (Some(file), None) => write!(f, "{file}: {}", self.cause),
            (None, _) => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// Something that the user should know, though the job went on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    /// The input was sound, and was repaired, converted or too short to use.
    Note(Error),
    /// Some input was damaged or unreadable, and the result lacks it.
    Damage(Error),
}

impl Notice {
    /// The same kind of notice, with what it says changed.
    pub fn map(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Note(what) => Self::Note(change(what)),
            Self::Damage(what) => Self::Damage(change(what)),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(what) => write!(f, "note: {what}"),
            Self::Damage(what) => write!(f, "damaged: {what}"),
        }
    }
}
