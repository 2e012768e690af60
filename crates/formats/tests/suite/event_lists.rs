//! Triggers and truths as people save them, and the times in them.

use groundsense_formats::event_list::{self, EventList};
use groundsense_formats::when::{self, When};

fn read(text: &str) -> Result<EventList, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("list"), text).unwrap();
    event_list::read(&folder.path().join("list")).map_err(|error| format!("{:?}: {}", error.line, error.cause))
}

fn times(text: &str) -> Vec<When> {
    read(text).unwrap().rows.iter().map(|row| row.time.or(row.start).unwrap()).collect()
}

fn when(text: &str) -> When {
    text.parse().unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_times() {
    for text in [
        "time\n1.5\n20\n",
        "1.5\n\n20\n",
        "1,5\r\n20\r\n",
        "Time\n1,5\n20\n",
        "Trigger time log\n\nLane;TIME (s);Length [m]\nleft;1,5;4,2\n;;\nleft;20;\n",
        "2026-05-14\ntime (ms),id\n1500,1\n20000,2\n",
        "time length\n1.5   4.2\n20    9\n",
        "1.5\t1.5\tcar\n20\t21\t\n",
    ] {
        assert_eq!(times(text), [When::Seconds(1.5), When::Seconds(20.0)], "{text:?}");
    }
}

#[test]
fn columns_of_numbers_are_measures_and_a_slip_in_one_is_named() {
    let list = read("time,Length (m),plate,speed\n1,4.2,AB-1,NA\n2,,CD-2,50\n").unwrap();
    assert_eq!(list.columns, ["Length", "speed"]);
    assert_eq!([&list.rows[0].values[..], &list.rows[1].values], [[Some(4.2), None], [None, Some(50.0)]]);
    assert_eq!(read("time,speed\n1,50\n2,5o\n3,60\n").unwrap_err(), "Some(3): speed is \"5o\", not a number");
    assert!(
        read("time\n1\n04/05/2026 08:00\n")
            .unwrap_err()
            .starts_with("Some(3): time: \"04/05/2026 08:00\" is a date whose")
    );
    assert!(read("6.1\t4.5\t50\n").unwrap_err().contains("needs a header"));
    assert_eq!(read("time,length\n1,4.5 m\n").unwrap().rows[0].values, [Some(4.5)]);
    assert!(read("speed,length\n1,2\n").unwrap_err().contains("found no header with a time"));
}

#[test]
fn dates_have_many_spellings() {
    let instant = when("2026-05-14T08:00:30Z");
    for text in [
        "2026-05-14 08:00:30+00:00",
        "2026/05/14 08:00:30 UTC",
        "1778745630",
        "1778745630000",
        "14 May 2026 8:00:30 AM GMT",
    ] {
        assert_eq!(when(text), instant, "{text}");
    }
    assert_eq!(times("date,time\n2026-05-14,8:00:30\n"), [when("2026-05-14T08:00:30")]);
    assert_eq!(
        (when("8:15"), when("8:15.5")),
        (When::Colons { elapsed: 495.0, of_day: 29_700.0 }, When::Seconds(495.5))
    );
}

#[test]
fn durations_and_zones_are_read_as_people_type_them() {
    assert_eq!(
        ["15m", "15 min", "900", "1h30m", "1d"].map(|text| when::duration(text).unwrap()),
        [900.0, 900.0, 900.0, 5400.0, 86_400.0]
    );
    let offset = |text| when::zone(text).unwrap().to_offset(jiff::Timestamp::UNIX_EPOCH).seconds();
    assert_eq!(["UTC", "+02:00", "UTC-5", "+5:30", "Europe/Helsinki"].map(offset), [0, 7200, -18_000, 19_800, 7200]);
    assert!(
        when::duration("soon").is_err() && when::zone("Mars/Olympus").is_err() && when::zone("Österreich").is_err()
    );
}
