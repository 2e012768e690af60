//! From a window of frames to a row of features. Any input gives finite features.

mod bands;
mod coherence;
mod held;
mod levels;
mod statistics;
mod texture;
mod upright;

pub use levels::{Levels, Norms};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use self::bands::Row;
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::signal::{MAX_FFT, real_fft};
use crate::simd::step::STEP;
use crate::simd::{level, limited, sqrt_in_place};

/// The most vibration channels of a model.
pub const MAX_VIBRATION: usize = 12;
/// The most held channels of a model.
pub const MAX_HELD: usize = 32;
/// The shortest window, in samples.
pub const MIN_WINDOW: usize = 8;
/// The most bands of energy, and of coherence.
const MOST_BANDS: usize = 64;
/// The share of the spectrum that bands cover. Above it lies the edge of whichever anti-aliasing
/// filter the signal has passed, which differs between sensors and rates.
pub const USED_BANDWIDTH: f32 = 0.93;

/// Keeps the logarithm of silence finite.
const FLOOR: f32 = 1e-14;

/// Samples are limited to this size, so that sums of their powers stay finite.
pub const LARGEST: f32 = 1e9;

/// The channels of a frame, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// Accelerometer axes, in m/s².
    pub accel: usize,
    /// Gyroscope axes, in rad/s.
    pub gyro: usize,
    /// Other vibration channels.
    pub other: usize,
    /// Slow channels, such as wheel speed, whose last value is held until the next.
    pub held: usize,
    /// How many left and right pairs the held channels begin with.
    pub pairs: usize,
}

impl Layout {
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, ModelError> {
        let mut count = |most| reader.count_in(0..=most, "channels");
        let (accel, gyro, other, held) = (count(3)?, count(3)?, count(MAX_VIBRATION)?, count(MAX_HELD)?);
        let layout = Self { accel, gyro, other, held, pairs: count(held / 2)? };
        ModelError::check((1..=MAX_VIBRATION).contains(&layout.vibration()), "channels").map(|()| layout)
    }

    /// The number of channels whose spectrum is taken.
    pub fn vibration(&self) -> usize {
        self.accel + self.gyro + self.other
    }

    /// The gyroscope's places in a frame.
    pub fn gyro_axes(&self) -> core::ops::Range<usize> {
        self.accel..self.accel + self.gyro
    }

    /// Values in a frame.
    pub fn width(&self) -> usize {
        self.vibration() + self.held
    }
}

/// Which features are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Features<'a> {
    /// The FFT amplitudes of each vibration channel, its mean included, as Komma and Zell take them.
    Amplitudes,
    /// Log band energies, statistics, texture, and the partial coherence between channels. None depends on
    /// the accelerometer's mean, which tells recordings apart rather than terrains.
    Bands {
        /// The bins at which the energy bands begin, and the last one's end.
        energy_edges: &'a [u32],
        /// Likewise for the bands of coherence.
        coherence_edges: &'a [u32],
        /// The usual direction of the accelerometer's mean, to which each window is turned; or empty.
        up: &'a [f32],
        /// For each held channel, the size below which differences stop mattering.
        held_floors: &'a [f32],
    },
}

/// How a row of features comes from a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe<'a> {
    /// What a frame holds.
    pub layout: Layout,
    /// How many of the window's newest frames are used.
    pub samples: usize,
    /// What is taken from them.
    pub features: Features<'a>,
}

impl<'a> Recipe<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, ModelError> {
        let samples = reader.count_in(MIN_WINDOW..=MAX_FFT, "window")?;
        if !reader.flag()? {
            return Ok(Self { layout, samples, features: Features::Amplitudes });
        }
        let (energy_edges, coherence_edges) = (reader.array::<u32>()?, reader.array::<u32>()?);
        let (up, held_floors) = (reader.array()?, reader.matrix(1, layout.held)?);
        let bins = Self::bins(samples) as u32;
        let rising = |edges: &[u32]| {
            let ends_within = edges.last().is_some_and(|end| (2..=bins).contains(end));
            ends_within && edges.len() <= MOST_BANDS + 1 && edges.is_sorted_by(|a, b| a < b)
        };
        let up_fits = up.is_empty() || (up.len() == 3 && layout.accel == 3);
        ModelError::check(rising(energy_edges) && rising(coherence_edges) && up_fits, "feature recipe")?;
        Ok(Self { layout, samples, features: Features::Bands { energy_edges, coherence_edges, up, held_floors } })
    }

    /// The bins in the spectrum of a window of `samples`, which is padded with zeros to a power of two.
    pub fn bins(samples: usize) -> usize {
        samples.next_power_of_two() / 2
    }

    /// Features in a row.
    pub fn dims(&self) -> usize {
        let channels = self.layout.vibration();
        match self.features {
            Features::Amplitudes => channels * Self::bins(self.samples),
            Features::Bands { energy_edges, coherence_edges, .. } => {
                let bands = energy_edges.len() - 1;
                channels * (statistics::COUNT + bands + texture::count(bands))
                    + (coherence_edges.len() - 1) * coherence::count(channels)
                    + self.held_dims()
            }
        }
    }

    /// How many features, at the end of a row, come from held channels.
    pub fn held_dims(&self) -> usize {
        if self.features == Features::Amplitudes { 0 } else { held::count(self.layout) }
    }

    /// The scratch that [`Self::extract`] needs for so many `windows` at once.
    pub fn scratch_len(&self, windows: usize) -> usize {
        match self.features {
            Features::Amplitudes => Scratch::needed(&[2 * Self::bins(self.samples)]),
            Features::Bands { .. } => bands::scratch_len(self, windows),
        }
    }

    /// Fills `rows` with a row for each of `windows`.
    pub fn extract<'w>(&self, windows: impl Iterator<Item = &'w [f32]>, rows: &mut [f32], scratch: &mut [f32]) {
        let windows = windows.map(|window| &window[window.len() - self.samples * self.layout.width()..]);
        if self.features != Features::Amplitudes {
            return bands::extract(self, windows, rows, scratch);
        }
        let channel = Scratch::new(scratch).take(2 * Self::bins(self.samples));
        for (frames, row) in windows.zip(rows.chunks_exact_mut(self.dims())) {
            dispatch!(level(), simd => amplitudes(simd, frames, self.layout.width(), channel, row));
        }
    }
}

#[inline(always)]
fn pick(frames: &[f32], width: usize, index: usize, channel: &mut [f32]) {
    for (sample, frame) in channel.iter_mut().zip(frames.chunks_exact(width)) {
        *sample = limited(frame[index], LARGEST);
    }
    channel[frames.len() / width..].fill(0.0);
}

#[simd]
fn amplitudes<S: Simd>(_: S, frames: &[f32], width: usize, channel: &mut [f32], row: &mut [f32]) {
    for (index, amplitudes) in row.chunks_exact_mut(channel.len() / 2).enumerate() {
        // A width that the compiler knows lets it read whole vectors.
        match width {
            1 if STEP > 1 => pick(frames, 1, index, channel),
            3 if STEP > 1 => pick(frames, 3, index, channel),
            6 if STEP > 1 => pick(frames, 6, index, channel),
            width => pick(frames, width, index, channel),
        }
        real_fft(channel);
        for (amplitude, [re, im]) in amplitudes.iter_mut().zip(channel.as_chunks().0) {
            *amplitude = re * re + im * im;
        }
    }
    sqrt_in_place(row);
}
