//! Decodes FLAC, MP3, M4A and compressed WAV, and keeps the time of lost packets as gaps.

mod mp3;
mod tail;
mod track;

use std::num::NonZeroU16;

use groundsense_data::Result;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::FormatReader;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use crate::sound::container::Container;
use crate::sound::input::Input;
use crate::sound::log::Log;
use crate::sound::reader::{MOST_FRAMES_A_BYTE, Opened, SoundInfo, Source, Step};
use mp3::Mp3Losses;
use tail::Tail;
pub use track::guarded;
use track::{Track, is_early_end};

/// Half an hour of ruined sound has fewer. An M4A file's index can list billions of empty ones in a few bytes.
const MOST_IDLE_PACKETS: u32 = 100_000;

struct Compressed {
    container: Container,
    packets: Box<dyn FormatReader>,
    track: Track,
    mp3: Option<Mp3Losses>,
    tail: Tail,
    last_packet: Box<[u8]>,
    block_bytes: Option<NonZeroU16>,
    /// Where the last FLAC packet ended.
    flac_end: Option<u64>,
    /// Frames lost since the last sound.
    lost: u64,
    /// Frames that are decoded, and wait for the gap before them to be returned.
    waiting: usize,
    has_ended: bool,
    /// Why the packets ended early.
    fault: Option<Fault>,
}

/// `block_bytes` is the size of a WAV codec's smallest unit.
pub fn open(container: Container, mut input: Input, block_bytes: Option<NonZeroU16>, log: &Log) -> Result<Opened> {
    let most_frames = input.remaining().map_or(u64::MAX, |bytes| bytes.saturating_mul(MOST_FRAMES_A_BYTE));
    let (mut mp3, tail) = (None, Tail::default());
    if container == Container::Mp3 {
        // Where it can seek, symphonia guesses the length of an MP3 that states none, and drops what lies beyond.
        let (losses, counted) = Mp3Losses::watch(tail.watch(input));
        (mp3, input) = (Some(losses), Input::stream(counted));
    } else if container == Container::Flac {
        input = tail.watch(input);
    } else if input.position() > 0 {
        // symphonia would seek as if the tags that were passed did not exist.
        input = Input::stream(input);
    } else if container == Container::Mp4 && begins_with_index(input.peek(64).map_err(|error| log.error(error))?) {
        // Where it can seek, symphonia reads nothing of a file that is cut short.
        input = Input::stream(input);
    }
    let packets = track::packets(container, Box::new(input)).map_err(|cause| log.error(cause))?;
    let track = Track::of(packets.as_ref()).map_err(|cause| log.error(cause))?;
    let info = SoundInfo::new(track.rate, track.channels, track.stated_frames.filter(|&frames| frames <= most_frames));
    let source = Compressed {
        container,
        packets,
        track,
        mp3,
        tail,
        last_packet: Box::default(),
        block_bytes,
        flac_end: None,
        lost: 0,
        waiting: 0,
        has_ended: false,
        fault: None,
    };
    Ok((info, Box::new(source)))
}

fn begins_with_index(mp4: &[u8]) -> bool {
    mp4.windows(4).any(|name| name == b"moov")
}

impl Compressed {
    fn decode(&mut self, mut packet: Packet, samples: &mut Vec<f32>, log: &mut Log) -> Result<()> {
        let track = &mut self.track;
        if let Some(block_bytes) = self.block_bytes {
            // A last packet that is cut short still claims its full length.
            let blocks = packet.data.len() as u64 / u64::from(block_bytes.get());
            let block_frames = track.decoder.codec_params().frames_per_block.unwrap_or(1);
            packet.dur = packet.dur.min(Duration::from(blocks * block_frames));
        }
        let mut ticks = packet.dur.get();
        if let Some(mp3) = &mut self.mp3 {
            let Some(lost_packets) = mp3.packets_lost_before(&packet.data) else { return Ok(()) };
            // Where files were joined, the first one's header ends the sound too early, and the second's is no loss.
            let stated_end = track.stated_frames.map_or(u64::MAX, |frames| frames + track.padding);
            let stamp = u64::try_from(packet.pts.get()).unwrap_or(0);
            if stamp >= stated_end {
                packet.trim_end = Duration::ZERO;
            }
            if stamp != stated_end {
                self.lost += lost_packets * ticks;
            }
            ticks = ticks.saturating_sub(packet.trim_start.get()).saturating_sub(packet.trim_end.get());
        }
        if self.container == Container::Flac {
            // Its packets are numbered. One that states no length may have been joined while live, at any number.
            let start = packet.pts.get().unsigned_abs();
            let due = self.flac_end.replace(start + ticks).or(track.stated_frames.map(|_| 0)).unwrap_or(start);
            self.lost = self.lost.saturating_add(start.saturating_sub(due));
        }
        // The AAC decoder would make silence of no bytes.
        let decoded = if packet.data.is_empty() { None } else { guarded(|| track.decoder.decode(&packet)).ok() };
        match decoded {
            Some(sound) if (sound.spec().rate(), sound.num_planes()) != (track.rate, track.channels) => {
                return Err(log.error_here("the sample rate or the number of channels is not the header's"));
            }
            Some(sound) => {
                sound.copy_to_vec_interleaved(samples);
                self.waiting = sound.frames();
            }
            None => self.lost = self.lost.saturating_add((ticks as f64 * track.frames_a_tick).round() as u64),
        }
        self.last_packet = packet.data;
        Ok(())
    }

    fn report_ending(&self, log: &mut Log) {
        // An M4A file's stated length is only near its true one. Its index shows what is missing.
        let stated = self.track.stated_frames.filter(|_| self.container != Container::Mp4);
        match (&self.fault, stated) {
            (Some(fault), _) if !is_early_end(fault) => log.damage_here(format!("the rest cannot be read: {fault}")),
            (_, Some(stated)) if log.position < stated => log.cut_short(log.position, stated),
            (Some(_), _) if self.container == Container::Mp4 => log.damage_here("cut short"),
            _ if self.mp3.as_ref().is_some_and(Mp3Losses::ends_in_another_format) => {
                log.damage_here("the rest is damaged, or has another sample rate or number of channels");
            }
            _ if log.position == 0 => log.damage_here("no sound can be decoded"),
            // Where the stated length was reached, a cut has taken only padding.
            _ if stated != Some(log.position) && self.tail.has_frame_after(&self.last_packet) => {
                log.damage_here("cut short inside a frame");
            }
            _ => {}
        }
    }
}

impl Source for Compressed {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        let mut idle_packets = 0..MOST_IDLE_PACKETS;
        while self.waiting == 0 && !self.has_ended {
            let idle = || log.error_here(format!("{MOST_IDLE_PACKETS} packets in a row hold no sound"));
            idle_packets.next().ok_or_else(idle)?;
            match guarded(|| self.packets.next_packet()) {
                Ok(Some(packet)) if packet.track_id == self.track.id => self.decode(packet, samples, log)?,
                Ok(Some(_)) => {}
                Err(fault @ Fault::IoError(_)) if !is_early_end(&fault) => return Err(log.error_here(fault)),
                ending => (self.has_ended, self.fault) = (true, ending.err()),
            }
        }
        if let lost @ 1.. = std::mem::take(&mut self.lost) {
            return log.undecodable(lost).map(Step::Skipped);
        }
        if let frames @ 1.. = std::mem::take(&mut self.waiting) {
            log.zero_non_finite(samples, self.track.channels);
            return Ok(Step::Frames(frames));
        }
        self.report_ending(log);
        Ok(Step::End)
    }
}
