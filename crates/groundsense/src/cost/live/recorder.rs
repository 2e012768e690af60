//! Odometry and commands, as samples of what the ground cost.

use groundsense_core::ground::Recipe;
use groundsense_data::{Error, Footprint, Pose, Result, Run, Trail};
use groundsense_formats::robot::{COMMAND_TIMEOUT, RESTART};
use groundsense_navigate::agreement::height;
use groundsense_navigate::experience::{self, Felt, HORIZON, Surroundings};
use groundsense_navigate::limits::mark_stood_on;

use super::{Odometry, Scene};
use crate::cost::surface::{Surface, crop, heights_for};
use crate::cost::training::dataset::write_rows;
use crate::cost::training::sensors::Series;
use crate::cost::{CostKind, Model};

/// Poses that are closer in time add nothing.
const LEAST_STEP: f64 = 0.004;
/// A step of more metres, and more metres a second, is a reset of the odometry.
const LEAP: [f64; 2] = [0.5, 10.0];
/// A robot that gains less than so many metres in so many seconds is held by something, such as its emergency stop.
const HELD: [f64; 2] = [0.02, 3.0];
/// Seconds of an IMU that are kept.
const SHAKING_SECONDS: f64 = 10.0;

/// Some samples, in the order of driving.
#[derive(Clone, Default)]
pub struct Gathered {
    /// For each, its features.
    pub(super) rows: Vec<f32>,
    pub(super) costs: Vec<f32>,
}

impl Gathered {
    /// What was felt: about ten costs for each second.
    pub fn costs(&self) -> &[f32] {
        &self.costs
    }
}

/// Holds the last two seconds of driving. Costs are measured in the odometry's frame, which does not jump when the
/// robot is localised, and the ground is read from the map.
pub struct Recorder {
    kind: CostKind,
    recipe: Recipe,
    footprint: Footprint,
    frame: String,
    run: Run,
    /// The last command, and the stamp of the first pose after it.
    command: Option<([f32; 3], Option<f64>)>,
    shaking: Series,
    last_shaken: f64,
    /// Where the robot was when it last made way.
    anchor: Pose,
}

impl Recorder {
    /// For the cost and the patch of `model`.
    pub fn new(model: &Model) -> Result<Self> {
        if let CostKind::Column(_) = model.kind() {
            return Err(Error::new(format!("{} cannot be learned live: no topic gives that column", model.kind())));
        }
        let (frame, command, shaking, last_shaken) = Default::default();
        let (kind, recipe, footprint) = (model.kind().clone(), model.chain().recipe, model.footprint());
        let run = Run { values: vec![Vec::new(); 3], ..Run::default() };
        Ok(Self { kind, recipe, footprint, frame, run, command, shaking, last_shaken, anchor: Pose::ORIGIN })
    }

    /// Takes the commanded metres a second forward and to the left, and radians a second.
    pub fn command(&mut self, command: [f32; 3]) {
        self.command = Some((command, None));
    }

    /// Takes an accelerometer's m/s², which only the `vibration` cost needs.
    pub fn acceleration(&mut self, time: f64, axes: [f64; 3]) {
        if time < self.last_shaken - RESTART {
            self.shaking = Series::default();
        }
        if time != self.last_shaken {
            self.shaking.push(time, &axes.map(|value| value as f32));
        }
        if time.floor() != self.last_shaken.floor() {
            self.shaking.forget_before(time - SHAKING_SECONDS);
        }
        self.last_shaken = time;
    }

    fn forget(&mut self, poses: usize) {
        self.run.poses.drain(..poses);
        self.run.values.iter_mut().for_each(|column| drop(column.drain(..poses)));
    }

    /// Takes the body's odometry, and about once a second gives samples. The error says why driving gave none.
    pub fn odometry(&mut self, Odometry { frame, pose, .. }: &Odometry, scene: &mut Scene) -> Result<Gathered> {
        let mut gathered = Ok(Gathered::default());
        if let Some(last) = self.run.poses.last() {
            let seconds = pose.time - last.time;
            let has_leapt = apart(pose, last) > LEAP[0] + LEAP[1] * seconds.abs();
            if has_leapt || seconds < -RESTART || *frame != self.frame {
                // After a reset, the map may no longer be the one that was driven on.
                self.forget(self.run.poses.len());
            } else if seconds < LEAST_STEP {
                return gathered;
            }
        }
        if self.run.poses.is_empty() {
            (self.frame, self.anchor) = (frame.clone(), *pose);
        }
        let held =
            self.command.as_mut().map(|(command, since)| (*command, pose.time - *since.get_or_insert(pose.time)));
        let command = held.filter(|own| (0.0..=COMMAND_TIMEOUT).contains(&own.1)).map_or([f32::NAN; 3], |own| own.0);
        self.run.values.iter_mut().zip(command).for_each(|(column, value)| column.push(value));
        self.run.poses.push(*pose);
        if apart(pose, &self.anchor) > HELD[0] {
            self.anchor = *pose;
        }
        if pose.time - self.run.poses[0].time >= 2.0 * HORIZON - 1e-6 {
            gathered = self.gather(scene);
            self.forget(self.run.poses.partition_point(|own| own.time + HORIZON <= pose.time + 1e-6));
        }
        gathered
    }

    fn gather(&self, scene: &mut Scene) -> Result<Gathered> {
        let (poses, lacks) = (&self.run.poses, |cause: &str| Error::new(format!("nothing is learned: {cause}")));
        let (first, last) = (&poses[0], &poses[poses.len() - 1]);
        if last.time - self.anchor.time > HELD[1] {
            return Ok(Gathered::default());
        }
        let is_level = |pose: &Pose| pose.attitude[1] == 0.0 && pose.attitude[2] == 0.0;
        if matches!(self.kind, CostKind::Slope | CostKind::Difference) && poses.iter().all(is_level) {
            return Err(lacks("the odometry has no roll or pitch"));
        }
        let is_commanded = self.run.values[0].iter().any(|speed| speed.is_finite());
        let needs_commands = is_commanded || self.kind == CostKind::Velocity;
        if needs_commands && !is_commanded {
            let has_moved = apart(first, last) > HELD[0];
            return if has_moved {
                Err(lacks("the robot moves, and no commanded speed comes"))
            } else {
                Ok(Gathered::default())
            };
        }
        let placed = scene.on_map(&self.frame).and_then(|odometry| Ok((odometry, scene.view()?)));
        let (odometry, view) = placed.map_err(|error| lacks(&error.cause))?;
        let on_map: Vec<Pose> =
            poses.iter().step_by(poses.len().div_ceil(20)).map(|pose| odometry.carry(pose)).collect();
        let mut map = crop(&view.heights, [0, 1].map(|axis| on_map[0].position[axis]));
        mark_stood_on(&mut map, self.footprint, &[view.stood_on, on_map].concat());
        let ground = |[x, y]: [f64; 2]| {
            let [x, y, _] = odometry.place([x, y, first.position[2]]);
            height(&map, [x, y])
        };
        let around =
            Surroundings { footprint: self.footprint, height: &ground, sensed: &|times| self.shaking.over(times) };
        let columns = ["v_cmd", "vy_cmd", "w_cmd"].into_iter().filter(|_| needs_commands).map(String::from).collect();
        let felt = experience::felt(&Trail { columns, ..Trail::default() }, &self.run, &self.kind, &around)
            .map_err(Error::new)?;
        if self.kind == CostKind::Vibration && self.shaking.over(first.time..last.time).is_none() {
            return Err(lacks("no IMU comes on the odometry's clock"));
        }
        let moved =
            |own: &Felt| Felt { pose: odometry.carry(&own.pose), heading: own.heading + odometry.yaw(), ..*own };
        let felt: Vec<Felt> = felt.iter().filter(|own| (own.cost as f32).is_normal()).map(moved).collect();
        let (dims, heights) = (self.recipe.shape().values(), heights_for(self.recipe, &map));
        let (surface, mut rows) =
            (Surface { recipe: self.recipe, map: &map, heights: &heights }, vec![0.0; felt.len() * dims]);
        let known = write_rows(surface, &felt.iter().map(|own| (own.cost as f32, own)).collect::<Vec<_>>(), &mut rows);
        rows.truncate(known.len() * dims);
        if known.is_empty() && !felt.is_empty() {
            return Err(lacks("the robot drives on ground that the map does not know"));
        }
        Ok(Gathered { rows, costs: known.iter().map(|own| own.0).collect() })
    }
}

fn apart(a: &Pose, b: &Pose) -> f64 {
    (a.position[0] - b.position[0]).hypot(a.position[1] - b.position[1])
}
