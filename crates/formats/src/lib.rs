//! Bytes to data and back. No other crate parses.
//!
//! Tables are read in layers: [`container`] finds their text inside files, and the private `table` finds the header
//! and the cells in it. [`recording`], [`trail`], [`manifest`], [`event_list`] and [`audacity`] say what those mean.
//! [`sound`], [`bag`], [`robot`], [`cloud`] and [`raster`] read binary formats, and [`held`] lets memory stand for a
//! file.
//!
//! [`output`] writes files whole or not at all, [`rows`] writes results as CSV, and [`database`] keeps vehicles in
//! SQLite.

pub mod bag;
pub mod cloud;
pub mod container;
pub mod database;
mod guard;
pub mod held;
mod lists;
pub mod output;
pub mod parameters;
pub mod raster;
pub mod recording;
pub mod robot;
pub mod sound;
mod table;
mod time;
pub mod trail;

pub use lists::{audacity, event_list, manifest};
pub use recording::export;
pub use table::columns::channel_named;
pub use table::rows;
use table::{columns, lines, time_columns, values};
pub use time::when;
