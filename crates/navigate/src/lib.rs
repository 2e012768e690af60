//! The geometry of maps and trails. It reads no files and knows no model.

pub mod elevation;
