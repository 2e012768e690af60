//! Names that a spreadsheet would run, or a reader take for something else.

use groundsense_formats::rows::RowWriter;
use groundsense_formats::{audacity, event_list, manifest};

use crate::containers::read;
use crate::lists::with_file;

const NAMES: [&str; 18] = [
    "two\ng\nlines",
    "=1+1",
    "+A1",
    "-inf",
    "@sum",
    "\t=1",
    "\r=1",
    "'=1",
    "''-x",
    "'tis",
    "-",
    "-3",
    "\"=1\"x",
    "\"big\"",
    "a,b;c|d",
    "# 1",
    "#N/A",
    "x;from;to;text",
];

fn csv(header: &str, rows: impl IntoIterator<Item = [&'static str; 3]>) -> String {
    let mut bytes = format!("{header}\n").into_bytes();
    let mut writer = RowWriter::new(&mut bytes);
    for row in rows {
        row.iter().try_for_each(|text| writer.text(text)).and_then(|()| writer.end_row()).unwrap();
    }
    drop(writer);
    String::from_utf8(bytes).unwrap()
}

fn assert_no_formula(text: &str, separator: u8) {
    for row in csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(text.as_bytes()).records()
    {
        let is_formula =
            |cell: &str| cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !["-", "-3"].contains(&cell);
        assert!(!row.unwrap().iter().any(is_formula), "{text}");
    }
}

#[test]
fn names_stay_text_in_tables_and_are_read_back() {
    let text = csv("file,label,time", NAMES.map(|name| [name, name, "1"]));
    assert_no_formula(&text, b',');
    let events = with_file(&text, event_list::read).unwrap().rows;
    assert_eq!(events.iter().map(|row| row.label.as_deref().unwrap()).collect::<Vec<_>>(), NAMES);
    let entries = with_file(&text, manifest::read).unwrap().unwrap();
    assert_eq!(entries.iter().map(|own| &*own.name).collect::<Vec<_>>(), NAMES);
    assert_eq!(entries.iter().map(|own| own.spans[0].label.as_deref().unwrap()).collect::<Vec<_>>(), NAMES);
    let recording = csv("label,time,az", [["=1+1", "0", "1"], ["# 1", "1", "1"]]);
    let (samples, _) = with_file(&recording, |path| Ok(read(path))).unwrap().unwrap();
    assert_eq!([&samples[0].2, &samples[1].2], ["=1+1", "# 1"]);
}

#[test]
fn names_stay_text_in_label_files_and_are_read_back() {
    let text = NAMES.map(|name| audacity::line(1.0, 2.0, name)).concat();
    assert_no_formula(&text, b'\t');
    let found = with_file(&text, audacity::read).unwrap().into_iter().map(|span| span.label.unwrap());
    assert_eq!(found.collect::<Vec<_>>(), NAMES.map(|name| name.trim().replace('\n', " ")));
}

#[test]
#[cfg(unix)]
fn a_files_name_may_hold_what_parts_names() {
    let folder = tempfile::tempdir().unwrap();
    let [list, file, with] = ["list.csv", "a\\b.csv", "c;d.csv"].map(|name| folder.path().join(name));
    [&list, &file, &with].into_iter().for_each(|path| std::fs::write(path, "file,with\na\\b.csv,c;d.csv\n").unwrap());
    let entry = manifest::read(&list).unwrap().unwrap().remove(0);
    assert_eq!((entry.path, entry.with), (file, vec![with]));
}
