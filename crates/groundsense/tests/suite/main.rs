//! The jobs, end to end, on simulated recordings.

mod bad_input;
mod cost;
mod estimators;
mod field;
mod inputs;
mod inspecting;
mod labelling;
mod live;
mod map_build;
mod model_files;
mod names;
mod planning;
mod properties;
mod robot_bags;
mod scoring;
mod speed_limit;
mod streams;
mod support;
mod tables;
mod tracks;
mod units;
mod vehicle;
