//! `ros vehicle`. Doc comments here are its help text.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use groundsense::Result;
use groundsense::vehicle::{Model, RawFormat};
use groundsense_ros2::{RosArguments, vehicle};

use super::seconds;
use crate::job::Job;
use crate::options::values::within;
use crate::vehicle::BACKGROUND;

#[derive(Args)]
#[command(after_help = "In: audio, audio_info, and with --triggers trigger.\n\
    Out: ~/events, ~/class and /diagnostics.")]
pub struct Vehicle {
    /// Name each vehicle's class with this model from `vehicle train`
    #[arg(long)]
    model: Option<PathBuf>,
    #[arg(long, value_name = "FILE", requires = "model", help = BACKGROUND)]
    background: Option<PathBuf>,
    /// The sound's encoding, rate and channels, such as s16le:48000:1 [default: from audio_info, or its own header]
    #[arg(long, value_name = "FORMAT")]
    raw: Option<RawFormat>,
    /// Vehicles are those that a laser, loop or radar reports on the topic trigger
    #[arg(long)]
    triggers: bool,
    /// Seconds from a trigger until its vehicle passes the microphone
    #[arg(long, value_name = "S", default_value_t = 0.0, requires = "triggers", allow_negative_numbers = true)]
    #[arg(value_parser = within(-60.0..=60.0))]
    trigger_offset: f64,
    /// Seconds without a message after which the sound has stopped
    #[arg(long, value_name = "S", default_value = "2", value_parser = seconds)]
    timeout: Duration,
}

impl Vehicle {
    pub fn run(self, job: &Job<'_>, arguments: &RosArguments) -> Result<()> {
        let Self { model, background, raw, triggers, trigger_offset, timeout } = self;
        let model = model.map(Model::load).transpose()?;
        let classifier = model.as_ref().map(|model| job.classifier(model, background.as_deref())).transpose()?;
        let (model, trigger_offset) = (model.as_ref().zip(classifier), triggers.then_some(trigger_offset));
        vehicle::run(vehicle::Options { model, raw, trigger_offset, timeout }, arguments, job.observer)
    }
}
