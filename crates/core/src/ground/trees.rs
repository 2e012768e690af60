//! A sum of full trees. Every test is made for every pose, which suits vectors better than a walk.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Lanes;
use crate::model::{ModelError, Reader};
use crate::simd::{level, load};

/// The leaves of a tree.
pub const LEAVES: usize = 16;

/// Node `n`, counted from 1, leads to `2n` where its feature is at most its threshold, and else to `2n + 1`.
/// The nodes from [`LEAVES`] on are the leaves.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Tree {
    pub features: [u32; LEAVES],
    pub thresholds: [f32; LEAVES],
    pub leaves: [f32; LEAVES],
}

pub(crate) fn read<'a>(reader: &mut Reader<'a>, dims: usize) -> Result<&'a [Tree], ModelError> {
    let trees = reader.array::<Tree>()?;
    ModelError::check(trees.iter().flat_map(|tree| tree.features).all(|feature| (feature as usize) < dims), "trees")
        .map(|()| trees)
}

/// The sum of the leaves that each lane of `features` reaches.
pub fn sum(trees: &[Tree], features: &[Lanes]) -> Lanes {
    #[simd]
    fn run<S: Simd>(simd: S, trees: &[Tree], features: &[Lanes]) -> Lanes {
        let mut total = f32x16::splat(simd, 0.0);
        for tree in trees {
            let mut values = [total; 2 * LEAVES];
            for leaf in 0..LEAVES {
                values[LEAVES + leaf] = f32x16::splat(simd, tree.leaves[leaf]);
            }
            for node in (1..LEAVES).rev() {
                let is_above = load(simd, &features[tree.features[node] as usize]).simd_gt(tree.thresholds[node]);
                values[node] = is_above.select(values[2 * node + 1], values[2 * node]);
            }
            total += values[1];
        }
        total.into()
    }
    dispatch!(level(), simd => run(simd, trees, features))
}
