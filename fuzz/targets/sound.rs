//! Sound, as a file and as a pipe. The first byte says what the rest is, and the second how it is read.
#![no_main]

mod text;

use groundsense_data::Result;
use groundsense_formats::sound::{Block, RawFormat, SoundReader};

/// A checksum of the samples, and the frames of time.
fn hear(reader: Result<SoundReader>, skipped: u64) -> Result<(u32, u64)> {
    let (mut reader, mut sum) = (reader?, 0_u32);
    let (channels, mut frames) = (reader.info().channels, reader.skip(skipped)?);
    loop {
        match reader.next_block()? {
            Block::Samples(own) => {
                assert!(own.len().is_multiple_of(channels) && own.iter().all(|sample| sample.is_finite()));
                sum = own.iter().fold(sum, |sum, sample| sum.wrapping_add(sample.to_bits()));
                frames += (own.len() / channels) as u64;
            }
            Block::Skipped(gap) => frames += gap,
            Block::End => break,
        }
    }
    drop((reader.damage(), reader.notes()));
    Ok((sum, frames))
}

/// Gives each Ogg page its right checksum.
fn repair_pages(bytes: &mut [u8]) {
    let mut at = 0;
    while let Some(lengths) = bytes.get(at + 26).and_then(|&count| bytes.get(at + 27..at + 27 + usize::from(count))) {
        let len = 27 + lengths.len() + lengths.iter().map(|&own| usize::from(own)).sum::<usize>();
        let Some(page) = bytes.get_mut(at..at + len) else { return };
        page[22..26].fill(0);
        // Ogg's CRC is zlib's with the bits in the other order, and nothing inverted.
        let mut crc = crc32fast::Hasher::new_with_initial(!0);
        crc.update(&page.iter().map(|byte| byte.reverse_bits()).collect::<Vec<_>>());
        page[22..26].copy_from_slice(&(!crc.finalize()).reverse_bits().to_le_bytes());
        at += len;
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[kind, how, ref bytes @ ..] = data else { return };
    let (mut bytes, skipped) = (bytes.to_vec(), u64::from(how >> 4) * 100);
    let name = if how & 8 == 0 { "sound" } else { "20240514_080000T.WAV" };
    if bytes.starts_with(b"OggS") && how & 4 == 0 {
        repair_pages(&mut bytes);
    }
    let piped = |step, raw| hear(SoundReader::from_reader(name.into(), text::pipe(&bytes, step), raw), skipped);
    let step = [1, 7, 64, 509][usize::from(how & 3)];
    match kind {
        0 => drop(hear(SoundReader::open(&text::file(name, &bytes), None), skipped)),
        1 => assert_eq!(piped(u64::MAX, None), piped(step, None)),
        2 => {
            let format = String::from_utf8_lossy(bytes.split(|&byte| byte == b'\n').next().unwrap_or_default());
            let Ok(raw) = format.parse::<RawFormat>() else { return };
            assert_eq!(piped(u64::MAX, Some(raw)), piped(step, Some(raw)));
        }
        3 => {
            let (name, raw) = (String::from_utf8_lossy(&bytes).into(), "u8:8000".parse().ok());
            SoundReader::from_reader(name, std::io::empty(), raw).unwrap();
        }
        _ => {}
    }
});
