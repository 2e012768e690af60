//! Sound in a bag: audio_common's messages, whose bytes are PCM or an MP3, FLAC or WAV stream.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use groundsense_data::{Error, Notice, Result};
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::bag::{Bag, Cursor, Reader};
use crate::sound::log::Log;
use crate::sound::reader::{Opened, Source, Step};
use crate::sound::{Began, Block, RawFormat, SoundInfo, SoundReader};

pub const STAMPED: &str = "audio_common_msgs/AudioDataStamped";
pub const KINDS: [&str; 2] = ["audio_common_msgs/AudioData", STAMPED];
/// A message that comes so many seconds later than usual follows a gap. A recorder stalls for less.
const GAP: f64 = 2.0;

/// A topic's bytes, which end at each gap.
struct Feed {
    reader: Reader,
    is_stamped: bool,
    longest_step: f64,
    unread: io::Cursor<Vec<u8>>,
    /// That of the last message.
    time: f64,
    is_at_gap: bool,
}

impl Feed {
    fn advance(&mut self) -> Option<()> {
        let message = self.reader.next_message()?;
        let mut cursor = message.cursor();
        let stamp = self.is_stamped.then(|| cursor.header()).flatten().map(|own| own.0).filter(|&stamp| stamp > 0.0);
        let time = stamp.unwrap_or(message.time);
        (self.is_at_gap, self.time) = (time - self.time > self.longest_step, time);
        self.unread = io::Cursor::new(cursor.bytes().unwrap_or_default().to_vec());
        Some(())
    }
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Feed>>);

impl Shared {
    fn feed(&self) -> MutexGuard<'_, Feed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Shared {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut feed = self.feed();
        while !feed.is_at_gap {
            match feed.unread.read(bytes)? {
                0 if !bytes.is_empty() && feed.advance().is_some() => {}
                read => return Ok(read),
            }
        }
        Ok(0)
    }
}

/// Decodes the stretches between gaps, one after another.
struct Stretches {
    shared: Shared,
    raw: Option<RawFormat>,
    stretch: SoundReader,
    /// The first message's time.
    began: f64,
    lost: Vec<Notice>,
}

impl Source for Stretches {
    fn read(&mut self, samples: &mut Vec<f32>, log: &mut Log) -> Result<Step> {
        let SoundInfo { rate, channels, .. } = *self.stretch.info();
        let step = match self.stretch.next_block()? {
            Block::Samples(own) => {
                own.clone_into(samples);
                Step::Frames(own.len() / channels)
            }
            Block::Skipped(frames) => Step::Skipped(frames),
            Block::End => Step::End,
        };
        self.lost.extend(self.shared.feed().reader.take_notices());
        self.lost.drain(..).for_each(|notice| log.pass_on(notice));
        self.stretch.damage().into_iter().for_each(|damage| log.pass_on(Notice::Damage(damage)));
        if !matches!(step, Step::End) || !std::mem::take(&mut self.shared.feed().is_at_gap) {
            return Ok(step);
        }
        let frames =
            (((self.shared.feed().time - self.began) * f64::from(rate)).round() as u64).saturating_sub(log.position);
        self.stretch = SoundReader::from_reader(log.name.clone(), self.shared.clone(), self.raw)?;
        if (self.stretch.info().rate, self.stretch.info().channels) != (rate, channels) {
            return Err(log.error_here("its rate or its channels change"));
        }
        log.damage_here(format!("{} of sound were not recorded", log.seconds(frames)));
        Ok(Step::Skipped(frames))
    }
}

/// Whether `path` is a bag with sound in it, or one so damaged that it may have been.
pub fn is_in_bag(path: &Path) -> bool {
    let has_sound = |bag: Bag| bag.topics().iter().any(|own| KINDS.contains(&&*own.kind));
    crate::bag::is_bag(path) && Bag::open(path).map_or(true, has_sound)
}

/// The format of PCM, from the AudioInfo whose name begins most like the sound's.
fn stated_format(bag: &Bag, topic: usize) -> Option<std::result::Result<RawFormat, String>> {
    let likeness = |&other: &usize| {
        bag.topics()[other].name.bytes().zip(bag.topics()[topic].name.bytes()).take_while(|(a, b)| a == b).count()
    };
    let infos = (0..bag.topics().len()).filter(|&at| bag.topics()[at].kind == "audio_common_msgs/AudioInfo");
    let mut reader = bag.read(&[infos.max_by_key(likeness)?]);
    format_in(reader.next_message()?.cursor())
}

/// The format that an `AudioInfo` states; `None` if the sound is compressed, and shows its own.
pub fn format_in(mut cursor: Cursor) -> Option<std::result::Result<RawFormat, String>> {
    let (channels, rate, encoding, _bitrate) = (cursor.u8()?, cursor.u32()?, cursor.string()?, cursor.u32()?);
    let is_pcm = !["mp3", "flac"].contains(&&*cursor.string()?.to_ascii_lowercase());
    is_pcm.then(|| format!("{encoding}:{rate}:{channels}").parse())
}

/// `below` is the topic, where the user named one.
pub fn open(bag: &Bag, below: Option<String>, raw: Option<RawFormat>, log: &Log) -> Result<Opened> {
    below.as_deref().map(|name| bag.topic(name)).transpose()?;
    let topic = pick(bag, below.as_slice())?;
    let (own, (first, last)) = (&bag.topics()[topic], bag.span(topic).unwrap_or_default());
    let longest_step = GAP + (last - first) / own.count as f64;
    let (reader, unread) = (bag.read(&[topic]), io::Cursor::default());
    let mut feed =
        Feed { reader, is_stamped: own.kind == STAMPED, longest_step, unread, time: f64::NAN, is_at_gap: false };
    feed.advance();
    let (began, has_header) = (feed.time, feed.unread.get_ref().starts_with(b"RIFF"));
    let raw = raw.map(Ok).or_else(|| stated_format(bag, topic)).transpose().map_err(|cause| log.error(cause))?;
    let shared = Shared(Arc::new(Mutex::new(feed)));
    let stretch = SoundReader::from_reader(log.name.clone(), shared.clone(), raw.filter(|_| !has_header))?;
    let instant = Timestamp::from_microsecond((began * 1e6) as i64).ok().filter(|_| began > 1e9);
    let dated =
        instant.map(|own| Began { civil: Offset::UTC.to_datetime(own), offset: Some(Offset::UTC), source: "bag" });
    let info = SoundInfo { began: dated, ..SoundInfo::new(stretch.info().rate, stretch.info().channels, None) };
    Ok((info, Box::new(Stretches { shared, raw, stretch, began, lost: bag.notices().to_vec() })))
}

/// The topic with the sound. audio_capture sends it twice, and the stamped copy is the better.
fn pick(bag: &Bag, chosen: &[String]) -> Result<usize> {
    let is_twin = |name: &str| bag.topics().iter().any(|own| own.count > 0 && own.name == format!("{name}_stamped"));
    let fits = |&topic: &usize| {
        let own = &bag.topics()[topic];
        KINDS.contains(&&*own.kind) && (!is_twin(&own.name) || chosen.iter().any(|name| own.is_named(name)))
    };
    let all = 0..bag.topics().len();
    let lacks = || Error::in_file(bag.name(), format!("has no AudioData; its topics are {}", bag.list(all.clone())));
    bag.pick_among(all.clone().filter(fits), chosen, "sound")?.ok_or_else(lacks)
}
