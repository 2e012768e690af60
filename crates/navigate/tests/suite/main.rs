//! Geometry, against hand calculations and plain versions.

mod experience;
mod limits;
mod search;
