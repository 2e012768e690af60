//! Samples to a WAV file.

const HEADER_BYTES: usize = 44;

/// A 16-bit PCM WAV file of interleaved `samples`, which are rounded, and clipped at full scale 1.
pub fn wav_bytes(samples: &[f32], rate: u32, channels: usize) -> Vec<u8> {
    // Past 4 GB the largest size stands for "to the end of the file".
    let size = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX).to_le_bytes();
    let (data_bytes, frame_bytes) = (2 * samples.len(), 2 * channels);
    let mut bytes = Vec::with_capacity(HEADER_BYTES + data_bytes);
    bytes.extend(b"RIFF");
    bytes.extend(size(HEADER_BYTES - 8 + data_bytes));
    bytes.extend(b"WAVEfmt \x10\0\0\0\x01\0");
    bytes.extend((channels as u16).to_le_bytes());
    bytes.extend(rate.to_le_bytes());
    bytes.extend(size(rate as usize * frame_bytes));
    bytes.extend((frame_bytes as u16).to_le_bytes());
    bytes.extend(b"\x10\0data");
    bytes.extend(size(data_bytes));
    bytes.extend(samples.iter().flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()));
    bytes
}
