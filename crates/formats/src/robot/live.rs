//! A robot's messages one by one, as a node hears them. Each decoder answers `None` to a malformed message.

use groundsense_data::{Grid, Pose};

pub use super::commands::{KINDS as COMMAND_KINDS, command};
use super::grid_map::Window;
use super::{Sweep, frames, header};
use crate::bag::Message;

/// A GridMap's frame, its stamp, and the `layer` of this name or else its heights. The error is what it lacks.
pub fn grid_map<'a>(message: &Message<'a>, layer: Option<&str>) -> Option<(&'a str, f64, Result<Grid, String>)> {
    Window::of(message).map(|window| (window.frame, window.time, window.to_grid(layer)))
}

/// A PointCloud2.
pub fn sweep(message: &Message<'_>) -> Option<Sweep> {
    let mut sweep = Sweep::default();
    sweep.read(message).map(|()| sweep)
}

/// Each parent of a TFMessage, with its child and that one's pose.
pub fn transforms<'a>(message: &Message<'a>) -> Option<Vec<(&'a str, &'a str, Pose)>> {
    let mut cursor = message.cursor();
    (0..cursor.count()?).map(|_| frames::transform(&mut cursor, message)).collect()
}

/// The frame of a stamped pose or of Odometry, its child frame, which only Odometry has, and its pose.
pub fn posed<'a>(message: &Message<'a>, is_odometry: bool) -> Option<(&'a str, &'a str, Pose)> {
    let mut cursor = message.cursor();
    if is_odometry {
        return frames::transform(&mut cursor, message);
    }
    let (time, frame) = header(&mut cursor, message)?;
    Some((frame, "", frames::pose(&mut cursor, time)?))
}

/// An Imu's stamp and acceleration.
pub fn acceleration(message: &Message<'_>) -> Option<(f64, [f64; 3])> {
    let mut cursor = message.cursor();
    let ((time, _), [.., x, y, z]) = (header(&mut cursor, message)?, cursor.array::<f64, 28>()?);
    (x + y + z).is_finite().then_some((time, [x, y, z]))
}

/// The label of a UInt8MultiArray's one dimension, and its data.
pub fn labelled_bytes<'a>(message: &Message<'a>) -> Option<(&'a str, &'a [u8])> {
    let mut cursor = message.cursor();
    (cursor.count()? == 1).then_some(())?;
    let (label, _size_stride_and_offset) = (cursor.string()?, cursor.array::<u32, 3>()?);
    Some((label, cursor.bytes()?))
}
