//! What is a vehicle, and what is not.

use std::f64::consts::TAU;

use groundsense::vehicle::{Direction, Status};
use groundsense_learn::Random;
use rand::prelude::*;

use super::*;

fn times(events: &[Event]) -> Vec<f64> {
    events.iter().map(|event| event.time).collect()
}

/// Adds what `sound` makes of each time and a fresh sample of white noise.
fn mixed(mut scene: Vec<f32>, mut sound: impl FnMut(f64, f64) -> f64) -> Vec<f32> {
    let random = &mut Random::seed_from_u64(7);
    for (at, sample) in scene.iter_mut().enumerate() {
        *sample += sound(at as f64 / f64::from(RATE), random.random_range(-1.0..1.0)) as f32;
    }
    scene
}

fn low_pass(hertz: f64) -> impl FnMut(f64) -> f64 {
    let mut state = 0.0;
    move |sample| {
        state += (TAU * hertz / f64::from(RATE)) * (sample - state);
        state
    }
}

type Sound = Box<dyn FnMut(f64, f64) -> f64>;

/// Sounds that are no vehicles. Those that come and go do so every seven seconds.
fn impostors() -> Vec<(&'static str, Sound)> {
    let (mut rumble, mut thud) = (low_pass(60.0), low_pass(900.0));
    let gusts = |t: f64| 10_f64.powf(0.3 * (t * 0.9).sin() + 0.2 * (t * 2.1).sin());
    let swell = |t: f64| (1.0 - ((t % 7.0) / 1.5 - 1.0).powi(2)).max(0.0);
    let vowel = |t: f64| {
        let formants = |hertz: f64| {
            [600.0, 1300.0, 2500.0].iter().map(|own| 1.0 / (1.0 + ((hertz - own) / 120.0).powi(2))).sum::<f64>()
        };
        (1..25)
            .map(|k| formants(f64::from(k) * 130.0) * (TAU * f64::from(k) * (130.0 * t + (t * 5.0).sin())).sin())
            .sum::<f64>()
    };
    vec![
        ("rain", Box::new(|t, white| f64::from(t > 12.0) * (0.01 * white + 0.08 * f64::from(white > 0.99)))),
        ("wind", Box::new(move |t, white| 0.12 * gusts(t) * rumble(white))),
        ("slams", Box::new(move |t, white| 1.5 * thud(white) * (-((t + 6.0) % 7.0) / 0.15).exp())),
        ("speech", Box::new(move |t, _| 0.04 * swell(t).min(0.5) * (1.1 + (TAU * 4.0 * t).sin()) * vowel(t))),
        (
            "birds",
            Box::new(move |t, _| {
                0.1 * swell(t) * (TAU * 4.0 * t).sin().powi(2) * (TAU * 3800.0 * t + 90.0 * (TAU * 8.0 * t).sin()).sin()
            }),
        ),
    ]
}

#[test]
fn rain_wind_slams_speech_and_birds_are_no_vehicles() {
    for (name, sound) in impostors() {
        assert_eq!(times(&find(&mixed(roadside::scene(&[], 60.0, 1), sound))), [0.0; 0], "{name}");
    }
    assert!(find(&vec![0.0; samples(30.0)]).is_empty() && find(&roadside::scene(&[], 120.0, 2)).is_empty());
    assert!(find(&[f32::NAN, f32::INFINITY, 1e30].repeat(samples(2.0))).is_empty() && find(&[]).is_empty());
}

#[test]
fn vehicles_are_found_among_them() {
    let passes = [CAR.at(5.0), TRUCK.at(19.0), CAR.at(33.0), MOTORCYCLE.at(47.0)];
    for (name, sound) in impostors() {
        println!("{name}");
        assert_times(times(&find(&mixed(roadside::scene(&passes, 55.0, 1), sound))), &[5.0, 19.0, 33.0, 47.0]);
    }
}

#[test]
fn a_floor_that_rises_and_falls_by_thirty_decibels_is_followed() {
    let expected: Vec<f64> = (0..12).map(|car| 8.0 + 15.0 * f64::from(car)).collect();
    let mut sound = roadside::scene(&cars(&expected), 180.0, 3);
    for (at, sample) in sound.iter_mut().enumerate() {
        *sample *= 10_f32.powf(-1.5 * (at as f32 / samples(90.0) as f32 - 1.0).abs());
    }
    assert_times(times(&find(&sound)), &expected);
}

#[test]
fn busy_traffic_is_counted_and_each_row_comes_within_four_seconds() {
    let passes = roadside::traffic(400.0, 6.0, 1);
    let (mut counter, mut found) = (Counter::new(RATE, 1, Some(Classifier::new(&MODEL))).unwrap(), Vec::new());
    for (block, sound) in roadside::scene(&passes, 400.0, 1).chunks(1600).enumerate() {
        counter.push(sound, |event| found.push((event.time, (block + 1) as f64 / 10.0 - event.time)));
    }
    let hits = passes.iter().filter(|pass| found.iter().any(|own| (own.0 - pass.time).abs() < 0.4)).count();
    assert!(hits == found.len() && hits * 100 >= passes.len() * 96, "{hits} of {}, in {found:.1?}", passes.len());
    assert!(found.iter().all(|own| own.1 < 4.0), "{found:.1?}");
}

#[test]
fn a_long_vehicle_counts_once() {
    // Four bogies, ten metres apart.
    let (mut rolling, bogie) = (low_pass(1200.0), |t: f64, at: f64| 1.0 / (1.0 + ((t - at) * 9.0 / 6.0).powi(2)));
    let tram =
        |t, white| 0.1 * rolling(white) * [13.3, 14.4, 15.6, 16.7].iter().map(|&at| bogie(t, at)).sum::<f64>().sqrt();
    let events = find(&mixed(roadside::scene(&[], 30.0, 1), tram));
    assert!(events.len() == 1 && events[0].start < 13.0 && events[0].end > 16.7, "{events:?}");
}

#[test]
fn events_do_not_depend_on_the_rate() {
    let sound = roadside::scene(&[CAR.at(4.0), TRUCK.at(7.5), CAR.at(16.0)], 20.0, 1);
    let tripled: Vec<f32> = sound.iter().flat_map(|&sample| [sample * 0.01; 3]).collect();
    let events = find_in(&tripled, 3 * RATE, 1, 1 << 20, Some(&MODEL));
    assert_times(times(&events), &[4.0, 7.5, 16.0]);
    assert_eq!(events.iter().map(|event| event.answer.as_ref().unwrap().label()).collect::<Vec<_>>(), [0, 1, 0]);
    let halved: Vec<f32> = sound.chunks(2).map(|pair| pair[0] + pair[1]).collect();
    assert_times(times(&find_in(&halved, RATE / 2, 1, 999, None)), &[4.0, 7.5, 16.0]);
}

#[test]
fn vehicles_that_overlap_get_no_confident_class() {
    let sound = roadside::scene(&[CAR.at(5.0), MOTORCYCLE.at(6.3), CAR.at(16.0)], 22.0, 1);
    let events = find_in(&sound, RATE, 1, 4096, Some(&MODEL));
    let (lone, pair) = events.split_last().unwrap();
    assert!(!pair.is_empty() && lone.status == Status::Ok, "{events:?}");
    assert!(
        pair.iter().all(|own| own.status == Status::Overlap && own.answer.as_ref().unwrap().confidence() <= 0.75),
        "{events:?}"
    );
}

#[test]
fn two_channels_give_the_direction_and_the_same_class() {
    let passes: Vec<Pass> =
        (0..8).map(|at| Pass { is_rightward: at % 3 == 0, ..CAR.at(5.0 + 7.0 * f64::from(at)) }).collect();
    let way = |pass: &Pass| Some(if pass.is_rightward { Direction::LeftToRight } else { Direction::RightToLeft });
    let directions = |sound: &[f32]| {
        let events = find_in(sound, RATE, 2, 4096, Some(&MODEL));
        assert!(
            events.iter().filter(|own| own.status == Status::Ok && own.answer.as_ref().unwrap().label() == 0).count()
                >= 7
        );
        events.iter().map(|event| event.direction).collect::<Vec<_>>()
    };
    let expected: Vec<_> = passes.iter().map(way).collect();
    assert_eq!(directions(&roadside::stereo_scene(&passes, 60.0, 1)), expected);

    let mono = roadside::scene(&passes, 60.0, 1);
    let panned = |(at, sample): (usize, &f32)| {
        let time = at as f64 / f64::from(RATE);
        let pass = passes[(((time - 1.5) / 7.0) as usize).min(7)];
        let right = 0.5 + 0.3 * ((time - pass.time) * if pass.is_rightward { 1.0 } else { -1.0 }).tanh() as f32;
        [sample * (1.0 - right), sample * right]
    };
    assert_eq!(directions(&mono.iter().enumerate().flat_map(panned).collect::<Vec<_>>()), expected);
    for gains in [[1.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, -1.0]] {
        assert_eq!(
            directions(&mono.iter().flat_map(|sample| gains.map(|gain| gain * sample)).collect::<Vec<_>>()),
            [None; 8]
        );
    }
}
