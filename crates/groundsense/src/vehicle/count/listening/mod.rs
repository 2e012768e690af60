//! Opens the recordings, divides them into tasks, and listens to each.

mod feed;
mod health;
pub mod listen;
pub mod sources;
pub mod tasks;
