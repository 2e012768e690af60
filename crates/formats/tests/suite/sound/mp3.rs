//! The MP3 decoder against symphonia's, on random frames that use far more of the format than an encoder does.

use std::io::Cursor;

use symphonia::core::formats::FormatReader;
use symphonia::core::io::MediaSourceStream;
use symphonia::default::formats::MpaReader;

use super::read;

/// The versions, as a header gives them.
const MPEG_1: usize = 3;
const MPEG_2: usize = 2;
const MPEG_2_5: usize = 0;
const MONO: usize = 0b1100;
const STEREO: usize = 0b0000;
const MID_SIDE: usize = 0b0110;
const INTENSITY: usize = 0b0101;

struct Writer {
    bits: Vec<bool>,
    state: u64,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % limit
    }

    fn put(&mut self, fields: &[(usize, usize)]) {
        self.bits.extend(fields.iter().flat_map(|&(len, value)| (0..len).rev().map(move |at| value >> at & 1 == 1)));
    }

    fn random(&mut self, len: usize) {
        for _ in 0..len {
            let bit = self.below(2);
            self.put(&[(1, bit)]);
        }
    }

    /// One channel's side information, for `len` bits that are enough whatever they hold.
    fn granule(&mut self, version: usize, len: usize, shape: usize) {
        self.put(&[(12, len), (9, len.saturating_sub(170) / 36), (8, 170)]);
        self.random(if version == MPEG_1 { 4 } else { 9 });
        self.put(&[(1, usize::from(shape > 0))]);
        if shape > 0 {
            self.put(&[(2, shape), (1, 0)]);
        }
        for _ in 0..if shape > 0 { 2 } else { 3 } {
            let code = self.below(32);
            self.put(&[(5, if matches!(code, 4 | 14) { 24 } else { code })]);
        }
        self.random(if shape > 0 { 9 } else { 7 } + if version == MPEG_1 { 3 } else { 2 });
    }
}

/// Frames at the highest bit rate. Those after the first begin in the one before.
fn random_frames(version: usize, rate: usize, mode: usize) -> Vec<u8> {
    let mut own = Writer { bits: Vec::new(), state: (version * 100 + rate * 16 + mode) as u64 };
    let (is_first, channels) = (version == MPEG_1, if mode == MONO { 1 } else { 2 });
    let hertz = [44_100, 48_000, 32_000][rate] / [4, 0, 2, 1][version];
    let (granules, bytes) = if is_first { (2, 144 * 320_000 / hertz) } else { (1, 72 * 64_000 / hertz) };
    for frame in 0..24 {
        let start = own.bits.len();
        own.put(&[(11, 0x7FF), (2, version), (3, 0b011), (4, if is_first { 14 } else { 8 }), (2, rate), (2, 0)]);
        own.put(&[(4, mode), (4, 0), (if is_first { 9 } else { 8 }, 5 * frame.min(1))]);
        own.put(&[(if is_first { 7 - 2 * channels } else { channels }, 0)]);
        // Only long blocks share scale factors.
        let shapes = [[0, 0], [1, 2], [2, 3]][frame % 3];
        if is_first && shapes == [0, 0] {
            own.random(4 * channels)
        } else {
            own.put(&[(if is_first { 4 * channels } else { 0 }, 0)])
        }
        let room = (8 * (bytes - 44) / (granules * channels)).min(4095);
        for at in 0..granules * channels {
            let len = if mode & INTENSITY == INTENSITY && at % 2 == 1 { 180 + own.below(150) } else { room };
            own.granule(version, len, if is_first { shapes[at / channels] } else { [0, 1, 2, 2, 3][frame % 5] });
        }
        own.random(8 * bytes - (own.bits.len() - start));
    }
    own.bits.chunks(8).map(|byte| byte.iter().fold(0, |value, &bit| value << 1 | u8::from(bit))).collect()
}

fn symphonias(bytes: Vec<u8>) -> Vec<f32> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut packets = MpaReader::try_new(stream, Default::default()).unwrap();
    let codec = packets.tracks()[0].codec_params.as_ref().unwrap().audio().unwrap();
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).unwrap();
    let (mut all, mut samples) = (Vec::new(), Vec::new());
    while let Ok(Some(packet)) = packets.next_packet() {
        decoder.decode(&packet).unwrap().copy_to_vec_interleaved(&mut samples);
        all.append(&mut samples);
    }
    all
}

#[test]
fn random_frames_are_decoded_as_symphonia_does() {
    for (version, rate) in
        [MPEG_1, MPEG_2, MPEG_2_5].into_iter().flat_map(|version| [0, 1, 2].map(|rate| (version, rate)))
    {
        // symphonia departs from the standard in the intensity stereo of MPEG 2, and in mixed blocks.
        for &mode in &[MONO, STEREO, MID_SIDE, INTENSITY, INTENSITY | MID_SIDE][..if version == MPEG_1 { 5 } else { 3 }]
        {
            let bytes = random_frames(version, rate, mode);
            let (heard, expected) = (read(&bytes), symphonias(bytes));
            let pairs = heard.samples.iter().zip(&expected).map(|(own, other)| (own.unwrap() - other, other));
            let [error, size] = pairs.fold([0.0; 2], |[error, size], (gap, own)| [error + gap * gap, size + own * own]);
            assert!(heard.damage.is_empty() && expected.len() > 10_000, "{}", heard.damage);
            assert!(error < 1e-11 * size, "version {version}, rate {rate}, mode {mode}: {error} of {size}");
        }
    }
}
