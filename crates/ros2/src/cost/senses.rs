//! The topics that say where the robot is, and what the ground is like.

use std::time::{Duration, Instant};

use groundsense::Result;
use groundsense::cost::live::{Odometry, Scene};
use groundsense_formats::robot::live;

use super::input::Input;
use super::{CostOptions, Voice};
use crate::{Level, Node, Qos, Status};

const TRANSFORMS: &str = "tf2_msgs/TFMessage";
/// After so long without a map or a cloud, the node says so. A latched map may be silent for ever.
const SILENCE: Duration = Duration::from_secs(5);

pub struct Senses {
    fixed: Input,
    moving: Input,
    odometry: Input,
    maps: Input,
    clouds: Input,
    layer: Option<String>,
    /// Once a GridMap has been used, clouds are not.
    has_maps: bool,
    has_clouds: bool,
    heard: Instant,
    /// Why the last map or cloud was not used, and the scene's version then.
    refusal: Option<(String, u64)>,
    silence: Option<(Status, Instant)>,
}

impl Senses {
    pub fn new(node: &mut Node, options: &CostOptions) -> Result<Self> {
        Ok(Self {
            fixed: Input::new(node, "/tf_static", &[TRANSFORMS], Qos::Latched(100))?,
            moving: Input::new(node, "/tf", &[TRANSFORMS], Qos::Reliable(1000))?,
            odometry: Input::new(node, "odom", &["nav_msgs/Odometry"], Qos::BestEffort(1000))?,
            maps: Input::new(node, "elevation_map", &["grid_map_msgs/GridMap"], Qos::Reliable(2))?,
            clouds: Input::new(node, "points", &["sensor_msgs/PointCloud2"], Qos::BestEffort(10))?,
            layer: options.layer.clone(),
            has_maps: false,
            has_clouds: false,
            heard: Instant::now(),
            refusal: None,
            silence: None,
        })
    }

    /// Gives `scene` all that has come, and returns the odometry among it.
    pub fn hear(&mut self, node: &mut Node, scene: &mut Scene, voice: &Voice<'_>) -> Result<Vec<Odometry>> {
        for (input, is_static) in [(&mut self.fixed, true), (&mut self.moving, false)] {
            input.each(node, voice, |message, _| {
                let add = |(parent, child, pose)| scene.transform(parent, child, pose, is_static);
                live::transforms(message).map(|all| all.into_iter().for_each(add))
            })?;
        }
        let mut odometry = Vec::new();
        self.odometry.each(node, voice, |message, _| {
            let (frame, child, pose) = live::posed(message, true)?;
            odometry.push(scene.odometry(Odometry { frame: frame.into(), child: child.into(), pose }));
            Some(())
        })?;
        self.maps.each(node, voice, |message, _| {
            let (frame, time, heights) = live::grid_map(message, self.layer.as_deref())?;
            (self.heard, self.has_maps) = (Instant::now(), self.has_maps || heights.is_ok());
            match heights {
                Ok(heights) => scene.map(frame, time, heights),
                Err(cause) => self.refusal = Some((format!("the GridMap {cause}"), scene.version())),
            }
            Some(())
        })?;
        self.clouds.each(node, voice, |message, _| {
            if self.has_maps {
                voice.complain("clouds are left out, since there is a GridMap");
                return Some(());
            }
            let sweep = live::sweep(message)?;
            (self.heard, self.has_clouds) = (Instant::now(), true);
            if let Err(error) = scene.cloud(sweep) {
                self.refusal = Some((error.to_string(), scene.version()));
            }
            Some(())
        })?;
        Ok(odometry)
    }

    /// Why the map is not being renewed.
    pub fn fault(&mut self, node: &Node, scene: &Scene) -> Option<Status> {
        if let Some((cause, _)) = self.refusal.as_ref().filter(|own| own.1 == scene.version()) {
            return Some(Status::new(Level::Error, cause));
        }
        self.silence.take_if(|own| own.1.elapsed() > SILENCE || own.1 < self.heard);
        if self.heard.elapsed() < SILENCE || (self.has_maps && self.maps.is_latched()) {
            return None;
        }
        let ask = || {
            let inputs = [(&self.maps, self.has_maps || !self.has_clouds), (&self.clouds, !self.has_maps)];
            let causes = inputs.iter().filter(|own| own.1).map(|own| Status::silent(node, &own.0.subscription).message);
            (Status::new(Level::Error, causes.collect::<Vec<_>>().join("; ")), Instant::now())
        };
        Some(self.silence.get_or_insert_with(ask).0.clone())
    }
}
