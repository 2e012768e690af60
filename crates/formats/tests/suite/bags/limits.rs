//! Bags that claim too much, or that unpack to too much.

use std::io::Write;

use groundsense_formats::robot::Log;

use super::crafted::{self, channel, chunk, message, open, schema, text};
use super::*;
use crate::memory::within;

fn zeros(megabytes: usize) -> Vec<u8> {
    zstd::bulk::compress(&vec![0; 1 << 20], 1).unwrap().repeat(megabytes)
}

#[test]
fn a_chunk_is_unpacked_only_as_far_as_it_claims_and_may_claim_a_gibibyte() {
    let mut bz2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    bz2.write_all(&vec![0; 1 << 20]).unwrap();
    (0..512).for_each(|_| lz4.write_all(&[0; 1 << 16]).unwrap());
    for (codec, bomb) in
        [("zstd", zeros(32)), ("bz2", bz2.finish().unwrap().repeat(32)), ("lz4", lz4.finish().unwrap())]
    {
        for (size, why) in [(1000, "the wrong size"), ((1 << 30) + 1, "larger than 1 GiB")] {
            let bag = open(&crafted::file(&[chunk(codec, size, &bomb)])).unwrap();
            assert!(says(bag.notices(), why), "{codec}: {:?}", bag.notices());
        }
    }
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, zeros(100_000)).unwrap();
    assert!(open(&file).err().unwrap().cause.contains("over 2000 times its size"));
}

#[test]
fn compressed_messages_are_unpacked_one_at_a_time() {
    let file = crafted::file(&[schema("a/B", ""), channel(0, "/map", "cdr"), message(&zeros(1)).repeat(40)]);
    let mut reader = open(&file).unwrap().read(&[0]);
    let lengths = within(4 << 20, || Vec::from_iter(std::iter::from_fn(|| Some(reader.next_message()?.bytes.len()))));
    assert_eq!(lengths, [1 << 20; 40]);
}

#[test]
fn topics_share_their_definition_and_are_limited() {
    let topics = |count| (0..count).flat_map(|id| channel(id, &format!("/{id}"), "cdr")).collect();
    let with = |topics| open(&crafted::file(&[schema("a/B", &"#".repeat(100_000)), topics]));
    assert_eq!(with(topics(10_000)).unwrap().topics().len(), 10_000);
    assert_eq!(with(topics(10_001)).err().unwrap().cause, "has more than 10000 topics");
    assert!(says(with(channel(0, &"a".repeat(1001), "cdr")).unwrap().notices(), "longer than 1000 bytes"));
}

#[test]
fn definitions_are_limited_in_depth_width_and_length() {
    let doubling: String = (0..30).map(|at| format!("T{at} a\nT{at} b\nMSG: a/T{at}\n")).collect();
    for (definition, why) in [
        ("B again".into(), "32 levels"),
        (doubling + "uint8 end", "20000 fields"),
        (format!("uint8 {}", "n".repeat(256)), "not understood"),
        (format!("IDL: a\n{}", "module a {\n".repeat(10_000)), "not understood"),
        ("#".repeat(4 << 20) + "\n", "longer than 4 MB"),
    ] {
        let bag = open(&crafted::topic("a/B", &definition, &[])).unwrap();
        let cause = within(16 << 20, || bag.topics()[0].schema().unwrap_err().cause);
        assert!(cause.contains(why) && cause.len() < 200, "{cause}");
    }
}

#[test]
fn an_array_cannot_be_longer_than_its_message() {
    let last = |field: &str, bytes: &[u8]| {
        let definition = format!("{field} many\nuint8 last\nMSG: a/Nothing\nuint8[0] none");
        let file = crafted::topic("a/B", &definition, &[bytes.into()]);
        let bag = open(&file).unwrap();
        let (schema, mut reader, mut value) = (bag.topics()[0].schema().unwrap(), bag.read(&[0]), [0.0]);
        let cursor = reader.next_message().unwrap().cursor();
        assert_eq!(schema.numbers(cursor.clone()).is_some(), field.starts_with("Nothing"));
        Plan::new(&schema, &["last"]).unwrap().read(cursor, &mut value).map(|()| value[0])
    };
    for field in ["string[]", "float64[]", "string[18446744073709551615]", "time[18446744073709551615]"] {
        assert_eq!(last(field, &[255; 9]), None, "{field}");
    }
    assert_eq!(last("Nothing[18446744073709551615]", &[7]), Some(7.0));
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn header() -> Vec<u8> {
    [words(&[0, 1, 0]), text("map")].concat()
}

#[test]
fn a_cloud_has_only_the_points_that_its_bytes_hold_and_each_a_finite_delay() {
    let field = |name, offset| [text(name), words(&[offset]), vec![7], words(&[1])].concat();
    let fields = [words(&[4]), field("x", 0), field("y", 4), field("z", 8), field("time", 12)].concat();
    let data = words(&[16, 0, 16, 0, 0, 0, f32::NAN.to_bits()]);
    let cloud = |height, width| [header(), words(&[height, width]), fields.clone(), vec![0], data.clone()].concat();
    let clouds = [cloud(u32::MAX, u32::MAX), cloud(1 << 26, 1), cloud(1, 1 << 26), cloud(1, 1)];
    let (file, mut notices, mut delays) = (crafted::topic("sensor_msgs/PointCloud2", "", &clouds), vec![], vec![]);
    let log = Log::open(file.path(), &[]).unwrap().unwrap();
    let keep = |sweep: &mut groundsense_formats::robot::Sweep| {
        delays.append(&mut sweep.delays);
        Ok(())
    };
    within(1 << 20, || log.sweeps(&[0], &mut notices, keep)).unwrap();
    assert!(delays == [0.0] && says(&notices, "left out: 3"), "{delays:?} {notices:?}");
}

#[test]
fn grid_maps_that_lie_too_far_apart_or_nowhere_are_refused() {
    let map = |cell: f64, place: f64| {
        let info = [cell, cell, cell, place, place, 0.0, 0.0, 0.0, 0.0, 1.0].map(f64::to_le_bytes).concat();
        let layer = [words(&[2]), text(""), words(&[1, 1]), text(""), words(&[1, 1, 0, 1, 0])].concat();
        [header(), info, words(&[1]), text("elevation"), words(&[0, 1]), layer, vec![0; 4]].concat()
    };
    for (maps, why) in
        [([map(0.1, 0.0), map(0.1, 2000.0)], "the limit is"), ([map(1e-30, 0.0), map(1e-30, 0.0)], "no place")]
    {
        let file = crafted::topic("grid_map_msgs/GridMap", "", &maps);
        let log = Log::open(file.path(), &[]).unwrap().unwrap();
        let cause = within(1 << 20, || log.grid_map(0, None, &mut Vec::new())).unwrap_err().cause;
        assert!(cause.contains(why), "{cause}");
    }
}

#[test]
fn no_message_comes_twice_because_an_index_or_a_page_lists_it_twice() {
    let mut bytes = fs::read(fixture("none.bag")).unwrap();
    let listed = places(&bytes, b"chunk_pos=");
    bytes.copy_within(listed[0]..listed[0] + 18, listed[1]);
    let (found, notices) = of_bytes("none.bag", &bytes).unwrap();
    assert!(found == counting(80) && says(&notices, "index"), "{found:?}");

    let mut bytes = fs::read(fixture("humble.db3")).unwrap();
    let page = places(&bytes, &9.81_f64.to_le_bytes())[5] / 512 * 512;
    bytes[page + 4] = 20;
    (1..20).for_each(|cell| bytes.copy_within(page + 8..page + 10, page + 8 + 2 * cell));
    let (found, notices) = of_bytes("humble.db3", &bytes).unwrap();
    assert!(found == counting(80) && says(&notices, "damaged pages"), "{found:?}");
}
