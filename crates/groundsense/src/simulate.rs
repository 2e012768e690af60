//! A simulated wheeled robot with an IMU, for the demo and for tests.
//!
//! The ground excites the body's modes of bouncing, rolling and pitching. Surfaces differ in the
//! strength and colour of that excitation and in their stones; runs differ in speed and tilt.

use std::f64::consts::TAU;
use std::fmt::Write;

use groundsense_data::GRAVITY;
use groundsense_learn::Random;
use rand::prelude::*;
use rand_distr::StandardNormal;

/// The simulation's own rate. Recordings at other rates take means of its samples.
const INNER_RATE: f64 = 2000.0;

/// What the robot drives on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    #[allow(missing_docs)]
    pub name: &'static str,
    /// The strength of the excitation.
    pub roughness: f64,
    /// The frequency above which the excitation fades, at the usual speed, in Hz.
    pub corner: f64,
    /// Stones hit in a second.
    pub stones: f64,
    /// How much the left and right wheels feel the same, from 0 to 1.
    pub evenness: f64,
}

/// The demo's surfaces.
pub const SURFACES: [Surface; 4] = [
    Surface { name: "asphalt", roughness: 0.5, corner: 30.0, stones: 0.1, evenness: 0.7 },
    Surface { name: "grass", roughness: 0.9, corner: 7.0, stones: 0.3, evenness: 0.5 },
    Surface { name: "gravel", roughness: 1.0, corner: 18.0, stones: 5.0, evenness: 0.3 },
    Surface { name: "sand", roughness: 0.8, corner: 8.0, stones: 0.1, evenness: 0.53 },
];

/// A stretch of a simulated drive.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Leg {
    pub surface: Surface,
    pub seconds: f64,
    pub is_parked: bool,
}

impl Surface {
    /// Driving on it for this long.
    pub fn driven(self, seconds: f64) -> Leg {
        Leg { surface: self, seconds, is_parked: false }
    }

    /// Standing on it for this long.
    pub fn parked(self, seconds: f64) -> Leg {
        Leg { surface: self, seconds, is_parked: true }
    }
}

/// One sample of a simulated recording.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    #[allow(missing_docs)]
    pub time: f64,
    /// `ax, ay, az` in m/s², and `wx, wy, wz` in rad/s.
    pub values: [f64; 6],
    /// The surface's name.
    pub label: &'static str,
}

/// A damped oscillator, as its position and velocity.
#[derive(Clone, Copy, Default)]
struct Mode(f64, f64);

impl Mode {
    /// Takes one step, and returns the acceleration.
    fn step(&mut self, hertz: f64, force: f64) -> f64 {
        let acceleration = force - 0.5 * TAU * hertz * self.1 - (TAU * hertz).powi(2) * self.0;
        self.1 += acceleration / INNER_RATE;
        self.0 += self.1 / INNER_RATE;
        acceleration
    }
}

/// Simulates `legs`. One seed gives the same motion at every `rate` that divides 2000 Hz.
pub fn drive(legs: &[Leg], rate: f64, seed: u64) -> Vec<Sample> {
    let (mut ground, mut sensor) = (Random::seed_from_u64(seed), Random::seed_from_u64(!seed));
    let (speed, roll, pitch) =
        (ground.random_range(0.85..1.15), ground.random_range(-0.05..0.05), ground.random_range(-0.05..0.05));
    let (mut wheels, mut modes, mut samples) = ([[0.0; 2]; 3], [Mode::default(); 3], Vec::new());
    let steps = (INNER_RATE / rate).round();
    for &Leg { surface, seconds, is_parked } in legs {
        let smoothing = TAU * surface.corner * speed / INNER_RATE;
        for _ in 0..(seconds * rate).round() as usize {
            let mut values = [GRAVITY * pitch, GRAVITY * roll, GRAVITY, 0.0, 0.0, 0.0];
            for _ in 0..steps as usize {
                for [raw, smooth] in &mut wheels {
                    let stone = if ground.random_bool(surface.stones / INNER_RATE) { 14.0 } else { 1.0 };
                    let kick =
                        stone * surface.roughness * speed * ground.sample::<f64, _>(StandardNormal) / smoothing.sqrt();
                    *raw += smoothing * (f64::from(!is_parked) * kick - *raw);
                    *smooth += 0.12 * (*raw - *smooth);
                }
                let [both, across, along] = wheels.map(|[_, smooth]| smooth);
                let bounce = modes[0].step(6.0, 2.0 * surface.evenness * both);
                let rolling = modes[1].step(9.0, 2.0 * (1.0 - surface.evenness) * across);
                let pitching = modes[2].step(4.5, along + 0.4 * both);
                let rates = [2.0 * modes[1].1, 2.0 * modes[2].1, 0.02 * across];
                let now = [[0.4 * pitching + 0.1 * across, 0.5 * rolling + 0.1 * along, bounce], rates];
                values.iter_mut().zip(now.as_flattened()).for_each(|(value, now)| *value += now / steps);
            }
            for (value, noise) in values.iter_mut().zip([0.012, 0.012, 0.012, 4e-4, 4e-4, 4e-4]) {
                *value += noise * (rate / 100.0).sqrt() * sensor.sample::<f64, _>(StandardNormal);
            }
            samples.push(Sample { time: samples.len() as f64 / rate, values, label: surface.name });
        }
    }
    samples
}

/// `samples` as a recording, with or without a label column.
pub fn to_csv(samples: &[Sample], labelled: bool) -> String {
    let mut text = format!("time,ax,ay,az,wx,wy,wz{}\n", if labelled { ",label" } else { "" });
    for Sample { time, values: [ax, ay, az, wx, wy, wz], label } in samples {
        let (comma, label) = if labelled { (",", *label) } else { ("", "") };
        writeln!(text, "{time:.4},{ax:.5},{ay:.5},{az:.5},{wx:.6},{wy:.6},{wz:.6}{comma}{label}")
            .expect("a string takes any text");
    }
    text
}
