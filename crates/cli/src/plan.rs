//! The `plan` command.

use std::path::{Path, PathBuf};

use clap::Args;
use groundsense::plan::{self, Picture, PlanOptions, RouteFormat, Traversal};
use groundsense::{Error, Result};

use crate::destination::Destination;
use crate::job::Job;
use crate::map_arguments::{LimitArguments, MapArguments, point};

#[derive(Args)]
pub struct Plan {
    /// A .tif, .asc or .png of costs; with a model, of heights
    pub map: PathBuf,
    /// The start, in the map's metres east and north
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub from: [f64; 2],
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub to: [f64; 2],
    /// Write the route to a .csv, .json or .geojson file, or draw it on the map as a .png
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArguments,
    #[command(flatten)]
    pub reading: MapArguments,
}

impl Plan {
    fn options(&self) -> PlanOptions {
        PlanOptions { from: self.from, to: self.to, limits: self.limits.options(), stood_on: Vec::new() }
    }
}

impl Job<'_> {
    pub fn plan(&self, asked: &Plan) -> Result<()> {
        self.plan_with(asked, None, &asked.options(), &[])
    }

    /// `inputs` are the files that the model and the options were read from.
    fn plan_with(
        &self,
        asked: &Plan,
        model: Option<&dyn Traversal>,
        options: &PlanOptions,
        inputs: &[&Path],
    ) -> Result<()> {
        let output = asked.output.as_deref();
        let mut format = if self.json { RouteFormat::Json } else { RouteFormat::Csv };
        if let Some(output) = output {
            plan::check_output(output, &asked.map, &[inputs, asked.reading.colour.as_deref().as_slice()].concat())?;
            format = RouteFormat::of(output)?.unwrap_or(format);
        }
        let destination = Destination::open(output, false)?;
        let mut map = plan::read_map(&asked.map, &asked.reading.options(), self.terminal)?;
        let route = plan::route(&mut map, model, options, self.terminal)
            .map_err(|error| Error::in_file(asked.map.display(), error))?;
        self.terminal.clear();
        destination.put(&route.to_bytes(
            format,
            &map,
            if model.is_some() { Picture::Heights } else { Picture::Costs },
        )?)
    }
}
