//! The database of vehicles.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::*;

fn into_database(site: &Site) -> CountOptions<'static> {
    CountOptions { database: Some(site.path("events.sqlite")), ..named() }
}

/// Each row of a query, with bars between its values.
fn rows_of(site: &Site, query: &str) -> Vec<String> {
    let database = Connection::open(site.path("events.sqlite")).unwrap();
    let mut query = database.prepare(query).unwrap();
    let columns = query.column_count();
    let spell = |value| match value {
        rusqlite::types::Value::Text(text) => text,
        rusqlite::types::Value::Real(number) => number.to_string(),
        rusqlite::types::Value::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let row = |row: &rusqlite::Row<'_>| Ok(Vec::from_iter((0..columns).map(|at| spell(row.get_unwrap(at)))).join("|"));
    query.query_map([], row).unwrap().map(|row| row.unwrap()).collect()
}

fn stored(site: &Site) -> Vec<(String, f64)> {
    let database = Connection::open(site.path("events.sqlite")).unwrap();
    let mut query = database.prepare("SELECT label, time FROM events ORDER BY recording, time").unwrap();
    query.query_map([], |row| row.try_into()).unwrap().map(|row| row.unwrap()).collect()
}

#[test]
fn the_database_goes_on_where_it_left_off() {
    let (site, sound) =
        (Site::new(), roadside::scene(&[CAR.at(8.0), TRUCK.at(19.8), CAR.at(29.9), CAR.at(44.0)], 50.0, 1));
    let options = into_database(&site);
    // The recorder is still writing: a file grows, and then another follows it.
    site.write("road/1.wav", wav(&sound[..samples(20.0)]));
    site.count("road", &options).done();
    site.write("road/1.wav", wav(&sound[..samples(30.0)]));
    site.count("road", &options).done();
    site.write("road/2.wav", wav(&sound[samples(30.0)..]));
    site.write("road/3.wav", "not yet");
    site.count("road", &options).noting("damaged: road/3.wav");
    let events = stored(&site);
    assert_times(events.iter().map(|own| own.1), &[8.0, 19.8, 29.9, 14.0]);
    assert_eq!(events[1].0, "truck");

    fs::rename(site.path("road"), site.path("moved")).unwrap();
    let (rows, count) = site.count("moved", &options).done();
    assert_eq!((rows.len(), count.tally.total, count.counted_before), (0, 0, 50.0));
    let (rows, _) = site.count("moved", &CountOptions { interval: Some(60.0), ..options.clone() }).done();
    assert_eq!((column(&rows, "total"), stored(&site)), (vec!["4"], events));
    site.count("moved", &CountOptions { classifier: None, ..options.clone() })
        .fails_with("was counted with another --model");

    site.count("moved", &CountOptions { clock: clock(None, Some("UTC")), ..options.clone() })
        .fails_with("another --zone");
    site.write("copy/1.wav", fs::read(site.path("moved/1.wav")).unwrap());
    site.count("copy", &options).done();

    // Another card, with the same names.
    site.write("moved/1.wav", wav(&roadside::scene(&cars(&[5.0]), 9.0, 9)));
    site.count("moved/1.wav", &options).done();
    assert_eq!(stored(&site).len(), 5);
}

#[test]
fn a_file_that_arrives_late_or_whole_fills_the_databases_holes() {
    let (site, sound) = (Site::new(), roadside::scene(&cars(&[8.0, 20.1, 30.0]), 40.0, 1));
    let options = into_database(&site);
    site.write("road/2.wav", wav(&sound[samples(20.0)..]));
    site.count("road", &options).done();
    site.write("road/1.wav", &wav(&sound[..samples(20.0)])[..100_000]);
    site.count("road", &options).noting("cut short");
    site.write("road/1.wav", wav(&sound[..samples(20.0)]));
    site.count("road", &options).done();
    assert_times(stored(&site).iter().map(|own| own.1), &[0.1, 10.0, 8.0]);
}

#[test]
fn a_database_of_format_1_opens_whole_and_is_added_to() {
    // All three are simulated. The database is the count of the sound with the model.
    let (site, released) = (Site::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/events-1"));
    site.write("events.sqlite", fs::read(released.join("events.sqlite")).unwrap());
    site.write("road/20260514_080000.wav", fs::read(released.join("20260514_080000.wav")).unwrap());
    site.write("road/20260514_090000.wav", wav(&roadside::scene(&cars(&[5.0]), 10.0, 1)));
    let model = Model::load(released.join("road.model")).unwrap();
    let (classifier, clock) = (Some(Classifier::new(&model)), clock(None, Some("Europe/Helsinki")));
    let (_, count) = site.count("road", &CountOptions { classifier, clock, ..into_database(&site) }).done();
    assert_eq!((count.counted_before, count.tally.total), (12.0, 1));
    let rows = rows_of(&site, "SELECT * FROM events");
    let expected = [
        "20260514_080000.wav|4.112|3.408|4.88|ok|car|0.978|right_to_left|2026-05-14T08:00:04.112+03:00||22.301|1",
        "20260514_080000.wav|8.72|7.952|9.552|ok|car|0.967|right_to_left|2026-05-14T08:00:08.720+03:00||20.265|1",
        "20260514_080000.wav|10.96|10.256|11.728|ok|car|0.978|left_to_right|2026-05-14T08:00:10.960+03:00||23.041|1",
    ];
    assert!(rows.len() == 4 && rows[..3] == expected && rows[3].contains("|2026-05-14T09:00:0"), "{rows:#?}");
    assert_eq!(rows_of(&site, "SELECT id, heard_s FROM recordings"), ["1|12", "2|10"]);

    // What is written today has the same layout.
    let new = Site::new();
    new.write("road.wav", wav(&[0.1; 9000]));
    new.count("road.wav", &into_database(&new)).done();
    for query in ["SELECT sql FROM sqlite_schema", "PRAGMA user_version", "PRAGMA application_id"] {
        assert_eq!(rows_of(&new, query), rows_of(&site, query));
    }
}

#[test]
fn a_newer_database_and_another_programs_are_left_as_they_are() {
    let ours = "PRAGMA application_id = 0x47534556; CREATE TABLE events (x)";
    let cases = [
        ("CREATE TABLE events (x)".into(), "another program's"),
        ("PRAGMA application_id = 7".into(), "another program's"),
        ("PRAGMA journal_mode = wal; CREATE TABLE theirs (x)".into(), "another program's"),
        (format!("{ours}; PRAGMA user_version = 2"), "newer"),
        (format!("{ours}; PRAGMA journal_mode = wal; PRAGMA user_version = 2"), "newer"),
    ];
    for (script, cause) in cases {
        // Copied while it is open, it is as a program that was killed leaves it.
        let (site, names) = (Site::new(), ["events.sqlite", "events.sqlite-wal"]);
        let theirs = Connection::open(site.write("open/events.sqlite", "")).unwrap();
        theirs.execute_batch(&script).unwrap();
        names.iter().for_each(|name| drop(fs::copy(site.path("open").join(name), site.path(name))));
        let bytes = || names.map(|name| fs::read(site.path(name)).ok());
        let before = bytes();
        site.write("road.wav", wav(&[0.0; 9000]));
        site.count("road.wav", &into_database(&site)).fails_with(cause);
        assert!(bytes() == before, "{script}");
    }
}

#[test]
fn a_write_that_fails_half_way_loses_and_doubles_nothing() {
    let site = Site::new();
    site.write("road/1.wav", wav(&roadside::scene(&cars(&[4.0]), 8.0, 1)));
    site.count("road", &into_database(&site)).done();
    site.write("road/2.wav", wav(&roadside::scene(&cars(&[4.0, 11.0]), 15.0, 2)));
    let full =
        "CREATE TRIGGER full BEFORE INSERT ON events WHEN new.time > 10 BEGIN SELECT RAISE(FAIL, 'no room'); END";
    rows_of(&site, full);
    site.count("road", &into_database(&site)).fails_with("events.sqlite: no room");
    assert_eq!(stored(&site).len(), 1);
    rows_of(&site, "DROP TRIGGER full");
    site.count("road", &into_database(&site)).done();
    assert_times(stored(&site).iter().map(|own| own.1), &[4.0, 4.0, 11.0]);
}

#[test]
fn names_stay_text_in_the_database_and_columns_stay_apart() {
    let (site, name) = (Site::new(), "'); DELETE FROM recordings; --.wav");
    site.write(name, wav(&roadside::scene(&cars(&[4.0]), 8.0, 1)));
    let options = CountOptions { classifier: Some(Classifier::new(&ODD_MODEL)), ..into_database(&site) };
    let (rows, _) = site.count(name, &CountOptions { interval: Some(60.0), ..options }).done();
    let stored = rows_of(&site, "SELECT label, file FROM events JOIN recordings ON id = recording");
    assert_eq!(stored, [format!("{}|{}", ODD_CLASSES[0], site.path(name).display())]);
    assert_eq!(rows[0].len(), 5 + 3 * ODD_CLASSES.len(), "{rows:?}");
}
