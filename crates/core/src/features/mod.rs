//! From a window of frames to a row of features. Any input gives finite features.

mod coherence;
mod held;
mod levels;
mod statistics;
mod texture;
mod upright;

pub use levels::{Levels, Norms};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::signal::{MAX_FFT, raised_cosine, real_fft};
use crate::simd::step::STEP;
use crate::simd::{LANES, level, limited, ln_in_place, padded, sqrt_in_place};

/// The most vibration channels of a model.
pub const MAX_VIBRATION: usize = 12;
/// The most held channels of a model.
pub const MAX_HELD: usize = 32;
/// The shortest window, in samples.
pub const MIN_WINDOW: usize = 8;
/// The share of the spectrum that bands cover. Above it lies the edge of whichever anti-aliasing
/// filter the signal has passed, which differs between sensors and rates.
pub const USED_BANDWIDTH: f32 = 0.93;

/// A channel's features beside its band energies: those whose logarithm is taken, and the others.
const LOGGED: usize = statistics::LOGGED + texture::LOGGED;
const PLAIN: usize = statistics::PLAIN + texture::PLAIN;

/// Keeps the logarithm of silence finite.
const FLOOR: f32 = 1e-14;

/// Limits a sample so that sums of its powers stay finite. Not-a-number becomes the lower limit.
#[inline(always)]
fn bounded(sample: f32) -> f32 {
    limited(sample, 1e9)
}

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
            edges.is_sorted_by(|a, b| a < b) && edges.last().is_some_and(|end| (2..=bins).contains(end))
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
                channels * (energy_edges.len() - 1 + LOGGED + PLAIN)
                    + (coherence_edges.len() - 1) * coherence::count(channels)
                    + self.held_dims()
            }
        }
    }

    /// How many features, at the end of a row, come from held channels.
    pub fn held_dims(&self) -> usize {
        if self.features == Features::Amplitudes { 0 } else { held::count(self.layout) }
    }

    /// Each channel's row holds its samples, then its spectrum, with room for a vector to overrun.
    fn stride(&self) -> usize {
        padded(2 * Self::bins(self.samples)) + LANES
    }

    /// The scratch that [`Self::extract`] needs.
    pub fn scratch_len(&self) -> usize {
        Scratch::needed(&[self.layout.vibration() * self.stride(), self.stride(), self.samples])
    }

    /// Writes one row of `rows` for each of `windows`.
    pub fn extract<'w>(&self, windows: impl Iterator<Item = &'w [f32]>, rows: &mut [f32], scratch: &mut [f32]) {
        let mut scratch = Scratch::new(scratch);
        let channels = scratch.take(self.layout.vibration() * self.stride());
        let (spare, taper) = (scratch.take(self.stride()), scratch.take(self.samples));
        if self.features != Features::Amplitudes {
            fill_taper(taper);
        }
        for (window, row) in windows.zip(rows.chunks_exact_mut(self.dims())) {
            let frames = &window[window.len() - self.samples * self.layout.width()..];
            dispatch!(level(), simd => extract_one(simd, self, frames, taper, channels, spare, row));
        }
    }
}

/// A Tukey window. It keeps more of the window's ends than Hann's, and classifies better for it.
fn fill_taper(taper: &mut [f32]) {
    let (len, edge) = (taper.len(), taper.len() * 3 / 20);
    taper.fill(1.0);
    for i in 0..edge {
        taper[i] = raised_cosine((i + 1) as f32 / (edge + 1) as f32);
        taper[len - 1 - i] = taper[i];
    }
}

#[inline(always)]
fn pick(frames: &[f32], width: usize, index: usize, channel: &mut [f32]) {
    for (sample, frame) in channel.iter_mut().zip(frames.chunks_exact(width)) {
        *sample = frame[index];
    }
}

#[simd]
fn extract_one<S: Simd>(
    simd: S,
    recipe: &Recipe<'_>,
    frames: &[f32],
    taper: &[f32],
    channels: &mut [f32],
    spare: &mut [f32],
    row: &mut [f32],
) {
    let (layout, samples, stride, bins) =
        (recipe.layout, recipe.samples, recipe.stride(), Recipe::bins(recipe.samples));
    for (index, channel) in channels.chunks_exact_mut(stride).enumerate() {
        // A width that the compiler knows lets it read whole vectors.
        match layout.width() {
            1 if STEP > 1 => pick(frames, 1, index, channel),
            3 if STEP > 1 => pick(frames, 3, index, channel),
            6 if STEP > 1 => pick(frames, 6, index, channel),
            width => pick(frames, width, index, channel),
        }
        channel[samples..].fill(0.0);
        channel[..padded(samples)].iter_mut().for_each(|sample| *sample = bounded(*sample));
    }
    let Features::Bands { energy_edges, coherence_edges, up, held_floors } = recipe.features else {
        for (channel, amplitudes) in channels.chunks_exact_mut(stride).zip(row.chunks_exact_mut(bins)) {
            real_fft(&mut channel[..2 * bins]);
            for (amplitude, [re, im]) in amplitudes.iter_mut().zip(channel.as_chunks().0) {
                *amplitude = re * re + im * im;
            }
        }
        sqrt_in_place(row);
        return;
    };

    let mut means = [0.0; MAX_VIBRATION];
    for (mean, channel) in means.iter_mut().zip(channels.chunks_exact_mut(stride)) {
        *mean = statistics::remove_mean(simd, channel, samples);
    }
    if let &[x, y, z] = up {
        let rotation = upright::rotation([means[0], means[1], means[2]], [x, y, z]);
        for triple in channels.chunks_exact_mut(3 * stride).take(1 + layout.gyro / 3) {
            upright::rotate(&rotation, triple);
        }
    }

    // Features whose logarithm is taken come first, so that one vector pass takes them all.
    let (count, bands) = (layout.vibration(), energy_edges.len() - 1);
    let (logged, rest) = row.split_at_mut(count * (bands + LOGGED));
    let (plain, rest) = rest.split_at_mut(count * PLAIN);
    let (coherences, slow) = rest.split_at_mut((coherence_edges.len() - 1) * coherence::count(count));
    let outputs = logged.chunks_exact_mut(bands + LOGGED).zip(plain.chunks_exact_mut(PLAIN));
    for (channel, (logged, plain)) in channels.chunks_exact_mut(stride).zip(outputs) {
        let (energies, logged) = logged.split_at_mut(bands);
        let ((logged, envelope), (plain, periodicity)) =
            (logged.split_at_mut(statistics::LOGGED), plain.split_at_mut(statistics::PLAIN));
        statistics::measure(simd, channel, samples, logged, plain);
        texture::envelope(channel, samples, spare, envelope);
        spare.copy_from_slice(channel);
        spare.iter_mut().zip(taper).for_each(|(sample, weight)| *sample *= weight);
        real_fft(&mut spare[..2 * bins]);
        // From here on the channel's row holds the real parts, then the imaginary ones.
        let (real, imaginary) = channel.split_at_mut(bins);
        for ((re, im), pair) in real.iter_mut().zip(&mut *imaginary).zip(spare.as_chunks::<2>().0) {
            [*re, *im] = *pair;
        }
        for (power, (re, im)) in spare.iter_mut().zip(real.iter().zip(&*imaginary)) {
            *power = re * re + im * im;
        }
        for (energy, edges) in energies.iter_mut().zip(energy_edges.windows(2)) {
            *energy = spare[edges[0] as usize..edges[1] as usize].iter().sum();
        }
        texture::periodicity(spare, bins, energy_edges[bands] as usize, periodicity);
    }
    logged.iter_mut().for_each(|value| *value += FLOOR);
    ln_in_place(logged);
    if count > 1 {
        for (out, edges) in coherences.chunks_exact_mut(coherence::count(count)).zip(coherence_edges.windows(2)) {
            coherence::measure(simd, channels, stride, bins, edges[0] as usize..edges[1] as usize, out);
        }
    }
    let turning = libm::sqrtf(means[layout.gyro_axes()].iter().map(|mean| mean * mean).sum());
    held::measure(layout, frames, held_floors, turning, slow);
}
