//! A model, and the classes that it gives to sounds.

pub mod classifier;
pub mod classify;
pub mod model;
