//! What the chunks around a WAV file's samples say about the recording.

use crate::sound::began::{self, Began};

pub type ChunkId = [u8; 4];

/// The name and the size that begin a chunk.
pub fn chunk_header(bytes: &[u8]) -> Option<(ChunkId, u64)> {
    let (id, rest) = bytes.split_first_chunk::<4>()?;
    let size = u32::from_le_bytes(*rest.first_chunk()?);
    id.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some((*id, size.into()))
}

/// Whether the first nine bytes after the samples are neither padding nor a tag that a program appended.
pub fn could_be_sound(bytes: &[u8]) -> bool {
    const TAGS: [&[u8]; 9] = [b"LIST", b"ID3", b"id3 ", b"TAG", b"APET", b"guan", b"bext", b"iXML", b"cue "];
    bytes.len() > 8 && !TAGS.iter().any(|tag| bytes.starts_with(tag) || bytes[1..].starts_with(tag))
}

#[derive(Default)]
pub struct Tags {
    comment: String,
    artist: String,
    guano: String,
    broadcast: Vec<u8>,
}

impl Tags {
    pub const CHUNKS: [&ChunkId; 3] = [b"LIST", b"guan", b"bext"];

    pub fn add(&mut self, id: &ChunkId, body: Vec<u8>) {
        match id {
            b"LIST" => self.add_info(body.strip_prefix(b"INFO").unwrap_or_default()),
            b"guan" => self.guano = text(&body),
            b"bext" => self.broadcast = body,
            _ => {}
        }
    }

    fn add_info(&mut self, mut list: &[u8]) {
        while let Some((id, size)) = chunk_header(list) {
            let (body, rest) = list[8..].split_at((size as usize).min(list.len() - 8));
            match &id {
                b"ICMT" => self.comment = text(body),
                b"IART" => self.artist = text(body),
                _ => {}
            }
            list = rest.strip_prefix(&[0]).unwrap_or(rest);
        }
    }

    /// A comment that names a deployment leaves the recorder's name to the artist field.
    pub fn is_audiomoth(&self) -> bool {
        [&self.comment, &self.artist, &self.guano].iter().any(|text| text.contains("AudioMoth"))
            || (self.comment.starts_with("Recorded at ") && self.comment.contains(" during deployment "))
    }

    /// Both the amplitude trigger and the frequency trigger are described in these words.
    pub fn is_triggered(&self) -> bool {
        self.is_audiomoth() && self.comment.contains("threshold was")
    }

    pub fn began(&self, rate: u32) -> Option<Began> {
        began::from_audiomoth(&self.comment)
            .filter(|_| self.is_audiomoth())
            .or_else(|| began::from_guano(&self.guano))
            .or_else(|| began::from_broadcast(&self.broadcast, rate))
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
