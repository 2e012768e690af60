//! Recognises recordings that share samples, lest a copy be tested against its original.

use std::collections::HashMap;

use groundsense_core::features::Layout;
use groundsense_data::{Error, Notice};

use super::pieces::Piece;
use crate::Observer;

/// The frames in one fingerprint. Each differs from the one before, since all silences are alike.
const FRAMES: usize = 48;
/// About one frame in two to this power begins a fingerprint.
const RARITY: u32 = 9;

/// Hashes of the start of `frames`, and of places that their own values choose, so that a stretch cut
/// from the middle has the same ones.
pub fn of(frames: &[f32], layout: Layout) -> Vec<u32> {
    let vibrations = frames.chunks_exact(layout.width()).map(|frame| &frame[..layout.vibration()]);
    let mut changes = vibrations.clone().zip(vibrations.skip(1)).filter(|(last, frame)| last != frame);
    let is_anchor = |(last, frame): &(&[f32], &[f32])| {
        let mixed =
            last[0].to_bits().rotate_left(13) ^ frame[0].to_bits() ^ frame[frame.len() - 1].to_bits().rotate_left(7);
        mixed.wrapping_add(1).wrapping_mul(0x9e37_79b9).leading_zeros() >= RARITY
    };
    let mut found = Vec::new();
    while found.is_empty() || changes.find(is_anchor).is_some() {
        let mut hasher = crc32fast::Hasher::new();
        let hashed = changes.by_ref().take(FRAMES).inspect(|(_, frame)| hasher.update(bytemuck::cast_slice(frame)));
        if hashed.count() < FRAMES {
            break;
        }
        found.push(hasher.finalize());
    }
    found
}

/// Puts pieces that share samples in one group and fold.
pub fn join(pieces: &mut [Piece], observer: &dyn Observer) {
    let mut owners = HashMap::new();
    for index in 0..pieces.len() {
        for fingerprint in pieces[index].fingerprints.clone() {
            let (owner, from) = (&pieces[*owners.entry(fingerprint).or_insert(index)], pieces[index].group);
            if owner.group != from {
                let cause = format!("shares samples with {}, so the two count as one group", owner.name);
                observer.notice(Notice::Note(Error::in_file(&pieces[index].name, cause)));
                let (group, fold) = (owner.group, owner.span.fold.clone());
                for piece in pieces.iter_mut().filter(|piece| piece.group == from) {
                    (piece.group, piece.span.fold) = (group, fold.clone());
                }
            }
        }
    }
}
