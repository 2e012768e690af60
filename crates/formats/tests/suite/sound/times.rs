//! When a sound began, and the gaps of triggered recordings.

use super::*;

/// Sound between gaps, laid out as the firmware does, and the samples that it stands for.
pub fn audiomoth(text: &str, header_bytes: usize) -> (Vec<u8>, Vec<Option<f32>>) {
    let marker = (0..256).map(|bit| if bit < 32 { if 192u32 >> bit & 1 == 1 { 1 } else { -1 } } else { 0i16 });
    let marker: Vec<u8> = marker.flat_map(i16::to_le_bytes).collect();
    let (blank, mut heard) = (16_384 - header_bytes / 2, ramp(16_384));
    (heard[0], heard[16_383]) = (0.0, 0.0);
    let data = [vec![0; 2 * blank], marker.clone(), pcm(&heard), marker, vec![0; 2 * 300]].concat();
    let samples = [vec![None; blank + 192 * 256], sound(&heard), vec![None; 192 * 256 + 300]].concat();
    (wav(&fmt(1, 1, 16), &comment(text, header_bytes - 64), &data, &[]), samples)
}

#[test]
fn untriggered_stretches_become_gaps() {
    let (bytes, samples) = audiomoth(TRIGGERED, 488);
    let heard = read(&bytes);
    assert!(heard.info.is_triggered && heard.samples == samples && heard.damage.is_empty());
    let edited = read(&wav(&fmt(1, 1, 16), &comment(TRIGGERED, 100), &bytes[488..], &[]));
    assert_eq!(edited.samples.len(), samples.len());

    let (bytes, samples) = audiomoth("Some other recorder", 488);
    assert!(open("20230624_213000T.WAV", &bytes).and_then(hear).unwrap().samples == samples);
    assert!(!read(&bytes).samples.contains(&None));
    let untriggered = read(&wav(&fmt(1, 1, 16), &comment(&TRIGGERED[..52], 100), &[0; 4000], &[]));
    assert!(!untriggered.info.is_triggered && !untriggered.samples.contains(&None));
}

#[test]
fn skipping_counts_time() {
    for bytes in [&wav_bytes(&ramp(70_000), 8000, 1), &audiomoth(TRIGGERED, 488).0, FLAC, MP3] {
        let all = read(bytes).samples;
        for open in [|bytes| open("a", bytes), pipe] {
            for frames in [0, 5, all.len() / 2, all.len(), all.len() + 9] {
                let (mut reader, passed) = (open(bytes).unwrap(), frames.min(all.len()));
                let halves = [frames / 2, frames - frames / 2].map(|half| reader.skip(half as u64).unwrap());
                assert_eq!(halves[0] + halves[1], passed as u64);
                assert!(hear(reader).unwrap().samples == all[passed..]);
            }
        }
    }
}

fn began(name: &str, before: &[u8], after: &[u8]) -> String {
    let began = open(name, &wav(&fmt(1, 1, 8), before, &[128], after)).unwrap().info().began.clone();
    let offset = |offset: Option<_>| offset.map(|offset| format!("{offset}")).unwrap_or_default();
    began.map(|began| format!("{}{} {}", began.civil, offset(began.offset), began.source)).unwrap_or_default()
}

#[test]
fn headers_give_the_start() {
    for (stated, expected) in [
        ("21:30:00 24/06/2023", "00+00"),
        ("21:30:00 24/06/23 (UTC)", "00+00"),
        ("21:30:00.250 24/06/2023 (UTC+10)", "00.25+10"),
        ("21:30:00 24/06/2023 (UTC-3:30)", "00-03:30"),
        ("21:30:00 24/06/2023 (UTC-0:30)", "00-00:30"),
    ] {
        let header = comment(&format!("Recorded at {stated} by AudioMoth 24E1"), 100);
        assert_eq!(began("20200101_000000.wav", &header, &[]), format!("2023-06-24T21:30:{expected} AudioMoth header"));
    }
    let guano = chunk(b"guan", b"GUANO|Version: 1.0\nTimestamp: 2023-06-24 21:30:00-4:00\n");
    assert_eq!(began("a", &[], &guano), "2023-06-24T21:30:00-04 GUANO header");
    for (count, expected) in [(0u64, "00"), (77_400 * 8000 + 4000, "00.5"), (3600 * 8000, "00"), (u64::MAX, "00")] {
        let broadcast = chunk(b"bext", &[&[0; 320][..], b"2023:06:2421-30-00", &count.to_le_bytes()].concat());
        assert_eq!(began("a", &broadcast, &[]), format!("2023-06-24T21:30:{expected} BWF header"));
    }
}

#[test]
fn names_give_the_start() {
    for (name, offset) in [
        ("20230624_213000T.WAV", ""),
        ("S4A01234_0+1_20230624$213000.wav", ""),
        ("2023-06-24_21-30-00-01.wav", ""),
        ("20230624_213000_Zoo.wav", ""),
        ("230624-213000.WAV", ""),
        ("site 20230624T213000Z.wav", "+00"),
        ("2023-06-24T21-30-00-0330.wav", "-03:30"),
    ] {
        assert_eq!(began(name, &[], &[]), format!("2023-06-24T21:30:00{offset} file name"), "{name}");
    }
    assert_eq!(began("649760D8.WAV", &[], &[]), "2023-06-24T21:32:08+00 file name");
    for name in ["20231324_213000.wav", "2019-11-18-15-45_50Kmh.wav", "car_230624_213000.wav", "65730212.wav", "é"] {
        assert_eq!(began(name, &[], &[]), "", "{name}");
    }
}
