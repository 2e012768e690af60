//! The ways to store an uncompressed sample, and their conversion to floats.

use std::str::FromStr;

use fearless_simd::{Level, dispatch};

/// How one sample is stored. All are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Encoding {
    U8,
    S16Le,
    /// In three bytes.
    S24Le,
    S32Le,
    F32Le,
    F64Le,
}

impl Encoding {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::S16Le => 2,
            Self::S24Le => 3,
            Self::S32Le | Self::F32Le => 4,
            Self::F64Le => 8,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32Le | Self::F64Le)
    }

    pub(super) fn convert(self, bytes: &[u8], samples: &mut [f32]) {
        dispatch!(Level::new(), _simd => self.convert_inlined(bytes, samples));
    }

    #[inline(always)]
    fn convert_inlined(self, bytes: &[u8], samples: &mut [f32]) {
        const FULL_SCALE_32: f32 = 2_147_483_648.0;
        match self {
            Self::U8 => each(bytes, samples, |[byte]| (f32::from(byte) - 128.0) / 128.0),
            Self::S16Le => each(bytes, samples, |pair| f32::from(i16::from_le_bytes(pair)) / 32768.0),
            Self::S24Le => each(bytes, samples, |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 / FULL_SCALE_32),
            Self::S32Le => each(bytes, samples, |four| i32::from_le_bytes(four) as f32 / FULL_SCALE_32),
            Self::F32Le => each(bytes, samples, f32::from_le_bytes),
            Self::F64Le => each(bytes, samples, |eight| f64::from_le_bytes(eight) as f32),
        }
    }
}

#[inline(always)]
fn each<const BYTES: usize>(bytes: &[u8], samples: &mut [f32], value: impl Fn([u8; BYTES]) -> f32) {
    for (sample, stored) in samples.iter_mut().zip(bytes.as_chunks().0) {
        *sample = value(*stored);
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "u8" => Ok(Self::U8),
            "s16le" | "s16_le" => Ok(Self::S16Le),
            "s24le" | "s24_3le" => Ok(Self::S24Le),
            "s32le" | "s32_le" => Ok(Self::S32Le),
            "f32le" | "float_le" => Ok(Self::F32Le),
            "f64le" | "float64_le" => Ok(Self::F64Le),
            "s24_le" => Err("S24_LE pads each sample to four bytes; record as S24_3LE or S32_LE".into()),
            _ => Err(format!("`{name}` is not an encoding; use u8, s16le, s24le, s32le, f32le or f64le")),
        }
    }
}

/// What a header would say of PCM that has none. Parsed from `ENCODING:RATE[:CHANNELS]`, such as `s16le:48000`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct RawFormat {
    pub encoding: Encoding,
    /// Frames a second.
    pub rate: u32,
    pub channels: usize,
}

impl RawFormat {
    pub(super) fn frame_bytes(self) -> usize {
        self.encoding.bytes() * self.channels
    }
}

impl FromStr for RawFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (encoding, rate, channels) = match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [encoding, rate] => (encoding, rate, "1"),
            [encoding, rate, channels] => (encoding, rate, channels),
            _ => return Err(format!("`{text}` is not ENCODING:RATE[:CHANNELS], such as s16le:48000:1")),
        };
        let encoding = encoding.parse()?;
        let rate = rate.parse().map_err(|_| format!("`{rate}` is not a rate in hertz, such as 48000"))?;
        let channels = channels.parse().map_err(|_| format!("`{channels}` is not a number of channels"))?;
        check_limits(rate, channels)?;
        Ok(Self { encoding, rate, channels })
    }
}

pub fn check_limits(rate: u32, channels: usize) -> Result<(), String> {
    if !(1_000..=768_000).contains(&rate) {
        return Err(format!("the sample rate is {rate} Hz; 1000 to 768000 Hz can be read"));
    }
    if !(1..=64).contains(&channels) {
        return Err(format!("there are {channels} channels; 1 to 64 can be read"));
    }
    Ok(())
}
