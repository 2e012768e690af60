//! Counts of streams, however they arrive and however long they last.

use std::io::{PipeWriter, Write};
use std::os::fd::AsRawFd;

use groundsense::vehicle::RawFormat;
use rand::prelude::*;

use super::*;

/// Counts, on this thread, what another thread's `feed` writes to a pipe.
fn through_pipe(options: &CountOptions<'_>, feed: impl FnOnce(PipeWriter) + Send) -> Outcome<(Vec<Row>, Count)> {
    let (reader, writer) = std::io::pipe().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| feed(writer));
        let outcome = Site::new().count(&format!("/dev/fd/{}", reader.as_raw_fd()), options);
        drop(reader);
        outcome
    })
}

fn raw() -> Option<RawFormat> {
    "s16le:16000:1".parse().ok()
}

#[test]
fn a_pipe_gives_the_rows_of_the_file_in_any_pieces() {
    let (site, passes) = (Site::new(), [CAR.at(1.0), TRUCK.at(7.0), CAR.at(9.0), CAR.at(15.5)]);
    let bytes = roadside::to_wav(&roadside::stereo_scene(&passes, 17.0, 1), RATE, 2);
    site.write("road.wav", &bytes);
    let unnamed = |mut rows: Vec<Row>| {
        rows.iter_mut().for_each(|row| drop(row.remove("file")));
        rows
    };
    let expected = unnamed(site.count("road.wav", &named()).done().0);
    assert_eq!(expected.len(), 4);
    for longest in [99, 5000, 200_000] {
        let feed = |mut pipe: PipeWriter| {
            let (mut random, mut rest) = (rand_pcg::Pcg64::seed_from_u64(1), &bytes[..]);
            while let Some(piece @ [_, ..]) = rest.split_off(..rest.len().min(random.random_range(1..longest))) {
                pipe.write_all(piece).unwrap();
            }
        };
        assert_eq!(unnamed(through_pipe(&named(), feed).done().0), expected);
    }
}

#[test]
fn hours_of_a_stream_take_no_more_memory_and_keep_time_as_the_clocks_change() {
    // It lasts a whole number of the detector's beats, so each vehicle is found at the same place in it.
    let period = wav(&roadside::scene(&cars(&[30.0]), 64.0, 1)).split_off(44);
    let run = |periods: usize| {
        let (site, mut rows) = (Site::new(), Vec::new());
        let (clock, database) = (clock(Some("2026-10-25T00:45:00Z"), Some("Europe/Helsinki")), Some(site.path("a.db")));
        let options = CountOptions { raw: raw(), interval: Some(900.0), clock, database, ..named() };
        let feed = |mut pipe: PipeWriter| (0..periods).for_each(|_| pipe.write_all(&period).unwrap());
        let used = allocation_counter::measure(|| rows = through_pipe(&options, feed).done().0);
        let database = rusqlite::Connection::open(site.path("a.db")).unwrap();
        let last: (f64, String) =
            database.query_row("SELECT max(time), clock FROM events", [], |row| row.try_into()).unwrap();
        (used.bytes_max, rows, last)
    };
    let ((little, _, (first, _)), (much, rows, (last, clock))) = (run(2), run(113));
    assert!(much < little + 20_000, "{little} bytes, and then {much}");
    assert!((last - first - 111.0 * 64.0).abs() < 1e-6 && (first - 94.0).abs() < 0.4, "{first} {last}");
    assert_eq!(clock, format!("2026-10-25T04:44:{:06.3}+02:00", last - 7140.0));
    let starts: Vec<_> = column(&rows, "start").iter().map(|start| &start[11..]).collect();
    assert_eq!((starts.len(), &starts[..2]), (9, &["03:45:00+03:00", "03:00:00+02:00"][..]));
    assert!(numbers(&rows, "total").iter().sum::<f64>() == 113.0 && column(&rows, "recorded")[..8] == ["1.0"; 8]);
}

#[test]
fn a_stream_tells_each_time_that_its_microphone_goes_dead() {
    let spell = wav(&[vec![0.0; samples(63.0)], roadside::scene(&[], 2.0, 1)].concat()).split_off(44);
    let outcome = through_pipe(&CountOptions { raw: raw(), ..CountOptions::default() }, |mut pipe| {
        pipe.write_all(&spell.repeat(2)).unwrap();
    });
    assert_eq!(outcome.notices.matches("was the microphone connected?").count(), 2);
}

#[test]
fn the_report_of_a_long_stream_has_longer_intervals() {
    let minute = wav(&roadside::scene(&cars(&[30.0]), 60.0, 1)).split_off(44);
    let feed = |mut pipe: PipeWriter| (0..205).for_each(|_| pipe.write_all(&minute).unwrap());
    let (_, count) = through_pipe(&CountOptions { raw: raw(), for_report: true, ..named() }, feed).done();
    let is_whole = |own: &vehicle::Interval| own.coverage() > 0.9999 && own.tally.by_class.iter().sum::<u64>() == 5;
    assert!(count.intervals.len() == 41 && count.intervals.iter().all(is_whole), "{:?}", count.intervals[0]);
}
