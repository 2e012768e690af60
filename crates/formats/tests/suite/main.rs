//! Files as people save them, and files that are wrong.

mod clouds;
mod event_lists;
mod lists;
mod rasters;
mod recordings;
mod sound;
mod trails;
mod writing;
