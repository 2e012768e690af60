//! core's heap-free vehicle stream, against the counter, and on any finite sound.

use groundsense_core::sound::{Detector, PassBy, Status};
use groundsense_core::stream::VehicleStream;

use proptest::prelude::*;

use super::*;
use crate::model_files::{assert_probabilities, released_models};
use crate::streams::{pieces, seeded};

fn pcm(sound: &[f32]) -> Vec<i16> {
    sound.iter().map(|sample| (sample * 32_768.0) as i16).collect()
}

/// The events in `sound`, which follows `lost` samples and is pushed in pieces of these `lengths`.
fn events(lost: u64, sound: &[i16], lengths: &[usize]) -> Vec<(PassBy, Status, Vec<f32>)> {
    let (chain, mut detector, mut events) = (MODEL.chain(), Detector::new(RATE as f32 / 2.0), Vec::new());
    let mut memory = vec![f32::NAN; VehicleStream::memory_len(Some(&chain))];
    let mut stream = VehicleStream::new(Some(chain), &mut detector, &mut memory).unwrap();
    let mut poll = |stream: &mut VehicleStream<'_>| {
        while let Some(own) = stream.poll() {
            let [time, start, end] = [own.pass_by.time, own.pass_by.start, own.pass_by.end].map(|time| time - lost);
            events.push((
                PassBy { time, start, end, ..own.pass_by },
                own.answer.status,
                own.answer.probabilities.into(),
            ));
        }
    };
    stream.gap(lost).unwrap();
    for mut piece in pieces(sound, lengths) {
        while !piece.is_empty() {
            piece = &piece[stream.push(piece)..];
            poll(&mut stream);
        }
    }
    stream.finish();
    poll(&mut stream);
    events
}

fn detect(sound: &[f32]) -> Vec<PassBy> {
    let (mut detector, mut found) = (Detector::new(RATE as f32 / 2.0), Vec::new());
    detector.push(sound, |own| found.push(own));
    found
}

/// Three vehicles, two of them close, in a whole number of the detector's beats.
static LAP: LazyLock<Vec<f32>> = LazyLock::new(|| {
    roadside::scene(&[CAR.at(3.0), CAR.at(5.5), TRUCK.at(12.0)], 17.0, 3)[..131 * Detector::BEAT as usize].into()
});

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn neither_the_pieces_nor_the_time_change_an_event(
        lengths in prop::collection::vec(prop_oneof![1..600_usize, 1..100_000_usize], 1..6),
        lost in prop::sample::select(&[0, (1 << 32) - (1 << 16), 1 << 60][..]),
    ) {
        let expected = events(0, &pcm(&LAP), &[usize::MAX]);
        prop_assert_eq!(expected.len(), 3);
        prop_assert_eq!(events(lost, &pcm(&LAP), &lengths), expected);
    }

    #[test]
    fn any_finite_sound_gives_probabilities_and_is_soon_forgotten(
        size in prop::sample::select(&[f32::MAX, 1e19, 1e9, 1e-20, 1e-42, 0.0][..]),
        shares in prop::collection::vec(prop_oneof![Just(1.0), Just(0.0), -1.0..1.0_f32], 1..12),
        first in 0..samples(3.0),
        len in prop_oneof![Just(1), 1..samples(3.0)],
    ) {
        let mut wild = LAP.repeat(3);
        wild[first..][..len].iter_mut().zip(shares.iter().cycle()).for_each(|(value, share)| *value = size * share);
        for path in released_models("vehicle") {
            let model = Model::load(path).unwrap();
            assert_probabilities(&Classifier::new(&model).answer(&wild[first..][..len], &[]).probabilities);
        }
        let is_late = |own: &PassBy| own.time >= 2 * LAP.len() as u64;
        let [clean, wild] = [&LAP.repeat(3), &wild].map(|own| Vec::from_iter(detect(own).into_iter().filter(is_late)));
        prop_assert_eq!((clean.len(), wild), (3, clean));
    }
}

/// The detector counts its frames from ever later starts, since 32 bits would not last.
#[test]
fn the_same_traffic_is_found_at_the_same_times_lap_after_lap() {
    let (found, lap) = (detect(&LAP.repeat(40)), LAP.len() as u64);
    assert_eq!(found.len(), 120);
    for (own, next) in found.iter().zip(&found[3..]).skip(6) {
        assert_eq!(*next, PassBy { time: own.time + lap, start: own.start + lap, end: own.end + lap, ..*own });
    }
}

fn poll(stream: &mut VehicleStream<'_>, expected: &mut std::slice::Iter<'_, Event>) {
    while let Some(own) = stream.poll() {
        let event = expected.next().expect("a vehicle too many");
        let times = [own.pass_by.time, own.pass_by.start, own.pass_by.end];
        assert_eq!(times, [event.time, event.start, event.end].map(|time| (time * f64::from(RATE)).round() as u64));
        assert_eq!(own.answer.status, event.status);
        assert_eq!(own.answer.probabilities, event.answer.as_ref().map_or(&[][..], |answer| &answer.probabilities));
    }
}

#[test]
fn a_stream_finds_and_names_what_the_counter_does_over_gaps() {
    let mut passes = cars(&[2.0, 9.0, 10.6, 21.0, 34.0, 44.5]);
    passes.push(TRUCK.at(27.0));
    let sound = pcm(&roadside::scene(&passes, 46.0, 5));
    // Each stretch is followed by a gap: a short one, and one just after a vehicle.
    let runs = [(0.0..15.0, 800), (15.0..22.2, 12_345), (23.0..46.0, 0)]
        .map(|(seconds, lost)| (&sound[samples(seconds.start)..samples(seconds.end)], lost));
    for (model, block) in [(Some(&*MODEL), 97), (None, 1000)] {
        let (mut counter, mut events) = (Counter::new(RATE, 1, model.map(Classifier::new)).unwrap(), Vec::new());
        for (run, lost) in runs {
            let floats: Vec<f32> = run.iter().map(|&sample| f32::from(sample) / 32_768.0).collect();
            counter.push(&floats, |event| events.push(event));
            counter.skip(lost, |event| events.push(event));
        }
        counter.finish(|event| events.push(event));
        assert!(events.len() >= 6, "{events:?}");

        let (chain, mut detector) = (model.map(Model::chain), Detector::new(RATE as f32 / 2.0));
        let mut memory = vec![f32::NAN; VehicleStream::memory_len(chain.as_ref())];
        let (mut stream, mut expected) =
            (VehicleStream::new(chain, &mut detector, &mut memory).unwrap(), events.iter());
        for (run, lost) in runs {
            for mut samples in run.chunks(block) {
                while !samples.is_empty() {
                    samples = &samples[stream.push(samples)..];
                    poll(&mut stream, &mut expected);
                }
            }
            stream.gap(lost).unwrap();
            poll(&mut stream, &mut expected);
        }
        stream.finish();
        poll(&mut stream, &mut expected);
        assert_eq!(expected.len(), 0);
    }
}
