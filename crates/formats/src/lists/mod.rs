//! Tables that people write, and that are read whole. A fault in any row is an error.

pub mod audacity;
pub mod event_list;
pub mod manifest;
