//! The `plan` command.

use std::path::PathBuf;

use clap::Args;
use groundsense::cost::{self, Model, Robot};
use groundsense::plan::{self, Picture, PlanOptions, RouteFormat, Traversal};
use groundsense::{Data, Error, Result};

use crate::destination::Stream;
use crate::job::Job;
use crate::options::values::point;
use crate::options::{LimitArguments, MapArguments};

#[derive(Args)]
pub struct Plan {
    /// A .tif, .asc or .png of costs; with a model, of heights, or a bag
    pub map: PathBuf,
    /// The start, in the map's metres east and north
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub from: [f64; 2],
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub to: [f64; 2],
    /// A model file from `cost train`: the map is then read as heights, and cost depends on heading
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// Where the robot has been: the ground that it stood on is known
    #[arg(long, value_name = "FILE", requires = "model")]
    pub trail: Vec<PathBuf>,
    /// Write the route to a .csv, .json or .geojson file, or draw it on the map as a .png
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArguments,
    #[command(flatten)]
    pub reading: MapArguments,
}

impl Job<'_> {
    pub fn plan(&self, asked: &Plan) -> Result<()> {
        let output = asked.output.as_deref();
        let mut format = if self.json { RouteFormat::Json } else { RouteFormat::Csv };
        if let Some(output) = output {
            let inputs = asked.trail.iter().chain(&asked.model).chain(&asked.reading.colour);
            plan::check_output(output, &asked.map, &inputs.map(PathBuf::as_path).collect::<Vec<_>>())?;
            format = RouteFormat::of(output)?.unwrap_or(format);
            self.check(Data::default(), &[], &[Some(output)])?;
        }
        let model = asked.model.as_ref().map(Model::load).transpose()?;
        let stood_on = cost::read_stood_on(&asked.trail, &asked.reading.files(), self.observer)?;
        let options = PlanOptions { from: asked.from, to: asked.to, limits: asked.limits.options(), stood_on };
        let mut map = plan::read_map(&asked.map, &asked.reading.options(), self.observer)?;
        let robot = model.as_ref().map(|model| Robot::new(model, &map, self.observer)).transpose()?;
        let route = plan::route(&mut map, robot.as_ref().map(|robot| robot as &dyn Traversal), &options, self.observer)
            .map_err(|error| Error::in_file(asked.map.display(), error))?;
        let picture = if model.is_some() { Picture::Heights } else { Picture::Costs };
        self.put(output, || route.to_bytes(format, &map, picture))?;
        if !self.is_on_terminal() {
            self.write_rows(None, Stream::default(), |rows| route.write_rows(rows))?;
            let figures = serde_json::json!({ "cost": route.cost, "length_m": route.length_m });
            self.keep(|outcome| (outcome.figures, outcome.grids) = (figures, vec![map]));
        }
        Ok(())
    }
}
