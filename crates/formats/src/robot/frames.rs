//! The tree of frames that TF describes.

use std::collections::BTreeMap;

use groundsense_data::{Notice, Pose, Result};

use super::{Log, header};
use crate::bag::Cursor;

pub const KINDS: [&str; 2] = ["tf2_msgs/TFMessage", "tf/tfMessage"];
/// What a robot's body is called, the best first.
const BASES: [&str; 5] = ["base_link", "base", "body", "trunk", "base_footprint"];
/// Deeper is a loop.
const DEEPEST: usize = 64;

struct Link {
    parent: String,
    /// In the order of time; only one if the link never moves.
    poses: Vec<Pose>,
    longest_gap: f64,
}

impl Link {
    fn at(&self, time: f64) -> Option<Pose> {
        if let [only] = self.poses[..] { Some(only) } else { Pose::at(&self.poses, time, self.longest_gap) }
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

/// Its rank as a name of the body, in any namespace.
pub fn base_rank(frame: &str) -> Option<usize> {
    BASES.iter().position(|&base| frame.rsplit('/').next() == Some(base))
}

impl Log {
    /// All of its TF.
    pub fn frames(&self, notices: &mut Vec<Notice>) -> Result<Frames> {
        let mut links = BTreeMap::<String, Link>::new();
        self.each(&self.of_kinds(&KINDS), notices, |message| {
            let (mut cursor, is_static) =
                (message.cursor(), self.bag.topics()[message.topic].name.ends_with("_static"));
            for _ in 0..cursor.count()? {
                let ((time, parent), child) = (header(&mut cursor, message)?, cursor.string()?.trim_start_matches('/'));
                let pose = pose(&mut cursor, time)?;
                match links.get_mut(child) {
                    Some(link) if link.parent == parent && !is_static => link.poses.push(pose),
                    // As in tf, a frame has one parent. Here it keeps its first.
                    Some(link) if link.parent != parent => {}
                    _ => drop(
                        links.insert(child.into(), Link { parent: parent.into(), poses: vec![pose], longest_gap: 0.0 }),
                    ),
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
            link.longest_gap = Pose::longest_gap(&link.poses);
        }
        Ok(Frames(links))
    }
}

impl Frames {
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
        let meeting = self.meeting(outer, inner)?;
        let in_meeting = |frame| {
            let mut links = self.lineage(frame).take_while(|&own| own != meeting);
            links.try_fold(Pose::ORIGIN, |below, own| Some(self.0[own].at(time)?.carry(&below)))
        };
        Some(Pose { time, ..in_meeting(outer)?.inverse().carry(&in_meeting(inner)?) })
    }

    /// The frames that have the best name for a body, among those that `fits`.
    pub(super) fn bases(&self, fits: impl Fn(&str) -> bool) -> Vec<&str> {
        let all = self.0.iter().flat_map(|(child, link)| [&**child, &*link.parent]).filter(|frame| fits(frame));
        let best = all.clone().filter_map(base_rank).min();
        let mut found: Vec<&str> = all.filter(|frame| best.is_some() && base_rank(frame) == best).collect();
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
