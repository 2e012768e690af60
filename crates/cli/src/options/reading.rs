//! The options that say how to read users' files. Doc comments here are their help text.

use clap::Args;
use groundsense::Reading;

use crate::arguments::positive;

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

pub fn name_and_header(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').map(|(name, header)| (name.trim().to_owned(), header.trim().to_owned()));
    pair.filter(|(name, header)| !name.is_empty() && !header.is_empty())
        .ok_or("must be NAME=HEADER, such as az=Vertical")
}

impl ReadingArguments {
    pub fn reading(self) -> Reading {
        let Self { rate, topics, columns } = self;
        Reading { rate, topics, columns }
    }
}
