//! A bag as a trail: from Odometry, from stamped poses, or from TF.

use groundsense_data::{Notice, Pose, Result, Run, Trail};

use super::frames::{self, Frames, RESTART};
use super::{GRID_MAP, Log, header};

const ODOMETRY: &str = "nav_msgs/Odometry";
const KINDS: [&str; 3] = [ODOMETRY, "geometry_msgs/PoseStamped", "geometry_msgs/PoseWithCovarianceStamped"];
/// Topics with these words hold where the robot was told to be.
const WISHES: [&str; 5] = ["goal", "initialpose", "waypoint", "setpoint", "target"];

/// Where a bag's robot went.
pub struct Drive {
    #[allow(missing_docs)]
    pub trail: Trail,
    /// The frame that the poses lie in.
    pub world: String,
    /// The frame whose poses they are.
    pub base: String,
    /// For each run, when each pose was logged.
    pub(super) logged: Vec<Vec<f64>>,
}

impl Drive {
    /// Along a trail from elsewhere, whose frame has no name.
    pub fn along(trail: Trail, frames: &Frames) -> Self {
        let base = frames.bases(|_| true).first().map_or("base_link", |base| base).to_owned();
        Self { trail, world: String::new(), base, logged: Vec::new() }
    }
}

/// Poses with their log times, the frame that they lie in, and their own frame if it is named.
type Posed = (Vec<(Pose, f64)>, String, Option<String>);

impl Log {
    fn poses_of(&self, topic: usize, notices: &mut Vec<Notice>) -> Result<Posed> {
        let (mut found, own): (Posed, _) = (Posed::default(), &self.bag.topics()[topic]);
        self.each(&[topic], notices, |message| {
            let (frame, child, pose @ Pose { time, .. }) = super::live::posed(message, own.kind == ODOMETRY)?;
            if found.0.is_empty() {
                (found.1, found.2) = (frame.into(), (!child.is_empty()).then(|| child.into()));
            } else if frame != found.1 {
                let cause = format!("{} changes its frame from {:?} to {frame:?} at {time:.3} s", own.name, found.1);
                return Some(Err(self.error(cause)));
            }
            found.0.push((pose, message.time));
            Some(Ok(()))
        })?;
        Ok(found)
    }

    fn poses_in_tf(&self, frames: &Frames) -> Option<Posed> {
        let [base] = frames.bases(|_| true)[..] else { return None };
        let (root, times) = (frames.lineage(base).last()?, frames.times(base).collect::<Vec<_>>());
        (times.len() > 1).then_some(())?;
        // TF keeps no log times. Those of its topic's ends stand in, since a simulation's stamps run at another pace.
        let busiest = self.of_kinds(&frames::KINDS).into_iter().max_by_key(|&topic| self.bag.topics()[topic].count);
        let (ends, stamps) =
            (busiest.and_then(|topic| self.bag.span(topic)).unwrap_or_default(), (times[0], times[times.len() - 1]));
        let is_one_clock = ends.0 - RESTART <= stamps.0 && stamps.1 <= ends.1 + RESTART;
        let logged = |time: f64| {
            if is_one_clock { time } else { ends.0 + (time - stamps.0) * (ends.1 - ends.0) / (stamps.1 - stamps.0) }
        };
        let poses = times.iter().filter_map(|&time| Some((frames.find(root, base, time)?, logged(time))));
        Some((poses.collect(), root.into(), Some(base.into())))
    }

    /// The frame of its grid maps, if they have one frame.
    fn map_frame(&self) -> Option<String> {
        let mut topics = self.of_kinds(&[GRID_MAP]);
        topics.sort_by_key(|&topic| !self.is_chosen(topic));
        let mut reader = self.bag.read(topics.get(..1)?);
        let message = reader.next_message()?;
        Some(header(&mut message.cursor(), &message)?.1.to_owned()).filter(|frame| frames::base_rank(frame).is_none())
    }

    /// The poses of the robot's body. TF serves where there is no topic of poses, or where it is chosen.
    pub fn drive(&self, frames: &Frames, notices: &mut Vec<Notice>) -> Result<Option<Drive>> {
        let wants_tf = self.of_kinds(&frames::KINDS).into_iter().any(|topic| self.is_chosen(topic));
        let is_likely = |name: &str| !wants_tf && !WISHES.iter().any(|word| name.contains(word));
        let own = self.pick(self.of_kinds(&KINDS), is_likely, "poses")?.map(|topic| self.poses_of(topic, notices));
        let Some((poses, frame, child)) = own.transpose()?.or_else(|| self.poses_in_tf(frames)) else {
            return Ok(None);
        };
        let bases = frames.bases(|own| child.as_ref().is_none_or(|child| frames.joins(child, own)));
        let base = if let [only] = bases[..] { only } else { child.as_deref().unwrap_or("base_link") };
        let world = self.map_frame().filter(|world| frames.joins(world, &frame)).unwrap_or(frame.clone());
        let of_base = |&(pose, logged): &(Pose, f64)| {
            let body = frames.find(child.as_deref().unwrap_or(base), base, pose.time)?;
            Some((frames.find(&world, &frame, pose.time)?.carry(&pose).carry(&body), logged))
        };
        let mut placed: Vec<(Pose, f64)> = poses.iter().filter_map(of_base).collect();
        let lacking =
            format!("TF does not place {base} in {world} at {} of {} poses", poses.len() - placed.len(), poses.len());
        match placed.len() {
            0 if poses.is_empty() => return Err(self.error("has no usable pose")),
            0 => return Err(self.error(lacking)),
            count if count < poses.len() => notices.push(Notice::Note(self.error(lacking + ", which were left out"))),
            _ => {}
        }
        let (mut runs, mut logged) = (Vec::new(), Vec::new());
        for run in placed.chunk_by_mut(|a, b| b.0.time > a.0.time - RESTART) {
            run.sort_by(|a, b| a.0.time.total_cmp(&b.0.time));
            let (poses, times) = run.chunk_by(|a, b| a.0.time == b.0.time).map(|equal| equal[0]).unzip();
            runs.push(Run { poses, ..Run::default() });
            logged.push(times);
        }
        if runs.len() > 1 {
            notices.push(Notice::Note(
                self.error(format!("its poses' stamps jump back, so they are {} runs", runs.len())),
            ));
        }
        let trail = Trail { name: self.bag.name().into(), columns: Vec::new(), runs };
        Ok(Some(Drive { trail, world, base: base.into(), logged }))
    }
}
