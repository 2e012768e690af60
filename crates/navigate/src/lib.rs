//! The geometry of maps and trails: elevation from points, what driving cost, what a robot can cross, and the
//! cheapest route. It reads no files and knows no model.

pub mod agreement;
pub mod elevation;
pub mod experience;
pub mod limits;
pub mod search;
