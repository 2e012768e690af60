//! Where the robot is, and what lies around it.

use std::collections::VecDeque;
use std::sync::Arc;

use groundsense_data::{Error, Footprint, Grid, Pose, Result};
use groundsense_formats::robot::{Frames, RESTART, Sweep, base_rank, is_fixed};
use groundsense_navigate::elevation::{DEFAULT_CELL, Rig};

use super::View;
use crate::map::{BuildOptions, Rolling};

/// The most cells to a side of a map from clouds.
const MOST_SIDE: f64 = 2000.0;
/// A cloud waits for its transforms for so many seconds of later clouds.
const PATIENCE: f64 = 1.0;
const MOST_WAITING: usize = 64;
/// Seconds for which a link that is seldom sent, such as a localiser's, holds.
const HELD: f64 = 10.0;
/// A pose that is older than the map by so many seconds does not say where the robot is.
const STALE: f64 = 2.0;
const MOST_STOOD_ON: usize = 1000;

/// How a [`Scene`] finds the robot and maps clouds. Lengths are metres.
#[derive(Clone, Debug)]
pub struct SceneOptions {
    /// The frame to map clouds in. Without it, the nearest fixed frame above the cloud's: usually `odom`.
    pub frame: Option<String>,
    /// The robot's body. Without it, the frame that is named as one, or else the odometry's.
    pub base: Option<String>,
    /// The side of the map that is made of clouds.
    pub size: f64,
    #[allow(missing_docs)]
    pub cell: f64,
    /// What is further above the ground is passed under.
    pub clearance: f64,
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self { frame: None, base: None, size: 15.0, cell: DEFAULT_CELL, clearance: BuildOptions::default().clearance }
    }
}

/// The `pose` of the frame `child` in `frame`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Odometry {
    pub frame: String,
    pub child: String,
    pub pose: Pose,
}

/// The latest map, and the frames that place the robot on it.
pub struct Scene {
    options: SceneOptions,
    body: Footprint,
    frames: Frames,
    odometry: Option<Odometry>,
    waiting: VecDeque<Sweep>,
    rolling: Rolling,
    /// The frame and stamp of the latest map or cloud.
    stamp: Option<(String, f64)>,
    /// `None` while there are clouds that it does not show yet.
    map: Option<Arc<Grid>>,
    stood_on: VecDeque<Pose>,
    version: u64,
}

impl Scene {
    /// For a robot with this `body`, whose returns are left out of clouds.
    pub fn new(options: SceneOptions, body: Footprint) -> Result<Self> {
        let side = (options.size / options.cell).round();
        if !((2.0..=MOST_SIDE).contains(&side) && options.cell >= 0.001 && options.clearance >= 0.001) {
            return Err(Error::new(format!(
                "--size must be from 2 to {MOST_SIDE} cells, and --cell and --clearance at least 0.001 m"
            )));
        }
        let rolling = Rolling::new(side as usize, options.cell, options.clearance);
        let (frames, odometry, waiting, stamp, map, stood_on) = Default::default();
        Ok(Self { options, body, frames, odometry, waiting, rolling, stamp, map, stood_on, version: 0 })
    }

    /// Grows with each map, and with each cloud that is placed.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Takes the `pose` of `child` in `parent`.
    pub fn transform(&mut self, parent: &str, child: &str, pose: Pose, is_static: bool) {
        self.frames.add(parent, child, pose, is_static);
        self.place_waiting();
    }

    fn base(&self, joined_to: &str) -> Option<&str> {
        self.options.base.as_deref().or_else(|| match self.frames.bases(|own| self.frames.joins(joined_to, own))[..] {
            [only] => Some(only),
            _ => self.odometry.as_ref().map(|own| &*own.child),
        })
    }

    /// Takes odometry, and returns it as that of the robot's body.
    pub fn odometry(&mut self, mut odometry: Odometry) -> Odometry {
        let base =
            self.base(&odometry.child).map(str::to_owned).filter(|base| self.frames.joins(base, &odometry.child));
        let on_child =
            |base: String| Some((self.frames.find_near(&odometry.child, &base, odometry.pose.time, HELD)?, base));
        if let Some((body, base)) = base.and_then(on_child) {
            (odometry.pose, odometry.child) = (odometry.pose.carry(&body), base);
        }
        self.odometry.insert(odometry).clone()
    }

    /// What was seen in another frame, or before time jumped back, lies elsewhere.
    fn advance(&mut self, frame: &str, time: f64) {
        if self.stamp.as_ref().is_some_and(|last| last.0 != frame || time < last.1 - RESTART) {
            self.rolling.forget();
            self.stood_on.clear();
        }
        (self.stamp, self.version) = (Some((frame.into(), time)), self.version + 1);
        let has_moved = |robot: &Pose| {
            let apart =
                |last: &Pose| (last.position[0] - robot.position[0]).hypot(last.position[1] - robot.position[1]);
            self.stood_on.back().is_none_or(|last| apart(last) > self.body.length / 8.0)
        };
        if let Some(robot) = self.robot().ok().filter(has_moved).filter(|_| base_rank(frame).is_none()) {
            self.stood_on.drain(..self.stood_on.len().saturating_sub(MOST_STOOD_ON - 1));
            self.stood_on.push_back(robot);
        }
    }

    /// Takes a map of heights, which replaces the last.
    pub fn map(&mut self, frame: &str, time: f64, heights: Grid) {
        self.advance(frame, time);
        self.map = Some(Arc::new(heights));
    }

    /// Takes a cloud, which waits for TF to place it. The error says why an earlier one was given up.
    pub fn cloud(&mut self, sweep: Sweep) -> Result<()> {
        let now = sweep.time;
        self.waiting.push_back(sweep);
        self.place_waiting();
        let mut outcome = Ok(());
        while self.waiting.len() > MOST_WAITING
            || self.waiting.front().is_some_and(|own| (now - own.time).abs() > PATIENCE)
        {
            // A slow link may never catch up with the clouds, and then holds its last pose.
            let Some(sweep) = self.waiting.pop_front() else { break };
            match self.placing(&sweep, PATIENCE) {
                Ok(placing) => self.place(sweep, placing),
                Err(error) => outcome = Err(error),
            }
        }
        self.place_waiting();
        outcome
    }

    fn place_waiting(&mut self) {
        while let Some(placing) = self.waiting.front().and_then(|sweep| self.placing(sweep, 0.0).ok()) {
            let Some(sweep) = self.waiting.pop_front() else { break };
            self.place(sweep, placing);
        }
    }

    fn placing(&self, sweep: &Sweep, slack: f64) -> Result<Placing> {
        let frame = &*sweep.frame;
        let lacks = |what: String| Error::new(format!("clouds in {frame:?} are left out: TF does not {what}"));
        let base = self.base(frame).ok_or_else(|| lacks("join it to the robot's body; give --base-frame".into()))?;
        let is_world = |own: &&str| is_fixed(own) || self.odometry.as_ref().is_some_and(|last| last.frame == *own);
        let world = self.options.frame.as_deref().or_else(|| self.frames.lineage(base).find(is_world));
        let world = world.ok_or_else(|| lacks(format!("put {base:?} in odom or map; give --frame")))?;
        let find = |outer: &str, inner: &str, time: f64| {
            let pose = self.frames.find_near(outer, inner, time, slack);
            pose.ok_or_else(|| lacks(format!("place {inner:?} in {outer:?} at their stamps")))
        };
        let is_scan = !is_fixed(frame)
            && !self.frames.lineage(base).skip(1).any(|above| above == frame && base_rank(above).is_none());
        if slack == 0.0 {
            find(world, base, sweep.time + f64::from(sweep.delays.iter().copied().fold(0.0, f32::max)))?;
        }
        let (robot, source) =
            (find(world, base, sweep.time)?, find(if is_scan { base } else { world }, frame, sweep.time)?);
        Ok(Placing { world: world.into(), base: base.into(), robot, source, is_scan })
    }

    fn place(&mut self, mut sweep: Sweep, Placing { world, base, robot, source, is_scan }: Placing) {
        self.advance(&world, sweep.time);
        self.map = None;
        if is_scan {
            let at = |time| self.frames.find_near(&world, &base, time, PATIENCE);
            self.rolling.add_scan(sweep, robot, &Rig { mount: source, body: self.body }, at);
        } else {
            sweep.points.iter_mut().for_each(|point| point.position = source.place(point.position));
            self.rolling.add(sweep, robot);
        }
    }

    fn map_stamp(&self) -> Result<&(String, f64)> {
        self.stamp.as_ref().ok_or_else(|| Error::new("no map or cloud has come yet"))
    }

    /// Where `frame` lies on the map now.
    pub fn on_map(&self, frame: &str) -> Result<Pose> {
        let (world, time) = self.map_stamp()?;
        // A map in the robot's own frame lies where the robot was when it was made.
        let time = self.frames.latest(world, frame).filter(|_| base_rank(world).is_none()).unwrap_or(*time);
        let pose = self.frames.find_near(world, if frame.is_empty() { world } else { frame }, time, HELD);
        pose.ok_or_else(|| Error::new(format!("TF does not place {frame:?} in the map's frame, {world:?}")))
    }

    /// The robot's latest pose on the map, by TF or odometry.
    pub fn robot(&self) -> Result<Pose> {
        let (world, time) = self.map_stamp()?;
        let by_tf = self.base(world).or(base_rank(world).map(|_| &**world)).and_then(|base| self.on_map(base).ok());
        let by_odometry =
            |own: &Odometry| Some(Pose { time: own.pose.time, ..self.on_map(&own.frame).ok()?.carry(&own.pose) });
        let poses = by_tf.into_iter().chain(self.odometry.as_ref().and_then(by_odometry));
        match poses.max_by(|a, b| a.time.total_cmp(&b.time)) {
            Some(pose) if pose.time >= time - STALE => Ok(pose),
            Some(pose) => {
                Err(Error::new(format!("the robot's last pose is {:.1} s older than the map", time - pose.time)))
            }
            None => Err(Error::new(format!("neither TF nor odometry places the robot in the map's frame, {world:?}"))),
        }
    }

    /// The ground as it is known now.
    pub fn view(&mut self) -> Result<View> {
        let (frame, time) = self.map_stamp()?.clone();
        let heights = self.map.get_or_insert_with(|| Arc::new(self.rolling.map())).clone();
        Ok(View { frame, time, heights, stood_on: self.stood_on.iter().copied().collect() })
    }
}

/// Where a cloud was taken.
struct Placing {
    world: String,
    base: String,
    robot: Pose,
    /// Its frame's pose: on the robot for a scan, and else in the world.
    source: Pose,
    is_scan: bool,
}
