//! The tree of frames that TF describes.

use std::collections::BTreeMap;

use groundsense_data::{Notice, Pose, Result};

use super::{Log, header};
use crate::bag::{Cursor, Message};

pub const KINDS: [&str; 2] = ["tf2_msgs/TFMessage", "tf/tfMessage"];
/// What a robot's body is called, the best first.
const BASES: [&str; 5] = ["base_link", "base", "body", "trunk", "base_footprint"];
/// Frames that are fixed to the ground by REP-105, or by custom.
const FIXED: [&str; 4] = ["map", "odom", "world", "earth"];
/// Stamps that run back by more than these seconds begin a new run. By less, they only came out of order.
pub const RESTART: f64 = 1.0;
/// Live, a link remembers so many seconds, as in tf2, and at most so many poses.
const REMEMBERED: (f64, usize) = (10.0, 10_000);
const MOST_LINKS: usize = 4096;
/// Deeper is a loop.
const DEEPEST: usize = 64;

struct Link {
    parent: String,
    /// In the order of time; only one if the link never moves.
    poses: Vec<Pose>,
    longest_gap: f64,
    is_static: bool,
}

impl Link {
    fn at(&self, time: f64, slack: f64) -> Option<Pose> {
        let (first, last) = self.poses.first().zip(self.poses.last())?;
        let nearest = time.clamp(first.time, last.time);
        match self.is_static {
            true => Some(*last),
            false => {
                Pose::at(&self.poses, if (nearest - time).abs() <= slack { nearest } else { time }, self.longest_gap)
            }
        }
    }
}

/// Each frame's place in its parent, over time.
#[derive(Default)]
pub struct Frames(BTreeMap<String, Link>);

/// A `Pose` or `Transform`, if it is finite and its quaternion has a length.
pub fn pose(cursor: &mut Cursor<'_>, time: f64) -> Option<Pose> {
    let [east, north, up, x, y, z, w] = cursor.array::<f64, 7>()?;
    let length = (w * w + x * x + y * y + z * z).sqrt();
    let pose = Pose { time, position: [east, north, up], attitude: [w, x, y, z].map(|part| part / length) };
    pose.position.iter().chain(&pose.attitude).all(|value| value.is_finite()).then_some(pose)
}

/// The next transform of a TFMessage: its parent, its child, and the child's pose.
pub fn transform<'a>(cursor: &mut Cursor<'a>, message: &Message<'_>) -> Option<(&'a str, &'a str, Pose)> {
    let ((time, parent), child) = (header(cursor, message)?, cursor.string()?.trim_start_matches('/'));
    Some((parent, child, pose(cursor, time)?))
}

/// Its rank as a name of the body, in any namespace.
pub fn base_rank(frame: &str) -> Option<usize> {
    BASES.iter().position(|&base| frame.rsplit('/').next() == Some(base))
}

/// Whether it has the name of a frame that is fixed to the ground, in any namespace.
pub fn is_fixed(frame: &str) -> bool {
    FIXED.contains(&frame.rsplit('/').next().unwrap_or(frame))
}

impl Log {
    /// All of its TF.
    pub fn frames(&self, notices: &mut Vec<Notice>) -> Result<Frames> {
        let mut links = BTreeMap::<String, Link>::new();
        self.each(&self.of_kinds(&KINDS), notices, |message| {
            let is_static = self.bag.topics()[message.topic].name.ends_with("_static");
            let mut cursor = message.cursor();
            for _ in 0..cursor.count()? {
                let (parent, child, pose) = transform(&mut cursor, message)?;
                match links.get_mut(child) {
                    Some(link) if link.parent == parent && !is_static => link.poses.push(pose),
                    // As in tf, a frame has one parent. Here it keeps its first.
                    Some(link) if link.parent != parent => {}
                    _ => drop(links.insert(
                        child.into(),
                        Link { parent: parent.into(), poses: vec![pose], longest_gap: 0.0, is_static },
                    )),
                }
            }
            Some(Ok(()))
        })?;
        for link in links.values_mut() {
            link.poses.sort_by(|a, b| a.time.total_cmp(&b.time));
            // ROS 1 often sends fixed links again and again.
            if link.poses.windows(2).all(|pair| Pose { time: pair[0].time, ..pair[1] } == pair[0]) {
                link.poses.truncate(1);
            }
            (link.longest_gap, link.is_static) = (Pose::longest_gap(&link.poses), link.poses.len() == 1);
        }
        Ok(Frames(links))
    }
}

impl Frames {
    /// Adds a transform that was heard live, and forgets old ones. A frame's latest parent counts.
    pub fn add(&mut self, parent: &str, child: &str, pose: Pose, is_static: bool) {
        let fresh = || Link { parent: parent.into(), poses: Vec::new(), longest_gap: REMEMBERED.0, is_static };
        if parent == child || (self.0.len() >= MOST_LINKS && !self.0.contains_key(child)) {
            return;
        }
        let link = self.0.entry(child.into()).or_insert_with(fresh);
        let has_restarted = link.poses.last().is_some_and(|last| pose.time < last.time - RESTART);
        if is_static || link.is_static || has_restarted || link.parent != parent {
            *link = fresh();
        }
        let old = link.poses.partition_point(|own| own.time < pose.time - REMEMBERED.0);
        link.poses.drain(..old.max(link.poses.len().saturating_sub(REMEMBERED.1)));
        link.poses.insert(link.poses.partition_point(|own| own.time <= pose.time), pose);
    }

    /// The latest stamp of the moving links that join the two; `None` if none moves.
    pub fn latest(&self, outer: &str, inner: &str) -> Option<f64> {
        let meeting = self.meeting(outer, inner)?;
        let links = [outer, inner].into_iter().flat_map(|frame| self.lineage(frame).take_while(|&own| own != meeting));
        let moving = links.filter_map(|own| self.0.get(own)).filter(|link| !link.is_static);
        moving.filter_map(|link| Some(link.poses.last()?.time)).reduce(f64::max)
    }

    /// `frame`, its parent, and so on.
    pub fn lineage<'a>(&'a self, frame: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        std::iter::successors(Some(frame), |&own| Some(&*self.0.get(own)?.parent)).take(DEEPEST)
    }

    fn meeting<'a>(&'a self, one: &'a str, other: &str) -> Option<&'a str> {
        self.lineage(one).find(|&own| self.lineage(other).any(|theirs| theirs == own))
    }

    /// Whether the two are one frame, or lie in one tree.
    pub fn joins(&self, one: &str, other: &str) -> bool {
        self.meeting(one, other).is_some()
    }

    /// The pose of `inner` in `outer`; `None` if they are not joined at that time.
    pub fn find(&self, outer: &str, inner: &str, time: f64) -> Option<Pose> {
        self.find_near(outer, inner, time, 0.0)
    }

    /// As [`Self::find`], where each link's first and last pose hold for `slack` seconds more.
    pub fn find_near(&self, outer: &str, inner: &str, time: f64, slack: f64) -> Option<Pose> {
        let meeting = self.meeting(outer, inner)?;
        let in_meeting = |frame| {
            let mut links = self.lineage(frame).take_while(|&own| own != meeting);
            links.try_fold(Pose::ORIGIN, |below, own| Some(self.0[own].at(time, slack)?.carry(&below)))
        };
        Some(Pose { time, ..in_meeting(outer)?.inverse().carry(&in_meeting(inner)?) })
    }

    /// The frames that have the best name for a body, among those that `fits`.
    pub fn bases(&self, fits: impl Fn(&str) -> bool) -> Vec<&str> {
        let all = self
            .0
            .iter()
            .flat_map(|(child, link)| [&**child, &*link.parent])
            .filter(|frame| base_rank(frame).is_some() && fits(frame));
        let best = all.clone().filter_map(base_rank).min();
        let mut found: Vec<&str> = all.filter(|frame| base_rank(frame) == best).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The times of the link above `frame` that is sent most often.
    pub(super) fn times(&self, frame: &str) -> impl Iterator<Item = f64> {
        let busiest = self.lineage(frame).filter_map(|own| self.0.get(own)).max_by_key(|link| link.poses.len());
        busiest.map_or(&[][..], |link| &link.poses).iter().map(|pose| pose.time)
    }
}
