//! What a job takes of a microcontroller. `.ci/embedded` checks that the constants are upper bounds.

use super::{TerrainStream, VehicleStream};
use crate::model::{TerrainModel, VehicleModel};

/// The bytes that the C library needs for one job on a Cortex-M4F, beside the model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// Flash for its code and tables.
    pub code: usize,
    /// Its deepest stack.
    pub stack: usize,
    /// The caller's memory. It is the same on every processor.
    pub memory: usize,
    /// Whether it must be built with the feature `neighbours`, which `code` then includes.
    pub needs_neighbours: bool,
}

impl Footprint {
    /// Of terrain, before a model adds to its memory.
    pub const TERRAIN: Self = Self { code: 42_496, stack: 4480, memory: 2048, needs_neighbours: false };
    /// Of vehicles, before a model adds to its memory: all that counting without classes needs.
    pub const VEHICLE: Self = Self { code: 70_656, stack: 38_912, memory: 38_912, needs_neighbours: false };
    /// The code that the feature `neighbours` adds.
    pub const NEIGHBOURS: usize = 35_840;

    /// Of terrain with `model`.
    pub fn terrain(model: &TerrainModel<'_>) -> Self {
        let by_quick = model.quick.as_ref().is_some_and(|quick| quick.head.blend.searches_neighbours());
        Self::TERRAIN.with(TerrainStream::memory_len(model), by_quick || model.main.blend.searches_neighbours())
    }

    /// Of vehicles, with `model` if they are to have classes.
    pub fn vehicle(model: Option<&VehicleModel<'_>>) -> Self {
        Self::VEHICLE
            .with(VehicleStream::memory_len(model), model.is_some_and(|model| model.blend.searches_neighbours()))
    }

    fn with(self, values: usize, needs_neighbours: bool) -> Self {
        let code = self.code + if needs_neighbours { Self::NEIGHBOURS } else { 0 };
        Self { code, memory: self.memory + values * size_of::<f32>(), needs_neighbours, ..self }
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
