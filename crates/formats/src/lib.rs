//! Bytes to data and back, one module for each format. No other crate parses.
//!
//! [`recording`], [`sound`], [`manifest`] and [`audacity`] read. [`output`] writes files whole or not at all, and
//! [`rows`] writes results as CSV.

pub mod audacity;
mod columns;
mod lines;
pub mod manifest;
pub mod output;
pub mod recording;
pub mod rows;
pub mod sound;
mod table;
mod values;

pub use columns::channel_named;
