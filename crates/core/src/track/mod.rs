//! From a stream of posteriors to a belief, and how far it can be trusted.

mod bayes;
mod judge;
pub mod units;
mod watch;

pub use bayes::{Belief, Filter, FilterSettings};
pub use judge::{Judge, Signs, Status};
pub use watch::Watch;
