use std::f64::consts::TAU;

use groundsense_core::signal::{Resampler, Windower, real_fft};

use crate::{assert_close, fourier, noise};

#[test]
fn the_fft_matches_the_plain_transform() {
    for len in [8, 128, 1024] {
        let mut samples = noise(len, 1);
        let wide: Vec<f64> = samples.iter().map(|&sample| sample.into()).collect();
        real_fft(&mut samples);
        assert_close(&samples, &(0..len / 2).flat_map(|bin| fourier(&wide, len, bin)).collect::<Vec<_>>(), 1e-3);
    }
}

#[test]
fn windows_are_the_latest_frames_whatever_the_storage() {
    for (storage, hop) in [(8, 1), (9, 3), (30, 3), (8, 6)] {
        let mut windower = Windower::new(vec![0.0; storage], 2, 4, hop);
        let values: Vec<f32> = (0..80).map(|value| value as f32).collect();
        let found: Vec<Vec<f32>> = values.chunks(2).filter_map(|frame| windower.push(frame).map(Vec::from)).collect();
        assert_eq!(found, values.windows(8).step_by(2 * hop).collect::<Vec<_>>());
        windower.restart();
        assert!((0..3).all(|_| windower.push(&[0.0; 2]).is_none()), "a window spans the restart");
    }
}

/// Resamples a tone on top of gravity to 100 Hz, beside its time as a held channel.
fn resampled(rate: f64, hertz: f64) -> Vec<(f64, [f32; 2])> {
    let step = rate / 100.0;
    let (mut resampler, mut out) = (Resampler::new(vec![0.0; Resampler::storage_len(2, step)], 2, 1, step), Vec::new());
    for time in (0..(4.0 * rate) as usize).map(|index| index as f64 / rate) {
        let frame = [(9.81 + (TAU * hertz * time).sin()) as f32, time as f32];
        resampler.push(&frame, |early, frame| out.push((time - early / rate, [frame[0], frame[1]])));
    }
    out.split_off(30)
}

#[test]
fn resampling_keeps_the_passband_and_only_delays_it() {
    for (rate, hertz) in [(95.0, 20.0), (128.0, 3.0), (200.0, 40.0), (416.0, 25.0), (1000.0, 11.0)] {
        let (out, delay) = (resampled(rate, hertz), ((12.0 * f64::max(rate / 100.0, 1.0)).ceil() - 1.0) / rate);
        assert!(out.windows(2).all(|pair| (pair[1].0 - pair[0].0 - 0.01).abs() < 1e-9));
        for (time, [tone, held]) in out {
            assert_close(&[tone], &[9.81 + (TAU * hertz * (time - delay)).sin()], 0.02);
            assert_close(&[held], &[time - delay], 1.5 / rate);
        }
    }
}

#[test]
fn resampling_removes_what_would_alias() {
    for (rate, hertz) in [(200.0, 62.0), (400.0, 130.0), (1000.0, 310.0)] {
        assert!(
            resampled(rate, hertz).iter().all(|(_, [tone, _])| (tone - 9.81).abs() < 0.01),
            "{hertz} Hz came through"
        );
    }
}
