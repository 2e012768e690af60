//! Sound as recorders write it, and as power cuts leave it.
//!
//! The files in `tests/sounds` hold [`tone`] at 8 kHz, written by libsndfile and FFmpeg.

mod damage;
mod times;
mod wav;

use std::io::{self, Cursor, Read};
use std::path::Path;

use groundsense_data::Result;
use groundsense_formats::sound::{Block, Encoding, RawFormat, SoundInfo, SoundReader, is_sound, wav_bytes};

use crate::pipes::Pipe;

const FLAC: &[u8] = include_bytes!("../../sounds/tone.flac");
const MP3: &[u8] = include_bytes!("../../sounds/tone.mp3");
const OGG: &[u8] = include_bytes!("../../sounds/tone.ogg");
const M4A: &[u8] = include_bytes!("../../sounds/tone.m4a");
const ADPCM: &[u8] = include_bytes!("../../sounds/adpcm.wav");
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

/// It splits frames and headers.
fn pipe(bytes: &[u8]) -> Result<SoundReader> {
    SoundReader::from_reader("pipe".into(), Pipe::new(bytes, &[7]), None)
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
        (include_bytes!("../../sounds/tone.opus"), "Opus is not supported"),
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
