//! Blocks of sound and triggers that are stamped by a robot's clock.

use groundsense::roadside::{self, CAR, RATE};
use groundsense::vehicle::{Event, Frames, LiveCounter, Stamp, Status, Trigger};

const BEGAN: f64 = 1.7e9;

/// Blocks of a tenth of a second, with cars at 5 and at 25 s.
fn blocks() -> Vec<(f64, Frames)> {
    let sound = roadside::scene(&[CAR.at(5.0), CAR.at(25.0)], 30.0, 3);
    let block = |(at, samples): (usize, &[f32])| {
        (at as f64 / 10.0, Frames { rate: RATE, channels: 1, samples: samples.into() })
    };
    sound.chunks(RATE as usize / 10).enumerate().map(block).collect()
}

fn rounded(events: &[Event]) -> Vec<(f64, Status)> {
    events.iter().map(|event| ((event.time - BEGAN).round(), event.status)).collect()
}

#[test]
fn events_keep_to_the_stamps_through_gaps_jumps_and_drift() {
    let heard = |stamp: &dyn Fn(f64) -> f64| {
        let (mut counter, mut events) = (LiveCounter::new(None, None), Vec::new());
        for (time, block) in blocks() {
            counter.push(Stamp::Given(BEGAN + stamp(time)), &block, 0, |event| events.push(event)).unwrap();
        }
        counter.finish(|event| events.push(event));
        rounded(&events).into_iter().map(|own| own.0).collect::<Vec<_>>()
    };
    assert_eq!(heard(&|time| time), [5.0, 25.0]);
    assert_eq!(heard(&|time| if time < 15.0 { time } else { time + 100.0 }), [5.0, 125.0]);
    assert_eq!(heard(&|time| if time < 15.0 { time } else { time - 100.0 }), [5.0, -75.0]);
    assert_eq!(heard(&|time| time * 1.04), [5.0, 26.0]);
}

#[test]
fn a_trigger_may_arrive_after_its_sound() {
    let (mut counter, mut events) = (LiveCounter::new(None, Some(1.0)), Vec::new());
    let trigger = |time| Trigger { time: BEGAN + time, values: Vec::new() };
    for (time, block) in blocks() {
        counter.push(Stamp::Given(BEGAN + time), &block, 0, |event| events.push(event)).unwrap();
        if time == 5.9 || time == 15.9 {
            counter.expect(trigger(time - 1.9), |event| events.push(event)).unwrap();
        }
    }
    assert!(counter.expect(trigger(-1000.0), drop).is_err());
    counter.expect(trigger(40.0), drop).unwrap();
    counter.finish(|event| events.push(event));
    let expected = [(5.0, Status::Ok), (15.0, Status::NoSound), (25.0, Status::NoTrigger), (41.0, Status::NoSound)];
    assert_eq!(rounded(&events), expected);
}
