//! Ogg Vorbis, decoded a page at a time, because only the end of a page has a time.

mod packets;
mod pages;

use std::cell::Cell;

use groundsense_data::Result;
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};
use symphonia::default::codecs::VorbisDecoder;

use crate::sound::compressed::guarded;
use crate::sound::encoding::check_limits;
use crate::sound::input::Input;
use crate::sound::log::Log;
use crate::sound::reader::{MOST_FRAMES_A_BYTE, Opened, SoundInfo, Source, Step};
use packets::Packets;
use pages::{Page, Pages};

/// Of all codebooks together. The usual encoders' hold under a million.
const MOST_CODEBOOK_VALUES: u64 = 1 << 24;

/// A few bytes can claim 16 MB. Each codebook begins, at any bit, with its mark, its dimensions and its entries.
fn codebook_values(setup: &[u8]) -> u64 {
    let words = setup.windows(9).map(|bytes| bytes.iter().rev().fold(0_u128, |word, &own| word << 8 | u128::from(own)));
    let starts = words.flat_map(|word| (0..8).map(move |bit| (word >> bit) as u64));
    let sizes = starts.filter(|start| start & 0xFF_FFFF == 0x56_4342).map(|start| (start >> 24 & 0xFFFF, start >> 40));
    // The decoder refuses larger ones itself, and here they would be chance.
    sizes.filter(|&(dimensions, entries)| dimensions <= 32 && entries <= 1 << 17).map(|size| size.0 * size.1).sum()
}

thread_local! {
    /// Building a decoder takes as long as decoding a short clip, and one recorder's clips all have the same headers.
    static SPARE: Cell<Option<VorbisDecoder>> = const { Cell::new(None) };
}

/// A decoder that becomes this thread's spare when it is done with.
struct Lent(Option<VorbisDecoder>);

impl Lent {
    fn get(&mut self) -> &mut VorbisDecoder {
        self.0.as_mut().expect("it is taken only on drop")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.get().reset();
        SPARE.set(self.0.take());
    }
}

struct Stream {
    packets: Packets,
    decoder: Lent,
    rate: u32,
    channels: usize,
    /// The time at which the last page ended.
    end: Option<u64>,
}

impl Stream {
    /// Reads the three headers, from the first page on.
    fn begin(pages: &mut Pages, mut next: Option<Page>) -> std::result::Result<Self, String> {
        let (mut packets, mut headers) = (Packets::default(), Vec::new());
        while let Some(page) = next {
            if headers.is_empty() && page.is_first && page.body.starts_with(b"\x01vorbis") {
                packets = Packets::starting_at(&page);
                headers = packets.ending_in(&page);
            } else if headers.is_empty() && page.body.starts_with(b"OpusHead") {
                return Err("Opus is not supported; convert it to WAV or FLAC".into());
            } else if headers.is_empty() && !page.is_first {
                return Err("it holds no Vorbis sound; convert it to WAV or FLAC".into());
            } else if !headers.is_empty() && page.stream == packets.stream {
                headers.extend(packets.ending_in(&page));
            }
            if let ([identity, _comments, setup, ..], false) = (&headers[..], packets.has_lost) {
                return Self::new(packets, identity, setup);
            }
            next = if packets.has_lost { None } else { pages.next().map_err(|error| error.to_string())? };
        }
        Err("cannot be read as Ogg: its header is damaged or cut short".into())
    }

    fn new(packets: Packets, identity: &[u8], setup: &[u8]) -> std::result::Result<Self, String> {
        let &[.., channels, a, b, c, d] = identity.first_chunk::<16>().ok_or("the Vorbis header is too short")?;
        let (rate, channels) = (u32::from_le_bytes([a, b, c, d]), usize::from(channels));
        check_limits(rate, channels)?;
        let mut codec = AudioCodecParameters::new();
        codec.for_codec(CODEC_ID_VORBIS).with_extra_data([identity, setup].concat().into());
        let spare = SPARE.take().filter(|spare| spare.codec_params().extra_data == codec.extra_data);
        if spare.is_none() && codebook_values(setup) > MOST_CODEBOOK_VALUES {
            return Err(format!("cannot be read as Vorbis: its codebooks claim over {MOST_CODEBOOK_VALUES} values"));
        }
        let decoder = spare
            .map_or_else(|| guarded(|| VorbisDecoder::try_new(&codec, &Default::default())), Ok)
            .map_err(|fault| format!("cannot be read as Vorbis: {fault}"))?;
        Ok(Self { packets, decoder: Lent(Some(decoder)), rate, channels, end: None })
    }

    /// Decodes a page into `samples`, and returns the frames lost before them.
    fn decode(&mut self, page: &Page, samples: &mut Vec<f32>) -> u64 {
        let mut packets = self.packets.ending_in(page);
        packets.retain(|packet| !packet.is_empty());
        if self.packets.has_lost {
            // Each packet overlaps the one before it.
            self.decoder.get().reset();
        }
        for bytes in packets {
            let packet = Packet::new(0, Timestamp::ZERO, Duration::ZERO, bytes);
            if let Ok(sound) = guarded(|| self.decoder.get().decode(&packet)) {
                let len = samples.len();
                samples.resize(len + sound.samples_interleaved(), 0.0);
                sound.copy_to_slice_interleaved(&mut samples[len..]);
            } else {
                // Only what follows the bad packet can be placed in time.
                samples.clear();
                self.decoder.get().reset();
                self.packets.has_lost = true;
            }
        }
        let frames = (samples.len() / self.channels) as u64;
        let Some(end) = page.end else {
            self.end = self.end.map(|end| end + frames);
            return 0;
        };
        let (start, has_lost) = (self.end.replace(end), std::mem::take(&mut self.packets.has_lost));
        let length = end.saturating_sub(start.unwrap_or(0));
        // The encoder pads the ends, and the times say by how much.
        let padding = frames.saturating_sub(length) as usize * self.channels;
        if page.is_last {
            samples.truncate(samples.len() - padding);
        } else if start.is_none() {
            samples.drain(..padding);
        }
        if has_lost { length.saturating_sub(frames) } else { 0 }
    }
}

struct Vorbis {
    pages: Pages,
    stream: Stream,
    has_met_stray_page: bool,
    /// Frames that are decoded, and wait for the gap before them to be returned.
    waiting: usize,
}

pub fn open(input: Input, log: &Log) -> Result<Opened> {
    let most_frames = input.remaining().unwrap_or(0).saturating_mul(MOST_FRAMES_A_BYTE);
    let mut pages = Pages::new(input);
    let first = pages.next().map_err(|error| log.error(error))?;
    let stream = Stream::begin(&mut pages, first).map_err(|cause| log.error(cause))?;
    let last = pages.last().map_err(|error| log.error(error))?.filter(|page| page.stream == stream.packets.stream);
    let frames = last.and_then(|page| page.end).filter(|&frames| frames <= most_frames);
    Ok((
        SoundInfo::new(stream.rate, stream.channels, frames),
        Box::new(Vorbis { pages, stream, has_met_stray_page: false, waiting: 0 }),
    ))
}

impl Source for Vorbis {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        while self.waiting == 0 {
            let stream = &mut self.stream;
            let page = self.pages.next().map_err(|error| log.error_here(error))?;
            if !stream.packets.has_ended && page.as_ref().is_none_or(|page| page.is_first) {
                log.damage_here("cut short: the last Ogg page is missing");
            }
            let Some(page) = page else { return Ok(Step::End) };
            // Ogg files can be joined end to end.
            if page.is_first {
                let next = Stream::begin(&mut self.pages, Some(page)).map_err(|cause| log.error_here(cause))?;
                if (next.rate, next.channels) != (stream.rate, stream.channels) {
                    return Err(log.error_here("the sample rate or the number of channels changes; split the file"));
                }
                *stream = next;
            } else if page.stream == stream.packets.stream {
                samples.clear();
                let lost = stream.decode(&page, samples);
                self.waiting = samples.len() / stream.channels;
                if lost > 0 {
                    return log.undecodable(lost).map(Step::Skipped);
                }
            } else if stream.packets.has_ended && !std::mem::replace(&mut self.has_met_stray_page, true) {
                log.damage_here("Ogg pages follow that have no Vorbis header, and are left out");
            }
        }
        log.zero_non_finite(samples, self.stream.channels);
        Ok(Step::Frames(std::mem::take(&mut self.waiting)))
    }
}
