use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use super::Lanes;
use super::features::{self, ACROSS, ALONG, BEHIND};
use super::network::Shape;
use crate::model::{ModelError, Reader};
use crate::simd::{all_below, level, load};

/// Metres: the paper's cell.
const PAPER_CELL: f32 = 0.075;
/// Brings the paper's heights, and Lab's a and b, near one.
const PAPER_GAINS: [f32; 3] = [10.0, 0.04, 0.04];

/// Where the ground around a pose is sampled, and what is made of it.
///
/// A patch has rows from back to front, each from right to left. The paper's is laid as if the robot faced
/// north. It has a plane of heights, and with colour two more, of Lab's a and b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    /// Whether it is the patch of Zelinka and others.
    pub is_paper: bool,
    /// The footprint's length and width, in metres.
    pub footprint: [f32; 2],
    /// Metres. A finer map is averaged over squares of this size.
    pub cell: f32,
    #[allow(missing_docs)]
    pub has_colour: bool,
}

impl Recipe {
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, ModelError> {
        let (is_paper, has_colour) = (reader.flag()?, reader.flag()?);
        let (footprint, cell) = ([reader.float()?, reader.float()?], reader.float()?);
        ModelError::check(
            [footprint[0], footprint[1], cell].iter().all(|size| (1e-4..=1e4).contains(size)),
            "footprint",
        )?;
        Ok(Self { is_paper, footprint, cell, has_colour })
    }

    /// The rows and columns of a patch.
    pub fn size(&self) -> [usize; 2] {
        let covers = self.footprint[0].max(self.footprint[1]) <= 8.0 * PAPER_CELL;
        if self.is_paper { [if covers { 8 } else { 16 }; 2] } else { [ALONG, ACROSS] }
    }

    /// The metres between its rows, and between its columns.
    pub fn spacing(&self) -> [f32; 2] {
        let longest = self.footprint[0].max(self.footprint[1]);
        if self.is_paper {
            [PAPER_CELL.clamp(longest / 16.0, longest / 4.0); 2]
        } else {
            self.footprint.map(|size| size / 8.0)
        }
    }

    /// The row and column at which the pose lies.
    fn middle(&self) -> [f32; 2] {
        if self.is_paper {
            self.size().map(|size| (size - 1) as f32 / 2.0)
        } else {
            [BEHIND as f32, (ACROSS / 2) as f32]
        }
    }

    /// How far each point of a plane lies ahead of the pose, and to its left.
    pub fn points(&self) -> impl Iterator<Item = [f32; 2]> + Clone + use<> {
        let ([rows, cols], spacing, middle) = (self.size(), self.spacing(), self.middle());
        (0..rows * cols).map(move |at| {
            [((at / cols) as f32 - middle[0]) * spacing[0], ((at % cols) as f32 - middle[1]) * spacing[1]]
        })
    }

    /// The planes of a patch.
    pub fn planes(&self) -> usize {
        if self.has_colour { 3 } else { 1 }
    }

    /// What its networks read.
    pub fn shape(&self) -> Shape {
        match self.is_paper {
            true => Shape { channels: self.planes(), side: self.size()[0] },
            false => Shape { channels: features::OF_HEIGHT + (self.planes() - 1) * features::OF_COLOUR, side: 1 },
        }
    }

    /// Gives each unknown height of `patch` that of its neighbour toward the pose, where the height is zero.
    /// Returns the share of the footprint that was unknown.
    pub fn fill_unknown(&self, patch: &mut [Lanes]) -> Lanes {
        let ([rows, cols], spacing, middle) = (self.size(), self.spacing(), self.middle());
        if all_below(patch[..rows * cols].as_flattened(), f32::INFINITY) {
            return [0.0; _];
        }
        let outward = |len: usize, middle: f32| (middle as usize..len).chain((0..middle as usize).rev());
        let inward = |at: usize, middle: f32| if at > middle as usize { at - 1 } else { at + 1 };
        let is_under =
            |axis: usize, at: usize| (at as f32 - middle[axis]).abs() * spacing[axis] <= 0.501 * self.footprint[axis];
        let (mut unknown, mut under) = ([0.0; _], 0.0);
        for (row, col) in outward(rows, middle[0]).flat_map(|row| outward(cols, middle[1]).map(move |col| (row, col))) {
            let neighbour = match (row == middle[0] as usize, col == middle[1] as usize) {
                (true, true) => [0.0; _],
                (true, false) => patch[row * cols + inward(col, middle[1])],
                (false, _) => patch[inward(row, middle[0]) * cols + col],
            };
            let weight = f32::from(is_under(0, row) && is_under(1, col));
            under += weight;
            for ((height, neighbour), unknown) in patch[row * cols + col].iter_mut().zip(neighbour).zip(&mut unknown) {
                (*unknown, *height) =
                    if height.is_nan() { (*unknown + weight, neighbour) } else { (*unknown, *height) };
            }
        }
        unknown.map(|count: f32| count / under.max(1.0))
    }

    /// Writes the features of a `patch` that has no unknown heights.
    pub fn features(&self, patch: &[Lanes], out: &mut [Lanes]) {
        #[simd]
        fn scale<S: Simd>(simd: S, patch: &[Lanes], points: usize, out: &mut [Lanes]) {
            for (at, (out, values)) in out.iter_mut().zip(patch).enumerate() {
                fearless_simd::SimdBase::store_array(load(simd, values) * PAPER_GAINS[at / points], out);
            }
        }
        match self.is_paper {
            true => dispatch!(level(), simd => scale(simd, patch, self.size()[0].pow(2), out)),
            false => dispatch!(level(), simd => features::extract(simd, self.spacing(), patch, out)),
        }
    }
}
