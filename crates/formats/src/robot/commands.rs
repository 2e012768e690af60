//! What the robot was told to do at each pose.

use groundsense_data::{Notice, Result};

use super::{Drive, Log};
use crate::bag::Message;

const STAMPED: &str = "geometry_msgs/TwistStamped";
/// The types of a command.
pub const KINDS: [&str; 2] = ["geometry_msgs/Twist", STAMPED];
const WORDS: [&str; 4] = ["cmd", "command", "desired", "reference"];
/// Seconds after which most drivers stop, when no new command comes.
pub const COMMAND_TIMEOUT: f64 = 0.5;

/// A command of either `kind`: metres a second forward and to the left, and radians a second.
pub fn command(message: &Message<'_>, kind: &str) -> Option<[f32; 3]> {
    let mut cursor = message.cursor();
    if kind == STAMPED {
        cursor.header()?;
    }
    let [forward, left, _, _, _, turn] = cursor.array::<f64, 6>()?;
    Some([forward, left, turn].map(|value| value as f32)).filter(|speeds| speeds.iter().all(|speed| speed.is_finite()))
}

impl Log {
    /// Adds `v_cmd`, `vy_cmd` and `w_cmd` to the trail. They are matched by log time, since a Twist has no stamp.
    pub fn add_commands(&self, drive: &mut Drive, notices: &mut Vec<Notice>) -> Result<()> {
        // A stamped twist of another name is more often a measurement.
        let twists = self.of_kinds(&KINDS);
        let is_command = |name: &str| WORDS.iter().any(|word| name.contains(word));
        let has_command = twists.iter().any(|&topic| is_command(&self.bag.topics()[topic].name));
        let plain: Vec<&str> =
            self.bag.topics().iter().filter(|own| own.kind != STAMPED).map(|own| &*own.name).collect();
        let is_likely = |name: &str| if has_command { is_command(name) } else { plain.contains(&name) };
        let lacks = || self.lacks("Twist that is named as a command; choose one with --topic");
        let (topic, mut commands) = (self.pick(twists, is_likely, "commands")?.ok_or_else(lacks)?, Vec::new());
        self.each(&[topic], notices, |message| {
            commands.push((message.time, command(message, &self.bag.topics()[topic].kind)?));
            Some(Ok(()))
        })?;
        let mut steps: Vec<f64> = commands.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
        steps.sort_by(f64::total_cmp);
        let hold = steps.get(steps.len() / 2).map_or(f64::INFINITY, |usual| COMMAND_TIMEOUT.max(3.0 * usual));
        let held = |time: f64, axis: usize| {
            let last = commands[..commands.partition_point(|own| own.0 <= time + 1e-6)].last();
            last.filter(|own| time - own.0 <= hold).map_or(f32::NAN, |own| own.1[axis])
        };
        drive.trail.columns.extend(["v_cmd", "vy_cmd", "w_cmd"].map(String::from));
        for (run, times) in drive.trail.runs.iter_mut().zip(&drive.logged) {
            run.values.extend((0..3).map(|axis| times.iter().map(|&time| held(time, axis)).collect()));
        }
        Ok(())
    }
}
