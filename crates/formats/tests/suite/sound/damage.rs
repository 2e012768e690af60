//! Sound that is cut, that arrives in pieces, or that claims too much.

use proptest::prelude::*;

use super::*;
use crate::pipes::{seeded, sizes};

fn flac_claiming(frames: u32) -> Vec<u8> {
    [&FLAC[..22], &frames.to_be_bytes(), &FLAC[26..]].concat()
}

/// Without the first frame, which holds the length.
fn bare_mp3() -> &'static [u8] {
    let tag = MP3.windows(4).position(|name| name == b"Xing" || name == b"Info").unwrap();
    &MP3[tag + MP3[tag..].windows(2).position(|sync| sync == &MP3[..2]).unwrap()..]
}

fn stereo_wav() -> Vec<u8> {
    wav(&fmt(1, 2, 24), &comment("before", 7), &pcm(&ramp(900)), &[])
}

#[test]
fn a_cut_file_gives_an_error_or_its_start_and_says_so() {
    let (stereo, mu_law, open_flac) = (stereo_wav(), wav(&fmt(7, 1, 8), &[], &[9; 3000], &[]), flac_claiming(0));
    for (kind, bytes) in [FLAC, MP3, OGG, M4A, ADPCM, &stereo, &mu_law, &open_flac, bare_mp3()].into_iter().enumerate()
    {
        let whole = read(bytes);
        assert_eq!(whole.damage, "");
        for len in (0..bytes.len()).step_by(37).chain(bytes.len() - 10..bytes.len()) {
            // A file that states no length does not show a cut between two frames.
            let is_unseen = kind >= 7 && matches!(bytes[len..], [0xFF, 0xE0..=0xFF, ..]);
            for cut in [open("a", &bytes[..len]), pipe(&bytes[..len])].map(|own| own.and_then(hear)).iter().flatten() {
                assert!(whole.samples.starts_with(&cut.samples), "{kind} at {len}");
                let is_whole = cut.samples.len() == whole.samples.len();
                assert!(!cut.damage.is_empty() || is_whole || is_unseen, "{kind} at {len}");
                assert!(len < bytes.len() * 9 / 10 || cut.samples.len() > whole.samples.len() / 3, "{kind} at {len}");
            }
        }
    }
}

#[test]
fn a_stream_without_a_length_shows_a_cut_inside_a_frame() {
    let damage = |format: &str, bytes: &[u8]| {
        SoundReader::from_reader("pipe".into(), Pipe::new(bytes, &[5]), format.parse().ok())
            .and_then(hear)
            .unwrap()
            .damage
    };
    assert!(damage("s16le:8000:2", &[1; 10]).contains("cut short"));
    assert_eq!([damage("s16le:8000:2", &[1; 12]), damage("s24le:8000", &[1, 1, 1, 0])], ["", ""]);
    assert_eq!(damage("", &[bare_mp3(), b"TAG", &[0xFF; 125]].concat()), "");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_chunking_gives_the_same_sound(kind in 0..8_usize, ruined in 0..40_000_usize, sizes in sizes()) {
        let (stereo, triggered) = (stereo_wav(), times::audiomoth(TRIGGERED, 488).0);
        let mut bytes = [FLAC, MP3, OGG, M4A, ADPCM, &stereo, &triggered, bare_mp3()][kind].to_vec();
        bytes.iter_mut().skip(ruined % 8000).take(ruined / 200).for_each(|byte| *byte = 0);
        let [whole, pieces] = [&[u64::MAX], &sizes[..]].map(|sizes| {
            let heard = SoundReader::from_reader("pipe".into(), Pipe::new(&bytes, sizes), None).and_then(hear);
            heard.map(|heard| (heard.samples, heard.damage, heard.notes))
        });
        prop_assert!(whole == pieces);
    }
}

#[test]
fn an_mp3s_gap_has_one_length_in_any_chunking() {
    // About half a frame, between two frames.
    for junk in 60..90 {
        let bytes = [&MP3[..2088], &vec![0; junk], &MP3[2088..2700]].concat();
        let [whole, pieces] = [u64::MAX, 1].map(|size| {
            SoundReader::from_reader("pipe".into(), Pipe::new(&bytes, &[size]), None).and_then(hear).unwrap().damage
        });
        assert_eq!(whole, pieces);
    }
}

fn atom(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    [&(8 + parts.concat().len() as u32).to_be_bytes(), name, &parts.concat()[..]].concat()
}

/// A fragment that lists four billion packets of no bytes.
fn m4a_of_empty_packets() -> Vec<u8> {
    let usual = |name: &[u8; 4]| {
        let at = M4A.windows(4).position(|own| own == name).unwrap() - 4;
        &M4A[at..][..u32::from_be_bytes(*M4A[at..].first_chunk().unwrap()) as usize]
    };
    let words =
        |name, words: &[u32]| atom(name, &[&words.iter().flat_map(|own| own.to_be_bytes()).collect::<Vec<_>>()]);
    let empty = [words(b"stts", &[0; 2]), words(b"stsc", &[0; 2]), words(b"stsz", &[0; 3]), words(b"stco", &[0; 2])];
    let info = atom(b"minf", &[usual(b"smhd"), &atom(b"stbl", &[usual(b"stsd"), &empty.concat()])]);
    let track = atom(b"trak", &[usual(b"tkhd"), &atom(b"mdia", &[usual(b"mdhd"), usual(b"hdlr"), &info])]);
    let index = atom(b"moov", &[usual(b"mvhd"), &track, &atom(b"mvex", &[&words(b"trex", &[0, 1, 1, 0, 0, 0])])]);
    let run = atom(b"traf", &[&words(b"tfhd", &[0, 1]), &words(b"trun", &[1, u32::MAX, 88])]);
    [usual(b"ftyp"), &index, &atom(b"moof", &[&words(b"mfhd", &[0, 1]), &run]), &words(b"mdat", &[0; 9])].concat()
}

#[test]
fn what_a_header_claims_is_not_allocated() {
    let claiming = |bytes: &[u8], name: &[u8], after: usize| {
        let at = bytes.windows(4).position(|own| own == name).unwrap() + after;
        [&bytes[..at], b"\x70\xFF\xFF\x70", &bytes[at + 4..]].concat()
    };
    let m4a = [b"stts", b"stsc", b"stco"].map(|name| claiming(M4A, name, 8));
    let wav = [b"fmt ", b"LIST", b"data"].map(|name| claiming(&stereo_wav(), name, 4));
    let others = [flac_claiming(u32::MAX), claiming(M4A, b"stsz", 12), claiming(M4A, b"stsz", 20)];
    for (kind, bytes) in m4a.iter().chain(&wav).chain(&others).enumerate() {
        let memory = allocation_counter::measure(|| {
            let heard = open("a", bytes).and_then(hear);
            assert!(heard.is_err() || heard.is_ok_and(|own| own.damage.contains("cut short")), "{kind}");
        });
        assert!(memory.bytes_max < 16 << 20, "{kind}: {memory:?}");
    }
    let error = pipe(&m4a_of_empty_packets()).and_then(hear).err().unwrap();
    assert!(error.cause.contains("hold no sound"), "{error}");
}

/// The Ogg file with one of its pages changed.
fn ogg_with(page: usize, change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    use symphonia::core::io::Monitor;
    let starts: Vec<_> = (0..OGG.len()).filter(|&at| OGG[at..].starts_with(b"OggS")).chain([OGG.len()]).collect();
    let (mut bytes, mut sum) = (OGG.to_vec(), symphonia::core::checksum::Crc32::new(0));
    let page = &mut bytes[starts[page]..starts[page + 1]];
    change(page);
    page[22..26].fill(0);
    sum.process_buf_bytes(page);
    page[22..26].copy_from_slice(&sum.crc().to_le_bytes());
    bytes
}

#[test]
fn an_ogg_file_has_limits() {
    // The page's time, and its number.
    let jump = ogg_with(2, |page| (page[11], page[18]) = (1, 99));
    let codebooks = ogg_with(1, |page| page[1000..1040].copy_from_slice(&b"BCV\x20\0\0\0\x02".repeat(5)));
    for (bytes, cause) in [(codebooks, "codebooks claim"), (jump, "at most a day")] {
        let error = pipe(&bytes).and_then(hear).err().unwrap();
        assert!(error.cause.contains(cause), "{error}");
    }
}
