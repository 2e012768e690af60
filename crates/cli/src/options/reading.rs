//! The options that say how to read users' files.

use clap::Args;
use groundsense::Reading;

use super::values::{name_and_header, positive};

const HEADING: &str = "Reading files";

#[derive(Args, Clone)]
pub struct ReadingArguments {
    /// Samples a second, in tables that have no time column
    #[arg(long, value_name = "HZ", value_parser = positive, help_heading = HEADING)]
    rate: Option<f64>,
    /// A topic to read from bags; may be repeated [default: the one that fits]
    #[arg(long = "topic", value_name = "NAME", help_heading = HEADING)]
    topics: Vec<String>,
    /// Read a column under another name, as in "az (g)=Vertical" or time=Clock; may be repeated
    #[arg(long = "column", value_name = "NAME=HEADER", value_parser = name_and_header, help_heading = HEADING)]
    columns: Vec<(String, String)>,
}

impl ReadingArguments {
    pub fn reading(self) -> Reading {
        let Self { rate, topics, columns } = self;
        Reading { rate, topics, columns }
    }
}
