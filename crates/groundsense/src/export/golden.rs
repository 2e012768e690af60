//! Simulated inputs for a self-test, with the desktop's answers to them.
//!
//! Of many inputs, the one that leaves the model least sure is kept. A probability of 1 would hide most faults.

use groundsense_core::features::Features;
use groundsense_core::sound::{RATE, SHORTEST_WINDOW};
use groundsense_data::{GRAVITY, Result};
use groundsense_learn::Random;
use rand::prelude::*;

use crate::{roadside, terrain, vehicle};

const TRIES: u64 = 48;
const FULL_SCALE: f32 = 32768.0;

#[derive(Default)]
pub struct Golden {
    pub rate: f32,
    /// Of terrain.
    pub frames: Vec<f32>,
    /// Of a vehicle.
    pub clip: Vec<i16>,
    /// A row for each answer.
    pub probabilities: Vec<f32>,
}

/// Noise of some colour, at a level where the robot moves, in units that the model takes for its own.
fn shaking(model: &terrain::Model, frames: usize, random: &mut Random) -> Vec<f32> {
    let chain = model.chain();
    let (layout, norms) = (chain.layout, chain.norms);
    let (up, floors) = match chain.main.recipe.features {
        Features::Bands { up, held_floors, .. } => (up, held_floors),
        Features::Amplitudes => (&[][..], &[][..]),
    };
    let linear = norms.still_linear + random.random_range(1.0..4.0);
    let angular = norms.gyro_ratios.map_or(norms.still_angular + 2.0, |[low, high]| linear + low.midpoint(high));
    let describe = |(channel, name): (usize, &str)| match channel.checked_sub(layout.vibration()) {
        Some(held) => (20.0 * floors.get(held).copied().unwrap_or(0.0), 0.0),
        None if (layout.accel..layout.accel + layout.gyro).contains(&channel) => (0.0, angular.exp()),
        None => {
            let upright = f32::from(norms.senses_gravity && up.is_empty() && name == "az");
            (GRAVITY as f32 * up.get(channel).copied().unwrap_or(upright), linear.exp())
        }
    };
    let channels: Vec<(f32, f32)> = chain.channels().enumerate().map(describe).collect();
    let (memory, mut states) = (random.random_range(0.0..0.8_f32), vec![0.0_f32; channels.len()]);
    let mut values = Vec::new();
    for _ in 0..frames {
        for (state, (mean, size)) in states.iter_mut().zip(&channels) {
            *state = memory * *state + random.random_range(-1.5..1.5);
            values.push(mean + size * *state);
        }
    }
    values
}

impl Golden {
    fn sureness(&self) -> f32 {
        self.probabilities.iter().map(|probability| probability * probability).sum()
    }

    fn least_sure(tries: impl IntoIterator<Item = Self>) -> Self {
        tries.into_iter().min_by(|a, b| a.sureness().total_cmp(&b.sureness())).unwrap_or_default()
    }

    /// Long enough for three answers, so that the filter is tested too, unless the hop is longer than the window.
    pub fn of_terrain(model: &terrain::Model) -> Result<Self> {
        let chain = model.chain();
        let count = chain.window() + if chain.hop <= chain.window() { 2 * chain.hop } else { 0 };
        let of_seed = |seed| {
            let frames = shaking(model, count, &mut Random::seed_from_u64(seed));
            let (mut tracker, mut probabilities) = (terrain::Tracker::new(model), Vec::new());
            for (at, frame) in frames.chunks(chain.layout.width()).enumerate() {
                tracker.push(at as f64 / f64::from(chain.rate), frame)?;
            }
            tracker.finish()?;
            tracker.answer(|answer| probabilities.extend(answer.probabilities));
            Ok(Self { rate: chain.rate, frames, probabilities, ..Self::default() })
        };
        Ok(Self::least_sure((0..TRIES).map(of_seed).collect::<Result<Vec<_>>>()?))
    }

    /// The shortest clip, to spare flash.
    pub fn of_vehicle(model: &vehicle::Model) -> Self {
        let mut classifier = vehicle::Classifier::new(model);
        Self::least_sure((0..TRIES).map(|seed| {
            let kind = [roadside::CAR, roadside::TRUCK, roadside::MOTORCYCLE][seed as usize % 3];
            let sound = roadside::scene(&[kind.at(0.05 * seed as f64)], 1.0, seed);
            let clip: Vec<i16> = sound[..SHORTEST_WINDOW].iter().map(|sample| (sample * FULL_SCALE) as i16).collect();
            let heard: Vec<f32> = clip.iter().map(|&sample| f32::from(sample) / FULL_SCALE).collect();
            let probabilities = classifier.answer(&heard, &[]).probabilities;
            Self { rate: RATE as f32, clip, probabilities, ..Self::default() }
        }))
    }
}
