//! Files that are cut, claim too much, or have a sound checksum over unsound contents.

use std::fs;

use groundsense::{terrain, vehicle};
use groundsense_core::classify::{Classifier, LEAF, Tag};
use groundsense_core::model::{HEADER_BYTES, MOST_BYTES};
use groundsense_learn::Words;

use super::{exercise, released, released_models};
use crate::support::Site;

fn word(file: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(file.as_chunks().0[at])
}

fn with_word(file: &[u8], at: usize, value: u32) -> Vec<u8> {
    let mut file = file.to_vec();
    file.as_chunks_mut().0[at] = value.to_le_bytes();
    file
}

#[test]
fn whatever_opens_also_runs() {
    for model in released_models("") {
        let (file, mut outcomes) = (fs::read(&model).unwrap(), [0; 2]);
        for choice in [1, 64, 128, 192] {
            assert!(exercise::run(&with_word(&file, HEADER_BYTES / 4 - 1, choice << 24)), "{model:?}");
        }
        // Small numbers give a file its shape. A float may follow one, or an array at the next whole vector.
        let counts = (HEADER_BYTES / 4..file.len() / 4 - 16).filter(|&at| (1..1 << 20).contains(&word(&file, at)));
        let counts: Vec<usize> = counts.collect();
        for &at in counts.iter().step_by(counts.len().div_ceil(60)) {
            let counts = [0, word(&file, at) - 1, word(&file, at) + 1, u32::MAX].map(|value| (at, value));
            let floats = [f32::NAN, f32::MAX, -0.5]
                .into_iter()
                .flat_map(|value| [at + 1, (at + 1).next_multiple_of(16)].map(|at| (at, value.to_bits())));
            for (at, value) in counts.into_iter().chain(floats) {
                outcomes[usize::from(exercise::run(&with_word(&file, at, value)))] += 1;
            }
        }
        assert!(!outcomes.contains(&0), "{model:?}");
    }
}

#[test]
fn a_cut_file_is_refused_wherever_it_ends() {
    let file = fs::read(released("2/vehicle-paper-mlp.model")).unwrap();
    for len in 1..file.len() {
        let error = vehicle::Model::from_bytes(&file[..len]).err().unwrap().to_string();
        assert!(error.contains(&format!("cut short: it ends at byte {len}")), "{error}");
    }
}

#[test]
fn no_more_is_read_than_the_header_claims_and_a_model_may_have() {
    let (site, file) = (Site::new(), fs::read(released("2/terrain-budget.model")).unwrap());
    let load = |file: &[u8]| {
        let (path, mut outcome) = (site.write("long.model", file), None);
        fs::File::options().write(true).open(&path).unwrap().set_len(16 << 20).unwrap();
        let memory = allocation_counter::measure(|| outcome = Some(site.attempt(|_| terrain::Model::load(&path))));
        assert!(memory.bytes_max < 1 << 20, "{memory:?}");
        outcome.unwrap()
    };
    assert!(load(&file).done().bytes() == file);
    load(&with_word(&file, 4, MOST_BYTES as u32))
        .fails_with("long.model: the model's header claims more than the 1 GiB");
}

/// Each would be walked once for every tree that leads to it, so a small file could take hours for one answer.
#[test]
fn trees_may_not_share_nodes() {
    let opens = |roots: [u32; 2], link: u32| {
        let mut words = vec![Tag::Boosted as u32];
        for array in [&roots[..], &[0, 0, LEAF, link, 0, 0, LEAF, LEAF], &[0; 2]] {
            words.push(array.len() as u32);
            words.resize(words.len().next_multiple_of(16), 0);
            words.extend(array);
        }
        Classifier::read(&mut Words::from_bytes(bytemuck::cast_slice(&words)).reader(), 1, 2).is_ok()
    };
    assert!(opens([0, 1], LEAF) && opens([LEAF, 0], 1));
    assert!(!opens([0, 1], 1) && !opens([0, 0], LEAF) && !opens([LEAF, 0], 0));
}
