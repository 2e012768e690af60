//! The cost commands. Doc comments here are their help text.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use groundsense::cost::{self, CostKind, MapOptions, Maps, Model, Preset, TrainOptions};
use groundsense::report::cost as report;
use groundsense::{Data, Error, Footprint, Result, plan};
use serde_json::json;

use crate::arguments::{Outputs, PresetName};
use crate::job::Job;
use crate::map_arguments::{LimitArguments, MapArguments, footprint};

const TRAILS: &str = "Manifests with file and map columns, trails and --map, or bags";

#[derive(Subcommand)]
pub enum Cost {
    /// Learn what the ground costs this robot from its own driving
    #[command(
        after_help = "Example: groundsense cost train drive.csv --map yard.tif --cost velocity --footprint 1.0x0.67 -o rover.model"
    )]
    #[command(mut_arg("cost", |arg| arg.required(true)), mut_arg("footprint", |arg| arg.required(true)))]
    Train {
        #[arg(required = true, help = TRAILS)]
        data: Vec<PathBuf>,
        /// The model file to write
        #[arg(short, long, value_name = "MODEL", required = true)]
        output: Option<PathBuf>,
        #[command(flatten)]
        lesson: Lesson,
        #[command(flatten)]
        ground: Ground,
    },
    /// Score training, or a given model, on runs that it has not seen; with --teacher, against learning alone
    Evaluate {
        #[arg(required = true, help = TRAILS)]
        data: Vec<PathBuf>,
        /// Score this model. With --teacher, it only gives the cost, the footprint and the preset
        #[arg(long, conflicts_with_all = ["cost", "footprint", "preset"])]
        model: Option<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
        #[command(flatten)]
        lesson: Lesson,
        #[command(flatten)]
        ground: Ground,
    },
    /// Give the cost of driving forward from each pose, and its uncertainty
    Predict {
        /// A model file from `cost train`
        model: PathBuf,
        /// The elevation map
        map: PathBuf,
        /// A table of x, y and yaw; - is standard input
        poses: PathBuf,
        /// Write the rows to a file
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        reading: MapArguments,
    },
    /// Turn an elevation map into a cost map
    Map(CostMap),
}

#[derive(Args)]
pub struct CostMap {
    /// A model file from `cost train`
    model: PathBuf,
    /// The elevation map
    map: PathBuf,
    /// A .tif, .asc or .png file, or .yaml for Nav2
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Option<PathBuf>,
    /// One heading, in radians from east, or as 90deg [default: the mean over eight]
    #[arg(long, visible_alias = "heading", value_parser = yaw, allow_hyphen_values = true)]
    yaw: Option<f64>,
    /// Also write each cost's uncertainty
    #[arg(long, value_name = "FILE")]
    uncertainty: Option<PathBuf>,
    /// Where the robot has been: the ground that it stood on is known
    #[arg(long, value_name = "FILE")]
    trail: Vec<PathBuf>,
    #[command(flatten)]
    limits: LimitArguments,
    #[command(flatten)]
    reading: MapArguments,
}

fn yaw(text: &str) -> std::result::Result<f64, &'static str> {
    let degrees =
        text.strip_suffix("deg").or(text.strip_suffix('°')).and_then(|number| number.parse().ok()).map(f64::to_radians);
    degrees
        .or(text.parse().ok())
        .filter(|yaw: &f64| yaw.abs() <= TAU + 0.01)
        .ok_or("give radians from east, or degrees as 90deg")
}

#[derive(Args)]
pub struct Ground {
    /// The elevation map of the trails that no manifest gives one for
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    reading: MapArguments,
}

#[derive(Args)]
pub struct Lesson {
    /// velocity, slope, difference, tilt, vibration or column:NAME
    #[arg(long, value_name = "KIND")]
    cost: Option<CostKind>,
    /// The ground that the robot covers, in metres, such as 1.0x0.67
    #[arg(long, value_name = "LENGTHxWIDTH", value_parser = footprint)]
    footprint: Option<Footprint>,
    /// Start from another robot's model, or from this robot's last. May be given several times
    #[arg(long, value_name = "MODEL")]
    teacher: Vec<PathBuf>,
    /// Keep the teacher's first N layers as they are
    #[arg(long, value_name = "N", default_value_t = 0, requires = "teacher")]
    freeze: usize,
    /// Follow a published recipe, in place of the one that measures best
    #[arg(long)]
    preset: Option<PresetName>,
    /// Passes over the samples [default: 300 for the paper's recipe, else 700 steps]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    epochs: Option<u32>,
    /// Read only heights, though the maps have colour
    #[arg(long, alias = "no-color")]
    no_colour: bool,
    /// The same data and seed give the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Ground {
    fn maps(&self) -> Maps {
        Maps { shared: self.map.clone(), reading: self.reading.options() }
    }
}

impl Lesson {
    fn teachers(&self) -> Result<Vec<Model>> {
        self.teacher.iter().map(Model::load).collect()
    }

    /// What is not given is that of a model that it is `like`.
    fn options<'m>(&self, teachers: &'m [Model], like: Option<&Model>, ground: &Ground) -> Result<TrainOptions<'m>> {
        let footprint = self
            .footprint
            .or(like.map(Model::footprint))
            .ok_or_else(|| Error::new("give --footprint LENGTHxWIDTH, or --model"))?;
        let kind = self
            .cost
            .clone()
            .or(like.map(|model| model.kind().clone()))
            .ok_or_else(|| Error::new("give --cost KIND, or --model"))?;
        let is_paper = self.preset.is_some() || like.is_some_and(|model| model.chain().recipe.is_paper);
        Ok(TrainOptions {
            preset: if is_paper { Preset::Paper } else { Preset::Default },
            teachers: teachers.iter().collect(),
            freeze: self.freeze,
            epochs: self.epochs.map(|epochs| epochs as usize),
            ignores_colour: self.no_colour,
            maps: ground.maps(),
            seed: self.seed,
            ..TrainOptions::new(kind, footprint)
        })
    }
}

impl Job<'_> {
    fn open_trails(
        &self,
        paths: &[PathBuf],
        ground: &Ground,
        models: &[&Path],
        outputs: &[Option<&Path>],
    ) -> Result<Data> {
        let others = [ground.map.as_deref(), ground.reading.colour.as_deref()]
            .into_iter()
            .chain(models.iter().copied().map(Some));
        self.check(Data::open_with(paths, ground.reading.files(), self.observer)?, &others.collect::<Vec<_>>(), outputs)
    }

    fn cost_map(&self, asked: &CostMap) -> Result<()> {
        let inputs: Vec<&Path> =
            asked.trail.iter().chain([&asked.model]).chain(&asked.reading.colour).map(PathBuf::as_path).collect();
        let mut files = asked.output.as_deref().map(cost::cost_files).transpose()?.unwrap_or_default();
        for file in asked.uncertainty.as_deref().map(cost::cost_files).transpose()?.into_iter().flatten() {
            if files.contains(&file) {
                return Err(Error::in_file(file.display(), "cannot be part of both the costs and their uncertainty"));
            }
            files.push(file);
        }
        files.iter().try_for_each(|file| plan::check_output(file, &asked.map, &inputs))?;
        asked.output.as_deref().map(groundsense::OutputFile::create).transpose()?;
        let (model, stood_on) =
            (Model::load(&asked.model)?, cost::read_stood_on(&asked.trail, &asked.reading.files(), self.observer)?);
        let options = MapOptions {
            yaw: asked.yaw,
            limits: asked.limits.options(),
            stood_on,
            with_uncertainty: asked.uncertainty.is_some() || self.wants_all,
        };
        let map = cost::map(
            &model,
            &mut plan::read_map(&asked.map, &asked.reading.options(), self.observer)?,
            &options,
            self.observer,
        )?;
        asked.output.iter().try_for_each(|path| cost::write_costs(path, &map.costs, None))?;
        asked
            .uncertainty
            .as_deref()
            .zip(map.uncertainty.as_ref())
            .map_or(Ok(()), |(path, grid)| cost::write_costs(path, grid, None))?;
        let figures = json!({ "rows": map.costs.place.rows, "cols": map.costs.place.cols, "max_step": map.limits.step, "max_slope": map.limits.slope });
        self.show(None, &figures, &report::map_tables(&map))?;
        self.keep(|outcome| outcome.grids = [map.costs].into_iter().chain(map.uncertainty).collect());
        Ok(())
    }

    pub fn cost(&self, command: Cost) -> Result<()> {
        match command {
            Cost::Train { data, output, lesson, ground } => {
                // A robot's own last model may be its teacher and its output at once.
                let (data, teachers) =
                    (self.open_trails(&data, &ground, &[], &[output.as_deref()])?, lesson.teachers()?);
                let options = lesson.options(&teachers, None, &ground)?;
                let strangers = lesson
                    .teacher
                    .iter()
                    .zip(&teachers)
                    .filter(|own| (own.1.kind(), own.1.footprint()) != (&options.kind, options.footprint));
                let strangers: Vec<_> = strangers.map(|own| own.0.as_path()).collect();
                output.iter().try_for_each(|output| data.check_output(output, &strangers))?;
                let model = cost::train(&data, &options, self.observer)?;
                let figures = json!({ "held_out": model.summary(), "max_step": model.limits().step, "max_slope": model.limits().slope });
                self.deliver(model.bytes(), output.as_deref(), &figures, &report::model_tables(&model))
            }
            Cost::Evaluate { data, model, outputs, lesson, ground } => {
                let models: Vec<&Path> = lesson.teacher.iter().chain(&model).map(PathBuf::as_path).collect();
                let (data, teachers) =
                    (self.open_trails(&data, &ground, &models, &outputs.paths()?)?, lesson.teachers()?);
                let evaluation = match model.as_ref().map(Model::load).transpose()? {
                    Some(model) if teachers.is_empty() => {
                        cost::evaluate_model(&model, &data, &ground.maps(), self.observer)?
                    }
                    like => cost::evaluate(&data, &lesson.options(&teachers, like.as_ref(), &ground)?, self.observer)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Cost::Predict { model, map, poses, output, reading } => {
                let inputs: Vec<&Path> =
                    [&model, &poses].into_iter().chain(&reading.colour).map(PathBuf::as_path).collect();
                output.as_deref().map_or(Ok(()), |output| plan::check_output(output, &map, &inputs))?;
                let (model, poses) = (Model::load(&model)?, cost::read_poses(&poses, &reading.files())?);
                let predictions = cost::predict(
                    &model,
                    &plan::read_map(&map, &reading.options(), self.observer)?,
                    &poses,
                    self.observer,
                )?;
                self.write_rows(output.as_deref(), false, |rows| cost::write_predictions(&poses, &predictions, rows))
            }
            Cost::Map(asked) => self.cost_map(&asked),
        }
    }
}
