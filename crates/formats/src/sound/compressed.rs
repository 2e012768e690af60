//! Decodes FLAC, MP3, Ogg Vorbis, M4A and compressed WAV, and keeps the time of lost packets as gaps.

use groundsense_data::Result;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::FormatReader;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::container::Container;
use super::input::Input;
use super::log::Log;
use super::mp3::Mp3Losses;
use super::reader::{Opened, SoundInfo, Source, Step};
use super::track::{self, Track, guarded, is_early_end};

/// More than FLAC packs into a byte of pure silence.
const MOST_FRAMES_A_BYTE: u64 = 8192;

struct Compressed {
    container: Container,
    packets: Box<dyn FormatReader>,
    track: Track,
    mp3: Option<Mp3Losses>,
    /// The time stamp at which the last sound ended.
    next_stamp: i64,
    /// Frames lost since the last sound.
    lost: u64,
    /// Frames that are decoded, and wait for the gap before them to be returned.
    waiting: usize,
    has_ended: bool,
    /// Why the packets ended early.
    fault: Option<Fault>,
}

pub fn open(container: Container, mut input: Input, log: &Log) -> Result<Opened> {
    let most_frames = input.remaining().map_or(u64::MAX, |bytes| bytes.saturating_mul(MOST_FRAMES_A_BYTE));
    let mut mp3 = None;
    if container == Container::Mp3 {
        // Where it can seek, symphonia guesses the length of an MP3 that states none, and drops what lies beyond.
        let (losses, counted) = Mp3Losses::watch(input);
        (mp3, input) = (Some(losses), Input::stream(counted));
    } else if input.position() > 0 {
        // symphonia would seek as if the tags that were passed did not exist.
        input = Input::stream(input);
    }
    let packets = track::packets(container, Box::new(input)).map_err(|cause| log.error(cause))?;
    let track = Track::of(packets.as_ref()).map_err(|cause| log.error(cause))?;
    let info = SoundInfo::new(track.rate, track.channels, track.stated_frames.filter(|&frames| frames <= most_frames));
    let next_stamp = track.first_stamp.max(0);
    let source =
        Compressed { container, packets, track, mp3, next_stamp, lost: 0, waiting: 0, has_ended: false, fault: None };
    Ok((info, Box::new(source)))
}

impl Compressed {
    fn decode(&mut self, mut packet: Packet, samples: &mut Vec<f32>, log: &mut Log) -> Result<()> {
        let track = &mut self.track;
        let mut ticks = packet.dur.get();
        if let Some(mp3) = &mut self.mp3 {
            let Some(lost_packets) = mp3.packets_lost_before(&packet.data) else { return Ok(()) };
            self.lost += lost_packets * ticks;
            // In files that were joined, the first one's header ends the sound too early.
            let stated_end = track.stated_frames.map_or(u64::MAX, |frames| frames + track.padding);
            if u64::try_from(packet.pts.get()).is_ok_and(|stamp| stamp >= stated_end) {
                packet.trim_end = Duration::ZERO;
            }
            ticks = ticks.saturating_sub(packet.trim_start.get()).saturating_sub(packet.trim_end.get());
        }
        let frames = match guarded(|| track.decoder.decode(&packet)) {
            Ok(sound) if (sound.spec().rate(), sound.num_planes()) != (track.rate, track.channels) => {
                return Err(log.error_here("the sample rate or the number of channels is not the header's"));
            }
            Ok(sound) => {
                sound.copy_to_vec_interleaved(samples);
                sound.frames()
            }
            Err(_) => {
                let frames = (ticks as f64 * track.frames_a_tick).round() as u64;
                self.lost = self.lost.saturating_add(frames);
                self.next_stamp = self.next_stamp.saturating_add_unsigned(frames);
                return Ok(());
            }
        };
        if frames > 0 && matches!(self.container, Container::Flac | Container::Ogg) {
            let start = packet.pts.get().saturating_add_unsigned(packet.trim_start.get());
            if start > self.next_stamp {
                self.lost = self.lost.saturating_add(start.abs_diff(self.next_stamp));
                self.next_stamp = start;
                if self.container == Container::Ogg {
                    // Vorbis overlaps each packet with the one before, which is missing.
                    track.decoder.reset();
                    return Ok(());
                }
            }
            self.next_stamp = self.next_stamp.saturating_add(frames as i64);
        }
        self.waiting = frames;
        Ok(())
    }

    /// Ogg files can be joined end to end.
    fn begin_chained_track(&mut self, log: &Log) -> Result<()> {
        let next = Track::of(self.packets.as_ref()).map_err(|cause| log.error_here(cause))?;
        if (next.rate, next.channels) != (self.track.rate, self.track.channels) {
            return Err(log.error_here("the sample rate or the number of channels changes; split the file there"));
        }
        self.next_stamp = next.first_stamp.max(0);
        self.track = Track { stated_frames: None, ..next };
        Ok(())
    }

    fn report_ending(&self, log: &mut Log) {
        // An M4A file's stated length is only near its true one. Its index shows what is missing.
        let stated = self.track.stated_frames.filter(|_| self.container != Container::Mp4);
        match (&self.fault, stated) {
            (Some(fault), _) if !is_early_end(fault) => log.damage_here(format!("the rest cannot be read: {fault}")),
            (_, Some(stated)) if log.position < stated => log.cut_short(log.position, stated),
            (Some(_), _) if matches!(self.container, Container::Ogg | Container::Mp4) => log.damage_here("cut short"),
            _ if self.mp3.as_ref().is_some_and(Mp3Losses::ends_in_another_format) => {
                log.damage_here("the rest is damaged, or has another sample rate or number of channels");
            }
            _ if log.position == 0 => log.damage_here("no sound can be decoded"),
            _ => {}
        }
    }
}

impl Source for Compressed {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        while self.waiting == 0 && !self.has_ended {
            match guarded(|| self.packets.next_packet()) {
                Ok(Some(packet)) if packet.track_id == self.track.id => self.decode(packet, samples, log)?,
                Ok(Some(_)) => {}
                Err(Fault::ResetRequired) => self.begin_chained_track(log)?,
                Err(fault @ Fault::IoError(_)) if !is_early_end(&fault) => return Err(log.error_here(fault)),
                ending => (self.has_ended, self.fault) = (true, ending.err()),
            }
        }
        if let lost @ 1.. = std::mem::take(&mut self.lost) {
            log.damage_here(format!("{} of sound cannot be decoded", log.seconds(lost)));
            return Ok(Step::Skipped(lost));
        }
        if let frames @ 1.. = std::mem::take(&mut self.waiting) {
            log.zero_non_finite(samples, self.track.channels);
            return Ok(Step::Frames(frames));
        }
        self.report_ending(log);
        Ok(Step::End)
    }
}
