//! Gradient-boosted trees whose leaves hold a score for every class.

use core::ops::Range;

use super::{Predict, Shape};
use crate::model::{ModelError, Reader};
use crate::simd::softmax_rows;

/// Set in a link that leads to a leaf, not to a [`Node`].
pub const LEAF: u32 = 1 << 31;

/// A branch of a tree.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Node {
    /// The feature that is tested.
    pub feature: u32,
    /// Values above it take the second link.
    pub threshold: f32,
    /// Each leads to a leaf or to a later node of the same tree.
    pub links: [u32; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Boosted<'a> {
    roots: &'a [u32],
    nodes: &'a [Node],
    leaves: &'a [f32],
}

impl<'a> Boosted<'a> {
    pub fn read(reader: &mut Reader<'a>, shape: Shape) -> Result<Self, ModelError> {
        let (roots, nodes, leaves) = (reader.array::<u32>()?, reader.array::<Node>()?, reader.array::<f32>()?);
        // Each tree has its own stretch of the nodes, where links only lead onward, so a row meets no node twice.
        let leads_into = |link: u32, open: Range<usize>| match link & LEAF {
            0 => open.contains(&(link as usize)),
            _ => ((link ^ LEAF) as usize) < leaves.len() / shape.classes,
        };
        let mut end = nodes.len();
        for &root in roots.iter().rev() {
            ModelError::check(leads_into(root, 0..end), "trees")?;
            let start = end.min(root as usize);
            for (node, next) in nodes[start..end].iter().zip(start + 1..) {
                let leads_on = node.links.iter().all(|&link| leads_into(link, next..end));
                ModelError::check(leads_on && (node.feature as usize) < shape.dims, "trees")?;
            }
            end = start;
        }
        Ok(Self { roots, nodes, leaves })
    }
}

impl Predict for Boosted<'_> {
    fn scratch_len(&self, _: Shape, _: usize) -> usize {
        0
    }

    fn posteriors(&self, Shape { dims, classes }: Shape, rows: &[f32], out: &mut [f32], _: &mut [f32]) {
        out.fill(0.0);
        // Trees are the outer loop: the walks of different rows then overlap in the processor.
        for &root in self.roots {
            for (scores, row) in out.chunks_exact_mut(classes).zip(rows.chunks_exact(dims)) {
                let mut link = root;
                while link & LEAF == 0 {
                    let node = &self.nodes[link as usize];
                    link = node.links[usize::from(row[node.feature as usize] > node.threshold)];
                }
                let leaf = &self.leaves[(link ^ LEAF) as usize * classes..];
                scores.iter_mut().zip(leaf).for_each(|(score, part)| *score += part);
            }
        }
        softmax_rows(out, classes);
    }
}
