//! Recordings before they are listened to: their clocks, their triggers, and the stretches that are clips.

pub mod cutting;
pub mod recordings;
pub mod stretches;
pub mod timeline;
pub mod triggers;
