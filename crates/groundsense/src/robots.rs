//! Simulated ground and robots, for the demo and for tests. They show the product at work, and prove no accuracy.
//!
//! A robot rests on the four corners of its footprint. It loses speed uphill, and at a rise ahead of a corner.

use std::f64::consts::TAU;
use std::fmt::Write;

use groundsense_data::{Footprint, Georeference, Grid};
use groundsense_learn::Random;
use groundsense_navigate::agreement::height;
use rand::prelude::*;

/// Metres.
const CELL: f64 = 0.075;
const RUN_SECONDS: usize = 10;

/// A kind of robot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    #[allow(missing_docs)]
    pub name: &'static str,
    #[allow(missing_docs)]
    pub footprint: Footprint,
    /// Metres a second.
    pub speed: f64,
    /// The uphill slope, as a tangent, and the rise, in metres, that each halve its speed.
    pub halved_by: [f64; 2],
}

#[allow(missing_docs)]
pub const ROVER: Machine =
    Machine { name: "rover", footprint: Footprint { length: 0.9, width: 0.6 }, speed: 0.5, halved_by: [0.25, 0.035] };
#[allow(missing_docs)]
pub const WALKER: Machine =
    Machine { name: "walker", footprint: Footprint { length: 0.5, width: 0.4 }, speed: 0.25, halved_by: [0.2, 0.03] };

/// A square of rolling ground, `side` metres across from the origin, with patches of stones.
pub fn field(side: f64, seed: u64) -> Grid {
    let (random, cells) = (&mut Random::seed_from_u64(seed), (side / CELL) as usize);
    let place =
        Georeference { rows: cells, cols: cells, cell: CELL, west: 0.0, north: cells as f64 * CELL, epsg: None };
    let mut waves = |count: usize, length: f64| {
        let mut wave = |_| {
            (
                random.random_range(0.0..TAU).sin_cos(),
                TAU / length * random.random_range(0.7..1.4),
                random.random_range(0.0..TAU),
            )
        };
        let waves: Vec<_> = (0..count).map(&mut wave).collect();
        move |[x, y]: [f64; 2]| {
            waves
                .iter()
                .map(|((sine, cosine), rate, phase)| (rate * (x * cosine + y * sine) + phase).sin())
                .sum::<f64>()
                / (count as f64).sqrt()
        }
    };
    let (hills, patches, stones) = (waves(5, 9.0), waves(4, 7.0), waves(12, 0.7));
    let at = |cell: usize| place.centre(cell / cells, cell % cells);
    let values = (0..place.cells())
        .map(at)
        .map(|at| (0.26 * hills(at) + 0.07 * (2.0 * patches(at)).clamp(0.0, 1.0) * stones(at).max(0.0)) as f32);
    Grid { place, values: values.collect(), colours: None }
}

impl Machine {
    /// A trail of so many straight runs of ten seconds on `map`, at 10 Hz, as CSV.
    pub fn drive(&self, map: &Grid, runs: usize, seed: u64) -> String {
        let (random, mut text) = (&mut Random::seed_from_u64(seed), "run,t,x,y,z,roll,pitch,yaw,v_cmd\n".to_owned());
        let (Footprint { length, width }, side) = (self.footprint, map.place.cols as f64 * map.place.cell);
        for run in 0..runs {
            let [mut x, mut y] = [(); 2].map(|()| random.random_range(0.1..0.9) * side);
            // Toward the middle, more or less, so that it stays on the map.
            let yaw = (side / 2.0 - y).atan2(side / 2.0 - x) + random.random_range(-0.7..0.7);
            let ((sine, cosine), mut luck) = (yaw.sin_cos(), 0.0);
            for step in 0..=10 * RUN_SECONDS {
                let ground = |ahead: f64, left: f64| {
                    height(map, [x + ahead * cosine - left * sine, y + ahead * sine + left * cosine]).unwrap_or(0.0)
                };
                let corners = |further: f64| {
                    [[0.5, 0.5], [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5]]
                        .map(|[a, b]| ground(a * length + further, b * width))
                };
                let (under @ [a, b, c, d], ahead) = (corners(0.0), corners(0.12));
                let (uphill, roll) = ((a + b - c - d) / 2.0 / length, ((a - b + c - d) / 2.0 / width).atan());
                let rise =
                    under.iter().zip(ahead).map(|(under, ahead)| ahead - under - 0.12 * uphill).fold(0.0, f64::max);
                let (time, z) = (step as f64 / 10.0, (a + b + c + d) / 4.0 + 0.15);
                let _ = writeln!(
                    text,
                    "{run},{time},{x:.4},{y:.4},{z:.4},{roll:.4},{:.4},{yaw:.4},{}",
                    -uphill.atan(),
                    self.speed
                );
                luck = 0.9 * luck + 0.15 * random.random_range(-1.0..1.0);
                let drag = ((uphill.max(0.0) / self.halved_by[0]).powi(2) + (rise / self.halved_by[1]).powi(2))
                    * f64::exp(luck);
                let metres = 0.1 * self.speed / (1.0 + drag);
                (x, y) = (x + metres * cosine, y + metres * sine);
            }
        }
        text
    }
}
