//! Tables in gzip, workbooks and Parquet, as `tables/make_tables.py` wrote them.

use std::path::{Path, PathBuf};

use groundsense_data::{Moment, Reading};
use groundsense_formats::recording::RecordingReader;
use groundsense_formats::{audacity, event_list, manifest, trail};

use crate::recordings::{Samples, samples};

pub fn table(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tables").join(name)
}

pub fn read(path: &Path) -> Result<Samples, String> {
    samples(RecordingReader::open(path, &Reading::default()).map_err(|error| error.to_string())?)
}

#[test]
fn every_format_gives_the_same_samples() {
    let expected = read(&table("drive.csv")).unwrap();
    assert_eq!(expected.0.len(), 400);
    for name in ["drive.csv.gz", "drive.xlsx", "drive.xlsx/IMU", "drive.parquet"] {
        assert_eq!(read(&table(name)).as_ref(), Ok(&expected), "{name}");
    }
}

#[test]
fn cells_of_every_type_are_read_and_a_null_is_named() {
    let expected = [(1_700_000_000.25, [9.75, 1.0], "ice"), (1_700_000_002.25, [-1.5, -3.0], "wet, \"soft\"")];
    let parquet = ["snappy", "int96", "zstd", "lz4", "gzip"].map(|name| format!("{name}.parquet"));
    for name in parquet.into_iter().chain(["dates.xlsx".into(), "days.xlsx".into()]) {
        let (found, damage) = read(&table(&name)).unwrap();
        assert!(found.len() == 2 && damage.len() == 1, "{name}: {found:?} {damage:?}");
        assert!(damage[0].contains("line 3: ") && damage[0].ends_with("z is empty"), "{damage:?}");
        for (found, (time, values, label)) in found.iter().zip(expected) {
            assert!((found.0 - time).abs() < 1e-6 && (found.1, &*found.2) == (values, label), "{name}: {found:?}");
        }
    }
}

#[test]
fn lists_of_every_kind_may_be_workbooks_or_parquet() {
    let reading = Reading::default();
    for name in ["lists.xlsx", "lists.xlsx/manifest", "manifest.parquet"] {
        let entries = manifest::read(&table(name)).unwrap().unwrap();
        let (span, last) = (&entries[0].spans[0], &entries[1].spans[0]);
        assert_eq!((&entries[0].path, span.label.as_deref()), (&table("drive.csv"), Some("wet grass")));
        assert_eq!((span.start, last.start, last.fold.as_deref()), (Some(Moment::Seconds(1.5)), None, Some("2")));
    }
    for name in ["lists.xlsx", "trail.parquet"] {
        assert_eq!(trail::read(&table(name), &reading).unwrap().0.runs[0].poses[0].position, [500_000.001, 2.0, 3.0]);
        assert_eq!(trail::read_poses(&table(name), &reading).unwrap(), [[500_000.001, 2.0, 1.0]]);
    }
    for (name, zone) in [("triggers.xlsx", ""), ("triggers.parquet", ""), ("instants.parquet", "Z")] {
        let time = event_list::read(&table(name)).unwrap().rows[0].time;
        assert_eq!(time, Some(format!("2026-05-14T08:00:30{zone}").parse().unwrap()), "{name}");
    }
    for name in ["labels.xlsx", "labels.parquet"] {
        let [span] = &audacity::read(&table(name)).unwrap()[..] else { panic!("{name}") };
        assert_eq!((span.end, span.label.as_deref()), (Some(Moment::Seconds(2.75)), Some("wet grass")));
    }
    assert!(["drive.xlsx", "drive.parquet", "phyphox.zip"].iter().all(|name| manifest::read(&table(name)) == Ok(None)));
}

#[test]
fn of_several_sheets_that_fit_one_must_be_named() {
    assert!(read(&table("two.xlsx")).unwrap_err().contains("several of its tables fit (Monday, Tuesday); name one"));
    assert_eq!(read(&table("two.xlsx/Tuesday")).unwrap().0.len(), 3);
    assert!(read(&table("two.xlsx/Friday")).unwrap_err().contains("Friday"));
}

#[test]
fn changed_bytes_give_an_error_or_finite_samples() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for name in ["zstd.parquet", "gzip.parquet", "dates.xlsx", "phyphox.zip", "drive.csv.gz"] {
        let bytes = std::fs::read(table(name)).unwrap();
        for at in (0..bytes.len()).step_by(bytes.len() / 150) {
            std::fs::write(&file, [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat()).unwrap();
            let found = read(file.path()).unwrap_or_default().0;
            assert!(found.iter().all(|own| own.0.is_finite() && own.1.iter().all(|value| value.is_finite())));
        }
    }
}
