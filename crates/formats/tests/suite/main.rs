//! Files as people save them, and files that are wrong.

mod bags;
mod clouds;
mod containers;
mod event_lists;
mod exports;
mod headers;
mod lists;
mod memory;
mod rasters;
mod recordings;
mod sound;
mod trails;
mod writing;
