//! The cost node: maps or clouds in, and cost maps and paths out.
//!
//! One thread hears all topics. Mapping, planning and training each have others, so none of them holds up the rest.

mod background;
mod input;
mod learning;
mod messages;
mod outputs;
mod senses;
mod voice;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use groundsense::cost::Model;
use groundsense::cost::live::{Scene, SceneOptions};
use groundsense::plan::LimitOptions;
use groundsense::{Observer, Result};

use crate::{Diagnostics, Level, Node, RosArguments, Status};
use learning::Learning;
use outputs::{Mapper, Planner};
use senses::Senses;
use voice::Voice;

const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// How the cost node runs.
#[derive(Clone, Debug)]
pub struct CostOptions {
    /// The model file, which is only read.
    pub model: PathBuf,
    /// A GridMap's layer of heights, in place of `elevation`.
    pub layer: Option<String>,
    /// The most cost maps a second.
    pub rate: f64,
    /// Whether each heading has a layer too.
    pub headings: bool,
    #[allow(missing_docs)]
    pub limits: LimitOptions,
    #[allow(missing_docs)]
    pub scene: SceneOptions,
    /// Whether it learns while the robot drives.
    pub learn: bool,
    /// The folder of the learned model, in place of the model's.
    pub save_in: Option<PathBuf>,
    /// Whether it offers its model to other robots, and learns from theirs.
    pub share: bool,
}

/// Runs the node until `observer` asks it to stop.
pub fn run(options: &CostOptions, arguments: &RosArguments, observer: &dyn Observer) -> Result<()> {
    let original = Arc::new(Model::load(&options.model)?);
    options.limits.or(original.limits())?;
    let mut scene = Scene::new(options.scene.clone(), original.footprint())?;
    let node = &mut Node::new("cost", arguments, observer)?;
    let voice = &Voice::new(node.name(), observer);
    let mut learning = options.learn.then(|| Learning::new(node, &original, options, voice)).transpose()?;
    let (mut mapper, mut planner) = (Mapper::new(node, options)?, Planner::new(node, options)?);
    let (mut senses, mut diagnostics) = (Senses::new(node, options)?, Diagnostics::new(node)?);
    while !observer.should_stop() {
        let odometry = senses.hear(node, &mut scene, voice)?;
        if let Some(learning) = &mut learning {
            learning.step(node, &odometry, &mut scene, voice)?;
        }
        let model = learning.as_ref().map_or(&original, Learning::model);
        mapper.publish(node, voice)?;
        let due = mapper.start(&mut scene, model);
        planner.step(node, &mut scene, model, voice)?;
        let fault = senses.fault(node, &scene).or_else(|| mapper.fault());
        let lack = learning.as_ref().and_then(Learning::lack).map(|cause| Status::new(Level::Warn, cause));
        let idle = || Status::new(Level::Warn, "waiting for a map or a cloud");
        let status = fault.or((scene.version() == 0).then(idle)).or(lack);
        let values = || mapper.values().into_iter().chain(learning.iter().flat_map(Learning::values)).collect();
        diagnostics.report(node, observer, status.unwrap_or(Status::new(Level::Ok, "mapping")), values);
        node.wait(due.map_or(LONGEST_WAIT, |due| due.min(LONGEST_WAIT)));
    }
    Ok(())
}
