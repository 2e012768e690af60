//! Core's numerics, against slow obvious versions and cases worked by hand.

mod features;
mod filter;
mod kernels;
mod signal;
mod sound;

use rand::prelude::*;

fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
    (0..len).map(|_| random.random_range(-1.0..1.0)).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (&found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((f64::from(found) - expected).abs() <= tolerance, "value {index} is {found}, not {expected}");
    }
}

/// The discrete Fourier transform of `samples`, padded to `len`, at one bin.
fn fourier(samples: &[f64], len: usize, bin: usize) -> [f64; 2] {
    let angle = |at: usize| -std::f64::consts::TAU * (at * bin) as f64 / len as f64;
    [f64::cos, f64::sin].map(|part| samples.iter().enumerate().map(|(at, sample)| sample * part(angle(at))).sum())
}
