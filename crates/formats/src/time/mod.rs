//! Dates, times and zones as people write them, in a cell or on the command line.

pub(crate) mod dates;
pub mod when;
