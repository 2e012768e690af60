//! Finds the frames that an MP3 has lost. They carry no times, and symphonia passes over ruined ones without a word.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::sound::input::Input;

/// symphonia hides its position. Fed so few bytes at a time, it is never further than this from the count.
const SIP_BYTES: usize = 16;
/// A tag at the end of a file may hold this many stretches that look like frames.
const MOST_STRAY_PACKETS: u64 = 8;

pub struct CountedInput {
    input: BufReader<Input>,
    count: Arc<AtomicU64>,
    bytes_read: u64,
}

impl Read for CountedInput {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // The count must not depend on the pieces in which a stream arrives.
        let sip = bytes.len().min(SIP_BYTES - self.bytes_read as usize % SIP_BYTES);
        let read = self.input.read(&mut bytes[..sip])?;
        self.bytes_read += read as u64;
        self.count.store(self.bytes_read.next_multiple_of(SIP_BYTES as u64), Ordering::Relaxed);
        Ok(read)
    }
}

#[derive(Default)]
pub struct Mp3Losses {
    count: Arc<AtomicU64>,
    count_at_last_packet: u64,
    kind: Option<[u8; 3]>,
    packets: u64,
    packet_bytes: u64,
    stray_packets: u64,
}

impl Mp3Losses {
    pub fn watch(input: Input) -> (Self, CountedInput) {
        let losses = Self::default();
        let count = Arc::clone(&losses.count);
        (losses, CountedInput { input: BufReader::with_capacity(32 << 10, input), count, bytes_read: 0 })
    }

    /// How many packets would have filled the bytes passed over before this one, which is exact at a constant bit rate.
    /// `None` if the packet is of another version, layer, rate or number of channels than the first.
    pub fn packets_lost_before(&mut self, packet: &[u8]) -> Option<u64> {
        let &[_, version_and_layer, rates, mode] = packet.first_chunk()?;
        let kind = [version_and_layer & 0x1E, rates & 0x0C, u8::from(mode >> 6 == 3)];
        if *self.kind.get_or_insert(kind) != kind {
            self.stray_packets += 1;
            return None;
        }
        let count = self.count.load(Ordering::Relaxed);
        let passed = (count - self.count_at_last_packet).saturating_sub(packet.len() as u64);
        let has_lost = self.packets > 0 && passed > 2 * SIP_BYTES as u64;
        let lost =
            if has_lost { (passed as f64 * self.packets as f64 / self.packet_bytes as f64).round() } else { 0.0 };
        (self.count_at_last_packet, self.stray_packets) = (count, 0);
        self.packets += 1;
        self.packet_bytes += packet.len() as u64;
        Some(lost as u64)
    }

    pub fn ends_in_another_format(&self) -> bool {
        self.stray_packets > MOST_STRAY_PACKETS
    }
}
