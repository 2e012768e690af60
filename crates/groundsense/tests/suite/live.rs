use groundsense::simulate::Sample;
use groundsense::terrain::{Answer, Answers, CsvAnswers, LiveTracker, Status, Tracker};

use rand::prelude::*;

use crate::support::*;

#[test]
fn each_window_is_answered_by_its_last_sample_and_as_from_a_file() {
    // Values of three decimals are the same in memory and in the file.
    let round =
        |_, sample: &mut Sample| sample.values = sample.values.map(|value| format!("{value:.3}").parse().unwrap());
    let samples = changed(tour(100.0), round);
    let (mut tracker, mut rows) = (Tracker::new(&MODEL), Vec::new());
    for sample in &samples {
        push(&mut tracker, sample);
        tracker.answer(|answer| {
            assert!(
                (answer.end - 0.01 - sample.time).abs() < 1e-9,
                "the answer for {} came at {}",
                answer.end,
                sample.time
            );
            rows.push(Row::of(answer, &MODEL));
        });
    }
    assert_eq!(rows, classify(&samples).done());
}

#[test]
fn a_running_stream_allocates_nothing() {
    for rate in [100.0, 400.0] {
        let (samples, mut answers) = (tour(rate), 0);
        let (mut tracker, mut out) = (Tracker::new(&MODEL), CsvAnswers::new(&MODEL, std::io::sink()));
        let mut feed = |samples: &[Sample]| {
            for sample in samples {
                push(&mut tracker, sample);
                tracker.answer(|answer| (out.answer("-", answer).and_then(|()| out.flush()).unwrap(), answers += 1).1);
            }
        };
        let (first, rest) = samples.split_at(samples.len() / 6);
        feed(first);
        assert_eq!(allocation_counter::measure(|| feed(rest)).count_total, 0);
        assert!(answers > 280);
    }
}

#[test]
fn a_longer_file_takes_no_more_memory_or_allocations() {
    let (site, model) = (Site::new(), &*MODEL);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let cost = |laps| {
        site.write(
            "long.csv",
            csv(&changed(tour(100.0).repeat(laps), |index, sample| sample.time = index as f64 / 100.0)),
        );
        let classify = |data: &_, notices: &_| {
            groundsense::terrain::classify(model, data, &mut CsvAnswers::new(model, std::io::sink()), notices)
        };
        pool.install(|| {
            allocation_counter::measure(|| {
                site.run("long.csv", |data, notices: &groundsense::Notices| classify(data, notices)).done()
            })
        })
    };
    let (short, long) = (cost(2), cost(12));
    assert!(
        long.bytes_max < short.bytes_max + 1000 && long.count_total < short.count_total + 10,
        "{short:?} and {long:?}"
    );
}

#[test]
fn a_sample_that_is_not_finite_is_refused_and_the_stream_goes_on() {
    let (mut tracker, mut answers) = (Tracker::new(&MODEL), 0);
    assert!(tracker.push(0.0, &[f32::NAN; 6]).is_err() && tracker.push(0.0, &[0.0; 5]).is_err());
    tour(100.0).iter().for_each(|sample| push(&mut tracker, sample));
    tracker.answer(|_| answers += 1);
    assert_eq!(answers, 288);
}

#[test]
fn any_stamps_give_an_error_or_sound_windows() {
    let (samples, mut answers) = (tour(100.0), 0);
    for seed in 0..300 {
        let random = &mut groundsense_learn::Random::seed_from_u64(seed);
        let (mut tracker, mut time) = (Tracker::new(&MODEL), 0.0);
        let (chaos, odd_steps) =
            (random.random::<f64>().powi(4), [0.0, 1e-7, -0.01, 0.02, 0.05, 0.4, -3.0, 1e9, -1e300]);
        let odd_steps = &odd_steps[..random.random_range(1..=odd_steps.len())];
        let pushed = samples[..1200].iter().try_for_each(|sample| {
            time += if random.random_bool(chaos) { *odd_steps.choose(random).unwrap() } else { 0.01 };
            tracker.push(time, &sample.values.map(|value| value as f32))
        });
        drop(pushed.and_then(|()| tracker.finish()));
        tracker.answer(|answer| {
            assert!((answer.end - answer.start - 1.28).abs() < 0.03, "seed {seed}: {answer:?}");
            answers += 1;
        });
    }
    assert!(answers > 5000, "{answers}");
}

/// A `sensor_msgs/Imu` in CDR.
fn imu_message(Sample { time, values, .. }: &Sample) -> Vec<u8> {
    let words = [0x100, *time as u32, (time.fract() * 1e9) as u32, 1, 0].map(u32::to_le_bytes);
    let numbers = [&[0.0; 13][..], &values[3..], &[0.0; 9], &values[..3], &[0.0; 9]];
    words.into_iter().flatten().chain(numbers.into_iter().flatten().flat_map(|own| own.to_le_bytes())).collect()
}

/// Feeds a tracker and a live one tours for so many `seconds`, with epoch stamps that jitter, a clock that is 80 ppm
/// off, and four gaps. Checks each answer's times, and that the memory is no larger at the end than after the start.
fn assert_endures(seconds: usize, rate: usize) {
    let (lap, count, period) = (tour(rate as f64), seconds * rate, 1.000_08 / rate as f64);
    let (mut tracker, mut live) =
        (Tracker::new(&MODEL), LiveTracker::new(&MODEL, "/imu", &Default::default()).unwrap());
    let (random, mut answers, mut gaps, mut worst) = (&mut groundsense_learn::Random::seed_from_u64(1), 0, 0, 0.0_f64);
    let mut feed = |indices: std::ops::Range<usize>| {
        for index in indices {
            let time = 1.76e9 + index as f64 * period + 7.0 * (5 * index / count) as f64;
            let sample = Sample { time: time + period * random.random_range(-0.2..0.2), ..lap[index % lap.len()] };
            // A window ends one of the model's periods after the sample that completes it.
            let mut check = |answer: &Answer<'_>| {
                worst = worst.max((answer.end - 0.01 - time).abs()).max((answer.end - answer.start - 1.28).abs());
                (answers, gaps) = (answers + 1, gaps + usize::from(answer.status == Status::Gap));
            };
            push(&mut tracker, &sample);
            tracker.answer(&mut check);
            live.push(LiveTracker::IMU, &imu_message(&sample), 0.0).unwrap();
            live.answer(check);
        }
    };
    feed(0..count / 4);
    let memory = allocation_counter::measure(|| feed(count / 4..count));
    assert!(memory.bytes_current < 1000 && worst < 0.003, "{memory:?}, and times off by {worst} s");
    assert!(gaps == 2 * 4 && answers > 2 * 10 * (seconds - 7), "{answers} answers, and {gaps} gaps");
    println!("{answers} answers, off by at most {worst:.5} s; {memory:?}");
}

#[test]
fn a_long_stream_keeps_its_times_and_its_memory() {
    assert_endures(600, 100);
    assert_endures(100, 1000);
}

#[test]
#[ignore = "takes a minute"]
fn so_does_a_day() {
    assert_endures(86_400, 100);
}
