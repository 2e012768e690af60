use std::f64::consts::{PI, TAU};

use groundsense_core::features::{Features, Layout, Levels, Recipe};

use crate::{assert_close, fourier, noise};

const IMU: Layout = Layout { accel: 3, gyro: 3, other: 0, held: 0, pairs: 0 };
const ENERGY_EDGES: [u32; 4] = [1, 4, 12, 30];
const COHERENCE_EDGES: [u32; 3] = [1, 6, 30];

fn bands<'a>(up: &'a [f32], held_floors: &'a [f32]) -> Features<'a> {
    Features::Bands { energy_edges: &ENERGY_EDGES, coherence_edges: &COHERENCE_EDGES, up, held_floors }
}

fn extract(layout: Layout, features: Features<'_>, window: &[f32]) -> Vec<f32> {
    let recipe = Recipe { layout, samples: window.len() / layout.width(), features };
    let mut row = vec![0.0; recipe.dims()];
    // Scratch holds whatever was there before.
    recipe.extract([window].into_iter(), &mut row, &mut vec![f32::NAN; recipe.scratch_len(1)]);
    row
}

#[test]
fn the_papers_amplitudes_show_the_mean_and_a_tone() {
    let window: Vec<f32> = (0..128).map(|at| (0.5 + 2.0 * (TAU * 10.0 * f64::from(at) / 128.0).sin()) as f32).collect();
    let mut expected = [0.0; 64];
    (expected[0], expected[10]) = (0.5 * 128.0, 2.0 * 64.0);
    assert_close(&extract(Layout { accel: 1, ..Layout::default() }, Features::Amplitudes, &window), &expected, 1e-3);
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    1.0 / values.len() as f64 * values.sum::<f64>()
}

#[test]
fn bands_match_a_plain_version() {
    let (len, edge) = (51, 7);
    let mut window = noise(2 * len, 4);
    // The second channel follows the first a sample later, so their coherence has both parts.
    (1..len).for_each(|at| window[2 * at + 1] += window[2 * at - 2] + 3.0);
    let (mut expected, mut spectra) = (Vec::new(), Vec::new());
    for channel in 0..2 {
        let raw: Vec<f64> = window[channel..].iter().step_by(2).map(|&value| value.into()).collect();
        let x: Vec<f64> = raw.iter().map(|value| value - mean(raw.iter().copied())).collect();
        let taper =
            |at: usize| 0.5 - 0.5 * (PI * (at.min(len - 1 - at).min(edge) + 1) as f64 / (edge + 1) as f64).cos();
        let tapered: Vec<f64> = x.iter().enumerate().map(|(at, value)| value * taper(at)).collect();
        let spectrum: Vec<[f64; 2]> = (0..32).map(|bin| fourier(&tapered, 64, bin)).collect();
        let energy = |edges: &[u32]| {
            spectrum[edges[0] as usize..edges[1] as usize].iter().map(|[a, b]| a * a + b * b).sum::<f64>()
        };
        let steps: Vec<f64> = x.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let moment = |values: &[f64], power| mean(values.iter().map(|value| value.powi(power)));
        let range =
            x.iter().fold(0.0, |high, &value| value.max(high)) - x.iter().fold(0.0, |low, &value| value.min(low));
        expected.extend([moment(&x, 2), range, mean(steps.iter().map(|step| step.abs()))].map(f64::ln));
        expected.extend([&x, &steps].map(|values| (moment(values, 4) / moment(values, 2).powi(2)).ln()));
        expected.extend([
            moment(&x, 3) / moment(&x, 2).powf(1.5),
            mean(x.windows(2).map(|pair| f64::from(pair[0] * pair[1] < 0.0))),
        ]);
        let sizes: Vec<f64> = steps.chunks_exact(2).map(|pair| pair[0].abs() + pair[1].abs()).collect();
        let envelope: Vec<f64> = sizes.iter().map(|size| size / sizes.iter().sum::<f64>() - 1.0 / 25.0).collect();
        let swell = |bin| fourier(&envelope, 32, bin).iter().map(|part| part * part).sum::<f64>();
        expected.extend([1..2, 2..4, 4..8, 8..16].map(|bins| (1e-5 + bins.map(swell).sum::<f64>()).ln()));
        expected.extend(ENERGY_EDGES.windows(2).map(energy).map(f64::ln));
        let power = |bin: usize| spectrum[bin][0].powi(2) + spectrum[bin][1].powi(2);
        expected.extend([1..12, 12..30].map(|bins| mean(bins.map(|bin| power(bin).ln()))));
        expected.extend(
            [1..10, 10..20, 20..30]
                .map(|bins| mean(bins.clone().map(|bin| power(bin).ln())) - mean(bins.map(power)).ln()),
        );
        let correlation =
            |lag: usize| (1..30).map(|bin| power(bin) * (TAU * (bin * lag) as f64 / 64.0).cos()).sum::<f64>();
        expected.extend(
            [3..4, 4..8, 8..16, 16..32].map(|lags| lags.map(correlation).fold(f64::MIN, f64::max) / correlation(0)),
        );
        spectra.push(spectrum);
    }
    for edges in COHERENCE_EDGES.windows(2) {
        let cross = |a: usize, b: usize| {
            let pairs = (edges[0] as usize..edges[1] as usize).map(|bin| (spectra[a][bin], spectra[b][bin]));
            pairs.fold([0.0; 2], |[re, im], ([ar, ai], [br, bi])| [re + ar * br + ai * bi, im + ai * br - ar * bi])
        };
        let [re, im] = cross(0, 1).map(|part| part / (cross(0, 0)[0] * cross(1, 1)[0]).sqrt());
        // The inverse of [[d, c], [c*, d]] is [[d, -c], [-c*, d]] over d² - |c|².
        let (d, determinant) = (1.05, 1.05 * 1.05 - re * re - im * im);
        expected.extend([-0.5 * f64::ln(d / determinant), -0.5 * f64::ln(d / determinant), -re / d, -im / d]);
    }
    assert_close(&extract(Layout { other: 2, ..Layout::default() }, bands(&[], &[]), &window), &expected, 1e-4);
}

#[test]
fn coherence_among_many_channels_is_that_of_the_inverse_matrix() {
    // With a spectrum in one bin only, the coherency is u u* for unit phases u, and its inverse is known.
    let phases = [0.0, 0.7, 2.1, -1.3, 3.0];
    let tone = |at: u32| phases.map(|phase| (TAU * 10.0 * f64::from(at) / 64.0 + phase).cos() as f32);
    let window: Vec<f32> = (0..64).flat_map(tone).collect();
    let features = Features::Bands { energy_edges: &[1, 30], coherence_edges: &[10, 11], up: &[], held_floors: &[] };
    let row = extract(Layout { other: 5, ..Layout::default() }, features, &window);
    // (u u* + r)⁻¹ = (1 - u u* / (5 + r)) / r
    let mut expected = vec![-0.5 * f64::ln(4.05 / 5.05 / 0.05); 5];
    for (at, a) in phases.iter().enumerate() {
        expected.extend(phases[at + 1..].iter().flat_map(|b| [-(a - b).cos() / 4.05, -(a - b).sin() / 4.05]));
    }
    assert_close(&row[row.len() - 25..], &expected, 5e-3);
}

#[test]
fn windows_side_by_side_give_the_bits_of_one_alone() {
    for (layout, up, floors) in
        [(Layout { held: 3, pairs: 1, ..IMU }, &[0.0, 0.6, 0.8][..], &[0.1; 3][..]), (IMU, &[], &[])]
    {
        let recipe = Recipe { layout, samples: 51, features: bands(up, floors) };
        let mut all = noise(37 * 51 * layout.width(), 9);
        (all[700], all[1500], all[2600]) = (f32::NAN, f32::INFINITY, f32::MIN);
        let (windows, mut rows) = (all.chunks(51 * layout.width()), vec![0.0; 37 * recipe.dims()]);
        recipe.extract(windows.clone(), &mut rows, &mut vec![f32::NAN; recipe.scratch_len(37)]);
        assert_eq!(rows, windows.flat_map(|window| extract(layout, recipe.features, window)).collect::<Vec<_>>());
    }
}

#[test]
fn a_tilted_mount_gives_the_same_features() {
    let mut level = noise(6 * 64, 5);
    level.chunks_mut(6).for_each(|frame| frame[2] += 9.81);
    for axis in 0..2 {
        let offset = level[axis..].iter().step_by(6).sum::<f32>() / 64.0;
        level.chunks_mut(6).for_each(|frame| frame[axis] -= offset);
    }
    let (sin, cos) = 20_f32.to_radians().sin_cos();
    let tilted: Vec<f32> =
        level.chunks(3).flat_map(|v| [v[0], cos * v[1] - sin * v[2], sin * v[1] + cos * v[2]]).collect();
    let expected: Vec<f64> = extract(IMU, bands(&[], &[]), &level).into_iter().map(f64::from).collect();
    assert_close(&extract(IMU, bands(&[0.0, 0.0, 1.0], &[]), &tilted), &expected, 2e-3);
}

#[test]
fn held_channels_give_their_sizes_whichever_way_the_robot_drives() {
    let layout = Layout { other: 1, held: 2, pairs: 1, ..Layout::default() };
    for direction in [1.0, -1.0] {
        let window: Vec<f32> =
            (0..64).flat_map(|at| [0.0, direction * if at < 32 { 1.0 } else { 3.0 }, direction * 4.0]).collect();
        let row = extract(layout, bands(&[], &[0.4, 0.4]), &window);
        let (left, right) = ([2.4, 3.4, 1.4, 1.1, 2.0 / 64.0 + 0.01], [4.4, 4.4, 4.4, 0.1, 0.01]);
        let expected: Vec<f64> = left
            .into_iter()
            .chain(right)
            .chain([6.4, 2.4, 1.4, 1.4, f64::exp(2.4 / 8.8), 0.02 / 2.4])
            .map(f64::ln)
            .collect();
        assert_close(&row[row.len() - 16..], &expected, 1e-5);
    }
}

#[test]
fn any_input_gives_finite_features() {
    let layout = Layout { held: 2, pairs: 1, ..IMU };
    let scaled = |scale: f32| noise(8 * 64, 6).iter().map(|value| value * scale).collect::<Vec<_>>();
    let mut spike = vec![0.0; 8 * 64];
    spike[80] = f32::MAX;
    let twins = noise(64, 7).into_iter().flat_map(|value| [value; 8]).collect();
    for window in [vec![0.0; 8 * 64], vec![9.81; 8 * 64], scaled(f32::MAX), scaled(1e-38), scaled(1e-8), spike, twins] {
        for features in [bands(&[0.0, 0.0, 1.0], &[0.0, 0.0]), Features::Amplitudes] {
            assert!(extract(layout, features, &window).iter().all(|value| value.is_finite()), "{:?}", &window[..8]);
        }
        let levels = Levels::of(layout, &window);
        assert!(
            [levels.linear, levels.angular, levels.gyro_ratio.unwrap_or(0.0)].iter().all(|level| level.is_finite())
        );
    }
}

#[test]
fn levels_leave_out_gravity_and_compare_the_sensors() {
    let window: Vec<f32> = [1.0, -1.0]
        .repeat(32)
        .into_iter()
        .flat_map(|s| [2.0 * s, 2.0 * s, 9.81 + 2.0 * s, 0.1 * s, 0.1 * s, 0.1 * s])
        .collect();
    let Levels { linear, angular, gyro_ratio } = Levels::of(IMU, &window);
    assert_close(&[linear, angular, gyro_ratio.unwrap()], &[2.0, 0.1, 0.05].map(f64::ln), 1e-4);
}

#[test]
fn the_shortest_windows_give_finite_features_too() {
    for samples in 8..=17 {
        let edges = [1, Recipe::bins(samples) as u32];
        let features = Features::Bands { energy_edges: &edges, coherence_edges: &edges, up: &[], held_floors: &[] };
        assert!(extract(IMU, features, &noise(6 * samples, 8)).iter().all(|value| value.is_finite()));
    }
}
