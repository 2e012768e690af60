//! A simulated roadside, for the demo and for tests. It shows the product at work, and proves no accuracy.
//!
//! A vehicle is a point that sends out tyre noise and engine harmonics. Its level falls with distance,
//! and its delay to each microphone gives the Doppler shift and the stereo image.

use std::f64::consts::TAU;

use groundsense_learn::Random;
use rand::prelude::*;

/// Samples a second.
pub const RATE: u32 = groundsense_core::sound::RATE;
const SPEED_OF_SOUND: f64 = 343.0;
/// Metres between the microphones of a pair.
const SPACING: f64 = 0.2;
/// Seconds to either side of a pass in which it is heard.
const HEARD: f64 = 5.0;

/// A kind of vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vehicle {
    #[allow(missing_docs)]
    pub name: &'static str,
    /// Metres a second.
    pub speed: f64,
    /// The middle of its tyre noise, in hertz.
    pub tyres: f64,
    /// Its engine's firing rate, in hertz.
    pub firing: f64,
    /// Its engine's strength against its tyres'.
    pub engine: f64,
    /// Its strength against a car's.
    pub loudness: f64,
}

#[allow(missing_docs)]
pub const CAR: Vehicle = Vehicle { name: "car", speed: 15.0, tyres: 1000.0, firing: 70.0, engine: 0.25, loudness: 1.0 };
#[allow(missing_docs)]
pub const TRUCK: Vehicle =
    Vehicle { name: "truck", speed: 12.0, tyres: 760.0, firing: 55.0, engine: 0.7, loudness: 1.8 };
#[allow(missing_docs)]
pub const MOTORCYCLE: Vehicle =
    Vehicle { name: "motorcycle", speed: 17.0, tyres: 1400.0, firing: 120.0, engine: 1.3, loudness: 0.8 };

/// One vehicle going by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    #[allow(missing_docs)]
    pub vehicle: Vehicle,
    /// The seconds at which it is heard from straight ahead.
    pub time: f64,
    /// Whether it goes from left to right.
    pub is_rightward: bool,
}

impl Vehicle {
    /// Going by from left to right at `time`.
    pub fn at(self, time: f64) -> Pass {
        Pass { vehicle: self, time, is_rightward: true }
    }
}

/// Noise through a resonance at `hertz`, with a deviation of about one.
fn band_noise(len: usize, hertz: f64, random: &mut Random) -> Vec<f64> {
    let (gain, mut low, mut band) = (TAU * hertz / f64::from(RATE), 0.0, 0.0);
    let next = |_| {
        low += gain * band;
        band += gain * (random.random_range(-1.0..1.0) - low - 1.1 * band);
        2.3 * band / gain.sqrt()
    };
    (0..len).map(next).collect()
}

fn add_pass(pass: &Pass, channels: usize, out: &mut [f32], random: &mut Random) {
    let (rate, mut varied) =
        (f64::from(RATE), |usual: f64, share: f64| usual * (1.0 + random.random_range(-share..share)));
    let Vehicle { speed, tyres, firing, engine, loudness, .. } = pass.vehicle;
    let (speed, tyres, firing, engine) =
        (varied(speed, 0.2), varied(tyres, 0.2), varied(firing, 0.25), varied(engine, 0.5));
    let (loudness, lane) = (varied(0.04 * loudness, 0.3), if pass.is_rightward { 5.0 } else { 7.5 });
    let cycle: Vec<f64> = (0..512)
        .map(|at| (1..14).map(|k| (TAU * f64::from(k * at) / 512.0 + f64::from(k * k)).sin() / f64::from(k)).sum())
        .collect();
    let mut source = band_noise((2.0 * (HEARD + 1.0) * rate) as usize, tyres, random);
    source
        .iter_mut()
        .enumerate()
        .for_each(|(at, own)| *own += engine * cycle[(at as f64 / rate * firing * 512.0) as usize % 512]);
    let frames = ((pass.time - HEARD) * rate) as usize..((pass.time + HEARD) * rate) as usize;
    for (frame, out) in out.chunks_exact_mut(channels).enumerate().take(frames.end).skip(frames.start) {
        let since = frame as f64 / rate - pass.time;
        let (along, fade) =
            (if pass.is_rightward { speed * since } else { -speed * since }, ((HEARD - since.abs()) / 2.0).min(1.0));
        for (channel, out) in out.iter_mut().enumerate() {
            let distance = ((along - SPACING * (channel as f64 - 0.5)).powi(2) + lane * lane).sqrt();
            let sent = (since + HEARD + 0.9 - (distance - lane) / SPEED_OF_SOUND) * rate;
            let [before, after] = [0, 1].map(|next| source[sent as usize + next]);
            *out += ((before + sent.fract() * (after - before)) * loudness * fade * 5.0 / distance) as f32;
        }
    }
}

fn record(passes: &[Pass], seconds: f64, channels: usize, seed: u64) -> Vec<f32> {
    let (random, mut rumble) = (&mut Random::seed_from_u64(seed), [0.0_f32; 2]);
    let quiet = |at: usize| {
        rumble[at % channels] = 0.9 * rumble[at % channels] + 0.002 * random.random_range(-1.0..1.0);
        rumble[at % channels]
    };
    let mut out: Vec<f32> = (0..(seconds * f64::from(RATE)) as usize * channels).map(quiet).collect();
    passes.iter().for_each(|pass| add_pass(pass, channels, &mut out, random));
    out
}

/// What one microphone hears of `passes`, over a steady background.
pub fn scene(passes: &[Pass], seconds: f64, seed: u64) -> Vec<f32> {
    record(passes, seconds, 1, seed)
}

/// What a pair hears, as frames of a left and a right sample.
pub fn stereo_scene(passes: &[Pass], seconds: f64, seed: u64) -> Vec<f32> {
    record(passes, seconds, 2, seed)
}

/// Mostly cars, both ways, at least two seconds apart and on average `headway`.
pub fn traffic(seconds: f64, headway: f64, seed: u64) -> Vec<Pass> {
    let (mut random, mut time) = (Random::seed_from_u64(seed), 2.0);
    let next = || {
        time += 2.0 + (headway - 2.0) * random.sample::<f64, _>(rand_distr::Exp1);
        let vehicle = [TRUCK, TRUCK, MOTORCYCLE].get(random.random_range(0..10)).copied().unwrap_or(CAR);
        (time < seconds - 4.0).then(|| Pass { vehicle, time, is_rightward: random.random() })
    };
    std::iter::from_fn(next).collect()
}

/// `samples` at `rate` as a 16-bit WAV file.
pub fn to_wav(samples: &[f32], rate: u32, channels: usize) -> Vec<u8> {
    groundsense_formats::sound::wav_bytes(samples, rate, channels)
}
