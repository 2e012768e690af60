//! What holds for any sound.

use groundsense::vehicle::{Frames, LiveCounter, Preset, Stamp, Trigger};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Its first vehicle is nearer to its start than half a window.
static ROAD: LazyLock<Vec<f32>> =
    LazyLock::new(|| roadside::scene(&[CAR.at(1.0), TRUCK.at(7.0), CAR.at(9.5), CAR.at(16.0)], 18.0, 1));

/// The road from `start` on, at so many `times` its rate, in a channel for each of `gains`.
fn recorded(start: f64, times: usize, gains: &[f32]) -> Vec<f32> {
    let frames = ROAD[samples(start)..].iter().flat_map(|sample| std::iter::repeat_n(sample, times));
    frames.flat_map(|sample| gains.iter().map(move |gain| gain * sample)).collect()
}

/// `sound` in blocks of so many frames, and then the same again.
fn cut<'a>(mut sound: &'a [f32], channels: usize, sizes: &'a [usize]) -> impl Iterator<Item = &'a [f32]> {
    let block = move |size: &usize| sound.split_off(..sound.len().min(size * channels)).filter(|own| !own.is_empty());
    sizes.iter().cycle().map_while(block)
}

fn sizes() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(prop_oneof![30..600_usize, 600..50_000_usize], 1..4)
}

fn verdicts(events: &[Event]) -> Vec<(f64, usize)> {
    events.iter().map(|event| (event.time, event.answer.as_ref().unwrap().label())).collect()
}

static PAPERS_MODEL: LazyLock<Model> = LazyLock::new(|| {
    let site = Site::new();
    site.write_clips("clips", &[(CAR, 6), (TRUCK, 6)], 0, |_, sound| wav(&sound));
    site.train_on("clips", &TrainOptions { preset: Preset::Paper, ..TrainOptions::default() }).done()
});

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn events_do_not_depend_on_how_the_sound_is_cut(
        (start, times, sizes) in (0.0..0.8, 1..3_usize, sizes()),
        gains in prop::sample::select(vec![&[1.0][..], &[1.0, 0.5], &[1.0, -1.0], &[1.0, 0.5, 0.2]]),
        (silence, has_click) in (prop_oneof![Just(0), 0..40_000_usize], any::<bool>()),
        triggers in prop::option::of(prop::collection::vec(0.0..19.0, 0..8)),
    ) {
        let mut sound = [vec![0.0; silence * gains.len()], recorded(start, times, gains)].concat();
        // It is alike in all channels, however the rest is wired.
        sound[(silence + 9000) * gains.len()..][..gains.len()].fill(if has_click { 0.9 } else { 0.0 });
        let hear = |sizes: &[usize]| {
            let mut counter = Counter::new(RATE * times as u32, gains.len(), Some(Classifier::new(&MODEL))).unwrap();
            let (mut events, trigger) = (Vec::new(), |&time: &f64| Trigger { time, values: Vec::new() });
            counter.keep_clips();
            triggers.iter().for_each(|times| counter.expect(times.iter().map(trigger)));
            cut(&sound, gains.len(), sizes).for_each(|block| counter.push(block, |event| events.push(event)));
            counter.finish(|event| events.push(event));
            events
        };
        let [whole, in_blocks] = [hear(&[sound.len()]), hear(&sizes)];
        let brief = |events: &[Event]| Vec::from_iter(events.iter().map(|own| (own.time, own.status, own.clip.len())));
        prop_assert!(whole.len() >= 2 && whole == in_blocks, "{:?} {:?}", brief(&whole), brief(&in_blocks));
    }

    #[test]
    fn stamped_blocks_of_any_sizes_give_the_counters_events(sizes in sizes()) {
        let (mut counter, mut events, mut frames) = (LiveCounter::new(Some(Classifier::new(&MODEL)), None), Vec::new(), 0);
        for samples in cut(&ROAD, 1, &sizes) {
            let (stamp, block) = (frames as f64 / f64::from(RATE), Frames { rate: RATE, channels: 1, samples: samples.into() });
            counter.push(Stamp::Given(stamp), &block, 0, |event| events.push(event)).unwrap();
            frames += samples.len();
        }
        counter.finish(|event| events.push(event));
        prop_assert_eq!(events, find_in(&ROAD, RATE, 1, 4096, Some(&MODEL)));
    }

    #[test]
    fn gain_and_offsets_change_no_count_or_class(decades in -2.0..9.4_f32, offset in -0.05..0.05_f32) {
        let gain = 10_f32.powf(decades);
        let sound: Vec<f32> = ROAD.iter().flat_map(|sample| [gain * (sample + offset), gain * (sample - offset)]).collect();
        let [plain, changed] = [(&*ROAD, 1), (&sound, 2)].map(|own| find_in(own.0, RATE, own.1, 4096, Some(&MODEL)));
        prop_assert_eq!(verdicts(&changed), verdicts(&plain));
    }

    #[test]
    fn probabilities_are_finite_and_sum_to_one(
        values in prop::collection::vec(prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL | prop::num::f32::ZERO | prop::num::f32::NEGATIVE | prop::num::f32::POSITIVE, 1..40),
        (held, len, is_road) in (1..3000_usize, 0..60_000_usize, any::<bool>()),
    ) {
        let sample = |at: usize| values[at / held % values.len()] * if is_road { ROAD[at] } else { 1.0 };
        let sound: Vec<f32> = (0..len).map(sample).collect();
        for model in [&*MODEL, &*PAPERS_MODEL] {
            let mut counter = Counter::new(RATE, 1, Some(Classifier::new(model))).unwrap();
            let mut answers = vec![Classifier::new(model).answer(&sound, &[])];
            counter.expect([Trigger { time: 0.5, values: Vec::new() }]);
            counter.push(&sound, |event| answers.extend(event.answer));
            counter.finish(|event| answers.extend(event.answer));
            for own in answers.iter().map(|answer| &answer.probabilities) {
                let sum: f32 = own.iter().sum();
                prop_assert!(own.iter().all(|share| (0.0..=1.0).contains(share)) && (sum - 1.0).abs() < 1e-5, "{own:?}");
            }
        }
    }
}

#[test]
fn a_model_survives_saving() {
    let site = Site::new();
    for model in [&*MODEL, &*PAPERS_MODEL, &*ODD_MODEL] {
        model.save(site.path("road.model")).unwrap();
        let loaded = Model::load(site.path("road.model")).unwrap();
        assert_eq!((loaded.classes(), loaded.summary()), (model.classes(), model.summary()));
        assert_eq!(find_in(&ROAD, RATE, 1, 4096, Some(&loaded)), find_in(&ROAD, RATE, 1, 4096, Some(model)));
    }
}

#[test]
fn the_sample_format_changes_no_count_or_class() {
    let (site, peak) = (Site::new(), ROAD.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs())));
    site.write("road.wav", wav(&ROAD));
    let expected = site.count("road.wav", &named()).done().0;
    for format in ["u8", "s16le", "s24le", "s32le", "f32le", "f64le"] {
        let encode = |sample: &f32| match (format, sample * 0.9 / peak) {
            ("u8", sample) => vec![(sample * 128.0 + 128.5) as u8],
            ("f32le", sample) => sample.to_le_bytes().into(),
            ("f64le", sample) => f64::from(sample).to_le_bytes().into(),
            (_, sample) => {
                let bytes = format[1..3].parse::<usize>().unwrap() / 8;
                ((sample * 2_f32.powi(31)) as i32).to_le_bytes()[4 - bytes..].into()
            }
        };
        site.write("road.raw", ROAD.iter().flat_map(encode).collect::<Vec<u8>>());
        let raw = format!("{format}:16000:1").parse().ok();
        let rows = site.count("road.raw", &CountOptions { raw, ..named() }).done().0;
        assert_times(numbers(&rows, "time"), &numbers(&expected, "time"));
        assert_eq!(column(&rows, "label"), column(&expected, "label"), "{format}");
    }
}

#[test]
fn times_are_right_to_the_sample_past_four_billion_frames() {
    let sound: Vec<f32> = (0..18 * 44_100).map(|frame: usize| ROAD[frame * 160 / 441]).collect();
    // A month, in whole beats of the detector.
    let (mut counter, mut events, month) = (Counter::new(44_100, 1, None).unwrap(), Vec::new(), 30 * 86_400);
    counter.skip(month * 44_100, drop);
    counter.push(&sound, |event| events.push(event.time - month as f64));
    counter.skip(u64::MAX, |event| events.push(event.time - month as f64));
    let expected = find_in(&sound, 44_100, 1, 4096, None);
    assert!(events.len() == 4 && events.iter().zip(expected).all(|(late, own)| (late - own.time).abs() < 1e-6));
}
