//! Decodes the frames of an MP3 file. Decoding is most of a job on MP3 clips, and the libraries take three times as long.

mod granule;
mod huffman;
mod losses;
mod stereo;
mod synthesis;
mod tables;

use fearless_simd::{Level, Simd, dispatch};
use symphonia::core::packet::Packet;

use granule::{Factors, Granule};
use huffman::Bits;
pub use losses::Mp3Losses;
use synthesis::Synthesis;

const SUBBANDS: usize = 32;
/// The lines of a subband in a granule, and its samples.
const SLOTS: usize = 18;
const LINES: usize = SUBBANDS * SLOTS;
/// A frame's sound may begin so many bytes before it.
const RESERVOIR: usize = 511;

/// The first four bytes of a frame.
struct Header {
    /// Its place in the tables.
    rate: usize,
    channels: usize,
    is_mpeg1: bool,
    has_checksum: bool,
    has_mid_side: bool,
    has_intensity: bool,
}

impl Header {
    /// `None` unless it is of layer III.
    fn of(frame: &[u8]) -> Option<Self> {
        let &[_, kind, rates, mode] = frame.first_chunk()?;
        let (version, rate) = ([Some(2), None, Some(1), Some(0)][usize::from(kind >> 3 & 3)]?, rates >> 2 & 3);
        (kind >> 1 & 3 == 1 && rate < 3).then_some(Self {
            rate: 3 * version + usize::from(rate),
            channels: if mode >> 6 == 3 { 1 } else { 2 },
            is_mpeg1: version == 0,
            has_checksum: kind & 1 == 0,
            has_mid_side: mode & 0xE0 == 0x60,
            has_intensity: mode & 0xD0 == 0x50,
        })
    }
}

#[derive(Default)]
pub struct Decoder {
    reservoir: Vec<u8>,
    channels: Vec<Synthesis>,
}

impl Decoder {
    /// Frames are missing, so the bytes that the next ones borrow are too.
    pub fn lose_reservoir(&mut self) {
        self.reservoir.clear();
    }

    /// Writes the interleaved samples of `packet`, and returns their rate and channels. `None` if it is damaged.
    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Option<(u32, usize)> {
        let header = Header::of(&packet.data)?;
        self.channels.resize_with(header.channels, || Synthesis::SILENT);
        let decoded = dispatch!(Level::new(), simd => self.decode_inlined(simd, &header, &packet.data, samples));
        self.reservoir.drain(..self.reservoir.len().saturating_sub(if decoded.is_some() { RESERVOIR } else { 0 }));
        let [before, after] =
            [packet.trim_start, packet.trim_end].map(|frames| frames.get() as usize * header.channels);
        samples.truncate(samples.len().saturating_sub(after));
        samples.drain(..before.min(samples.len()));
        decoded.map(|()| (tables::RATES[header.rate], header.channels))
    }

    #[inline(always)]
    fn decode_inlined<S: Simd>(
        &mut self,
        simd: S,
        header: &Header,
        frame: &[u8],
        samples: &mut Vec<f32>,
    ) -> Option<()> {
        let (channels, mut side) =
            (header.channels, Bits { bytes: frame, place: 32 + 16 * usize::from(header.has_checksum) });
        let (count, borrowed) = if header.is_mpeg1 { (2, side.take(9)) } else { (1, side.take(8)) };
        side.take(if header.is_mpeg1 { 7 - 2 * channels } else { channels } as u32);
        let kept = [0, 1].map(|channel| if header.is_mpeg1 && channel < channels { side.take(4) } else { 0 });
        let mut granules = [Granule::read(&mut side, header)?; 4];
        for granule in &mut granules[1..count * channels] {
            *granule = Granule::read(&mut side, header)?;
        }
        let mut start = 8 * (self.reservoir.len() as isize - borrowed as isize);
        self.reservoir.extend_from_slice(frame.get(side.place / 8..)?);

        samples.resize(count * channels * LINES, 0.0);
        let (mut factors, mut lines) = ([Factors { values: [0; _], limits: [0; _] }; 2], [[0.0; LINES]; 2]);
        for (at, (granules, samples)) in
            granules.chunks_mut(channels).zip(samples.chunks_mut(channels * LINES)).enumerate()
        {
            for (channel, granule) in granules.iter_mut().enumerate() {
                // A stream that was joined midway lacks the bytes that its first granules borrow.
                if let Ok(place) = usize::try_from(start) {
                    let (mut bits, end) = (Bits { bytes: &self.reservoir, place }, place + granule.bits);
                    granule.read_factors(&mut bits, header, channel, at * kept[channel], &mut factors[channel]);
                    if bits.place > end || end > 8 * self.reservoir.len() {
                        return None;
                    }
                    huffman::read_lines(bits, end, granule, &mut lines[channel]);
                    granule.scale(&factors[channel], &mut lines[channel]);
                }
                start += granule.bits as isize;
            }
            if header.has_mid_side || header.has_intensity {
                stereo::part(header, &granules[1], &factors[1], &mut lines);
            }
            for (channel, synthesis) in self.channels.iter_mut().enumerate() {
                let made = synthesis.run(simd, &granules[channel], &lines[channel]);
                match channels {
                    1 => samples.copy_from_slice(made),
                    _ => {
                        samples.as_chunks_mut::<2>().0.iter_mut().zip(made).for_each(|(pair, &own)| pair[channel] = own)
                    }
                }
            }
        }
        Some(())
    }
}
