//! Bytes to data and back, one module for each format. No other crate parses.
//!
//! [`recording`], [`sound`], [`manifest`], [`event_list`] and [`audacity`] read. [`output`] writes files whole
//! or not at all, [`rows`] writes results as CSV, and [`database`] keeps vehicles in SQLite.
//! [`raster`] reads and writes maps. [`container`] and [`export`] find tables inside files and folders.
//! [`bag`] reads ROS bags, and [`held`] lets memory stand for a file.

pub mod audacity;
pub mod bag;
pub mod cloud;
mod columns;
pub mod container;
pub mod database;
mod dates;
pub mod event_list;
pub mod export;
pub mod held;
mod lines;
pub mod manifest;
pub mod output;
pub mod parameters;
pub mod raster;
pub mod recording;
pub mod robot;
pub mod rows;
pub mod sound;
mod table;
mod time_columns;
pub mod trail;
mod units;
mod values;
pub mod when;

pub use columns::channel_named;
