//! What becomes of the findings: rows, intervals, the database, clips, and scores against a truth.

pub mod clips;
pub mod columns;
pub mod gather;
pub mod intervals;
pub mod levels;
pub mod store;
pub mod tally;
pub mod totals;
pub mod truth;
