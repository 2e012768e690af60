//! The gaps in AudioMoth's triggered recordings, which are 16-bit mono.
//!
//! The firmware writes sectors of 512 bytes, counted from the start of the file. A run of untriggered sectors becomes
//! one marker: the run's length in 32 samples of +1 or -1, lowest bit first, and then 224 zeros. The first and the last
//! buffer are never part of a run, and are written as zeros if untriggered.

const SECTOR_FRAMES: usize = 256;
const COUNT_BITS: usize = 32;
const SECTORS_IN_BUFFER: u32 = 64;
/// The firmware ends a recording that would expand to more than 4 GB, which is half of this.
const MOST_SECTORS: u32 = 1 << 24;

type Sample = [u8; 2];
const ZERO: Sample = [0, 0];
const SET_BIT: Sample = 1i16.to_le_bytes();
const CLEAR_BIT: Sample = (-1i16).to_le_bytes();

pub enum Piece {
    /// So many frames of sound. With none, more bytes are needed.
    Sound(usize),
    /// `stored` frames in the file stand for `frames` of time.
    Gap { stored: usize, frames: u64 },
}

pub struct Gaps {
    /// Without a trigger, zeros are a silence that was recorded.
    zeros_are_gaps: bool,
    first_byte: u64,
    last_gap_end: Option<u64>,
}

impl Gaps {
    pub fn new(zeros_are_gaps: bool, first_byte: u64) -> Self {
        Self { zeros_are_gaps, first_byte, last_gap_end: None }
    }

    /// What `bytes`, which lie at `position` in the file, begin with. The caller must pass over a gap.
    pub fn first_piece(&mut self, bytes: &[u8], position: u64, is_last: bool) -> Piece {
        let samples: &[Sample] = bytes.as_chunks().0;
        // Every gap holds a long run of zeros, so a few probes clear most sound.
        let probes = samples.chunks(SECTOR_FRAMES / 2);
        let cleared = probes.take_while(|probe| !probe.starts_with(&[ZERO; 8])).map(<[_]>::len).sum::<usize>();
        for index in cleared.saturating_sub(2 * SECTOR_FRAMES)..samples.len() {
            let (rest, at) = (&samples[index..], position + 2 * index as u64);
            let found = if rest[0] == ZERO { self.blank(rest, at, is_last) } else { marker(rest, at, is_last) };
            match found {
                Some(gap @ Piece::Gap { stored, .. }) if index == 0 => {
                    self.last_gap_end = Some(at + 2 * stored as u64);
                    return gap;
                }
                Some(_) => return Piece::Sound(index),
                None => {}
            }
        }
        Piece::Sound(samples.len())
    }

    fn blank(&self, samples: &[Sample], at: u64, is_last: bool) -> Option<Piece> {
        let to_sector = frames_to_sector(at);
        if !self.zeros_are_gaps || (to_sector > 0 && at != self.first_byte) {
            return None;
        }
        // The few frames between the header and the first sector prove nothing alone.
        let wanted = to_sector + SECTOR_FRAMES;
        let stored = wanted.min(samples.len());
        if samples[..stored].iter().any(|&sample| sample != ZERO) {
            return None;
        }
        if stored < wanted && !is_last {
            return Some(Piece::Sound(0));
        }
        (stored == wanted || self.last_gap_end == Some(at)).then_some(Piece::Gap { stored, frames: stored as u64 })
    }
}

fn marker(samples: &[Sample], at: u64, is_last: bool) -> Option<Piece> {
    let mut sectors = 0u32;
    for (index, &sample) in samples.iter().take(SECTOR_FRAMES).enumerate() {
        match (index, sample) {
            (..COUNT_BITS, SET_BIT) => sectors |= 1 << index,
            (..COUNT_BITS, CLEAR_BIT) | (COUNT_BITS.., ZERO) => {}
            _ => return None,
        }
    }
    if samples.len() < SECTOR_FRAMES {
        return (!is_last).then_some(Piece::Sound(0));
    }
    // A program that edits the header moves the markers off the sectors. There they must count whole buffers.
    let is_in_place = frames_to_sector(at) == 0 || sectors.is_multiple_of(SECTORS_IN_BUFFER);
    let frames = u64::from(sectors) * SECTOR_FRAMES as u64;
    (is_in_place && (1..MOST_SECTORS).contains(&sectors)).then_some(Piece::Gap { stored: SECTOR_FRAMES, frames })
}

fn frames_to_sector(byte: u64) -> usize {
    ((byte / 2).wrapping_neg() % SECTOR_FRAMES as u64) as usize
}
