//! From trails and their maps to a model, and to its scores on runs that it has not seen.

pub mod dataset;
pub mod evaluate;
pub mod experience;
pub mod sensors;
pub mod train;
pub mod transfer;
