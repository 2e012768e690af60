//! A WAV file's `fmt ` chunk.

use std::num::NonZeroU16;

use crate::sound::encoding::{Encoding, check_limits};

const PCM: u16 = 1;
const MICROSOFT_ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const IMA_ADPCM: u16 = 0x11;
const EXTENSIBLE: u16 = 0xFFFE;

pub struct WavFormat {
    pub rate: u32,
    pub channels: usize,
    /// `None` for a codec that symphonia decodes.
    pub encoding: Option<Encoding>,
    pub block_bytes: Option<NonZeroU16>,
    chunk: Vec<u8>,
}

impl WavFormat {
    pub fn parse(mut chunk: Vec<u8>) -> Result<Self, String> {
        let word = |at: usize| match chunk.get(at..at + 2) {
            Some(&[low, high]) => Ok(u16::from_le_bytes([low, high])),
            _ => Err(format!("the format chunk has only {} bytes", chunk.len())),
        };
        let (channels, rate) = (usize::from(word(2)?), u32::from(word(4)?) | u32::from(word(6)?) << 16);
        let (frame_bytes, bits) = (usize::from(word(12)?), usize::from(word(14)?));
        check_limits(rate, channels)?;
        let codec = if word(0)? == EXTENSIBLE { word(24)? } else { word(0)? };
        let encoding = match (codec, bits.div_ceil(8)) {
            (MICROSOFT_ADPCM | A_LAW | MU_LAW | IMA_ADPCM, _) => None,
            // Writers disagree on which end of a wider slot holds the sample.
            (PCM | FLOAT, bytes) if frame_bytes > bytes * channels => {
                return Err(format!(
                    "{bits}-bit samples in {channels} channels do not fill frames of {frame_bytes} bytes; \
                     convert the file to 16-bit or 32-bit WAV"
                ));
            }
            (PCM, 1) => Some(Encoding::U8),
            (PCM, 2) => Some(Encoding::S16Le),
            (PCM, 3) => Some(Encoding::S24Le),
            (PCM, 4) => Some(Encoding::S32Le),
            (FLOAT, 4) => Some(Encoding::F32Le),
            (FLOAT, 8) => Some(Encoding::F64Le),
            _ => {
                return Err(format!(
                    "codec {codec:#06x} with {bits}-bit samples is not supported; convert the file to PCM WAV or FLAC"
                ));
            }
        };
        let block_bytes = NonZeroU16::new(word(12)?);
        if matches!(codec, A_LAW | MU_LAW) {
            // symphonia takes these in one form only: not extensible, and with an empty extension.
            chunk = [&codec.to_le_bytes(), &chunk[2..16], &[0, 0]].concat();
        }
        chunk.resize(chunk.len().next_multiple_of(2), 0);
        Ok(Self { rate, channels, encoding, block_bytes, chunk })
    }

    /// The plainest header for `data_bytes` in this format, since symphonia refuses many real ones.
    pub fn plain_header(&self, data_bytes: Option<u64>) -> Vec<u8> {
        let data_bytes = data_bytes.and_then(|bytes| u32::try_from(bytes).ok()).unwrap_or(u32::MAX);
        let mut header = b"RIFF\xFF\xFF\xFF\xFFWAVEfmt ".to_vec();
        header.extend((self.chunk.len() as u32).to_le_bytes());
        header.extend(&self.chunk);
        header.extend(b"data");
        header.extend(data_bytes.to_le_bytes());
        header
    }
}
