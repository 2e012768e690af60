//! Tables that claim, or unpack to, more than any user's.

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use groundsense_formats::{event_list, manifest, parameters};
use parquet::data_type::Int32Type;
use parquet::file::writer::SerializedFileWriter;
use zip::write::SimpleFileOptions;

use crate::containers::{read, table};
use crate::lists::with_file;

/// Checks that a recording of these `bytes` is refused for this `cause`, in little memory.
#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let (file, mut error) = (tempfile::NamedTempFile::new().unwrap(), String::new());
    std::fs::write(&file, bytes).unwrap();
    let memory = allocation_counter::measure(|| error = read(file.path()).map(drop).unwrap_err());
    assert!(error.contains(cause) && memory.bytes_max < 32 << 20, "{error}: {memory:?}");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(table(name)).unwrap()
}

fn gzip(bytes: &[u8], level: u32) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::new(level));
    packed.write_all(bytes).and_then(|()| packed.finish()).unwrap()
}

fn zip(members: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A workbook whose sheet has more `rows` below a header and a sample.
fn workbook(rows: &str) -> Vec<u8> {
    let text = |text| format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>");
    let start = format!("<row>{}{}</row><row><c><v>0</v></c><c><v>1</v></c></row>", text("time"), text("az"));
    let sheet =
        format!("<worksheet><dimension ref=\"A1:XFD1048576\"/><sheetData>{start}{rows}</sheetData></worksheet>");
    let mut usual = zip::ZipArchive::new(Cursor::new(fixture("dates.xlsx"))).unwrap();
    zip((0..usual.len()).map(|index| {
        let (mut member, mut bytes) = (usual.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        let name = member.name().unwrap().to_string();
        (name.clone(), if name.ends_with("sheet1.xml") { sheet.clone().into() } else { bytes })
    }))
}

#[test]
fn a_header_has_limits() {
    assert_refused(format!("time,az{}\n", ",sec".repeat(16_383)).as_bytes(), "line 1: it has 16385 columns");
    assert_refused(format!("{}\n", "x".repeat(1 << 19)).repeat(20).as_bytes(), "line 1: found no header");
    assert_refused(format!("time,az\n0,1\n{}\n", "x".repeat(1 + (1 << 20))).as_bytes(), "line 3: the line is longer");
    let widest = format!("time,az{}\n0,1\n", ",sec".repeat(16_382));
    assert_eq!(with_file(&widest, |path| Ok(read(path))).unwrap().unwrap().0.len(), 1);
}

#[test]
fn what_unpacks_too_far_is_refused() {
    let text = format!("time,az,note\n{}", format!("0,1,{}\n", "x".repeat(4000)).repeat(4300)).into_bytes();
    let stored = gzip(&text[..text.len() / 2], 0).repeat(2);
    for packed in [gzip(&text, 6), zip([("a.csv".into(), text.clone())]), zip([("a.csv.gz".into(), stored)])] {
        assert_refused(&packed, "more than 250 times its size");
    }
    assert_refused(&zip([("a.csv.gz".into(), gzip(&text, 1))]), "more than 250 times its size");
    assert_refused(&zip((0..501).map(|at| (format!("{at}.csv"), Vec::new()))), "501 tables");
}

#[test]
fn a_sheet_costs_what_it_holds_and_not_what_it_claims() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, workbook("")).unwrap();
    assert_eq!(read(file.path()).unwrap().0.len(), 1);
    assert_refused(&workbook(&" ".repeat(17 << 20)), "more than 250 times its size");
    let far: String = (3..1200).map(|row| format!("<row r=\"{row}\"><c r=\"XFD{row}\"><v>1</v></c></row>")).collect();
    assert_refused(&workbook(&far), "more than 250 times its size");

    let mut old = fixture("phyphox.xls");
    let number = old.windows(4).position(|record| record == b"\x03\x02\x0e\0").unwrap();
    old[number + 4..number + 8].copy_from_slice(&[0xFF, 0xFF, 0xFF, 0]);
    assert_refused(&old, "cannot be read");
}

#[test]
fn parquet_is_not_taken_at_its_word() {
    // The first page is a dictionary. Its size is at byte 7, and its number of values at 12.
    for (at, cause) in [(7, "more than 250 times its size"), (12, "claims more values")] {
        let bytes = fixture("snappy.parquet");
        assert_refused(&[&bytes[..at], b"\xFE\xFF\xFF\xFF\x07", &bytes[at + 1..]].concat(), cause);
    }
    let schema = parquet::schema::parser::parse_message_type("message log { optional int32 time; }").unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int32Type>().write_batch(&[], Some(&vec![0; 2_200_000]), None).unwrap();
    column.close().and_then(|()| group.close()).unwrap();
    assert_refused(&file.into_inner().unwrap(), "more than 250 times its size");
}

#[test]
fn lists_have_limits() {
    let long = format!("1.5\n{}", "\n".repeat(5_001_000));
    assert!(with_file(&long, event_list::read).unwrap_err().contains("at most 5000000 rows"));
    let open = format!("file,label\na.csv,\"ice{}\"\n", "\n".repeat(300));
    assert_eq!(with_file(&open, manifest::read).unwrap_err(), "Some(2): a quote is not closed");
}

#[test]
fn parameters_have_limits() {
    let refusal = |text: &str| with_file(text, parameters::read).unwrap_err();
    let aliases: String = (0..40).map(|at| format!("a{0}: &a{0} [*a{at}, *a{at}]\n", at + 1)).collect();
    assert!(refusal(&format!("a0: &a0 x\n{aliases}")).contains("aliases"));
    assert!(refusal(&"- ".repeat(100_000)).contains("nested"));
    assert!(refusal(&"#".repeat(1 + (1 << 20))).contains("too large"));
    let shared = with_file("a: &own {ros__parameters: {hop: 1}}\nb: *own\n", parameters::read).unwrap();
    assert_eq!(shared.iter().map(|own| &*own.nodes).collect::<Vec<_>>(), ["/a", "/b"]);
}
