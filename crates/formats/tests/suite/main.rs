//! Files as people save them, and files that are wrong.

mod bags;
mod clouds;
mod containers;
mod cuts;
mod event_lists;
mod exports;
mod headers;
mod lists;
mod memory;
mod names;
mod pipes;
mod rasters;
mod recordings;
mod sound;
mod table_limits;
mod trails;
mod writing;
