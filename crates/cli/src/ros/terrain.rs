//! `ros terrain`. Doc comments here are its help text.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use groundsense::terrain::{Caution, Governor, Model, Speeds};
use groundsense::{Error, Notice, Observer, Reading, Result};
use groundsense_ros2::{RosArguments, terrain};

use super::seconds;
use crate::options::values::{name_and_header, positive, positive_up_to};

const LIMIT: &str = "Speed limit";

#[derive(Args)]
#[command(after_help = "In: imu, and odom if there is any.\n\
    Out: speed_limit, ~/class, ~/probabilities, ~/status, ~/answer and /diagnostics.")]
pub struct Terrain {
    /// A model file from `terrain train`
    model: PathBuf,
    /// Another topic with channels that the model reads; may be repeated
    #[arg(long = "topic", value_name = "NAME")]
    topics: Vec<String>,
    /// Read a field as a channel, as in velL=/joint_states.left.velocity; may be repeated
    #[arg(long = "column", value_name = "NAME=FIELD", value_parser = name_and_header)]
    columns: Vec<(String, String)>,
    /// Seconds without a sample after which the IMU is silent
    #[arg(long, value_name = "S", default_value = "0.5", value_parser = seconds)]
    timeout: Duration,
    /// A speed for every class, in m/s or in %, as in ice=0.2,asphalt=1.5 [default: send no limit]
    #[arg(long, value_name = "CLASS=SPEED", value_delimiter = ',', value_parser = class_and_speed, help_heading = LIMIT)]
    speeds: Vec<(String, String)>,
    /// A class at least this probable holds the limit down to its speed
    #[arg(long, value_name = "P", default_value_t = Caution::USUAL.plausible, value_parser = positive_up_to(1.0), help_heading = LIMIT)]
    plausible: f64,
    /// Seconds of driving on faster ground before the limit begins to rise
    #[arg(long, value_name = "S", default_value_t = Caution::USUAL.hold, value_parser = positive, help_heading = LIMIT)]
    hold: f64,
    /// Seconds in which it then rises from the lowest speed to the highest
    #[arg(long, value_name = "S", default_value_t = Caution::USUAL.recovery, value_parser = positive, help_heading = LIMIT)]
    recovery: f64,
}

fn class_and_speed(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (class, speed) = text.rsplit_once(['=', ':']).ok_or("must be CLASS=SPEED, such as ice=0.2")?;
    Ok((class.trim().into(), speed.trim().into()))
}

impl Terrain {
    pub fn run(self, arguments: &RosArguments, observer: &dyn Observer) -> Result<()> {
        let Self { model, topics, columns, timeout, speeds, plausible, hold, recovery } = self;
        let model = Model::load(model)?;
        let speeds = (!speeds.is_empty()).then(|| Speeds::new(&model.classes(), &speeds)).transpose()?;
        if speeds.is_none() {
            observer.notice(Notice::Note(Error::new("without --speeds, no speed limit is sent")));
        }
        let governor = speeds.map(|speeds| Governor::new(speeds, Caution { plausible, hold, recovery }));
        let reading = Reading { rate: None, topics, columns };
        terrain::run(&model, terrain::Options { governor, timeout, reading }, arguments, observer)
    }
}
