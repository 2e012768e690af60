//! Joins the pages of one Ogg stream into packets.

use super::pages::Page;

/// Only comments, which may hold pictures and are not used, are longer.
const KEPT_PACKET_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Packets {
    pub stream: u32,
    next_page: u32,
    /// `None` inside a packet whose beginning is lost.
    partial: Option<Vec<u8>>,
    pub has_lost: bool,
    pub has_ended: bool,
}

impl Packets {
    /// Those of the stream that begins with this `page`.
    pub fn starting_at(page: &Page) -> Self {
        Self { stream: page.stream, next_page: page.number, ..Self::default() }
    }

    pub fn ending_in(&mut self, page: &Page) -> Vec<Vec<u8>> {
        if page.number != self.next_page {
            (self.has_lost, self.partial) = (true, None);
        }
        if !page.continues_packet {
            self.partial = Some(Vec::new());
        }
        (self.next_page, self.has_ended) = (page.number.wrapping_add(1), page.is_last);
        let (mut packets, mut body) = (Vec::new(), page.body.as_slice());
        for &bytes in &page.segment_bytes {
            let segment;
            (segment, body) = body.split_at(bytes.into());
            if let Some(packet) = self.partial.as_mut().filter(|packet| packet.len() < KEPT_PACKET_BYTES) {
                packet.extend(segment);
            }
            if bytes < u8::MAX {
                packets.extend(self.partial.replace(Vec::new()));
            }
        }
        packets
    }
}
