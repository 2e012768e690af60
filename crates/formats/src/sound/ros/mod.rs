//! Sound in ROS messages.

pub(super) mod bag;
pub mod live;
