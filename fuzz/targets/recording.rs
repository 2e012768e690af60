//! Recordings in tables. The first byte says what the rest is, and the second how it is read.
#![no_main]

mod text;

use std::path::Path;

use groundsense_data::{Reading, Result};
use groundsense_formats::export::{self, Export};
use groundsense_formats::recording::{Frames, RecordingReader, Row};

/// Each with a first row, so that no later one is taken for units.
const STARTS: [&str; 6] = [
    "time,ax,az\n0,1,2\n",
    "note,az,t (ms),label\nx,1,0,ice\n",
    "sec,nsec,az\n0,0,1\n",
    "date,time,az\n2024-05-14,8:00:00,1\n",
    "az (g),note,wx\n1,x,2\n",
    "t (h),az\n0,1\n",
];
const EXPORT: [&str; 8] = [
    "Accelerometer.csv",
    "Gravity.csv",
    "Gyroscope.csv",
    "Metadata.csv",
    "Annotation.csv",
    "Location.csv",
    "Raw Data.csv",
    "meta/device.csv",
];
const WORKBOOK: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "xl/styles.xml",
    "xl/sharedStrings.xml",
    "_rels/.rels",
];

#[derive(Debug, Default, PartialEq)]
struct Found {
    times: Vec<f64>,
    values: Vec<f32>,
    labels: Vec<Result<String>>,
    damaged: Vec<Option<u64>>,
}

fn read(reader: Result<RecordingReader>, appends: bool) -> Result<Found> {
    let (mut reader, mut found, mut frames) = (reader?, Found::default(), Frames::default());
    let names: Vec<_> = reader.channels().map(|own| own.name.clone()).filter(|name| name != "note").take(8).collect();
    for name in names {
        frames.width += usize::from(reader.select(&name, frames.width) == Ok(true));
    }
    let (appends, mut frame) = (appends && frames.width > 0, vec![0.0; frames.width]);
    let has_labels = !appends && reader.select_label();
    loop {
        match reader.next_row(&mut frame)? {
            Row::Sample(time) => {
                frames.times.push(time);
                frames.values.extend(&frame);
                found.labels.extend(has_labels.then(|| reader.label().map(str::to_owned)));
                appends.then(|| reader.append(&mut frames));
            }
            Row::Damaged(error) => found.damaged.push(error.line),
            Row::Drained => {}
            Row::End => break,
        }
    }
    assert!(frames.times.iter().all(|own| own.is_finite()) && frames.values.iter().all(|own| own.is_finite()));
    Ok(Found { times: frames.times, values: frames.values, ..found })
}

/// An empty cell in quotes at the end of a row changes nothing, but sends it the slow way.
fn compare_paths(start: &str, separator: u8, rows: &[u8], appends: bool) {
    let start = match separator {
        b' ' => start.replace(" (", "(").replace(',', " "),
        _ => start.replace(',', &char::from(separator).to_string()),
    };
    let quoted = rows.split_inclusive(|byte| b"\r\n".contains(byte)).flat_map(|line| {
        let (row, ending) = line.split_at(line.len() - usize::from(b"\r\n".contains(&line[line.len() - 1])));
        let is_header = row.windows(2).any(|name| name == b"az");
        let spare = if row.is_empty() || row.contains(&b'"') || is_header { &[][..] } else { &[separator, b'"', b'"'] };
        [row, spare, ending].concat()
    });
    let reading = Reading { rate: Some(100.0), ..Reading::default() };
    let [fast, slow] = [rows.to_vec(), quoted.collect()].map(|rows| {
        let text = [start.as_bytes(), &rows, b"\n"].concat();
        read(RecordingReader::new("log", text::pipe(&text, u64::MAX), &reading), appends).unwrap()
    });
    assert_eq!((fast.times.len(), &fast.damaged, &fast.labels), (slow.times.len(), &slow.damaged, &slow.labels));
    // Past 15 digits, the last bit may differ.
    let is_near = |a: f64, b: f64, epsilon: f64| (a - b).abs() <= 2.0 * epsilon * a.abs();
    assert!(fast.times.iter().zip(&slow.times).all(|(&a, &b)| is_near(a, b, f64::EPSILON)), "{fast:?} {slow:?}");
    let mut values = fast.values.iter().zip(&slow.values);
    assert!(values.all(|(&a, &b)| is_near(a.into(), b.into(), f32::EPSILON.into())), "{fast:?} {slow:?}");
}

fn read_export(path: &Path, reading: &Reading) {
    drop(read(RecordingReader::open(path, reading), false));
    Export::at(path, reading).map(|export| export.annotations());
    drop(export::streams(path, reading));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[kind, how, ref bytes @ ..] = data else { return };
    let (is_set, how) = (|bit: u8| how >> bit & 1 == 1, usize::from(how));
    let columns = [("time", "1"), ("az (g)", "2"), ("wx", "Roll")].map(|(name, own)| (name.into(), own.into()));
    let columns = if is_set(1) { columns.into() } else { Vec::new() };
    let reading = Reading { rate: is_set(2).then_some(100.0), columns, ..Reading::default() };
    let parts = |names: &'static [&str]| names.iter().copied().zip(bytes.split(|&byte| byte == 0x1C));
    match kind {
        0 => compare_paths(STARTS[how / 10 % STARTS.len()], b",;\t| "[how / 2 % 5], bytes, is_set(0)),
        1 => {
            let open = |step| RecordingReader::new("log", text::pipe(bytes, step), &reading);
            assert_eq!(read(open(u64::MAX), is_set(0)), read(open(how as u64 / 8 + 1), is_set(0)));
        }
        2 => drop(read(RecordingReader::open(&text::file("log", bytes), &reading), is_set(0))),
        3 => {
            drop(std::fs::remove_dir_all(text::folder().join("export")));
            for (name, part) in parts(&EXPORT).filter(|part| !part.1.is_empty()) {
                text::file(&format!("export/{name}"), part);
            }
            read_export(&text::folder().join("export"), &reading);
        }
        4 => read_export(&text::file("log", &text::zip(parts(&EXPORT))), &reading),
        5 => drop(read(RecordingReader::open(&text::file("log", &text::zip(parts(&WORKBOOK))), &reading), false)),
        _ => {}
    }
});
