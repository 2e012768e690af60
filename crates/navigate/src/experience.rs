//! What each second of a drive cost the robot. `docs/commands/cost.md` gives the formulas.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use groundsense_data::{Footprint, Pose, Run, Trail, key};

/// Seconds after a pose that its cost is taken over.
pub const HORIZON: f64 = 1.0;
/// Where the squashed costs level off.
pub const MOST_COST: f64 = 10.0;
/// Seconds between samples, at least.
const SPACING: f64 = 0.095;
/// Metres a second. A slower command is none.
const LEAST_SPEED: f64 = 0.01;
const LEAST_TILT: f64 = 0.01;
/// The names of the footholds that lie opposite each other.
const DIAGONALS: [[[&str; 2]; 2]; 2] = [[["fl", "lf"], ["rr", "rh"]], [["fr", "rf"], ["rl", "lh"]]];

/// What makes ground hard for a robot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CostKind {
    /// Commanded over achieved speed.
    Velocity,
    /// The body's angle from upright.
    Slope,
    /// The largest change of that.
    Difference,
    /// The steepness between opposite footholds.
    Tilt,
    /// What the IMU felt.
    Vibration,
    /// The user's own.
    Column(String),
}

impl CostKind {
    const NAMED: [(&str, Self); 5] = [
        ("velocity", Self::Velocity),
        ("slope", Self::Slope),
        ("difference", Self::Difference),
        ("tilt", Self::Tilt),
        ("vibration", Self::Vibration),
    ];
}

impl FromStr for CostKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let column = text.strip_prefix("column:").filter(|name| !name.is_empty()).map(|name| Self::Column(name.into()));
        let named = Self::NAMED.into_iter().find(|own| own.0 == key(text)).map(|own| own.1);
        column.or(named).ok_or_else(|| "must be velocity, slope, difference, tilt, vibration or column:NAME".into())
    }
}

impl fmt::Display for CostKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(name) => write!(f, "column:{name}"),
            named => f.write_str(Self::NAMED.iter().find(|own| own.1 == *named).map_or("", |own| own.0)),
        }
    }
}

/// What one second cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Felt {
    /// Where it began.
    pub pose: Pose,
    /// The way that the robot was going, which is not its yaw when it backs or sidesteps.
    pub heading: f64,
    #[allow(missing_docs)]
    pub cost: f64,
    /// The metres that it gained along `heading`.
    pub progress: f64,
}

/// What a cost may need beside the trail.
pub struct Surroundings<'a> {
    #[allow(missing_docs)]
    pub footprint: Footprint,
    /// The map's height at a point.
    pub height: &'a dyn Fn([f64; 2]) -> Option<f64>,
    /// For `vibration` and `column`: the value of another sensor over these times.
    pub sensed: &'a dyn Fn(Range<f64>) -> Option<f64>,
}

fn squashed(cost: f64) -> f64 {
    MOST_COST * (cost / MOST_COST).tanh()
}

fn degrees_between(a: [f64; 3], b: [f64; 3]) -> f64 {
    let chord = (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt();
    2.0 * (chord / 2.0).min(1.0).asin().to_degrees()
}

fn up(pose: &Pose) -> [f64; 3] {
    pose.turn([0.0, 0.0, 1.0])
}

fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let (sum, count) = values
        .flatten()
        .filter(|value| value.is_finite())
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The poses of a run over one horizon.
struct Second<'a> {
    run: &'a Run,
    poses: Range<usize>,
    /// How far it went east and north.
    way: [f64; 2],
}

impl Second<'_> {
    fn pose(&self) -> &Pose {
        &self.run.poses[self.poses.start]
    }

    fn along(&self, heading: f64) -> f64 {
        self.way[0] * heading.cos() + self.way[1] * heading.sin()
    }

    /// The commanded direction against the robot's nose, and the metres that the commands would take it that way.
    fn commanded(&self, columns: [Option<usize>; 3]) -> Option<(f64, f64)> {
        let command =
            |at: usize| columns.map(|column| column.map_or(0.0, |column| f64::from(self.run.values[column][at])));
        let [forward, left, _] = command(self.poses.start);
        let (bearing, mut turned, mut metres) = (left.atan2(forward), 0.0, 0.0);
        for at in self.poses.clone() {
            let end = self.pose().time + HORIZON;
            let seconds = self.run.poses.get(at + 1).map_or(end, |next| next.time.min(end)) - self.run.poses[at].time;
            // A commanded turn bends the way, and is no fault of the ground.
            if let (command @ [forward, left, turn], true) = (command(at), seconds > 1e-6) {
                command.iter().all(|value| value.is_finite()).then_some(())?;
                let askew = turned + turn * seconds / 2.0 - bearing;
                let (sine, cosine) = if askew == 0.0 { (0.0, 1.0) } else { askew.sin_cos() };
                (metres, turned) = (metres + seconds * (forward * cosine - left * sine), turned + turn * seconds);
            }
        }
        let speed = (forward * forward + left * left).sqrt();
        (speed >= LEAST_SPEED && metres >= 0.5 * speed * HORIZON).then_some((bearing, metres))
    }

    /// The steeper of the two diagonals at the pose `at`.
    fn tilt(&self, at: usize, feet: Option<[[[usize; 3]; 2]; 2]>, around: &Surroundings<'_>) -> Option<f64> {
        let (pose, Footprint { length, width }) = (&self.run.poses[at], around.footprint);
        let foothold = |diagonal: usize, end: usize| {
            if let Some(feet) = feet {
                return Some(feet[diagonal][end].map(|column| f64::from(self.run.values[column][at])));
            }
            let (sign, (sine, cosine)) = (0.5 - end as f64, pose.yaw().sin_cos());
            let (ahead, left) = (sign * length, sign * width * (1.0 - 2.0 * diagonal as f64));
            let [x, y] =
                [pose.position[0] + ahead * cosine - left * sine, pose.position[1] + ahead * sine + left * cosine];
            Some([x, y, (around.height)([x, y])?])
        };
        let steepness = |diagonal| {
            let (a, b) = (foothold(diagonal, 0)?, foothold(diagonal, 1)?);
            Some((a[2] - b[2]).abs() / (a[0] - b[0]).hypot(a[1] - b[1]))
        };
        Some(steepness(0)?.max(steepness(1)?))
    }
}

fn footholds(trail: &Trail) -> Option<[[[usize; 3]; 2]; 2]> {
    let axis = |names: [&str; 2], axis| {
        names
            .iter()
            .flat_map(|name| [format!("{name}{axis}"), format!("foot{name}{axis}")])
            .find_map(|name| trail.column(&name))
    };
    let foot = |names| Some([axis(names, 'x')?, axis(names, 'y')?, axis(names, 'z')?]);
    let diagonal = |[front, rear]: [_; 2]| Some([foot(front)?, foot(rear)?]);
    Some([diagonal(DIAGONALS[0])?, diagonal(DIAGONALS[1])?])
}

/// The seconds of `run` that have no gap in them.
fn seconds(run: &Run) -> impl Iterator<Item = Second<'_>> {
    let (poses, mut due, mut last) = (&run.poses, f64::MIN, 0);
    let mut steps: Vec<f64> = poses.windows(2).map(|pair| pair[1].time - pair[0].time).collect();
    steps.sort_by(f64::total_cmp);
    let longest_step = steps.get(steps.len() / 2).map_or(0.0, |usual| (2.5 * usual).clamp(0.5, 2.0 * HORIZON));
    (0..poses.len()).filter_map(move |first| {
        let end = Some(poses[first].time).filter(|&time| time >= due)? + HORIZON;
        due = poses[first].time + SPACING;
        last += poses[last..].iter().take_while(|pose| pose.time < end - 1e-6).count();
        let (before, after) = (&poses[last.checked_sub(1)?], poses.get(last)?);
        poses[first..=last].windows(2).all(|pair| pair[1].time - pair[0].time <= longest_step).then_some(())?;
        let share = (end - before.time) / (after.time - before.time);
        let way = [0, 1].map(|axis| {
            before.position[axis] + share * (after.position[axis] - before.position[axis]) - poses[first].position[axis]
        });
        Some(Second { run, poses: first..last + usize::from(after.time < end + 1e-6), way })
    })
}

/// What `run` cost, up to ten times a second. Where the robot stood, or turned on the spot, there is no sample.
pub fn felt(trail: &Trail, run: &Run, kind: &CostKind, around: &Surroundings<'_>) -> Result<Vec<Felt>, String> {
    let commands = [["v_cmd", "vx_cmd"], ["vy_cmd"; 2], ["w_cmd", "wz_cmd"]]
        .map(|names| names.into_iter().find_map(|name| trail.column(name)));
    let (has_commands, feet) = (commands[0].or(commands[1]).is_some(), footholds(trail));
    if *kind == CostKind::Velocity && !has_commands {
        return Err("the velocity cost needs the commanded speed, in a column called v_cmd".into());
    }
    let of_second = |second: Second<'_>| {
        let (pose, poses) = (*second.pose(), &run.poses[second.poses.clone()]);
        let (heading, metres) = if has_commands {
            second.commanded(commands).map(|(bearing, metres)| (pose.yaw() + bearing, metres))?
        } else {
            let metres = Some(second.way[0].hypot(second.way[1])).filter(|&metres| metres >= LEAST_SPEED * HORIZON)?;
            let is_forward = second.along(pose.yaw()) > 0.7 * metres;
            (if is_forward { pose.yaw() } else { second.way[1].atan2(second.way[0]) }, metres)
        };
        let progress = second.along(heading);
        let cost = match kind {
            CostKind::Velocity => squashed(1.0 / (progress / metres).max(1e-3)),
            CostKind::Slope => {
                squashed(1.0 + mean(poses.iter().map(|own| Some(degrees_between(up(own), [0.0, 0.0, 1.0]))))?)
            }
            CostKind::Difference => {
                squashed(1.0 + poses.iter().map(|own| degrees_between(up(own), up(&pose))).fold(0.0, f64::max))
            }
            CostKind::Tilt => mean(second.poses.clone().map(|at| second.tilt(at, feet, around)))?.max(LEAST_TILT),
            CostKind::Vibration => 1.0 + (around.sensed)(pose.time..pose.time + HORIZON)?,
            CostKind::Column(name) => match trail.column(name) {
                Some(column) => mean(run.values[column][second.poses.clone()].iter().map(|&value| Some(value.into())))?,
                None => (around.sensed)(pose.time..pose.time + HORIZON)?,
            },
        };
        Some(Felt { pose, heading, cost, progress })
    };
    Ok(seconds(run).filter_map(of_second).collect())
}
