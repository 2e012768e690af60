//! From labelled clips to a model, and to its scores on groups that it has not seen.

pub mod augment;
pub mod compare;
pub mod dataset;
pub mod evaluate;
pub mod folds;
pub mod train;
