//! Sound as recorders write it, and as power cuts leave it.
//!
//! The files in `tests/sounds` hold [`tone`] at 8 kHz, written by libsndfile and FFmpeg.

use std::io::{self, Cursor, Read};
use std::path::Path;

use groundsense_data::Result;
use groundsense_formats::sound::{Block, Encoding, RawFormat, SoundInfo, SoundReader, is_sound, wav_bytes};

const FLAC: &[u8] = include_bytes!("../sounds/tone.flac");
const MP3: &[u8] = include_bytes!("../sounds/tone.mp3");
const OGG: &[u8] = include_bytes!("../sounds/tone.ogg");
const M4A: &[u8] = include_bytes!("../sounds/tone.m4a");
const ADPCM: &[u8] = include_bytes!("../sounds/adpcm.wav");
const TONE_FRAMES: usize = 16_000;
const TRIGGERED: &str = "Recorded at 21:30:00 24/06/2023 (UTC) by AudioMoth 24E1. Amplitude threshold was 512.";

fn tone(frame: usize) -> f32 {
    (0.5 * (std::f64::consts::TAU * 440.0 * frame as f64 / 8000.0).sin()) as f32
}

struct Heard {
    info: SoundInfo,
    /// `None` in a gap.
    samples: Vec<Option<f32>>,
    damage: String,
    notes: usize,
}

fn hear(mut reader: SoundReader) -> Result<Heard> {
    let (info, mut samples) = (reader.info().clone(), Vec::new());
    loop {
        match reader.next_block()? {
            Block::Samples(block) => samples.extend(block.iter().copied().map(Some)),
            Block::Skipped(frames) => samples.resize(samples.len() + frames.min(1 << 20) as usize, None),
            Block::End => break,
        }
    }
    assert_eq!(reader.next_block()?, Block::End);
    let damage = reader.damage().iter().map(|what| format!("{}\n", what.cause)).collect();
    Ok(Heard { info, samples, damage, notes: reader.notes().len() })
}

fn open(name: &str, bytes: &[u8]) -> Result<SoundReader> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    SoundReader::open(&folder.path().join(name), None)
}

/// A pipe that splits frames and headers.
struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(7).read(bytes)
    }
}

fn pipe(bytes: &[u8]) -> Result<SoundReader> {
    SoundReader::from_reader("pipe".into(), Trickle(Cursor::new(bytes.to_vec())), None)
}

/// Reads a file, and checks that a pipe gives the same samples.
fn read(bytes: &[u8]) -> Heard {
    let (file, piped) = (open("a", bytes).and_then(hear).unwrap(), pipe(bytes).and_then(hear).unwrap());
    assert!(file.samples == piped.samples, "{} against {} samples", file.samples.len(), piped.samples.len());
    assert_eq!(file.damage.is_empty(), piped.damage.is_empty());
    file
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn fmt(codec: u16, channels: u16, bits: u16) -> Vec<u8> {
    let frame = channels * bits / 8;
    [codec, channels, 8000, 0, frame.wrapping_mul(8000), 0, frame, bits].map(u16::to_le_bytes).concat()
}

fn wav(fmt: &[u8], before: &[u8], data: &[u8], after: &[u8]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunk(b"fmt ", fmt)[..], before, &chunk(b"data", data), after].concat())
}

fn comment(text: &str, bytes: usize) -> Vec<u8> {
    chunk(b"LIST", &[b"INFO", &chunk(b"ICMT", format!("{text:\0<bytes$}").as_bytes())[..]].concat())
}

fn ramp(frames: usize) -> Vec<f32> {
    (0..frames).map(|frame| (frame % 30_000 + 2) as f32 / 32768.0).collect()
}

fn sound(samples: &[f32]) -> Vec<Option<f32>> {
    samples.iter().copied().map(Some).collect()
}

fn pcm(samples: &[f32]) -> Vec<u8> {
    wav_bytes(samples, 8000, 1)[44..].to_vec()
}

fn worst_error(samples: &[Option<f32>], from: usize) -> f32 {
    samples.iter().enumerate().skip(from).map(|(at, sample)| (sample.unwrap() - tone(at)).abs()).fold(0.0, f32::max)
}

#[test]
fn every_encoding_is_read_plain_and_extensible() {
    let cases = [
        (1, 8, vec![0, 192]),
        (1, 16, vec![0, 128, 0, 64]),
        (1, 24, vec![0, 0, 128, 0, 0, 64]),
        (1, 32, vec![0, 0, 0, 128, 0, 0, 0, 64]),
        (3, 32, [-1.0, 0.5].map(f32::to_le_bytes).concat()),
        (3, 64, [-1.0, 0.5].map(f64::to_le_bytes).concat()),
    ];
    for (codec, bits, frame) in cases {
        let extensible = [&fmt(0xFFFE, 2, bits)[..], &[22, 0, bits as u8, 0, 3, 0, 0, 0, codec], &[0; 15]].concat();
        for format in [fmt(codec.into(), 2, bits), extensible] {
            let heard = read(&wav(&format, &chunk(b"junk", b"odd"), &frame.repeat(9), &comment("after", 5)));
            assert_eq!(heard.samples, sound(&[-1.0, 0.5].repeat(9)));
            assert_eq!((heard.info.channels, heard.info.frames, heard.notes, &*heard.damage), (2, Some(9), 0, ""));
        }
    }
}

#[test]
fn written_samples_are_rounded_and_clipped() {
    let heard = read(&wav_bytes(&[-2.0, 2.0, 0.6 / 32768.0, f32::NAN], 44_100, 2));
    assert_eq!((heard.info.rate, heard.samples), (44_100, sound(&[-1.0, 32767.0 / 32768.0, 1.0 / 32768.0, 0.0])));
}

#[test]
fn rf64_takes_its_size_from_its_own_chunk() {
    let sizes = chunk(b"ds64", &[300, 200, 100, 0].map(u64::to_le_bytes).concat());
    let header = [b"RF64\xFF\xFF\xFF\xFFWAVE", &sizes[..], &chunk(b"fmt ", &fmt(1, 1, 16)), b"data\xFF\xFF\xFF\xFF"];
    assert_eq!(read(&[header.concat(), pcm(&ramp(100)), comment("", 4)].concat()).samples, sound(&ramp(100)));
}

#[test]
fn an_unfinished_header_is_read_past() {
    for size in [0, 100, 0x7FFF_F000, 0x7FFF_FFFF, 0x8000_0000, u32::MAX] {
        let mut bytes = wav_bytes(&ramp(500), 8000, 1);
        bytes[4..8].copy_from_slice(&size.saturating_add(36).to_le_bytes());
        bytes[40..44].copy_from_slice(&size.to_le_bytes());
        let heard = read(&bytes);
        assert_eq!(heard.samples, sound(&ramp(500)));
        assert_eq!((heard.info.frames, heard.notes, &*heard.damage), (Some(500), 1, ""));
    }
    assert_eq!(read(&[&wav_bytes(&ramp(9), 8000, 1)[..], b"TAG", &[b' '; 125]].concat()).samples.len(), 9);
    assert_eq!(read(&wav(&fmt(1, 1, 16), &[], &[], &comment("no sound", 8))).samples, []);
}

#[test]
fn a_stream_is_read_past_four_gigabytes() {
    let mut header = wav(&fmt(3, 1, 64), &[], &[], &[]);
    header[40..44].copy_from_slice(&0x8000_0000u32.to_le_bytes());
    let stream = Cursor::new(header).chain(io::repeat(0).take(8 + (1 << 32)));
    assert_eq!(SoundReader::from_reader("pipe".into(), stream, None).unwrap().skip(u64::MAX), Ok(1 + (1 << 29)));
}

#[test]
fn a_cut_file_gives_what_is_whole() {
    let heard = read(&wav_bytes(&ramp(8000), 8000, 1)[..44 + 8001]);
    assert_eq!((heard.info.frames, heard.samples), (Some(4000), sound(&ramp(4000))));
    assert_eq!(heard.damage, "cut short: the sound ends at 0.500 s, and its header says 1.000 s\n");
    for bytes in [FLAC, MP3, OGG, M4A, ADPCM] {
        let (whole, cut) = (read(bytes), read(&bytes[..bytes.len() * 9 / 10]));
        assert!(cut.damage.contains("cut short"), "{}", cut.damage);
        assert!(cut.samples.len() > whole.samples.len() / 3 && whole.samples.starts_with(&cut.samples));
    }
}

#[test]
fn samples_that_are_not_finite_are_zeroed() {
    let heard = read(&wav(&fmt(3, 1, 64), &[], &[0.5, f64::NAN, 1e300].map(f64::to_le_bytes).concat(), &[]));
    assert_eq!(heard.samples, sound(&[0.5, 0.0, 0.0]));
    assert!(heard.damage.contains("NaN or infinite were read as 0 (2)"));
}

#[test]
fn a_live_stream_is_not_waited_for() {
    let (from, mut to) = io::pipe().unwrap();
    let mut reader = SoundReader::from_reader("pipe".into(), from, "S16_LE:8000".parse().ok()).unwrap();
    for bytes in [&[0, 64, 0][..], &[64]] {
        io::Write::write_all(&mut to, bytes).unwrap();
        assert_eq!(reader.next_block(), Ok(Block::Samples(&[0.5])));
    }
}

#[test]
fn raw_formats_are_parsed() {
    assert_eq!("S24_3LE:96000:2".parse(), Ok(RawFormat { encoding: Encoding::S24Le, rate: 96_000, channels: 2 }));
    for wrong in ["", "s16le", "s16be:8000", "S24_LE:8000", "u8:48k", "u8:999", "u8:8000:0", "u8:8000:65"] {
        assert!(wrong.parse::<RawFormat>().is_err(), "{wrong}");
    }
}

#[test]
fn compressed_tones_keep_their_length_and_phase() {
    let tagged = |bytes| [b"ID3\x04\0\0\0\0\x01\0", &[0xFF; 128][..], bytes].concat();
    for (bytes, tolerance) in [(FLAC, 1e-4), (&tagged(FLAC), 1e-4), (MP3, 0.1), (&tagged(MP3), 0.1), (OGG, 0.1)] {
        let heard = read(bytes);
        assert_eq!((heard.info.rate, heard.info.frames, &*heard.damage), (8000, Some(TONE_FRAMES as u64), ""));
        assert_eq!(heard.samples.len(), TONE_FRAMES);
        assert!(worst_error(&heard.samples[..TONE_FRAMES - 200], 200) < tolerance);
    }
    assert!(worst_error(&read(ADPCM).samples[..2000], 200) < 0.1);
    assert_eq!(read(&wav(&fmt(7, 1, 8), &[], &[0xFF, 0x80], &[])).samples, sound(&[0.0, 32124.0 / 32768.0]));
    assert_eq!(read(M4A).damage, "");
}

#[test]
fn joined_files_are_read_to_the_end() {
    for bytes in [MP3, OGG] {
        let heard = read(&bytes.repeat(2));
        assert!(heard.samples.len() >= 2 * TONE_FRAMES && heard.damage.is_empty(), "{}", heard.damage);
    }
}

#[test]
fn ruined_packets_do_not_shift_later_times() {
    for (bytes, at, ruined) in [(FLAC, 2500, 300), (MP3, 2200, 500), (OGG, 2700, 20), (OGG, 3400, 200)] {
        let (mut bytes, is_mp3) = (bytes.to_vec(), bytes == MP3);
        bytes[at..at + ruined].fill(0);
        let heard = read(&bytes);
        assert!(heard.damage.contains("cannot be decoded") && heard.samples.contains(&None), "{}", heard.damage);
        let mut after_gap =
            heard.samples[..TONE_FRAMES - 200].iter().enumerate().skip_while(|(_, sample)| sample.is_some());
        assert!(is_mp3 || after_gap.all(|(at, sample)| sample.is_none_or(|sample| (sample - tone(at)).abs() < 0.1)));
        // A damaged MP3 keeps its padding.
        assert!((TONE_FRAMES..TONE_FRAMES + 576).contains(&heard.samples.len()));
        assert!(worst_error(&heard.samples[..TONE_FRAMES - 200], TONE_FRAMES - 1000) < 0.1);
    }
}

/// Sound between gaps, laid out as the firmware does, and the samples that it stands for.
fn audiomoth(text: &str, header_bytes: usize) -> (Vec<u8>, Vec<Option<f32>>) {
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

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b"\xFF\xFEt\0i\0m\0e\0", "does not begin as"),
        (b"RIFF\0\0\0\0WAVEjunk\xF0\xFF\xFF\xFF", "at byte 20: the WAV file ends before"),
        (&wav_bytes(&[], 999, 1), "999 Hz"),
        (&wav_bytes(&[], 8000, 65), "65 channels"),
        (&wav(&fmt(0x31, 1, 0), &[], &[], &[]), "codec 0x0031"),
        (&FLAC[..20], "cannot be read as FLAC"),
        (&MP3[..20], "cannot be read as MP3"),
        (include_bytes!("../sounds/tone.opus"), "Opus is not supported"),
    ];
    for (bytes, cause) in cases {
        let error = pipe(bytes).err().unwrap().to_string();
        assert!(error.starts_with("pipe: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn changed_bytes_give_an_error_or_finite_samples() {
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for original in [FLAC, MP3, OGG, M4A, ADPCM, &wav(&fmt(3, 2, 32), &comment(TRIGGERED, 90), &[7; 99], &[])] {
        for round in 0..200 {
            let mut bytes = original.to_vec();
            for _ in 0..3 {
                bytes[below(if round % 2 == 0 { 64 } else { original.len() })] = below(256) as u8;
            }
            if let Ok(heard) = open("a", &bytes).and_then(hear) {
                assert!(heard.samples.iter().flatten().all(|sample| sample.is_finite()));
            }
        }
    }
}

#[test]
fn sound_is_known_by_its_extension_or_its_first_bytes() {
    assert!(is_sound(Path::new("missing.WAV")) && !is_sound(Path::new("missing.csv")));
    let file = tempfile::NamedTempFile::new().unwrap();
    for (bytes, expected) in [(FLAC, true), (MP3, true), (M4A, true), (b"ID3,x,y,z\n1,2,3,4", false), (b"", false)] {
        std::fs::write(&file, bytes).unwrap();
        assert_eq!(is_sound(file.path()), expected);
    }
}
