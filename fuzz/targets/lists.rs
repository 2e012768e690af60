//! What is read whole: lists, trails, parameters and times. The first byte says which.
#![no_main]

mod text;

use groundsense_data::Reading;
use groundsense_formats::rows::RowWriter;
use groundsense_formats::when::{self, When};
use groundsense_formats::{audacity, event_list, manifest, parameters, trail};

/// What the product writes as a name, it reads as that name.
fn read_back(name: &str) {
    let mut bytes = b"label,file\n".to_vec();
    let mut rows = RowWriter::new(&mut bytes);
    rows.text(name).and_then(|()| rows.text("a.csv")).and_then(|()| rows.end_row()).unwrap();
    drop(rows);
    let entries = manifest::read(&text::file("list", &bytes)).unwrap().unwrap();
    assert_eq!(entries[0].spans[0].label, Some(name.replace("\r\n", "\n")));
    let spans = audacity::read(&text::file("list", audacity::line(1.0, 2.0, name).as_bytes())).unwrap();
    assert_eq!(spans[0].label.as_deref(), Some(name.replace(char::is_control, " ").trim()));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[kind, ref bytes @ ..] = data else { return };
    let (file, text) = (|| text::file("list", bytes), String::from_utf8_lossy(bytes));
    let columns = [("x (cm)", "1"), ("y", "2"), ("yaw", "Heading")].map(|(name, own)| (name.into(), own.into()));
    let named = Reading { rate: Some(10.0), columns: columns.into(), ..Reading::default() };
    let reading = if kind % 2 == 0 { named } else { Reading::default() };
    match kind {
        0 => drop(manifest::read(&file())),
        1 => drop(event_list::read(&file())),
        2 => drop(audacity::read(&file())),
        3 | 4 => {
            for run in trail::read(&file(), &reading).into_iter().flat_map(|(trail, _)| trail.runs) {
                let mut numbers = run.poses.iter().flat_map(|own| own.position.iter().chain(&own.attitude));
                assert!(numbers.all(|own| own.is_finite()) && run.poses.iter().all(|own| own.time.is_finite()));
                assert!(run.poses.is_sorted_by(|a, b| a.time < b.time));
            }
        }
        5 | 6 => assert!(trail::read_poses(&file(), &reading).iter().flatten().flatten().all(|own| own.is_finite())),
        7 => drop((parameters::read(&file()), parameters::assigned("/**", "name", &text))),
        8 => drop((text.parse::<When>(), when::zone(&text), when::duration(&text))),
        9 if (1..200).contains(&text.trim().len()) && !text.contains('\0') => read_back(text.trim()),
        _ => {}
    }
});
