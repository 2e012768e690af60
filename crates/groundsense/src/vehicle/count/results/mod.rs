//! What becomes of the findings: rows, intervals, the database, clips, and scores against a truth.

pub mod clips;
mod columns;
mod drift;
pub mod gather;
pub mod intervals;
mod label_files;
pub mod levels;
mod store;
pub mod tally;
mod totals;
pub mod truth;
mod unmatched;
