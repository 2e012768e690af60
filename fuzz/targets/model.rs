//! Model files of every job. Whatever opens must also run.
#![no_main]

#[path = "../../crates/groundsense/tests/suite/model_files/exercise.rs"]
mod exercise;

use groundsense_core::model::{Job, open};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

const ODD_FLOATS: [f32; 8] = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-42, 1e20, -1.0, 0.0];

fuzz_target!(|file: &[u8]| {
    let _ = open(file, Job::Terrain);
    exercise::run(file);
});

// Most of a file is weights, and a byte more or less spoils all that follows it. So most changes are to whole words,
// near the small numbers that give the file its shape.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let words = data[..size].as_chunks_mut::<4>().0;
    let is_count = |at: &usize| (1..1 << 20).contains(&u32::from_le_bytes(words[*at]));
    let counts: Vec<usize> = (0..words.len()).filter(is_count).collect();
    let [kind, step, pick @ ..] = seed.wrapping_mul(0x9e37_79b1).to_be_bytes().map(usize::from);
    let Some(&count) = counts.get((pick[0] << 8 | pick[1]) % counts.len().max(1)).filter(|_| kind % 4 > 0) else {
        return fuzzer_mutate(data, size, max_size);
    };
    // An array's values begin at the next whole vector.
    let near = if kind & 4 == 0 { count + step / 8 % 4 } else { (count + 1).next_multiple_of(16) + step / 8 % 8 };
    let near = near.min(words.len() - 1);
    match kind % 4 {
        1 => words[near] = ODD_FLOATS[step % 8].to_le_bytes(),
        2 => words[count] = u32::from_le_bytes(words[count]).wrapping_add_signed(step as i32 % 8 - 4).to_le_bytes(),
        _ => _ = fuzzer_mutate(&mut words[near], 4, 4),
    }
    size
});
