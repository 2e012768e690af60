//! Clouds that are cut or corrupt, or that claim too much.

use std::io::Cursor;

use laz::{LasZipCompressor, LazVlrBuilder};

use super::*;
use crate::memory::within;

fn says(notices: &[Notice], what: &str) -> bool {
    notices.iter().any(|notice| matches!(notice, Notice::Damage(error) if error.cause.contains(what)))
}

/// Of a LAS or LAZ file.
fn first_point(bytes: &[u8]) -> usize {
    u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize
}

fn with(name: &str, at: usize, new: &[u8]) -> Vec<u8> {
    let mut bytes = fs::read(fixture(name)).unwrap();
    bytes[at..at + new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn a_cut_anywhere_gives_only_true_points_and_says_so() {
    for name in FILES {
        let (bytes, mut partial) = (fs::read(fixture(name)).unwrap(), 0);
        let whole = read(&bytes).unwrap().0;
        for length in (0..bytes.len()).filter(|length| length % 7 == 0 || length + 40 > bytes.len()) {
            let Ok((points, notices)) = read(&bytes[..length]) else { continue };
            assert!(points.iter().zip(noisy(name)..).all(|(own, at)| is_point(own, at)), "{name} at {length}");
            assert!(points == whole || says(&notices, ""), "{name} at {length}");
            partial += usize::from((1..whole.len()).contains(&points.len()));
        }
        // In a layered chunk, no point is whole until all are.
        assert!(partial > 0 || name == "v14.laz", "{name}");
    }
}

#[test]
fn a_corrupt_byte_takes_no_memory_and_loses_no_point_in_silence() {
    for name in FILES {
        let bytes = fs::read(fixture(name)).unwrap();
        for at in (0..bytes.len()).step_by(11) {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, with(name, at, &[bytes[at] ^ 0x55])).unwrap();
            let Ok(mut reader) = CloudReader::open(file.path()) else { continue };
            within(32 << 20, || while reader.next_block(&mut Vec::new()) {});
            assert!(reader.points_read() == reader.points() || says(&reader.finish(), "are whole"), "{name} at {at}");
        }
    }
}

/// The bits of GPS times from five clocks in turns, with every kind of step that has a code of its own.
fn times() -> impl Iterator<Item = i64> {
    let (mut clocks, mut clock, mut state) = ([1, 2, 3, 4, 5].map(|own| own << 40), 0, 1_u64);
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let random = (state >> 33) as usize;
        clock = if random.is_multiple_of(29) { random / 29 % 5 } else { clock };
        clocks[clock] += [0, 1, 100, 100, 500, 7000, 900_000, -300, -5000][random % 9];
        clocks[clock]
    })
}

/// The header of a LAZ fixture, then points whose x counts them, in chunks of these sizes.
fn chunked(name: &str, sizes: &[u32], is_variable: bool) -> Vec<u8> {
    let mut bytes = fs::read(fixture(name)).unwrap();
    let (format, record, total) = (bytes[104] & 0x3f, usize::from(bytes[105]), sizes.iter().sum::<u32>());
    bytes.truncate(first_point(&bytes));
    bytes[if format < 6 { 107 } else { 247 }..][..4].copy_from_slice(&total.to_le_bytes());
    let settings = LazVlrBuilder::default().with_point_format(format, 0).unwrap();
    let settings =
        if is_variable { settings.with_variable_chunk_size() } else { settings.with_fixed_chunk_size(sizes[0]) };
    let (settings, at) = (settings.build(), bytes.windows(14).position(|own| own == b"laszip encoded").unwrap() + 52);
    settings.write_to(&mut &mut bytes[at..]).unwrap();
    let mut file = Cursor::new(bytes);
    file.set_position(file.get_ref().len() as u64);
    let (mut writer, mut numbers) = (LasZipCompressor::new(file, settings).unwrap(), 0_u32..);
    let mut times = times();
    for &size in sizes {
        for x in numbers.by_ref().take(size as usize) {
            let mut point = [&x.to_le_bytes()[..], &vec![0; record - 4]].concat();
            point[20..28].copy_from_slice(&times.next().unwrap().to_le_bytes());
            writer.compress_one(&point).unwrap();
        }
        is_variable.then(|| writer.finish_current_chunk().unwrap());
    }
    writer.done().unwrap();
    writer.into_inner().into_inner()
}

fn numbers(bytes: &[u8]) -> (Vec<u32>, Vec<Notice>) {
    let (points, notices) = read(bytes).unwrap();
    (points.iter().map(|point| ((point.position[0] - 5e5) * 1e3).round() as u32).collect(), notices)
}

#[test]
fn chunks_of_any_size_are_found_with_or_without_their_table() {
    for (name, sizes, is_variable) in [
        ("v13.laz", &[100, 100, 1][..], false),
        ("v14.laz", &[100, 100, 1], false),
        ("v13.laz", &[30, 1, 170], true),
        ("v14.laz", &[30, 1, 170], true),
    ] {
        let (bytes, all) = (chunked(name, sizes, is_variable), Vec::from_iter(0..201));
        assert_eq!(numbers(&bytes), (all.clone(), vec![]), "{name} {sizes:?}");
        let mut most = 0;
        for length in (first_point(&bytes)..bytes.len()).step_by(5) {
            let (found, notices) = numbers(&bytes[..length]);
            assert!(all.starts_with(&found) && (found == all || says(&notices, "")), "{name} {sizes:?} at {length}");
            most = found.len();
        }
        assert!(most == 201 || (name, is_variable) == ("v13.laz", true), "{name} {sizes:?}");
    }
    // More than is decoded at once.
    let (bytes, all) = (chunked("v13.laz", &[250_000, 5], false), Vec::from_iter(0..250_005));
    assert!(numbers(&bytes).0 == all && numbers(&bytes[..bytes.len() - 1]).0 == all);
}

#[test]
fn a_corrupt_chunk_is_left_out_and_the_rest_is_read() {
    // Where the code begins, within it, and the size of the first layer.
    for (name, past_first_point) in [("v13.laz", 34), ("v13.laz", 40), ("v14.laz", 80), ("v14.laz", 40)] {
        let mut bytes = chunked(name, &[100, 100], false);
        let at = first_point(&bytes) + 8 + past_first_point;
        bytes[at..at + 4].fill(255);
        let (found, notices) = numbers(&bytes);
        assert!(
            found == Vec::from_iter(100..200) && says(&notices, "100 of 200 points are whole: some of"),
            "{name} {found:?} {notices:?}"
        );
    }
}

#[test]
fn a_run_of_erased_bytes_does_not_overflow_the_stack() {
    let bytes = fs::read(fixture("v13.laz")).unwrap();
    for at in first_point(&bytes) + 8..bytes.len() - 100 {
        let (_, notices) = read(&with("v13.laz", at, &[255; 80])).unwrap();
        assert!(says(&notices, "0 of 60"), "at {at}");
    }
}

#[test]
fn a_header_that_was_never_finished_is_damage() {
    let (points, notices) = read(&with("v12.las", 107, &[0; 4])).unwrap();
    assert!(points.len() == 57 && says(&notices, "never finished"));
    assert!(read(&with("v13.laz", 107, &[0; 4])).unwrap_err().cause.contains("never finished"));
    let (points, notices) = read(b"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 0\nDATA ascii\n1 2 3\n").unwrap();
    assert!(points.is_empty() && says(&notices, "past the header's count"));
}

#[test]
fn a_header_that_claims_too_much_takes_no_memory() {
    let pcd = |rest: &[u8]| [b"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n", rest].concat();
    let lzf = [&b"POINTS 300000000\nDATA binary_compressed\n\xff\xff\xff\xff"[..], &3_600_000_000_u32.to_le_bytes()];
    for (bytes, why) in [
        (pcd(b"POINTS 18446744073709551615\nDATA binary\n123456789012"), "only 1 of"),
        (pcd(&[&lzf.concat()[..], &[0, 0], &[224, 255, 0].repeat(100_000)].concat()), "only 0 of"),
        (pcd(&b"#\n".repeat(1 << 19)), "longer than 1 MB"),
        (with("v12.las", 100, &[255; 4]), "more than 10000"),
        (with("v13.laz", 105, &[255; 2]), "does not fit"),
        (with("v14.laz", 247, &[255; 8]), "of 18446744073709551615 points"),
    ] {
        let said = match within(32 << 20, || read(&bytes)) {
            Ok((_, notices)) => notices.last().unwrap().to_string(),
            Err(error) => error.cause,
        };
        assert!(said.contains(why), "{said}");
    }
}
