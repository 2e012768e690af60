//! The `inspect` command.

use std::path::PathBuf;

use clap::Args;
use groundsense::{Notice, Result, inspect, report};

use crate::job::Job;
use crate::options::MapArguments;

#[derive(Args)]
pub struct Inspect {
    /// Recordings, bags, sounds, maps, clouds, models, manifests or folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: MapArguments,
}

impl Job<'_> {
    /// As JSON, one file is an object, and several are a list.
    pub fn inspect(&self, Inspect { files, reading }: &Inspect) -> Result<()> {
        let mut found = Vec::new();
        for (done, file) in files.iter().enumerate() {
            self.observer.progress("inspecting", done, files.len());
            match inspect::inspect(file, &reading.files(), &reading.options(), self.observer) {
                Ok(inspection) => found.push(inspection),
                Err(error) if found.is_empty() && done + 1 == files.len() => return Err(error),
                Err(error) => self.observer.notice(Notice::Damage(error)),
            }
        }
        let tables: Vec<_> = found.iter().flat_map(report::inspection_tables).collect();
        if files.len() == 1 { self.show(None, &found[0], &tables) } else { self.show(None, &found, &tables) }
    }
}
