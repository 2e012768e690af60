//! From a stream of posteriors to a belief.

mod bayes;

pub use bayes::{Belief, Filter, FilterSettings};
