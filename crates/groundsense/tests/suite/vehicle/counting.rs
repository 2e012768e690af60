//! Files, clocks and intervals.

use groundsense::report;

use super::*;

/// `plain`, with AudioMoth's comment.
fn audiomoth(plain: &[u8], comment: &str) -> Vec<u8> {
    // The firmware's header is 488 bytes long.
    let (mut text, size) = (comment.as_bytes().to_vec(), |len: usize| (len as u32).to_le_bytes());
    text.resize(424, 0);
    let body = [&plain[8..36], b"LIST", &size(436), b"INFOICMT", &size(424), &text, &plain[36..]].concat();
    [&b"RIFF"[..], &size(body.len()), &body].concat()
}

#[test]
fn a_vehicle_that_spans_two_files_counts_once() {
    for (cut, names) in
        [(19.9, ["part2", "part10"]), (20.0, ["z_20260514_080000", "a_20260514_080020"]), (20.2, ["a", "b"])]
    {
        let (site, sound) = (Site::new(), roadside::scene(&cars(&[8.0, 20.0, 31.0]), 40.0, 1));
        site.write(&format!("road/{}.wav", names[0]), wav(&sound[..samples(cut)]));
        site.write(&format!("road/{}.wav", names[1]), wav(&sound[samples(cut)..]));
        let (rows, _) = site.count("road", &named()).done();
        let offset = |row: &Row| if row["file"].ends_with(&format!("{}.wav", names[1])) { cut } else { 0.0 };
        assert_times(rows.iter().zip(numbers(&rows, "time")).map(|(row, time)| offset(row) + time), &[8.0, 20.0, 31.0]);
    }
}

#[test]
fn tasks_find_what_one_pass_does() {
    // At 4 kHz an hour is small. Its vehicles are close to the cuts between tasks, within files and between them.
    let minute: Vec<f32> =
        roadside::scene(&cars(&[0.0, 17.0, 20.0, 41.0, 60.0]), 60.0, 1).chunks(4).map(|own| own[0] + own[1]).collect();
    let (site, sound) = (Site::new(), minute.repeat(61 + 16 + 2));
    let parts = [("1", 0, 61), ("2", 61, 77), ("3", 77, 79)];
    parts.iter().for_each(|(name, a, b)| {
        drop(site.write(&format!("road/{name}.wav"), roadside::to_wav(&sound[a * 240_000..b * 240_000], 4000, 1)))
    });
    let (rows, count) = site.count("road", &CountOptions { for_report: true, ..CountOptions::default() }).done();
    let expected: Vec<f64> = find_in(&sound, 4000, 1, 4096, None).iter().map(|event| event.time).collect();
    assert!(rows.len() > 300 && (count.tally.recorded - 79.0 * 60.0).abs() < 1e-6);
    assert_times(count.found.iter().map(|found| found.moment), &expected);
}

#[test]
fn the_files_offset_wins_and_the_users_zone_sets_the_output() {
    let (site, sound) = (Site::new(), wav(&roadside::scene(&cars(&[10.0]), 20.0, 1)));
    site.write("20260514_080000.WAV", audiomoth(&sound, "Recorded at 08:00:00 14/05/2026 (UTC-3) by AudioMoth 24E1"));
    site.write("20260514_080000_plain.wav", &sound);
    let at = |name, clock| {
        let text = site
            .count(name, &CountOptions { clock, ..CountOptions::default() })
            .done()
            .0
            .remove(0)
            .remove("clock")
            .unwrap();
        format!("{}{}", &text[..16], &text[23..])
    };
    assert_eq!(at("20260514_080000.WAV", clock(None, None)), "2026-05-14T08:00-03:00");
    assert_eq!(at("20260514_080000.WAV", clock(None, Some("Europe/Helsinki"))), "2026-05-14T14:00+03:00");
    assert_eq!(at("20260514_080000_plain.wav", clock(None, Some("Europe/Helsinki"))), "2026-05-14T08:00+03:00");
    assert_eq!(at("20260514_080000_plain.wav", clock(None, None)), "2026-05-14T08:00");
    assert_eq!(
        at("20260514_080000.WAV", clock(Some("2026-01-01T23:59:55+01:00"), Some("UTC"))),
        "2026-01-01T23:00+00:00"
    );
}

#[test]
fn the_silence_that_a_triggered_recorder_left_out_shifts_nothing() {
    let sound = roadside::scene(&cars(&[4.0]), 8.192, 1);
    // 3125 sectors of 256 samples are 50 s.
    let marker =
        (0..256).map(|bit| if bit >= 32 { 0.0 } else { ((3125_u32 >> bit & 1) as f32 * 2.0 - 1.0) / 32_768.0 });
    let stored: Vec<f32> = sound[..131_072 - 244].iter().copied().chain(marker).chain(sound.clone()).collect();
    let site = Site::new();
    site.write(
        "moth.WAV",
        audiomoth(
            &wav(&stored),
            "Recorded at 08:00:00 14/05/2026 (UTC) by AudioMoth 24E1. Amplitude threshold was 512.",
        ),
    );
    assert_times(numbers(&site.count("moth.WAV", &named()).done().0, "time"), &[4.0, 62.2]);
    let (rows, _) = site.count("moth.WAV", &CountOptions { interval: Some(60.0), ..CountOptions::default() }).done();
    assert_eq!((&*rows[0]["recorded"], column(&rows, "total")), ("1.0", vec!["1", "1"]));
}

#[test]
fn intervals_follow_the_clock_and_say_what_was_recorded() {
    let site = Site::new();
    // Helsinki's clocks go from 03:00 to 04:00 that night.
    site.write(
        "road/20260329_024430.wav",
        wav(&roadside::scene(&[CAR.at(10.0), TRUCK.at(40.0), CAR.at(70.0)], 120.0, 1)),
    );
    site.write("road/20260329_041500.wav", wav(&roadside::scene(&[], 90.0, 2)));
    let options = CountOptions {
        interval: Some(900.0),
        clock: clock(None, Some("Europe/Helsinki")),
        for_report: true,
        ..named()
    };
    let (rows, count) = site.count("road", &options).done();
    let starts: Vec<_> = column(&rows, "start").iter().map(|start| &start[11..]).collect();
    assert_eq!(starts, ["02:30:00+02:00", "02:45:00+02:00", "04:00:00+03:00", "04:15:00+03:00"]);
    assert_eq!(column(&rows, "recorded"), ["0.0333", "0.1", "0.0", "0.1"]);
    assert_eq!(
        [column(&rows, "car"), column(&rows, "truck"), column(&rows, "overlap")],
        [["1", "1", "", "0"], ["0", "1", "", "0"], ["0", "0", "", "0"]]
    );
    assert!(rows[1]["truck_low"].as_str() <= "1" && rows[1]["truck_high"].as_str() >= "1");
    assert_eq!(report::vehicle::count_page(&count).matches("<svg").count(), 4);

    site.write("road/20260329_041530.wav", wav(&roadside::scene(&[], 20.0, 2)));
    site.count("road", &options).fails_with("begins 60 s before");
}

#[test]
fn the_mere_tops_of_pass_bys_are_counted_in_a_triggered_recording() {
    let sound = roadside::scene(&cars(&[5.0]), 10.0, 1);
    for (is_gated, burst, expected) in [(true, 4.3..5.9, 1), (false, 4.3..5.9, 0), (true, 0.0..1.6, 0)] {
        let (mut counter, mut found) = (Counter::new(RATE, 1, None).unwrap(), 0);
        let burst = if burst.start > 0.0 {
            sound[samples(burst.start)..samples(burst.end)].to_vec()
        } else {
            roadside::scene(&[], burst.end, 2)
        };
        counter.set_gated(is_gated);
        counter.push(&burst, |_| found += 1);
        counter.skip(99_999, |_| found += 1);
        assert_eq!(found, expected);
    }
}

#[test]
fn a_recorder_that_ignores_daylight_saving_and_a_lost_file_shift_nothing() {
    let (site, sound) = (Site::new(), wav(&roadside::scene(&cars(&[10.0]), 20.0, 1)));
    ["0130", "0230", "0330", "0430"]
        .iter()
        .for_each(|time| drop(site.write(&format!("spring/20260329_{time}00.wav"), &sound)));
    let times = |rows: Vec<Row>, range: std::ops::Range<usize>| {
        rows.iter().map(|row| row["clock"][range.clone()].to_owned()).collect::<Vec<_>>()
    };
    let zoned = CountOptions { clock: clock(None, Some("Europe/Helsinki")), ..CountOptions::default() };
    assert_eq!(
        times(site.count("spring", &zoned).noting("the recorder's did not").0, 11..16),
        ["01:30", "02:30", "04:30", "05:30"]
    );

    site.write("series/1.wav", [b"JUNK", &sound[4..]].concat());
    site.write("series/2.wav", &sound[..9000]);
    site.write("series/3.wav", &sound);
    site.write("series/4.wav", wav(&vec![0.0; samples(70.0)]));
    let started = CountOptions { clock: clock(Some("2026-05-14T08:00:05.5Z"), None), ..CountOptions::default() };
    assert_eq!(
        times(site.count("series", &started).noting("4.wav: a minute or more is exactly zero").0, 11..19),
        ["08:00:55"]
    );
}

#[test]
fn years_between_files_get_no_rows_and_too_many_intervals_are_refused() {
    let (site, sound) = (Site::new(), wav(&roadside::scene(&cars(&[4.0]), 8.0, 1)));
    let options = CountOptions { interval: Some(1.0), for_report: true, ..CountOptions::default() };
    ["1999", "2026", "2090"].iter().for_each(|year| drop(site.write(&format!("years/{year}0514_080000.wav"), &sound)));
    let (rows, count) = site.count("years", &options).done();
    assert_eq!((rows.len(), count.tally.total), (24, 3));
    for (month, day) in (1..=3).flat_map(|month| [1, 7, 13, 19, 25, 28].map(|day| (month, day))) {
        site.write(&format!("weeks/2026{month:02}{day:02}_080000.wav"), &sound);
    }
    site.count("weeks", &options).fails_with("7430408 intervals of 1 s, and the limit is 5000000");
}

#[test]
fn asking_a_stream_to_stop_cuts_no_file_short() {
    struct Impatient;
    impl groundsense::Observer for Impatient {
        fn notice(&self, _: groundsense::Notice) {}
        fn should_stop(&self) -> bool {
            true
        }
    }
    let site = Site::new();
    site.write("road.wav", wav(&roadside::scene(&cars(&[4.0]), 8.0, 1)));
    let count = site.listen("road.wav", |data, _| with_rows(|rows| vehicle::count(data, &named(), rows, &Impatient)));
    assert_eq!(count.done().0.len(), 1);
}
