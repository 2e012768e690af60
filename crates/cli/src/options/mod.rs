//! The options that several commands share. Doc comments in this folder are help text.

mod maps;
mod reading;
mod training;
pub mod values;

use std::path::{Path, PathBuf, absolute};

use clap::Args;
use groundsense::Error;

pub use maps::{LimitArguments, MapArguments};
pub use reading::ReadingArguments;
pub use training::{Classifier, DATA, PresetName, kinds};

#[derive(Args)]
pub struct Outputs {
    /// Write the figures to a file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write a page with plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

impl Outputs {
    /// Both paths, which must differ.
    pub fn paths(&self) -> groundsense::Result<[Option<&Path>; 2]> {
        match [self.output.as_deref(), self.report.as_deref()] {
            [Some(a), Some(b)] if absolute(a).ok() == absolute(b).ok() => {
                Err(Error::in_file(a.display(), "cannot hold both the figures and the report"))
            }
            paths => Ok(paths),
        }
    }
}
