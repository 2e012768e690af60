//! core's heap-free terrain stream, against the tracker, and on any finite samples.

use groundsense::simulate::Sample;
use groundsense::terrain::{Model, Status};
use groundsense_core::stream::{StreamError, TerrainStream};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model_files::{assert_probabilities, released_models};
use crate::support::*;

/// The same so many `cases` in every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// `values`, in pieces of these `lengths` in turn.
pub fn pieces<'a, T>(mut values: &'a [T], lengths: &'a [usize]) -> impl Iterator<Item = &'a [T]> {
    lengths.iter().cycle().map_while(move |&len| values.split_off(..len.min(values.len()).max(1)))
}

#[derive(Clone, Debug, PartialEq)]
struct Answer {
    end: u64,
    status: Status,
    raw: Vec<f32>,
    filtered: Vec<f32>,
}

/// Six axes and two wheels.
type Frame = [f32; 8];

fn frames(samples: &[Sample]) -> Vec<Frame> {
    samples.iter().map(|own| std::array::from_fn(|at| own.values.get(at).map_or(1.0, |&value| value as f32))).collect()
}

/// The answers to `frames`, which follow `lost` ones and are pushed in pieces of these `lengths`.
fn answers(model: &Model, lost: u64, frames: &[Frame], lengths: &[usize]) -> Vec<Answer> {
    let names = ["ax", "ay", "az", "wx", "wy", "wz"];
    let places: Vec<_> = model.chain().channels().map(|own| names.iter().position(|&name| name == own)).collect();
    let mut memory = vec![f32::NAN; TerrainStream::memory_len(&model.chain())];
    let (mut stream, mut answers) = (TerrainStream::new(&model.chain(), &mut memory).unwrap(), Vec::new());
    stream.gap(lost).unwrap();
    for piece in pieces(frames, lengths) {
        let values: Vec<f32> =
            piece.iter().flat_map(|own| places.iter().map(|place| own[place.unwrap_or(6)])).collect();
        let mut rest = &values[..];
        while !rest.is_empty() {
            rest = &rest[places.len() * stream.push(rest).unwrap()..];
            let Some(own) = stream.poll() else { continue };
            let [raw, filtered] = [own.raw_probabilities, own.probabilities].map(Vec::from);
            [&*raw, &filtered].into_iter().for_each(assert_probabilities);
            answers.push(Answer { end: own.end - lost, status: own.status, raw, filtered });
        }
    }
    answers
}

/// The statuses of the answers that end within `ends`.
fn statuses(answers: &[Answer], ends: std::ops::Range<u64>) -> Vec<Status> {
    let mut statuses: Vec<_> = answers.iter().filter(|own| ends.contains(&own.end)).map(|own| own.status).collect();
    statuses.dedup();
    statuses
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn neither_the_pieces_nor_the_time_change_an_answer(
        lengths in prop::collection::vec(1..300_usize, 1..6),
        lost in prop::sample::select(&[0, (1 << 32) - 200, 1 << 60][..]),
    ) {
        let frames = frames(&drive(&[GRASS.driven(3.0), GRASS.parked(2.0), GRAVEL.driven(2.0)], 5));
        prop_assert_eq!(answers(&MODEL, lost, &frames, &lengths), answers(&MODEL, 0, &frames, &[1]));
    }

    #[test]
    fn any_finite_samples_give_probabilities_and_are_soon_forgotten(
        size in prop::sample::select(&[f32::MAX, 1e19, 1e9, 1e-20, 1e-42, 0.0][..]),
        shares in prop::collection::vec(prop_oneof![Just(1.0), Just(0.0), -1.0..1.0_f32], 1..12),
        channels in prop::sample::select(&[0..8, 0..3, 3..6, 2..3][..]),
        first in 0..300_usize,
        len in prop_oneof![Just(1), 1..200_usize],
    ) {
        let clean = frames(&drive(&[GRASS.driven(25.0)], 6));
        let mut wild = clean.clone();
        let values = wild[first..][..len].iter_mut().flat_map(|frame| &mut frame[channels.clone()]);
        values.zip(shares.iter().cycle()).for_each(|(value, share)| *value = size * share);
        for path in released_models("terrain") {
            let model = Model::load(&path).unwrap();
            let [clean, wild] = [&clean, &wild].map(|frames| answers(&model, 0, frames, &[usize::MAX]));
            let after = (first + len + model.chain().window()) as u64;
            for (clean, wild) in clean.iter().zip(&wild).filter(|own| own.0.end >= after) {
                prop_assert_eq!(&wild.raw, &clean.raw, "{:?} at {}", &path, wild.end);
            }
            let (clean, wild) = (clean.last().unwrap(), wild.last().unwrap());
            prop_assert_eq!(wild.status, clean.status, "{:?}", &path);
            prop_assert!(wild.filtered.iter().zip(&clean.filtered).all(|(a, b)| (a - b).abs() < 0.01), "{:?}", &path);
        }
    }
}

#[test]
fn samples_that_overflow_are_unfamiliar_and_not_a_robot_that_stands() {
    let mut frames = frames(&drive(&[GRASS.driven(8.0)], 7));
    frames[300..].iter_mut().zip([3e38, -3e38].iter().cycle()).for_each(|(frame, &value)| frame.fill(value));
    assert_eq!(statuses(&answers(&MODEL, 0, &frames, &[1]), 301..801), [Status::Unfamiliar]);
}

#[test]
fn zeros_from_a_sensor_that_starts_do_not_decide_its_unit() {
    for zeros in 128..138 {
        let frames = [vec![[0.0; 8]; zeros], frames(&drive(&[GRASS.driven(8.0)], 8))].concat();
        assert_eq!(statuses(&answers(&MODEL, 0, &frames, &[1]), 700..1000), [Status::Ok], "{zeros} zeros");
    }
}

#[test]
fn a_gyroscope_that_goes_wild_for_a_second_keeps_its_unit() {
    let mut frames = frames(&drive(&[GRASS.driven(8.0)], 9));
    let clean = answers(&MODEL, 0, &frames, &[1]);
    frames[200..300].iter_mut().flat_map(|frame| &mut frame[3..6]).for_each(|value| *value *= 1e5);
    assert!(answers(&MODEL, 0, &frames, &[1]).iter().zip(clean).all(|(a, b)| a.end < 430 || a.raw == b.raw));
}

/// Pushes `block` frames at a time, and reports those in `lost` as a gap.
fn assert_as_the_tracker(samples: &[Sample], block: usize, lost: std::ops::Range<usize>) -> Vec<Status> {
    let expected = classify(&[&samples[..lost.start], &samples[lost.end..]].concat()).result.unwrap();
    let mut memory = vec![f32::NAN; TerrainStream::memory_len(&MODEL.chain())];
    let (mut stream, mut rows) = (TerrainStream::new(&MODEL.chain(), &mut memory).unwrap(), expected.iter());
    for (run, gap) in [(&samples[..lost.start], lost.len()), (&samples[lost.end..], 0)] {
        let frames: Vec<f32> = run.iter().flat_map(|sample| sample.values.map(|value| value as f32)).collect();
        for mut frames in frames.chunks(6 * block) {
            while !frames.is_empty() {
                frames = &frames[6 * stream.push(frames).unwrap()..];
                let Some(answer) = stream.poll() else { continue };
                let row = rows.next().expect("an answer too many");
                assert_eq!((answer.end, answer.status), ((row.end * 100.0).round() as u64, row.status));
                assert_eq!(
                    [answer.label, answer.raw_label].map(|at| MODEL.classes()[at]),
                    [&row.label, &row.raw_label]
                );
                assert!(answer.probabilities.iter().zip(&row.probabilities).all(|(a, b)| (a - b).abs() < 1e-3));
            }
        }
        stream.gap(gap as u64).unwrap();
    }
    assert_eq!(rows.len(), 0);
    expected.iter().map(|row| row.status).collect()
}

#[test]
fn a_stream_answers_as_the_tracker_over_stops_and_gaps() {
    let samples = drive(&[GRASS.driven(12.0), GRASS.parked(4.0), GRAVEL.driven(12.0)], 3);
    let statuses = assert_as_the_tracker(&samples, 77, 2000..2300);
    assert!([Status::Ok, Status::Still, Status::Gap].iter().all(|status| statuses.contains(status)));
}

#[test]
fn a_stream_converts_or_doubts_other_units_as_the_tracker_does() {
    for (gains, status) in [([1.0 / 9.80665, 57.29578], Status::Ok), ([400.0, 1.0], Status::Unfamiliar)] {
        let scale =
            |_, sample: &mut Sample| sample.values = std::array::from_fn(|at| sample.values[at] * gains[at / 3]);
        let statuses = assert_as_the_tracker(&changed(drive(&[GRASS.driven(8.0)], 4), scale), 50, 0..0);
        assert_eq!(statuses.last(), Some(&status));
    }
}

#[test]
fn a_stream_refuses_too_little_memory_and_part_of_a_frame() {
    let mut memory = vec![0.0; TerrainStream::memory_len(&MODEL.chain())];
    assert_eq!(TerrainStream::new(&MODEL.chain(), &mut memory[1..]).err(), Some(StreamError::Memory));
    assert_eq!(TerrainStream::new(&MODEL.chain(), &mut memory).unwrap().push(&[0.0; 7]), Err(StreamError::PartFrame));
}
