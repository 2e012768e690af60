//! Bags after a power loss, and corrupt ones.

use groundsense_data::Reading;

use super::*;

#[test]
fn a_cut_at_any_byte_gives_a_beginning_and_says_so() {
    for name in FILES.into_iter().chain(["sqlite_file/sqlite_file.db3.zstd"]) {
        let (bytes, mut most) = (fs::read(fixture(name)).unwrap(), 0);
        for len in (0..bytes.len()).step_by(bytes.len() / 150).chain([bytes.len() - 1]) {
            let Ok((found, notices)) = of_bytes(name, &bytes[..len]) else { continue };
            assert!(found.is_sorted_by(|a, b| a < b) && says(&notices, ""), "{name} cut at {len}");
            assert!(
                name.contains(".db3") || (found == counting(found.len()) && found.len() >= most),
                "{name} at {len}"
            );
            most = found.len();
        }
        assert!(most >= 79 || name.ends_with("zstd"), "{name} gives {most}");
    }
}

#[test]
fn every_message_that_lies_before_the_cut_is_given() {
    // A sample's az is followed by its last field, of 72 bytes.
    for name in ["none.bag", "none.mcap", "unchunked.mcap"] {
        let bytes = fs::read(fixture(name)).unwrap();
        let end = places(&bytes, &9.81_f64.to_le_bytes())[50] + 80;
        assert_eq!(of_bytes(name, &bytes[..end]).unwrap().0, counting(51), "{name}");
        assert_eq!(of_bytes(name, &bytes[..end - 1]).unwrap().0, counting(50), "{name}");
        let (found, notices) = of_bytes(name, &[&bytes[..end - 76], &[0; 9000]].concat()).unwrap();
        assert!(found == counting(50) && says(&notices, "are lost"), "{name} with zeros");
    }
    // The pages that lead to a row may come after it.
    let bytes = fs::read(fixture("humble.db3")).unwrap();
    for len in (4096..bytes.len()).step_by(512) {
        let mut whole: Vec<_> =
            places(&bytes[..len], &9.81_f64.to_le_bytes()).iter().map(|at| &bytes[at - 16..at - 8]).collect();
        whole.sort();
        whole.dedup();
        assert_eq!(of_bytes("humble.db3", &bytes[..len]).unwrap().0.len(), whole.len(), "cut at {len}");
    }
}

#[test]
fn a_chunk_that_ros1_never_closed_is_read_as_far_as_it_unpacks() {
    for name in ["none.bag", "lz4.bag", "bz2.bag"] {
        let mut bytes = fs::read(fixture(name)).unwrap();
        let [size, index] =
            [&b"size="[..], b"index_pos="].map(|field| *places(&bytes, field).last().unwrap() + field.len());
        let len = u32::from_le_bytes(bytes[size + 4..size + 8].try_into().unwrap()) as usize;
        bytes[size..size + 8].fill(0);
        bytes[index..index + 8].fill(0);
        let count = |len| of_bytes("drive.bag.active", &bytes[..size + 8 + len]).unwrap().0.len();
        assert_eq!(count(len), 80, "{name}");
        assert!(name == "bz2.bag" || (count(0) + 1..80).contains(&count(len - 30)), "{name}");
    }
}

#[test]
fn a_damaged_chunk_is_left_out_and_the_rest_is_read() {
    for name in ["bz2.bag", "none.mcap", "zstd.mcap"] {
        let mut bytes = fs::read(fixture(name)).unwrap();
        let start: &[u8] =
            [&b"BZh9"[..], b"\x28\xB5\x2F\xFD", b"base"].iter().find(|own| !places(&bytes, own).is_empty()).unwrap();
        let at = places(&bytes, start)[1] + 100;
        bytes[at] ^= 0x55;
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let [alone, (found, notices)] = [1, 4].map(|threads| on(threads).install(|| of_bytes(name, &bytes)).unwrap());
        assert_eq!((alone.0, alone.1.len()), (found.clone(), notices.len()), "{name}");
        assert!(found.len() < 80 && found.ends_with(&[79.0]), "{name}");
        assert!(says(&notices, &format!("{} of the 80 messages of /imu are lost", 80 - found.len())), "{notices:?}");
    }
}

#[test]
fn sqlites_log_is_read_and_nothing_is_written_beside_it() {
    let (folder, log) = (tempfile::tempdir().unwrap(), fs::read(fixture("logged.db3-wal")).unwrap());
    let path = folder.path().join("logged.db3");
    fs::copy(fixture("logged.db3"), &path).unwrap();
    let mut counts = vec![samples(&path).unwrap().0.len()];
    for len in [log.len() / 2, log.len()] {
        fs::write(folder.path().join("logged.db3-wal"), &log[..len]).unwrap();
        let (found, notices) = samples(&path).unwrap();
        assert!(found == counting(found.len()) && says(&notices, "are lost"), "{found:?} {notices:?}");
        counts.push(found.len());
    }
    assert!(counts[0] == 18 && (19..80).contains(&counts[1]) && counts[2] == 80, "{counts:?}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    assert_eq!(fs::read(path).unwrap(), fs::read(fixture("logged.db3")).unwrap());
}

#[test]
fn a_log_that_is_cut_anywhere_gives_a_beginning_and_says_so() {
    let (folder, log) = (tempfile::tempdir().unwrap(), fs::read(fixture("logged.db3-wal")).unwrap());
    let path = folder.path().join("logged.db3");
    fs::copy(fixture("logged.db3"), &path).unwrap();
    // Half a frame a step, from the end of the log's header on.
    for len in (1..32).step_by(10).chain((32..log.len()).step_by(268)) {
        fs::write(folder.path().join("logged.db3-wal"), &log[..len]).unwrap();
        let (found, notices) = samples(&path).unwrap();
        assert!(found.is_sorted_by(|a, b| a < b) && found.starts_with(&counting(18)), "cut at {len}: {found:?}");
        assert!(says(&notices, "are lost"), "cut at {len}");
    }
}

#[test]
fn metadata_may_quote_its_names_and_no_cut_of_it_loses_a_file_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["it's: #1, \"a\"_0.db3", "it's: #1, \"a\"_1.db3"] {
        fs::copy(fixture("humble.db3"), folder.path().join(name)).unwrap();
    }
    let metadata = r#"rosbag2_bagfile_information:
  message_count: 170
  relative_file_paths:
    - 'it''s: #1, "a"_0.db3'
    - "it's: #1, \"a\"_1.db3"
  files: [{path: a, message_count: 900}]"#;
    let read = |text: &str| {
        fs::write(folder.path().join("metadata.yaml"), text).unwrap();
        samples(folder.path()).map(|(found, notices)| (found.len(), notices)).unwrap()
    };
    assert_eq!(read(metadata), (160, vec![]));
    assert!(says(&read(&metadata.replace("_1.db3", "_2.db3")).1, "file it's: #1, \"a\"_2.db3 is missing"));
    for len in 0..metadata.len() {
        let (count, notices) = read(&metadata[..len]);
        assert!(count == 160 || says(&notices, ""), "cut at {len}");
    }
}

#[test]
fn a_folder_tells_of_missing_metadata_and_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("humble.db3"), folder.path().join("sqlite_none.db3")).unwrap();
    let (found, notices) = samples(folder.path()).unwrap();
    assert!(found == counting(80) && says(&notices, "metadata.yaml is missing"));

    let metadata = fs::read_to_string(fixture("sqlite_none/metadata.yaml")).unwrap();
    let metadata =
        metadata.replace("- sqlite_none.db3", "- old/sqlite_none.db3\n  - more.db3").replace(": 85", ": 100");
    fs::write(folder.path().join("metadata.yaml"), metadata).unwrap();
    let (found, notices) = samples(folder.path()).unwrap();
    assert!(found == counting(80) && says(&notices, "more.db3 is missing") && says(&notices, "15 of the 100"));
}

#[test]
fn no_corruption_panics() {
    let (folder, mut state, mut opened) = (tempfile::tempdir().unwrap(), 1_u64, 0);
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    for name in FILES.into_iter().chain(["robot.bag", "idl.mcap", "sqlite_message/sqlite_message.db3"]) {
        let (whole, path) = (fs::read(fixture(name)).unwrap(), folder.path().join("corrupt.bag"));
        for _ in 0..300 {
            let mut bytes = whole[..if random(3) == 0 { 1 + random(whole.len()) } else { whole.len() }].to_vec();
            for _ in 0..1 + random(30) {
                let (at, byte) = (random(bytes.len()), [0, 255, random(256) as u8][random(3)]);
                bytes[at..].iter_mut().take(1 + random(2) * random(8)).for_each(|own| *own = byte);
            }
            fs::write(&path, bytes).unwrap();
            let Ok(bag) = Bag::open(&path) else { continue };
            opened += 1;
            for topic in 0..bag.topics().len() {
                bag.span(topic);
                let Ok(mut reader) = bag.recording(Some(topic), &Reading::default()) else { continue };
                let last = reader.channels().last().map(|channel| channel.name.clone());
                let _ = reader.select(&last.unwrap_or_default(), 0);
                while reader.next_row(&mut [0.0]).is_ok_and(|row| row != groundsense_formats::recording::Row::End) {}
            }
        }
    }
    assert!(opened > 2000, "{opened}");
}
