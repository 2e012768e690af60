//! What a job takes of a microcontroller. `.ci/embedded` checks that the constants are upper bounds.

use super::{TerrainStream, VehicleStream};
use crate::model::{TerrainModel, VehicleModel};

/// The bytes that the C library needs for one job on a Cortex-M4F, beside the model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// Flash for its code and tables, with every classifier.
    pub code: usize,
    /// Its deepest stack.
    pub stack: usize,
    /// The caller's memory. It is the same on every processor.
    pub memory: usize,
}

impl Footprint {
    /// Of terrain, before a model adds to its memory.
    pub const TERRAIN: Self = Self { code: 65_536, stack: 4096, memory: 1984 };
    /// Of vehicles, before a model adds to its memory: all that counting without classes needs.
    pub const VEHICLE: Self = Self { code: 114_688, stack: 73_728, memory: 35_840 };

    /// Of terrain with `model`.
    pub fn terrain(model: &TerrainModel<'_>) -> Self {
        Self::TERRAIN.with(TerrainStream::memory_len(model))
    }

    /// Of vehicles, with `model` if they are to have classes.
    pub fn vehicle(model: Option<&VehicleModel<'_>>) -> Self {
        Self::VEHICLE.with(VehicleStream::memory_len(model))
    }

    fn with(self, values: usize) -> Self {
        Self { memory: self.memory + values * size_of::<f32>(), ..self }
    }

    /// All its RAM. The library has no static variables.
    pub fn ram(&self) -> usize {
        self.memory + self.stack
    }

    /// All its flash, with a model file of so many bytes.
    pub fn flash(&self, model_bytes: usize) -> usize {
        self.code + model_bytes
    }
}
