//! The command line of the cost jobs. Doc comments here are its help text.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use groundsense::cost::{CostKind, Maps, Model, Preset, TrainOptions};
use groundsense::{Error, Footprint, Result};

use crate::options::values::{footprint, yaw};
use crate::options::{LimitArguments, MapArguments, Outputs, PresetName};

const TRAILS: &str = "Manifests with file and map columns, trails and --map, or bags";

#[derive(Subcommand)]
pub enum Cost {
    /// Learn what the ground costs this robot from its own driving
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
    pub model: PathBuf,
    /// The elevation map
    pub map: PathBuf,
    /// A .tif, .asc or .png file, or .yaml for Nav2
    #[arg(short, long, value_name = "FILE", required = true)]
    pub output: Option<PathBuf>,
    /// One heading, in radians from east, or as 90deg [default: the mean over eight]
    #[arg(long, visible_alias = "heading", value_parser = yaw, allow_hyphen_values = true)]
    pub yaw: Option<f64>,
    /// Also write each cost's uncertainty
    #[arg(long, value_name = "FILE")]
    pub uncertainty: Option<PathBuf>,
    /// Where the robot has been: the ground that it stood on is known
    #[arg(long, value_name = "FILE")]
    pub trail: Vec<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArguments,
    #[command(flatten)]
    pub reading: MapArguments,
}

#[derive(Args)]
pub struct Ground {
    /// The elevation map of the trails that no manifest gives one for
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    #[command(flatten)]
    pub reading: MapArguments,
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
    pub teacher: Vec<PathBuf>,
    /// Keep the teacher's first N layers as they are
    #[arg(long, value_name = "N", default_value_t = 0, requires = "teacher")]
    freeze: usize,
    /// Follow a published recipe, in place of the one that measures best
    #[arg(long)]
    preset: Option<PresetName>,
    /// Passes over the samples [default: 300 for the paper's recipe, else three, or 400 steps if that is more]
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
    pub fn maps(&self) -> Maps {
        Maps { shared: self.map.clone(), reading: self.reading.options() }
    }
}

impl Lesson {
    pub fn teachers(&self) -> Result<Vec<Model>> {
        self.teacher.iter().map(Model::load).collect()
    }

    /// What is not given is that of a model that it is `like`.
    pub fn options<'m>(
        &self,
        teachers: &'m [Model],
        like: Option<&Model>,
        ground: &Ground,
    ) -> Result<TrainOptions<'m>> {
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
