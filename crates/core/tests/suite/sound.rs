//! The resampler and the features of sound.

use std::f64::consts::TAU;

use groundsense_core::signal::{Polyphase, portable_fft, real_fft};
use groundsense_core::sound::paper::{BLOCK, Extractor, Feature};
use groundsense_core::sound::{Alteration, Recipe, Spectrogram, spectral};

use crate::{assert_close, fourier, noise};

/// Cosines of these sizes, each with a whole number of periods in a block.
fn tones(parts: &[(usize, f64)]) -> [f32; BLOCK] {
    let part = |at: usize, &(bin, size): &(usize, f64)| size * (TAU * (bin * at) as f64 / BLOCK as f64 + 0.3).cos();
    std::array::from_fn(|at| parts.iter().map(|own| part(at, own)).sum::<f64>() as f32)
}

#[track_caller]
fn assert_features(blocks: &[[f32; BLOCK]], expected: &[(Feature, f64)]) {
    let (features, values): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
    let (mut extractor, mut found) = (Extractor::new(&features), vec![0.0; features.len()]);
    blocks.iter().for_each(|block| extractor.push(block));
    extractor.means(&mut found);
    assert_close(&found, &values, 2e-3);
}

#[test]
fn the_papers_features_of_two_tones_are_those_worked_by_hand() {
    use Feature::*;
    // Powers of 9 and 1, at 1250 and 2500 Hz: the centroid is 0.9 * 40 + 0.1 * 80, the spread 40 * sqrt(0.9 * 0.1).
    let expected =
        [(Energy, 5.0), (Centroid, 44.0), (Bandwidth, 12.0), (RollOff, 40.0), (MiddleBand, 0.9), (HighBand, 0.1)];
    assert_features(&[tones(&[(40, 3.0), (80, 1.0)])], &expected);
    // With powers of 4 and 1 the first tone holds only 80 %, and lies below both bands.
    assert_features(&[tones(&[(10, 2.0), (64, 1.0)])], &[(RollOff, 64.0), (MiddleBand, 0.0), (HighBand, 0.2)]);
    assert_features(&[tones(&[(8, 1.0)])], &[(ZeroCrossings, 16.0 / 255.0), (Bandwidth, 0.0)]);
}

#[test]
fn the_papers_features_are_means_over_blocks() {
    let (low, high) = (tones(&[(10, 1.0)]), tones(&[(50, 3.0)]));
    // Unit spectra with no bin in common lie sqrt(2) apart, and equal ones nothing.
    assert_features(
        &[low, high, high],
        &[(Feature::Flux, 1.0), (Feature::Energy, 9.5 / 3.0), (Feature::Centroid, 110.0 / 3.0)],
    );
    assert_features(&[[0.0; BLOCK]], &Feature::ALL.map(|feature| (feature, 0.0)));
}

#[test]
fn the_cepstrum_of_an_echo_is_half_its_strength() {
    // log |1 + a e^(-iwd)| = a cos(wd) - a²/2 cos(2wd) + ..., so the cepstrum is a/2 at d and -a²/4 at 2d.
    let echo = |delay: usize| std::array::from_fn(|at| f32::from(at == 0) + 0.4 * f32::from(at == delay));
    assert_features(&[echo(41)], &[(Feature::Cepstrum, 0.2)]);
    // At 1.4 ms the echo itself is too soon to count, and its third term, a³/6, is the largest that is left.
    assert_features(&[echo(11)], &[(Feature::Cepstrum, 0.064 / 6.0)]);
}

#[test]
fn the_papers_recipe_halves_the_rate_first() {
    let sound: Vec<f32> = (0..64_000)
        .map(|at| ((TAU * 1500.0 * f64::from(at) / 16e3).sin() + (TAU * 7000.0 * f64::from(at) / 16e3).sin()) as f32)
        .collect();
    let mut found = [0.0; 6];
    Recipe::Paper.extract(&sound, None, &mut found, &mut vec![0.0; Recipe::Paper.scratch_len()]);
    assert_close(&[found[0], found[2], found[4], found[5]], &[0.5, 48.0, 1.0, 0.0], 0.01);
}

#[test]
fn both_transforms_agree() {
    for len in [8, 256, 1024, 4096] {
        let (mut planned, mut portable) = (noise(len, 1), noise(len, 1));
        real_fft(&mut planned);
        portable_fft(&mut portable);
        assert_close(&planned, &portable.iter().map(|&value| value.into()).collect::<Vec<_>>(), 2e-3);
    }
}

fn resample(samples: &[f32], rate: f64, block: usize) -> (Vec<f32>, f64) {
    let (mut resampler, mut out) =
        (Polyphase::new(vec![0.0; Polyphase::storage_len(rate / 16e3)], rate / 16e3), Vec::new());
    samples.chunks(block).for_each(|block| resampler.push(block, |made| out.extend_from_slice(made)));
    resampler.finish(|made| out.extend_from_slice(made));
    (out, rate / resampler.step())
}

#[test]
fn resampled_sound_keeps_its_time_and_loses_what_would_alias() {
    for rate in [8000.0, 11_025.0, 22_050.0, 44_100.0, 44_117.0, 48_000.0, 250_000.0] {
        let tone = |hertz: f64, at: usize, rate: f64| (TAU * hertz * at as f64 / rate).sin();
        let too_high = if rate > 22_000.0 { 10_000.0 } else { 0.0 };
        let samples: Vec<f32> =
            (0..rate as usize).map(|at| (tone(1234.0, at, rate) + tone(too_high, at, rate)) as f32).collect();
        let (out, out_rate) = resample(&samples, rate, 4096);
        assert!(out.len().abs_diff(16_000) <= 1, "{} samples from {rate} Hz", out.len());
        assert_close(&out[40..15_950], &(40..15_950).map(|at| tone(1234.0, at, out_rate)).collect::<Vec<_>>(), 0.01);
        assert_eq!(resample(&samples, rate, 77).0, out);
    }
}

fn features(samples: &[f32], bins: usize) -> Vec<f32> {
    let (recipe, mut row) = (Recipe::Spectral { window: 32_000, bins }, vec![f32::NAN; spectral::DIMS]);
    recipe.extract(samples, None, &mut row, &mut vec![f32::NAN; recipe.scratch_len()]);
    row
}

fn swell() -> Vec<f32> {
    noise(32_000, 2)
        .iter()
        .enumerate()
        .map(|(at, sample)| sample / (1.0 + (at as f32 / 6000.0 - 2.5).powi(2)))
        .collect()
}

#[test]
fn default_features_are_finite_and_ignore_gain() {
    let quiet: Vec<f32> = swell().iter().map(|sample| sample * 1e-4).collect();
    assert_close(&features(&quiet, 448), &features(&swell(), 448).into_iter().map(f64::from).collect::<Vec<_>>(), 2e-3);
    for len in [0, 100, 1024, 3000, 8000, 32_000] {
        for (samples, bins) in [(vec![0.0; len], 448), (vec![1e6; len], 224), (swell()[..len].to_vec(), 112)] {
            assert!(features(&samples, bins).iter().all(|value| value.is_finite()), "{len} samples");
        }
    }
}

fn made_up(bins: usize, frames: usize, memory: &mut [f32], power: impl Fn(usize, usize) -> f32) -> Spectrogram<'_> {
    let mut made = Spectrogram::silent(bins, frames, memory);
    for (bin, own) in made.bins_mut().enumerate() {
        own[..frames].iter_mut().enumerate().for_each(|(frame, own)| *own = power(bin, frame));
    }
    made
}

fn memory() -> Vec<f32> {
    vec![f32::NAN; Spectrogram::memory_len(448, spectral::MOST_FRAMES)]
}

#[test]
fn the_spectrogram_is_that_of_a_plain_transform() {
    let (samples, mut memory) = (swell(), memory());
    let power = Spectrogram::of(&samples[..20_000], 448, &mut memory, &mut vec![0.0; spectral::scratch_len()]);
    let hann = |at: usize| 0.5 - 0.5 * (TAU * at as f64 / 1024.0).cos();
    for frame in [0, 31, 37] {
        let tapered: Vec<f64> = (0..1024).map(|at| f64::from(samples[512 * frame + at]) * hann(at)).collect();
        let plain = |bin| fourier(&tapered, 1024, bin).iter().map(|part| part * part).sum::<f64>();
        let (found, expected): (Vec<_>, Vec<_>) =
            (0..448).step_by(3).map(|bin| (power.bin(bin)[frame], plain(bin))).unzip();
        assert_close(&found, &expected, 0.01);
    }
    assert_eq!((power.frames(), &power.bin(7)[38..]), (38, &[0.0; 10][..]));
}

#[test]
fn an_altered_copy_is_shifted_and_has_noise_and_gains() {
    let (mut whole, mut copy) = (memory(), memory());
    let whole = made_up(4, 20, &mut whole, |bin, frame| (100 * bin + frame) as f32);
    let mut copy = Spectrogram::silent(4, 2, &mut copy);
    copy.alter(
        &whole,
        &Alteration { start: 18, pitch: 2.0, noise: &[3.0; 4], speckles: &[2.0; 64], gains: &[1.0, 0.5, 1.0, 2.0] },
    );
    assert_eq!([1, 3].map(|bin| &copy.bin(bin)[..3]), [[112.0, 112.5, 0.0], [648.0, 650.0, 0.0]]);
}

#[test]
fn the_features_of_a_made_up_spectrogram_are_those_worked_by_hand() {
    // A flat spectrum whose level follows the fourth cosine of the DCT, with an amplitude of 0.5 nepers.
    let level = |frame: usize| 0.5 * (TAU / 2.0 * 4.0 * (frame as f64 + 0.5) / 62.0).cos();
    let (mut row, mut memory, mut scratch) = (vec![0.0; spectral::DIMS], memory(), vec![0.0; spectral::scratch_len()]);
    let power = made_up(448, 62, &mut memory, |_, frame| level(frame).exp() as f32);
    // At one and a half times the speed it is about the sixth cosine, which lies in the next range of rates.
    spectral::features(&power, 1.5, &mut row, &mut scratch);
    assert!(row[168] > row[164] + 2.0, "{:?}", &row[160..172]);
    spectral::features(&power, 1.0, &mut row, &mut scratch);
    let edges = spectral::band_edges(448);
    let shares: Vec<f64> =
        (0..24).map(|pair| ((edges[2 * pair + 2] - edges[2 * pair]) as f64 / 446.0).sqrt()).collect();
    assert_close(&row[..48], &[0.0; 48], 1e-3);
    assert_close(&row[48..72], &shares, 1e-3);
    // No band moves against another, and no bin stands out, so those features lie at their floors.
    assert_close(&row[136..160], &[1e-4_f64.ln(); 24], 1e-2);
    assert_close(&row[184..], &[[1e-3_f64.ln(); 16], [1e-2_f64.ln(); 16]].concat(), 1e-2);
    // The cosine's energy, 0.25 * 62 / 2, is averaged over the rates 3 and 4.
    assert_close(&row[160..172], &[1e-4, 3.875, 1e-4].map(|energy: f64| [energy.ln(); 4]).concat(), 2e-2);
}

#[test]
fn a_background_is_subtracted_down_to_a_tenth() {
    let mut memory = memory();
    let mut power = made_up(100, 2, &mut memory, |_, frame| [4.0, 12.0][frame]);
    power.subtract(&[[2.0; 50], [9.0; 50]].concat());
    assert_close(&[&power.bin(10)[..2], &power.bin(90)[..2]].concat(), &[3.0, 9.0, 0.4, 1.2], 1e-4);
}
