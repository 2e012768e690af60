//! The geometry of maps and trails. It reads no files and knows no model.

pub mod agreement;
pub mod experience;
pub mod limits;
pub mod search;
pub mod elevation;
