//! The terrain node: an IMU in; the class, its probabilities and a speed limit out.

mod inputs;
mod outputs;

use std::time::{Duration, Instant};

use groundsense::terrain::{self, Governor, Model};
use groundsense::{Observer, Reading, Result};

use crate::sensor::SHOWN;
use crate::{Diagnostics, Level, Node, RosArguments, Status};
use inputs::Inputs;
use outputs::Outputs;

/// The node's name, unless it is remapped.
const NAME: &str = "terrain";
/// Silence and Ctrl-C are noticed within this time.
const TICK: Duration = Duration::from_millis(50);

/// How the node runs.
pub struct Options {
    /// Without one, no speed limit is sent.
    pub governor: Option<Governor>,
    /// How overdue an answer may be before the ground counts as unknown.
    pub timeout: Duration,
    /// Further topics, and names for their fields.
    pub reading: Reading,
}

/// What the latest answer said.
struct Latest {
    at: Instant,
    label: usize,
    confidence: f32,
}

/// Runs until `observer` says to stop.
pub fn run(model: &Model, options: Options, arguments: &RosArguments, observer: &dyn Observer) -> Result<()> {
    let Options { governor, timeout, reading } = options;
    let mut node = Node::new(NAME, arguments, observer)?;
    let mut outputs = Outputs::new(&mut node, model, governor)?;
    let mut diagnostics = Diagnostics::new(&mut node)?;
    let mut inputs = Inputs::new(&mut node, model, reading, observer)?;
    let hop = Duration::from_secs_f64(model.chain().hop as f64 / f64::from(model.chain().rate));
    let (mut latest, mut doubt, mut answers, mut next_look) = (None, None, 0_u64, Instant::now());
    while !observer.should_stop() {
        inputs.take(&node, |answer| {
            outputs.answer(&node, answer);
            let (at, label, confidence) = (Instant::now(), answer.label, answer.confidence());
            (latest, answers) = (Some(Latest { at, label, confidence }), answers + 1);
            match answer.status {
                terrain::Status::Unfamiliar => doubt = Some((at, "the ground is unfamiliar")),
                terrain::Status::Gap => doubt = Some((at, "samples are lost, time jumped, or a companion is silent")),
                _ => {}
            }
        });
        if Instant::now() >= next_look {
            next_look = Instant::now() + TICK;
            inputs.find_companions(&mut node)?;
            let is_silent = inputs.imu.silence() > timeout;
            latest.take_if(|own| is_silent || own.at.elapsed() > hop + timeout);
            if latest.is_none() {
                outputs.no_answer(&node, if is_silent { "silent" } else { "waiting" });
            }
            outputs.repeat_limit(&node);
            let status = match &latest {
                None if is_silent => inputs.silent(&node),
                None => inputs.hindrance().unwrap_or(Status::new(Level::Warn, "waiting for a whole window")),
                Some(_) => match doubt.filter(|own| own.0.elapsed() < SHOWN) {
                    Some((_, cause)) => Status::new(Level::Warn, cause),
                    None => inputs.troubles.status(Level::Warn).unwrap_or(Status::new(Level::Ok, "tracking")),
                },
            };
            diagnostics.report(&node, observer, status, || {
                let of_latest = latest.iter().flat_map(|own| {
                    [("class", model.classes()[own.label].into()), ("confidence", format!("{:.3}", own.confidence))]
                });
                let counts = [
                    ("answers", answers),
                    ("messages", inputs.imu.messages),
                    ("lost", inputs.imu.lost),
                    ("left_out", inputs.troubles.count),
                ];
                let limit = outputs.limit().map(|limit| ("speed_limit", format!("{limit:.3}")));
                of_latest.chain(limit).chain(counts.map(|(name, count)| (name, count.to_string()))).collect()
            });
        }
        node.wait(next_look.saturating_duration_since(Instant::now()));
    }
    outputs.conclude(&node);
    inputs.conclude();
    Ok(())
}
