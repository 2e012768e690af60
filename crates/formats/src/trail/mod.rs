//! Tables of poses: trails, which have times, and plain lists of places and headings.

mod layout;
mod rows;
mod runs;

use std::path::Path;

use groundsense_data::{Error, Notice, Pose, Reading, Result, Trail};

use crate::robot::Log;
use rows::Rows;
use runs::Runs;

/// What is wanted of the commands in a bag. A table always gives all its columns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Commands {
    Unwanted,
    IfPlain,
    Needed,
}

/// Reads a table of `t, x, y, z`, an attitude and whatever else, a TUM file, or a bag's poses.
pub fn read(path: &Path, reading: &Reading) -> Result<(Trail, Vec<Notice>)> {
    read_with(path, reading, Commands::Unwanted)
}

/// As [`read`], with a bag's commands as the columns `v_cmd`, `vy_cmd` and `w_cmd`.
pub fn read_with(path: &Path, reading: &Reading, commands: Commands) -> Result<(Trail, Vec<Notice>)> {
    let Some(log) = Log::open(path, &reading.topics)? else { return read_table(path, reading) };
    let mut notices = log.bag.notices().to_vec();
    let frames = log.frames(&mut notices)?;
    let mut drive = log
        .drive(&frames, &mut notices)?
        .ok_or_else(|| log.lacks("Odometry or PoseStamped, nor TF in which one base_link moves"))?;
    if commands != Commands::Unwanted {
        log.add_commands(&mut drive, &mut notices)
            .or_else(|error| if commands == Commands::Needed { Err(error) } else { Ok(()) })?;
    }
    Ok((drive.trail, notices))
}

fn read_table(path: &Path, reading: &Reading) -> Result<(Trail, Vec<Notice>)> {
    let mut rows = Rows::open(path, reading)?;
    let mut runs = Runs::new(&mut rows, reading)?;
    // Only the end of the file tells a fault from a row that a power loss cut.
    let (mut fault, mut short, mut last_width) = (None, None, 0);
    while let Some(split) = rows.next()? {
        if let Some(fault) = fault {
            return Err(fault);
        }
        fault = split.and_then(|()| runs.add(&rows)).err();
        let is_short = rows.width < std::mem::replace(&mut last_width, rows.width);
        short = is_short.then(|| rows.error("the last row is cut short, and has only its pose"));
    }
    if let Some(fault) = fault.take_if(|_| runs.is_empty()) {
        return Err(fault);
    }
    let (trail, mut notices) = runs.finish(rows.table.lines.name)?;
    let cut = |fault: Error| Error { cause: format!("the last row was left out: {}", fault.cause), ..fault };
    notices.extend(fault.map(cut).or(short).map(Notice::Damage));
    Ok((trail, notices))
}

/// Reads a table of `x, y, yaw`, in its order. A quaternion serves for yaw, and `-` is standard input.
pub fn read_poses(path: &Path, reading: &Reading) -> Result<Vec<[f64; 3]>> {
    let mut rows = Rows::open(path, reading)?;
    let [x, y] = [0, 1].map(|axis| rows.names.position(axis).expect("the header was found by its x and y"));
    let quaternion = rows.names.quaternion();
    let yaw =
        rows.names.find(["yaw"]).or_else(|| rows.names.find(["theta", "heading"]).filter(|_| quaternion.is_none()));
    let needed = match (yaw, &quaternion) {
        (Some(yaw), _) => vec![x, y, yaw],
        (None, Some(quaternion)) => [&[x, y], quaternion.columns()].concat(),
        (None, None) => return Err(rows.error("poses need a yaw, or qw, qx, qy and qz")),
    };
    rows.check_single(&needed)?;
    let (mut poses, mut last_yaw) = (Vec::new(), 0.0);
    while let Some(split) = rows.next()? {
        split?;
        if let Some(column) = rows.missing(&needed)? {
            return Err(rows.error(format!("{column} has no value")));
        }
        let yaw = match (yaw, &quaternion) {
            (None, Some(quaternion)) => quaternion
                .of(&rows.numbers, &mut last_yaw)
                .map(|attitude| Pose { time: 0.0, position: [0.0; 3], attitude }.yaw()),
            _ => layout::radians("yaw", needed[2], &rows.numbers, &mut last_yaw),
        };
        poses.push([x.value(&rows.numbers), y.value(&rows.numbers), yaw.map_err(|cause| rows.error(cause))?]);
    }
    Ok(poses)
}
