use std::path::PathBuf;

/// A time as a user wrote it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// Seconds on the recording's clock, or from its start.
    Seconds(f64),
    /// Hours, minutes and seconds without a date, as seconds.
    TimeOfDay(f64),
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
    /// The stretches to use; at least one.
    pub spans: Vec<Span>,
}
