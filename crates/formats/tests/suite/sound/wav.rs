//! WAV files and raw PCM.

use super::*;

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
