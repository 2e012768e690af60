//! Cost maps of the latest ground, and a path for each goal.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use groundsense::cost::Model;
use groundsense::cost::live::Scene;
use groundsense::plan::LimitOptions;
use groundsense::{Error, Pose, Result};
use groundsense_formats::robot::live;

use super::background::Background;
use super::input::Input;
use super::{CostOptions, Voice, messages};
use crate::{Draft, Level, Node, Publisher, Qos, Status};

const MOST_GOALS: usize = 16;
const MAPS: [(&str, &str); 2] = [("~/grid_map", "grid_map_msgs/GridMap"), ("~/costmap", "nav_msgs/OccupancyGrid")];

fn advertise(node: &mut Node, map: usize) -> Result<Publisher> {
    node.advertise(MAPS[map].0, MAPS[map].1, Qos::Latched(1))
}

/// Maps that come while one is worked on are skipped, but for the latest, so the output never falls behind.
pub struct Mapper {
    publishers: [Publisher; 2],
    work: Background<[Draft; 2]>,
    period: Duration,
    limits: LimitOptions,
    headings: bool,
    /// When the last began, the scene's version then, and its model.
    last: Option<(Instant, u64, Arc<Model>)>,
    took: Duration,
    published: u64,
    failure: Option<Error>,
}

impl Mapper {
    pub fn new(node: &mut Node, options: &CostOptions) -> Result<Self> {
        Ok(Self {
            publishers: [advertise(node, 0)?, advertise(node, 1)?],
            work: Background::new(node, rayon::current_num_threads())?,
            period: Duration::try_from_secs_f64(options.rate.recip()).map_err(|_| Error::new("--rate is too low"))?,
            limits: options.limits,
            headings: options.headings,
            last: None,
            took: Duration::ZERO,
            published: 0,
            failure: None,
        })
    }

    /// Publishes the maps that have been worked out.
    pub fn publish(&mut self, node: &mut Node, voice: &Voice<'_>) -> Result<()> {
        let Some(outcome) = self.work.finished(voice) else { return Ok(()) };
        self.took = self.last.as_ref().map_or(Duration::ZERO, |last| last.0.elapsed());
        (self.published, self.failure) = (self.published + u64::from(outcome.is_ok()), outcome.as_ref().err().cloned());
        for (map, draft) in outcome.into_iter().flatten().enumerate() {
            // A subscriber that has hung fills the publisher's window, and must not starve the others.
            if !self.publishers[map].publish(draft.clone()) {
                let full = std::mem::replace(&mut self.publishers[map], advertise(node, map)?);
                node.withdraw(full);
                self.publishers[map].publish(draft);
            }
        }
        Ok(())
    }

    /// Starts on the latest ground, or returns how long that must still wait for its turn.
    pub fn start(&mut self, scene: &mut Scene, model: &Arc<Model>) -> Option<Duration> {
        let is_new = self.last.as_ref().is_none_or(|last| last.1 != scene.version() || !Arc::ptr_eq(&last.2, model));
        (is_new && self.work.is_idle()).then_some(())?;
        if let Some(wait) = self.last.as_ref().and_then(|last| self.period.checked_sub(last.0.elapsed())) {
            return Some(wait);
        }
        let (began, view) = (Instant::now(), scene.view().ok()?);
        self.last = Some((began, scene.version(), model.clone()));
        let (model, limits, headings) = (model.clone(), self.limits, self.headings);
        self.work.start(move |observer| {
            let layers = view.layers(&model, limits, headings, observer)?;
            Ok([messages::grid_map(&view, &layers), messages::occupancy_grid(&view, &layers.costs)])
        });
        None
    }

    pub fn fault(&self) -> Option<Status> {
        self.failure.as_ref().map(|error| Status::new(Level::Error, format!("no cost map: {error}")))
    }

    pub fn values(&self) -> [(&'static str, String); 2] {
        [("maps", self.published.to_string()), ("map_seconds", format!("{:.4}", self.took.as_secs_f64()))]
    }
}

/// A goal that has no route is answered with an empty path, so that nobody goes on along the last one.
pub struct Planner {
    goals: Input,
    waiting: VecDeque<(String, Pose)>,
    publisher: Publisher,
    work: Background<Draft>,
    limits: LimitOptions,
    /// Of the goal that is being worked on.
    frame: String,
}

impl Planner {
    pub fn new(node: &mut Node, options: &CostOptions) -> Result<Self> {
        Ok(Self {
            goals: Input::new(node, "goal_pose", &["geometry_msgs/PoseStamped"], Qos::Reliable(MOST_GOALS))?,
            waiting: VecDeque::new(),
            publisher: node.advertise("~/path", "nav_msgs/Path", Qos::Reliable(MOST_GOALS))?,
            work: Background::new(node, 1)?,
            limits: options.limits,
            frame: String::new(),
        })
    }

    pub fn step(&mut self, node: &mut Node, scene: &mut Scene, model: &Arc<Model>, voice: &Voice<'_>) -> Result<()> {
        if let Some(outcome) = self.work.finished(voice) {
            let none = || messages::path(node.now(), &self.frame, &[]);
            self.publisher.publish(outcome.inspect_err(|error| voice.say(error)).unwrap_or_else(|_| none()));
        }
        if self.waiting.is_empty() {
            self.goals.each(node, voice, |message, _| {
                live::posed(message, false).map(|(frame, _, goal)| self.waiting.push_back((frame.into(), goal)))
            })?;
        }
        if let Some((frame, goal)) = self.waiting.pop_front_if(|_| self.work.is_idle()) {
            let mut place = || Ok(([scene.robot()?, scene.on_map(&frame)?.carry(&goal)], scene.view()?));
            let placed = place().map_err(|error: Error| Error::new(format!("no route: {error}")));
            let (model, limits) = (model.clone(), self.limits);
            self.frame = frame;
            self.work.start(move |observer| {
                let (ends, view) = placed?;
                Ok(messages::path(ends[0].time, &view.frame, &view.path(&model, ends, limits, observer)?))
            });
        }
        Ok(())
    }
}
