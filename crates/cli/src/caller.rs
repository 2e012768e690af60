//! The commands for a caller in the same process, such as Python. It gets as values what a terminal would be shown.

use std::ffi::OsString;
use std::sync::{LazyLock, Mutex, PoisonError};

use clap::{CommandFactory, FromArgMatches};
use groundsense::report::Table;
use groundsense::rows::Column;
use groundsense::{Error, Grid, Observer, Result};

use crate::command::Arguments;
use crate::job::{Front, Job};

/// What a command made. Each fills the parts that it has.
#[derive(Default)]
pub struct Outcome {
    /// What `--json` would give.
    pub figures: serde_json::Value,
    /// The same for people.
    pub tables: Vec<Table>,
    /// What `--report` would write.
    pub page: Option<String>,
    #[allow(missing_docs)]
    pub columns: Vec<Column>,
    /// The bytes of a model file.
    pub model: Vec<u8>,
    /// A map, and then its uncertainty.
    pub grids: Vec<Grid>,
}

/// A caller need not have any result written.
fn relaxed(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| if arg.get_id() == "output" { arg.required(false) } else { arg }).mut_subcommands(relaxed)
}

/// Runs a command line on rayon's current pool. With `wants_all`, it also makes the results that only `--report` or
/// `--uncertainty` would ask for.
pub fn call(words: Vec<OsString>, wants_all: bool, observer: &dyn Observer) -> Result<Outcome> {
    // Building the parser takes longer than a small job.
    static PARSER: LazyLock<Mutex<clap::Command>> =
        LazyLock::new(|| Mutex::new(relaxed(Arguments::command().no_binary_name(true))));
    let matches = PARSER.lock().unwrap_or_else(PoisonError::into_inner).try_get_matches_from_mut(words);
    let arguments = matches.and_then(|matches| Arguments::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::new(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })?;
    let outcome = Mutex::default();
    Job { observer, front: Front::Caller(&outcome), json: false, wants_all }
        .run(arguments.command, &Default::default())?;
    Ok(outcome.into_inner().unwrap_or_else(PoisonError::into_inner))
}
