//! The default features, of one window or of sixteen at once.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{FLOOR, Features, LARGEST, MAX_VIBRATION, Recipe, coherence, held, statistics, texture, upright};
use crate::Scratch;
use crate::signal::raised_cosine;
use crate::simd::step::STEP;
use crate::simd::{LANES, Lanewise, blocks, level, transpose, turned};

/// Where the next feature goes.
pub struct Row<'a, V: Lanewise>(core::slice::IterMut<'a, V::Cell>);

impl<V: Lanewise> Row<'_, V> {
    #[inline(always)]
    pub fn push(&mut self, feature: V) {
        if let Some(cell) = self.0.next() {
            *cell = feature.cell();
        }
    }

    #[inline(always)]
    pub fn push_log(&mut self, size: V) {
        self.push((size + FLOOR).natural_log());
    }
}

/// Each channel's row holds its samples, then its spectrum. The odd cell spreads the rows over the cache's sets.
fn stride(recipe: &Recipe<'_>) -> usize {
    2 * Recipe::bins(recipe.samples) + 1
}

/// Whether so many windows are taken side by side.
fn is_wide(recipe: &Recipe<'_>, windows: usize) -> bool {
    STEP > 1 && windows > 1 && recipe.samples * recipe.layout.width() >= LANES
}

/// The channels and a spare one, the taper, and the features of windows that lie side by side.
fn pieces(recipe: &Recipe<'_>, windows: usize) -> [usize; 3] {
    let cells = (recipe.layout.width() + 1) * stride(recipe);
    match is_wide(recipe, windows) {
        true => [cells * LANES, recipe.samples, recipe.dims() * LANES],
        false => [cells, recipe.samples, 0],
    }
}

pub fn scratch_len(recipe: &Recipe<'_>, windows: usize) -> usize {
    Scratch::needed(&pieces(recipe, windows))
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

/// Each of `windows` has the recipe's number of frames.
pub fn extract<'w>(
    recipe: &Recipe<'_>,
    mut windows: impl Iterator<Item = &'w [f32]>,
    rows: &mut [f32],
    scratch: &mut [f32],
) {
    let (mut scratch, dims) = (Scratch::new(scratch), recipe.dims());
    let [cells, taper, features] = pieces(recipe, rows.len() / dims).map(|len| scratch.take::<f32>(len));
    fill_taper(taper);
    if !is_wide(recipe, rows.len() / dims) {
        return windows.zip(rows.chunks_exact_mut(dims)).for_each(|(own, row)| one(recipe, own, taper, cells, row));
    }
    for rows in rows.chunks_mut(LANES * dims) {
        let Some(first) = windows.next() else { return };
        let mut group = [first; LANES];
        group[1..].iter_mut().zip(&mut windows).for_each(|(place, window)| *place = window);
        dispatch!(level(), simd => sixteen(simd, recipe, &group, taper, cells, features));
        transpose(features, dims, rows);
    }
}

#[inline(always)]
fn bounded<V: Lanewise>(sample: V) -> V::Cell {
    sample.at_least(sample.same(-LARGEST)).at_most(sample.same(LARGEST)).cell()
}

fn one(recipe: &Recipe<'_>, frames: &[f32], taper: &[f32], cells: &mut [f32], row: &mut [f32]) {
    let width = recipe.layout.width();
    for (index, channel) in cells.chunks_exact_mut(stride(recipe)).take(width).enumerate() {
        channel.iter_mut().zip(frames.chunks_exact(width)).for_each(|(cell, frame)| *cell = bounded(frame[index]));
    }
    measure(0.0, recipe, taper, cells, row);
}

#[simd]
fn sixteen<S: Simd>(
    simd: S,
    recipe: &Recipe<'_>,
    windows: &[&[f32]; LANES],
    taper: &[f32],
    cells: &mut [f32],
    features: &mut [f32],
) {
    let (zero, cells) = (f32x16::splat(simd, 0.0), cells.as_chunks_mut().0);
    let (width, stride) = (recipe.layout.width(), stride(recipe));
    for first in blocks(recipe.samples * width) {
        let (mut square, mut frame, mut channel) = ([zero; LANES], first / width, first % width);
        for (vector, window) in square.iter_mut().zip(windows) {
            *vector = f32x16::from_slice(simd, &window[first..][..LANES]);
        }
        for &samples in &turned(square) {
            cells[channel * stride + frame] = bounded(samples);
            (frame, channel) = if channel + 1 == width { (frame + 1, 0) } else { (frame, channel + 1) };
        }
    }
    measure(zero, recipe, taper, cells, features.as_chunks_mut().0);
}

#[inline(always)]
fn measure<V: Lanewise>(zero: V, recipe: &Recipe<'_>, taper: &[f32], cells: &mut [V::Cell], out: &mut [V::Cell]) {
    let Features::Bands { energy_edges, coherence_edges, up, held_floors } = recipe.features else { return };
    let (layout, samples, stride, row) = (recipe.layout, recipe.samples, stride(recipe), &mut Row(out.iter_mut()));
    let (channels, rest) = cells.split_at_mut(layout.vibration() * stride);
    let (slow, spare) = rest.split_at_mut(layout.held * stride);
    let spare = &mut spare[..stride - 1];

    let mut means = [zero; MAX_VIBRATION];
    for (mean, channel) in means.iter_mut().zip(channels.chunks_exact_mut(stride)) {
        *mean = statistics::remove_mean(zero, &mut channel[..samples]);
    }
    if let &[x, y, z] = up {
        let rotation = upright::rotation(zero, [means[0], means[1], means[2]], [x, y, z]);
        for triple in channels.chunks_exact_mut(3 * stride).take(1 + layout.gyro / 3) {
            upright::rotate(zero, &rotation, triple, samples);
        }
    }

    for channel in channels.chunks_exact_mut(stride) {
        let channel = &mut channel[..spare.len()];
        statistics::measure(zero, &channel[..samples], row);
        texture::envelope(zero, &channel[..samples], spare, row);
        for (sample, &weight) in channel.iter_mut().zip(taper) {
            *sample = (zero.get(sample) * weight).cell();
        }
        channel[samples..].fill(zero.cell());
        zero.fft(channel);
        for (power, [re, im]) in spare.iter_mut().zip(channel.as_chunks().0) {
            *power = (zero.get(re) * zero.get(re) + zero.get(im) * zero.get(im)).cell();
        }
        for edges in energy_edges.windows(2) {
            row.push_log(zero.sum(&spare[edges[0] as usize..edges[1] as usize]));
        }
        texture::periodicity(zero, spare, energy_edges, row);
    }
    coherence::measure(zero, channels, stride, coherence_edges, row);

    let mut turning = zero;
    for &mean in &means[layout.gyro_axes()] {
        turning = turning + mean * mean;
    }
    let held = |index: usize| &slow[index * stride..][..samples];
    held::measure(turning.root(), held, layout.pairs, held_floors, &mut spare[..samples], row);
}
