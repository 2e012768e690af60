//! Which kind of sound file some bytes begin.

use std::io;
use std::path::Path;

use super::input::Input;

/// The extensions of sound files, in lower case. Opus is here so that it is refused with advice.
pub const EXTENSIONS: &[&str] = &["wav", "wave", "bwf", "rf64", "flac", "mp3", "ogg", "oga", "opus", "m4a"];

const SIGNATURE_BYTES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Wav,
    Flac,
    Ogg,
    Mp3,
    Mp4,
}

pub(super) fn is_named_as_sound(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Whether `path` has the extension of a sound file, or is a regular file that begins as one does.
pub fn is_sound(path: &Path) -> bool {
    let begins_as_sound = || {
        let head = Input::open(path).and_then(|mut input| input.next_bytes(SIGNATURE_BYTES)).unwrap_or_default();
        // Most MP4 files are films or pictures.
        let is_audio = |container| container != Container::Mp4 || head.ends_with(b"M4A ");
        id3_bytes(&head).is_some() || Container::of(&head).is_some_and(is_audio)
    };
    let is_held = matches!(crate::held::get(path), Some(crate::held::Held::Sound(..)));
    // Looking into a pipe would use up its bytes.
    is_held || is_named_as_sound(path) || (path.is_file() && begins_as_sound())
}

impl Container {
    /// Passes any ID3 tags, which can hold megabytes of pictures, and names what follows them.
    pub fn find(input: &mut Input) -> io::Result<Option<Self>> {
        while let Some(bytes) = id3_bytes(input.peek(SIGNATURE_BYTES)?) {
            input.pass(bytes)?;
        }
        let was_tagged = input.position() > 0;
        // Taggers leave padding that they do not count.
        Ok(Self::of(input.peek(SIGNATURE_BYTES)?).or(was_tagged.then_some(Self::Mp3)))
    }

    fn of(head: &[u8]) -> Option<Self> {
        match head.split_first_chunk::<4>()? {
            (b"RIFF" | b"RF64" | b"BW64", [_, _, _, _, b'W', b'A', b'V', b'E']) => Some(Self::Wav),
            (b"fLaC", _) => Some(Self::Flac),
            (b"OggS", _) => Some(Self::Ogg),
            (_, [b'f', b't', b'y', b'p', ..]) => Some(Self::Mp4),
            (&[0xFF, kind, rates, _], _) => {
                // The sync bits alone would also match the mark that begins UTF-16 text.
                let is_layer_3 = kind & 0xE6 == 0xE2 && kind & 0x18 != 0x08;
                (is_layer_3 && (1..15).contains(&(rates >> 4)) && rates & 0x0C != 0x0C).then_some(Self::Mp3)
            }
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wav => "WAV",
            Self::Flac => "FLAC",
            Self::Ogg => "Ogg",
            Self::Mp3 => "MP3",
            Self::Mp4 => "M4A",
        }
    }
}

fn id3_bytes(head: &[u8]) -> Option<u64> {
    let [b'I', b'D', b'3', 2..=4, _, flags, size @ ..] = head.first_chunk::<10>()? else { return None };
    let footer = if flags & 0x10 == 0 { 0 } else { 10 };
    Some(10 + footer + size.iter().fold(0, |bytes, seven_bits| bytes << 7 | u64::from(seven_bits & 0x7F)))
}
