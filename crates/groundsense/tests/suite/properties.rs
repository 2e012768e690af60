//! What holds for any stream, however it is cut, spelt or spoilt.

use std::sync::LazyLock;

use groundsense::Budget;
use groundsense::simulate::Sample;
use groundsense::terrain::{Model, Preset, Status, Tracker, TrainOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..ProptestConfig::default()
    }
}

/// A tour as a logger gives it, with jitter, and with its clock jumping at some samples. Its numbers have so few
/// digits that a file holds the same.
fn logged() -> impl Strategy<Value = Vec<Sample>> {
    let jump = prop::sample::select(&[0.01, 0.02, 0.3, -5.0, 3e8]);
    let faults = (prop::sample::select(&[100.0, 250.0]), 0.0..0.3, prop::collection::vec((0..3000_usize, jump), 0..4));
    faults.prop_map(|(rate, jitter, jumps)| {
        changed(tour(rate), |index, sample| {
            let jumped: f64 = jumps.iter().filter(|own| own.0 <= index).map(|own| own.1).sum();
            let time: f64 = sample.time + jumped + jitter / rate * (2.4 * index as f64).sin();
            sample.time = (time * 1e4).round() / 1e4;
            sample.values = sample.values.map(|value| (value * 1e3).round() / 1e3);
        })
    })
}

/// Asks for the answers after each of `chunks` samples, round and round.
fn track(model: &Model, samples: &[Sample], chunks: &[usize]) -> Vec<Row> {
    let (mut tracker, mut rows, mut left) = (Tracker::new(model), Vec::new(), samples.iter());
    for &chunk in chunks.iter().cycle() {
        left.by_ref().take(chunk).for_each(|sample| push(&mut tracker, sample));
        let has_ended = left.len() == 0;
        if has_ended {
            tracker.finish().unwrap();
        }
        tracker.answer(|answer| rows.push(Row::of(answer, model)));
        if has_ended {
            break;
        }
    }
    rows
}

/// Any finite value, and often an extreme one.
fn wild() -> impl Strategy<Value = f32> {
    use prop::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO, Just(f32::MAX), Just(f32::MIN), -200.0..200.0_f32]
}

/// A model of each classifier, the default, one of the paper's recipe, and one within a budget.
fn models() -> impl Iterator<Item = &'static Model> {
    static OTHERS: LazyLock<[Model; 2]> = LazyLock::new(|| {
        let site = Site::with_logs(|samples, _| csv(&samples[..500]));
        let small = TrainOptions { budget: Budget { flash: Some(80_000), ram: None }, ..quick() };
        [TrainOptions { preset: Preset::Paper, ..quick() }, small].map(|options| site.train("logs", &options).done())
    });
    OF_EACH_KIND.iter().chain([&*MODEL]).chain(&*OTHERS)
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_chunks_of_samples_give_a_files_answers(samples in logged(), chunks in prop::collection::vec(1..2000_usize, 1..9)) {
        let (of_file, one_by_one) = (classify(&samples).done(), track(&MODEL, &samples, &[1]));
        prop_assert!(of_file.len() > 200 && one_by_one == of_file && track(&MODEL, &samples, &chunks) == of_file);
    }

    #[test]
    #[cfg(unix)]
    fn any_chunks_of_a_pipe_give_a_files_answers(samples in logged(), chunks in prop::collection::vec(1..9000_usize, 4..9)) {
        let (text, (reader, mut writer)) = (csv(&samples), std::io::pipe().unwrap());
        let of_file = classify_text(&MODEL, &text);
        let writing = std::thread::spawn(move || {
            let mut left = text.as_bytes();
            // The first chunks cut the header.
            for size in [1, 7].iter().chain(chunks.iter().cycle()) {
                let Some(chunk) = left.split_off(..left.len().min(*size)).filter(|own| !own.is_empty()) else { break };
                std::io::Write::write_all(&mut writer, chunk).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        let name = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&reader));
        let of_pipe = Site::new().classify(&MODEL, &name);
        prop_assert_eq!(of_pipe.notices.replace(&name, "drive.csv"), &*of_file.notices);
        prop_assert!(of_pipe.done() == of_file.done());
        writing.join().unwrap();
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_finite_samples_give_probabilities(values in prop::collection::vec(wild(), 1..60), hold in 1..40_usize) {
        let sample = |index: usize| Sample {
            time: index as f64 / 100.0,
            values: std::array::from_fn(|axis| values[(index / hold * 6 + axis) % values.len()].into()),
            label: "",
        };
        for model in models() {
            let (mut tracker, mut answers) = (Tracker::new(model), 0);
            (0..200).map(sample).for_each(|own| {
                tracker.push(own.time, &own.values.map(|value| value as f32)[..model.channels().len()]).ok();
            });
            tracker.answer(|answer| {
                for (all, top) in [(answer.probabilities, answer.label), (answer.raw_probabilities, answer.raw_label)] {
                    let is_sound = all.iter().all(|own| (0.0..=all[top]).contains(own)) && answer.novelty.is_finite();
                    assert!(is_sound && (all.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{:?}: {answer:?}", model.summary());
                }
                answers += 1;
            });
            // Values that are held for long make a slower sensor, which is refused.
            prop_assert!(answers > 0 || hold > 1);
        }
    }

    #[test]
    fn a_wild_stretch_spoils_no_answer_for_long(
        start in prop_oneof![Just(0), 0..600_usize],
        len in 1..400_usize,
        axes in prop::sample::select(&[0..3, 3..6, 0..6]),
        values in prop::collection::vec(wild(), 7..60),
    ) {
        let spoil = |index: usize, sample: &mut Sample| {
            for axis in axes.clone().filter(|_| (start..start + len).contains(&index)) {
                sample.values[axis] = values[(index * 5 + axis) % values.len()].into();
            }
        };
        let (clean, spoilt) = (track(&MODEL, &tour(100.0), &[500]), track(&MODEL, &changed(tour(100.0), spoil), &[500]));
        prop_assert_eq!(clean.len(), spoilt.len());
        let later = clean.iter().zip(&spoilt).filter(|own| own.0.start > (start + len) as f64 / 100.0 + 12.0);
        for (clean, spoilt) in later {
            prop_assert_eq!((&clean.label, clean.status), (&spoilt.label, spoilt.status), "at {}", clean.end);
        }
    }

    #[test]
    fn units_and_the_order_of_columns_change_no_class(
        order in Just([0, 1, 2, 3, 4, 5, 6, 7]).prop_shuffle(),
        time in prop::sample::select(&[("time", 1.0), ("time (ms)", 1e3), ("timestamp", 1e3), ("t", 1e6), ("timestamp", 1e9)]),
        accel in prop::sample::select(&[("", 1.0), (" (g)", 1.0 / 9.80665), ("", 1.0 / 9.80665), ("", 1e3 / 9.80665)]),
        gyro in prop::sample::select(&[("", 1.0), (" [deg/s]", 57.29578), ("", 57.29578)]),
    ) {
        let line = |cells: Vec<String>| order.map(|at| cells[at].clone()).join(";") + "\n";
        let names = ["ax", "AY", "acc_z", "wx", "gy", "Gyro_Z"].into_iter().zip(0..);
        let names = names.map(|(name, at)| format!("{name}{}", [accel, gyro][at / 3].0));
        let mut text = line(names.chain([time.0.into(), "temperature".into()]).collect());
        for sample in tour(100.0) {
            let values = (0..6).map(|at| format!("{:.7}", sample.values[at] * [accel, gyro][at / 3].1));
            let stamp = format!("{:.*}", if time.1 == 1.0 { 2 } else { 0 }, (1.76e9 + sample.time) * time.1);
            text += &line(values.chain([stamp, "21.5".into()]).collect());
        }
        let (rows, clean) = (classify_text(&MODEL, &text).done(), classify(&tour(100.0)).done());
        prop_assert!(rows.len() == clean.len() && share(&rows, |row| row.status == Status::Ok) > 0.8);
        for (row, clean) in rows.iter().zip(&clean) {
            prop_assert_eq!((&row.label, &row.raw_label, row.status), (&clean.label, &clean.raw_label, clean.status));
            prop_assert!((row.end - 1.76e9 - clean.end).abs() < 1e-4);
        }
    }
}

#[test]
fn every_model_survives_saving_and_loading() {
    let (site, samples) = (Site::new(), changed(tour(100.0), |index, own| own.values[2] *= (1 + index / 2500) as f64));
    site.write("drive.csv", csv(&samples));
    for model in models() {
        model.save(site.path("model")).unwrap();
        let loaded = Model::load(site.path("model")).unwrap();
        assert!(loaded.bytes() == model.bytes() && loaded.summary() == model.summary());
        assert!(site.classify(&loaded, "drive.csv").done() == site.classify(model, "drive.csv").done());
    }
}
