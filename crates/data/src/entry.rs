use std::path::PathBuf;

/// A time as a user wrote it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// Seconds on the recording's clock, or from its start.
    Seconds(f64),
    /// Hours, minutes and seconds without a date, as seconds.
    TimeOfDay(f64),
}

impl Moment {
    /// Its number of seconds, whatever they count from.
    pub fn seconds(self) -> f64 {
        let (Self::Seconds(seconds) | Self::TimeOfDay(seconds)) = self;
        seconds
    }
}

/// A stretch of a recording, and what a manifest or label file says of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    /// Where it begins; the recording's start if `None`.
    pub start: Option<Moment>,
    /// Where it ends; the recording's end if `None`.
    pub end: Option<Moment>,
    /// Its class. If `None`, the recording's own labels count.
    pub label: Option<String>,
    /// What must never lie on both sides of a split; the recording if `None`.
    pub group: Option<String>,
    /// A fixed fold, for evaluation.
    pub fold: Option<String>,
    /// The file and line that described it.
    pub origin: Option<(String, u64)>,
}

/// A recording to be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Its name in results: as the user wrote it.
    pub name: String,
    /// Where it is. `-` is standard input.
    pub path: PathBuf,
    /// More recordings on the same clock.
    pub with: Vec<PathBuf>,
    /// Whether `with` was found by the files' names, and so may hold anything.
    pub with_is_guessed: bool,
    /// The elevation map that a trail lies on.
    pub map: Option<PathBuf>,
    /// The stretches to use; at least one.
    pub spans: Vec<Span>,
}

impl Entry {
    /// All of the recording at `path`, with its own labels.
    pub fn whole(path: &std::path::Path) -> Self {
        let (name, spans) = (path.display().to_string(), vec![Span::default()]);
        Self { name, path: path.into(), with: Vec::new(), with_is_guessed: false, map: None, spans }
    }
}
