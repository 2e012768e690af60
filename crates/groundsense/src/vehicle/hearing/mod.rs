//! From samples to events, as they arrive: converted to one rate, detected, paired with triggers, and named.

pub mod converter;
pub mod counter;
pub mod live;
pub mod matcher;
mod tape;
