//! A rosbag2 folder: the database, then perhaps its `metadata.yaml`, then perhaps its write-ahead log.

#![no_main]

#[path = "common/bag.rs"]
mod bag;
#[path = "common/folder.rs"]
mod folder;

/// The log with its frames' checksums made right, so that their pages are read.
fn repaired(log: &[u8]) -> Vec<u8> {
    let mut log = log.to_vec();
    let Some((header, frames)) = log.split_first_chunk_mut::<32>() else { return log };
    let word = if header[3] & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
    let add = |sums: [u32; 2], bytes: &[u8]| {
        bytes.as_chunks::<4>().0.chunks_exact(2).fold(sums, |[first, second], pair| {
            let first = first.wrapping_add(word(pair[0])).wrapping_add(second);
            [first, second.wrapping_add(word(pair[1])).wrapping_add(first)]
        })
    };
    let mut sums = add([0, 0], &header[..24]);
    for frame in frames.chunks_exact_mut(24 + usize::from(u16::from_be_bytes([header[10], header[11]]))) {
        sums = add(add(sums, &frame[..8]), &frame[24..]);
        frame[16..24].copy_from_slice(sums.map(u32::to_be_bytes).as_flattened());
    }
    log
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut pieces = folder::pieces(input);
    let database = folder::put("drive_0.db3", pieces.next());
    let metadata = pieces.next();
    folder::put("metadata.yaml", metadata);
    folder::put("drive_0.db3-wal", pieces.next().map(repaired).as_deref());
    bag::read(if metadata.is_some() { database.parent().unwrap() } else { &database });
});
